//! One pass over one text.

use std::ops::Range;

use super::negation::inside_circumfix;
use super::vocabulary::Roles;
use super::{Analyzer, Stages, rewrite};
use crate::chars::{Class, first_class};
use crate::normalize::LAUGH;
use crate::tokenize::{self, Entry, Piece, emoji};
use crate::{Handling, Stemmer, TokenKind, Tokens};

pub(super) struct Pass<'a> {
    analyzer: &'a Analyzer,
    stages: Stages,
    source: &'a str,
    out: &'a mut Tokens,
    /// How many more words the last negator governs.
    negated_words: usize,
}

impl<'a> Pass<'a> {
    pub(super) fn run(analyzer: &'a Analyzer, stages: Stages, source: &'a str, out: &mut Tokens) {
        out.reset(source.len());
        Pass {
            analyzer,
            stages,
            source,
            out,
            negated_words: 0,
        }
        .scan(0..source.len(), None);
        match (stages.stemmer, &analyzer.khoja) {
            (Stemmer::Light10, _) => rewrite::light_stems(out),
            (Stemmer::Khoja, Some(khoja)) => rewrite::roots(khoja, out),
            _ => {}
        }
        if stages.mark_negation {
            rewrite::negation_marks(out);
        }
    }

    /// Reads `source[range]`: the whole text, or what is `inside` a hashtag, mention or link.
    fn scan(&mut self, range: Range<usize>, inside: Option<TokenKind>) {
        let analyzer = self.analyzer;
        let text = &self.source[..range.end];
        let word_kind = inside.unwrap_or(TokenKind::Word);
        let mut at = range.start;
        while let Some(&byte) = text.as_bytes().get(at) {
            if byte == b' ' {
                at += 1;
                continue;
            }
            let start = self.out.text.len();
            if byte & 0xFE == 0xD8
                && self.stages.fast_path
                && let Some(length) = self.plain_word(&text[at..])
            {
                let draft = Entry::new(start..self.out.text.len(), word_kind, at..at + length);
                // Only laughter that was joined to a word can have gained a space.
                if self.out.text.as_bytes().get(start + LAUGH.len()) == Some(&b' ') {
                    self.words(draft, analyzer.kinds.arabic_words);
                } else {
                    self.token(draft, analyzer.kinds.arabic_words);
                }
                at += length;
                continue;
            }
            let (piece, mut length) = match inside {
                None => tokenize::piece(text, at, &analyzer.emoticons),
                Some(_) => tokenize::simple_piece(&text[at..]),
            };
            if let Piece::Punctuation(mark) = piece
                && analyzer.kinds.punctuation == Handling::Keep
            {
                length += self.repeats(text, at + length, mark);
            }
            if inside.is_none() || !matches!(piece, Piece::Punctuation(_)) {
                self.piece(piece, at..at + length, word_kind);
            }
            at += length;
        }
    }

    #[inline]
    fn plain_word(&mut self, text: &str) -> Option<usize> {
        // A word starts at a letter, never at a vowel sign or tatweel.
        if !matches!(text.as_bytes(), [0xD8, ..] | [_, 0x81..=0x8A, ..]) {
            return None;
        }
        self.analyzer
            .normalizer
            .push_plain(text, &mut self.out.text, &mut self.out.scratch)
    }

    /// The length of the further copies of `mark` at `text[from..]` that start nothing else.
    fn repeats(&self, text: &str, from: usize, mark: char) -> usize {
        let mut at = from;
        while text[at..].starts_with(mark)
            && tokenize::piece(text, at, &self.analyzer.emoticons)
                == (Piece::Punctuation(mark), mark.len_utf8())
        {
            at += mark.len_utf8();
        }
        at - from
    }

    fn piece(&mut self, piece: Piece, span: Range<usize>, word_kind: TokenKind) {
        let Analyzer {
            kinds,
            normalizer,
            vocabulary,
            ..
        } = self.analyzer;
        let (kind, handling) = match piece {
            Piece::Gap => return,
            Piece::LineBreak => return self.negated_words = 0,
            Piece::ArabicWord => (word_kind, kinds.arabic_words),
            Piece::OtherWord => (word_kind, kinds.other_words),
            Piece::Number => (TokenKind::Number, kinds.numbers),
            Piece::Emoji => (TokenKind::Emoji, kinds.emoji),
            Piece::Emoticon(_) => (TokenKind::Emoticon, kinds.emoticons),
            Piece::Hashtag => (TokenKind::HashtagWord, kinds.hashtags),
            Piece::Mention => (TokenKind::Mention, kinds.mentions),
            Piece::Link => (TokenKind::Link, kinds.links),
            Piece::Punctuation(_) => (TokenKind::Punctuation, kinds.punctuation),
        };
        if matches!(
            piece,
            Piece::Punctuation(_) | Piece::Emoji | Piece::Emoticon(_)
        ) {
            self.negated_words = 0;
        }
        let is_compound = matches!(piece, Piece::Hashtag | Piece::Mention | Piece::Link);
        match handling {
            Handling::Drop if is_compound || !vocabulary.replaces => return,
            Handling::Split if is_compound => return self.scan(span, Some(kind)),
            _ => {}
        }
        let raw = &self.source[span.clone()];
        let Tokens { text, scratch, .. } = &mut *self.out;
        let start = text.len();
        match piece {
            Piece::Emoji => emoji::push_plain(raw, text),
            Piece::Emoticon(length) => text.push_str(&raw[..length]),
            Piece::Punctuation(mark) => text.push(mark),
            Piece::Link => text.push_str(raw),
            Piece::Mention => text.extend(raw.chars().map(|c| c.to_ascii_lowercase())),
            _ => normalizer.push(raw, text, scratch),
        }
        let draft = Entry::new(start..text.len(), kind, span);
        if is_compound {
            // A ligature in a hashtag may have become several words.
            if text[start..].contains(' ') {
                let joined = text[start..].replace(' ', "_");
                text.replace_range(start.., &joined);
            }
            let end = text.len();
            self.out
                .entries
                .push(Entry::new(start..end, kind, draft.span));
        } else {
            self.words(draft, handling);
        }
    }

    /// Sends on each word of a draft that may hold none or several.
    fn words(&mut self, draft: Entry, handling: Handling) {
        self.each_word(draft, |pass, word| pass.token(word, handling));
    }

    fn each_word(&mut self, draft: Entry, mut send: impl FnMut(&mut Self, Entry)) {
        let mut start = draft.text.start;
        while start < draft.text.end {
            let rest = &self.out.text.as_bytes()[start..draft.text.end];
            let end = start
                + rest
                    .iter()
                    .position(|&byte| byte == b' ')
                    .unwrap_or(rest.len());
            if end > start {
                send(
                    self,
                    Entry {
                        text: start..end,
                        ..draft.clone()
                    },
                );
            }
            start = end + 1;
        }
    }

    /// Replaces, drops or splits a normalised token, or sends it on.
    #[inline(always)]
    fn token(&mut self, draft: Entry, handling: Handling) {
        let roles = self.roles(&draft);
        if handling == Handling::Keep && !self.analyzer.vocabulary.replaces {
            self.finish(draft, roles);
        } else {
            self.replace_or_split(draft, handling, roles);
        }
    }

    fn replace_or_split(&mut self, draft: Entry, handling: Handling, roles: &Roles) {
        if self.stages.replace
            && let Some(words) = &roles.replacement
        {
            let kind = match draft.kind {
                TokenKind::HashtagWord => TokenKind::HashtagWord,
                _ => TokenKind::Word,
            };
            let replaced = Entry::new(self.append(words), kind, draft.span);
            self.each_word(replaced, |pass, word| {
                pass.finish(word.clone(), pass.roles(&word))
            });
        } else if self.stages.replace
            && let Some(polarity) = roles.polarity
        {
            let text = self.append(polarity);
            self.out
                .entries
                .push(Entry::new(text, draft.kind, draft.span));
        } else if handling == Handling::Keep {
            self.finish(draft, roles);
        } else if handling == Handling::Split {
            let mut start = draft.text.start;
            while start < draft.text.end {
                let end = self.out.text.ceil_char_boundary(start + 1);
                if first_class(&self.out.text[start..]) != Class::Format {
                    self.out
                        .entries
                        .push(Entry::new(start..end, draft.kind, draft.span.clone()));
                }
                start = end;
            }
        }
    }

    /// Removes a stop word, or stores a token with what remains to be done to it.
    #[inline(always)]
    fn finish(&mut self, mut draft: Entry, roles: &Roles) {
        let is_stop_word = roles.stop && self.stages.remove_stop_words;
        draft.negated = self.stages.mark_negation && self.negate(&mut draft, roles, is_stop_word);
        draft.stemmable = !roles.protected;
        if !is_stop_word {
            self.out.entries.push(draft);
        }
    }

    /// Follows the scope of negation, and says whether this token lies in it.
    fn negate(&mut self, draft: &mut Entry, roles: &Roles, is_stop_word: bool) -> bool {
        let Analyzer {
            vocabulary,
            negation_scope,
            ..
        } = self.analyzer;
        if roles.negator || roles.ends_scope {
            self.negated_words = if roles.negator { *negation_scope } else { 0 };
            return false;
        }
        if is_stop_word || !matches!(draft.kind, TokenKind::Word | TokenKind::HashtagWord) {
            return false;
        }
        let word = &self.out.text[draft.text.clone()];
        if let Some(inside) =
            inside_circumfix(word, |word| vocabulary.roles(word).negation_lookalike)
        {
            draft.text = draft.text.start + inside.start..draft.text.start + inside.end;
            self.negated_words = *negation_scope;
        }
        let negated = self.negated_words > 0;
        self.negated_words -= usize::from(negated);
        negated
    }

    #[inline(always)]
    fn roles(&self, draft: &Entry) -> &'a Roles {
        self.analyzer
            .vocabulary
            .roles(&self.out.text[draft.text.clone()])
    }

    fn append(&mut self, words: &str) -> Range<usize> {
        rewrite::appended(&mut self.out.text, |text| text.push_str(words))
    }
}

//! One pass over one text.

use std::ops::Range;

use super::negation::inside_circumfix;
use super::vocabulary::{NO_ROLES, Roles};
use super::{Analyzer, Stages, rewrite};
use crate::chars::{Class, LAUGH, first_class};
use crate::message::Edit;
use crate::tokenize::{self, Entry, Piece, emoji};
use crate::{Handling, Stemmer, TokenKind, Tokens};

pub(super) struct Pass<'a> {
    analyzer: &'a Analyzer,
    stages: Stages,
    source: &'a str,
    out: &'a mut Tokens,
    /// How many more words the last negator governs.
    negated_words: usize,
    has_paused: bool,
    position: u32,
    /// Those still ahead.
    edits: &'a [Edit],
    /// Where the last edit ended, which may be past the hashtag that it began in.
    edited_to: usize,
}

impl<'a> Pass<'a> {
    pub(super) fn run(analyzer: &Analyzer, stages: Stages, source: &str, out: &mut Tokens) {
        let read = |stages, edits: &[Edit], out: &mut Tokens| {
            out.reset(source.len());
            Pass {
                analyzer,
                stages,
                source,
                out,
                negated_words: 0,
                has_paused: false,
                position: 0,
                edits,
                edited_to: 0,
            }
            .scan(0..source.len(), None);
        };
        out.clauses.clear();
        if stages.read_message {
            let every_word = Stages {
                remove_stop_words: false,
                ..stages
            };
            read(every_word, &[], out);
            // Reading again leaves no trace of a greeting, such as the scope of its negator.
            let edits = analyzer.messages.read(out);
            if stages != every_word || !rewrite::edited_in_place(&edits, out) {
                read(stages, &edits, out);
            }
        } else {
            read(stages, &[], out);
        }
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
            if self.edits.first().is_some_and(|(span, _)| span.start <= at) {
                self.edit(word_kind);
                at = at.max(self.edited_to);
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
            let markup = analyzer
                .messages
                .markup
                .as_ref()
                .filter(|_| inside.is_none());
            if let Some(length) = markup.and_then(|markup| markup.length(&text[at..])) {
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
                let is_face = matches!(piece, Piece::Emoji | Piece::Emoticon(_));
                self.has_paused |= is_face;
                self.piece(piece, at..at + length, word_kind);
                self.has_paused |= is_face || piece.is_pause();
                if let Piece::Punctuation('?' | '؟') = piece {
                    self.out.question_marks.push(at);
                }
            }
            at = self.edited_to.max(at + length);
        }
    }

    #[cold]
    fn edit(&mut self, kind: TokenKind) {
        let Some((span, token)) = self.edits.split_off_first() else {
            return;
        };
        self.edited_to = span.end;
        if let Some(token) = token {
            let draft = Entry::new(self.append(token), kind, span.clone());
            self.finish(draft, &NO_ROLES);
        }
    }

    #[inline(always)]
    fn push(&mut self, mut entry: Entry) {
        entry.after_pause = std::mem::take(&mut self.has_paused);
        entry.position = self.position;
        self.position = self.position.wrapping_add(1);
        self.out.entries.push(entry);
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
            self.push(Entry::new(start..end, kind, draft.span));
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
            self.push(Entry::new(text, draft.kind, draft.span));
        } else if handling == Handling::Keep {
            self.finish(draft, roles);
        } else if handling == Handling::Split {
            let mut start = draft.text.start;
            while start < draft.text.end {
                let end = self.out.text.ceil_char_boundary(start + 1);
                if first_class(&self.out.text[start..]) != Class::Format {
                    self.push(Entry::new(start..end, draft.kind, draft.span.clone()));
                }
                start = end;
            }
        }
    }

    /// Removes a stop word, or stores a token with what remains to be done to it.
    #[inline(always)]
    fn finish(&mut self, draft: Entry, roles: &Roles) {
        // Changing `draft` in place and then copying it stalls the processor on every word.
        let (mut word, kind, span) = (draft.text, draft.kind, draft.span);
        let is_name = || (roles.names.iter()).any(|name| *name == self.source[span.clone()]);
        let is_stop_word = roles.stop && self.stages.remove_stop_words && !is_name();
        let negated =
            self.stages.mark_negation && self.negate(&mut word, kind, roles, is_stop_word);
        if is_stop_word {
            self.position = self.position.wrapping_add(1);
        } else {
            self.push(Entry {
                stemmable: !roles.protected,
                negated,
                ..Entry::new(word, kind, span)
            });
        }
    }

    /// Follows the scope of negation, and says whether this token lies in it.
    fn negate(
        &mut self,
        word: &mut Range<usize>,
        kind: TokenKind,
        roles: &Roles,
        is_stop_word: bool,
    ) -> bool {
        let Analyzer {
            vocabulary,
            negation_scope,
            ..
        } = self.analyzer;
        if roles.negator || roles.ends_scope {
            self.negated_words = if roles.negator { *negation_scope } else { 0 };
            return false;
        }
        if is_stop_word || !matches!(kind, TokenKind::Word | TokenKind::HashtagWord) {
            return false;
        }
        let text = &self.out.text[word.clone()];
        if let Some(inside) =
            inside_circumfix(text, |word| vocabulary.roles(word).negation_lookalike)
        {
            *word = word.start + inside.start..word.start + inside.end;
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

//! One walk over a text's tokens, which cuts it into clauses and gives each its role.

use super::config::{
    BLESSING, CONCESSION, CONTRAST, FILLER, GREETING, NAME, PAST, PRESENT, QUESTION, THANKS,
};
use super::phrases::{Lists, Phrases};
use super::{Edit, NAME_TOKEN};
use crate::{Clause, ClauseRole, TokenKind, Tokens};

const COURTESY: Lists = GREETING | BLESSING | THANKS;

/// The text's tokens, by number.
struct Words<'a> {
    phrases: &'a Phrases,
    tokens: &'a Tokens,
}

impl Words<'_> {
    #[inline]
    fn text(&self, at: usize) -> &str {
        let entry = self.tokens.entries.get(at);
        entry.map_or("", |entry| &self.tokens.text[entry.text.clone()])
    }

    fn is(&self, at: usize, kind: TokenKind) -> bool {
        (self.tokens.entries.get(at)).is_some_and(|entry| entry.kind == kind)
    }

    /// The end and the lists of the longest phrase that starts here; one token if there is none.
    #[inline]
    fn phrase(&self, at: usize) -> (usize, Lists) {
        let words = (at..self.tokens.len()).map(|at| self.text(at));
        let (length, lists) = self.phrases.longest(words, NAME).unwrap_or((1, 0));
        (at + length, lists)
    }

    /// Whether the text ends, or has a pause, just before this token.
    fn pauses_before(&self, at: usize) -> bool {
        let entry = self.tokens.entries.get(at);
        entry.is_none_or(|entry| entry.after_pause || entry.kind == TokenKind::Punctuation)
    }

    fn ends_clause(&self, at: usize) -> bool {
        self.pauses_before(at) || self.phrase(at).1 & (COURTESY | CONTRAST) != 0
    }

    /// Where a courtesy that runs up to `end` stops, with its fillers and its punctuation. Fillers
    /// after a pause belong to it only if they are a whole clause.
    fn end_of_courtesy(&self, mut end: usize) -> usize {
        let (mut at, mut has_paused) = (end, false);
        while at < self.tokens.len() {
            has_paused |= self.pauses_before(at);
            let (next, lists) = self.phrase(at);
            if lists & (FILLER | COURTESY) != FILLER && !self.is(at, TokenKind::Punctuation) {
                break;
            }
            at = next;
            if !has_paused || self.ends_clause(at) || self.is(at - 1, TokenKind::Punctuation) {
                end = at;
            }
        }
        end
    }

    /// The role and the end of a phrase of these lists, if it is mere courtesy here.
    fn courtesy(&self, end: usize, lists: Lists) -> Option<(ClauseRole, usize)> {
        let end = self.end_of_courtesy(end);
        let stands_alone = self.ends_clause(end) || self.is(end - 1, TokenKind::Punctuation);
        // A blessing or thanks for something is an opinion of that thing.
        let is_for_something = matches!(self.text(end), "علي" | "على" | "ع" | "for" | "3ala");
        let is_aside =
            lists & BLESSING != 0 && !is_for_something && !self.text(end).starts_with("عال");
        match lists & GREETING {
            0 => (stands_alone || is_aside).then_some((ClauseRole::Courtesy, end)),
            _ => Some((ClauseRole::Greeting, end)),
        }
    }

    fn span(&self, from: usize, to: usize) -> std::ops::Range<usize> {
        self.tokens.entries[from].span.start..self.tokens.entries[to - 1].span.end
    }
}

pub(super) fn read(phrases: &Phrases, tokens: &Tokens, clauses: &mut Vec<Clause>) -> Vec<Edit> {
    let (words, mut edits) = (Words { phrases, tokens }, Vec::<Edit>::new());
    // `conceded` counts the clauses before the last contrast.
    let (mut at, mut is_open, mut in_the_past, mut conceded) = (0, false, false, 0);
    let mut says_something = false;
    while at < tokens.len() {
        let (end, lists) = words.phrase(at);
        let courtesy = (lists & COURTESY != 0).then(|| words.courtesy(end, lists));
        if let Some((role, end)) = courtesy.flatten() {
            // A comma before it is there for its sake alone.
            let has_comma = is_open && matches!(words.text(at - 1), "," | "،");
            let span = words.span(at - usize::from(has_comma), end);
            if let Some(last) = clauses.last_mut().filter(|_| has_comma) {
                last.span.end = span.start.max(last.span.start);
            }
            says_something |= role == ClauseRole::Courtesy;
            clauses.push(Clause { span, role });
            (at, is_open) = (end, false);
            continue;
        }
        let span = words.span(at, end);
        if lists & NAME != 0 {
            edits.push((span.clone(), Some(NAME_TOKEN)));
        }
        let turns = lists & CONTRAST != 0 || in_the_past && lists & PRESENT != 0;
        let turns = turns && !words.pauses_before(end);
        if turns {
            (conceded, in_the_past) = (clauses.len(), false);
        }
        in_the_past |= lists & PAST != 0;
        let concedes = lists & CONCESSION != 0;
        let is_word = words.is(at, TokenKind::Word) || words.is(at, TokenKind::HashtagWord);
        says_something |= is_word;
        let has_new_subject = words.text(at).starts_with("وال") && words.text(at) != "والله";
        let opens = is_word && (turns || concedes || has_new_subject || words.pauses_before(at));
        if opens || !is_open {
            let role = [ClauseRole::Statement, ClauseRole::Conceded][usize::from(concedes)];
            clauses.push(Clause {
                span: span.clone(),
                role,
            });
            is_open = true;
        }
        if let Some(clause) = clauses.last_mut() {
            clause.span.end = span.end;
            if lists & QUESTION != 0 && clause.role == ClauseRole::Statement {
                clause.role = ClauseRole::Question;
            }
        }
        at = end;
    }
    for &mark in &tokens.question_marks {
        let before = clauses.partition_point(|clause| clause.span.start <= mark);
        // "How much is it, please?"
        let asked = clauses[..before].iter_mut().rev().take(2);
        let asked = asked.into_iter().find(|clause| !clause.role.is_courtesy());
        if let Some(clause) = asked.filter(|clause| clause.role == ClauseRole::Statement) {
            clause.role = ClauseRole::Question;
        }
    }
    for clause in clauses[..conceded]
        .iter_mut()
        .filter(|c| !c.role.is_courtesy())
    {
        clause.role = ClauseRole::Conceded;
    }
    if says_something {
        let greetings = clauses.iter().filter(|c| c.role == ClauseRole::Greeting);
        edits.extend(greetings.map(|clause| (clause.span.clone(), None)));
        edits.sort_by_key(|(span, _)| span.start);
    }
    edits
}

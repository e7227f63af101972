//! Weighing a text's entries by the words around them. Saved models score by these rules.

use std::ops::Range;

use arabic_text::{NEGATION_MARK, TokenKind, Tokens};

use super::matching::Negation;
use super::{Lexicon, Role};

/// How many numbers a text gets: its positive weight, then its negative weight.
pub(crate) const SIGNALS: usize = 2;

/// How many tokens after a negator or a wish are in its scope.
const NEGATION_REACH: usize = 3;
const WISH_REACH: usize = 4;
/// "Not good" is nearly "bad", but "not bad" is faint praise.
const NEGATED_PRAISE: f32 = -0.8;
const NEGATED_BLAME: f32 = -0.3;
/// In a text that is read as a message, it is meant: "no problems at all".
const DENIED_PROBLEM: f32 = -0.7;
const WISHED_PRAISE: f32 = -0.2;
const INTENSIFIED: f32 = 1.4;
const DIMINISHED: f32 = 0.6;
const BEFORE_CONTRAST: f32 = 0.6;

/// The polar entries found in one text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reading {
    /// The tokens of each entry, with its signed weight in context.
    hits: Vec<(Range<usize>, f32)>,
}

impl Reading {
    /// Each entry's tokens and its share of each signal. The shares shrink as weight piles up, so
    /// that a long review is not many times surer than a short one.
    pub fn shares(&self) -> impl Iterator<Item = (Range<usize>, [f32; SIGNALS])> {
        let total: f32 = self.hits.iter().map(|(_, weight)| weight.abs()).sum();
        let scale = 0.5 / (1.0 + total).sqrt();
        self.hits.iter().map(move |(tokens, weight)| {
            let share = scale * weight;
            (tokens.clone(), [share.max(0.0), (-share).max(0.0)])
        })
    }

    pub fn signals(&self) -> [f32; SIGNALS] {
        let add = |[a, b]: [f32; SIGNALS], (_, [x, y]): (_, [f32; SIGNALS])| [a + x, b + y];
        self.shares().fold([0.0; SIGNALS], add)
    }

    pub fn clear(&mut self) {
        self.hits.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.hits.is_empty()
    }
}

/// A modifier that still waits for a polar entry.
#[derive(Clone, Copy)]
struct Pending {
    role: Role,
    /// The first token after it.
    end: usize,
}

impl Pending {
    fn factor(self, weight: f32, at: usize, of_message: bool) -> f32 {
        let distance = at - self.end;
        match self.role {
            Role::Negator if distance < NEGATION_REACH => negation(weight, of_message),
            Role::Wish if distance < WISH_REACH && weight > 0.0 => WISHED_PRAISE,
            role if distance == 0 => degree(role),
            _ => 1.0,
        }
    }
}

fn negation(weight: f32, of_message: bool) -> f32 {
    match (weight > 0.0, of_message) {
        (true, _) => NEGATED_PRAISE,
        (false, true) => DENIED_PROBLEM,
        (false, false) => NEGATED_BLAME,
    }
}

fn degree(role: Role) -> f32 {
    match role {
        Role::Intensifier => INTENSIFIED,
        Role::Diminisher => DIMINISHED,
        _ => 1.0,
    }
}

/// Whether the analyzer's negation marks start here. It unwraps ما…ش, leaving only the mark.
fn opens_marked_scope(tokens: &Tokens, at: usize) -> bool {
    let is_marked = |at| {
        tokens
            .get(at)
            .is_some_and(|token| token.text.starts_with(NEGATION_MARK))
    };
    is_marked(at) && !is_marked(at.wrapping_sub(1))
}

/// Whether a clause ends between two tokens.
fn is_break(text: &str, tokens: &Tokens, before: usize, after: usize) -> bool {
    let (Some(before), Some(after)) = (tokens.get(before), tokens.get(after)) else {
        return false;
    };
    let gap = text
        .get(before.span.end..after.span.end)
        .unwrap_or_default();
    matches!(after.kind, TokenKind::Emoji | TokenKind::Emoticon)
        || gap.contains(['.', ',', '!', '?', '\n', '\u{60c}', '\u{61b}', '\u{61f}'])
}

impl Lexicon {
    /// Replaces `reading` with that of `text`, whose tokens are given.
    pub fn read(&self, text: &str, tokens: &Tokens, reading: &mut Reading) {
        let hits = &mut reading.hits;
        hits.clear();
        let of_message = !tokens.clauses().is_empty();
        let (mut scope, mut adverb) = (None::<Pending>, None::<Pending>);
        let (mut at, mut since_contrast) = (0, 0);
        while at < tokens.len() {
            let Some(found) = self.find(tokens, at) else {
                at += 1;
                continue;
            };
            let end = at + found.length;
            let pending = Some(Pending {
                role: found.role,
                end,
            });
            match found.role {
                Role::Polar(weight) => {
                    let mut weight = f32::from(weight);
                    let in_clause =
                        |modifier: &Pending| !is_break(text, tokens, modifier.end - 1, at);
                    let (scope, adverb) = (scope.take().filter(in_clause), adverb.take());
                    weight *= match (found.negation, scope) {
                        (Negation::InEntry, _) => 1.0,
                        (Negation::Attached, _) => negation(weight, of_message),
                        (_, Some(scope)) => scope.factor(weight, at, of_message),
                        _ if opens_marked_scope(tokens, at) => negation(weight, of_message),
                        _ => 1.0,
                    };
                    weight *= adverb.map_or(1.0, |adverb| adverb.factor(weight, at, of_message));
                    hits.extend((weight != 0.0).then_some((at..end, weight)));
                }
                Role::Keyword(_) => {}
                Role::Negator | Role::Wish => scope = pending,
                Role::Intensifier | Role::Diminisher => match hits.last_mut() {
                    Some((tokens, weight)) if tokens.end == at => *weight *= degree(found.role),
                    _ => adverb = pending,
                },
                Role::Contrast => {
                    for (_, weight) in &mut hits[since_contrast..] {
                        *weight *= BEFORE_CONTRAST;
                    }
                    (scope, since_contrast) = (None, hits.len());
                }
            }
            at = end;
        }
    }
}

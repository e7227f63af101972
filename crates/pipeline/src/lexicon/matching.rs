//! Finding the longest entry that starts at a token.

use arabic_text::{NEGATION_MARK, Tokens};
use mashair_features::token_key;

use super::affixes::{ARTICLE, without_ending, without_negation, without_proclitics};
use super::{Lexicon, Node, Role};

#[derive(Clone, Copy, Debug)]
pub(super) struct Match {
    pub role: Role,
    pub length: usize,
    pub negation: Negation,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Negation {
    /// Only the words before it can tell.
    FromContext,
    /// The word holds its own, as in ما…ش.
    Attached,
    /// The entry is itself a negated form, so its weight already allows for that.
    InEntry,
}

/// A token without the analyzer's negation mark, since scoring has its own rule.
pub(super) fn word(token: &str) -> &str {
    token.strip_prefix(NEGATION_MARK).unwrap_or(token)
}

/// The key of a run of words. After the first word the article makes no difference.
#[inline]
pub(super) fn path(before: Option<u64>, word: &str) -> u64 {
    match before {
        None => token_key(word),
        Some(before) => {
            before.rotate_left(23) ^ token_key(word.strip_prefix(ARTICLE).unwrap_or(word))
        }
    }
}

impl Lexicon {
    #[inline]
    fn node(&self, before: Option<u64>, word: &str) -> Option<(u64, Node)> {
        let path = path(before, word);
        self.nodes.get(&path).map(|&node| (path, node))
    }

    /// A polar entry that ends with `stem`. Modifiers are too short to match by their stems.
    fn polar(&self, before: Option<u64>, stem: &str) -> Option<Role> {
        let role = self.node(before, stem)?.1.role;
        role.filter(|role| matches!(role, Role::Polar(_) | Role::Keyword(_)))
    }

    #[inline]
    fn longest_from(&self, first: &str, tokens: &Tokens, start: usize) -> Option<(Role, usize)> {
        let (mut path, mut node) = self.node(None, first)?;
        let mut longest = node.role.map(|role| (role, 1));
        for (token, length) in (start + 1..).map_while(|at| tokens.get(at)).zip(2..) {
            if !node.continues {
                break;
            }
            let next = word(token.text);
            let Some(found) = self.node(Some(path), next) else {
                let inflected = without_ending(next).find_map(|stem| self.polar(Some(path), stem));
                return inflected.map(|role| (role, length)).or(longest);
            };
            (path, node) = found;
            longest = node.role.map(|role| (role, length)).or(longest);
        }
        longest
    }

    pub(super) fn find(&self, tokens: &Tokens, start: usize) -> Option<Match> {
        let token = tokens.get(start)?.text;
        let first = word(token);
        if first.len() < token.len()
            && let Some((role, length)) = self.longest_from(token, tokens, start)
        {
            return Some(Match {
                role,
                length,
                negation: Negation::InEntry,
            });
        }
        let polar = |stem: &str| Some((self.polar(None, stem)?, 1));
        let forms = without_proclitics(first);
        let forms = || forms.iter().flatten();
        let plain = (forms().find_map(|form| self.longest_from(form, tokens, start)))
            .or_else(|| forms().find_map(|form| without_ending(form).find_map(polar)));
        let (role, length) = plain.or_else(|| without_negation(first)?.find_map(polar))?;
        Some(Match {
            role,
            length,
            negation: plain.map_or(Negation::Attached, |_| Negation::FromContext),
        })
    }
}

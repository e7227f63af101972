//! Finding emoticons among punctuation.

use crate::chars::{Class, class, first_class};

/// How many repeats of its last character an emoticon absorbs. The bound keeps `^^^^…` linear.
const MOST_REPEATS: usize = 64;

/// A list of emoticons, grouped by first byte, longest first.
#[derive(Clone, Debug)]
pub(crate) struct Emoticons(Vec<Vec<String>>);

impl Emoticons {
    pub(crate) fn new<'a>(emoticons: impl Iterator<Item = &'a str>) -> Self {
        let mut groups = vec![Vec::<String>::new(); 256];
        for emoticon in emoticons.flat_map(str::split_whitespace) {
            groups[usize::from(emoticon.as_bytes()[0])].push(emoticon.to_owned());
        }
        for group in &mut groups {
            group.sort_by_key(|emoticon| std::cmp::Reverse(emoticon.len()));
        }
        Self(groups)
    }

    /// The emoticon at `text[at..]`: its own length, and its length with the repeats of `:)))`.
    #[inline]
    pub(super) fn find(&self, text: &str, at: usize) -> Option<(usize, usize)> {
        let (before, rest) = text.split_at(at);
        let bytes = rest.as_bytes();
        self.0[usize::from(*bytes.first()?)]
            .iter()
            .find_map(|emoticon| {
                // The second byte rules out nearly every candidate.
                if emoticon
                    .as_bytes()
                    .get(1)
                    .is_some_and(|second| bytes.get(1) != Some(second))
                {
                    return None;
                }
                let last = emoticon.chars().next_back()?;
                let rest_of_run = rest.strip_prefix(emoticon.as_str())?;
                let repeats = rest_of_run
                    .chars()
                    .take(MOST_REPEATS)
                    .take_while(|&c| c == last)
                    .count();
                let after = &rest_of_run[repeats * last.len_utf8()..];
                // Neither "قال:(نعم)" nor "(رويترز):" holds a face.
                let runs_on = first_class(after).is_alphanumeric() && last != ')';
                let closes_bracket = emoticon.starts_with(['(', ')'])
                    && before
                        .chars()
                        .next_back()
                        .is_some_and(|c| class(c) != Class::Space);
                (!runs_on && !closes_bracket).then_some((emoticon.len(), rest.len() - after.len()))
            })
    }
}

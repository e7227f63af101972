//! The steps that rewrite finished tokens. Each is quicker as a tight loop of its own.

use std::ops::Range;

use super::NEGATION_MARK;
use crate::message::Edit;
use crate::stem::light10;
use crate::{Khoja, Tokens};

/// How many words Khoja takes at once, which bounds its working space.
const BATCH_WORDS: usize = 256;

pub(super) fn light_stems(tokens: &mut Tokens) {
    for entry in tokens.entries.iter_mut().filter(|entry| entry.stemmable) {
        let stem = light10::stem_range(&tokens.text[entry.text.clone()]);
        entry.text = entry.text.start + stem.start..entry.text.start + stem.end;
    }
}

pub(super) fn roots(khoja: &Khoja, tokens: &mut Tokens) {
    let Tokens {
        text,
        entries,
        batch,
        ..
    } = tokens;
    for entries in entries.chunks_mut(BATCH_WORDS) {
        let stemmable = entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.stemmable);
        khoja.find_roots(
            stemmable.map(|(at, entry)| (at, &text[entry.text.clone()])),
            batch,
        );
        for (at, root) in khoja.found_roots(batch) {
            entries[at].text = appended(text, |text| match root.len() {
                // A copy of known length is inlined, and nearly all roots have three letters.
                6 => text.push_str(&root[..6]),
                _ => text.push_str(root),
            });
        }
    }
}

/// Makes the edits if each replaces one token, which is most often so, and says whether it did.
pub(super) fn edited_in_place(edits: &[Edit], tokens: &mut Tokens) -> bool {
    edits.iter().all(|(span, token)| {
        let covered = tokens.within(span);
        let (Some(token), [entry]) = (token, &mut tokens.entries[covered]) else {
            return false;
        };
        entry.text = appended(&mut tokens.text, |text| text.push_str(token));
        true
    })
}

pub(super) fn negation_marks(tokens: &mut Tokens) {
    for entry in tokens.entries.iter_mut().filter(|entry| entry.negated) {
        entry.text = appended(&mut tokens.text, |text| {
            text.push(NEGATION_MARK);
            text.extend_from_within(entry.text.clone());
        });
    }
}

/// Where `write` put what it appended to `text`.
#[inline]
pub(super) fn appended(text: &mut String, write: impl FnOnce(&mut String)) -> Range<usize> {
    let start = text.len();
    write(text);
    start..text.len()
}

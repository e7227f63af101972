//! Copies that are no opinion of their own.

use std::hash::BuildHasher;

use arabic_text::spelling::{fold, is_blank};
use foldhash::HashSet;
use foldhash::quality::FixedState;
use mashair_corpus::{Table, fingerprint, normalize_label};

use super::CleanOptions;
use crate::{Result, columns};

/// What exports write for everyone who gave no name, as `fold` spells it.
const NOBODY: [&str; 16] = [
    "anonymous",
    "unknown",
    "guest",
    "none",
    "user",
    "customer",
    "a google user",
    "google user",
    "amazon customer",
    "[deleted]",
    "مجهول",
    "غير معروف",
    "زاير",
    "عميل",
    "مستخدم google",
    "احد مستخدمي google",
];

/// What makes a row a copy.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    fingerprint: u64,
    is_long: bool,
}

pub(super) struct Repeats<'a> {
    table: &'a Table,
    long_text: usize,
    pub(super) author: Option<usize>,
    id: Option<usize>,
}

impl<'a> Repeats<'a> {
    pub(super) fn new(table: &'a Table, options: &CleanOptions) -> Result<Self> {
        let is_filled = |&column: &usize| !table.cells(column).all(is_blank);
        let usual = |names| columns::named(table, names).into_iter().find(is_filled);
        let given = options
            .author_column
            .as_ref()
            .map(|name| table.column(name));
        Ok(Self {
            table,
            long_text: options.long_text,
            author: given.transpose()?.or_else(|| usual(columns::AUTHOR)),
            id: usual(columns::ID),
        })
    }

    pub(super) fn mark(&self, text: &str) -> Mark {
        let is_word = |word: &&str| {
            word.contains(char::is_alphabetic)
                && !word.contains(['@', '['])
                && !word.contains("://")
        };
        let words = text.split_whitespace().filter(is_word).take(self.long_text);
        Mark {
            fingerprint: fingerprint(text),
            is_long: words.count() == self.long_text,
        }
    }

    /// Leaves the first of each set of copies among `rows`. A short text is a copy only with the
    /// same author or the same row id, and the same words sent to two companies are two opinions.
    pub(super) fn thin(&self, rows: &mut Vec<usize>, of: impl Fn(usize) -> (Mark, u32)) {
        let mut seen = HashSet::default();
        rows.retain(|&row| {
            let (mark, company) = of(row);
            let key = |by: Option<usize>, cell: &str| {
                FixedState::default().hash_one((mark.fingerprint, company, by, cell))
            };
            let mut is_new = |by, cell| seen.insert(key(by, cell));
            if mark.is_long {
                return is_new(None, "");
            }
            let owners = [self.author, self.id].into_iter().flatten();
            let owners = owners.map(|column| (column, self.table.cell(row, column)));
            let known = owners.filter(|(_, cell)| {
                normalize_label(cell).is_some() && !NOBODY.contains(&&*fold(cell))
            });
            known
                .filter(|&(column, cell)| !is_new(Some(column), cell))
                .count()
                == 0
        });
    }
}

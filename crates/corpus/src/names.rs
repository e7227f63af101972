//! The names of columns and sheets: finding one, and keeping them distinct.

use std::collections::HashMap;

use arabic_text::spelling::{fold, letters};

/// The position in `names` of what a user typed: a name, or a number counted from 1.
pub(crate) fn find(names: &[String], wanted: &str) -> Option<usize> {
    let by = |key: fn(&str) -> String| {
        let wanted = Some(key(wanted)).filter(|wanted| !wanted.is_empty())?;
        names.iter().position(|name| key(name) == wanted)
    };
    let by_number = || fold(wanted).parse::<usize>().ok()?.checked_sub(1);
    let exact = names.iter().position(|name| name == wanted);
    exact
        .or_else(|| by(fold))
        .or_else(|| by(letters))
        .or_else(|| by_number().filter(|&n| n < names.len()))
}

/// The name of the column at `index` when the file gives it none.
pub(crate) fn unnamed(index: usize) -> String {
    format!("column {}", index + 1)
}

/// Hands out column names, adding `_2`, `_3` and so on to one that is taken.
#[derive(Default)]
pub struct UniqueNames(HashMap<String, usize>);

impl UniqueNames {
    /// Starts with `columns` taken, and with the JSON fields that their dotted paths begin with.
    pub fn beside(columns: &[String]) -> Self {
        let roots = columns.iter().filter_map(|name| name.split('.').next());
        let taken = roots.chain(columns.iter().map(String::as_str));
        Self(taken.map(|name| (name.to_owned(), 1)).collect())
    }

    /// `name`, or the first free name after it.
    pub fn claim(&mut self, name: &str) -> String {
        let mut unique = name.to_owned();
        while let Some(copies) = self.0.get_mut(&unique) {
            *copies += 1;
            unique = format!("{unique}_{copies}");
        }
        self.0.insert(unique.clone(), 1);
        unique
    }
}

//! What the cells of each column are like.

use arabic_text::spelling::trim;
use foldhash::HashMap;

use crate::Row;
use crate::label::polarity;

/// Longer cells, in bytes, are not names, labels or numbers.
pub(super) const SHORT: usize = 80;

/// Whether `cell` is a number, a date or a time.
pub(super) fn is_numeric(cell: &str) -> bool {
    let is_part = |c: char| c.is_numeric() || "+-−./:, eETZ".contains(c);
    trim(cell).chars().all(is_part) && cell.contains(char::is_numeric)
}

pub(super) fn has_arabic(cell: &str) -> bool {
    cell.contains(|c| matches!(c, '\u{0621}'..='\u{064a}' | '\u{fb50}'..='\u{fefc}'))
}

/// Counts over the cells of one column that are not blank.
#[derive(Default)]
pub(super) struct Profile {
    pub(super) filled: usize,
    pub(super) numbers: usize,
    pub(super) polarities: usize,
    /// Cells with Arabic that are not polarities.
    pub(super) arabic: usize,
    /// Cells with several words that are neither polarities nor dates.
    pub(super) phrases: usize,
    /// Those among them with five words or more, which few names have.
    pub(super) sentences: usize,
    /// JSON arrays.
    pub(super) lists: usize,
    /// Cells whose short value occurs again.
    repeats: usize,
    values: HashMap<String, usize>,
}

impl Profile {
    pub(super) fn of<'a>(rows: impl IntoIterator<Item = &'a Row>, width: usize) -> Vec<Self> {
        let mut profiles: Vec<_> = (0..width).map(|_| Self::default()).collect();
        for row in rows {
            for (column, (cell, _)) in row.cells.stored().take_while(|cell| cell.0 < width) {
                let (profile, cell) = (&mut profiles[column], trim(cell));
                if cell.len() > SHORT {
                    profile.count(cell, 1);
                } else if let Some(count) = profile.values.get_mut(cell) {
                    *count += 1;
                } else if !cell.is_empty() {
                    profile.values.insert(cell.to_owned(), 1);
                }
            }
        }
        for profile in &mut profiles {
            let values = std::mem::take(&mut profile.values);
            for (cell, &count) in &values {
                profile.count(cell, count);
                profile.repeats += if count > 1 { count } else { 0 };
            }
            profile.values = values;
        }
        profiles
    }

    fn count(&mut self, cell: &str, times: usize) {
        self.filled += times;
        if is_numeric(cell) {
            self.numbers += times;
        } else if polarity(cell).is_some() {
            self.polarities += times;
        } else if matches!(cell.as_bytes(), [b'[', b'"' | b'{' | b']', ..]) {
            self.lists += times;
        } else {
            self.sentences += usize::from(cell.split_whitespace().nth(4).is_some()) * times;
            self.arabic += usize::from(has_arabic(cell)) * times;
            self.phrases += usize::from(cell.contains(char::is_whitespace)) * times;
        }
    }

    /// Whether `count` is more than half of the cells.
    pub(super) fn mostly(&self, count: usize) -> bool {
        count * 2 > self.filled
    }

    /// Whether the column holds a few short values over and over.
    pub(super) fn is_categorical(&self) -> bool {
        self.repeats > 0
            && self.repeats * 10 >= self.filled * 7
            && self.values.len() * 2 <= self.filled
    }

    /// Whether a cell that belongs in this column can be told from a piece of text.
    pub(super) fn is_regular(&self) -> bool {
        self.mostly(self.numbers)
            || self.mostly(self.polarities)
            || (self.is_categorical() && !self.mostly(self.phrases))
    }

    /// Whether `cell` is like the others of a regular column.
    pub(super) fn fits(&self, cell: &str) -> bool {
        (self.numbers > 0 && is_numeric(cell))
            || (self.polarities > 0 && polarity(cell).is_some())
            || self.values.contains_key(trim(cell))
    }
}

/// Whether the cells of `row` fit the regular columns; `None` if no column is regular.
pub(super) fn resembles(profiles: &[Profile], row: &Row) -> Option<bool> {
    let columns = profiles.iter().zip(row.cells());
    let regular = columns.filter(|(own, _)| own.is_regular());
    let all = regular.clone().count();
    (all > 0).then(|| regular.filter(|(own, cell)| own.fits(cell)).count() * 3 > all * 2)
}

//! What each kind of result shows.

mod agreement;
mod comparison;
mod exploration;
mod recipe;
mod satisfaction;

pub use comparison::scores;
pub(crate) use recipe::strongest_terms;
pub use satisfaction::InArabic;

use crate::chart::{colour, strip};
use crate::table::Columns;
use crate::writing::share;
use crate::{Cell, Table};

/// The most groups, labels or recipes that each get a panel or a column.
const MOST_PANELS: usize = 12;

/// Each label with its count and its share of all.
fn label_counts<'a>(
    counted: &str,
    counts: impl IntoIterator<Item = (&'a String, &'a usize)>,
) -> Table {
    let counts: Vec<_> = counts.into_iter().enumerate().collect();
    let total = counts.iter().map(|(_, (_, count))| **count).sum();
    Columns::of(&counts)
        .add("label", |&(_, (label, _))| label)
        .add(counted, |&(_, (_, &count))| count)
        .add("share", |&(_, (_, &count))| {
            share(count, total).map(Cell::percent)
        })
        .draw(strip::blank(), |&(place, (label, &count))| {
            strip::bar(&colour(label, place), share(count, total).unwrap_or(0.0))
        })
        .finish()
}

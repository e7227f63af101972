use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Error, SparseRows};

/// The most categories that a column may have.
const MOST_CATEGORIES: usize = 1_000;

/// Turns a spreadsheet column into features from 0 to 1. A blank cell is all zeros.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum ColumnEncoder {
    /// One feature: the number's place in the training range.
    Number {
        /// The least training value.
        low: f64,
        /// The greatest training value.
        high: f64,
    },
    /// A feature for each training value, whatever its letter case.
    Category {
        /// The values, in lower case.
        values: Vec<String>,
    },
}

fn number(cell: &str) -> Option<f64> {
    // Spreadsheets save the same flag as TRUE, true or 1.
    match cell {
        _ if cell.eq_ignore_ascii_case("true") => Some(1.0),
        _ if cell.eq_ignore_ascii_case("false") => Some(0.0),
        _ => cell.parse().ok().filter(|value: &f64| value.abs() < 1e300),
    }
}

impl ColumnEncoder {
    /// Fits on training cells: as numbers if they all are, otherwise as up to 1,000 categories.
    /// A stray word among numbers is an error.
    pub fn fit<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Result<Self, Error> {
        let filled = cells.map(str::trim).filter(|cell| !cell.is_empty());
        let mut numbers = filled.clone().map(number);
        let widen = |(low, high): (f64, f64), value: Option<f64>| {
            value.map(|value| (low.min(value), high.max(value)))
        };
        let first = numbers.next().flatten();
        if let Some((low, high)) = first.and_then(|first| numbers.try_fold((first, first), widen)) {
            return Ok(Self::Number { low, high });
        }
        let mut strays = filled.clone().filter(|cell| number(cell).is_none());
        if strays.clone().count() * 10 < filled.clone().count() {
            return Err(Error::NotANumber(
                strays.next().unwrap_or_default().to_owned(),
            ));
        }
        let mut values = BTreeSet::new();
        for cell in filled {
            values.insert(cell.to_lowercase());
            if values.len() > MOST_CATEGORIES {
                return Err(Error::TooManyCategories {
                    limit: MOST_CATEGORIES,
                });
            }
        }
        let values = values.into_iter().collect();
        Ok(Self::Category { values })
    }

    /// How many columns it fills.
    pub fn width(&self) -> usize {
        match self {
            Self::Number { .. } => 1,
            Self::Category { values } => values.len(),
        }
    }

    /// Writes one cell into the open row of `out`. An unseen category is all zeros.
    pub fn write(&self, cell: &str, out: &mut SparseRows) -> Result<(), Error> {
        let cell = cell.trim();
        match self {
            Self::Number { low, high } if !cell.is_empty() && low < high => {
                let value = number(cell).ok_or_else(|| Error::NotANumber(cell.to_owned()))?;
                out.push_dense([((value - low) / (high - low)).clamp(0.0, 1.0) as f32]);
            }
            Self::Number { .. } => out.push_dense([0.0]),
            Self::Category { values } => {
                let cell = cell.to_lowercase();
                out.push_dense(values.iter().map(|value| f32::from(*value == cell)));
            }
        }
        Ok(())
    }
}

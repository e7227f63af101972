//! Evening out the classes of training rows.

mod neighbours;
mod rows;
mod smote;

use std::collections::BTreeMap;

use fastrand::Rng;
use mashair_core::{Progress, no_progress};
use serde::{Deserialize, Serialize};
use sprs::{CsMatI, CsMatViewI};

use crate::error::{Error, Result, check_class, check_length, check_limit};
use rows::{RowWriter, row_of};

const DEFAULT_NEIGHBOURS: usize = 5;
const MAX_NEIGHBOURS: usize = 1_000;
/// Many small classes beside a large one multiply the rows.
const MAX_ROWS: usize = 50_000_000;

type Features<'a> = CsMatViewI<'a, f32, u32, usize>;

/// A way to give every class the same number of rows. Classes with no rows stay empty.
///
/// Apply it to the training rows of a split only: resampling before splitting puts copies or
/// blends of test rows into training.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", from = "Written")]
pub enum Resampling {
    /// Grows each class to the size of the largest with points on the line between one of its rows
    /// and one of that row's nearest neighbours in the class.
    Smote {
        /// How many nearest neighbours to choose from: 1 to 1,000, and 5 unless given.
        neighbours: usize,
    },
    /// Grows each class to the size of the largest by repeating random rows.
    Oversample,
    /// Shrinks each class to the size of the smallest by leaving out random rows.
    Undersample,
}

/// [`Resampling`] as it is read: serde lets unknown keys pass beside a variant with no braces.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
enum Written {
    Smote { neighbours: Option<usize> },
    Oversample {},
    Undersample {},
}

impl From<Written> for Resampling {
    fn from(written: Written) -> Self {
        match written {
            Written::Smote { neighbours: None } => Self::default(),
            Written::Smote {
                neighbours: Some(neighbours),
            } => Self::Smote { neighbours },
            Written::Oversample {} => Self::Oversample,
            Written::Undersample {} => Self::Undersample,
        }
    }
}

impl Default for Resampling {
    /// SMOTE with five neighbours.
    fn default() -> Self {
        Self::Smote {
            neighbours: DEFAULT_NEIGHBOURS,
        }
    }
}

/// Training rows after [`Resampling::apply`].
#[derive(Debug, Clone, PartialEq)]
pub struct Resampled {
    /// The rows, each with ascending columns. SMOTE's new rows follow the original ones.
    pub features: CsMatI<f32, u32, usize>,
    /// The class of each row.
    pub labels: Vec<u32>,
    /// The classes that were too small for the settings.
    pub warnings: Vec<ResamplingWarning>,
}

/// A class had too few rows for the number of neighbours that SMOTE was asked to use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct ResamplingWarning {
    /// The class's id.
    pub class: u32,
    /// Its training rows. SMOTE used all the others as a row's neighbours, or copied a lone row.
    pub rows: usize,
    /// The number of neighbours asked for.
    pub neighbours: usize,
}

impl ResamplingWarning {
    /// The warning as a sentence, with the class's name if `classes` has it.
    pub fn describe(&self, classes: &[String]) -> String {
        let Self {
            class,
            rows,
            neighbours,
        } = *self;
        let name = classes
            .get(class as usize)
            .map_or(class.to_string(), |name| format!("{name:?}"));
        match rows.saturating_sub(1) {
            0 => format!("class {name} has one training row, so SMOTE copied it"),
            used => format!(
                "class {name} has {rows} training rows, so SMOTE's neighbours were lowered \
                 from {neighbours} to {used}"
            ),
        }
    }
}

impl std::fmt::Display for ResamplingWarning {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.describe(&[]))
    }
}

impl Resampling {
    /// Resamples the rows of a CSR matrix. A seed gives the same bytes on any number of threads.
    ///
    /// # Errors
    ///
    /// If the matrix is not CSR, a row has no label below `class_count`, the result would pass
    /// 50 million rows, or SMOTE meets a value that is not finite or a setting out of range.
    pub fn apply(
        &self,
        features: CsMatViewI<'_, f32, u32, usize>,
        labels: &[u32],
        class_count: usize,
        seed: u64,
    ) -> Result<Resampled> {
        self.apply_with_progress(features, labels, class_count, seed, &no_progress)
    }

    /// [`apply`](Self::apply), telling `progress` the fraction done of SMOTE's search for
    /// neighbours, which is long for classes of many thousands of rows.
    ///
    /// # Errors
    ///
    /// As [`apply`](Self::apply), and [`Error::Cancelled`] if `progress` breaks.
    pub fn apply_with_progress(
        &self,
        features: CsMatViewI<'_, f32, u32, usize>,
        labels: &[u32],
        class_count: usize,
        seed: u64,
        progress: Progress,
    ) -> Result<Resampled> {
        if !features.is_csr() {
            return Err(Error::NotCsr);
        }
        check_length("labels", features.rows(), labels.len())?;
        for (row, &class) in labels.iter().enumerate() {
            check_class(row, class, class_count)?;
        }
        if let Self::Smote { neighbours } = *self {
            if !(1..=MAX_NEIGHBOURS).contains(&neighbours) {
                return Err(Error::setting(
                    "SMOTE's neighbours",
                    "from 1 to 1000",
                    neighbours,
                ));
            }
            return smote::smote(&features, labels, neighbours, seed, progress);
        }
        let rows = self.rows(labels, seed)?;
        let entries = rows
            .iter()
            .map(|&row| row_of(&features, row).columns.len())
            .sum();
        let mut writer = RowWriter::with_capacity(entries);
        rows.iter()
            .for_each(|&row| writer.copy(row_of(&features, row)));
        Ok(Resampled {
            features: writer.finish(features.cols()),
            labels: rows.iter().map(|&row| labels[row]).collect(),
            warnings: Vec::new(),
        })
    }

    /// The positions in `labels` to train on, ascending and repeated where oversampled, for a
    /// model that has no feature matrix.
    ///
    /// # Errors
    ///
    /// For SMOTE, which makes new rows, and if the result would pass 50 million rows.
    pub fn rows(&self, labels: &[u32], seed: u64) -> Result<Vec<usize>> {
        let classes = Classes::new(labels);
        let size = match self {
            Self::Smote { .. } => return Err(Error::SmoteNeedsFeatures),
            Self::Oversample => classes.grown_size()?,
            Self::Undersample => classes.members.values().map(Vec::len).min().unwrap_or(0),
        };
        let mut rng = Rng::with_seed(seed);
        let mut rows = Vec::with_capacity(size * classes.members.len());
        for mut members in classes.members.into_values() {
            rng.shuffle(&mut members);
            rows.extend(members.iter().take(size));
            rows.extend((members.len()..size).map(|_| members[rng.usize(..members.len())]));
        }
        rows.sort_unstable();
        Ok(rows)
    }
}

/// The rows of each class that has any.
struct Classes {
    members: BTreeMap<u32, Vec<usize>>,
}

impl Classes {
    fn new(labels: &[u32]) -> Self {
        let mut members = BTreeMap::<u32, Vec<usize>>::new();
        for (row, &class) in labels.iter().enumerate() {
            members.entry(class).or_default().push(row);
        }
        Self { members }
    }

    /// The size of the largest class, if all can be grown to it within the limit.
    fn grown_size(&self) -> Result<usize> {
        let size = self.members.values().map(Vec::len).max().unwrap_or(0);
        check_limit(
            "rows after resampling",
            size.saturating_mul(self.members.len()),
            MAX_ROWS,
        )?;
        Ok(size)
    }
}

//! The training data as callers give it, and as solvers see it once checked.

use mashair_core::{ClassWeights, in_huge_pages};

use crate::error::{require, require_memory};
use crate::matrix::SparseRows;
use crate::{Error, Factored, Matrix, Result, WholeRow};

/// The most classes that a model may have.
pub(crate) const MAX_CLASSES: usize = 65_536;
/// The most memory that a sparse learner's tables of weights may take.
const TABLE_LIMIT_MB: u64 = 16_000;
/// Larger values would overflow single precision when squared and summed.
const MAX_VALUE: f32 = 1e15;

/// Labelled rows to fit on.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Dataset<'a> {
    /// One row an example.
    pub features: Matrix<'a>,
    /// The class of every row of `features`, in `0..class_count`.
    pub labels: &'a [u32],
    /// How many classes the model scores. One without training rows is never predicted.
    pub class_count: usize,
    /// The rows to fit on, or all of them. A row listed twice counts twice.
    pub rows: Option<&'a [usize]>,
    /// How much every row of `features` counts, or once each. A row of weight 0 is left out.
    pub weights: Option<&'a [f32]>,
}

impl<'a> Dataset<'a> {
    /// All the rows of `features`.
    pub fn new(features: impl Into<Matrix<'a>>, labels: &'a [u32], class_count: usize) -> Self {
        Self {
            features: features.into(),
            labels,
            class_count,
            rows: None,
            weights: None,
        }
    }

    /// The same data, fitted on these rows of the matrix only.
    #[must_use]
    pub fn with_rows(self, rows: &'a [usize]) -> Self {
        Self {
            rows: Some(rows),
            ..self
        }
    }

    /// The same data, with a weight for every row of the matrix: 2 counts a row twice.
    #[must_use]
    pub fn with_weights(self, weights: &'a [f32]) -> Self {
        Self {
            weights: Some(weights),
            ..self
        }
    }

    /// Checks the data, and gives it to `work`.
    pub(crate) fn checked<T>(&self, work: impl FnOnce(&Training) -> Result<T>) -> Result<T> {
        self.features
            .with_rows(|matrix| work(&Training::new(self, matrix)?))
    }
}

/// One sparse row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Row<'a> {
    pub columns: &'a [u32],
    pub values: &'a [f32],
}

impl Row<'_> {
    pub fn entries(self) -> impl Iterator<Item = (usize, f32)> {
        self.columns
            .iter()
            .zip(self.values)
            .map(|(&column, &value)| (column as usize, value))
    }

    /// The first entry that is `bad`, as an error about row `number`.
    fn fault(self, number: usize, bad: fn(f32) -> bool, reason: &'static str) -> Result<()> {
        let found = self.entries().find(|&(_, value)| bad(value));
        found.map_or(Ok(()), |(column, value)| {
            Err(Error::Value {
                row: number,
                column: column as u32,
                value,
                reason,
            })
        })
    }

    pub fn require_numbers(self, number: usize) -> Result<()> {
        let reason = "features must be numbers between -1e15 and 1e15";
        self.fault(number, |v| v.is_nan() || v.abs() > MAX_VALUE, reason)
    }

    /// The entries of a row from outside, less those that a model of `feature_count` has no use for.
    pub fn entries_below(self, feature_count: usize) -> impl Iterator<Item = (usize, f32)> {
        self.entries()
            .filter(move |&(column, _)| column < feature_count)
    }
}

/// A checked training row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Example<'a> {
    pub row: Row<'a>,
    /// The place of its class in [`Training::classes`].
    pub class: usize,
    pub squared_norm: f32,
    pub weight: f32,
}

/// A checked [`Dataset`]. Classes are renumbered so that solvers see only those that have rows.
pub(crate) struct Training<'a> {
    pub examples: Vec<Example<'a>>,
    /// The caller's id of each class that has rows, ascending.
    pub classes: Vec<usize>,
    /// The weight of the rows of each of `classes`.
    pub class_sizes: Vec<f64>,
    /// The caller's count, with the absent classes.
    pub class_count: usize,
    pub feature_count: usize,
    /// If set, the examples' rows must be read through [`Self::whole`].
    pub factored: Option<&'a Factored<'a>>,
    /// For the learners that read values as counts: an error if one is negative.
    pub non_negative: Result<()>,
}

impl<'a> Training<'a> {
    fn new<'d: 'a>(data: &Dataset<'d>, matrix: SparseRows<'a>) -> Result<Self> {
        check_shape(data, matrix.0.shape())?;
        let factored = match data.features {
            Matrix::Factored(matrix) if matrix.is_consistent() => Some(matrix),
            Matrix::Factored(_) => return Err(Error::Shape("its factors disagree".into())),
            _ => None,
        };
        let count = data.rows.map_or(data.labels.len(), <[usize]>::len);
        let mut examples = in_huge_pages(Vec::with_capacity(count));
        let mut sizes = vec![0.0; data.class_count];
        let mut non_negative = Ok(());
        for place in 0..count {
            let number = data.rows.map_or(place, |rows| rows[place]);
            let class = class_of(data, number)?;
            let weight = data.weights.map_or(1.0, |weights| weights[number]);
            if weight == 0.0 {
                continue;
            } else if !(1e-9..=1e9).contains(&weight) {
                return Err(Error::Shape(format!(
                    "row {number} has weight {weight}, which must be 0, or between 1e-9 and 1e9"
                )));
            }
            sizes[class] += f64::from(weight);
            let row = matrix.row(number);
            let (squared_norm, any_sign) = match factored {
                Some(matrix) => (matrix.squared_norms[number], false),
                None => summarise(row.values),
            };
            if squared_norm.is_nan() || squared_norm > MAX_VALUE * MAX_VALUE {
                row.require_numbers(number)?;
            }
            if any_sign && non_negative.is_ok() {
                let reason = "this learner reads features as counts, which cannot be negative: \
                              use `svm`, `logistic` or `gaussian-bayes`";
                non_negative = row.fault(number, |value| value < 0.0, reason);
            }
            examples.push(Example {
                row,
                class,
                squared_norm,
                weight,
            });
        }

        let classes: Vec<usize> = (0..data.class_count)
            .filter(|&class| sizes[class] > 0.0)
            .collect();
        if classes.len() < 2 {
            return Err(Error::TooFewClasses {
                present: classes.len(),
            });
        }
        if classes.len() < data.class_count {
            for example in &mut examples {
                example.class = classes.partition_point(|&class| class < example.class);
            }
        }
        sizes.retain(|&size| size > 0.0);
        Ok(Self {
            examples,
            classes,
            class_sizes: sizes,
            class_count: data.class_count,
            feature_count: factored.map_or(matrix.0, |matrix| matrix.parts).cols(),
            factored,
            non_negative,
        })
    }

    /// An example's row, with any parts written out in `room`.
    #[inline]
    pub fn whole<'r>(&self, example: &'r Example, room: &'r mut WholeRow) -> Row<'r> {
        self.factored.map_or(example.row, |matrix| {
            matrix.write(example.row, room);
            room.row()
        })
    }

    /// The weight of each class that has rows.
    pub fn class_weights(&self, setting: &ClassWeights) -> Result<Vec<f64>> {
        let mut sizes = vec![0.0; self.class_count];
        for (&class, &size) in self.classes.iter().zip(&self.class_sizes) {
            sizes[class] = size;
        }
        let weights = setting.of_sizes(&sizes).unwrap_or_default();
        let expected = format!("a list of {}, one for each class", self.class_count);
        let found = format!("a list of {}", setting.listed().len());
        require(!weights.is_empty(), "class_weights", &expected, found)?;
        Ok(self.classes.iter().map(|&class| weights[class]).collect())
    }

    /// Refuses a fit that keeps `bytes` for each feature and class, if that is absurdly much.
    pub fn require_table(&self, bytes: usize) -> Result<()> {
        self.require_per_feature(bytes * self.class_count)
    }

    /// Refuses a fit that keeps `bytes` for each feature, if that is absurdly much.
    pub fn require_per_feature(&self, bytes: usize) -> Result<()> {
        let remedy = "use fewer features or classes (is the label column the right one?)";
        require_memory(
            self.feature_count as f64 * bytes as f64,
            TABLE_LIMIT_MB,
            remedy,
        )
    }

    /// Widens rows of a number for each present class to the caller's classes.
    pub fn spread(&self, cells: Vec<f32>, absent: f32) -> Vec<f32> {
        let width = self.classes.len();
        if width == self.class_count {
            return cells;
        }
        let mut wide = vec![absent; cells.len() / width * self.class_count];
        for (wide, narrow) in wide
            .chunks_exact_mut(self.class_count)
            .zip(cells.chunks_exact(width))
        {
            for (&class, &cell) in self.classes.iter().zip(narrow) {
                wide[class] = cell;
            }
        }
        wide
    }

    /// The weighted sum of `map(value)` for each feature and class, feature-major.
    pub fn class_totals(&self, map: impl Fn(f32) -> f32) -> Vec<f64> {
        let width = self.classes.len();
        let columns = self
            .factored
            .map_or(self.feature_count, |matrix| matrix.rows.cols());
        let mut totals = in_huge_pages(vec![0.0; columns * width]);
        for example in &self.examples {
            for (feature, value) in example.row.entries() {
                totals[feature * width + example.class] += f64::from(example.weight * map(value));
            }
        }
        if let Some(matrix) = self.factored {
            matrix.spread(&mut totals, width);
        }
        totals
    }
}

fn check_shape(data: &Dataset, (rows, columns): (usize, usize)) -> Result<()> {
    let weights = data.weights.map_or(rows, <[f32]>::len);
    let problem = if weights != rows {
        format!("the matrix has {rows} rows, but there are {weights} row weights")
    } else if data.labels.len() != rows {
        format!(
            "the matrix has {rows} rows, but there are {} labels",
            data.labels.len()
        )
    } else if columns == 0 {
        "the matrix has no columns, so there is no feature to learn from".into()
    } else if data.class_count > MAX_CLASSES {
        format!(
            "{} classes is over the limit of {MAX_CLASSES}",
            data.class_count
        )
    } else {
        return Ok(());
    };
    Err(Error::Shape(problem))
}

fn class_of(data: &Dataset, row: usize) -> Result<usize> {
    match data.labels.get(row) {
        Some(&label) if (label as usize) < data.class_count => Ok(label as usize),
        Some(label) => Err(Error::Shape(format!(
            "row {row} has class {label}, but there are only {} classes",
            data.class_count
        ))),
        None => Err(Error::Shape(format!(
            "row {row} was chosen, but the matrix has only {} rows",
            data.labels.len()
        ))),
    }
}

/// The squared norm, and whether any sign bit is set, in a form that vectorises.
fn summarise(values: &[f32]) -> (f32, bool) {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for chunk in chunks {
        for (sum, value) in sums.iter_mut().zip(chunk) {
            *sum += value * value;
        }
    }
    let bits = values.iter().fold(0, |bits, value| bits | value.to_bits());
    (
        sums.into_iter()
            .chain(rest.iter().map(|value| value * value))
            .sum(),
        bits >> 31 == 1,
    )
}

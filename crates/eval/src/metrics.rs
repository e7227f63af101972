//! Scores of predicted classes against true ones.

use serde::Serialize;

use crate::error::{Error, Result, check_class, check_length, check_limit};

/// The confusion matrix grows with the square of this.
const MAX_CLASSES: usize = 5_000;

/// How often each true class was given each answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Confusion {
    /// The class names, in the order of their ids.
    pub classes: Vec<String>,
    /// Rows counted as `counts[true class][predicted class]`.
    pub counts: Vec<Vec<usize>>,
    /// The rows of each true class that got no answer.
    pub unanswered: Vec<usize>,
}

/// The scores of one class. A ratio with nothing to divide by is 0.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassMetrics {
    /// The class's name.
    pub class: String,
    /// The share of its predictions that were right.
    pub precision: f64,
    /// The share of its rows that were found.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// Its rows, answered or not.
    pub support: usize,
}

/// The scores of a set of predictions, as fractions. Averages follow scikit-learn.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// The rows scored, answered or not.
    pub rows: usize,
    /// The rows with no prediction, which count as wrong.
    pub unanswered: usize,
    /// The share of rows predicted correctly.
    pub accuracy: f64,
    /// The mean recall of the classes that have rows.
    pub balanced_accuracy: f64,
    /// The mean F1 of the classes that have rows or predictions.
    pub macro_f1: f64,
    /// [`macro_f1`](Self::macro_f1) over the classes named `positive` and `negative` alone.
    /// `None` unless both names are among the classes and one of them has rows or predictions.
    pub f1_pn: Option<f64>,
    /// The accuracy of always answering with the commonest class of these rows.
    pub majority_baseline: f64,
    /// The scores of each class, in the order of their ids.
    pub per_class: Vec<ClassMetrics>,
    /// The counts behind the scores.
    pub confusion: Confusion,
}

impl Metrics {
    /// Scores `predicted` against `truth`, both ids into `classes`. `None` is an abstention.
    ///
    /// # Errors
    ///
    /// If there are no rows, the lists differ in length, an id has no class, or there are over
    /// 5,000 classes.
    pub fn new(classes: &[String], truth: &[u32], predicted: &[Option<u32>]) -> Result<Self> {
        check_predictions(classes, truth, predicted)?;
        let mut counts = vec![vec![0; classes.len()]; classes.len()];
        let mut unanswered = vec![0; classes.len()];
        let mut tallies = vec![Tally::default(); classes.len()];
        for (&actual, &answer) in truth.iter().zip(predicted) {
            Tally::record(&mut tallies, actual, answer);
            match answer {
                Some(answer) => counts[actual as usize][answer as usize] += 1,
                None => unanswered[actual as usize] += 1,
            }
        }
        let headline = Headline::new(&tallies, polar_classes(classes));
        let commonest = tallies.iter().map(|tally| tally.support).max().unwrap_or(0);
        let per_class = classes
            .iter()
            .zip(&tallies)
            .map(|(class, tally)| ClassMetrics {
                class: class.clone(),
                precision: ratio(tally.correct, tally.predicted),
                recall: tally.recall().unwrap_or(0.0),
                f1: tally.f1().unwrap_or(0.0),
                support: tally.support,
            });
        Ok(Self {
            rows: truth.len(),
            unanswered: unanswered.iter().sum(),
            accuracy: headline.accuracy,
            balanced_accuracy: headline.balanced_accuracy,
            macro_f1: headline.macro_f1,
            f1_pn: headline.f1_pn,
            majority_baseline: ratio(commonest, truth.len()),
            per_class: per_class.collect(),
            confusion: Confusion {
                classes: classes.to_vec(),
                counts,
                unanswered,
            },
        })
    }
}

pub(crate) fn check_predictions(
    classes: &[String],
    truth: &[u32],
    predicted: &[Option<u32>],
) -> Result<()> {
    check_limit("classes", classes.len(), MAX_CLASSES)?;
    check_length("predictions", truth.len(), predicted.len())?;
    if truth.is_empty() {
        return Err(Error::NoRows);
    }
    truth
        .iter()
        .zip(predicted)
        .enumerate()
        .try_for_each(|(row, (&actual, &answer))| {
            check_class(row, actual.max(answer.unwrap_or(0)), classes.len())
        })
}

/// The ids of the classes named `positive` and `negative`.
pub(crate) fn polar_classes(classes: &[String]) -> Option<[usize; 2]> {
    let id = |name| classes.iter().position(|class| class == name);
    Some([id("positive")?, id("negative")?])
}

/// The three counts of a class from which every score follows.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub support: usize,
    pub predicted: usize,
    pub correct: usize,
}

impl Tally {
    pub fn record(tallies: &mut [Self], actual: u32, answer: Option<u32>) {
        tallies[actual as usize].support += 1;
        if let Some(answer) = answer {
            tallies[answer as usize].predicted += 1;
            tallies[answer as usize].correct += usize::from(answer == actual);
        }
    }

    pub fn occurs(&self) -> bool {
        self.support + self.predicted > 0
    }

    fn recall(&self) -> Option<f64> {
        (self.support > 0).then(|| ratio(self.correct, self.support))
    }

    fn f1(&self) -> Option<f64> {
        self.occurs()
            .then(|| ratio(2 * self.correct, self.support + self.predicted))
    }
}

/// The scores that get an interval.
pub(crate) struct Headline {
    pub accuracy: f64,
    pub balanced_accuracy: f64,
    pub macro_f1: f64,
    pub f1_pn: Option<f64>,
}

impl Headline {
    pub fn new(tallies: &[Tally], polar: Option<[usize; 2]>) -> Self {
        let correct = tallies.iter().map(|tally| tally.correct).sum();
        let rows = tallies.iter().map(|tally| tally.support).sum();
        Self {
            accuracy: ratio(correct, rows),
            balanced_accuracy: mean(tallies.iter().filter_map(Tally::recall)).unwrap_or(0.0),
            macro_f1: mean(tallies.iter().filter_map(Tally::f1)).unwrap_or(0.0),
            f1_pn: mean(
                polar
                    .into_iter()
                    .flatten()
                    .filter_map(|class| tallies[class].f1()),
            ),
        }
    }
}

/// `part / whole`, and 0 of nothing.
pub(crate) fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

pub(crate) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0_usize), |(sum, count), value| {
        (sum + value, count + 1)
    });
    (count > 0).then(|| sum / count as f64)
}

//! What an experiment gives.

use std::fmt;
use std::path::Path;

use mashair_corpus::{Corpus, RowWriter, Value, printable};
use mashair_eval::{Intervals, McNemar, Metrics, PairedT, corrected_paired_t, mcnemar_grouped};
use serde::Serialize;

use crate::{Epoch, Error, Mistake, Note, Result, rounded};

/// Recipes scored on the same test rows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// How the rows were divided, in words.
    pub protocol: String,
    /// The rows that were scored, or that the folds were drawn from.
    pub rows: usize,
    /// The rows of the file that were not. The notes say why.
    pub rows_left_out: usize,
    /// The labelled rows that are a copy of an earlier row.
    pub repeated_rows: usize,
    /// The texts among them whose copies have different labels.
    pub conflicting_texts: usize,
    /// The test rows that had a copy or a near-copy among their model's training rows.
    pub test_rows_in_training: usize,
    /// One for each recipe, in the order given, each followed by its scores at each share of a
    /// second opinion.
    pub results: Vec<Evaluation>,
    /// Each later recipe against the first.
    pub differences: Vec<Difference>,
    /// What the reader should know before trusting the scores.
    pub notes: Vec<Note>,
    /// The group of each guess. Guesses of one group are not independent.
    #[serde(skip)]
    pub(super) groups: Vec<u32>,
    #[serde(skip)]
    pub(super) test_to_train_ratio: f64,
}

/// One recipe's scores, as fractions. It displays as a short summary.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The recipe's name.
    pub recipe: String,
    /// The share of the test rows that went to a second opinion, if any did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_opinion_share: Option<f64>,
    /// The scores of all test rows together.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// 95% intervals for the main scores.
    pub intervals: Intervals,
    /// The expected calibration error of the confidences; NaN for a model that gives none.
    pub calibration_error: f64,
    /// The accuracy on each split.
    pub fold_accuracies: Vec<f64>,
    /// The test rows that `predict` would leave unlabelled. Here they count with the label that
    /// the model leans to.
    pub rows_without_text: usize,
    /// A network's figures by epoch, for each split.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub histories: Vec<Vec<Epoch>>,
    /// What its fits should tell the user.
    pub notes: Vec<Note>,
    /// Its 20 most confident errors, the worst first.
    #[serde(skip)]
    pub mistakes: Vec<Mistake>,
    /// The prediction for each test row, split after split.
    #[serde(skip)]
    pub guesses: Vec<Guess>,
}

/// A prediction for a row that the model was not trained on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Guess {
    /// The row of the tested corpus.
    pub row: usize,
    /// Its label, as a place in [`Evaluation::classes`].
    pub truth: u32,
    /// The predicted label, likewise.
    pub predicted: u32,
    /// The probability of the predicted label, if the model gives one.
    pub confidence: Option<f32>,
}

/// Whether two recipes really differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// One recipe.
    pub recipe: String,
    /// The other.
    pub against: String,
    /// The accuracy of `recipe` less that of `against`.
    pub accuracy_gain: f64,
    /// The test over rows, in which the copies of a text count once.
    pub mcnemar: McNemar,
    /// The corrected t-test over splits, if there are several.
    pub paired_t: Option<PairedT>,
    /// The t-test's p-value, or else McNemar's; in [`Comparison::differences`], adjusted by Holm's
    /// method for the number of comparisons.
    pub p_value: f64,
}

impl Evaluation {
    /// The labels that guesses are numbered by.
    pub fn classes(&self) -> &[String] {
        &self.metrics.confusion.classes
    }

    pub(super) fn correct(&self) -> Vec<bool> {
        self.guesses
            .iter()
            .map(|guess| guess.predicted == guess.truth)
            .collect()
    }
}

impl Comparison {
    /// Writes each test row of `tested`, the corpus that was scored, with every recipe's
    /// prediction and confidence. The extension of `destination` tells the format.
    /// Returns how many cells were guarded against formulas.
    pub fn write_predictions(
        &self,
        tested: &Corpus,
        destination: impl AsRef<Path>,
    ) -> Result<usize> {
        let names = |result: &Evaluation| {
            ["label", "confidence"].map(|of| format!("{} {of}", result.recipe))
        };
        let names: Vec<String> = self.results.iter().flat_map(names).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let table = tested.table();
        let mut writer =
            RowWriter::create(destination, None, table.columns(), &names, table.inputs())?;
        let guesses = self.results.first().map_or(&[][..], |first| &first.guesses);
        let mut order: Vec<usize> = (0..guesses.len()).collect();
        order.sort_by_key(|&at| guesses[at].row);
        for at in order {
            let cells = self.results.iter().flat_map(|result| {
                let guess = result.guesses[at];
                let label = &result.classes()[guess.predicted as usize];
                let confidence = guess.confidence.map(|p| Value::Number(rounded(p)));
                [Value::Text(label), confidence.unwrap_or(Value::Null)]
            });
            writer.write_table_row(table, guesses[at].row, &cells.collect::<Vec<_>>())?;
        }
        let guarded = writer.guarded();
        writer.finish()?;
        Ok(guarded)
    }

    /// Tests any two of [`results`](Self::results) against each other, by their places.
    pub fn difference(&self, recipe: usize, against: usize) -> Result<Difference> {
        let (Some(a), Some(b)) = (self.results.get(recipe), self.results.get(against)) else {
            return Err(Error::NothingToScore("the comparison has no such recipe"));
        };
        let mcnemar = mcnemar_grouped(&a.correct(), &b.correct(), Some(&self.groups))?;
        let paired_t = (a.fold_accuracies.len() > 1)
            .then(|| {
                corrected_paired_t(
                    &a.fold_accuracies,
                    &b.fold_accuracies,
                    self.test_to_train_ratio,
                )
            })
            .transpose()?;
        Ok(Difference {
            recipe: a.recipe.clone(),
            against: b.recipe.clone(),
            accuracy_gain: a.metrics.accuracy - b.metrics.accuracy,
            p_value: paired_t.map_or(mcnemar.p_value, |test| test.p_value),
            mcnemar,
            paired_t,
        })
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (metrics, interval) = (&self.metrics, self.intervals.accuracy);
        write!(
            f,
            "{}: accuracy {:.1}% (95% interval {:.1} to {:.1}), balanced accuracy {:.1}%, \
             macro F1 {:.1}%, on {} rows",
            printable(&self.recipe),
            100.0 * metrics.accuracy,
            100.0 * interval.low,
            100.0 * interval.high,
            100.0 * metrics.balanced_accuracy,
            100.0 * metrics.macro_f1,
            metrics.rows,
        )?;
        self.notes
            .iter()
            .try_for_each(|note| write!(f, "\n  {note}"))
    }
}

//! The labels that a measurement rests on.

use std::fmt;

use mashair_corpus::{LabelMap, Labels, Table, limits};
use serde::{Serialize, Serializer};

use super::model_error::OwnErrors;
use super::topics::Mentions;
use crate::error::check_one_a_row;
use crate::side::Side;
use crate::{Note, Result};

/// Where the labels came from. It displays, and serialises, as words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LabelSource {
    /// The label column of this name.
    Column(String),
    /// The column of this name, which a model filled earlier.
    Predictions(String),
    /// The built-in model.
    Builtin,
    /// A model of the recipe with this name.
    Trained(String),
    /// The caller, in these words.
    Described(String),
}

impl fmt::Display for LabelSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Column(name) => write!(f, "the column {name}"),
            Self::Predictions(name) => write!(f, "the predictions in the column {name}"),
            Self::Builtin => f.write_str("the built-in model"),
            Self::Trained(recipe) => write!(f, "a trained model, of recipe {recipe}"),
            Self::Described(words) => f.write_str(words),
        }
    }
}

impl Serialize for LabelSource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The label of each row of a table, in any spelling of a polarity. `None` is a row with no usable
/// text or no label.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RowLabels<'a> {
    origin: &'a str,
    labels: &'a [Option<&'a str>],
    are_predicted: bool,
    truth: Option<&'a [Option<&'a str>]>,
}

impl<'a> RowLabels<'a> {
    /// Labels to take as true. `origin` says for the report where they came from.
    pub fn given(origin: &'a str, labels: &'a [Option<&'a str>]) -> Self {
        Self {
            origin,
            labels,
            are_predicted: false,
            truth: None,
        }
    }

    /// A model's labels, for whose errors the intervals allow.
    pub fn predicted(origin: &'a str, labels: &'a [Option<&'a str>]) -> Self {
        Self {
            are_predicted: true,
            ..Self::given(origin, labels)
        }
    }

    /// Adds the true labels of some rows, to correct the others by. These rows must be a random
    /// sample within each group and predicted label, and must not have trained the model.
    pub fn with_truth(self, truth: &'a [Option<&'a str>]) -> Self {
        Self {
            are_predicted: true,
            truth: Some(truth),
            ..self
        }
    }
}

/// What is known of the errors in the labels.
pub(super) enum Errors {
    /// They are people's labels.
    None,
    /// They are the built-in model's, or are taken to be as far off.
    Spread,
    Own(OwnErrors),
}

/// What is known of each row.
pub(super) struct Evidence {
    pub(super) source: LabelSource,
    pub(super) sides: Vec<Option<Side>>,
    pub(super) errors: Errors,
    /// The true sides of a random sample.
    pub(super) truth: Option<Vec<Option<Side>>>,
    pub(super) mentions: Mentions,
    pub(super) notes: Vec<Note>,
}

impl Evidence {
    pub(super) fn new(source: LabelSource, sides: Vec<Option<Side>>, errors: Errors) -> Self {
        Self {
            source,
            sides,
            errors,
            truth: None,
            mentions: Mentions::default(),
            notes: Vec::new(),
        }
    }

    pub(super) fn of(table: &Table, labels: RowLabels<'_>) -> Result<Self> {
        let read = |cells: &[Option<&str>]| {
            check_one_a_row(table, "labels", cells.len())?;
            let cells = cells.iter().map(|cell| cell.unwrap_or(""));
            sides(
                table,
                &Labels::read_at(
                    table.place(),
                    cells,
                    &LabelMap::default(),
                    &[],
                    limits::LABELS,
                )?,
            )
        };
        let errors = if labels.are_predicted {
            Errors::Spread
        } else {
            Errors::None
        };
        let source = LabelSource::Described(labels.origin.to_owned());
        Ok(Self {
            truth: labels.truth.map(read).transpose()?,
            ..Self::new(source, read(labels.labels)?, errors)
        })
    }
}

/// The side of each of `labels`, which must all be polarities.
pub(super) fn sides(table: &Table, labels: &Labels) -> Result<Vec<Option<Side>>> {
    mashair_pipeline::require_polarities_of(&labels.classes, labels.ids.iter().copied(), table)?;
    let sides = Vec::from_iter(labels.classes.iter().map(|class| Side::of(class)));
    Ok(labels.ids.iter().map(|&id| sides[id? as usize]).collect())
}

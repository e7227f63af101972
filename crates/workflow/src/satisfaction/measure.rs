//! Satisfaction by a model's labels, or by a table's own.

use mashair_corpus::internal::fold;
use mashair_corpus::{Corpus, LabelMap, Labels, Table};

use super::{RowLabels, Satisfaction, SatisfactionOptions};
use rayon::prelude::*;

use foldhash::HashMap;
use mashair_pipeline::Classifier;

use crate::Result;

const BIASED: &str = "a model's errors bias these shares, and the intervals do not cover that. To \
    correct for them, label a random sample of the rows and give `--labelled FILE`";

/// The outcome of [`measure_satisfaction`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeasuredSatisfaction {
    /// The figures.
    pub satisfaction: Satisfaction,
    /// What was assumed or left out, for the user to see.
    pub notes: Vec<String>,
}

/// Measures satisfaction by `model` if there is one, else by the table's label column, else by the
/// built-in model.
///
/// With both a model and a label column, the filled label cells are taken as a random sample of
/// true labels, and give each group a corrected share too. Rows that the model was trained on say
/// nothing of its errors, so they are left out of that sample.
pub fn measure_satisfaction(
    table: &Table,
    label_map: &LabelMap,
    model: Option<&Classifier>,
    options: &SatisfactionOptions,
) -> Result<MeasuredSatisfaction> {
    let mut notes = Vec::new();
    let labels = match table.labels(label_map) {
        // The model needs no labels, so unusable ones only cost the correction.
        Err(error) if model.is_some() => {
            notes.push(format!("the predictions are not corrected: {error}"));
            None
        }
        other => other?,
    };
    notes.extend(
        labels
            .iter()
            .flat_map(|labels| &labels.notes)
            .map(ToString::to_string),
    );
    let satisfaction = match (model, &labels) {
        (Some(model), _) => by_model(table, model, labels.as_ref(), options, &mut notes)?,
        (None, Some(labels)) => by_labels(table, labels, options, &mut notes)?,
        (None, None) => match table.prediction_column() {
            Some(column) => by_earlier_predictions(table, column, options, &mut notes)?,
            None => by_model(table, &builtin()?, None, options, &mut notes)?,
        },
    };
    Ok(MeasuredSatisfaction::new(satisfaction, notes))
}

/// Measures satisfaction by `model`, corrected by `sample`: random rows of `table` that were
/// labelled apart from it, such as a gold corpus. They are matched by their texts.
pub fn corrected_satisfaction(
    model: &Classifier,
    table: &Table,
    sample: &Corpus,
    options: &SatisfactionOptions,
) -> Result<MeasuredSatisfaction> {
    let truth = labels_from(table, sample, options.by.as_deref())?;
    let (matched, rows) = (truth.ids.iter().flatten().count(), sample.len());
    let mut notes = vec![format!(
        "{matched} of the {rows} labelled texts are among the rows"
    )];
    let satisfaction = by_model(table, model, Some(&truth), options, &mut notes)?;
    Ok(MeasuredSatisfaction::new(satisfaction, notes))
}

/// The labels of `sample`, which was drawn from these rows, put back on them.
///
/// Each labelled text goes to one copy of it: in its own group, if both have the column `by`.
/// A text with no copy here is left out.
fn labels_from(table: &Table, sample: &Corpus, by: Option<&str>) -> Result<Labels> {
    let columns = by.and_then(|by| table.column(by).ok().zip(sample.table().column(by).ok()));
    let mut waiting: HashMap<u64, HashMap<String, Vec<u32>>> = HashMap::default();
    for (row, fingerprint) in sample.fingerprints().into_iter().enumerate().rev() {
        let group = columns.map_or_else(String::new, |(_, by)| fold(sample.table().cell(row, by)));
        waiting
            .entry(fingerprint)
            .or_default()
            .entry(group)
            .or_default()
            .push(sample.labels()[row]);
    }
    let take = |(row, fingerprint)| {
        let groups = waiting.get_mut(&fingerprint)?;
        groups
            .get_mut(&columns.map_or_else(String::new, |(by, _)| fold(table.cell(row, by))))?
            .pop()
    };
    let ids = table
        .fingerprints(table.text_column()?)
        .into_iter()
        .enumerate()
        .map(take)
        .collect();
    let mut labels = Labels::default();
    (labels.ids, labels.classes) = (ids, sample.classes().to_vec());
    Ok(labels)
}

impl MeasuredSatisfaction {
    fn new(satisfaction: Satisfaction, mut notes: Vec<String>) -> Self {
        if satisfaction.undated > 0 {
            notes.push(format!(
                "{} rows have no date, and are in no period",
                satisfaction.undated
            ));
        }
        Self {
            satisfaction,
            notes,
        }
    }
}

fn builtin() -> Result<Classifier> {
    #[cfg(feature = "builtin")]
    return Ok(Classifier::builtin());
    #[cfg(not(feature = "builtin"))]
    Err(mashair_pipeline::Error::MissingFeature {
        feature: "builtin",
        needed_by: "satisfaction with no model and no labels",
    }
    .into())
}

fn by_labels(
    table: &Table,
    labels: &Labels,
    options: &SatisfactionOptions,
    notes: &mut Vec<String>,
) -> Result<Satisfaction> {
    let origin = format!("the column {}", table.columns()[table.label_column()?]);
    let labels: Vec<_> = labels.names().collect();
    let satisfaction = Satisfaction::new(
        table,
        RowLabels {
            origin: &origin,
            labels: &labels,
            truth: None,
        },
        options,
    )?;
    let unscored = satisfaction.overall.share.unscored;
    if unscored > 0 {
        notes.push(format!(
            "{unscored} rows have no label and are left out. With `--model builtin` they are \
             predicted, and the labelled rows correct the model's errors"
        ));
    }
    Ok(satisfaction)
}

fn by_earlier_predictions(
    table: &Table,
    column: usize,
    options: &SatisfactionOptions,
    notes: &mut Vec<String>,
) -> Result<Satisfaction> {
    notes.push(BIASED.to_owned());
    let predicted = Labels::read(table.cells(column), &LabelMap::default())?;
    let labels = RowLabels {
        origin: &format!("the predictions in the column {}", table.columns()[column]),
        labels: &Vec::from_iter(predicted.names()),
        truth: None,
    };
    Satisfaction::new(table, labels, options)
}

fn by_model(
    table: &Table,
    model: &Classifier,
    truth: Option<&Labels>,
    options: &SatisfactionOptions,
    notes: &mut Vec<String>,
) -> Result<Satisfaction> {
    let predictions = model.predict_table(table)?;
    let labels: Vec<_> = predictions
        .iter()
        .map(|prediction| prediction.label())
        .collect();
    let truth = truth
        .map(|truth| true_sample(table, model, truth, notes))
        .transpose()?
        .flatten();
    let origin = match model.is_builtin() {
        true => "the built-in model".to_owned(),
        false => format!("a trained model, of recipe {}", model.name()),
    };
    let labels = RowLabels {
        origin: &origin,
        labels: &labels,
        truth: truth.as_deref(),
    };
    let satisfaction = Satisfaction::new(table, labels, options)?;
    let unscored = satisfaction.overall.share.unscored;
    if unscored > 0 {
        notes.push(format!(
            "{unscored} rows have no usable text and are left out"
        ));
    }
    let uncorrected = satisfaction
        .groups
        .iter()
        .filter(|group| group.corrected.is_none())
        .count();
    if truth.is_none() {
        notes.push(BIASED.to_owned());
    } else if uncorrected > 0 {
        notes.push(format!(
            "groups with too few labelled rows to be corrected: {uncorrected}"
        ));
    }
    if satisfaction.overall.corrected.is_some() {
        notes.push(
            "the corrected shares assume that the labelled rows were drawn at random".to_owned(),
        );
    }
    Ok(satisfaction)
}

/// The labels that can show the model's errors.
fn true_sample<'a>(
    table: &Table,
    model: &Classifier,
    truth: &'a Labels,
    notes: &mut Vec<String>,
) -> Result<Option<Vec<Option<&'a str>>>> {
    if !truth
        .classes
        .iter()
        .any(|class| class.ends_with("positive") || class.ends_with("negative"))
    {
        notes
            .push("the predictions are not corrected: no label is positive or negative".to_owned());
        return Ok(None);
    }
    let column = table.text_column()?;
    let mut sample: Vec<_> = truth.names().collect();
    let forget_seen = |(row, label): (usize, &mut Option<&str>)| {
        label
            .take_if(|_| model.has_seen(table.cell(row, column)))
            .map(drop)
    };
    let seen = sample
        .par_iter_mut()
        .enumerate()
        .filter_map(forget_seen)
        .count();
    if seen > 0 {
        notes.push(format!("the model was trained on {seen} of the labelled rows, so the correction does not use them"));
    }
    Ok(Some(sample))
}

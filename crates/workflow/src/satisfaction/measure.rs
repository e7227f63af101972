//! The choice between a model's labels and a table's own.

use std::path::Path;

use foldhash::HashMap;
use mashair_corpus::{Corpus, Labels, ReadOptions, Table, limits};
use mashair_pipeline::{Classifier, Topics};
use rayon::prelude::*;

use super::evidence::{Errors, Evidence, sides};
use super::model_error::{OwnErrors, PredictedSides};
use super::topics::Mentions;
use super::{Breakdown, LabelSource, Satisfaction, SatisfactionOptions};
use crate::groups::By;
use crate::side::Side;
use crate::{Note, Result, keep_labels};

/// What to measure with, besides the table.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Sources<'a> {
    /// The model that labels the rows. Filled label cells are then a random sample of true labels.
    pub model: Option<&'a Classifier>,
    /// Random rows of the table that were labelled apart from it, and are matched by their texts.
    /// They correct the model, which is the built-in one unless another is given.
    pub sample: Option<&'a Corpus>,
    /// The topics to look for, in place of the model's own or else the built-in ones.
    pub topics: Option<&'a Topics>,
}

/// Reads a labelled sample with those of `options` that are about labels and the encoding.
pub fn read_sample(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Corpus> {
    let mut own = ReadOptions::default();
    own.label_column.clone_from(&options.label_column);
    own.label_map.clone_from(&options.label_map);
    own.encoding.clone_from(&options.encoding);
    Ok(Corpus::read_with(source, &own)?)
}

/// Measures satisfaction by the model if there is one, else by the table's label column, else by a
/// column of earlier predictions, else by the built-in model.
///
/// Of `reading`, the mapping applies to all of these. Its `labels` narrow the rows if they bring
/// labels, and otherwise the model's choice.
pub fn measure_satisfaction(
    table: &Table,
    reading: &ReadOptions,
    sources: Sources<'_>,
    options: &SatisfactionOptions,
) -> Result<Satisfaction> {
    let wants_model = sources.model.is_some() || sources.sample.is_some();
    let narrows_rows = !wants_model && !reading.labels.is_empty() && table.label_column().is_ok();
    let narrowed = narrows_rows
        .then(|| keep_labels(table.clone(), reading))
        .transpose()?;
    let table = narrowed.as_ref().unwrap_or(table);
    let breakdown = Breakdown::new(table, options)?;

    let labels = match table.labels(&reading.label_map) {
        _ if sources.sample.is_some() => None,
        // A model needs no label column, so it does without one that is not evident.
        Err(_) if wants_model => None,
        labels => labels?,
    };
    let name = |column: usize| table.columns()[column].clone();
    let earlier = table
        .prediction_column()
        .filter(|_| !wants_model && reading.labels.is_empty());
    let mut evidence = match (&labels, earlier) {
        (Some(labels), _) if !wants_model => of_cells(
            table,
            labels,
            LabelSource::Column(name(table.label_column()?)),
            Errors::None,
        )?,
        (None, Some(column)) => {
            let (cells, map) = (table.cells(column), &reading.label_map);
            let labels = Labels::read_at(table.place(), cells, map, &[], limits::LABELS)?;
            of_cells(
                table,
                &labels,
                LabelSource::Predictions(name(column)),
                Errors::Spread,
            )?
        }
        _ => {
            let model = sources.model.cloned().map_or_else(builtin, Ok)?;
            let mut notes = Vec::new();
            let truth = match (sources.sample, &labels) {
                (Some(sample), _) => Some(matched(table, sample, &breakdown, &mut notes)?),
                (None, Some(labels)) => in_column(table, labels, &mut notes)?,
                (None, None) => None,
            };
            by_model(table, &model.among(&reading.labels)?, reading, truth, notes)?
        }
    };
    let read = Note::of_reading(table.notes());
    evidence.notes.retain(|note| !read.contains(note));
    evidence.notes.splice(..0, read);
    let topics = sources.topics.cloned().or_else(|| sources.model?.topics());
    let topics = topics.or_else(|| builtin().ok()?.topics());
    if let Some((topics, column)) = topics.zip(breakdown.text_column()) {
        evidence.mentions = Mentions::find(&topics, table, column);
    }
    Ok(breakdown.measure(evidence))
}

pub(super) fn builtin() -> Result<Classifier> {
    #[cfg(feature = "builtin")]
    return Ok(Classifier::builtin());
    #[cfg(not(feature = "builtin"))]
    Err(crate::Error::Model(
        mashair_pipeline::Error::MissingFeature {
            feature: "builtin",
            needed_by: "satisfaction with no model and no labels",
        },
    ))
}

fn missing(sides: &[Option<Side>]) -> Option<usize> {
    Some(sides.iter().filter(|side| side.is_none()).count()).filter(|&rows| rows > 0)
}

fn of_cells(
    table: &Table,
    labels: &Labels,
    source: LabelSource,
    errors: Errors,
) -> Result<Evidence> {
    let mut evidence = Evidence::new(source, sides(table, labels)?, errors);
    evidence.notes = Note::of_reading(&labels.notes);
    evidence
        .notes
        .extend(missing(&evidence.sides).map(|rows| Note::Unlabelled { rows }));
    Ok(evidence)
}

fn by_model(
    table: &Table,
    model: &Classifier,
    reading: &ReadOptions,
    mut truth: Option<Vec<Option<Side>>>,
    mut notes: Vec<Note>,
) -> Result<Evidence> {
    let predicted = PredictedSides::new(model, &reading.label_map)?;
    let sides = predicted.of(table, &Vec::from_iter(0..table.len()))?;
    for note in Note::of_reading(&predicted.notes) {
        notes.extend((!notes.contains(&note)).then_some(note));
    }
    let labels = reading.labels.clone();
    notes.extend((!labels.is_empty()).then_some(Note::Among { labels }));
    notes.extend(missing(&sides).map(|rows| Note::Unscored { rows }));
    if let Some(truth) = &mut truth {
        // Rows that trained the model say nothing of its errors.
        let column = table.text_column()?;
        let forget = |(row, side): (usize, &mut Option<Side>)| {
            side.take_if(|_| model.has_seen(table.cell(row, column)))
        };
        let rows = truth.par_iter_mut().enumerate().filter_map(forget).count();
        notes.extend((rows > 0).then_some(Note::SampleSeen { rows }));
    }
    let second = model.second_model().map(|second| second.title().to_owned());
    notes.extend(second.map(|model| Note::SecondOpinion { model }));
    let (source, own) = match model.is_builtin() {
        _ if model.is_remote() => (LabelSource::Described(model.title().to_owned()), None),
        true => (LabelSource::Builtin, None),
        false => (
            LabelSource::Trained(model.name().to_owned()),
            OwnErrors::new(table, &predicted, &sides)?,
        ),
    };
    Ok(Evidence {
        truth,
        notes,
        ..Evidence::new(source, sides, own.map_or(Errors::Spread, Errors::Own))
    })
}

/// The label column as a sample. One with no polarity at all is about something else.
fn in_column(
    table: &Table,
    labels: &Labels,
    notes: &mut Vec<Note>,
) -> Result<Option<Vec<Option<Side>>>> {
    if labels.classes.iter().all(|class| Side::of(class).is_none()) {
        let column = table.columns()[table.label_column()?].clone();
        notes.push(Note::SampleUnusable { column });
        return Ok(None);
    }
    notes.extend(Note::of_reading(&labels.notes));
    sides(table, labels).map(Some)
}

/// The sides of `sample`, put back on the rows that it was drawn from. Each goes to one copy of its
/// text: in its own group, if the sample has the columns of the groups.
fn matched(
    table: &Table,
    sample: &Corpus,
    breakdown: &Breakdown,
    notes: &mut Vec<Note>,
) -> Result<Vec<Option<Side>>> {
    mashair_pipeline::require_polarities(sample)?;
    let own = By::new(sample.table(), &breakdown.options.by).ok();
    let mut waiting: HashMap<u64, HashMap<Option<Vec<String>>, Vec<Side>>> = HashMap::default();
    for (row, fingerprint) in sample.fingerprints().into_iter().enumerate().rev() {
        let groups = waiting.entry(fingerprint).or_default();
        let side = Side::of(&sample.classes()[sample.labels()[row] as usize]);
        groups
            .entry(own.as_ref().map(|by| by.key(row)))
            .or_default()
            .extend(side);
    }
    let take = |(row, fingerprint)| {
        let groups = waiting.get_mut(&fingerprint)?;
        groups
            .get_mut(&own.as_ref().map(|_| breakdown.by.key(row)))?
            .pop()
    };
    let fingerprints = table.fingerprints(table.text_column()?);
    let truth: Vec<_> = fingerprints.into_iter().enumerate().map(take).collect();
    let rows = sample.len() - truth.iter().flatten().count();
    notes.extend(Note::of_reading(sample.notes()));
    notes.extend((rows > 0).then_some(Note::SampleUnmatched { rows }));
    Ok(truth)
}

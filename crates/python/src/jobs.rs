//! Training, scoring, teaching, satisfaction and agreement.
//!
//! Each job gives its result beside the notes that the user should see.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mashair::report::{InArabic, Report, Text, html};
use mashair::workflow::agreement::RatedRows;
use mashair::workflow::satisfaction::{SatisfactionOptions, Sources, measure_satisfaction};
use mashair::workflow::teach::{Lesson, Teaching};
use mashair::{Experiment, Folds, Grid, ReadOptions, TopicRows};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Result, sentence};
use crate::model::Model;
use crate::open::{Adjustments, choice, keywords};
use crate::rows::{Rows, notes};
use crate::work::{briefly, watched};

type Noted<T> = PyResult<(T, Vec<String>)>;

/// A result as JSON, as text, and as a page if it has one.
type Shown = (String, String, Option<String>);

fn show(result: &impl Serialize, report: &impl Report) -> Result<Shown> {
    let data = serde_json::to_string(result)?;
    Ok((data, Text(report).to_string(), Some(html(report))))
}

#[pyfunction]
pub fn train(
    rows: &Rows,
    weights: Option<Vec<f32>>,
    recipe: &str,
    adjusted: &str,
    progress: &Bound<PyAny>,
) -> Noted<Model> {
    watched(progress, |watch| {
        let mut corpus = rows.corpus(&[])?;
        if let Some(weights) = weights {
            corpus = corpus.with_weights(weights)?;
        }
        let recipe = keywords::<Adjustments>(adjusted)?.recipe(recipe, watch)?;
        let model = recipe.fit_with_progress(&corpus, &|done| watch.report(done))?;
        Ok((model.into(), notes(corpus.table())))
    })
}

#[pyfunction]
pub fn train_topics(
    rows: &Rows,
    column: Option<&str>,
    recipe: &str,
    adjusted: &str,
    progress: &Bound<PyAny>,
) -> Noted<Model> {
    watched(progress, |watch| {
        let topics = TopicRows::from_table(&rows.table, column, &rows.options)?;
        let recipe = keywords::<Adjustments>(adjusted)?.recipe(recipe, watch)?;
        let model = recipe.fit_topics_with_progress(&topics, &|done| watch.report(done))?;
        Ok((model.into(), notes(&rows.table)))
    })
}

/// Gives the student, and as JSON its agreement and each row's label from the teacher.
#[pyfunction]
pub fn teach(
    rows: &Rows,
    teacher: &Model,
    budget: usize,
    topics: Option<Vec<String>>,
    recipe: &str,
    adjusted: &str,
    progress: &Bound<PyAny>,
) -> Noted<(Model, String)> {
    watched(progress, |watch| {
        let recipe = keywords::<Adjustments>(adjusted)?.recipe(recipe, watch)?;
        let mut settings = Teaching::with_budget(budget);
        (settings.seed, settings.label_map) = (recipe.seed, rows.options.label_map.clone());
        let teacher = teacher.under(watch, budget.min(rows.table.len()));
        let lesson = match &topics {
            Some(names) => Lesson::of_topics(&rows.table, &teacher, names, &settings),
            None => Lesson::take(&rows.table, &teacher, &settings, &|_| watch.go_on()),
        }?;
        let student = lesson.train(&recipe, &|done| watch.report(done))?;
        let mut labels = vec![None; rows.table.len()];
        for (row, label) in lesson.taught() {
            labels[row] = Some(label);
        }
        let about = json!([student.agreement, labels, lesson.to_string()]).to_string();
        let mut notes = notes(&rows.table);
        notes.extend(lesson.notes().iter().map(sentence));
        Ok(((student.model.into(), about), notes))
    })
}

/// The keywords of `cross_validate`.
#[derive(Deserialize)]
struct Plan {
    recipes: Vec<String>,
    vary: Vec<(String, Vec<Value>)>,
    folds: usize,
    repeats: usize,
    holdout: Option<f64>,
    by_row: bool,
    group_column: Option<String>,
    /// Topics are scored, in place of labels.
    topic_column: Option<String>,
    seed: Option<u64>,
}

impl Plan {
    fn folds(&self) -> Folds {
        let mut folds = (self.holdout).map_or(Folds::grouped(self.folds), Folds::holdout);
        if self.by_row {
            folds = folds.by_row();
        }
        if let Some(column) = &self.group_column {
            folds = folds.by_column(column);
        }
        folds.repeated(self.repeats).seed(self.seed.unwrap_or(0))
    }
}

#[pyfunction]
pub fn cross_validate(
    rows: &Rows,
    plan: &str,
    adjusted: &str,
    progress: &Bound<PyAny>,
) -> Noted<Shown> {
    watched(progress, |watch| {
        let (plan, adjusted): (Plan, _) = (keywords(plan)?, keywords::<Adjustments>(adjusted)?);
        let recipes = plan.recipes.iter().map(|name| adjusted.recipe(name, watch));
        let mut grid = Grid::new(recipes.collect::<Result<Vec<_>>>()?);
        for (key, values) in &plan.vary {
            grid = grid.vary_key(key, values)?;
        }
        let report = |done| watch.report(done);
        if let Some(column) = &plan.topic_column {
            let topics = TopicRows::from_table(&rows.table, Some(column), &rows.options)?;
            let scores = topics.cross_validate(&Vec::from_iter(grid), &plan.folds(), &report)?;
            let shown = (serde_json::to_string(&scores)?, scores.to_string(), None);
            return Ok((shown, notes(&rows.table)));
        }
        let corpus = rows.corpus(&[])?;
        let experiment = Experiment::new(grid).progress(&report);
        let comparison = experiment.cross_validate(&corpus, &plan.folds())?;
        Ok((show(&comparison, &comparison)?, notes(corpus.table())))
    })
}

#[pyfunction]
pub fn evaluate(rows: &Rows, model: &Model, progress: &Bound<PyAny>) -> Noted<Shown> {
    watched(progress, |watch| {
        let corpus = rows.corpus(model.classifier.labels())?;
        let comparison = model.under(watch, corpus.len()).evaluate(&corpus)?;
        Ok((show(&comparison, &comparison)?, notes(corpus.table())))
    })
}

/// The keywords of `satisfaction`.
#[derive(Deserialize)]
struct Breakdown {
    by: Vec<String>,
    date_column: Option<String>,
    period: String,
    date_order: Option<String>,
    complaints: usize,
    survey: BTreeMap<String, f64>,
    language: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Language {
    En,
    Ar,
}

#[pyfunction]
pub fn satisfaction(
    rows: &Rows,
    model: Option<&Model>,
    sample: Option<&Rows>,
    breakdown: &str,
    progress: &Bound<PyAny>,
) -> Noted<Shown> {
    watched(progress, |watch| {
        let given: Breakdown = keywords(breakdown)?;
        let language = choice("language", &given.language)?;
        let mut options = SatisfactionOptions::default();
        (options.by, options.date_column) = (given.by, given.date_column);
        (options.complaints, options.survey.0) = (given.complaints, given.survey);
        options.period = choice("period", &given.period)?;
        let order = given.date_order.map(|name| choice("date_order", &name));
        options.date_order = order.transpose()?;

        // With no labels of any kind the built-in model is used, and it too must hear Ctrl-C.
        let table = &rows.table;
        let has_labels = table.prediction_column().is_some()
            || !matches!(
                table.label_column(),
                Err(mashair::corpus::Error::NoColumn { .. })
            );
        let builtin = (!has_labels).then(|| Model::from(mashair::Classifier::builtin()));
        let model = (model.or(builtin.as_ref())).map(|model| model.under(watch, table.len()));
        let sample = sample.map(|sample| sample.corpus(&[])).transpose()?;
        let mut sources = Sources::default();
        (sources.model, sources.sample) = (model.as_ref(), sample.as_ref());
        let result = measure_satisfaction(table, &rows.options, sources, &options)?;
        let shown = match language {
            Language::En => show(&result, &result),
            Language::Ar => show(&result, &InArabic(&result)),
        };
        Ok((shown?, notes(table)))
    })
}

/// Takes one table with a column for each rater, or else files to read with `options`. Also gives
/// each row's majority label.
#[pyfunction]
pub fn agreement(
    py: Python,
    rows: Option<&Rows>,
    files: Vec<PathBuf>,
    options: &str,
    raters: Vec<String>,
    polarity: bool,
    missing: &str,
) -> Noted<(Shown, Vec<Option<String>>)> {
    briefly(py, || {
        let options: ReadOptions = keywords(options)?;
        let mut rated = match rows {
            Some(rows) => RatedRows::from_columns(rows.table.clone(), &raters, &options.label_map),
            None => RatedRows::read(&files, &raters, &options),
        }?;
        if polarity {
            rated = rated.vote_on_polarity();
        }
        let summary = rated.summary(choice("missing", missing)?);
        let gold = rated.gold().map(|label| label.map(Into::into)).collect();
        Ok(((show(&summary, &summary)?, gold), notes(rated.table())))
    })
}

//! A file's rows back, each with its prediction.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use mashair_corpus::{Format, RowReader, RowWriter, Table, Value, printable};
use rayon::prelude::*;
use serde_json::value::{RawValue, to_raw_value};

use mashair_pipeline::{
    Classifier, Error, Explanation, Opinion, Outcome, Prediction, Topics, rounded,
};

use crate::Result;

const CHUNK_ROWS: usize = 8_192;
/// How many words a spreadsheet cell shows; JSON has them all.
const WORDS_SHOWN: usize = 6;

/// What [`label_rows`] writes, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Labelling {
    /// A path, or `-` for standard output.
    pub destination: PathBuf,
    /// The format, whatever the destination's extension.
    pub format: Option<Format>,
    /// Whether to add the words that moved each prediction.
    pub explain: bool,
    /// Whether to add every label's probability.
    pub probabilities: bool,
    /// The topics to add, each with its own label.
    pub topics: Option<Topics>,
    /// Files besides the input that must not be overwritten, such as the model's.
    pub protected: Vec<PathBuf>,
}

impl Labelling {
    /// Writes the label, the confidence and the outcome to `destination`.
    pub fn to(destination: impl AsRef<Path>) -> Self {
        Self {
            destination: destination.as_ref().to_owned(),
            format: None,
            explain: false,
            probabilities: false,
            topics: None,
            protected: Vec::new(),
        }
    }

    fn is_json(&self) -> bool {
        let format = self.format.or_else(|| Format::from_path(&self.destination));
        matches!(format, Some(Format::Json | Format::JsonLines))
    }
}

/// How many rows got which answer. It displays as one line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labelled {
    /// All rows.
    pub rows: usize,
    /// The rows of each label.
    pub labels: BTreeMap<String, usize>,
    /// The rows below the threshold of confidence.
    pub unsure: usize,
    /// The rows with nothing usable in them.
    pub without_text: usize,
    /// The rows in another language, or garbled.
    pub unreadable: usize,
    /// The rows that a chat model gave no valid answer for.
    pub unanswered: usize,
    /// The rows that a second opinion answered.
    pub second_opinions: usize,
    /// The rows that the model could not answer.
    pub failed: usize,
    /// Why the first of those failed.
    pub failure: Option<String>,
    /// The cells that were kept from becoming formulas.
    pub guarded: usize,
}

impl fmt::Display for Labelled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} {}",
            self.rows,
            if self.rows == 1 { "row" } else { "rows" }
        )?;
        let labels = self
            .labels
            .iter()
            .map(|(label, &rows)| (label.as_str(), rows));
        let others = [
            ("unsure", self.unsure),
            ("with no usable text", self.without_text),
            (
                "unreadable (another language, or garbled text)",
                self.unreadable,
            ),
            ("with no valid answer", self.unanswered),
            ("failed", self.failed),
            (
                "of them answered by the second opinion",
                self.second_opinions,
            ),
        ];
        let mut counts = labels.chain(others).filter(|&(_, rows)| rows > 0);
        counts.try_for_each(|(what, rows)| write!(f, ", {rows} {}", printable(what)))
    }
}

impl Labelled {
    fn count(&mut self, prediction: &Prediction, model: &Classifier) {
        let by_second = prediction
            .answered_by()
            .is_some_and(|by| by != model.title());
        self.second_opinions += usize::from(by_second && prediction.error().is_none());
        self.rows += 1;
        self.unsure += usize::from(prediction.outcome() == Outcome::Unsure);
        self.without_text += usize::from(prediction.outcome() == Outcome::NoUsableText);
        self.unreadable += usize::from(prediction.outcome() == Outcome::Unreadable);
        self.unanswered += usize::from(prediction.outcome() == Outcome::Unanswered);
        if let Some(cause) = prediction.error() {
            self.failed += 1;
            self.failure.get_or_insert_with(|| cause.to_string());
        }
        if let Some(rows) = prediction
            .label()
            .and_then(|label| self.labels.get_mut(label))
        {
            *rows += 1;
        }
    }
}

/// An explanation or a row's topics as they are written, made in parallel so that the writer only
/// copies them.
enum RichCell {
    Json(Box<RawValue>),
    Summary(String),
}

impl RichCell {
    fn json(value: &impl serde::Serialize) -> Self {
        Self::Json(to_raw_value(value).expect("strings and numbers serialise"))
    }

    fn of_explanation(explanation: &Explanation, as_json: bool) -> Self {
        if as_json {
            return Self::json(explanation);
        }
        let mut words = String::new();
        for word in explanation.strongest(WORDS_SHOWN) {
            let _ = write!(
                words,
                "{} ({} {:.2}) ",
                word.text,
                word.toward,
                word.weight.abs()
            );
        }
        words.pop();
        Self::Summary(words)
    }

    /// A spreadsheet's cell is in the form that topics are learned from.
    fn of_opinions(opinions: Vec<Opinion>, as_json: bool) -> Self {
        if as_json {
            return Self::json(&opinions);
        }
        let pairs = opinions.iter().map(|o| format!("{}:{}", o.topic, o.label));
        Self::Summary(pairs.collect::<Vec<_>>().join("; "))
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Json(json) => Value::Json(json),
            Self::Summary(words) => Value::Text(words),
        }
    }
}

/// Rows with all that is added to them.
struct Judged {
    table: Table,
    predictions: Vec<Prediction>,
    explanations: Vec<Option<RichCell>>,
    topics: Vec<RichCell>,
}

impl Judged {
    fn new(table: Table, model: &Classifier, settings: &Labelling) -> Result<Self> {
        let as_json = settings.is_json();
        let with_cell = |mut prediction: Prediction| {
            let why = prediction.take_explanation();
            (
                prediction,
                why.map(|why| RichCell::of_explanation(&why, as_json)),
            )
        };
        let rows = model.predict_each_row(&table, with_cell)?;
        let (predictions, mut explanations): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let is_refused = |one: &&Prediction| one.error().is_some_and(Error::is_refusal);
        if let Some(refused) = predictions.iter().find(is_refused) {
            refused.clone().into_result()?;
        }
        if !settings.explain {
            explanations.clear();
        }
        let mut topics = Vec::new();
        if let Some(finder) = &settings.topics {
            let found = finder.find_batch(&Vec::from_iter(table.cells(table.text_column()?)));
            topics.par_extend(
                found
                    .into_par_iter()
                    .map(|all| RichCell::of_opinions(all, as_json)),
            );
        }
        Ok(Self {
            table,
            predictions,
            explanations,
            topics,
        })
    }

    /// `shown` is the number of columns for probabilities.
    fn write(&self, writer: &mut RowWriter, shown: usize) -> Result<()> {
        let (number, mut cells) = (|p: f32| Value::Number(rounded(p)), Vec::new());
        for (row, prediction) in self.predictions.iter().enumerate() {
            cells.clear();
            cells.push(prediction.label().map_or(Value::Null, Value::Text));
            cells.push(prediction.confidence().map_or(Value::Null, number));
            cells.push(Value::Text(prediction.outcome().as_str()));
            cells.extend(prediction.answered_by().map(Value::Text));
            let probabilities = prediction.probabilities().map(|(_, p)| number(p));
            cells.extend(
                probabilities
                    .chain(std::iter::repeat(Value::Null))
                    .take(shown),
            );
            let why = self.explanations.get(row).map(Option::as_ref);
            cells.extend(why.map(|why| why.map_or(Value::Null, RichCell::value)));
            cells.extend(self.topics.get(row).map(RichCell::value));
            writer.write_table_row(&self.table, row, &cells)?;
        }
        Ok(writer.flush()?)
    }
}

/// Streams the rows of `reader` to a file, in order and with all their columns, adding
/// `predicted_label` (`label` in JSON), `confidence`, `outcome` and, with a second opinion,
/// `answered_by`. A model that [wants all rows](Classifier::wants_all_rows) gets a file whole. The file appears only when
/// it is whole; a stream gets each row as soon as it is labelled. A row that the model could not
/// answer keeps its place, and counts in [`Labelled::failed`]. `progress` hears the number of rows written, and can cancel.
pub fn label_rows(
    model: &Classifier,
    reader: &mut RowReader,
    settings: &Labelling,
    mut progress: impl FnMut(usize) -> ControlFlow<()>,
) -> Result<Labelled> {
    reader.text_column()?;
    let is_live = reader.options().live;
    let mut model = if is_live {
        model.for_stream()
    } else {
        model.clone()
    };
    if settings.explain {
        model = model.explaining();
    }
    let as_json = settings.is_json();
    let label = if as_json { "label" } else { "predicted_label" };
    let by_label = model.labels().iter().filter(|_| settings.probabilities);
    let by_label: Vec<String> = by_label.map(|label| format!("p_{label}")).collect();
    let mut added = vec![label, "confidence", "outcome"];
    added.extend(model.second_model().map(|_| "answered_by"));
    added.extend(by_label.iter().map(String::as_str));
    added.extend(settings.explain.then_some("explanation"));
    let topics = if as_json {
        "topics"
    } else {
        "predicted_topics"
    };
    added.extend(settings.topics.as_ref().map(|_| topics));
    let inputs = [reader.inputs(), &settings.protected].concat();
    let mut writer = RowWriter::create(
        &settings.destination,
        settings.format,
        reader.columns(),
        &added,
        &inputs,
    )?;

    let mut labelled = Labelled {
        labels: model
            .labels()
            .iter()
            .map(|label| (label.clone(), 0))
            .collect(),
        ..Labelled::default()
    };
    let mut next = || match model.wants_all_rows() && !is_live {
        true => reader.read_rest(),
        false => reader.read_chunk(CHUNK_ROWS),
    };
    let mut tables = std::iter::from_fn(|| next().transpose()).fuse();
    let mut waiting: Option<Judged> = None;
    loop {
        // One chunk is written while the next is judged, but a live row waits for no other.
        let table = (!is_live || waiting.is_none())
            .then(|| tables.next())
            .flatten();
        if table.is_none() && waiting.is_none() {
            break;
        }
        let (written, judged) = rayon::join(
            || {
                waiting
                    .as_ref()
                    .map(|rows| rows.write(&mut writer, by_label.len()))
            },
            || table.map(|table| Judged::new(table?, &model, settings)),
        );
        written.transpose()?;
        if let Some(rows) = waiting {
            rows.predictions
                .iter()
                .for_each(|one| labelled.count(one, &model));
            if progress(labelled.rows).is_break() {
                return Err(Error::Cancelled.into());
            }
        }
        waiting = judged.transpose()?;
    }
    labelled.guarded = writer.guarded();
    writer.finish()?;
    Ok(labelled)
}

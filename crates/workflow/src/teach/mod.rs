//! A fast model, taught by a slow or costly one on the user's own rows.
//!
//! ```
//! # #[cfg(feature = "builtin")] {
//! use mashair_corpus::{ReadOptions, Table};
//! use mashair_pipeline::{Classifier, Recipe};
//! use mashair_workflow::teach::{Lesson, Teaching};
//!
//! let mut table = Table::read("sample", &ReadOptions::default())?;
//! table.set_column(table.label_column()?, vec![""; table.len()])?;
//! let teacher = Classifier::builtin(); // or Classifier::open("llm:NAME", ..)
//! let go_on = |_| std::ops::ControlFlow::Continue(());
//! let lesson = Lesson::take(&table, &teacher, &Teaching::with_budget(300), &go_on)?;
//! let student = lesson.train(&Recipe::named("svm")?, &go_on)?;
//! assert_eq!(student.agreement.map(|agreement| agreement.rows), Some(30));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod student;
mod topics;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use mashair_core::Progress;
use mashair_core::progress::report;
use mashair_corpus::{LabelMap, Labels, RowWriter, Table, Value, printable};
use mashair_pipeline::{Classifier, Error as ModelError};
pub use student::{Agreement, Student};

use crate::{Error, Result, choose};

/// How many rows a teacher on this machine labels between reports of progress.
const STEP_ROWS: usize = 256;

/// Which rows a teacher is asked about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Teaching {
    /// The most rows that it labels. A chat model has a budget of its own, which must allow this one.
    pub budget: usize,
    /// Seeds the choice of rows.
    pub seed: u64,
    /// Renames the labels that the table already has.
    pub label_map: LabelMap,
    /// Whether rows with a label that the teacher cannot give are left out, and not an error. If
    /// every label is such, the column is ignored.
    pub leave_out_other_labels: bool,
    /// For [topics](Lesson::of_topics), the column that has some already, if it is not `topics`.
    pub topics_column: Option<String>,
    /// For topics, [keywords](mashair_pipeline::Topics::from_keywords) that count beside what is
    /// learned. They name the topics, unless others are named.
    pub keywords: Option<String>,
}

impl Teaching {
    /// The default [`budget`](Self::budget).
    pub const BUDGET: usize = 2_000;

    /// Asks about at most `budget` rows.
    pub fn with_budget(budget: usize) -> Self {
        Self {
            budget,
            seed: 0,
            label_map: LabelMap::default(),
            leave_out_other_labels: false,
            topics_column: None,
            keywords: None,
        }
    }
}

/// The labelled rows of a table: those that a teacher labelled, and the table's own. It displays
/// as one line.
#[derive(Clone, Debug)]
pub struct Lesson<'a> {
    table: &'a Table,
    teacher: String,
    is_of_topics: bool,
    keywords: Option<String>,
    /// In random order.
    taught: Vec<(usize, String)>,
    own: Vec<(usize, String)>,
    /// Asked about, and given no label.
    unanswered: usize,
    /// Labelled, but with none of the teacher's labels.
    left_out: usize,
    notes: Vec<mashair_corpus::Note>,
}

impl<'a> Lesson<'a> {
    /// Has `teacher` label the rows that [`choose::for_training`] gives. A row that already has a
    /// label keeps it, and neither it nor a copy of it is asked about.
    pub fn take(
        table: &'a Table,
        teacher: &Classifier,
        settings: &Teaching,
        progress: Progress,
    ) -> Result<Self> {
        let mut labels = table.labels(&settings.label_map)?;
        let known = Vec::from_iter(teacher.answers().cloned());
        let own = match &labels {
            Some(labels) => own_labels(table, labels, &known, settings)?,
            None => Vec::new(),
        };
        // A column with none of the teacher's labels answers some other question.
        labels.take_if(|_| own.is_empty());
        let rows = choose::for_training(table, labels.as_ref(), settings.budget, settings.seed)?;
        let step = if teacher.wants_all_rows() {
            usize::MAX
        } else {
            STEP_ROWS
        };
        let mut taught = Vec::new();
        for part in rows.chunks(step) {
            let predictions = teacher.predict_table(&table.subset(part))?;
            let answers = part.iter().zip(&predictions);
            taught.extend(answers.filter_map(|(&row, one)| Some((row, one.label()?.to_owned()))));
            report(progress, taught.len() as f64 / rows.len() as f64).map_err(ModelError::from)?;
        }
        let Labels { ids, notes, .. } = labels.unwrap_or_default();
        Ok(Self {
            table,
            teacher: teacher.title().to_owned(),
            is_of_topics: false,
            keywords: None,
            unanswered: rows.len() - taught.len(),
            left_out: ids.iter().flatten().count() - own.len(),
            taught,
            own,
            notes,
        })
    }

    /// The rows that the teacher labelled, with their labels.
    pub fn taught(&self) -> impl ExactSizeIterator<Item = (usize, &str)> {
        self.taught
            .iter()
            .map(|(row, label)| (*row, label.as_str()))
    }

    /// What reading the table's own labels decided.
    pub fn notes(&self) -> &[mashair_corpus::Note] {
        &self.notes
    }

    /// Writes the rows that the teacher labelled, in the table's order. The label goes in
    /// `predicted_label`, which is never taken for a person's, or in `topics`, and `label_source` says
    /// whose it is.
    /// It gives the number of cells that were kept from becoming formulas.
    pub fn write(&self, destination: impl AsRef<Path>) -> Result<usize> {
        let (table, added) = (
            self.table,
            [
                if self.is_of_topics {
                    topics::COLUMN
                } else {
                    "predicted_label"
                },
                "label_source",
            ],
        );
        let mut writer =
            RowWriter::create(destination, None, table.columns(), &added, table.inputs())?;
        let source = format!("model-labelled by {}", self.teacher);
        for (row, label) in BTreeMap::from_iter(self.taught()) {
            writer.write_table_row(table, row, &[Value::Text(label), Value::Text(&source)])?;
        }
        let guarded = writer.guarded();
        writer.finish()?;
        Ok(guarded)
    }
}

/// The table's labelled rows, in the teacher's labels. A strong polarity that it lacks counts with its side.
fn own_labels(
    table: &Table,
    labels: &Labels,
    known: &[String],
    settings: &Teaching,
) -> Result<Vec<(usize, String)>> {
    let find = |name: &str| known.iter().find(|own| own.eq_ignore_ascii_case(name));
    let as_known = |name: &str| find(name).or_else(|| find(name.strip_prefix("strongly ")?));
    let others = Vec::from_iter(
        labels
            .classes
            .iter()
            .filter(|name| as_known(name).is_none())
            .cloned(),
    );
    if !others.is_empty() && !settings.leave_out_other_labels {
        return Err(Error::NotTheTeachersLabels {
            place: table.place().clone(),
            labels: others,
            known: known.to_vec(),
        });
    }
    let rows = labels.names().enumerate();
    Ok(rows
        .filter_map(|(row, name)| Some((row, as_known(name?)?.clone())))
        .collect())
}

impl fmt::Display for Lesson<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut counts = BTreeMap::new();
        let mut count = |label| *counts.entry(label).or_insert(0) += 1;
        for (_, label) in self.taught() {
            match self.is_of_topics {
                true => topics::names(label).for_each(&mut count),
                false => count(label),
            }
        }
        let (teacher, rows) = (printable(&self.teacher), self.table.len());
        write!(f, "{teacher} labelled {} of {rows} rows", self.taught.len())?;
        for (label, rows) in counts {
            write!(f, ", {rows} {}", printable(label))?;
        }
        let others = [
            (self.unanswered, "more got no label"),
            (self.own.len(), "keep the label that they had"),
            (self.left_out, "were left out for having another label"),
        ];
        let mut others = others.into_iter().filter(|&(rows, _)| rows > 0);
        others.try_for_each(|(rows, what)| write!(f, "; {rows} {what}"))
    }
}

//! Labelled texts.

use std::collections::BTreeSet;
use std::path::Path;

use arabic_text::spelling::{is_blank, letters, trim};
use mashair_core::class_sizes;
use mashair_core::sample::drawn;

use crate::label::{key, polarity};
use crate::table::pick;
use crate::{
    Error, LabelMap, Labels, Lines, Note, Place, ReadOptions, Result, Role, Row, RowReader, Table,
    limits,
};

/// Texts with one label each, over a [`Table`] that keeps their other columns.
#[derive(Clone, Debug)]
pub struct Corpus {
    table: Table,
    pub(crate) text_column: usize,
    labels: Vec<u32>,
    classes: Vec<String>,
    weights: Option<Vec<f32>>,
}

impl Corpus {
    /// Reads `source`, which is anything that [`RowReader::open`] takes.
    pub fn read(source: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(source, &ReadOptions::default())
    }

    /// Reads `source` with overrides.
    pub fn read_with(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        RowReader::open(source, options)?.into_corpus()
    }

    /// The labelled rows of `table`. Of `options`, only the three about labels apply here; those
    /// of [`RowReader::options`] include a catalogue data set's own.
    pub fn from_table(table: Table, options: &ReadOptions) -> Result<Self> {
        let table = without_totals(table)?;
        let text_column = table.text_column()?;
        let cells = table.cells(table.label_column()?);
        let (map, known) = (&options.label_map, &options.known_labels);
        let labels = Labels::read_at(table.place(), cells, map, known, limits::LABELS)?;
        let corpus = Self::label(table, text_column, labels);
        if corpus.is_empty() {
            return Err(corpus.table.place().empty("labelled rows"));
        }
        match options.labels.is_empty() {
            true => Ok(corpus),
            false => corpus.narrow(&options.labels, known),
        }
    }

    /// A corpus of `(text, label)` pairs, whose labels are read as a file's are.
    ///
    /// ```
    /// let corpus = mashair_corpus::Corpus::from_pairs([("رائع", "POS"), ("سيئ", "سلبي")]);
    /// assert_eq!(corpus.classes(), ["negative", "positive"]);
    /// assert_eq!(corpus.labels(), [1, 0]);
    /// ```
    pub fn from_pairs(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let columns = vec!["text".to_owned(), "label".to_owned()];
        let rows = pairs.into_iter().zip(1..);
        let rows = rows.map(|(pair, line)| Row::on_line(line, [pair.0.as_ref(), pair.1.as_ref()]));
        let table = Table::derived(Place::named("the corpus"), Vec::new(), columns, rows);
        let (cells, map) = (table.cells(1), LabelMap::default());
        let labels = Labels::read_at(table.place(), cells, &map, &[], usize::MAX);
        Self::label(table, 0, labels.expect("only the limit on labels can fail"))
    }

    fn label(mut table: Table, text_column: usize, labels: Labels) -> Self {
        let (kept, missing): (Vec<_>, Vec<_>) =
            (0..table.len()).partition(|&row| labels.ids[row].is_some());
        let unlabelled: Lines = missing.iter().map(|&row| table.line(row)).collect();
        if !missing.is_empty() {
            table = table.subset(&kept);
        }
        let empty = (0..table.len()).filter(|&row| is_blank(table.cell(row, text_column)));
        let empty: Lines = empty.map(|row| table.line(row)).collect();
        table.notes.extend(table.schema.note_on(Role::Label));
        table.notes.extend(labels.notes);
        table.notes.extend(unlabelled.note(Note::Unlabelled));
        table.notes.extend(empty.note(Note::EmptyTexts));
        let ids = labels.ids.into_iter().flatten().collect();
        Self {
            table,
            text_column,
            labels: ids,
            classes: labels.classes,
            weights: None,
        }
    }

    /// The same rows, each with how much its label counts in training: 2 counts it twice, and 0
    /// not at all. A vocabulary and a score count every row once.
    pub fn with_weights(mut self, weights: impl IntoIterator<Item = f32>) -> Result<Self> {
        let weights = Vec::from_iter(weights.into_iter().take(self.len() + 1));
        if weights.len() != self.len() || !weights.iter().all(|w| (0.0..=1e9).contains(w)) {
            let problem = format!("this corpus needs {} weights, from 0 to 1e9", self.len());
            return Err(Error::InvalidOption(problem));
        }
        self.weights = Some(weights);
        Ok(self)
    }

    /// Each row's weight, if they were given [`with_weights`](Self::with_weights).
    pub fn weights(&self) -> Option<&[f32]> {
        self.weights.as_deref()
    }

    /// The number of texts.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no texts.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The text of `row`, counted from 0. It is empty past the last row.
    pub fn text(&self, row: usize) -> &str {
        self.table.cell(row, self.text_column)
    }

    /// All the texts, in order.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.table.cells(self.text_column)
    }

    /// Each row's position in [`classes`](Self::classes).
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The names of the classes, sorted.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The classes, then the labels as the file has them: the
    /// [`known_labels`](ReadOptions::known_labels) for reading a test file.
    pub fn spellings(&self) -> Vec<String> {
        let column = self.table.label_column().unwrap_or(usize::MAX);
        let spelled = |cell| crate::normalize_label(cell).unwrap_or_else(|| cell.to_owned());
        let cells = BTreeSet::from_iter(self.table.cells(column));
        let classes = self.classes.iter().cloned();
        classes.chain(cells.into_iter().map(spelled)).collect()
    }

    /// How many rows each class has.
    pub fn class_counts(&self) -> Vec<usize> {
        let sizes = class_sizes(&self.labels, self.classes.len());
        sizes.into_iter().map(|size| size as usize).collect()
    }

    /// The same rows with all their columns.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The cells of the column that [`Table::column`] finds, without spaces at their ends.
    pub fn column<'a>(
        &'a self,
        name: &str,
    ) -> Result<impl ExactSizeIterator<Item = &'a str> + Clone + use<'a>> {
        Ok(self.table.cells(self.table.column(name)?).map(trim))
    }

    /// What reading decided or left out.
    pub fn notes(&self) -> &[Note] {
        self.table.notes()
    }

    /// A corpus of `rows`, in that order, with the same classes. Numbers past the last row are
    /// ignored.
    pub fn subset(&self, rows: &[usize]) -> Self {
        Self {
            table: self.table.subset(rows),
            text_column: self.text_column,
            labels: pick(&self.labels, rows),
            classes: self.classes.clone(),
            weights: self.weights().map(|all| pick(all, rows)),
        }
    }

    /// A random `rows` of the rows, in their order and with each label's share kept.
    pub fn sample(&self, rows: usize, seed: u64) -> Self {
        self.subset(&drawn(self.rows_by_label(), Some(rows), None, seed))
    }

    /// Up to `rows` random rows of each label, in their order.
    pub fn sample_each_label(&self, rows: usize, seed: u64) -> Self {
        self.subset(&drawn(self.rows_by_label(), None, Some(rows), seed))
    }

    fn rows_by_label(&self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.classes.len()];
        for (row, &label) in self.labels.iter().enumerate() {
            groups[label as usize].push(row);
        }
        groups
    }

    /// The rows that have one of `labels`, however spelled, with only those classes. A strong
    /// label that is not asked for by name counts with its side.
    pub fn keep_labels(&self, labels: &[impl AsRef<str>]) -> Result<Self> {
        self.narrow(labels, &[])
    }

    /// A test file need not have every label that is `known` to its model.
    fn narrow(&self, labels: &[impl AsRef<str>], known: &[String]) -> Result<Self> {
        let wanted = Vec::from_iter(labels.iter().map(|label| key(label.as_ref())));
        let is_wanted = |name: &&str| wanted.contains(&key(name));
        let name = |class: &String| {
            let side = class.strip_prefix("strongly ").and_then(polarity);
            let name = Some(class.as_str()).filter(is_wanted);
            name.or(side.filter(is_wanted)).map(str::to_owned)
        };
        let new = Labels::of_names(self.classes.iter().map(name).collect());
        let known = if new.classes.is_empty() { &[] } else { known };
        let found = Vec::from_iter(new.classes.iter().chain(known).map(|class| key(class)));
        if let Some(missing) = wanted.iter().position(|key| !found.contains(key)) {
            return Err(Error::UnknownLabel {
                place: self.table.place().clone(),
                label: labels[missing].as_ref().to_owned(),
                labels: self.classes.clone(),
            });
        }
        let renumber = |(row, &class): (usize, &u32)| Some((row, new.ids[class as usize]?));
        let (rows, labels): (Vec<_>, _) =
            self.labels.iter().enumerate().filter_map(renumber).unzip();
        let mut kept = self.subset(&rows);
        (kept.labels, kept.classes) = (labels, new.classes);
        let (notes, left_out) = (&mut kept.table.notes, self.len() - rows.len());
        notes.retain(|note| !matches!(note, Note::OtherLabels(_)));
        notes.extend(new.notes);
        notes.extend((left_out > 0).then_some(Note::FilteredOut(left_out)));
        Ok(kept)
    }
}

/// Drops a last row that sums a column of numeric labels, as spreadsheets add.
fn without_totals(table: Table) -> Result<Table> {
    let last = table.len().saturating_sub(1);
    let totals = ["total", "grand total", "المجموع", "الإجمالي"].map(letters);
    let sum = trim(table.cell(last, table.label_column()?)).parse::<f64>();
    if last == 0 || sum.is_err() || !totals.contains(&letters(table.cell(last, 0))) {
        return Ok(table);
    }
    let mut rest = table.subset(&(0..last).collect::<Vec<_>>());
    rest.notes.push(Note::TotalRow(table.line(last)));
    Ok(rest)
}

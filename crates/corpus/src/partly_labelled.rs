//! Tables in which some rows have a label, or none do.

use foldhash::HashMap;

use crate::spelling::fold;
use crate::{Corpus, Error, LabelMap, Labels, Result, Role, Table, limits};

impl Table {
    /// The label column read as classes, or `None` when there is no such column.
    ///
    /// Unlike a [`Corpus`](crate::Corpus), this keeps the rows that have no label.
    pub fn labels(&self, map: &LabelMap) -> Result<Option<Labels>> {
        let column = match self.label_column() {
            Err(Error::NoColumn { .. }) => return Ok(None),
            other => other?,
        };
        let mut labels =
            Labels::read_at(self.place(), self.cells(column), map, &[], limits::LABELS)?;
        labels.notes.splice(..0, self.note_on(Role::Label));
        Ok((!labels.classes.is_empty()).then_some(labels))
    }

    /// The column of labels that a model last added to these rows, if one did. It is never the
    /// evident label column.
    pub fn prediction_column(&self) -> Option<usize> {
        crate::read::prediction_columns(self.columns()).last()
    }

    /// The labels of `sample`, which was drawn from these rows, put back on them.
    ///
    /// Each labelled text goes to one copy of it: in its own group, if both have the column `by`.
    /// A text with no copy here is left out.
    pub fn labels_from(&self, sample: &Corpus, by: Option<&str>) -> Result<Labels> {
        let columns = by.and_then(|by| self.column(by).ok().zip(sample.table().column(by).ok()));
        let mut waiting: HashMap<u64, HashMap<String, Vec<u32>>> = HashMap::default();
        for (row, fingerprint) in sample.fingerprints().into_iter().enumerate().rev() {
            let group =
                columns.map_or_else(String::new, |(_, by)| fold(sample.table().cell(row, by)));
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
                .get_mut(&columns.map_or_else(String::new, |(by, _)| fold(self.cell(row, by))))?
                .pop()
        };
        let ids = self
            .fingerprints(self.text_column()?)
            .into_iter()
            .enumerate()
            .map(take)
            .collect();
        Ok(Labels {
            ids,
            classes: sample.classes().to_vec(),
            notes: Vec::new(),
        })
    }

    /// Refuses a list that should have an entry for each row, but has `found`.
    pub(crate) fn check_one_a_row(&self, what: &str, found: usize) -> Result<()> {
        let rows = self.len();
        if found != rows {
            return Err(Error::InvalidOption(format!(
                "{}: {rows} rows cannot have {found} {what}",
                self.place()
            )));
        }
        Ok(())
    }
}

impl Labels {
    /// Each cell's class name, or `None` where the label is missing.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Option<&str>> + Clone {
        self.ids
            .iter()
            .map(|&id| Some(self.classes.get(id? as usize)?.as_str()))
    }
}

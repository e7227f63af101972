//! Tables in which some rows have a label, or none do.

use crate::{Error, LabelMap, Labels, Result, Role, Table, limits};

impl Table {
    /// The label column read as classes, or `None` when there is no such column.
    ///
    /// Unlike a [`Corpus`](crate::Corpus), this keeps the rows that have no label.
    pub fn labels(&self, map: &LabelMap) -> Result<Option<Labels>> {
        let column = match self.label_column() {
            Err(Error::NoColumn { .. }) => return Ok(None),
            other => other?,
        };
        let mut labels = Labels::read_at(self.place(), self.cells(column), map, limits::LABELS)?;
        labels.notes.splice(..0, self.note_on(Role::Label));
        Ok((!labels.classes.is_empty()).then_some(labels))
    }

    /// Refuses a list that should have an entry for each row, but has `found`.
    pub(crate) fn check_one_a_row(&self, what: &str, found: usize) -> Result<()> {
        let rows = self.len();
        if found != rows {
            return Err(Error::InvalidOption(format!("{}: {rows} rows cannot have {found} {what}", self.place())));
        }
        Ok(())
    }
}

impl Labels {
    /// Each cell's class name, or `None` where the label is missing.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Option<&str>> + Clone {
        self.ids.iter().map(|&id| Some(self.classes.get(id? as usize)?.as_str()))
    }
}

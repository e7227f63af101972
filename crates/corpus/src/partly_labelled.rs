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
}

impl Labels {
    /// Each cell's class name, or `None` where the label is missing.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Option<&str>> + Clone {
        self.ids
            .iter()
            .map(|&id| Some(self.classes.get(id? as usize)?.as_str()))
    }
}

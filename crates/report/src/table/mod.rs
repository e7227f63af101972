//! Rows of cells, as terminal text, Markdown and CSV.

mod cell;
mod csv;
mod layout;

pub use cell::Cell;
pub(crate) use cell::Content;

use crate::chart::Svg;

/// Rows of cells under headings. It displays as aligned text that is safe in a terminal.
///
/// ```
/// use mashair_report::{Cell, Table};
///
/// let mut table = Table::new(["model", "accuracy"]);
/// table.push(["svm".into(), Cell::percent(0.875)]);
/// assert_eq!(table.to_string(), "model  accuracy\nsvm       87.5%\n");
/// assert!(table.markdown().ends_with("| svm   |    87.5% |\n"));
/// assert!(table.csv()?.ends_with("svm,0.875\n"));
/// # Ok::<(), mashair_corpus::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub(crate) headings: Vec<Cell>,
    /// Each is as long as `headings`.
    pub(crate) rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(headings: impl IntoIterator<Item: Into<Cell>>) -> Self {
        Self {
            headings: headings.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
        }
    }

    /// Adds a row. A short one is filled with empty cells, and a long one widens the table.
    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let mut row: Vec<Cell> = cells.into_iter().collect();
        if row.len() > self.headings.len() {
            for earlier in self.rows.iter_mut().chain([&mut self.headings]) {
                earlier.resize(row.len(), "".into());
            }
        }
        row.resize(self.headings.len(), "".into());
        self.rows.push(row);
    }

    /// Whether the column holds figures, which are aligned to the right.
    pub(crate) fn has_figures(&self, column: usize) -> bool {
        self.rows.iter().any(|row| {
            matches!(
                row[column].content,
                Content::Figure(_) | Content::Detailed(_)
            )
        })
    }

    /// The columns that make sense without a page.
    fn written_columns(&self) -> Vec<usize> {
        let is_written =
            |&column: &usize| !matches!(self.headings[column].content, Content::Drawing(_));
        (0..self.headings.len()).filter(is_written).collect()
    }
}

/// Builds a table with a row for each item, a column at a time.
pub(crate) struct Columns<'a, T> {
    items: Vec<&'a T>,
    table: Table,
}

impl<'a, T> Columns<'a, T> {
    pub fn of(items: impl IntoIterator<Item = &'a T>) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        let table = Table {
            headings: Vec::new(),
            rows: vec![Vec::new(); items.len()],
        };
        Self { items, table }
    }

    /// Adds a column, unless no item has a value for it.
    pub fn add<C: Into<Cell>>(
        mut self,
        heading: impl Into<Cell>,
        cell: impl Fn(&'a T) -> C,
    ) -> Self {
        let cells: Vec<Cell> = self.items.iter().map(|item| cell(item).into()).collect();
        if cells.iter().any(|cell| cell.content != Content::Missing) {
            self.table.headings.push(heading.into());
            self.table
                .rows
                .iter_mut()
                .zip(cells)
                .for_each(|(row, cell)| row.push(cell));
        }
        self
    }

    /// Adds a column that a narrow screen does without.
    pub fn add_minor<C: Into<Cell>>(self, heading: &str, cell: impl Fn(&'a T) -> C) -> Self {
        self.add(Cell::from(heading).styled("minor"), |item| {
            cell(item).into().styled("minor")
        })
    }

    /// Adds a column of drawings under their common axis.
    pub fn draw(self, axis: Svg, drawing: impl Fn(&'a T) -> Svg) -> Self {
        self.add(axis.cell(), |item| drawing(item).cell())
    }

    pub fn finish(self) -> Table {
        self.table
    }
}

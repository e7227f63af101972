//! Tables in aligned columns, for a terminal or for Markdown.

use std::fmt::{self, Write};
use std::iter;

use unicode_width::UnicodeWidthChar;

use super::{Cell, Content, Table};
use crate::plain::{for_markdown, for_terminal};
use crate::writing;

/// A terminal shows this much of one of the user's texts.
const QUOTED_CHARACTERS: usize = 70;
/// One longer cell does not widen its whole column further.
const WIDEST_COLUMN: usize = 120;

/// Counted a character at a time, since terminals give lam and alef a cell each.
fn width(text: &str) -> usize {
    text.chars().filter_map(char::width).sum()
}

struct Layout {
    /// The headings, then the rows, each cell padded to its column.
    lines: Vec<Vec<String>>,
    /// Each column's width, and whether it is aligned to the right.
    columns: Vec<(usize, bool)>,
}

impl Table {
    fn layout(&self, write: impl Fn(&Cell) -> String) -> Layout {
        let written = self.written_columns();
        let cells = |row: &Vec<Cell>| written.iter().map(|&column| write(&row[column])).collect();
        let mut lines: Vec<Vec<String>> = iter::once(&self.headings)
            .chain(&self.rows)
            .map(cells)
            .collect();
        let mut columns = Vec::new();
        for (place, &column) in written.iter().enumerate() {
            let widths = lines.iter().map(|line| width(&line[place]));
            let widest = widths.max().unwrap_or(0).min(WIDEST_COLUMN);
            let to_the_right = self.has_figures(column);
            for cell in lines.iter_mut().map(|line| &mut line[place]) {
                let padding = " ".repeat(widest.saturating_sub(width(cell)));
                cell.insert_str(if to_the_right { 0 } else { cell.len() }, &padding);
            }
            columns.push((widest, to_the_right));
        }
        Layout { lines, columns }
    }

    /// The table in GitHub's Markdown, with any markup in its cells escaped.
    pub fn markdown(&self) -> String {
        let Layout { mut lines, columns } = self.layout(|cell| for_markdown(&cell.text));
        let rule = columns.iter().map(|&(width, to_the_right)| {
            "-".repeat(width.max(2) - 1) + if to_the_right { ":" } else { "-" }
        });
        lines.insert(1, rule.collect());
        lines.iter().fold(String::new(), |mut markdown, line| {
            let _ = writeln!(markdown, "| {} |", line.join(" | "));
            markdown
        })
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = self.layout(|cell| {
            let start = writing::start(&cell.text, QUOTED_CHARACTERS);
            match cell.content {
                Content::Quote(_) if start.len() < cell.text.len() => {
                    for_terminal(&format!("{start}…"))
                }
                _ => for_terminal(&cell.text),
            }
        });
        layout
            .lines
            .iter()
            .try_for_each(|line| writeln!(f, "{}", line.join("  ").trim_end()))
    }
}

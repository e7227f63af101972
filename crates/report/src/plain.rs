//! Reports as terminal text and as Markdown: their figures and tables, without the charts.

use std::fmt;

use crate::page::{Block, Fact, Section};
use crate::writing::{is_right_to_left, one_line};
use crate::{Report, Table};

/// Displays a result as aligned text that is safe in a terminal.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a, R>(pub &'a R);

/// Displays a result as GitHub's Markdown.
#[derive(Clone, Copy, Debug)]
pub struct Markdown<'a, R>(pub &'a R);

/// Where text is reordered, Arabic draws the numbers and Arabic beside it into its own run, which
/// swaps columns. A left-to-right mark on each side stops that, and has no width.
pub(crate) fn for_terminal(text: &str) -> String {
    let text = one_line(text);
    if text.chars().any(is_right_to_left) {
        format!("\u{200e}{text}\u{200e}")
    } else {
        text
    }
}

pub(crate) fn for_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(text).chars() {
        if r"\`*_[]<>|~&$#".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

#[derive(Clone, Copy)]
enum Style {
    Terminal,
    Markdown,
}

impl Style {
    fn text(self, text: &str) -> String {
        match self {
            Self::Terminal => for_terminal(text),
            Self::Markdown => for_markdown(text),
        }
    }

    fn table(self, table: &Table) -> String {
        match self {
            Self::Terminal => table.to_string(),
            Self::Markdown => table.markdown(),
        }
    }

    fn lines(self, start: &str, lines: &[String]) -> String {
        let bullet = if matches!(self, Self::Markdown) {
            "- "
        } else {
            ""
        };
        lines
            .iter()
            .flat_map(|line| [bullet, start, &self.text(line), "\n"].map(str::to_owned))
            .collect()
    }

    fn facts(self, facts: &[Fact]) -> String {
        let names = facts.iter().map(|fact| fact.name.chars().count());
        let width = names.max().unwrap_or(0);
        let line = |fact: &Fact| {
            let (name, mut value) = (self.text(&fact.name), self.text(&fact.value));
            if !fact.detail.is_empty() {
                value = format!("{value} ({})", self.text(&fact.detail));
            }
            match self {
                Self::Terminal => format!("{name:width$}  {value}\n"),
                Self::Markdown => format!("- {name}: {value}\n"),
            }
        };
        facts.iter().map(line).collect()
    }

    /// The paragraphs of some sections that lie under the headings `above`.
    fn sections(self, sections: &[Section], above: &[String]) -> Vec<String> {
        let shown = sections.iter().filter(|section| !section.page_only);
        shown
            .flat_map(|section| self.section(section, above))
            .collect()
    }

    fn section(self, section: &Section, above: &[String]) -> Vec<String> {
        let has_heading = !section.heading.is_empty();
        let mut headings = above.to_vec();
        headings.extend(has_heading.then(|| self.text(&section.heading)));
        let (mut own, mut inner, mut facts) = (Vec::new(), Vec::new(), Vec::new());
        let mut findings = Vec::new();
        for block in &section.blocks {
            match block {
                Block::Headlines(more) | Block::Facts(more) => facts.extend_from_slice(more),
                Block::Findings(lines) => findings.push(self.lines("", lines)),
                Block::Notes(lines) => own.push(self.lines("note: ", lines)),
                Block::Table(table) | Block::ChartedTable(table) | Block::PlainTable(table) => {
                    own.push(self.table(table))
                }
                Block::Remark(remark) => own.push(self.text(remark) + "\n"),
                Block::Panels(parts) | Block::Parts(parts) => {
                    inner.extend(self.sections(parts, &headings))
                }
                Block::Chart(_)
                | Block::Legend(_)
                | Block::Phrases(_)
                | Block::Quotes(_)
                | Block::Folded(..) => {}
            }
        }
        if !facts.is_empty() {
            own.insert(0, self.facts(&facts));
        }
        own.splice(..0, findings);
        match self {
            // A terminal has no sizes of heading, so each names those above it.
            Self::Terminal if !own.is_empty() && !headings.is_empty() => {
                own[0].insert_str(0, &(headings.join(" / ") + ":\n"));
            }
            Self::Markdown if has_heading && own.len() + inner.len() > 0 => {
                let marks = "#".repeat(headings.len().min(5) + 1);
                own.insert(0, format!("{marks} {}\n", self.text(&section.heading)));
            }
            _ => {}
        }
        own.extend(inner);
        own
    }

    fn write(self, report: &impl Report, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sections(&report.page().sections, &[]).join("\n"))
    }
}

impl<R: Report> fmt::Display for Text<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Style::Terminal.write(self.0, f)
    }
}

impl<R: Report> fmt::Display for Markdown<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Style::Markdown.write(self.0, f)
    }
}

//! Pages as HTML. All text passes through the templates, which escape it.

use askama::Template;

use crate::language::Language;
use crate::page::{Block, Page, Section};
use crate::table::{Content, Table};
use crate::writing::{direction, one_line, parts};

#[derive(Template)]
#[template(path = "page.html")]
struct PageHtml<'a> {
    page: &'a Page,
}

#[derive(Template)]
#[template(path = "section.html")]
struct SectionHtml<'a> {
    section: &'a Section,
    level: usize,
    language: &'a Language,
}

#[derive(Template)]
#[template(path = "table.html")]
struct TableHtml<'a> {
    table: &'a Table,
    /// The class that aligns each column.
    alignments: Vec<&'static str>,
}

/// Users' text, set apart from its neighbours in its own direction.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<bdi dir="{{ self::direction(text) }}">{{ self::one_line(text) }}</bdi>"#
)]
struct Isolated<'a> {
    text: &'a str,
}

/// A sentence with its names set apart.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{% for (words, name) in self::parts(text) %}{{ self::one_line(words) }}
{%- if !name.is_empty() %}<b>{{ self::isolated(name) }}</b>{% endif %}{% endfor %}"#
)]
struct Sentence<'a> {
    text: &'a str,
}

fn sentence(text: &str) -> Sentence<'_> {
    Sentence { text }
}

// What these templates write is escaped already.
impl askama::filters::HtmlSafe for SectionHtml<'_> {}
impl askama::filters::HtmlSafe for TableHtml<'_> {}
impl askama::filters::HtmlSafe for Isolated<'_> {}
impl askama::filters::HtmlSafe for Sentence<'_> {}

fn isolated(text: &str) -> Isolated<'_> {
    Isolated { text }
}

impl Section {
    fn html<'a>(&'a self, level: usize, language: &'a Language) -> SectionHtml<'a> {
        SectionHtml {
            section: self,
            level: level.min(6),
            language,
        }
    }
}

impl Table {
    fn html(&self) -> TableHtml<'_> {
        let alignment = |column: usize| {
            let arabic = self
                .rows
                .iter()
                .filter(|row| direction(&row[column].text) == "rtl");
            if self.has_figures(column) {
                "figure"
            } else if 2 * arabic.count() > self.rows.len() {
                "arabic"
            } else {
                "words"
            }
        };
        TableHtml {
            table: self,
            alignments: (0..self.headings.len()).map(alignment).collect(),
        }
    }
}

impl Page {
    /// The page as one HTML file, which has no script and loads nothing.
    pub fn html(&self) -> String {
        PageHtml { page: self }.to_string()
    }
}

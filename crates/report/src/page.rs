//! What a report says, whatever it is written in.

use std::path::Path;

use mashair_pipeline::TermWeight;

use crate::chart::{Key, Svg};
use crate::language::Language;
use crate::{Table, reports};

/// A result that can be shown as [`Text`](crate::Text), [`Markdown`](crate::Markdown) or [`html`].
pub trait Report {
    /// All that there is to show of it.
    fn page(&self) -> Page;
}

/// `report` as one HTML file, which has no script and loads nothing.
pub fn html(report: &impl Report) -> String {
    report.page().html()
}

/// A titled sequence of results and tables.
///
/// ```
/// use mashair_corpus::Corpus;
/// use mashair_pipeline::{Experiment, Folds, Grid, Recipe};
/// use mashair_report::Page;
///
/// let corpus = Corpus::read("sample")?;
/// let mut page = Page::new("Three folds or five");
/// for folds in [3, 5] {
///     let experiment = Experiment::new(Grid::new([Recipe::named("nb")?]));
///     let comparison = experiment.cross_validate(&corpus, &Folds::grouped(folds))?;
///     page = page.part(format!("{folds} folds"), &comparison);
/// }
/// assert!(page.html().contains("5 folds"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Page {
    pub(crate) title: String,
    pub(crate) source: String,
    pub(crate) language: Language,
    pub(crate) sections: Vec<Section>,
}

impl Page {
    /// An empty page.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            source: String::new(),
            language: Language::English,
            sections: Vec::new(),
        }
    }

    /// Names the data under the title. Of a path only the last part is shown, since a report is
    /// made to be passed on.
    pub fn source(mut self, source: &str) -> Self {
        let name = Path::new(source).file_name();
        self.source = name
            .map_or(source.into(), |name| name.to_string_lossy())
            .into_owned();
        self
    }

    /// Adds the whole of a result under a heading.
    pub fn part(self, heading: impl Into<String>, report: &impl Report) -> Self {
        self.with(Section::new(heading).with(Block::Parts(report.page().sections)))
    }

    /// Adds a table under a heading.
    pub fn table(self, heading: impl Into<String>, table: Table) -> Self {
        self.with(Section::new(heading).table(table))
    }

    /// Adds the terms that speak most for each of a model's `labels`, as
    /// [`Classifier::strongest_terms`](mashair_pipeline::Classifier::strongest_terms) gives them.
    pub fn strongest_terms(self, labels: &[String], terms: &[Vec<TermWeight>]) -> Self {
        self.with(reports::strongest_terms(labels, terms))
    }

    /// Adds a section, unless it is empty.
    pub(crate) fn with(mut self, section: Section) -> Self {
        self.sections
            .extend((!section.is_empty()).then_some(section));
        self
    }
}

impl Report for Page {
    fn page(&self) -> Page {
        self.clone()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Section {
    /// Empty for the figures that open a page.
    pub heading: String,
    /// How to read it. A terminal does without.
    pub about: String,
    pub blocks: Vec<Block>,
    /// Set for detail that would flood a terminal.
    pub page_only: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Block {
    /// A few figures in large type.
    Headlines(Vec<Fact>),
    /// Names and values in small type.
    Facts(Vec<Fact>),
    Table(Table),
    /// A table whose figures a page shows as a chart.
    ChartedTable(Table),
    Chart(Svg),
    Legend(Vec<Key>),
    /// A table of what a page shows in another form.
    PlainTable(Table),
    /// Sentences in large type. This and `Notes` may have [`named`](crate::writing::named) parts.
    Findings(Vec<String>),
    /// What the figures above depend on.
    Notes(Vec<String>),
    /// Phrases, each with its count, on a page.
    Phrases(Vec<(String, String)>),
    /// The user's texts, on a page.
    Quotes(Vec<String>),
    /// What a page shows only when its reader asks.
    Folded(&'static str, Section),
    Remark(String),
    /// Sections side by side.
    Panels(Vec<Section>),
    /// Sections one after another.
    Parts(Vec<Section>),
}

#[derive(Clone, Debug)]
pub(crate) struct Fact {
    pub name: String,
    pub value: String,
    pub detail: String,
}

impl Fact {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            value: value.into(),
            detail: String::new(),
        }
    }

    pub fn detail(mut self, detail: impl Into<String>) -> Self {
        self.detail = detail.into();
        self
    }
}

impl Section {
    pub fn new(heading: impl Into<String>) -> Self {
        Self {
            heading: heading.into(),
            ..Self::default()
        }
    }

    pub fn about(mut self, about: impl Into<String>) -> Self {
        self.about = about.into();
        self
    }

    pub fn page_only(mut self, page_only: bool) -> Self {
        self.page_only = page_only;
        self
    }

    pub fn with(mut self, block: impl Into<Option<Block>>) -> Self {
        self.blocks.extend(block.into());
        self
    }

    pub fn table(self, table: Table) -> Self {
        self.with((!table.rows.is_empty()).then_some(Block::Table(table)))
    }

    pub fn notes(self, notes: impl IntoIterator<Item: ToString>) -> Self {
        let notes = Vec::from_iter(notes.into_iter().map(|note| note.to_string()));
        self.with((!notes.is_empty()).then_some(Block::Notes(notes)))
    }

    pub fn panels(self, panels: impl IntoIterator<Item = Self>) -> Self {
        let panels: Vec<Self> = panels
            .into_iter()
            .filter(|panel| !panel.is_empty())
            .collect();
        self.with((!panels.is_empty()).then_some(Block::Panels(panels)))
    }

    /// Says so when only `shown` of `all` things are there.
    pub fn showing(self, shown: usize, all: usize, things: &str) -> Self {
        let remark = format!(
            "Shown: the first {shown} of {} {things}.",
            crate::writing::count(all)
        );
        let is_needed = shown < all && !self.is_empty();
        self.with(is_needed.then_some(Block::Remark(remark)))
    }

    pub fn is_empty(&self) -> bool {
        self.blocks
            .iter()
            .all(|block| matches!(block, Block::Legend(_)))
    }
}

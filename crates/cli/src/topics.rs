//! The options for learning and scoring topics.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mashair::TopicRows;
use mashair::workflow::read_rows;

use crate::input::InputArgs;
use crate::ui;

#[derive(clap::Args)]
#[command(next_help_heading = "Topics")]
pub struct TopicArgs {
    /// Work on each row's topics and their polarities, listed in a cell as in `price:negative; app`
    #[arg(long)]
    pub topics: bool,
    /// The column that lists them [default: one called topics, service or the like]
    #[arg(long, value_name = "COLUMN", requires = "topics")]
    pub topics_column: Option<String>,
    /// Keywords that count beside what is learned, on lines such as `price: fees, expensive`
    #[arg(long, value_name = "FILE", requires = "topics")]
    pub keywords: Option<PathBuf>,
}

impl TopicArgs {
    pub fn read_keywords(&self) -> Result<Option<String>> {
        let read = |path: &PathBuf| {
            std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
        };
        self.keywords.as_ref().map(read).transpose()
    }

    /// The rows, and the files that they came from.
    pub fn read(&self, file: &Path, input: &InputArgs) -> Result<(TopicRows, Vec<PathBuf>)> {
        let (table, options) = read_rows(file, &input.options()?)?;
        ui::read_notes(table.notes());
        let mut rows = TopicRows::from_table(&table, self.topics_column.as_deref(), &options)?;
        let (count, topics) = (rows.len(), rows.names().len());
        ui::note(format_args!(
            "read {count} rows from {}, with {topics} topics",
            table.place()
        ));
        if let Some(keywords) = self.read_keywords()? {
            rows = rows.with_keywords(keywords);
        }
        Ok((
            rows,
            table
                .inputs()
                .iter()
                .chain(&self.keywords)
                .cloned()
                .collect(),
        ))
    }
}

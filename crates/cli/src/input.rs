//! The options that say how to read a file.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use mashair::corpus::{Format, Quotes};
use mashair::{Corpus, ReadOptions};

use crate::ui;

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct InputArgs {
    /// The text column: a name, a number from 1, or a dotted path in JSON
    #[arg(long, value_name = "COLUMN")]
    text_column: Option<String>,
    /// The label column
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    /// Keep only these labels; a model then chooses among them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub labels: Vec<String>,
    /// Rename the file's labels, as in 'neural=neutral' or '1,2=negative;3=;4,5=positive'
    #[arg(long, value_name = "RULES")]
    map_label: Vec<String>,
    /// The encoding of a file that is neither UTF-8 nor UTF-16, such as windows-1256
    #[arg(long)]
    encoding: Option<String>,
    /// Read as csv, tsv, xlsx (or xls or ods), jsonl, json, arff or lines, whatever the extension
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<Format>,
    /// The character between cells
    #[arg(long, value_name = "CHAR")]
    delimiter: Option<char>,
    /// The first row holds the column names
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data
    #[arg(long)]
    no_header: bool,
    /// What double quotes mean: auto, strict or literal
    #[arg(long, value_name = "RULE")]
    quotes: Option<Quotes>,
    /// The worksheet to read
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl InputArgs {
    pub fn options(&self) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        for rules in &self.map_label {
            options.label_map.add_rules(rules)?;
        }
        options.text_column.clone_from(&self.text_column);
        options.label_column.clone_from(&self.label_column);
        options.labels.clone_from(&self.labels);
        options.encoding.clone_from(&self.encoding);
        options.format = self.input_format;
        options.delimiter = self.delimiter;
        options.header = (self.header || self.no_header).then_some(self.header);
        options.quotes = self.quotes.unwrap_or_default();
        options.sheet.clone_from(&self.sheet);
        Ok(options)
    }

    /// Reads labelled rows, and says what was read. `known_labels` are those of the model or the
    /// training file that they go with.
    pub fn corpus(&self, file: &Path, known_labels: &[String]) -> Result<Corpus> {
        let mut options = self.options()?;
        options.known_labels = known_labels.to_vec();
        let corpus = Corpus::read_with(file, &options)?;
        ui::read_notes(corpus.notes());
        let counts = corpus.classes().iter().zip(corpus.class_counts());
        let counts: Vec<String> = counts
            .map(|(label, rows)| match label.parse::<f64>() {
                Ok(_) => format!("{rows} \"{label}\""),
                Err(_) => format!("{rows} {label}"),
            })
            .collect();
        let (rows, place) = (corpus.len(), corpus.table().place());
        ui::note(format_args!(
            "read {rows} rows from {place}: {}",
            counts.join(", ")
        ));
        Ok(corpus)
    }
}

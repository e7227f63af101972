use std::path::PathBuf;

use mashair::Topics;
use mashair::corpus::{Format, RowReader};
use mashair::workflow::{Labelling, label_rows};

use crate::input::InputArgs;
use crate::model::{ModelArgs, SecondArgs};
use crate::ui;

#[derive(clap::Args)]
pub struct Args {
    /// Texts, with any other columns
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Classify this text in place of a file; repeat it for more
    #[arg(long, conflicts_with = "file", allow_hyphen_values = true)]
    text: Vec<String>,
    /// A saved model, or llm:NAME [default: builtin]
    #[arg(long)]
    model: Option<PathBuf>,
    /// Where to write: .csv, .tsv, .xlsx, .jsonl or .json
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Add the words that moved each prediction
    #[arg(long)]
    explain: bool,
    /// Add each topic that a text speaks of, with its own label: the model's, or ten built-in ones
    #[arg(long)]
    topics: bool,
    /// Add topics of your own, from lines such as `price: fees, expensive`
    #[arg(long, value_name = "FILE")]
    keywords: Option<PathBuf>,
    /// Add every label's probability
    #[arg(long)]
    probabilities: bool,
    /// Give no label when the confidence is below this, from 0 to 1
    #[arg(long, value_name = "P", value_parser = probability)]
    unsure_below: Option<f32>,
    /// Write a line of JSON for each row
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    second: SecondArgs,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    input: InputArgs,
}

fn probability(text: &str) -> Result<f32, &'static str> {
    let number = text.parse().ok().filter(|p| (0.0..=1.0).contains(p));
    number.ok_or("expected a number from 0 to 1")
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let model = self
            .second
            .open(&self.models, self.model.as_ref(), &self.input.labels)?;
        let model = model.unsure_below(self.unsure_below.unwrap_or(0.0));
        // A lone text has no others to be ranked with for a second opinion.
        let model = if self.text.len() == 1 {
            model.for_stream()
        } else {
            model
        };
        let mut reader = if self.text.is_empty() {
            let mut options = self.input.options()?;
            // A file appears only at the end, so its columns can wait for every row.
            options.live = self.output == *"-" || (self.output.exists() && !self.output.is_file());
            RowReader::open(&self.file, &options)?
        } else {
            RowReader::from_texts(&self.text)?
        };
        let mut settings = Labelling::to(&self.output);
        match Format::from_path(&self.output) {
            None => settings.format = self.json.then_some(Format::JsonLines),
            Some(Format::Json | Format::JsonLines) => {}
            Some(_) => anyhow::ensure!(
                !self.json,
                "--json needs an output that ends in .jsonl or .json"
            ),
        }
        settings.explain = self.explain;
        settings.probabilities = self.probabilities;
        settings.protected = self.second.files(&self.models);
        settings.topics = match &self.keywords {
            Some(file) => Some(Topics::load(file)?),
            None => self
                .topics
                .then(|| model.topics().unwrap_or_else(Topics::builtin)),
        };
        settings
            .protected
            .extend(self.model.into_iter().chain(self.keywords));
        if let Some(threshold) = model
            .second_opinion_threshold()
            .filter(|_| reader.options().live)
        {
            ui::note(format_args!(
                "on a pipe, rows whose confidence is below {threshold:.2} get the second opinion"
            ));
        }
        let labelled = label_rows(&model, &mut reader, &settings, ui::row_counter())?;
        if self.text.is_empty() {
            ui::read_notes(&reader.notes());
        }
        if self.text.is_empty() || labelled.unreadable > 0 {
            ui::note(&labelled);
        }
        ui::guarded(labelled.guarded);
        match labelled.failure {
            Some(cause) => anyhow::bail!(
                "{} of {} rows failed: {cause}",
                labelled.failed,
                labelled.rows
            ),
            None => Ok(()),
        }
    }
}

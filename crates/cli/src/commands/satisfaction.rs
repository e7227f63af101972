use std::path::PathBuf;

use anyhow::Result;
use mashair::Topics;
use mashair::report::InArabic;
use mashair::workflow::read_rows;
use mashair::workflow::satisfaction::{
    DateOrder, Period, SatisfactionOptions, Sources, Survey, measure_satisfaction, read_sample,
};

use crate::input::InputArgs;
use crate::model::{ModelArgs, SecondArgs};
use crate::ui;
use crate::workflow::{Presentation, check_outputs, setting};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    /// English
    En,
    /// Arabic, from right to left
    Ar,
}

#[derive(clap::Args)]
pub struct Args {
    /// Texts, with or without labels
    file: PathBuf,
    /// The columns that make the groups, as in company or company,branch
    #[arg(long, value_name = "COLUMNS")]
    by: Vec<String>,
    /// Label the rows with a saved model, builtin or llm:NAME. Filled label cells then correct its errors
    /// [default: the label column, or else builtin]
    #[arg(long)]
    model: Option<PathBuf>,
    /// Correct the model's errors by this labelled random sample of the rows, matched by text
    #[arg(long, value_name = "FILE")]
    labelled: Option<PathBuf>,
    /// Follow each group over time by this column's dates
    #[arg(long, value_name = "COLUMN")]
    date_column: Option<String>,
    /// day, week or month [default: month]
    #[arg(long, requires = "date_column", value_parser = setting::<Period>)]
    period: Option<Period>,
    /// What 03/04/2024 means: day-first or month-first
    #[arg(long, value_name = "ORDER", requires = "date_column", value_parser = setting::<DateOrder>)]
    date_order: Option<DateOrder>,
    /// Topics of your own, from lines such as `price: fees, expensive`, or from a saved model
    /// [default: those of --model, or the built-in ten]
    #[arg(long, value_name = "FILE")]
    keywords: Option<PathBuf>,
    /// How many complaint phrases to find for each group; each topic gets half as many
    #[arg(long, value_name = "N", default_value_t = SatisfactionOptions::default().complaints)]
    complaints: usize,
    /// A survey's figures: 'Nour=20.1%,Sama=23%', or a file of two columns
    #[arg(long, value_name = "FIGURES")]
    survey: Option<String>,
    /// The language of the report
    #[arg(long, value_enum, default_value = "en")]
    language: Language,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    second: SecondArgs,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let options = self.options()?;
        let given = self.input.options()?;
        let mut read = given.clone();
        // With a labelled file, the label column is that file's.
        read.label_column.take_if(|_| self.labelled.is_some());
        let (table, read) = read_rows(&self.file, &read)?;
        ui::read_notes(table.notes());
        let survey = self.survey.as_ref().map(PathBuf::from);
        let files = self.second.files(&self.models);
        let others = [&self.model, &self.labelled, &self.keywords, &survey]
            .into_iter()
            .flatten()
            .chain(&files);
        check_outputs(
            &self.presentation.report,
            &Vec::from_iter(table.inputs().iter().chain(others).cloned()),
        )?;

        let wants_model = self.model.is_some()
            || self.second.second_opinion.is_some()
            || self.models.guidelines.is_some();
        let open = || {
            self.second
                .open(&self.models, self.model.as_ref(), &given.labels)
        };
        let model = wants_model.then(open).transpose()?;
        let sample = self
            .labelled
            .as_ref()
            .map(|file| read_sample(file, &given))
            .transpose()?;
        ui::read_notes(sample.iter().flat_map(|sample| sample.notes()));
        let topics = self.keywords.as_ref().map(Topics::load).transpose()?;
        let mut sources = Sources::default();
        sources.topics = topics.as_ref();
        (sources.model, sources.sample) = (model.as_ref(), sample.as_ref());
        let result = measure_satisfaction(&table, &read, sources, &options)?;
        ui::job_notes(&result.notes);
        match self.language {
            Language::En => self.presentation.show(&result, &result),
            Language::Ar => self.presentation.show(&result, &InArabic(&result)),
        }
    }

    fn options(&self) -> Result<SatisfactionOptions> {
        let mut options = SatisfactionOptions::default();
        options.by.clone_from(&self.by);
        options.date_column.clone_from(&self.date_column);
        options.period = self.period.unwrap_or_default();
        options.date_order = self.date_order;
        options.complaints = self.complaints;
        options.survey = match &self.survey {
            Some(pairs) if pairs.contains('=') => pairs.parse()?,
            Some(file) => Survey::read(file)?,
            None => Survey::default(),
        };
        Ok(options)
    }
}

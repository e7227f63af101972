use std::path::PathBuf;

use anyhow::Result;
use mashair::workflow::satisfaction::{
    DateOrder, Period, SatisfactionOptions, Survey, corrected_satisfaction, measure_satisfaction,
};
use mashair::{Corpus, ReadOptions};

use crate::input::InputArgs;
use crate::workflow::{Presentation, keep_labels, read_table, setting};
use crate::{model, ui};

#[derive(clap::Args)]
pub struct Args {
    /// Texts, with or without labels
    file: PathBuf,
    /// The column that makes the groups, such as the company
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Label the rows with a saved model or builtin. Filled label cells then correct its errors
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
    /// How many complaint phrases to find for each group
    #[arg(long, value_name = "N", default_value_t = SatisfactionOptions::default().complaints)]
    complaints: usize,
    /// A survey's figures: 'Nour=20.1%,Sama=23%', or a file of two columns
    #[arg(long, value_name = "FIGURES")]
    survey: Option<String>,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let survey = match &self.survey {
            Some(pairs) if pairs.contains('=') => pairs.parse()?,
            Some(file) => Survey::read(file)?,
            None => Survey::default(),
        };
        let options = SatisfactionOptions {
            by: self.by,
            date_column: self.date_column,
            period: self.period.unwrap_or_default(),
            date_order: self.date_order,
            complaints: self.complaints,
            survey,
        };
        let mut read = self.input.options()?;
        let labels = std::mem::take(&mut read.labels);
        // With a labelled file, the label column is that file's.
        let label_column = read.label_column.take_if(|_| self.labelled.is_some());
        let (mut table, read) = read_table(&self.file, &read)?;
        // `--labels` narrows the rows if they bring labels, and otherwise a model's choice.
        let narrows_model = !labels.is_empty() && table.label_column().is_err();
        let model = if self.model.is_some() || self.labelled.is_some() || narrows_model {
            Some(model::open(self.model.as_deref())?.among(&labels)?)
        } else {
            let mut read = read.clone();
            read.labels = labels;
            table = keep_labels(table, &read)?;
            None
        };
        let measured = match model.as_ref().zip(self.labelled.as_ref()) {
            Some((model, file)) => {
                let mut own = ReadOptions::default();
                (own.label_column, own.label_map) = (label_column, read.label_map);
                own.encoding = read.encoding;
                let sample = Corpus::read_with(file, &own)?;
                ui::read_notes(sample.notes());
                corrected_satisfaction(model, &table, &sample, &options)?
            }
            None => measure_satisfaction(&table, &read.label_map, model.as_ref(), &options)?,
        };
        ui::notes(&measured.notes);
        let others = [self.model, self.labelled, self.survey.map(PathBuf::from)];
        let inputs = table
            .inputs()
            .iter()
            .cloned()
            .chain(others.into_iter().flatten());
        self.presentation
            .show(&measured.satisfaction, &Vec::from_iter(inputs))
    }
}

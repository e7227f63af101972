use std::path::PathBuf;

use mashair::corpus::check_destination;
use mashair::workflow::annotate::{AnnotateOptions, write_workbook};
use mashair::workflow::choose;

use crate::input::InputArgs;
use crate::ui;
use crate::workflow::{entries, read_table};

#[derive(clap::Args)]
pub struct Args {
    /// The texts to label
    file: PathBuf,
    /// Where to write the workbook
    #[arg(short, long, value_name = "X.xlsx")]
    output: PathBuf,
    /// The labels to choose from [default: five, strongly positive to strongly negative]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    choices: Vec<String>,
    /// Services to suggest in the service column
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    services: Vec<String>,
    /// Show this column beside the text, and carry it into the gold corpus; repeat it for more
    #[arg(long, value_name = "COLUMN")]
    show: Vec<String>,
    /// Your own guidelines, one a line
    #[arg(long, value_name = "FILE")]
    guidelines: Option<PathBuf>,
    /// Take only this many rows, to train on: random, with no copies and none that has a label
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    choose: Option<u32>,
    /// Draw them from all rows, copies too, as a sample that corrects `satisfaction`
    #[arg(long, requires = "choose")]
    random: bool,
    /// Draw such a sample within the groups of these columns, each in proportion to its size
    #[arg(
        long,
        value_name = "COLUMNS",
        value_delimiter = ',',
        requires = "choose"
    )]
    by: Vec<String>,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self, seed: Option<u64>) -> anyhow::Result<()> {
        let mut options = AnnotateOptions::default();
        options.services = entries(&self.services, None)?;
        options.show = self.show.clone();
        options
            .show
            .extend(self.by.iter().filter(|by| !self.show.contains(by)).cloned());
        options.guidelines = entries(&[], self.guidelines.as_ref())?;
        if !self.choices.is_empty() {
            options.choices = entries(&self.choices, None)?;
        }
        check_destination(&self.output, self.guidelines.as_slice())?;
        let (mut table, read) = read_table(&self.file, &self.input.options()?)?;
        if let Some(count) = self.choose {
            let (count, seed) = (count as usize, seed.unwrap_or(0));
            let rows = if self.random || !self.by.is_empty() {
                choose::for_correction(&table, &self.by, count, seed)?
            } else {
                let labels = table.labels(&read.label_map)?;
                choose::for_training(&table, labels.as_ref(), count, seed)?
            };
            anyhow::ensure!(
                !rows.is_empty(),
                "every text already has a label; --random draws from those too"
            );
            table = table.subset(&rows);
        }
        write_workbook(&table, &self.output, &options)?;
        let (rows, path) = (table.len(), self.output.display());
        ui::note(format_args!(
            "wrote {rows} texts to {path}. Give each rater a copy, then pass the copies to `mashair agreement`"
        ));
        Ok(())
    }
}

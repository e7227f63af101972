use std::path::PathBuf;

use mashair::corpus::check_destination;
use mashair::workflow::annotate::{AnnotateOptions, write_workbook};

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
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let mut options = AnnotateOptions::default();
        options.services = entries(&self.services, None)?;
        options.show = self.show;
        options.guidelines = entries(&[], self.guidelines.as_ref())?;
        if !self.choices.is_empty() {
            options.choices = entries(&self.choices, None)?;
        }
        check_destination(&self.output, self.guidelines.as_slice())?;
        let (table, _) = read_table(&self.file, &self.input.options()?)?;
        write_workbook(&table, &self.output, &options)?;
        let (rows, path) = (table.len(), self.output.display());
        ui::note(format_args!(
            "wrote {rows} texts to {path}. Give each rater a copy, then pass the copies to `mashair agreement`"
        ));
        Ok(())
    }
}

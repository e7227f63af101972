use std::path::PathBuf;

use mashair::workflow::explore::{Exploration, ExploreOptions};

use crate::input::InputArgs;
use crate::ui;
use crate::workflow::{Presentation, check_outputs, read_table};

#[derive(clap::Args)]
pub struct Args {
    /// Texts, with or without labels
    file: PathBuf,
    /// Count labels and lengths for each group of these columns
    #[arg(long, value_name = "COLUMNS")]
    by: Vec<String>,
    /// How many words, bigrams and copies to list
    #[arg(long, value_name = "N", default_value_t = ExploreOptions::default().top)]
    top: usize,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let (table, read) = read_table(&self.file, &self.input.options()?)?;
        check_outputs(&self.presentation.report, table.inputs())?;
        let labels = table.labels(&read.label_map)?;
        let notes = labels.iter().flat_map(|labels| &labels.notes);
        ui::read_notes(notes.filter(|note| !table.notes().contains(note)));
        let mut options = ExploreOptions::default();
        (options.by, options.top) = (self.by, self.top);
        let exploration = Exploration::new(&table, labels.as_ref(), &options)?;
        self.presentation.show(&exploration, &exploration)
    }
}

use std::path::PathBuf;

use anyhow::{Result, ensure};
use mashair::workflow::agreement::{Missing, RatedRows};

use crate::input::InputArgs;
use crate::ui;
use crate::workflow::{Presentation, check_outputs, setting};

#[derive(clap::Args)]
pub struct Args {
    /// One file with a column a rater, or each rater's copy of a workbook
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The raters' columns in the one file. A cell is a label, never a count
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    raters: Vec<String>,
    /// Where to write the rows that have a majority label
    #[arg(short, long, value_name = "GOLD")]
    output: Option<PathBuf>,
    /// Where to write the other rows
    #[arg(long, value_name = "OUT")]
    disputed: Option<PathBuf>,
    /// Vote on polarity alone: strongly positive counts as positive
    #[arg(long)]
    polarity: bool,
    /// How Fleiss' kappa treats missing ratings: complete, pooled or per-item
    #[arg(long, value_name = "METHOD", default_value = "complete", value_parser = setting::<Missing>)]
    missing: Missing,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let options = self.input.options()?;
        ensure!(
            options.labels.is_empty(),
            "to count a label as a missing rating, give `--map-label 'LABEL='` and not `--labels`"
        );
        let mut rated = RatedRows::read(&self.files, &self.raters, &options)?;
        ui::read_notes(rated.table().notes());
        let outputs = [&self.output, &self.disputed, &self.presentation.report];
        check_outputs(outputs.into_iter().flatten(), rated.table().inputs())?;
        if self.polarity {
            rated = rated.vote_on_polarity();
        }
        let summary = rated.summary(self.missing);
        ui::job_notes(&summary.notes);
        let others = summary.rows - summary.gold;
        if let Some(path) = &self.disputed {
            ui::guarded(rated.write_disputed(path)?);
            ui::note(format_args!(
                "wrote {others} rows with no majority label to {}",
                path.display()
            ));
        }
        if let Some(path) = &self.output {
            ui::guarded(rated.write_gold(path)?);
            ui::note(format_args!(
                "wrote {} rows with a majority label to {}",
                summary.gold,
                path.display()
            ));
            if others > 0 && self.disputed.is_none() {
                ui::note(format_args!(
                    "{others} rows have no majority label; `--disputed OUT` writes them"
                ));
            }
        }
        self.presentation.show(&summary, &summary)
    }
}

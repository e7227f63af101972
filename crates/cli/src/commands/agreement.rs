use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use mashair::corpus::{Catalogue, check_destination};
use mashair::workflow::agreement::{Missing, RatedRows};

use crate::input::InputArgs;
use crate::ui;
use crate::workflow::{Presentation, read_table, setting};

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
        let (mut rated, inputs) = self.read()?;
        let mut taken = inputs.clone();
        for output in self
            .output
            .iter()
            .chain(&self.disputed)
            .chain(&self.presentation.report)
        {
            ensure!(
                output != Path::new("-"),
                "standard output is for the agreement: give each output a path"
            );
            check_destination(output, &taken)?;
            ensure!(!taken.contains(output), "the outputs need different paths");
            taken.push(output.clone());
        }
        if self.polarity {
            rated = rated.vote_on_polarity();
        }
        ui::notes(rated.notes());
        let summary = rated.summary(self.missing);
        let others = summary.rows - summary.gold;
        if let Some(path) = &self.disputed {
            rated.write_disputed(path)?;
            ui::note(format_args!(
                "wrote {others} rows with no majority label to {}",
                path.display()
            ));
        }
        if let Some(path) = &self.output {
            check_destination(path, self.disputed.as_slice())?;
            rated.write_gold(path)?;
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
        self.presentation.show(
            &summary,
            &[
                inputs,
                Vec::from_iter(self.output.into_iter().chain(self.disputed)),
            ]
            .concat(),
        )
    }

    /// The ratings, and the files that they came from.
    fn read(&self) -> Result<(RatedRows, Vec<PathBuf>)> {
        let mut options = self.input.options()?;
        ensure!(
            options.labels.is_empty(),
            "to count a label as a missing rating, give `--map-label 'LABEL='` and not `--labels`"
        );
        if let [file] = &self.files[..] {
            let dataset = file
                .to_str()
                .and_then(|name| Catalogue::builtin().get(name));
            let raters = match dataset {
                Some(dataset) if self.raters.is_empty() => &dataset.layout.raters,
                _ => &self.raters,
            };
            let (table, options) = read_table(file, &options)?;
            if raters.is_empty() {
                bail!(
                    "give `--raters` with two or more of the columns {}, or one file for each rater",
                    table.columns().join(", ")
                );
            }
            let inputs = table.inputs().to_vec();
            return Ok((
                RatedRows::from_columns(table, raters, &options.label_map)?,
                inputs,
            ));
        }
        ensure!(
            self.raters.is_empty(),
            "`--raters` is for one file. With several, each file is a rater"
        );
        options.header.get_or_insert(true);
        let copies = self
            .files
            .iter()
            .map(|file| Ok(read_table(file, &options)?.0));
        let copies = copies.collect::<Result<Vec<_>>>()?;
        Ok((
            RatedRows::from_copies(&copies, &options.label_map)?,
            self.files.clone(),
        ))
    }
}

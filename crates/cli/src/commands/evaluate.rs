use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use mashair::{Comparison, Corpus, Experiment, Folds, Grid};

use crate::input::InputArgs;
use crate::recipes::{RECIPE_HELP, RecipeArgs, key_and_values};
use crate::{model, ui};

const DIVISION: [&str; 5] = ["folds", "repeats", "holdout", "split", "group_column"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Split {
    /// Copies of a text stay in one fold
    Grouped,
    /// Each row goes its own way, as in most papers
    Rows,
}

#[derive(clap::Args)]
pub struct Args {
    /// Labelled texts
    file: PathBuf,
    #[arg(long, default_value = "default", help = RECIPE_HELP, value_delimiter = ',')]
    recipe: Vec<String>,
    /// Compare every recipe at each value, as in analyzer.stemmer=none,light10,khoja
    #[arg(long, value_name = "KEY=A,B")]
    vary: Vec<String>,
    #[command(flatten)]
    adjustments: RecipeArgs,
    /// How many folds
    #[arg(long, value_name = "K", default_value_t = 10)]
    folds: usize,
    /// Draw the folds this many times
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: usize,
    /// Test once on this share of the rows, in place of folds
    #[arg(long, value_name = "SHARE", conflicts_with = "folds")]
    holdout: Option<f64>,
    /// How rows are dealt into folds
    #[arg(long, value_enum, default_value = "grouped")]
    split: Split,
    /// Also keep rows together that have the same cell here, such as an author
    #[arg(long, value_name = "COLUMN")]
    group_column: Option<String>,
    /// Train on all of FILE and score this file
    #[arg(long, value_name = "FILE", conflicts_with_all = DIVISION)]
    test: Option<PathBuf>,
    /// Score a saved model, or builtin, on FILE
    #[arg(long, conflicts_with_all = DIVISION)]
    #[arg(conflicts_with_all = ["recipe", "vary", "test", "set", "search", "smote", "epochs"])]
    model: Option<PathBuf>,
    /// Keep finished folds in this folder, and go on from them next time
    #[arg(long, value_name = "FOLDER")]
    checkpoints: Option<PathBuf>,
    /// Write each test row with every recipe's prediction for it
    #[arg(long, value_name = "OUT")]
    predictions: Option<PathBuf>,
    /// Print JSON, with scores as fractions
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self, seed: Option<u64>) -> Result<()> {
        let mut grid = Grid::new(self.adjustments.recipes(&self.recipe, seed)?);
        for axis in &self.vary {
            let (key, values) = key_and_values(axis)?;
            grid = grid.vary_key(key, values)?;
        }
        let corpus = self.input.corpus(&self.file)?;
        let test = self
            .test
            .as_ref()
            .map(|file| self.input.corpus(file))
            .transpose()?;
        let tested = test.as_ref().unwrap_or(&corpus);
        let inputs = [
            corpus.table().inputs(),
            tested.table().inputs(),
            self.model.as_slice(),
        ]
        .concat();
        for output in self.predictions.iter() {
            mashair::corpus::check_destination(output, &inputs)?;
        }

        let comparison = self.compare(grid, &corpus, test.as_ref(), seed.unwrap_or(0))?;
        ui::notes(&comparison.notes);
        for result in &comparison.results {
            ui::notes(
                result
                    .notes
                    .iter()
                    .map(|note| format!("{}: {note}", result.recipe)),
            );
        }
        if let Some(output) = &self.predictions {
            comparison.write_predictions(tested, output)?;
        }
        if self.json {
            return Ok(ui::print_json(&comparison)?);
        }
        Ok(comparison.results.iter().try_for_each(ui::print)?)
    }

    fn compare(
        &self,
        grid: Grid,
        corpus: &Corpus,
        test: Option<&Corpus>,
        seed: u64,
    ) -> Result<Comparison> {
        if self.model.is_some() {
            let model = model::open(self.model.as_deref())?.among(&self.input.labels)?;
            return Ok(model.evaluate(corpus)?);
        }
        Ok(ui::with_progress("evaluating", |bar| {
            let mut experiment = Experiment::new(grid).progress(bar);
            if let Some(folder) = &self.checkpoints {
                experiment = experiment.checkpoints(folder);
            }
            match test {
                Some(test) => experiment.test(corpus, test),
                None => experiment.cross_validate(corpus, &self.division().seed(seed)),
            }
        })?)
    }

    fn division(&self) -> Folds {
        let mut folds = self
            .holdout
            .map_or(Folds::grouped(self.folds), Folds::holdout);
        if self.split == Split::Rows {
            folds = folds.by_row();
        }
        if let Some(column) = &self.group_column {
            folds = folds.by_column(column);
        }
        folds.repeated(self.repeats)
    }
}

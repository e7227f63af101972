//! What the three paper examples share: their arguments, their data and their output.

use std::path::PathBuf;

use anyhow::{Result, bail};
use mashair::corpus::{Error, write_atomically};
use mashair::report::{Cell, Page, Report, Table};
use mashair::{Comparison, Corpus, Evaluation, Experiment, Folds, Recipe};

pub struct Study {
    /// Whether to run the paper's protocol, and not the quick one.
    pub full: bool,
    /// A lower number of folds for the networks.
    network_folds: Option<usize>,
    folder: PathBuf,
    page: Page,
}

impl Study {
    /// Reads the arguments, and states the settings: `quick`, or `full` with `--full`.
    pub fn start(name: &str, quick: &str, full: &str) -> Result<Self> {
        let arguments: Vec<String> = std::env::args().skip(1).collect();
        let (is_full, network_folds) = match Vec::from_iter(arguments.iter().map(String::as_str))[..]
        {
            [] => (false, None),
            ["--full"] => (true, None),
            ["--full", "--network-folds", folds] => (true, Some(folds.parse()?)),
            _ => bail!("usage: {name} [--full [--network-folds K]]"),
        };
        match is_full {
            true => println!("Full settings: {full}"),
            false => {
                println!("Reduced settings: {quick} Add `-- --full` for the paper's protocol.")
            }
        }
        if let Some(folds) = network_folds {
            println!("The networks get {folds} folds.");
        }
        let folder = PathBuf::from_iter(["target", "papers", name]);
        std::fs::create_dir_all(&folder)?;
        Ok(Self {
            full: is_full,
            network_folds,
            folder,
            page: Page::new(name),
        })
    }

    /// The first of these data sets that is installed, or else the sample, and what to call it.
    pub fn corpus(&self, names: &[&str]) -> Result<(String, Corpus)> {
        for (place, name) in names.iter().chain(&["sample"]).enumerate() {
            match Corpus::read(name) {
                Ok(corpus) if place == 0 => return Ok((name.to_string(), corpus)),
                Ok(corpus) if place < names.len() => {
                    return Ok((format!("{name} (stand-in for {})", names[0]), corpus));
                }
                Ok(corpus) => {
                    println!(
                        "Using the model-written sample: its scores say nothing about the paper."
                    );
                    return Ok((format!("sample (in place of {})", names[0]), corpus));
                }
                Err(missing @ (Error::NotInstalled { .. } | Error::NotSupplied { .. })) => {
                    eprintln!("{missing}")
                }
                Err(error) => return Err(error.into()),
            }
        }
        unreachable!("the sample is always there")
    }

    /// Cross-validates over the paper's `folds`, or three with reduced settings. A full run keeps
    /// each finished fold, so that it can go on after an interruption.
    pub fn compare(
        &self,
        recipes: Vec<Recipe>,
        corpus: &Corpus,
        folds: usize,
        by_row: bool,
    ) -> Result<Comparison> {
        let has_network = recipes.iter().any(Recipe::is_network);
        let folds = self.network_folds.filter(|_| has_network).unwrap_or(folds);
        let folds = Folds::grouped(if self.full { folds } else { 3 });
        let folds = if by_row { folds.by_row() } else { folds };
        eprintln!("Scoring {} rows: {folds}", corpus.len());
        let mut experiment = Experiment::new(recipes);
        if self.full {
            experiment = experiment.checkpoints(self.folder.join("folds"));
        }
        Ok(experiment.cross_validate(corpus, &folds)?)
    }

    /// Prints a table, and adds it to the report.
    pub fn show(&mut self, heading: &str, table: Table) {
        println!("\n### {heading}\n\n{}", table.markdown());
        self.page = self.page.clone().table(heading, table);
    }

    /// Adds a whole result, with its charts, to the report.
    pub fn attach(&mut self, heading: &str, result: &impl Report) {
        self.page = self.page.clone().part(heading, result);
    }

    pub fn finish(self) -> Result<()> {
        let path = self.folder.join("report.html");
        write_atomically(&path, self.page.html().as_bytes())?;
        println!("Charts and the full results are in {}", path.display());
        Ok(())
    }
}

/// The accuracy, with its 95% interval.
pub fn accuracy(result: &Evaluation) -> Cell {
    Cell::estimate(result.metrics.accuracy, result.intervals.accuracy)
}

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use mashair::report::{Markdown, Report, Text, scores};
use mashair::{Classifier, Comparison, Corpus, Experiment, Folds, Grid, Note, Recipe, Topics};

use crate::input::InputArgs;
use crate::model::{ModelArgs, SecondArgs};
use crate::recipes::{RecipeArgs, recipe_help};
use crate::topics::TopicArgs;
use crate::ui;
use crate::workflow::check_outputs;

const TERMS_SHOWN: usize = 15;
const NOT_FOR_TOPICS: [&str; 6] = [
    "group_column",
    "checkpoints",
    "predictions",
    "report",
    "format",
    "second_opinion",
];
const DIVISION: [&str; 5] = ["folds", "repeats", "holdout", "split", "group_column"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Split {
    /// Copies of a text stay in one fold
    Grouped,
    /// Each row goes its own way, as in most papers
    Rows,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Markdown,
    /// A row for each recipe, with scores as fractions
    Csv,
    Json,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("of_topics").arg("topics").conflicts_with_all(NOT_FOR_TOPICS))]
pub struct Args {
    /// Labelled texts
    file: PathBuf,
    #[arg(long, default_value = "default", help = recipe_help(), value_delimiter = ',')]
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
    /// Score a saved model, builtin or llm:NAME on FILE
    #[arg(long, conflicts_with_all = DIVISION)]
    #[arg(conflicts_with_all = ["recipe", "vary", "test", "set", "search", "smote", "epochs"])]
    model: Option<PathBuf>,
    /// Keep finished folds in this folder, and go on from them next time
    #[arg(long, value_name = "FOLDER")]
    checkpoints: Option<PathBuf>,
    /// Write each test row with every recipe's prediction for it
    #[arg(long, value_name = "OUT")]
    predictions: Option<PathBuf>,
    /// Also write a page with charts and the worst errors
    #[arg(long, value_name = "X.html")]
    report: Option<PathBuf>,
    /// How to print the scores
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    /// Print JSON, with scores as fractions
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    topics: TopicArgs,
    #[command(flatten)]
    second: SecondArgs,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self, seed: Option<u64>) -> Result<()> {
        let mut grid = Grid::new(self.adjustments.recipes(&self.recipe, seed)?);
        for axis in &self.vary {
            grid = grid.vary_assignment(axis)?;
        }
        if self.topics.topics {
            return self.score_topics(&Vec::from_iter(grid), seed.unwrap_or(0));
        }
        self.models
            .check_guidelines(self.model.iter().chain(&self.second.second_opinion))?;
        let open = |name| {
            self.second
                .open(&self.models, Some(name), &self.input.labels)
        };
        let model = self.model.as_ref().map(open).transpose()?;
        let corpus = self
            .input
            .corpus(&self.file, model.as_ref().map_or(&[], Classifier::labels))?;
        let read_test = |file: &PathBuf| self.input.corpus(file, &corpus.spellings());
        let test = self.test.as_ref().map(read_test).transpose()?;
        let tested = test.as_ref().unwrap_or(&corpus);
        let mut inputs = [
            corpus.table().inputs(),
            tested.table().inputs(),
            self.model.as_slice(),
            &self.second.files(&self.models),
        ]
        .concat();
        inputs.extend(self.recipe.iter().map(PathBuf::from));
        for recipe in grid.clone() {
            inputs.extend(recipe.files().cloned());
        }
        check_outputs(self.predictions.iter().chain(&self.report), &inputs)?;

        let comparison = match &model {
            Some(model) => model.evaluate(&corpus)?,
            None => self.compare(grid, &corpus, test.as_ref(), seed.unwrap_or(0))?,
        };
        let is_new = |note: &&Note| !matches!(note, Note::Reading(_));
        ui::notes(comparison.notes.iter().filter(is_new));
        for result in &comparison.results {
            ui::notes(
                result
                    .notes
                    .iter()
                    .map(|note| format!("{}: {note}", result.recipe)),
            );
        }
        if let Some(output) = &self.predictions {
            ui::guarded(comparison.write_predictions(tested, output)?);
        }
        if let Some(output) = &self.report {
            let mut page = comparison.page().source(&tested.table().place().name);
            if let Some(model) = &model {
                page = page.strongest_terms(model.labels(), &model.strongest_terms(TERMS_SHOWN));
            }
            mashair::corpus::write_atomically(output, page.html().as_bytes())?;
            ui::note(format_args!("wrote {}", output.display()));
        }
        Ok(match if self.json { Format::Json } else { self.format } {
            Format::Table => ui::print(Text(&comparison)),
            Format::Markdown => ui::print(Markdown(&comparison)),
            Format::Csv => ui::print(scores(&comparison).csv()?),
            Format::Json => ui::print_json(&comparison),
        }?)
    }

    fn score_topics(&self, recipes: &[Recipe], seed: u64) -> Result<()> {
        let read = |file: &PathBuf| self.topics.read(file, &self.input).map(|(rows, _)| rows);
        let (rows, test) = (read(&self.file)?, self.test.as_ref().map(read).transpose()?);
        let comparison = ui::with_progress("evaluating", |bar| match (&self.model, test) {
            (Some(model), _) => Topics::open(model)?.evaluate(&rows),
            (None, Some(test)) => rows.test(recipes, &test, bar),
            (None, None) => rows.cross_validate(recipes, &self.division().seed(seed), bar),
        })?;
        Ok(if self.json {
            ui::print_json(&comparison)
        } else {
            ui::print(comparison)
        }?)
    }

    fn compare(
        &self,
        grid: Grid,
        corpus: &Corpus,
        test: Option<&Corpus>,
        seed: u64,
    ) -> Result<Comparison> {
        for recipe in grid.clone() {
            crate::runtime::fetch_base(&recipe)?;
        }
        let opinion = self.second.opinion(&self.models, corpus.classes())?;
        Ok(ui::with_progress("evaluating", |bar| {
            let mut experiment = Experiment::new(grid).progress(bar);
            if let Some(folder) = &self.checkpoints {
                experiment = experiment.checkpoints(folder);
            }
            if let Some(opinion) = opinion {
                experiment = experiment.second_opinion(opinion);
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

//! A file a command.

mod agreement;
mod analyze;
mod annotate;
#[cfg(feature = "llm")]
mod cache;
mod clean;
mod datasets;
mod evaluate;
mod explore;
#[cfg(feature = "encoder")]
mod export;
mod inspect;
mod predict;
mod recipe;
mod satisfaction;
mod train;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give each row a label, with the built-in model or your own
    Predict(predict::Args),
    /// Fit a recipe to labelled rows and save the model
    Train(train::Args),
    /// Compare recipes on the same folds, or score a saved model
    Evaluate(evaluate::Args),
    /// Filter and sample a raw collection, and take personal data out of it
    Clean(clean::Args),
    /// Make a workbook in which raters label texts
    Annotate(annotate::Args),
    /// Measure how far raters agree, and write their majority labels
    Agreement(agreement::Args),
    /// Describe a corpus: labels, lengths, frequent words and copies
    Explore(explore::Args),
    /// Give the satisfied share of each group, and what it complains of
    Satisfaction(satisfaction::Args),
    /// Turn each line of text into a line of tokens
    Analyze(analyze::Args),
    /// Show a model's labels and its strongest terms
    Inspect(inspect::Args),
    /// Write a model's encoder as a folder that transformers loads
    #[cfg(feature = "encoder")]
    Export(export::Args),
    /// Print a recipe's settings as TOML, to edit and reuse
    Recipe(recipe::Args),
    /// List the public corpora that can be read by name, or fetch some
    #[command(subcommand)]
    Datasets(datasets::Action),
    /// Show where chat models' answers are kept, or clear them
    #[cfg(feature = "llm")]
    Cache(cache::Args),
}

impl Command {
    pub fn run(self, seed: Option<u64>) -> anyhow::Result<()> {
        match self {
            Self::Predict(args) => args.run(),
            Self::Train(args) => args.run(seed),
            Self::Evaluate(args) => args.run(seed),
            Self::Clean(args) => args.run(seed),
            Self::Annotate(args) => args.run(seed),
            Self::Agreement(args) => args.run(),
            Self::Explore(args) => args.run(),
            Self::Satisfaction(args) => args.run(),
            Self::Analyze(args) => args.run(),
            Self::Inspect(args) => args.run(),
            #[cfg(feature = "encoder")]
            Self::Export(args) => args.run(),
            Self::Recipe(args) => args.run(seed),
            Self::Datasets(action) => action.run(),
            #[cfg(feature = "llm")]
            Self::Cache(args) => args.run(),
        }
    }
}

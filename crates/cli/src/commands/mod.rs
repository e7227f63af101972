//! A file a command.

mod analyze;
mod evaluate;
mod inspect;
mod predict;
mod recipe;
mod train;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give each row a label, with the built-in model or your own
    Predict(predict::Args),
    /// Fit a recipe to labelled rows and save the model
    Train(train::Args),
    /// Compare recipes on the same folds, or score a saved model
    Evaluate(evaluate::Args),
    /// Turn each line of text into a line of tokens
    Analyze(analyze::Args),
    /// Show a model's labels and its strongest terms
    Inspect(inspect::Args),
    /// Print a recipe's settings as TOML, to edit and reuse
    Recipe(recipe::Args),
}

impl Command {
    pub fn run(self, seed: Option<u64>) -> anyhow::Result<()> {
        match self {
            Self::Predict(args) => args.run(),
            Self::Train(args) => args.run(seed),
            Self::Evaluate(args) => args.run(seed),
            Self::Analyze(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Recipe(args) => args.run(seed),
        }
    }
}

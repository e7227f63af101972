use std::path::PathBuf;

use mashair::workflow::check_model_destination;

use crate::input::InputArgs;
use crate::recipes::{RecipeArgs, recipe_help};
use crate::ui;

#[derive(clap::Args)]
pub struct Args {
    /// Labelled texts
    file: PathBuf,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[arg(long, default_value = "default", help = recipe_help())]
    recipe: String,
    #[command(flatten)]
    adjustments: RecipeArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self, seed: Option<u64>) -> anyhow::Result<()> {
        let recipe = self
            .adjustments
            .recipes(std::slice::from_ref(&self.recipe), seed)?
            .remove(0);
        anyhow::ensure!(
            self.output != *"builtin",
            "`--model builtin` means the built-in model, so choose another name"
        );
        let corpus = self.input.corpus(&self.file, &[])?;
        let mut inputs = corpus.table().inputs().to_vec();
        inputs.extend(recipe.files().map(Into::into).chain([self.recipe.into()]));
        check_model_destination(&self.output, &inputs)?;
        let model = ui::with_progress("training", |bar| recipe.fit_with_progress(&corpus, bar))?;
        ui::notes(model.notes());
        model.save(&self.output)?;
        ui::note(format_args!("saved {}", self.output.display()));
        Ok(())
    }
}

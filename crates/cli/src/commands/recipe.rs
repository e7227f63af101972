use crate::recipes::{RecipeArgs, recipe_help};
use crate::ui;

#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = "default", help = recipe_help())]
    recipe: String,
    #[command(flatten)]
    adjustments: RecipeArgs,
}

impl Args {
    pub fn run(self, seed: Option<u64>) -> anyhow::Result<()> {
        let recipe = self.adjustments.recipes(&[self.recipe], seed)?.remove(0);
        Ok(ui::print(recipe.to_toml()?)?)
    }
}

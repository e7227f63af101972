//! The options that adjust a recipe.

use anyhow::{Result, ensure};
use clap::Args;
use mashair::Recipe;
use mashair::eval::Resampling;

pub fn recipe_help() -> String {
    format!("A TOML file, or one of {}", Recipe::NAMES.join(", "))
}

#[derive(Args)]
pub struct RecipeArgs {
    /// Change one setting to a TOML value, as in analyzer.stemmer=khoja
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Choose among values inside the training rows, as in features.ngrams.min_df=1,2,5
    #[arg(long, value_name = "KEY=A,B")]
    search: Vec<String>,
    /// Even out the training rows' classes with SMOTE
    #[arg(long)]
    smote: bool,
    /// Train a network for exactly this many epochs on all the training rows, or an encoder for at most this many
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
}

impl RecipeArgs {
    pub fn recipes(&self, names: &[String], seed: Option<u64>) -> Result<Vec<Recipe>> {
        let recipes = names
            .iter()
            .map(|name| self.adjust(Recipe::resolve(name)?, seed));
        let recipes = recipes.collect::<Result<Vec<_>>>()?;
        let Some(epochs) = self.epochs else {
            return Ok(recipes);
        };
        ensure!(
            recipes.iter().any(|r| r.is_network() || r.base().is_some()),
            "--epochs needs a neural recipe, such as scm"
        );
        Ok(recipes
            .into_iter()
            .map(|r| r.with_epochs(epochs).unwrap_or(r))
            .collect())
    }

    fn adjust(&self, mut recipe: Recipe, seed: Option<u64>) -> Result<Recipe> {
        recipe.seed = seed.unwrap_or(recipe.seed);
        recipe.runtime = crate::runtime::get();
        if self.smote {
            recipe.resampling = Some(Resampling::default());
        }
        for argument in &self.set {
            recipe = recipe.with_assignment(argument)?;
        }
        for argument in &self.search {
            recipe = recipe.with_search(argument)?;
        }
        recipe.validate()?;
        Ok(recipe)
    }
}

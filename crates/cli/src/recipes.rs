//! The options that adjust a recipe.

use anyhow::{Result, bail, ensure};
use clap::Args;
use mashair::Recipe;
use mashair::eval::Resampling;
use serde::de::DeserializeOwned;
use serde_json::Value;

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
    /// Train a network for exactly this many epochs on all the training rows
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
}

fn parse<T: DeserializeOwned>(text: &str) -> Option<T> {
    let as_toml = || T::deserialize(toml::de::ValueDeserializer::parse(text).ok()?).ok();
    serde_json::from_str(text).ok().or_else(as_toml)
}

/// A TOML or JSON value, or else a bare word.
fn value(text: &str) -> Value {
    parse(text.trim()).unwrap_or_else(|| text.trim().into())
}

fn key_and_rest(argument: &str) -> Result<(&str, &str)> {
    match argument.split_once('=') {
        Some((key, rest)) => Ok((key.trim(), rest)),
        None => bail!("expected KEY=VALUE, not {argument:?}"),
    }
}

/// Parses `KEY=A,B`, where a value may itself be a list such as `[1,2]`.
pub fn key_and_values(argument: &str) -> Result<(&str, Vec<Value>)> {
    let (key, rest) = key_and_rest(argument)?;
    let listed = parse(&format!("[{rest}]"));
    Ok((
        key,
        listed.unwrap_or_else(|| rest.split(',').map(value).collect()),
    ))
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
            recipes.iter().any(Recipe::is_network),
            "--epochs needs a neural recipe, such as scm"
        );
        Ok(recipes
            .into_iter()
            .map(|r| r.with_epochs(epochs).unwrap_or(r))
            .collect())
    }

    fn adjust(&self, mut recipe: Recipe, seed: Option<u64>) -> Result<Recipe> {
        recipe.seed = seed.unwrap_or(recipe.seed);
        if self.smote {
            recipe.resampling = Some(Resampling::default());
        }
        for argument in &self.set {
            let (key, text) = key_and_rest(argument)?;
            recipe = recipe.with(key, value(text))?;
        }
        for argument in &self.search {
            let (key, values) = key_and_values(argument)?;
            recipe.search.insert(key.to_owned(), values);
        }
        recipe.validate()?;
        Ok(recipe)
    }
}

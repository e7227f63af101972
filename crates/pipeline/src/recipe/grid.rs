use serde::Serialize;

use crate::{Error, Recipe, Result};

/// The most recipes that varying keys may make.
const LARGEST_GRID: usize = 10_000;

/// Every combination of some choices, as recipes for one [`Experiment`](crate::Experiment).
///
/// ```
/// use mashair_pipeline::{Grid, Recipe};
///
/// let grid = Grid::new([Recipe::named("svm")?, Recipe::named("nb")?])
///     .vary_key("analyzer.stemmer", ["none", "light10", "khoja"])?;
/// let names: Vec<String> = grid.into_iter().map(|recipe| recipe.name).collect();
/// assert_eq!((names.len(), names[1].as_str()), (6, "svm / stemmer=light10"));
/// # Ok::<(), mashair_pipeline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Grid(Vec<Recipe>);

impl Grid {
    /// The first axis: whole recipes.
    pub fn new(recipes: impl IntoIterator<Item = Recipe>) -> Self {
        Self(recipes.into_iter().collect())
    }

    /// Adds an axis of named choices, which `apply` writes into a recipe.
    #[must_use]
    pub fn vary<T: Clone>(self, choices: &[(&str, T)], apply: impl Fn(&mut Recipe, T)) -> Self {
        let vary = |recipe: &Recipe, (label, choice): &(&str, T)| {
            let mut varied = recipe.clone().called(format!("{} / {label}", recipe.name));
            apply(&mut varied, choice.clone());
            varied
        };
        let recipes = self.0.iter();
        Self::new(recipes.flat_map(|recipe| choices.iter().map(|choice| vary(recipe, choice))))
    }

    /// Adds an axis of values for a dotted key, as [`Recipe::with`] takes them. The grid may
    /// hold up to 10,000 recipes.
    pub fn vary_key(
        self,
        key: &str,
        values: impl IntoIterator<Item = impl Serialize>,
    ) -> Result<Self> {
        let values = values.into_iter().map(serde_json::to_value);
        let values = (values.collect::<Result<Vec<_>, _>>()).map_err(|e| Error::recipe(key, e))?;
        if values.is_empty() || self.0.len() * values.len() > LARGEST_GRID {
            let problem = format!("a grid needs from 1 to {LARGEST_GRID} combinations");
            return Err(Error::recipe(key, problem));
        }
        let short_key = key.rsplit('.').next().unwrap_or(key);
        let mut varied = Vec::new();
        for recipe in &self.0 {
            for value in &values {
                let label = value.as_str().map_or_else(|| value.to_string(), Into::into);
                let name = format!("{} / {short_key}={label}", recipe.name);
                varied.push(recipe.with(key, value)?.called(name));
            }
        }
        Ok(Self(varied))
    }
}

impl IntoIterator for Grid {
    type Item = Recipe;
    type IntoIter = std::vec::IntoIter<Recipe>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

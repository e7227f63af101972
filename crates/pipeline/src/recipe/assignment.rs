//! Settings as people type them on one line: `key=value` and `key=a,b`.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Grid, Recipe, Result};

fn parse<T: DeserializeOwned>(text: &str) -> Option<T> {
    let as_toml = || T::deserialize(toml::de::ValueDeserializer::parse(text).ok()?).ok();
    serde_json::from_str(text).ok().or_else(as_toml)
}

/// A TOML or JSON value, or else a bare word.
fn value(text: &str) -> Value {
    parse(text.trim()).unwrap_or_else(|| text.trim().into())
}

fn key_and_rest(assignment: &str) -> Result<(&str, &str)> {
    let parts = assignment.split_once('=');
    let (key, rest) = parts.ok_or_else(|| Error::recipe(assignment, "expected KEY=VALUE"))?;
    Ok((key.trim(), rest))
}

/// A value may itself be a list such as `[1,2]`.
fn key_and_values(assignment: &str) -> Result<(&str, Vec<Value>)> {
    let (key, rest) = key_and_rest(assignment)?;
    let bare_words = || rest.split(',').map(value).collect();
    Ok((key, parse(&format!("[{rest}]")).unwrap_or_else(bare_words)))
}

impl Recipe {
    /// [`Recipe::with`], from `KEY=VALUE`, where the value is TOML or a bare word.
    pub fn with_assignment(&self, assignment: &str) -> Result<Self> {
        let (key, text) = key_and_rest(assignment)?;
        self.with(key, value(text))
    }

    /// The same recipe with `KEY=A,B` added to its [`search`](Self::search).
    pub fn with_search(&self, assignment: &str) -> Result<Self> {
        let ((key, values), mut recipe) = (key_and_values(assignment)?, self.clone());
        recipe.search.insert(key.to_owned(), values);
        Ok(recipe)
    }
}

impl Grid {
    /// [`Grid::vary_key`], from `KEY=A,B`.
    pub fn vary_assignment(self, assignment: &str) -> Result<Self> {
        let (key, values) = key_and_values(assignment)?;
        self.vary_key(key, values)
    }
}

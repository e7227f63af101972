//! Recipes as TOML. A file, like a single setting, is laid over a recipe that is already whole.

use std::path::Path;

use arabic_text::{AnalyzerConfig, Preset};
use mashair_classical::Learner;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::backend::hub_name;
use crate::error::in_file;
use crate::{Error, Recipe, Result};

/// Deeper than any key of a recipe.
const DEEPEST_KEY: usize = 16;

impl Recipe {
    /// A named recipe, or else the TOML file at that path.
    pub fn resolve(name_or_path: &str) -> Result<Self> {
        let path = Path::new(name_or_path);
        if Self::NAMES.contains(&name_or_path) || !(path.exists() || path.extension().is_some()) {
            Self::named(name_or_path)
        } else {
            Self::read(path)
        }
    }

    /// Reads a TOML file. The recipe is named after the file unless it has a `name`, and the
    /// files that it names are relative to it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        in_file(path, || {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let mut recipe = Self::parse(&std::fs::read_to_string(path)?, &name)?;
            let vectors = recipe
                .features
                .vectors
                .iter_mut()
                .map(|file| &mut file.path);
            let lexicons = [&mut recipe.lexicon, &mut recipe.add_lexicon.file];
            for named in vectors.chain(lexicons.into_iter().flatten()) {
                *named = path.with_file_name("").join(&named);
            }
            match recipe.base().filter(|base| hub_name(base).is_none()) {
                Some(base) => recipe.with("model.base", path.with_file_name("").join(base)),
                None => Ok(recipe),
            }
        })
    }

    /// Parses TOML. Keys that it leaves out come from the named recipe in its `base`; without
    /// one, from the recipe named like its `model.kind`, or else from `svm`.
    ///
    /// ```
    /// let recipe = mashair_pipeline::Recipe::from_toml("analyzer.stemmer = 'light10'\nmodel.c = 2")?;
    /// assert_eq!(recipe.analyzer.stemmer, arabic_text::Stemmer::Light10);
    /// # Ok::<(), mashair_pipeline::Error>(())
    /// ```
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::parse(text, "custom")
    }

    fn parse(text: &str, name: &str) -> Result<Self> {
        let mut keys: Map<String, Value> = toml::from_str(text).map_err(Box::new)?;
        let base = match keys.remove("base") {
            Some(Value::String(base)) => Self::named(&base)?,
            Some(_) => return Err(Error::recipe("base", "must be the name of a recipe")),
            None => Self::usual_base(keys.get("model"))?,
        };
        if let Some(search) = keys.get_mut("search") {
            let mut dotted = Map::new();
            flatten(String::new(), search.take(), &mut dotted);
            *search = dotted.into();
        }
        let recipe = base.called(name).overlaid(keys.into())?;
        recipe.candidates()?.iter().try_for_each(Self::validate)?;
        Ok(recipe)
    }

    /// What a file with this `model` table and no `base` is laid over.
    fn usual_base(model: Option<&Value>) -> Result<Self> {
        let kind = model.and_then(|model| model["kind"].as_str());
        Self::named(
            kind.filter(|kind| Self::NAMES.contains(kind))
                .unwrap_or("svm"),
        )
    }

    /// Every setting, as TOML that [`Recipe::from_toml`] reads back.
    pub fn to_toml(&self) -> Result<String> {
        let as_json =
            |recipe: &Self| serde_json::to_value(recipe).map_err(|cause| Error::recipe("", cause));
        let mut document = as_json(self)?;
        if let Ok(base) = Self::usual_base(document.get("model")) {
            switch_off(&mut document, &as_json(&base)?);
        }
        fit_for_toml(&mut document);
        let mut table =
            toml::Table::try_from(document).map_err(|cause| Error::recipe("", cause))?;
        if !self.model.reads_tokens() {
            table.remove("features");
        }
        if !self.uses_analyzer() {
            table.remove("analyzer");
        }
        Ok(table.to_string())
    }

    /// The same recipe with one dotted key changed, as a line of TOML would change it.
    ///
    /// ```
    /// let recipe = mashair_pipeline::Recipe::named("svm")?.with("features.ngrams.min_df", 2)?;
    /// assert!(recipe.features.ngrams.iter().all(|block| block.min_df == 2));
    /// # Ok::<(), mashair_pipeline::Error>(())
    /// ```
    pub fn with(&self, key: &str, value: impl Serialize) -> Result<Self> {
        let value = serde_json::to_value(value).map_err(|cause| Error::recipe(key, cause))?;
        let parts = key.rsplitn(DEEPEST_KEY, '.');
        self.overlaid(parts.fold(value, |inner, part| json!({ part: inner })))
    }

    fn overlaid(&self, mut changes: Value) -> Result<Self> {
        let mut base = self.clone();
        let analyzer = changes.get_mut("analyzer").and_then(Value::as_object_mut);
        if let Some(preset) = analyzer.and_then(|analyzer| analyzer.remove("preset")) {
            let preset = preset.as_str().unwrap_or_default().parse::<Preset>();
            let preset = preset.map_err(|cause| Error::recipe("analyzer.preset", cause))?;
            base.analyzer = AnalyzerConfig::preset(preset).drop_markup();
        }
        // Naming stop lists asks for their removal, though most recipes keep stop words.
        if changes.pointer("/analyzer/stop_words/lists").is_some() {
            base.analyzer.stop_words.remove = true;
        }
        // A method of the user's own cannot be read back, so another stands in for it.
        let kept = changes.get("model").is_none().then(|| base.model.clone());
        if kept.is_some() {
            base.model = Learner::Svm(Default::default()).into();
        }
        let mut document = serde_json::to_value(base).map_err(|cause| Error::recipe("", cause))?;
        overlay(&mut document, changes, "")?;
        let mut recipe: Self = serde_path_to_error::deserialize(document)
            .map_err(|error| Error::recipe(error.path().to_string(), error.inner()))?;
        recipe.model = kept.unwrap_or(recipe.model);
        recipe.runtime = self.runtime;
        Ok(recipe)
    }
}

/// Puts `false` for each part that `value` lacks, and that a reader would take from `base`.
fn switch_off(value: &mut Value, base: &Value) {
    match value {
        Value::Null if !base.is_null() => *value = false.into(),
        Value::Object(table) if table.get("kind") == base.get("kind") => {
            table
                .iter_mut()
                .for_each(|(key, inner)| switch_off(inner, &base[key]));
        }
        _ => {}
    }
}

/// TOML has no null, and people wrote 0.1, not the nearest single-precision number.
fn fit_for_toml(value: &mut Value) {
    match value {
        Value::Object(table) => {
            table.retain(|_, value| !value.is_null());
            table.values_mut().for_each(fit_for_toml);
        }
        Value::Array(items) => items.iter_mut().for_each(fit_for_toml),
        Value::Number(number) if number.is_f64() => {
            let wide = number.as_f64().unwrap_or_default();
            if f64::from(wide as f32) == wide {
                *value = (wide as f32).to_string().parse().unwrap_or(wide).into();
            }
        }
        _ => {}
    }
}

fn join(path: &str, key: &str) -> String {
    format!("{path}.{key}").trim_start_matches('.').to_owned()
}

fn flatten(path: String, value: Value, dotted: &mut Map<String, Value>) {
    match value {
        Value::Object(table) => {
            for (key, inner) in table {
                flatten(join(&path, &key), inner, dotted);
            }
        }
        leaf => drop(dotted.insert(path, leaf)),
    }
}

fn overlay(base: &mut Value, changes: Value, path: &str) -> Result<()> {
    match (base, changes) {
        // A table of another kind has other keys, so it starts afresh.
        (Value::Object(table), Value::Object(changes))
            if changes
                .get("kind")
                .is_none_or(|kind| table.get("kind") == Some(kind)) =>
        {
            for (key, change) in changes {
                let path = join(path, &key);
                match table.get_mut(&key) {
                    Some(value) => overlay(value, change, &path)?,
                    None => drop(table.insert(key, change)),
                }
            }
        }
        // A number picks one item of a list; any other key goes to all of them.
        (Value::Array(items), Value::Object(changes)) => {
            for (key, change) in changes {
                let Ok(index) = key.parse::<usize>() else {
                    for item in items.iter_mut() {
                        overlay(item, json!({ &key: change }), path)?;
                    }
                    continue;
                };
                let path = join(path, &key);
                let missing = || Error::recipe(&path, "the list has no such item");
                overlay(items.get_mut(index).ok_or_else(missing)?, change, &path)?;
            }
        }
        (base, Value::Bool(false)) if !base.is_boolean() => *base = Value::Null,
        (base, changes) => *base = changes,
    }
    Ok(())
}

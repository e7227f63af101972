//! The keywords that say how a model or a recipe is opened.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use mashair::llm::{Event, Usage};
use mashair::{Classifier, ModelOptions, Recipe, Runtime};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Result, invalid};
use crate::work::Watch;

/// Where a model runs.
#[derive(Deserialize)]
pub struct Placement {
    device: Option<String>,
    precision: Option<String>,
}

impl Placement {
    pub fn runtime(&self) -> Result<Runtime> {
        #[allow(unused_mut, reason = "that depends on the Cargo features")]
        let mut runtime = Runtime::default();
        match self.device.as_deref() {
            None | Some("cpu") => {}
            #[cfg(feature = "neural")]
            Some(name) => runtime.device = choice("device", name)?,
            #[cfg(not(feature = "neural"))]
            Some(_) => Err(invalid("`device` needs a build with networks"))?,
        }
        match self.precision.as_deref() {
            None => {}
            #[cfg(feature = "encoder")]
            Some(name) => runtime.precision = Some(choice("precision", name)?),
            #[cfg(not(feature = "encoder"))]
            Some(_) => Err(invalid("`precision` needs a build with encoders"))?,
        }
        runtime.check()?;
        Ok(runtime)
    }
}

/// Reads keywords from JSON. An error names the one that is wrong.
pub fn keywords<T: DeserializeOwned>(json: &str) -> Result<T> {
    // Python's JSON is well formed, but for an escape that is half of a pair.
    let value: Value = serde_json::from_str(json)
        .map_err(|_| invalid("a keyword holds a lone surrogate, or is nested too deeply"))?;
    let read = serde_path_to_error::deserialize(value);
    Ok(read.map_err(|error| invalid(format_args!("`{}`: {}", error.path(), error.inner())))?)
}

/// The setting that `name` spells, or an error that names its keyword.
pub fn choice<T: DeserializeOwned>(keyword: &str, name: &str) -> Result<T> {
    let chosen = serde_json::from_value(name.into());
    Ok(chosen.map_err(|error| invalid(format_args!("`{keyword}`: {error}")))?)
}

/// The keywords of `Classifier.load`.
#[derive(Deserialize)]
pub struct Opening {
    labels: Option<Vec<String>>,
    llm_url: Option<String>,
    budget: Option<usize>,
    guidelines: Option<String>,
    cache: bool,
    #[serde(flatten)]
    placement: Placement,
}

impl Opening {
    pub fn open(self, name: &Path, meter: Arc<Meter>, watch: &Watch) -> Result<Classifier> {
        let mut options = ModelOptions::default();
        options.labels = self.labels.unwrap_or_default();
        options.runtime = self.placement.runtime()?;
        let chat = &mut options.chat;
        chat.url = self.llm_url.or(chat.url.take());
        chat.budget = self.budget.unwrap_or(chat.budget);
        chat.guidelines = self.guidelines.clone().unwrap_or_default();
        chat.cache.take_if(|_| !self.cache);
        chat.watcher = Some(Arc::new(move |event| meter.hear(event)));
        download(name, watch)?;
        let model = Classifier::open(name, &options)?;
        if self.guidelines.is_some() && !model.is_remote() {
            Err(invalid("`guidelines` are for a chat model, llm:NAME"))?;
        }
        Ok(model)
    }
}

/// Downloads `hf:ORG/NAME` where it can be watched. Opening it would do so unseen.
#[cfg(feature = "encoder")]
fn download(model: &Path, watch: &Watch) -> mashair::Result<()> {
    if let Some(name) = mashair::backend::hub_name(model) {
        let found = mashair::encoder::Hub::from_env().find(name)?;
        found.download(&|done| watch.report(done))?;
    }
    Ok(())
}

#[cfg(not(feature = "encoder"))]
fn download(_: &Path, _: &Watch) -> mashair::Result<()> {
    Ok(())
}

/// The keywords that adjust a recipe.
#[derive(Deserialize)]
pub struct Adjustments {
    settings: Vec<(String, Value)>,
    search: BTreeMap<String, Vec<Value>>,
    seed: Option<u64>,
    #[serde(flatten)]
    placement: Placement,
}

impl Adjustments {
    pub fn recipe(&self, name: &str, watch: &Watch) -> Result<Recipe> {
        let mut recipe = Recipe::resolve(name)?;
        recipe.seed = self.seed.unwrap_or(recipe.seed);
        for (key, value) in &self.settings {
            recipe = recipe.with(key, value)?;
        }
        recipe.search.extend(self.search.clone());
        recipe.runtime = self.placement.runtime()?;
        recipe.validate()?;
        if let Some(base) = recipe.base() {
            download(&base, watch)?;
        }
        Ok(recipe)
    }
}

/// Hears a chat model for all its life, and passes its progress to the work that now uses it.
#[derive(Default)]
pub struct Meter(Mutex<Reading>);

#[derive(Default)]
struct Reading {
    usage: Usage,
    /// The values of `usage.rows` at the start and the end of the texts now being sent.
    sending: (usize, usize),
    watch: Weak<Watch>,
}

impl Meter {
    fn reading(&self) -> std::sync::MutexGuard<'_, Reading> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn usage(&self) -> Usage {
        self.reading().usage
    }

    pub fn report_to(&self, watch: &Arc<Watch>) {
        self.reading().watch = Arc::downgrade(watch);
    }

    fn hear(&self, event: Event) -> ControlFlow<()> {
        let mut now = self.reading();
        match event {
            Event::Sending { rows, .. } => now.sending = (now.usage.rows, now.usage.rows + rows),
            Event::Working(usage) => now.usage = usage,
            _ => {}
        }
        let (start, end) = now.sending;
        let done = now.usage.rows.saturating_sub(start) as f64 / (end - start).max(1) as f64;
        let watch = now.watch.upgrade();
        watch.map_or(ControlFlow::Continue(()), |watch| watch.report(done))
    }
}

//! What to train, as plain data.

mod assignment;
mod document;
mod features;
mod grid;
mod named;
mod stack;

use std::collections::BTreeMap;
use std::path::PathBuf;

use arabic_text::AnalyzerConfig;
pub use features::{Extra, Features, VectorFile};
pub use grid::Grid;
use mashair_eval::Resampling;
use serde::{Deserialize, Serialize};
pub use stack::Stack;

use crate::backend::AnyMethod;
use crate::{Error, LexiconChanges, Result};

/// Every choice between raw text and a prediction.
///
/// Start from [`Recipe::default`], [`Recipe::named`] or [`Recipe::from_toml`], and change fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Recipe {
    /// What results call it.
    pub name: String,
    /// Seeds every random choice of the fit.
    #[serde(default)]
    pub seed: u64,
    /// A polarity lexicon to use in place of the built-in one.
    pub lexicon: Option<PathBuf>,
    /// Entries that are added to the lexicon, and override its own.
    #[serde(default, skip_serializing_if = "LexiconChanges::is_empty")]
    pub add_lexicon: LexiconChanges,
    /// Text to tokens, for a model that [reads tokens](crate::backend::Method::reads_tokens) and
    /// for the lexicon.
    #[serde(default = "named::usual_analyzer")]
    pub analyzer: AnalyzerConfig,
    /// Tokens to numbers; empty for a model that reads raw text.
    #[serde(default)]
    pub features: Features,
    /// Evens out the classes of the training rows.
    pub resampling: Option<Resampling>,
    /// What is learned.
    pub model: AnyMethod,
    /// Calibrates the scores and adds outside evidence.
    pub stack: Option<Stack>,
    /// Values to try for dotted keys such as `model.c`. The combination with the best macro F1
    /// over three folds of the training rows is fitted.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub search: BTreeMap<String, Vec<serde_json::Value>>,
    /// Where a network or an encoder is trained, and then runs.
    #[serde(skip)]
    pub runtime: crate::Runtime,
}

impl Recipe {
    /// The same recipe under another name.
    #[must_use]
    pub fn called(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// The same recipe with another analyzer.
    #[must_use]
    pub fn with_analyzer(mut self, analyzer: AnalyzerConfig) -> Self {
        self.analyzer = analyzer;
        self
    }

    /// The same recipe, training a network for exactly this many epochs on all the rows, or an
    /// encoder for at most this many. Other models have no epochs, and give `None`.
    pub fn with_epochs(&self, epochs: usize) -> Option<Self> {
        let has_epochs = self.is_network() || self.base().is_some();
        self.with("model.training.epochs", epochs)
            .ok()
            .filter(|_| has_epochs)
    }

    /// Whether its model is a neural network.
    pub fn is_network(&self) -> bool {
        (self.model.settings()).is_some_and(|table| table["kind"] == "network")
    }

    /// The model that an encoder starts from: its `model.base`.
    pub fn base(&self) -> Option<PathBuf> {
        Some(self.model.settings()?["base"].as_str()?.into())
    }

    /// Checks the settings without data, so that a mistake shows before long work.
    pub fn validate(&self) -> Result<()> {
        if self.model.reads_tokens() {
            self.features.validate()?;
        }
        self.runtime.check()?;
        self.model.validate(self)?;
        if let Some((key, reason)) = self.unused_setting() {
            return Err(Error::recipe(key, format!("has no effect, since {reason}")));
        }
        match &self.stack {
            Some(stack) if !(2..=100).contains(&stack.folds) => {
                Err(Error::recipe("stack.folds", "must be from 2 to 100"))
            }
            Some(stack) if !(0.0..=1.0).contains(&stack.conclusion) => {
                Err(Error::recipe("stack.conclusion", "must be from 0 to 1"))
            }
            Some(stack) if stack.builtin && stack.with.is_some() => Err(Error::recipe(
                "stack.with",
                "takes the place of `stack.builtin`, so switch that off",
            )),
            Some(stack) if stack.builtin && !cfg!(feature = "builtin") => {
                let needed_by = "a recipe that stacks on the built-in model, as `default` does,";
                Err(Error::missing_feature("builtin", needed_by))
            }
            _ => self.partner().map(drop),
        }
    }

    /// A setting that was given although the part that would use it is off, and why.
    fn unused_setting(&self) -> Option<(&'static str, &'static str)> {
        let (analyzer, usual) = (&self.analyzer, named::usual_analyzer());
        let (negation, polarity) = (&analyzer.negation, &analyzer.polarity);
        let raw = "the model reads raw text";
        let no_lexicon = "neither `stack.lexicon` nor `features.extra` uses a lexicon";
        let has_roots = |a: &AnalyzerConfig| {
            let lists = [&a.roots, &a.common_roots, &a.rootless_words];
            lists.iter().any(|list| !list.words.is_empty())
        };
        let is_raw = !self.model.reads_tokens();
        let passes_changes_on = self
            .stack
            .as_ref()
            .is_some_and(|s| s.builtin || s.with.is_some());
        let settings = [
            (
                "features",
                raw,
                is_raw && self.features != Features::default(),
            ),
            ("resampling", raw, is_raw && self.resampling.is_some()),
            ("analyzer", raw, !self.uses_analyzer() && *analyzer != usual),
            (
                "lexicon",
                no_lexicon,
                self.lexicon.is_some() && !self.uses_lexicon(),
            ),
            (
                "add_lexicon",
                no_lexicon,
                !(self.add_lexicon.is_empty() || self.uses_lexicon() || passes_changes_on),
            ),
            (
                "analyzer.negation",
                "`analyzer.negation.mark` is off",
                !negation.mark && *negation != usual.negation,
            ),
            (
                "analyzer.polarity",
                "`analyzer.polarity.replace` is off",
                !polarity.replace && *polarity != usual.polarity,
            ),
            (
                "analyzer.roots",
                "the stemmer is not Khoja",
                analyzer.stemmer != arabic_text::Stemmer::Khoja && has_roots(analyzer),
            ),
        ];
        let mut unused = settings.into_iter().filter(|&(.., is_unused)| is_unused);
        unused.next().map(|(key, reason, _)| (key, reason))
    }

    /// The files that fitting reads besides the corpus.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let vectors = self.features.vectors.iter().map(|vectors| &vectors.path);
        vectors.chain(&self.lexicon).chain(&self.add_lexicon.file)
    }

    /// The recipes that [`Recipe::search`] chooses among; itself if there is no search.
    pub(crate) fn candidates(&self) -> Result<Vec<Self>> {
        let mut fixed = self.clone();
        let search = std::mem::take(&mut fixed.search);
        let mut grid = Grid::new([fixed]);
        for (key, values) in search {
            if key.starts_with("search") {
                return Err(Error::recipe("search", "cannot vary itself"));
            }
            grid = grid.vary_key(&key, values)?;
        }
        Ok(grid.into_iter().collect())
    }

    /// The recipe that [`Stack::with`] names.
    pub(crate) fn partner(&self) -> Result<Option<Self>> {
        let Some(name) = self.stack.as_ref().and_then(|stack| stack.with.as_ref()) else {
            return Ok(None);
        };
        let mut partner = Self::named(name)?;
        (partner.seed, partner.runtime) = (self.seed, self.runtime);
        partner.add_lexicon = self.add_lexicon.clone();
        match partner.stack.as_ref().and_then(|stack| stack.with.as_ref()) {
            Some(_) => Err(Error::recipe(
                "stack.with",
                "is itself stacked with another",
            )),
            None => Ok(Some(partner)),
        }
    }

    pub(crate) fn uses_analyzer(&self) -> bool {
        self.model.reads_tokens() || self.uses_lexicon()
    }

    pub(crate) fn shares_lexicon_with(&self, other: &Self) -> bool {
        (&self.lexicon, &self.add_lexicon) == (&other.lexicon, &other.add_lexicon)
    }

    /// Whether the built-in model says which texts are unreadable, and its own n-grams, which may
    /// be few, can only save one from that.
    pub(crate) fn defers_on_reading(&self) -> bool {
        self.uses_builtin() && self.features.least_known == 0.0
    }

    pub(crate) fn least_known(&self) -> f32 {
        const AS_BUILTIN: f32 = 0.42;
        [self.features.least_known, AS_BUILTIN][usize::from(self.defers_on_reading())]
    }

    pub(crate) fn uses_builtin(&self) -> bool {
        self.stack.as_ref().is_some_and(|stack| stack.builtin)
    }

    pub(crate) fn uses_lexicon(&self) -> bool {
        self.features.extra.contains(&Extra::Lexicon)
            || self.stack.as_ref().is_some_and(|stack| stack.lexicon)
    }

    /// Whether both make the same matrix of the same rows.
    pub(crate) fn shares_features_with(&self, other: &Self) -> bool {
        let (mine, theirs) = (&self.features, &other.features);
        self.analyzer == other.analyzer
            && self.shares_lexicon_with(other)
            && (&mine.ngrams, &mine.extra) == (&theirs.ngrams, &theirs.extra)
            && (&mine.vectors, self.least_known()) == (&theirs.vectors, other.least_known())
    }
}

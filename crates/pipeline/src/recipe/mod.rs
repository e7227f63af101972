//! What to train, as plain data.

mod document;
mod features;
mod grid;
mod method;
mod named;

use std::collections::BTreeMap;
use std::path::PathBuf;

use arabic_text::AnalyzerConfig;
pub use features::{Extra, Features, VectorFile};
pub use grid::Grid;
use mashair_corpus::Corpus;
use mashair_eval::Resampling;
pub use method::{Method, Stack};
use serde::{Deserialize, Serialize};

use crate::progress::SILENT;
use crate::{Classifier, Error, Evaluation, Experiment, Folds, Progress, Result, train};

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
    /// Text to tokens.
    pub analyzer: AnalyzerConfig,
    /// Tokens to numbers.
    pub features: Features,
    /// Evens out the classes of the training rows.
    pub resampling: Option<Resampling>,
    /// Numbers to scores.
    pub model: Method,
    /// Calibrates the scores and adds outside evidence.
    pub stack: Option<Stack>,
    /// Values to try for dotted keys such as `model.c`. The combination with the best macro F1
    /// over three folds of the training rows is fitted.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub search: BTreeMap<String, Vec<serde_json::Value>>,
}

impl Recipe {
    /// Trains on every row of `corpus`.
    pub fn fit(&self, corpus: &Corpus) -> Result<Classifier> {
        self.fit_with_progress(corpus, SILENT)
    }

    /// [`Recipe::fit`], reporting to a callback that can cancel it.
    pub fn fit_with_progress(&self, corpus: &Corpus, progress: Progress) -> Result<Classifier> {
        train::fit_all_rows(self, corpus, progress)
    }

    /// Fits anew for every fold and scores the rows held out. To compare recipes, use an
    /// [`Experiment`].
    pub fn cross_validate(&self, corpus: &Corpus, folds: &Folds) -> Result<Evaluation> {
        let mut comparison = Experiment::new([self.clone()]).cross_validate(corpus, folds)?;
        Ok(comparison.results.remove(0))
    }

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

    /// The same recipe, training a network for exactly this many epochs on all the rows. Other
    /// models have no epochs, and give `None`.
    pub fn with_epochs(&self, epochs: usize) -> Option<Self> {
        self.with("model.training.epochs", epochs)
            .ok()
            .filter(|_| self.is_network())
    }

    /// Whether its model is a neural network.
    pub fn is_network(&self) -> bool {
        !matches!(self.model, Method::Blend { .. } | Method::Classical(_))
    }

    /// Checks the settings without data, so that a mistake shows before long work.
    pub fn validate(&self) -> Result<()> {
        self.features.validate()?;
        self.model.validate(self)?;
        match &self.stack {
            Some(stack) if !(2..=100).contains(&stack.folds) => {
                Err(Error::recipe("stack.folds", "must be from 2 to 100"))
            }
            Some(stack) if stack.builtin && !cfg!(feature = "builtin") => {
                Err(Error::MissingFeature {
                    feature: "builtin",
                    needed_by: "a recipe that stacks on the built-in model, as `default` does,",
                })
            }
            _ => Ok(()),
        }
    }

    /// The files that fitting reads besides the corpus.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let vectors = self.features.vectors.iter().map(|vectors| &vectors.path);
        vectors.chain(&self.lexicon)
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
        (&self.analyzer, &self.lexicon) == (&other.analyzer, &other.lexicon)
            && (&mine.ngrams, &mine.extra) == (&theirs.ngrams, &theirs.extra)
            && mine.vectors == theirs.vectors
    }
}

//! The recipes that have names.

use arabic_text::{AnalyzerConfig, MessageConfig};
use mashair_classical::{BayesSettings, BayesVariant, Learner, LogisticSettings, SvmSettings};
use mashair_features::{Criterion, Ngrams, Selection, Weighting};

use crate::backend::{Blend, Method};
use crate::{Error, Features, Recipe, Result, Stack};

pub(super) fn usual_analyzer() -> AnalyzerConfig {
    AnalyzerConfig::default().keep_stop_words().drop_markup()
}

fn words_and_chars() -> Features {
    Features::ngrams([Ngrams::words(1, 2), Ngrams::chars(2, 5)])
}

fn complement_bayes() -> Learner {
    let mut settings = BayesSettings::default();
    (settings.variant, settings.alpha) = (BayesVariant::Complement, 0.3);
    Learner::Bayes(settings)
}

impl Default for Recipe {
    /// A blend of the SVM and complement Bayes over words and characters, stacked with the polarity lexicon and
    /// the built-in model. Fitting it needs the Cargo feature `builtin`.
    fn default() -> Self {
        let svm = SvmSettings {
            c: 0.4,
            // A blend gains nothing from the last digits of a member's objective.
            tolerance: 0.05,
            ..SvmSettings::default()
        };
        let members = vec![Learner::Svm(svm), complement_bayes()];
        let stack = Stack {
            lexicon: true,
            builtin: true,
            ..Stack::default()
        };
        let mut features = words_and_chars();
        features.ngrams[0].scale = 0.7;
        let analyzer = AnalyzerConfig {
            message: MessageConfig::all(),
            ..usual_analyzer().keep_punctuation().mark_negation(true)
        };
        Self {
            analyzer,
            stack: Some(stack),
            ..Self::new("default", features, Blend { members })
        }
    }
}

impl Recipe {
    /// The names that [`Recipe::named`] knows.
    pub const NAMES: &[&str] = &[
        "default",
        "svm",
        "logistic",
        "nb",
        "maxent",
        "forest",
        "kernel-svm",
        "dense-logistic",
        "gaussian-bayes",
        "knn",
        "tree",
        "scm",
        "cnn",
        "lstm",
        "rnn",
        "cnn-lstm",
        "cnn-chars",
        "encoder",
    ];

    /// A recipe with the default analyzer, less its removal of stop words.
    pub fn new(name: impl Into<String>, features: Features, model: impl Method) -> Self {
        Self {
            name: name.into(),
            seed: 0,
            lexicon: None,
            add_lexicon: Default::default(),
            analyzer: usual_analyzer(),
            features,
            resampling: None,
            model: model.into(),
            stack: None,
            search: Default::default(),
            runtime: Default::default(),
        }
    }

    /// A recipe for a method that reads raw text, such as one of your own.
    pub fn of(name: impl Into<String>, model: impl Method) -> Self {
        Self::new(name, Features::default(), model)
    }

    /// One of [`Recipe::NAMES`].
    pub fn named(name: &str) -> Result<Self> {
        let words = |weighting| Features::ngrams([Ngrams::default().weighted(weighting)]);
        let with_default_settings = || {
            serde_json::from_value(serde_json::json!({ "kind": name }))
                .map_err(|cause| Error::recipe("model", cause))
        };
        let (features, learner) = match name {
            "default" => return Ok(Self::default()),
            "svm" => {
                let settings = SvmSettings {
                    c: 0.5,
                    ..SvmSettings::default()
                };
                (words_and_chars(), Learner::Svm(settings))
            }
            "logistic" => {
                let mut settings = LogisticSettings::default();
                settings.c = 10.0;
                (words_and_chars(), Learner::Logistic(settings))
            }
            "nb" => (words_and_chars(), complement_bayes()),
            "maxent" => (words(Weighting::Presence), with_default_settings()?),
            "forest" => (words(Weighting::TfIdf), with_default_settings()?),
            "kernel-svm" | "dense-logistic" | "gaussian-bayes" | "knn" | "tree" => {
                let select = Some(Selection {
                    by: Criterion::ChiSquared,
                    keep: 1_000,
                });
                let features = Features {
                    select,
                    ..words_and_chars()
                };
                (features, with_default_settings()?)
            }
            #[cfg(feature = "encoder")]
            "encoder" => return Ok(crate::backend::encoder::named()),
            #[cfg(not(feature = "encoder"))]
            "encoder" => return Err(Error::missing_feature("encoder", "the recipe `encoder`")),
            _ if Self::NAMES.contains(&name) => return network(name),
            _ => return Err(Error::UnknownRecipe(name.to_owned())),
        };
        Ok(Self::new(name, features, learner))
    }
}

#[cfg(feature = "neural")]
use crate::backend::network::named as network;

#[cfg(not(feature = "neural"))]
fn network(_: &str) -> Result<Recipe> {
    Err(Error::missing_feature("neural", "a neural recipe"))
}

//! The settings of each way to fit a model, and the fitting itself.

mod bayes;
mod bayes_svm;
mod class_weights;
mod logistic;
mod svm;

use serde::{Deserialize, Serialize};

pub use bayes::{BayesSettings, BayesVariant};
pub use bayes_svm::BayesSvmSettings;
pub use class_weights::ClassWeights;
pub use logistic::{LogisticSettings, Multiclass};
pub use svm::{SvmLoss, SvmSettings};

use crate::dataset::Training;
use crate::progress::report;
use crate::{Dataset, Model, Progress, Result, Warning};

/// A way to fit a model, with its settings. In TOML or JSON, `kind` names the variant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Learner {
    /// A linear support vector machine.
    Svm(SvmSettings),
    /// An SVM on features scaled by naive Bayes.
    BayesSvm(BayesSvmSettings),
    /// Logistic regression.
    Logistic(LogisticSettings),
    /// Multinomial, Bernoulli or complement naive Bayes.
    Bayes(BayesSettings),
}

/// A model, and what its user should know about the fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Fitted {
    /// The model.
    pub model: Model,
    /// Usually empty.
    pub warnings: Vec<Warning>,
}

impl From<Model> for Fitted {
    fn from(model: Model) -> Self {
        Self {
            model,
            warnings: Vec::new(),
        }
    }
}

impl Default for Learner {
    fn default() -> Self {
        Self::Svm(SvmSettings::default())
    }
}

impl Learner {
    /// Checks the settings without any data, so that a mistake shows before long work.
    ///
    /// # Errors
    /// If a setting is out of range, or this build cannot fit the learner.
    pub fn validate(&self) -> Result<()> {
        match self {
            Self::Svm(settings) => settings.solver().validate(),
            Self::BayesSvm(settings) => settings.validate(),
            Self::Logistic(settings) => settings.solver().validate(),
            Self::Bayes(settings) => settings.validate(),
        }
    }

    /// Fits a model. The same data and seed give the same model on any number of threads.
    ///
    /// # Errors
    /// If the settings or data are unusable, the fit is too large, or `progress` cancels it.
    pub fn fit(&self, data: &Dataset, seed: u64, progress: Progress) -> Result<Fitted> {
        self.validate()?;
        let training = Training::new(data)?;
        report(progress, 0.0)?;
        self.fit_checked(&training, seed, progress)
    }

    fn fit_checked(&self, training: &Training, seed: u64, progress: Progress) -> Result<Fitted> {
        let fitted = match self {
            Self::Svm(settings) => settings.solver().fit(training, seed, progress)?,
            Self::BayesSvm(settings) => settings.fit(training, seed, progress)?,
            Self::Logistic(settings) => settings.solver().fit(training, seed, progress)?,
            Self::Bayes(settings) => Model::Linear(settings.fit(training)?).into(),
        };
        report(progress, 1.0)?;
        Ok(fitted)
    }
}

//! The settings of each way to fit a model, and the fitting itself.

mod bayes;
mod bayes_svm;
mod dense;
mod forest;
mod knn;
mod logistic;
mod maxent;
mod svm;
mod vote;

use mashair_core::progress::{Tasks, report};
use serde::{Deserialize, Serialize};

pub use bayes::{BayesSettings, BayesVariant};
pub use bayes_svm::BayesSvmSettings;
pub use dense::{
    DenseLogisticSettings, GaussianBayesSettings, Impurity, KernelSvmSettings, KnnSettings,
    TreeSettings,
};
pub use forest::{ForestSettings, MaxFeatures};
pub use logistic::{LogisticSettings, Multiclass};
pub use maxent::MaxentSettings;
pub use svm::{SvmLoss, SvmSettings};
pub use vote::VoteSettings;

use crate::dataset::Training;
use crate::{Dataset, Error, Model, Progress, Result, Warning};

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
    /// Maximum entropy by generalised iterative scaling.
    Maxent(MaxentSettings),
    /// A random forest.
    Forest(ForestSettings),
    /// A vote among other learners.
    Vote(VoteSettings),
    /// An SVM with an RBF or polynomial kernel; needs the Cargo feature `dense`.
    KernelSvm(KernelSvmSettings),
    /// Logistic regression by L-BFGS; needs the Cargo feature `dense`.
    DenseLogistic(DenseLogisticSettings),
    /// Gaussian naive Bayes; needs the Cargo feature `dense`.
    GaussianBayes(GaussianBayesSettings),
    /// The k nearest neighbours.
    Knn(KnnSettings),
    /// One decision tree; needs the Cargo feature `dense`.
    Tree(TreeSettings),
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
    /// Its `kind` in TOML or JSON.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Svm(_) => "svm",
            Self::BayesSvm(_) => "bayes-svm",
            Self::Logistic(_) => "logistic",
            Self::Bayes(_) => "bayes",
            Self::Maxent(_) => "maxent",
            Self::Forest(_) => "forest",
            Self::Vote(_) => "vote",
            Self::KernelSvm(_) => "kernel-svm",
            Self::DenseLogistic(_) => "dense-logistic",
            Self::GaussianBayes(_) => "gaussian-bayes",
            Self::Knn(_) => "knn",
            Self::Tree(_) => "tree",
        }
    }

    /// Whether it only ever adds up a row's entries, and so can fit on a factored matrix.
    #[doc(hidden)]
    pub fn reads_factored(&self) -> bool {
        match self {
            Self::Svm(_) | Self::Logistic(_) => true,
            Self::Bayes(settings) => settings.variant != BayesVariant::Bernoulli,
            _ => false,
        }
    }

    fn is_dense(&self) -> bool {
        matches!(
            self,
            Self::KernelSvm(_) | Self::DenseLogistic(_) | Self::GaussianBayes(_) | Self::Tree(_)
        )
    }

    /// Checks the settings without any data, so that a mistake shows before long work.
    ///
    /// # Errors
    /// If a setting is out of range, or this build cannot fit the learner.
    pub fn validate(&self) -> Result<()> {
        if self.is_dense() && !cfg!(feature = "dense") {
            return Err(Error::NeedsDenseFeature {
                learner: self.kind(),
            });
        }
        match self {
            Self::Svm(settings) => settings.solver().validate(),
            Self::BayesSvm(settings) => settings.validate(),
            Self::Logistic(settings) => settings.solver().validate(),
            Self::Bayes(settings) => settings.validate(),
            Self::Maxent(settings) => settings.validate(),
            Self::Forest(settings) => settings.validate(),
            Self::Vote(settings) => settings.validate(),
            Self::KernelSvm(settings) => settings.validate(),
            Self::DenseLogistic(settings) => settings.validate(),
            Self::GaussianBayes(settings) => settings.validate(),
            Self::Knn(settings) => settings.validate(),
            Self::Tree(settings) => settings.validate(),
        }
    }

    /// Fits a model. The same data and seed give the same model on any number of threads.
    ///
    /// # Errors
    /// If the settings or data are unusable, the fit is too large, or `progress` cancels it.
    pub fn fit(&self, data: &Dataset, seed: u64, progress: Progress) -> Result<Fitted> {
        self.validate()?;
        let forward = Tasks::new(progress, 1);
        let progress = &forward.task(0);
        data.checked(|training| {
            report(progress, 0.0)?;
            self.fit_checked(training, seed, progress)
        })
    }

    fn fit_checked(&self, training: &Training, seed: u64, progress: Progress) -> Result<Fitted> {
        if training.factored.is_some() && !self.reads_factored() {
            return Err(Error::Shape("this learner needs a plain matrix".into()));
        }
        let is_weighted = || training.examples.iter().any(|row| row.weight != 1.0);
        if (self.is_dense() || matches!(self, Self::Knn(_))) && is_weighted() {
            return Err(Error::RowWeights {
                learner: self.kind(),
            });
        }
        let fitted = match self {
            Self::Svm(settings) => settings.solver().fit(training, seed, progress)?,
            Self::BayesSvm(settings) => settings.fit(training, seed, progress)?,
            Self::Logistic(settings) => settings.solver().fit(training, seed, progress)?,
            Self::Bayes(settings) => Model::Linear(settings.fit(training)?).into(),
            Self::Maxent(settings) => settings.fit(training, progress)?,
            Self::Forest(settings) => Model::Forest(settings.fit(training, seed, progress)?).into(),
            Self::Vote(settings) => settings.fit(training, seed, progress)?,
            #[cfg(feature = "dense")]
            Self::KernelSvm(settings) => settings.fit(training, progress)?,
            #[cfg(feature = "dense")]
            Self::DenseLogistic(settings) => settings.fit(training, progress)?,
            #[cfg(feature = "dense")]
            Self::GaussianBayes(settings) => Model::GaussianBayes(settings.fit(training)?).into(),
            Self::Knn(settings) => Model::Neighbours(settings.fit(training)?).into(),
            #[cfg(feature = "dense")]
            Self::Tree(settings) => Model::Forest(settings.fit(training)?).into(),
            #[cfg(not(feature = "dense"))]
            _ => {
                return Err(Error::NeedsDenseFeature {
                    learner: self.kind(),
                });
            }
        };
        report(progress, 1.0)?;
        Ok(fitted)
    }
}

use std::path::PathBuf;
use std::sync::Arc;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong between a recipe and a prediction.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name is neither a recipe nor a file.
    #[error("{0:?} is neither a TOML file nor a named recipe ({names})", names = crate::Recipe::NAMES.join(", "))]
    UnknownRecipe(String),
    /// A recipe has an unknown key, or a value that does not fit.
    #[error("recipe key `{key}`: {problem}")]
    Recipe {
        /// The dotted path to the key.
        key: String,
        /// What is wrong there.
        problem: String,
    },
    /// A recipe is not TOML.
    #[error(transparent)]
    Toml(#[from] Box<toml::de::Error>),
    /// The job needs a Cargo feature that this build lacks.
    #[error("{needed_by} needs the Cargo feature `{feature}`, which this build lacks")]
    MissingFeature {
        /// The feature.
        feature: &'static str,
        /// What asked for it.
        needed_by: &'static str,
    },
    /// The training rows, or the labels to choose among, do not make two labels.
    #[error("a classifier needs at least two labels, but there is {}", match .0 { Some(only) => format!("only {only:?}"), None => "none".into() })]
    OneClass(Option<String>),
    /// No feature could be made from the training rows.
    #[error("the training rows hold no usable text under this recipe")]
    NoFeatures,
    /// A model's weights are so large that a text's scores are not numbers.
    #[error("the model's scores overflowed, so its weights are unsound: train it again")]
    Overflow,
    /// A backend failed, such as a device or a server.
    #[error("the model failed: {0}")]
    Backend(Box<dyn std::error::Error + Send + Sync>),
    /// A backend broke its contract.
    #[error("the model gave {0}")]
    BadAnswer(&'static str),
    /// The cause of a failure that several predictions share.
    #[error(transparent)]
    Shared(Arc<Error>),
    /// A threshold of confidence is no probability.
    #[error("a threshold of confidence must be from 0 to 1, not {0}")]
    Threshold(f32),
    /// The share of rows for a second opinion is no fraction.
    #[error("a share must be from 0 to 1, not {0}")]
    Share(f64),
    /// A chat model was to get a second opinion.
    #[error(
        "a chat model gives no confidence, so it has no least sure rows to get a second opinion on"
    )]
    NoConfidence,
    /// The model's backend has nothing that a file could hold.
    #[error("this kind of model cannot be saved")]
    CannotSave,
    /// A model file holds a backend of its author's own.
    #[error(
        "the model has a backend of the kind {0:?}, which only the program that saved it can load"
    )]
    UnknownBackend(String),
    /// A weight for every feature and label would not fit in memory.
    #[error(
        "{features} features by {labels} labels is over the limit of 100 million weights: check the label column, or keep fewer features with `features.ngrams.min_df` or `features.select`"
    )]
    TooManyWeights {
        /// The columns of the matrix.
        features: usize,
        /// The labels.
        labels: usize,
    },
    /// A label is not among a model's.
    #[error("the model does not know the label {label:?}; it knows {known:?}")]
    UnknownLabel {
        /// The label.
        label: String,
        /// The model's labels.
        known: Vec<String>,
    },
    /// The work needs polarities, and these labels need a
    /// [`LabelMap`](mashair_corpus::LabelMap) to be so.
    #[error(
        "{place}: these labels are not positive, negative or neutral:{}",
        crate::polarities::describe(labels)
    )]
    NotPolarities {
        /// Where the rows came from.
        place: mashair_corpus::Place,
        /// The other labels.
        labels: Vec<crate::OtherLabel>,
    },
    /// A row lacks a column that the model uses.
    #[error("the model also uses the column {0:?}, which this row lacks")]
    MissingColumn(String),
    /// A column's cell cannot be made a feature.
    #[error("column {column:?}: {cause}")]
    Column {
        /// The column.
        column: String,
        /// What is wrong with it.
        cause: mashair_features::Error,
    },
    /// No row is left to score.
    #[error("no row is left to score: {0}")]
    NothingToScore(&'static str),
    /// A line of a polarity lexicon is malformed.
    #[error("lexicon line {line}: {problem}")]
    Lexicon {
        /// The line, from 1.
        line: usize,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// A line of a file of keywords is malformed.
    #[error("keywords, line {line}: {problem}")]
    Keywords {
        /// The line, from 1.
        line: usize,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// A model, a column or a file of keywords has no topics.
    #[error("it names no topics")]
    NoTopics,
    /// No column has a usual name for topics.
    #[error("no column is evidently the topics. The columns are {0:?}")]
    NoTopicColumn(Vec<String>),
    /// A column has too many different topics.
    #[error("there are {0} different topics, and the limit is 500: check the column")]
    TooManyTopics(usize),
    /// The bytes are not a whole, unaltered model.
    #[error("not a mashair model, or a damaged one: {0}")]
    DamagedModel(String),
    /// The model comes from a later release.
    #[error("the model has format version {0}, and this release reads up to {newest}: upgrade mashair", newest = crate::FORMAT_VERSION)]
    NewerModel(u64),
    /// Something is wrong with a file.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// From the analyzer.
    #[error(transparent)]
    Text(#[from] arabic_text::Error),
    /// From a corpus or a table.
    #[error(transparent)]
    Corpus(#[from] mashair_corpus::Error),
    /// From making features.
    #[error(transparent)]
    Features(#[from] mashair_features::Error),
    /// From a classical learner.
    #[error(transparent)]
    Classical(mashair_classical::Error),
    /// From splitting, resampling or scoring.
    #[error(transparent)]
    Eval(mashair_eval::Error),
    /// From a chat model.
    #[cfg(feature = "llm")]
    #[error(transparent)]
    Chat(mashair_llm::Error),
    /// A model that has no encoder was asked for it.
    #[error("the model has no encoder: only the recipe `encoder` gives one")]
    NoEncoder,
    /// A checkpoint's labels have no names, so nothing says what they mean.
    #[error(
        "the model calls its labels {0:?}, which says nothing of their meaning: name them under id2label in its config.json"
    )]
    UnnamedLabels(Vec<String>),
    /// From an encoder.
    #[cfg(feature = "encoder")]
    #[error(transparent)]
    Encoder(mashair_encoder::Error),
    /// From a network.
    #[cfg(feature = "neural")]
    #[error(transparent)]
    Neural(mashair_neural::Error),
}

impl Error {
    /// The failure of a backend of your own.
    pub fn backend(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Backend(cause.into())
    }

    /// The chat model's error that this is, or that it shares with other rows.
    #[cfg(feature = "llm")]
    pub fn of_chat(&self) -> Option<&mashair_llm::Error> {
        match self {
            Self::Chat(cause) => Some(cause),
            Self::Shared(cause) => cause.of_chat(),
            _ => None,
        }
    }

    /// Whether a model turned the job down, for its budget, key or name, and did not merely fail
    /// on some rows. No later row will fare better.
    pub fn is_refusal(&self) -> bool {
        #[cfg(feature = "llm")]
        return self.of_chat().is_some_and(mashair_llm::Error::is_refusal);
        #[cfg(not(feature = "llm"))]
        false
    }

    pub(crate) fn missing_feature(feature: &'static str, needed_by: &'static str) -> Self {
        Self::MissingFeature { feature, needed_by }
    }

    pub(crate) fn unshared(error: Arc<Self>) -> Self {
        Arc::try_unwrap(error).unwrap_or_else(Self::Shared)
    }

    pub(crate) fn recipe(key: impl Into<String>, problem: impl ToString) -> Self {
        Self::Recipe {
            key: key.into(),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn damaged(problem: impl ToString) -> Self {
        Self::DamagedModel(problem.to_string())
    }
}

/// Runs `work`, naming `path` in its error.
pub(crate) fn in_file<T>(path: &std::path::Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|cause| Error::File {
        path: path.to_owned(),
        cause: Box::new(cause),
    })
}

impl From<mashair_core::Cancelled> for Error {
    fn from(_: mashair_core::Cancelled) -> Self {
        Self::Cancelled
    }
}

/// Callers see one kind of cancellation, whichever crate noticed it.
macro_rules! from_cancellable {
    ($source:ident, $variant:ident) => {
        impl From<$source::Error> for Error {
            fn from(error: $source::Error) -> Self {
                match error {
                    $source::Error::Cancelled => Self::Cancelled,
                    other => Self::$variant(other),
                }
            }
        }
    };
}

from_cancellable!(mashair_classical, Classical);
#[cfg(feature = "encoder")]
from_cancellable!(mashair_encoder, Encoder);
from_cancellable!(mashair_eval, Eval);
#[cfg(feature = "neural")]
from_cancellable!(mashair_neural, Neural);
#[cfg(feature = "llm")]
from_cancellable!(mashair_llm, Chat);

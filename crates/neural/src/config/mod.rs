//! Settings, as plain serde data.

mod architecture;
mod training;

use std::fmt::Display;
use std::ops::RangeInclusive;

pub use architecture::{Architecture, Cnn, CnnLstm, Lstm, Pooling, Rnn, Scm};
use serde::{Deserialize, Serialize};
pub use training::{Adam, Monitor, Training};

use crate::{Error, Result};

/// A network and how to train it. Keys left out of a TOML table take the defaults of the
/// architecture that it names.
///
/// ```
/// let config: mashair_neural::NetworkConfig = toml::from_str(r#"
///     architecture = { kind = "cnn", filters = 128 }
///     training = { batch_size = 30, optimizer = { learning_rate = 0.0001 } }
/// "#)?;
/// assert_eq!(config.embedding_size, 256);
/// # Ok::<(), toml::de::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Partial")]
#[non_exhaustive]
pub struct NetworkConfig {
    /// The numbers in a word's vector.
    pub embedding_size: usize,
    /// The positions that the network sees. Longer texts lose their end; shorter ones are followed
    /// by zero vectors.
    pub length: usize,
    /// The share of `(row, weight)` pairs left out of each training batch.
    pub embedding_dropout: f64,
    /// The layers above the embedding.
    pub architecture: Architecture,
    /// The trainer's settings.
    pub training: Training,
}

impl NetworkConfig {
    /// The defaults that go with an architecture.
    pub fn new(architecture: Architecture) -> Self {
        let mut training = Training::default();
        if let Architecture::Scm(_) = architecture {
            // SCM starts slowly, and its validation loss turns up well before its accuracy peaks.
            (training.monitor, training.patience) = (Monitor::Accuracy, 5);
        }
        Self {
            embedding_size: match architecture {
                Architecture::Cnn(_) => 256,
                _ => 128,
            },
            length: 50,
            embedding_dropout: 0.0,
            architecture,
            training,
        }
    }

    /// The Sentiment Convolutional Model with MMA pooling: see [`Scm`].
    pub fn scm() -> Self {
        Self::new(Architecture::Scm(Scm::default()))
    }

    /// The multi-width CNN: see [`Cnn`].
    pub fn cnn() -> Self {
        Self::new(Architecture::Cnn(Cnn::default()))
    }

    /// The LSTM: see [`Lstm`].
    pub fn lstm() -> Self {
        Self::new(Architecture::Lstm(Lstm::default()))
    }

    /// The simple recurrent network: see [`Rnn`].
    pub fn rnn() -> Self {
        Self::new(Architecture::Rnn(Rnn::default()))
    }

    /// A convolution under an LSTM: see [`CnnLstm`].
    pub fn cnn_lstm() -> Self {
        Self::new(Architecture::CnnLstm(CnnLstm::default()))
    }

    /// Checks the settings that shape the network. Only `fit` needs the trainer's.
    pub(crate) fn check(&self) -> Result<()> {
        within("embedding_size", self.embedding_size, 1..=4096)?;
        within("length", self.length, 1..=10_000)?;
        share("embedding_dropout", self.embedding_dropout)?;
        self.architecture.check()?;
        let needed = self.architecture.least_length();
        if self.length < needed {
            return Err(Error::TooShort {
                length: self.length,
                needed,
            });
        }
        Ok(())
    }
}

impl Default for NetworkConfig {
    fn default() -> Self {
        Self::scm()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Partial {
    embedding_size: Option<usize>,
    length: Option<usize>,
    embedding_dropout: Option<f64>,
    architecture: Option<Architecture>,
    #[serde(default)]
    training: training::Partial,
}

impl From<Partial> for NetworkConfig {
    fn from(given: Partial) -> Self {
        let base = given.architecture.map_or_else(Self::default, Self::new);
        Self {
            embedding_size: given.embedding_size.unwrap_or(base.embedding_size),
            length: given.length.unwrap_or(base.length),
            embedding_dropout: given.embedding_dropout.unwrap_or(base.embedding_dropout),
            architecture: base.architecture,
            training: given.training.over(base.training),
        }
    }
}

fn require(
    ok: bool,
    name: &'static str,
    value: impl Display,
    expected: impl Display,
) -> Result<()> {
    if ok {
        return Ok(());
    }
    Err(Error::Setting {
        name,
        value: value.to_string(),
        expected: expected.to_string(),
    })
}

pub(crate) fn within<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    let expected = format_args!("from {} to {}", range.start(), range.end());
    require(range.contains(&value), name, &value, expected)
}

fn share(name: &'static str, value: f64) -> Result<()> {
    // Judged as the f32 that the kernels use.
    let ok = (0.0..1.0).contains(&(value as f32));
    require(ok, name, value, "at least 0 and below 1")
}

fn positive(name: &'static str, value: f64) -> Result<()> {
    let ok = value > 0.0 && (value as f32).is_normal();
    require(ok, name, value, "a finite number above 0")
}

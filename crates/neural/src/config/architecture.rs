//! The five architectures and their settings.

use serde::{Deserialize, Serialize};

use super::{require, share, within};
use crate::Result;

/// The layers between the embedding and the class scores, tagged by `kind`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Architecture {
    /// Stacked convolutions and pooling.
    Scm(Scm),
    /// Convolutions of several widths side by side.
    Cnn(Cnn),
    /// Long short-term memory.
    Lstm(Lstm),
    /// A simple recurrent network.
    Rnn(Rnn),
    /// A convolution and pooling under an LSTM.
    CnnLstm(CnnLstm),
}

/// How a window of positions becomes one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pooling {
    /// Mean-max average: half the largest value plus half the mean.
    Mma,
    /// The largest value.
    Max,
    /// The mean.
    Average,
    /// The smallest value.
    Min,
}

impl Pooling {
    /// All four, for comparisons.
    pub const ALL: [Self; 4] = [Self::Mma, Self::Max, Self::Average, Self::Min];
}

/// The Sentiment Convolutional Model of Mhamed et al. (arXiv 2201.12664): convolutions with ReLU,
/// pooling, a dense layer at each position, dropout, batch normalisation, dropout, and flattening.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scm {
    /// The filters of each convolution, first to last.
    pub filters: Vec<usize>,
    /// The positions that each convolution spans.
    pub kernel_size: usize,
    /// The kind of pooling.
    pub pooling: Pooling,
    /// The pooling window, which is also its stride.
    pub pool_size: usize,
    /// The units of the dense layer.
    pub dense_units: usize,
    /// The dropout on each side of the batch normalisation.
    pub dropout: f64,
}

impl Default for Scm {
    fn default() -> Self {
        Self {
            filters: vec![512, 256, 128, 64],
            kernel_size: 3,
            pooling: Pooling::Mma,
            pool_size: 2,
            dense_units: 32,
            dropout: 0.5,
        }
    }
}

/// One convolution of each width, with ReLU, each filter's maximum over the text, and dropout.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Cnn {
    /// The widths.
    pub kernel_sizes: Vec<usize>,
    /// The filters of each width.
    pub filters: usize,
    /// The dropout on the maxima.
    pub dropout: f64,
}

impl Default for Cnn {
    fn default() -> Self {
        Self {
            kernel_sizes: vec![3, 4, 5],
            filters: 512,
            dropout: 0.5,
        }
    }
}

/// An LSTM that skips padding and gives its last state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Lstm {
    /// The size of the state, in each direction.
    pub units: usize,
    /// Whether a second LSTM reads the text backwards.
    pub bidirectional: bool,
    /// The dropout on the inputs, with one mask for a whole text.
    pub dropout: f64,
}

impl Default for Lstm {
    fn default() -> Self {
        Self {
            units: 196,
            bidirectional: false,
            dropout: 0.2,
        }
    }
}

/// A tanh recurrence that skips padding and gives its last state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rnn {
    /// The size of the state, in each direction.
    pub units: usize,
    /// Whether a second recurrence reads the text backwards.
    pub bidirectional: bool,
    /// The dropout on the inputs, with one mask for a whole text.
    pub dropout: f64,
}

impl Default for Rnn {
    fn default() -> Self {
        Self {
            units: 64,
            bidirectional: false,
            dropout: 0.2,
        }
    }
}

/// A convolution with ReLU, pooling, and an LSTM over the windows that start inside the text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CnnLstm {
    /// The convolution's filters.
    pub filters: usize,
    /// The positions that the convolution spans.
    pub kernel_size: usize,
    /// The kind of pooling.
    pub pooling: Pooling,
    /// The pooling window, which is also its stride.
    pub pool_size: usize,
    /// The size of the LSTM's state, in each direction.
    pub units: usize,
    /// Whether a second LSTM reads the text backwards.
    pub bidirectional: bool,
    /// The dropout on the LSTM's inputs, with one mask for a whole text.
    pub dropout: f64,
}

impl Default for CnnLstm {
    fn default() -> Self {
        Self {
            filters: 128,
            kernel_size: 3,
            pooling: Pooling::Max,
            pool_size: 2,
            units: 128,
            bidirectional: false,
            dropout: 0.2,
        }
    }
}

const MOST_CHANNELS: usize = 8192;
const MOST_UNITS: usize = 2048;
const WIDEST_WINDOW: usize = 1000;
const MOST_CONVOLUTIONS: usize = 32;

impl Architecture {
    pub(super) fn check(&self) -> Result<()> {
        let list = |name, values: &[usize], most| {
            let ok = (1..=MOST_CONVOLUTIONS).contains(&values.len());
            let expected = format_args!("a list of 1 to {MOST_CONVOLUTIONS}");
            require(
                ok,
                name,
                format_args!("a list of {}", values.len()),
                expected,
            )?;
            values
                .iter()
                .try_for_each(|&value| within(name, value, 1..=most))
        };
        match self {
            Self::Scm(scm) => {
                list("filters", &scm.filters, MOST_CHANNELS)?;
                within("kernel_size", scm.kernel_size, 1..=WIDEST_WINDOW)?;
                within("pool_size", scm.pool_size, 1..=WIDEST_WINDOW)?;
                within("dense_units", scm.dense_units, 1..=MOST_CHANNELS)?;
                share("dropout", scm.dropout)
            }
            Self::Cnn(cnn) => {
                list("kernel_sizes", &cnn.kernel_sizes, WIDEST_WINDOW)?;
                within("filters", cnn.filters, 1..=MOST_CHANNELS)?;
                share("dropout", cnn.dropout)
            }
            Self::Lstm(Lstm { units, dropout, .. }) | Self::Rnn(Rnn { units, dropout, .. }) => {
                within("units", *units, 1..=MOST_UNITS)?;
                share("dropout", *dropout)
            }
            Self::CnnLstm(both) => {
                within("filters", both.filters, 1..=MOST_CHANNELS)?;
                within("kernel_size", both.kernel_size, 1..=WIDEST_WINDOW)?;
                within("pool_size", both.pool_size, 1..=WIDEST_WINDOW)?;
                within("units", both.units, 1..=MOST_UNITS)?;
                share("dropout", both.dropout)
            }
        }
    }

    /// The least length that leaves a position after every convolution and pooling.
    pub(super) fn least_length(&self) -> usize {
        match self {
            Self::Scm(scm) => scm.filters.len() * (scm.kernel_size - 1) + scm.pool_size,
            Self::Cnn(cnn) => cnn.kernel_sizes.iter().copied().max().unwrap_or(1),
            Self::Lstm(_) | Self::Rnn(_) => 1,
            Self::CnnLstm(both) => both.kernel_size - 1 + both.pool_size,
        }
    }
}

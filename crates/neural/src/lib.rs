//! Small neural text classifiers that train quickly on a CPU: SCM with mean-max (MMA) pooling, a
//! multi-width CNN, LSTM, a simple RNN and CNN-LSTM.
//!
//! Short texts are mostly padding, and a batch repeats its common words. The kernels here compute
//! the padding once a batch and each distinct word once, which gives the same numbers as the padded
//! network for a fraction of the work. They also replace candle's convolution and pooling, whose
//! gradients are wrong for batches and for ties.
//!
//! The crate takes ids, not text, so any tokeniser will do.
//!
//! ```
//! use mashair_neural::{NetworkConfig, Sequences, TrainingSet, no_progress};
//!
//! let mut texts = Sequences::new();
//! for ids in [[0, 1], [0, 2], [3, 1], [3, 2]] {
//!     texts.push_ids(ids);
//! }
//! let mut config = NetworkConfig::lstm();
//! config.training.epochs = Some(20);
//!
//! let set = TrainingSet::new(&texts, &[0, 1, 0, 1], 2, 4);
//! let network = config.fit(&set, 7, &no_progress)?.network;
//!
//! let logits = network.logits(&texts)?;
//! assert!(logits[0] > logits[1] && logits[2] < logits[3]);
//! # Ok::<(), mashair_neural::Error>(())
//! ```
//!
//! [`Pool`] is the pooling layer alone, for your own candle network. [`CandleNetwork`] puts a whole
//! network into a candle graph, on any device.

mod candle;
mod config;
mod device;
mod error;
mod kernel;
mod layers;
mod network;
mod plan;
mod sequences;
mod train;
pub mod tune;

/// For custom ops: loops that use the vector instructions found at run time.
pub mod simd {
    pub use crate::kernel::vector::{exp, vectorised};
}

pub use candle::{CandleNetwork, Pool};
pub use config::{
    Adam, Architecture, Cnn, CnnLstm, Lstm, Monitor, NetworkConfig, Pooling, Rnn, Scm, Training,
};
pub use device::Device;
pub use error::{Error, Result};
pub use layers::Mode;
pub use mashair_core::{ClassWeights, Epoch, Progress, no_progress};
pub use network::{Network, Weight};
pub use sequences::Sequences;
pub use train::{Pretrained, Trained, TrainingSet};
/// The candle whose tensors [`Pool`] and [`CandleNetwork`] take.
pub use {candle_core, candle_nn};

//! From settings to layers, and the name, shape and place of every weight.

use crate::config::within;
use crate::layers::convolution::Convolution;
use crate::layers::dropout::Dropout;
use crate::layers::normalisation::Normalisation;
use crate::layers::recurrent::{Direction, Recurrent};
use crate::layers::{Cell, Layer, Slot, winograd};
use crate::{Architecture, Error, NetworkConfig, Pooling, Result};

/// The most numbers in the weights, or in one batch's activations: 4 GiB of them.
const MOST_NUMBERS: u64 = 1 << 30;

/// A weight's first values, as in Keras.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Start {
    Constant(f32),
    /// Uniform, scaled by this sum of the inputs and outputs.
    Glorot(usize),
    Orthogonal,
    /// Zeros, but ones for the LSTM's forget gate.
    ForgetBias,
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub name: String,
    pub shape: Vec<usize>,
    pub slot: Slot,
    pub start: Start,
}

/// A network without its values. Making one allocates next to nothing.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub config: NetworkConfig,
    pub class_count: usize,
    pub embedding_rows: usize,
    pub layers: Vec<Layer>,
    pub entries: Vec<Entry>,
    pub weight_count: usize,
    /// About how many numbers the layers hold for each position of a text.
    numbers_per_position: usize,
    /// And how many more for each text, however short.
    numbers_per_text: usize,
    /// The shape of a text after the layers so far.
    length: usize,
    channels: usize,
}

impl Plan {
    pub fn new(config: &NetworkConfig, class_count: usize, embedding_rows: usize) -> Result<Self> {
        config.check()?;
        within("class_count", class_count, 1..=65_536)?;
        let mut plan = Self {
            config: config.clone(),
            class_count,
            embedding_rows,
            layers: Vec::new(),
            entries: Vec::new(),
            weight_count: 0,
            numbers_per_position: config.embedding_size,
            numbers_per_text: 0,
            length: config.length,
            channels: config.embedding_size,
        };
        plan.stack(&config.architecture);
        plan.numbers_per_text = plan.channels + 3 * class_count;
        plan.convolve("output", 1, class_count, false);

        let table = (embedding_rows as u64).saturating_mul(config.embedding_size as u64);
        limit(
            "the network's weights",
            table.saturating_add(plan.weight_count as u64),
        )?;
        plan.check_batch(1)?;
        Ok(plan)
    }

    pub fn check_batch(&self, texts: usize) -> Result<()> {
        let positions = texts as u64 * self.config.length as u64;
        let numbers = positions.saturating_mul(self.numbers_per_position as u64);
        limit("one batch, at this `length` and `batch_size`,", numbers)
    }

    /// About how many numbers prediction holds for a text that brings `new_bags` to its batch.
    pub fn numbers_to_predict(&self, positions: usize, new_bags: usize) -> usize {
        let of_positions = match &self.layers[0] {
            // It holds one width's terms at a time, for each distinct bag, and no window.
            Layer::Peaks(convolutions) => {
                let widest = convolutions.iter().map(|c| c.width * c.filters).max();
                new_bags * (self.config.embedding_size + widest.unwrap_or(0)) + 8 * positions
            }
            _ => positions * self.numbers_per_position,
        };
        of_positions + self.numbers_per_text
    }

    fn stack(&mut self, architecture: &Architecture) {
        match architecture {
            Architecture::Scm(scm) => {
                for (index, &filters) in scm.filters.iter().enumerate() {
                    self.convolve(&format!("conv{index}"), scm.kernel_size, filters, true);
                }
                self.pool(scm.pooling, scm.pool_size);
                self.convolve("dense", 1, scm.dense_units, true);
                self.drop_out(scm.dropout, false);
                self.normalise();
                self.drop_out(scm.dropout, false);
                self.layers.push(Layer::Flatten);
                (self.length, self.channels) = (1, self.length * self.channels);
            }
            Architecture::Cnn(cnn) => {
                let widths = cnn.kernel_sizes.iter().enumerate();
                let convolutions = widths
                    .map(|(index, &width)| {
                        self.convolution(&format!("conv{index}"), width, cnn.filters, true)
                    })
                    .collect();
                self.layers.push(Layer::Peaks(convolutions));
                (self.length, self.channels) = (1, cnn.kernel_sizes.len() * cnn.filters);
                self.drop_out(cnn.dropout, false);
            }
            Architecture::Lstm(lstm) => {
                self.recur(Cell::Lstm, lstm.units, lstm.bidirectional, lstm.dropout)
            }
            Architecture::Rnn(rnn) => {
                self.recur(Cell::Simple, rnn.units, rnn.bidirectional, rnn.dropout)
            }
            Architecture::CnnLstm(both) => {
                self.convolve("conv0", both.kernel_size, both.filters, true);
                self.pool(both.pooling, both.pool_size);
                self.recur(Cell::Lstm, both.units, both.bidirectional, both.dropout);
            }
        }
    }

    fn weight(&mut self, layer: &str, part: &str, shape: &[usize], start: Start) -> Slot {
        let len = shape
            .iter()
            .fold(1, |len: usize, &size| len.saturating_mul(size));
        let slot = Slot {
            start: self.weight_count,
            len,
        };
        self.weight_count = self.weight_count.saturating_add(len);
        self.entries.push(Entry {
            name: format!("{layer}.{part}"),
            shape: shape.to_vec(),
            slot,
            start,
        });
        slot
    }

    fn convolution(&mut self, name: &str, width: usize, filters: usize, relu: bool) -> Convolution {
        let fans = Start::Glorot(width * (self.channels + filters));
        self.numbers_per_position += (width + 1) * filters;
        Convolution {
            kernel: self.weight(name, "kernel", &[self.channels, width, filters], fans),
            bias: self.weight(name, "bias", &[filters], Start::Constant(0.0)),
            width,
            filters,
            relu,
        }
    }

    fn convolve(&mut self, name: &str, width: usize, filters: usize, relu: bool) {
        let convolution = self.convolution(name, width, filters, relu);
        // The first layer saves more by multiplying each distinct word once.
        let tiled = !self.layers.is_empty() && winograd::suits(&convolution, self.channels);
        self.layers.push(if tiled {
            Layer::TiledConvolution(convolution)
        } else {
            Layer::Convolution(convolution)
        });
        (self.length, self.channels) = (self.length + 1 - width, filters);
    }

    fn pool(&mut self, pooling: Pooling, window: usize) {
        self.layers.push(Layer::Pool(pooling, window));
        self.length /= window;
    }

    fn drop_out(&mut self, rate: f64, by_text: bool) {
        let stream = self.layers.len() as u64;
        self.layers.push(Layer::Dropout(Dropout {
            rate: rate as f32,
            by_text,
            stream,
        }));
    }

    fn normalise(&mut self) {
        let shape = [self.channels];
        let mut weight = |part, value| self.weight("norm", part, &shape, Start::Constant(value));
        let normalisation = Normalisation {
            scale: weight("scale", 1.0),
            shift: weight("shift", 0.0),
            mean: weight("mean", 0.0),
            variance: weight("variance", 1.0),
        };
        self.layers.push(Layer::Normalisation(normalisation));
    }

    fn recur(&mut self, cell: Cell, units: usize, bidirectional: bool, dropout: f64) {
        self.drop_out(dropout, true);
        let (inputs, columns) = (self.channels, cell.gates() * units);
        let bias = if cell == Cell::Lstm {
            Start::ForgetBias
        } else {
            Start::Constant(0.0)
        };
        let directions: Vec<_> = [("forward", false), ("backward", true)]
            .into_iter()
            .take(1 + usize::from(bidirectional))
            .map(|(name, reversed)| Direction {
                kernel: self.weight(
                    name,
                    "kernel",
                    &[inputs, columns],
                    Start::Glorot(inputs + columns),
                ),
                recurrent: self.weight(name, "recurrent", &[units, columns], Start::Orthogonal),
                bias: self.weight(name, "bias", &[columns], bias),
                reversed,
            })
            .collect();
        self.numbers_per_position += directions.len() * 2 * (columns + units);
        (self.length, self.channels) = (1, directions.len() * units);
        self.layers.push(Layer::Recurrent(Recurrent {
            cell,
            units,
            directions,
        }));
    }
}

fn limit(what: &'static str, count: u64) -> Result<()> {
    if count > MOST_NUMBERS {
        return Err(Error::TooLarge {
            what,
            count,
            limit: MOST_NUMBERS,
        });
    }
    Ok(())
}

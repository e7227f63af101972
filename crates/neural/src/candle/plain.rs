//! Every layer in plain tensor operations over the padded batch: the path for other devices, and
//! the reference that the kernels are tested against.
//!
//! It avoids `conv1d`, whose weight gradient is wrong for a batch; `max`, which gives every tied
//! position the whole gradient; and `relu`, which passes a gradient at zero.

use candle_core::{Result, Tensor};

use crate::Pooling;
use crate::layers::convolution::Convolution;
use crate::layers::embedding::Lookup;
use crate::layers::normalisation::{EPSILON, Normalisation};
use crate::layers::pool::Blend;
use crate::layers::recurrent::{Direction, Recurrent};
use crate::layers::{Cell, Layer, Mode};

/// The mean and the variance that batch normalisation saw, in training.
pub(super) type Statistics = Option<[Tensor; 2]>;

pub(super) fn logits(
    layers: &[Layer],
    lookup: &Lookup,
    table: &Tensor,
    weights: &Tensor,
    mode: Mode,
) -> Result<(Tensor, Statistics)> {
    let (mut batch, mut statistics) = (embed(lookup, table)?, None);
    // How many of each text's positions start inside it.
    let mut sizes: Vec<usize> = (0..lookup.layout.texts())
        .map(|text| lookup.layout.text(text).len())
        .collect();
    for layer in layers {
        let (texts, length, channels) = batch.dims3()?;
        batch = match layer {
            Layer::Convolution(convolution) | Layer::TiledConvolution(convolution) => {
                convolve(&batch, convolution, weights)?
            }
            Layer::Peaks(convolutions) => {
                let peaks = convolutions.iter().map(|convolution| {
                    let windows = convolve(&batch, convolution, weights)?;
                    pool(&windows, Pooling::Max, windows.dim(1)?)
                });
                Tensor::cat(&peaks.collect::<Result<Vec<_>>>()?, 2)?
            }
            Layer::Pool(pooling, window) => {
                sizes
                    .iter_mut()
                    .for_each(|size| *size = size.div_ceil(*window));
                pool(&batch, *pooling, *window)?
            }
            Layer::Dropout(dropout) => match dropout.mask(mode, texts, length, channels) {
                Some(mask) => {
                    let shape = (texts, mask.rows / texts, channels);
                    let mask = Tensor::from_slice(&mask, shape, batch.device())?;
                    batch.broadcast_mul(&mask.to_dtype(batch.dtype())?)?
                }
                None => batch,
            },
            Layer::Normalisation(normalisation) => {
                normalise(&batch, normalisation, weights, mode, &mut statistics)?
            }
            Layer::Flatten => batch.reshape((texts, 1, length * channels))?,
            Layer::Recurrent(layer) => {
                let states = layer
                    .directions
                    .iter()
                    .map(|direction| recur(&batch, &sizes, layer, direction, weights));
                Tensor::cat(&states.collect::<Result<Vec<_>>>()?, 1)?.unsqueeze(1)?
            }
        };
    }
    Ok((batch.squeeze(1)?, statistics))
}

fn embed(lookup: &Lookup, table: &Tensor) -> Result<Tensor> {
    let (layout, device, terms) = (&lookup.layout, table.device(), lookup.terms());
    let mut bags = Tensor::zeros((lookup.bags(), lookup.size), table.dtype(), device)?;
    if !terms.is_empty() {
        let rows = Tensor::from_iter(terms.iter().map(|term| term.row), device)?;
        let owners = Tensor::from_iter(terms.iter().map(|term| term.bag), device)?;
        let scales = Tensor::from_iter(terms.iter().map(|term| term.weight), device)?;
        let scales = scales.to_dtype(table.dtype())?.unsqueeze(1)?;
        bags = bags.index_add(
            &owners,
            &table.index_select(&rows, 0)?.broadcast_mul(&scales)?,
            0,
        )?;
    }
    let positions =
        (0..layout.texts()).flat_map(|text| (0..layout.length).map(move |at| layout.row(text, at)));
    bags.index_select(&Tensor::from_iter(positions, device)?, 0)?
        .reshape((layout.texts(), layout.length, lookup.size))
}

fn convolve(input: &Tensor, convolution: &Convolution, weights: &Tensor) -> Result<Tensor> {
    let (texts, length, channels) = input.dims3()?;
    let Convolution { width, filters, .. } = *convolution;
    let count = length + 1 - width;
    let shifted = (0..width).map(|place| input.narrow(1, place, count));
    let windows = Tensor::stack(&shifted.collect::<Result<Vec<_>>>()?, 3)?;
    let kernel = convolution
        .kernel
        .of_tensor(weights)?
        .reshape((channels * width, filters))?;
    let sums = windows
        .reshape((texts * count, channels * width))?
        .matmul(&kernel)?
        .broadcast_add(&convolution.bias.of_tensor(weights)?)?
        .reshape((texts, count, filters))?;
    if convolution.relu {
        sums.le(0.0)?.where_cond(&sums.zeros_like()?, &sums)
    } else {
        Ok(sums)
    }
}

pub(super) fn pool(input: &Tensor, pooling: Pooling, window: usize) -> Result<Tensor> {
    let (texts, length, channels) = input.dims3()?;
    let count = length / window;
    let windows = input
        .narrow(1, 0, count * window)?
        .reshape((texts, count, window, channels))?;
    let Blend {
        extreme,
        mean,
        sign,
    } = Blend::of(pooling);
    if extreme == 0.0 {
        return windows.mean(2);
    }
    let mut best = windows.get_on_dim(2, 0)?;
    for place in 1..window {
        let next = windows.get_on_dim(2, place)?;
        let better = if sign > 0.0 {
            next.gt(&best)?
        } else {
            next.lt(&best)?
        };
        best = better.maximum(&next.ne(&next)?)?.where_cond(&next, &best)?;
    }
    if mean == 0.0 {
        return Ok(best);
    }
    (best * f64::from(extreme))? + (windows.mean(2)? * f64::from(mean))?
}

fn normalise(
    input: &Tensor,
    layer: &Normalisation,
    weights: &Tensor,
    mode: Mode,
    statistics: &mut Statistics,
) -> Result<Tensor> {
    let rows = input.flatten_to(1)?;
    let (mean, variance) = if mode == Mode::Predict {
        (
            layer.mean.of_tensor(weights)?.detach(),
            layer.variance.of_tensor(weights)?.detach(),
        )
    } else {
        let mean = rows.mean(0)?;
        let variance = rows.broadcast_sub(&mean)?.sqr()?.mean(0)?;
        *statistics = Some([mean.detach(), variance.detach()]);
        (mean, variance)
    };
    input
        .broadcast_sub(&mean)?
        .broadcast_div(&(variance + f64::from(EPSILON))?.sqrt()?)?
        .broadcast_mul(&layer.scale.of_tensor(weights)?)?
        .broadcast_add(&layer.shift.of_tensor(weights)?)
}

/// The last state. At a padded position the state stays as it was.
fn recur(
    input: &Tensor,
    sizes: &[usize],
    layer: &Recurrent,
    direction: &Direction,
    weights: &Tensor,
) -> Result<Tensor> {
    let (texts, length, channels) = input.dims3()?;
    let (units, columns) = (layer.units, layer.cell.gates() * layer.units);
    let kernel = direction
        .kernel
        .of_tensor(weights)?
        .reshape((channels, columns))?;
    let recurrent = direction
        .recurrent
        .of_tensor(weights)?
        .reshape((units, columns))?;
    let bias = direction.bias.of_tensor(weights)?;
    let mut state = Tensor::zeros((texts, units), input.dtype(), input.device())?;
    let mut memory = state.clone();
    for step in 0..length {
        let position = if direction.reversed {
            length - 1 - step
        } else {
            step
        };
        let inside = sizes.iter().map(|&size| u8::from(position < size));
        let inside = Tensor::from_iter(inside, input.device())?
            .unsqueeze(1)?
            .broadcast_as((texts, units))?;
        let terms = input
            .get_on_dim(1, position)?
            .contiguous()?
            .matmul(&kernel)?;
        let sums = (terms + state.matmul(&recurrent)?)?.broadcast_add(&bias)?;
        let next = match layer.cell {
            Cell::Simple => sums.tanh()?,
            Cell::Lstm => {
                let sum = |gate: usize| sums.narrow(1, gate * units, units);
                let sigmoid = |gate: usize| (sum(gate)? * 0.5)?.tanh()?.affine(0.5, 0.5);
                let next = ((sigmoid(1)? * &memory)? + (sigmoid(0)? * sum(2)?.tanh()?)?)?;
                memory = inside.where_cond(&next, &memory)?;
                (sigmoid(3)? * next.tanh()?)?
            }
        };
        state = inside.where_cond(&next, &state)?;
    }
    Ok(state)
}

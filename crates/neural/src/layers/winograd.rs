//! Convolutions of width 3 by Winograd's minimal filtering, with half the multiplications.
//!
//! A convolution is a product of polynomials, so it can be done at a few points and interpolated.
//! A tile of four windows reads six input rows, and takes one matrix product at each of six points
//! instead of twelve products. Tiles start at each text's first position, so the rounding does not
//! depend on the batch.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::Pass;
use super::convolution::{Convolution, undo_relu};
use super::packed::{Layout, PADDING, Packed};
use crate::kernel::{Matrix, for_rows, product, threads_for, transposed, vector};

const WIDTH: usize = 3;
const WINDOWS: usize = 4;
/// The points are 0, 1, -1, 2, -2 and infinity.
const POINTS: usize = WINDOWS + WIDTH - 1;

/// Each point's multiples of a tile's input rows.
const INPUT: [[f32; POINTS]; POINTS] = [
    [4.0, 0.0, -5.0, 0.0, 1.0, 0.0],
    [0.0, -4.0, -4.0, 1.0, 1.0, 0.0],
    [0.0, 4.0, -4.0, -1.0, 1.0, 0.0],
    [0.0, -2.0, -1.0, 2.0, 1.0, 0.0],
    [0.0, 2.0, -1.0, -2.0, 1.0, 0.0],
    [0.0, 4.0, 0.0, -5.0, 0.0, 1.0],
];
/// Each point's multiples of the kernel's three places.
const KERNEL: [[f32; WIDTH]; POINTS] = [
    [1.0 / 4.0, 0.0, 0.0],
    [-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0],
    [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
    [1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0],
    [1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0],
    [0.0, 0.0, 1.0],
];
/// The multiple of each point's product that each window takes.
const OUTPUT: [[f32; WINDOWS]; POINTS] = [
    [1.0, 0.0, 0.0, 0.0],
    [1.0, 1.0, 1.0, 1.0],
    [1.0, -1.0, 1.0, -1.0],
    [1.0, 2.0, 4.0, 8.0],
    [1.0, -2.0, 4.0, -8.0],
    [0.0, 0.0, 0.0, 1.0],
];

/// A kernel at each point, kept by a network whose weights no longer change.
pub(crate) type KernelCache = [OnceLock<Matrix>; POINTS];

/// Whether a layer has enough channels to repay the transforms.
pub(crate) fn suits(layer: &Convolution, channels: usize) -> bool {
    layer.width == WIDTH && channels.min(layer.filters) >= 64
}

/// The tiles of a batch. The first is the padding's, with one window.
struct Tiles {
    /// The [`POINTS`] input rows of each tile.
    taps: Vec<u32>,
    /// The first output row of each tile, and then the number of output rows.
    starts: Vec<usize>,
    /// The tile of each output row.
    owners: Vec<usize>,
}

impl Tiles {
    fn new(input: &Layout, output: &Layout) -> Self {
        let mut tiles = Self {
            taps: vec![PADDING; POINTS],
            starts: vec![0, 1],
            owners: vec![0],
        };
        for text in 0..input.texts() {
            for (index, windows) in output.text(text).chunks(WINDOWS).enumerate() {
                tiles
                    .taps
                    .extend((0..POINTS).map(|tap| input.row(text, index * WINDOWS + tap)));
                tiles
                    .owners
                    .extend(std::iter::repeat_n(tiles.count(), windows.len()));
                tiles.starts.push(tiles.owners.len());
            }
        }
        tiles
    }

    fn count(&self) -> usize {
        self.starts.len() - 1
    }
}

/// The two factors at one point.
struct Factors<'a> {
    input: Matrix,
    kernel: Cow<'a, Matrix>,
}

pub(super) fn forward<'a>(
    layer: &'a Convolution,
    cache: Option<&'a KernelCache>,
    input: Packed,
    pass: &mut Pass<'a>,
) -> Packed {
    let (weights, filters, recording) = (pass.weights, layer.filters, pass.is_recording());
    let layout = input.layout.after_windows(WIDTH, 1);
    let tiles = Tiles::new(&input.layout, &layout);
    let input = &*input.values;
    let (rows, channels) = (input.rows, input.columns);
    let work = tiles.taps.len() * channels * 4;

    let kernel_at = |point: usize| {
        let mut kernel = Matrix::scratch(channels, filters);
        for (channel, places) in layer
            .kernel
            .of(weights)
            .chunks_exact(WIDTH * filters)
            .enumerate()
        {
            vector::combine(
                kernel.row_mut(channel),
                KERNEL[point].into_iter().zip(places.chunks(filters)),
            );
        }
        kernel
    };
    let (products, factors): (Vec<Matrix>, Vec<Option<Factors>>) = each_point(work)
        .map(|point| {
            let mut tiled = Matrix::scratch(tiles.count(), channels);
            for (tile, taps) in tiles.taps.chunks_exact(POINTS).enumerate() {
                let rows = taps.iter().map(|&tap| input.row(tap as usize));
                vector::combine(tiled.row_mut(tile), INPUT[point].into_iter().zip(rows));
            }
            let kernel = match cache {
                Some(cache) => Cow::Borrowed(cache[point].get_or_init(|| kernel_at(point))),
                None => Cow::Owned(kernel_at(point)),
            };
            let mut result = Matrix::scratch(tiles.count(), filters);
            product(&mut result, tiled.view(), kernel.view());
            (
                result,
                recording.then_some(Factors {
                    input: tiled,
                    kernel,
                }),
            )
        })
        .unzip();

    let mut output = Matrix::scratch(tiles.owners.len(), filters);
    for_rows(
        &mut output,
        filters,
        4 * tiles.owners.len() * filters,
        |row, out| {
            let tile = tiles.owners[row];
            let multiples = OUTPUT.iter().map(|point| point[row - tiles.starts[tile]]);
            vector::combine(
                out,
                multiples.zip(products.iter().map(|product| product.row(tile))),
            );
            layer.activate(out, weights);
        },
    );

    let output = Packed::new(output, layout);
    let activations = Rc::clone(&output.values);
    pass.record(move |mut gradient, of_weights| {
        if layer.relu {
            undo_relu(&mut gradient, &activations);
        }
        gradient.add_rows_to(layer.bias.zeroed(of_weights));
        let (of_tiled, of_kernels): (Vec<Matrix>, Vec<Matrix>) = each_point(work)
            .zip(factors)
            .filter_map(|(point, factors)| Some(backward_at(point, factors?, &tiles, &gradient)))
            .unzip();
        for_rows(
            layer.kernel.of_mut(of_weights),
            filters,
            POINTS * channels * filters,
            |row, out| {
                let multiples = KERNEL.iter().map(|point| point[row % WIDTH]);
                vector::combine(
                    out,
                    multiples.zip(of_kernels.iter().map(|kernel| kernel.row(row / WIDTH))),
                );
            },
        );
        Matrix::scatter(rows, channels, &tiles.taps, |tap, sum| {
            let multiples = INPUT.iter().map(|point| point[tap % POINTS]);
            vector::add_combination(
                sum,
                multiples.zip(of_tiled.iter().map(|tiled| tiled.row(tap / POINTS))),
            );
        })
    });
    output
}

/// The gradients of one point's two factors.
fn backward_at(
    point: usize,
    factors: Factors,
    tiles: &Tiles,
    gradient: &Matrix,
) -> (Matrix, Matrix) {
    let Factors { mut input, kernel } = factors;
    let mut of_product = Matrix::scratch(tiles.count(), gradient.columns);
    for (tile, span) in tiles.starts.windows(2).enumerate() {
        let rows = (span[0]..span[1]).map(|row| gradient.row(row));
        vector::combine(
            of_product.row_mut(tile),
            OUTPUT[point].into_iter().zip(rows),
        );
    }
    // Each gradient overwrites its factor, which is already in cache.
    let turned = transposed(&kernel, kernel.columns, kernel.rows);
    let mut kernel = kernel.into_owned();
    product(&mut kernel, input.view().transposed(), of_product.view());
    product(&mut input, of_product.view(), turned.view());
    (input, kernel)
}

fn each_point(work: usize) -> impl IndexedParallelIterator<Item = usize> {
    (0..POINTS)
        .into_par_iter()
        .with_min_len(if threads_for(work) == 1 { POINTS } else { 1 })
}

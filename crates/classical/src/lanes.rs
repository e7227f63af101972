//! The two kernels behind every linear model: a sparse row times a table, and its transpose.
//!
//! A feature's weights for all classes lie side by side, so one cache miss and one vector
//! instruction serve every class. No kernel fuses or reorders its sums by instruction set, so
//! results do not depend on the processor.

use std::ops::{Deref, DerefMut};

use mashair_core::in_huge_pages;
use pulp::{Arch, Simd, WithSimd};

use crate::dataset::Row;

/// The most classes that one step of a kernel handles: a cache line of them.
pub(crate) const MAX_LANES: usize = 16;
const CACHE_LINE: usize = 64;

/// A number for each feature and class, feature-major, which kernels can read in whole vectors.
#[derive(Debug, Clone)]
pub(crate) struct Table {
    /// `start` unused cells, the rows, then zeros that a wide read of the last row runs into.
    cells: Vec<f32>,
    start: usize,
    stride: usize,
    arch: Arch,
}

impl Table {
    /// Zeros, with each row padded and aligned so that it never straddles a cache line.
    pub fn zeros(features: usize, width: usize) -> Self {
        let stride = Self::stride_for(width);
        let mut cells = in_huge_pages(vec![0.0_f32; features * stride + 2 * MAX_LANES]);
        let start = cells.as_ptr().align_offset(CACHE_LINE).min(MAX_LANES);
        cells.truncate(start + features * stride + MAX_LANES);
        Self {
            cells,
            start,
            stride,
            arch: Arch::new(),
        }
    }

    /// The stride that [`Self::zeros`] gives rows of `width`.
    pub fn stride_for(width: usize) -> usize {
        width.next_multiple_of(width.next_power_of_two().min(MAX_LANES))
    }

    /// Rows of exactly `width`, for reading only.
    pub fn packed(mut cells: Vec<f32>, width: usize) -> Self {
        cells.reserve_exact(MAX_LANES);
        cells.extend([0.0; MAX_LANES]);
        Self {
            cells,
            start: 0,
            stride: width,
            arch: Arch::new(),
        }
    }

    /// The distance between two features' rows.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Sets `out[class]` to the sum of `map(value) * table[column][class]`. Columns past the
    /// table count for nothing.
    #[inline]
    pub fn dot(&self, row: Row, map: impl Fn(f32) -> f32 + Copy, out: &mut [f32]) {
        let cells = &self.cells[self.start..];
        // A constant stride turns the address into one instruction.
        match self.stride {
            1 => copy_lanes(dot::<1>(cells, 1, row, map), out),
            2 => copy_lanes(dot::<2>(cells, 2, row, map), out),
            3 => copy_lanes(dot::<4>(cells, 3, row, map), out),
            4 => copy_lanes(dot::<4>(cells, 4, row, map), out),
            stride => self.arch.dispatch(WideDot {
                cells,
                stride,
                row,
                map,
                out,
            }),
        }
    }

    /// Asks for the start of each of `row`'s features to be brought into the cache.
    #[inline]
    pub fn prefetch(&self, row: Row) {
        let start = self.as_ptr();
        for &column in row.columns {
            prefetch_line(start.wrapping_add(column as usize * self.stride).cast());
        }
    }

    /// [`Self::dot`] for a table whose last row belongs to a feature that is always 1.
    pub fn dot_with_bias(&self, row: Row, out: &mut [f32]) {
        self.dot(row, |value| value, out);
        let bias = &self[self.len() - self.stride..];
        out.iter_mut()
            .zip(bias)
            .for_each(|(sum, bias)| *sum += bias);
    }

    /// [`Self::add`] for a table whose last row belongs to a feature that is always 1.
    pub fn add_with_bias(&mut self, row: Row, steps: &[f32]) {
        self.add(row, steps, None);
        let at = self.len() - self.stride;
        self[at..]
            .iter_mut()
            .zip(steps)
            .for_each(|(bias, step)| *bias += step);
    }

    /// Adds `value * steps[class]` to `table[column][class]`, times `scales[column][class]` if
    /// given. `steps` is a whole stride long, and both tables come from [`Self::zeros`].
    #[inline]
    pub fn add(&mut self, row: Row, steps: &[f32], scales: Option<&Self>) {
        let (arch, stride) = (self.arch, self.stride);
        let (cells, scales) = (&mut self[..], scales.map(Deref::deref));
        match stride {
            1 => add::<1>(cells, scales, 1, 0, row, steps),
            2 => add::<2>(cells, scales, 1, 0, row, steps),
            4 => add::<4>(cells, scales, 1, 0, row, steps),
            _ => arch.dispatch(WideAdd {
                cells,
                scales,
                stride,
                row,
                steps,
            }),
        }
    }
}

impl Deref for Table {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.cells[self.start..self.cells.len() - MAX_LANES]
    }
}

impl DerefMut for Table {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        let end = self.cells.len() - MAX_LANES;
        &mut self.cells[self.start..end]
    }
}

/// Asks for `items` to be brought into the cache, without waiting for them.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    let start = items.as_ptr().cast::<i8>();
    for offset in (0..size_of_val(items) + CACHE_LINE - 1).step_by(CACHE_LINE) {
        prefetch_line(start.wrapping_add(offset));
    }
}

#[inline(always)]
fn prefetch_line(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

#[inline(always)]
fn copy_lanes<const LANES: usize>(sums: [f32; LANES], out: &mut [f32]) {
    for (out, sum) in out.iter_mut().zip(sums) {
        *out = sum;
    }
}

#[inline(always)]
fn dot<const LANES: usize>(
    cells: &[f32],
    stride: usize,
    row: Row,
    map: impl Fn(f32) -> f32,
) -> [f32; LANES] {
    let count = row.columns.len().min(row.values.len());
    let (column_fours, last_columns) = row.columns[..count].as_chunks::<4>();
    let (value_fours, last_values) = row.values[..count].as_chunks::<4>();
    // Four running sums, so that an addition does not wait for the one before it.
    let [mut a, mut b, mut c, mut d] = [[0.0; LANES]; 4];
    for (columns, values) in column_fours.iter().zip(value_fours) {
        a = plus(a, cells, stride, columns[0], map(values[0]));
        b = plus(b, cells, stride, columns[1], map(values[1]));
        c = plus(c, cells, stride, columns[2], map(values[2]));
        d = plus(d, cells, stride, columns[3], map(values[3]));
    }
    for (&column, &value) in last_columns.iter().zip(last_values) {
        a = plus(a, cells, stride, column, map(value));
    }
    for lane in 0..LANES {
        a[lane] = (a[lane] + b[lane]) + (c[lane] + d[lane]);
    }
    a
}

#[inline(always)]
fn plus<const LANES: usize>(
    mut sums: [f32; LANES],
    cells: &[f32],
    stride: usize,
    column: u32,
    value: f32,
) -> [f32; LANES] {
    let at = (column as usize).saturating_mul(stride);
    let weights = cells
        .get(at..at.saturating_add(LANES))
        .unwrap_or(&[0.0; MAX_LANES][..LANES]);
    for lane in 0..LANES {
        sums[lane] += value * weights[lane];
    }
    sums
}

/// Updates the `block`th of each feature's `blocks` vectors.
#[inline(always)]
fn add<const LANES: usize>(
    cells: &mut [f32],
    scales: Option<&[f32]>,
    blocks: usize,
    block: usize,
    row: Row,
    steps: &[f32],
) {
    let cells = cells.as_chunks_mut::<LANES>().0;
    let steps = steps.as_chunks::<LANES>().0[block];
    match scales {
        None => {
            for (column, value) in row.entries() {
                let weights = &mut cells[column * blocks + block];
                *weights = std::array::from_fn(|lane| weights[lane] + value * steps[lane]);
            }
        }
        Some(scales) => {
            let scales = scales.as_chunks::<LANES>().0;
            for (column, value) in row.entries() {
                let at = column * blocks + block;
                let (weights, scale) = (cells[at], scales[at]);
                cells[at] =
                    std::array::from_fn(|lane| weights[lane] + value * steps[lane] * scale[lane]);
            }
        }
    }
}

struct WideDot<'a, F> {
    cells: &'a [f32],
    stride: usize,
    row: Row<'a>,
    map: F,
    out: &'a mut [f32],
}

impl<F: Fn(f32) -> f32 + Copy> WithSimd for WideDot<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self {
            cells,
            stride,
            row,
            map,
            out,
        } = self;
        if stride <= 8 {
            return copy_lanes(dot::<8>(cells, stride, row, map), out);
        }
        for (block, out) in out.chunks_mut(MAX_LANES).enumerate() {
            copy_lanes(
                dot::<MAX_LANES>(&cells[block * MAX_LANES..], stride, row, map),
                out,
            );
        }
    }
}

struct WideAdd<'a> {
    cells: &'a mut [f32],
    scales: Option<&'a [f32]>,
    stride: usize,
    row: Row<'a>,
    steps: &'a [f32],
}

impl WithSimd for WideAdd<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self {
            cells,
            scales,
            stride,
            row,
            steps,
        } = self;
        if stride == 8 {
            return add::<8>(cells, scales, 1, 0, row, steps);
        }
        let blocks = stride / MAX_LANES;
        for block in 0..blocks {
            add::<MAX_LANES>(cells, scales, blocks, block, row, steps);
        }
    }
}

//! The operands of a product, laid out in the order that a tile reads them.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use mashair_neural::simd::vectorised;

use super::map_chunks;
use super::tile::{COLUMNS, Format, ROWS};

/// Rows of equal width, which may be a block of a larger matrix.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    values: &'a [f32],
    stride: usize,
    pub count: usize,
    pub width: usize,
}

impl<'a> Rows<'a> {
    pub fn new(values: &'a [f32], width: usize) -> Self {
        Self {
            values,
            stride: width,
            count: values.len() / width,
            width,
        }
    }

    pub fn block(self, rows: &std::ops::Range<usize>, start: usize, width: usize) -> Self {
        Self {
            values: &self.values[rows.start * self.stride + start..],
            count: rows.len(),
            width,
            ..self
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> &'a [f32] {
        &self.values[row * self.stride..][..self.width]
    }

    pub fn iter(self) -> impl Iterator<Item = &'a [f32]> {
        (0..self.count).map(move |row| self.get(row))
    }
}

/// A cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u32; 16]);

/// A matrix as panels of `W` lanes. A lane is a row of the left operand or a column of the right.
pub(crate) struct Panels<const W: usize> {
    lines: Vec<Line>,
    pub(super) format: Format,
    pub(super) lanes: usize,
    /// The words in a lane.
    pub(super) depth: usize,
}

pub(crate) type Left = Panels<ROWS>;
pub(crate) type Right = Panels<COLUMNS>;

impl<const W: usize> Panels<W> {
    /// Runs `fill` on each panel, with the number of its first lane.
    fn build<T: Send>(
        format: Format,
        lanes: usize,
        values: usize,
        fill: impl Fn(usize, &mut [[u32; W]]) -> T + Sync + Send,
    ) -> (Self, Vec<T>) {
        let depth = values.div_ceil(format.per_word());
        let words = lanes.next_multiple_of(W) * depth;
        let mut lines = vec![Line::zeroed(); words.div_ceil(16)];
        let steps = cast_slice_mut(&mut lines)[..words].as_chunks_mut().0;
        let results = map_chunks(steps, depth, lanes * values, |(panel, steps)| {
            fill(panel * W, steps)
        });
        let panels = Self {
            lines,
            format,
            lanes,
            depth,
        };
        (panels, results)
    }

    /// From what `write` makes of each lane, which holds that many `values`.
    pub(super) fn by_lane<T: Send>(
        format: Format,
        lanes: usize,
        values: usize,
        write: impl Fn(usize, &mut [u32]) -> T + Sync + Send,
    ) -> (Self, Vec<T>) {
        let (panels, results) = Self::build(format, lanes, values, |first, steps| {
            let depth = steps.len();
            let (mut words, mut results) = (vec![0; ROWS * depth], Vec::with_capacity(W));
            for start in (0..W.min(lanes - first)).step_by(ROWS) {
                for (lane, words) in (first + start..lanes).zip(words.chunks_exact_mut(depth)) {
                    results.push(write(lane, words));
                }
                interleave(&words, steps, start);
            }
            results
        });
        (panels, results.into_iter().flatten().collect())
    }

    /// Each of the rows is a lane.
    pub fn of_rows(format: Format, rows: Rows) -> Self {
        let write = |lane, words: &mut [u32]| {
            let row = rows.get(lane);
            if format == Format::F32 {
                return words.copy_from_slice(cast_slice(row));
            }
            let halves: &mut [u16] = cast_slice_mut(words);
            vectorised(
                #[inline(always)]
                move || {
                    for (half, &value) in halves.iter_mut().zip(row) {
                        *half = to_bf16(value) as u16;
                    }
                },
            );
        };
        Self::by_lane(format, rows.count, rows.width, write).0
    }

    /// Each column of the rows is a lane.
    pub fn of_columns(format: Format, rows: Rows) -> Self {
        let fill = |first: usize, steps: &mut [[u32; W]]| {
            let width = W.min(rows.width - first);
            vectorised(
                #[inline(always)]
                move || {
                    // A width known when compiling needs no loop.
                    if width == W {
                        copy_columns(format, rows, first, W, steps);
                    } else {
                        copy_columns(format, rows, first, width, steps);
                    }
                },
            );
        };
        Self::build(format, rows.width, rows.count, fill).0
    }

    pub(super) fn panel(&self, index: usize) -> &[[u32; W]] {
        &cast_slice(&self.lines).as_chunks().0[index * self.depth..][..self.depth]
    }
}

/// Makes the rows of `words` the lanes from `start`.
fn interleave<const W: usize>(words: &[u32], steps: &mut [[u32; W]], start: usize) {
    vectorised(
        #[inline(always)]
        move || {
            let depth = steps.len();
            let lanes: [&[u32]; ROWS] = std::array::from_fn(|at| &words[at * depth..][..depth]);
            for (step, out) in steps.iter_mut().enumerate() {
                for (out, lane) in out[start..start + ROWS].iter_mut().zip(lanes) {
                    *out = lane[step];
                }
            }
        },
    );
}

#[inline(always)]
fn copy_columns<const W: usize>(
    format: Format,
    rows: Rows,
    first: usize,
    width: usize,
    steps: &mut [[u32; W]],
) {
    for (step, out) in steps.iter_mut().enumerate() {
        let out = &mut out[..width];
        if format == Format::F32 {
            out.copy_from_slice(cast_slice(&rows.get(step)[first..][..width]));
            continue;
        }
        let low = &rows.get(2 * step)[first..][..width];
        let high = if 2 * step + 1 < rows.count {
            &rows.get(2 * step + 1)[first..][..width]
        } else {
            &[0.0; W][..width]
        };
        for ((out, &low), &high) in out.iter_mut().zip(low).zip(high) {
            *out = to_bf16(low) | to_bf16(high) << 16;
        }
    }
}

/// Rounds to the nearest. `half`'s own has a branch for NaN, which stops vectorisation.
#[inline(always)]
fn to_bf16(value: f32) -> u32 {
    value.to_bits().wrapping_add(0x8000) >> 16
}

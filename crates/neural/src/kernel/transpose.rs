//! Transposing by vector shuffles. gemm and a plain loop both do it one number at a time.

use super::Matrix;
use super::vector::{LANES, vectorised};

/// The transpose of row-major `values`, with its rows filled out with zeros to `width`.
pub(crate) fn transposed(values: &[f32], columns: usize, width: usize) -> Matrix {
    let rows = values.len() / columns;
    let mut out = if width == rows {
        Matrix::scratch(columns, width)
    } else {
        Matrix::zeros(columns, width)
    };
    transpose(values, columns, [rows, columns], &mut out, width);
    out
}

/// Writes the transpose of the first `rows` × `columns` of `from` at the start of `to`. The strides
/// are the distances between their rows.
pub(crate) fn transpose(
    from: &[f32],
    from_stride: usize,
    [rows, columns]: [usize; 2],
    to: &mut [f32],
    to_stride: usize,
) {
    vectorised(
        #[inline(always)]
        move || {
            let (mut tile, mut other) = ([[0.0; LANES]; LANES], [[0.0; LANES]; LANES]);
            for top in (0..rows).step_by(LANES) {
                for left in (0..columns).step_by(LANES) {
                    let (height, width) = (LANES.min(rows - top), LANES.min(columns - left));
                    for (row, line) in tile.iter_mut().enumerate().take(height) {
                        copy(line, &from[(top + row) * from_stride + left..], width);
                    }
                    // A riffle rotates the 8 bits of each number's index by one, so four of them
                    // swap its row and its column.
                    for _ in 0..2 {
                        riffle(tile.as_flattened(), other.as_flattened_mut());
                        riffle(other.as_flattened(), tile.as_flattened_mut());
                    }
                    for (column, line) in tile.iter().enumerate().take(width) {
                        copy(&mut to[(left + column) * to_stride + top..], line, height);
                    }
                }
            }
        },
    );
}

/// Interleaves the two halves of `from`.
#[inline(always)]
fn riffle(from: &[f32], to: &mut [f32]) {
    let (first, second) = from.split_at(from.len() / 2);
    for ((pair, &first), &second) in to.as_chunks_mut().0.iter_mut().zip(first).zip(second) {
        *pair = [first, second];
    }
}

/// A whole line moves as one vector, where a length known only at run time would be a call.
#[inline(always)]
fn copy(to: &mut [f32], from: &[f32], count: usize) {
    if count == LANES {
        to[..LANES].copy_from_slice(&from[..LANES]);
    } else {
        to.iter_mut()
            .zip(from)
            .take(count)
            .for_each(|(to, from)| *to = *from);
    }
}

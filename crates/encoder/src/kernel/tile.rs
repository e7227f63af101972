//! The innermost loop of a product, for each kind of number and instruction set.
//!
//! It is `unsafe` only to call a function compiled for instructions that were found at run time.
#![allow(unsafe_code)]

use bytemuck::{Pod, bytes_of, cast, cast_slice, cast_slice_mut, pod_read_unaligned};
use pulp::{Simd, WithSimd};

/// The rows of a tile. With three vectors of columns, its sums fill 24 of 32 registers.
pub(super) const ROWS: usize = 8;
/// The columns of a tile.
pub(super) const COLUMNS: usize = 48;

pub(super) type Sums = [[f32; COLUMNS]; ROWS];

/// What a word of an operand holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    F32,
    Bf16,
    /// Unsigned on the left and signed on the right. Their sums are exact on every processor.
    Int8,
}

impl Format {
    pub(super) fn per_word(self) -> usize {
        match self {
            Self::F32 => 1,
            Self::Bf16 => 2,
            Self::Int8 => 4,
        }
    }

    /// Whether this processor has vector instructions for it.
    pub fn is_fast(self) -> bool {
        self == Self::F32 || self.vector_kernels().next().is_some()
    }

    /// The best kernel for this processor.
    pub(super) fn kernel(self) -> Kernel {
        self.vector_kernels().next().unwrap_or(self.any_kernel())
    }

    fn any_kernel(self) -> Kernel {
        match self {
            Self::F32 => |tile, sums| pulp::Arch::new().dispatch(Floats(tile, sums)),
            Self::Bf16 => plain_bf16,
            Self::Int8 => plain_int8,
        }
    }

    /// Those that this processor can run, the best first.
    fn vector_kernels(self) -> impl Iterator<Item = Kernel> {
        #[cfg(target_arch = "x86_64")]
        let kernels = x86::kernels(self);
        #[cfg(not(target_arch = "x86_64"))]
        let kernels = [None];
        kernels.into_iter().flatten()
    }
}

pub(super) type Kernel = fn(&Tile, &mut Sums);

/// A panel of each operand.
pub(super) struct Tile<'a> {
    pub left: &'a [[u32; ROWS]],
    pub right: &'a [[u32; COLUMNS]],
    /// The sums that are wanted; the rest may be left as they are.
    pub rows: usize,
    pub columns: usize,
    /// Words to bring into the cache meanwhile, a line at each step. Never read.
    pub ahead: *const u32,
}

/// How to fill a vector with a word, to add the products of two vectors' words to a sum, and to
/// make a sum into floats.
#[derive(Clone, Copy)]
struct Steps<A, B, C> {
    splat: A,
    dot: B,
    floats: C,
}

impl<V: Pod, A, B, C> Steps<A, B, C>
where
    A: Fn(u32) -> V + Copy,
    B: Fn(V, V, V) -> V + Copy,
    C: Fn(V) -> V + Copy,
{
    const LANES: usize = size_of::<V>() / 4;

    fn new(splat: A, dot: B, floats: C) -> Self {
        Self { splat, dot, floats }
    }

    /// Covers the tile with the largest blocks that `registers` hold.
    #[inline(always)]
    fn run(self, registers: usize, tile: &Tile, sums: &mut Sums) {
        if registers >= 32 && tile.rows > ROWS / 2 {
            return self.band::<ROWS>(tile, sums, 0);
        }
        for top in (0..tile.rows).step_by(ROWS / 2) {
            self.band::<{ ROWS / 2 }>(tile, sums, top);
        }
    }

    #[inline(always)]
    fn band<const R: usize>(self, tile: &Tile, sums: &mut Sums, top: usize) {
        for start in (0..tile.columns).step_by(3 * Self::LANES) {
            match (tile.columns - start).div_ceil(Self::LANES) {
                1 => self.block::<R, 1>(tile, sums, top, start),
                2 => self.block::<R, 2>(tile, sums, top, start),
                _ => self.block::<R, 3>(tile, sums, top, start),
            }
        }
    }

    #[inline(always)]
    fn block<const R: usize, const N: usize>(
        self,
        tile: &Tile,
        sums: &mut Sums,
        top: usize,
        start: usize,
    ) {
        let lanes = Self::LANES;
        assert!(top <= ROWS - R && start <= COLUMNS - N * lanes);
        let mut block = [[V::zeroed(); N]; R];
        let mut ahead = tile.ahead;
        for (left, right) in tile.left.iter().zip(tile.right) {
            prefetch(ahead);
            ahead = ahead.wrapping_add(16);
            let right: [V; N] = pod_read_unaligned(cast_slice(&right[start..start + N * lanes]));
            for row in 0..R {
                let left = (self.splat)(left[top + row]);
                for part in 0..N {
                    block[row][part] = (self.dot)(block[row][part], left, right[part]);
                }
            }
        }
        for row in 0..R {
            for part in 0..N {
                let out = &mut sums[top + row][start + part * lanes..][..lanes];
                cast_slice_mut(out).copy_from_slice(bytes_of(&(self.floats)(block[row][part])));
            }
        }
    }
}

#[inline(always)]
pub(super) fn prefetch(_address: *const u32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is harmless.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T1);
    }
}

struct Floats<'a>(&'a Tile<'a>, &'a mut Sums);

impl WithSimd for Floats<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let steps = Steps::new(
            #[inline(always)]
            |word| simd.splat_f32s(f32::from_bits(word)),
            #[inline(always)]
            |sum, left, right| simd.mul_add_e_f32s(left, right, sum),
            |sum| sum,
        );
        steps.run(S::REGISTER_COUNT, self.0, self.1);
    }
}

fn plain_bf16(tile: &Tile, sums: &mut Sums) {
    let (low, high) = (
        |word| f32::from_bits(word << 16),
        |word| f32::from_bits(word & 0xffff_0000),
    );
    let steps = Steps {
        splat: |word| word,
        dot: |sum, left, right| {
            (f32::from_bits(sum) + high(left) * high(right) + low(left) * low(right)).to_bits()
        },
        floats: |sum| sum,
    };
    steps.run(16, tile, sums);
}

fn plain_int8(tile: &Tile, sums: &mut Sums) {
    let steps = Steps {
        splat: u32::cast_signed,
        dot: |sum: i32, left, right| {
            let pairs = cast::<i32, [u8; 4]>(left)
                .into_iter()
                .zip(cast::<i32, [i8; 4]>(right));
            sum + pairs.map(|(a, b)| i32::from(a) * i32::from(b)).sum::<i32>()
        },
        floats: |sum| cast(sum as f32),
    };
    steps.run(16, tile, sums);
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Format, Kernel, Steps, Sums, Tile, cast};

    pub fn kernels(format: Format) -> [Option<Kernel>; 3] {
        macro_rules! with {
            ($kernel:ident, $($feature:tt),+) => {
                ($(is_x86_feature_detected!($feature))&&+)
                    // SAFETY: the features that the kernel enables were just detected.
                    .then_some((|tile, sums| unsafe { $kernel(tile, sums) }) as Kernel)
            };
        }
        match format {
            Format::F32 => [None; 3],
            Format::Bf16 => [with!(bf16, "avx512f", "avx512bf16"), None, None],
            Format::Int8 => [
                with!(wide_vnni, "avx512f", "avx512vnni"),
                with!(vnni, "avx2", "avxvnni"),
                with!(avx2, "avx2"),
            ],
        }
    }

    #[target_feature(enable = "avx512f,avx512bf16")]
    fn bf16(tile: &Tile, sums: &mut Sums) {
        let steps = Steps {
            splat: |word| _mm512_set1_ps(f32::from_bits(word)),
            dot: |sum, left, right| _mm512_dpbf16_ps(sum, cast(left), cast(right)),
            floats: |sum| sum,
        };
        steps.run(32, tile, sums);
    }

    #[target_feature(enable = "avx512f,avx512vnni")]
    fn wide_vnni(tile: &Tile, sums: &mut Sums) {
        let steps = Steps {
            splat: |word: u32| _mm512_set1_epi32(word.cast_signed()),
            dot: |sum, left, right| _mm512_dpbusd_epi32(sum, left, right),
            floats: |sum| cast(_mm512_cvtepi32_ps(sum)),
        };
        steps.run(32, tile, sums);
    }

    #[target_feature(enable = "avx2,avxvnni")]
    fn vnni(tile: &Tile, sums: &mut Sums) {
        let steps = Steps {
            splat: |word: u32| _mm256_set1_epi32(word.cast_signed()),
            dot: |sum, left, right| _mm256_dpbusd_avx_epi32(sum, left, right),
            floats: |sum| cast(_mm256_cvtepi32_ps(sum)),
        };
        steps.run(16, tile, sums);
    }

    /// Widens the even and the odd bytes, since AVX2's own product of bytes saturates.
    #[target_feature(enable = "avx2")]
    fn avx2(tile: &Tile, sums: &mut Sums) {
        let steps = Steps {
            splat: |word: u32| _mm256_set1_epi32(word.cast_signed()),
            dot: |sum, left, right| {
                let even = _mm256_madd_epi16(
                    _mm256_and_si256(left, _mm256_set1_epi16(0xff)),
                    _mm256_srai_epi16(_mm256_slli_epi16(right, 8), 8),
                );
                let odd =
                    _mm256_madd_epi16(_mm256_srli_epi16(left, 8), _mm256_srai_epi16(right, 8));
                _mm256_add_epi32(sum, _mm256_add_epi32(even, odd))
            },
            floats: |sum| cast(_mm256_cvtepi32_ps(sum)),
        };
        steps.run(16, tile, sums);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_have_the_same_exact_sums_with_and_without_vnni() {
        let mut random = fastrand::Rng::with_seed(1);
        // The extremes are what would saturate.
        let mut word = |extreme| {
            if random.bool() {
                extreme
            } else {
                random.u32(..)
            }
        };
        let left = [[0; ROWS]; 77].map(|step| step.map(|_| word(u32::MAX)));
        let right = [[0; COLUMNS]; 77].map(|step| step.map(|_| word(0x8181_8181)));
        for (rows, columns) in [(ROWS, COLUMNS), (3, 17), (5, 1)] {
            let tile = Tile {
                left: &left,
                right: &right,
                rows,
                columns,
                ahead: std::ptr::null(),
            };
            for kernel in Format::Int8.vector_kernels().chain([plain_int8 as Kernel]) {
                let mut sums = [[0.0; COLUMNS]; ROWS];
                kernel(&tile, &mut sums);
                for (row, column) in (0..rows * columns).map(|at| (at / columns, at % columns)) {
                    let left = left.iter().flat_map(|step| step[row].to_le_bytes());
                    let right = right.iter().flat_map(|step| step[column].to_le_bytes());
                    let terms = left.zip(right).map(|(a, b)| a as i32 * b as i8 as i32);
                    assert_eq!(sums[row][column], terms.sum::<i32>() as f32);
                }
            }
        }
    }
}

//! Attention within each text of a batch whose tokens lie end to end, with no padding.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use candle_core::{CpuStorage, CustomOp3, D, Device, Layout, Result, Shape, Tensor};
use candle_nn::ops::{softmax, softmax_last_dim};
use mashair_neural::simd::{exp, vectorised};
use rayon::prelude::*;

use super::{Dropout, Gradients, Products, gradients, rows, with_rows};
use crate::kernel::math::{highest, sum};
use crate::kernel::{Format::F32, Left, Right, Rows, product};

/// The rows that each text has in a matrix.
pub(crate) struct Texts {
    pub spans: Vec<Range<usize>>,
    padding: OnceLock<Padding>,
}

/// How to get to and from texts of equal length.
struct Padding {
    sources: Tensor,
    places: Tensor,
    /// What to add to the scores of each key.
    mask: Tensor,
}

impl Texts {
    pub fn new(lengths: impl IntoIterator<Item = usize>) -> Arc<Self> {
        let mut end = 0;
        let span = |length| {
            end += length;
            end - length..end
        };
        Arc::new(Self {
            spans: lengths.into_iter().map(span).collect(),
            padding: OnceLock::new(),
        })
    }

    fn padding(&self, device: &Device) -> Result<&Padding> {
        if let Some(padding) = self.padding.get() {
            return Ok(padding);
        }
        let longest = self.spans.iter().map(Range::len).max().unwrap_or(0);
        let (mut sources, mut places, mut mask) = (Vec::new(), Vec::new(), Vec::new());
        for span in &self.spans {
            places.extend((sources.len() as u32..).take(span.len()));
            for row in span.start..span.start + longest {
                sources.push(row.min(span.end - 1) as u32);
                mask.push(if row < span.end { 0.0 } else { f32::MIN });
            }
        }
        let padding = Padding {
            sources: Tensor::new(sources, device)?,
            places: Tensor::new(places, device)?,
            mask: Tensor::from_vec(mask, (self.spans.len(), 1, 1, longest), device)?,
        };
        Ok(self.padding.get_or_init(|| padding))
    }
}

pub(crate) struct Attention {
    pub heads: usize,
    /// The rows of the queries, which may be fewer than the keys.
    pub asking: Arc<Texts>,
    pub texts: Arc<Texts>,
    pub dropout: Dropout,
}

impl Attention {
    pub fn forward(self, products: Products, [query, key, value]: [Tensor; 3]) -> Result<Tensor> {
        if products != Products::Plain {
            return query.apply_op3(&key, &value, self);
        }
        let (width, device) = (query.dim(1)?, query.device());
        let (asking, texts) = (self.asking.padding(device)?, self.texts.padding(device)?);
        let size = width / self.heads;
        let by_head = |rows: &Tensor, padding: &Padding| {
            rows.index_select(&padding.sources, 0)?
                .reshape((self.texts.spans.len(), (), self.heads, size))?
                .transpose(1, 2)?
                .contiguous()
        };
        let query = by_head(&(&query / (size as f64).sqrt())?, asking)?;
        let scores = query
            .matmul(&by_head(&key, texts)?.t()?)?
            .broadcast_add(&texts.mask)?;
        // The fused one is faster, but has no gradient.
        let shares = if scores.track_op() {
            softmax(&scores, D::Minus1)?
        } else {
            softmax_last_dim(&scores)?
        };
        self.dropout
            .apply(&shares)?
            .matmul(&by_head(&value, texts)?)?
            .transpose(1, 2)?
            .reshape(((), width))?
            .index_select(&asking.places, 0)
    }

    /// Runs `task` on each head of each text, and joins its results into matrices with the rows of
    /// `shapes`.
    fn for_heads<const N: usize>(
        &self,
        width: usize,
        shapes: [&Texts; N],
        task: impl Fn(Head) -> [Vec<f32>; N] + Sync,
    ) -> [Vec<f32>; N] {
        let size = width / self.heads;
        let head = |number: usize| Head {
            queries: &self.asking.spans[number / self.heads],
            keys: &self.texts.spans[number / self.heads],
            start: number % self.heads * size,
            size,
            dropout: self.dropout,
            number,
        };
        let numbers = (0..self.texts.spans.len() * self.heads).into_par_iter();
        let parts: Vec<_> = numbers.map(|number| task(head(number))).collect();
        std::array::from_fn(|result| {
            let spans = &shapes[result].spans;
            let mut joined = Vec::with_capacity(spans.last().map_or(0, |last| last.end) * width);
            for (span, heads) in spans.iter().zip(parts.chunks(self.heads)) {
                for row in 0..span.len() {
                    for head in heads {
                        joined.extend_from_slice(&head[result][row * size..][..size]);
                    }
                }
            }
            joined
        })
    }
}

/// One head of one text.
struct Head<'a> {
    queries: &'a Range<usize>,
    keys: &'a Range<usize>,
    start: usize,
    size: usize,
    dropout: Dropout,
    number: usize,
}

fn times(left: Left, right: Right) -> Vec<f32> {
    product(&left, &right, |_, _, _| ())
}

impl Head<'_> {
    fn own<'a>(&self, [query, key, value]: [Rows<'a>; 3]) -> [Rows<'a>; 3] {
        [(query, self.queries), (key, self.keys), (value, self.keys)]
            .map(|(all, rows)| all.block(rows, self.start, self.size))
    }

    fn scale(&self) -> f32 {
        1.0 / (self.size as f32).sqrt()
    }

    /// Each query's share of attention for each key.
    fn shares(&self, query: Rows, key: Rows) -> Vec<f32> {
        let mut shares = times(Left::of_rows(F32, query), Right::of_rows(F32, key));
        let scale = self.scale();
        vectorised(
            #[inline(always)]
            || {
                for row in shares.chunks_exact_mut(key.count) {
                    let top = highest([row], |[score]| score);
                    row.iter_mut().for_each(|score| *score -= top);
                }
                // In one long loop, as the rows are shorter than a few vectors.
                for score in &mut shares {
                    *score = exp(*score * scale);
                }
                for row in shares.chunks_exact_mut(key.count) {
                    let factor = 1.0 / sum([row], |[share]| share);
                    row.iter_mut().for_each(|share| *share *= factor);
                }
            },
        );
        shares
    }

    fn mask(&self, shares: &mut [f32]) {
        vectorised(
            #[inline(always)]
            move || self.dropout.mask(self.number << 20, shares),
        );
    }

    fn forward(&self, inputs: [Rows; 3]) -> Vec<f32> {
        let [query, key, value] = self.own(inputs);
        let mut shares = self.shares(query, key);
        self.mask(&mut shares);
        let shares = Left::of_rows(F32, Rows::new(&shares, key.count));
        times(shares, Right::of_columns(F32, value))
    }

    /// The shares are computed again, which costs less than keeping them.
    fn backward(&self, inputs: [Rows; 3], of_output: Rows) -> [Vec<f32>; 3] {
        let [query, key, value] = self.own(inputs);
        let of_output = of_output.block(self.queries, self.start, self.size);
        let mut shares = self.shares(query, key);
        let mut of_scores = times(Left::of_rows(F32, of_output), Right::of_rows(F32, value));
        self.mask(&mut of_scores);
        let (rows, scale) = (of_scores.chunks_exact_mut(key.count), self.scale());
        vectorised(
            #[inline(always)]
            || {
                for (row, shares) in rows.zip(shares.chunks_exact(key.count)) {
                    let mean = sum([row, shares], |[gradient, share]| gradient * share);
                    for (gradient, share) in row.iter_mut().zip(shares) {
                        *gradient = (*gradient - mean) * share * scale;
                    }
                }
            },
        );
        self.mask(&mut shares);
        let (of_scores, shares) = (
            Rows::new(&of_scores, key.count),
            Rows::new(&shares, key.count),
        );
        [
            (Left::of_rows(F32, of_scores), key),
            (Left::of_columns(F32, of_scores), query),
            (Left::of_columns(F32, shares), of_output),
        ]
        .map(|(left, right)| times(left, Right::of_columns(F32, right)))
    }
}

impl CustomOp3 for Attention {
    fn name(&self) -> &'static str {
        "attention"
    }

    fn cpu_fwd(
        &self,
        query: &CpuStorage,
        layout: &Layout,
        key: &CpuStorage,
        key_layout: &Layout,
        value: &CpuStorage,
        value_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let query = rows(query, layout)?;
        let inputs = [query, rows(key, key_layout)?, rows(value, value_layout)?];
        let [output] = self.for_heads(query.width, [&self.asking], |head| [head.forward(inputs)]);
        Ok((CpuStorage::F32(output), layout.shape().clone()))
    }

    fn bwd(
        &self,
        query: &Tensor,
        key: &Tensor,
        value: &Tensor,
        _: &Tensor,
        of_output: &Tensor,
    ) -> Result<Gradients> {
        let shapes = [&*self.asking, &self.texts, &self.texts];
        let backward = |[query, key, value, of_output]: [Rows; 4]| {
            self.for_heads(query.width, shapes, |head| {
                head.backward([query, key, value], of_output)
            })
        };
        let values = with_rows([query, key, value, &of_output.contiguous()?], backward)?;
        gradients([query, key, value], values)
    }
}

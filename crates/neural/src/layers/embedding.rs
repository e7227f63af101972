//! From bags of table rows to vectors, and the sparse gradient back.

use foldhash::HashMap;
use mashair_core::Ends;

use super::Mode;
use super::packed::{Layout, Packed};
use crate::kernel::{Matrix, for_rows, vector};
use crate::{NetworkConfig, Sequences};

/// The distinct bags of a batch, and where each is used. The first is the padding's, and empty.
pub(crate) struct Lookup {
    pub layout: Layout,
    pub size: usize,
    pairs: Vec<(u32, f32)>,
    ends: Ends,
}

/// One table row's part in one bag.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub row: u32,
    pub bag: u32,
    pub weight: f32,
}

impl Lookup {
    pub fn new(config: &NetworkConfig, sequences: &Sequences, texts: &[usize], mode: Mode) -> Self {
        let rate = config.embedding_dropout as f32;
        let mut dropping = match mode {
            Mode::Train { seed } if rate > 0.0 => Some(fastrand::Rng::with_seed(seed)),
            _ => None,
        };
        let mut layout = Layout {
            length: config.length,
            rows: Vec::new(),
            ends: Ends::default(),
        };
        let (mut pairs, mut ends) = (Vec::new(), Ends::from_iter([0]));
        let mut seen = HashMap::default();
        for &text in texts {
            for &id in sequences.text(text, config.length) {
                layout.rows.push(*seen.entry(id).or_insert_with(|| {
                    let bag = sequences.bag(id).iter();
                    match &mut dropping {
                        None => pairs.extend(bag),
                        Some(random) => pairs.extend(
                            bag.filter(|_| random.f32() >= rate)
                                .map(|&(row, weight)| (row, weight / (1.0 - rate))),
                        ),
                    }
                    ends.push(pairs.len());
                    ends.len() as u32 - 1
                }));
            }
            layout.ends.push(layout.rows.len());
        }
        Self {
            layout,
            size: config.embedding_size,
            pairs,
            ends,
        }
    }

    pub fn bags(&self) -> usize {
        self.ends.len()
    }

    pub fn embed(&self, table: &[f32]) -> Packed {
        let size = self.size;
        let mut vectors = Matrix::scratch(self.bags(), size);
        for_rows(
            &mut vectors,
            size,
            2 * self.pairs.len() * size,
            |bag, sum| {
                sum.fill(0.0);
                for &(row, weight) in &self.pairs[self.ends.span(bag)] {
                    vector::add_scaled(sum, &table[row as usize * size..][..size], weight);
                }
            },
        );
        Packed::new(vectors, self.layout.clone())
    }

    /// Every term, ordered by table row.
    pub fn terms(&self) -> Vec<Term> {
        let mut terms = Vec::with_capacity(self.pairs.len());
        for bag in 0..self.bags() {
            let pairs = self.pairs[self.ends.span(bag)].iter();
            terms.extend(pairs.map(|&(row, weight)| Term {
                row,
                bag: bag as u32,
                weight,
            }));
        }
        terms.sort_by_key(|term| term.row);
        terms
    }
}

/// Calls `visit` with each table row that the ordered `terms` name, and that row's gradient.
pub(crate) fn for_row_gradients(
    terms: &[Term],
    of_vectors: &Matrix,
    mut visit: impl FnMut(usize, &[f32]),
) {
    let mut sum = Matrix::scratch(1, of_vectors.columns);
    for uses in terms.chunk_by(|a, b| a.row == b.row) {
        sum.fill(0.0);
        for term in uses {
            vector::add_scaled(&mut sum, of_vectors.row(term.bag as usize), term.weight);
        }
        visit(uses[0].row as usize, &sum);
    }
}

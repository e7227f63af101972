//! The best threshold on one feature, by Gini impurity, from its non-zero values alone.

/// A non-zero value of a row in the node being split.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub value: f32,
    pub class: u32,
    /// How often the bootstrap drew the row, times its weight.
    pub draws: f32,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Split {
    pub feature: u32,
    pub threshold: f32,
    /// Higher is better; the node's weight less its children's weighted impurity.
    purity: f64,
}

/// The search for one node's split, over the features that it is shown.
pub(super) struct Search<'a> {
    class_weights: &'a [f64],
    min_leaf: u32,
    /// The node's draws of each class, and its count of distinct rows.
    totals: Vec<f64>,
    rows: u32,
    /// The draws of each class that a sweep has passed.
    passed: Vec<f64>,
    pub best: Option<Split>,
}

impl<'a> Search<'a> {
    pub fn new(class_weights: &'a [f64], min_leaf: u32) -> Self {
        let zeros = vec![0.0; class_weights.len()];
        Self {
            class_weights,
            min_leaf,
            totals: zeros.clone(),
            rows: 0,
            passed: zeros,
            best: None,
        }
    }

    pub fn start(&mut self, totals: &[f64], rows: usize) {
        self.totals.copy_from_slice(totals);
        (self.rows, self.best) = (rows as u32, None);
    }

    /// Tries every threshold on `feature`, and returns whether it varies within the node.
    pub fn consider(&mut self, feature: u32, entries: &mut [Entry]) -> bool {
        entries.sort_unstable_by_key(|entry| ordered_bits(entry.value));
        let (negative, positive) =
            entries.split_at(entries.partition_point(|entry| entry.value < 0.0));
        // Each sweep runs from an extreme toward the zeros, which are never listed.
        let zero = (entries.len() < self.rows as usize).then_some(0.0);
        if !positive.is_empty() {
            self.sweep(
                feature,
                positive.iter().rev(),
                zero.or(negative.last().map(|entry| entry.value)),
            );
        }
        if !negative.is_empty() {
            self.sweep(feature, negative.iter(), zero);
        }
        entries.first().map(|entry| entry.value) != zero.or(entries.last().map(|entry| entry.value))
    }

    /// Tries a threshold after each of `entries`; `beyond` is the value that follows the last.
    fn sweep<'e>(
        &mut self,
        feature: u32,
        entries: impl Iterator<Item = &'e Entry>,
        beyond: Option<f32>,
    ) {
        self.passed.fill(0.0);
        let mut entries = entries.peekable();
        let mut rows = 0;
        while let Some(entry) = entries.next() {
            self.passed[entry.class as usize] += f64::from(entry.draws);
            rows += 1;
            let Some(next) = entries.peek().map(|next| next.value).or(beyond) else {
                break;
            };
            if next == entry.value || rows.min(self.rows - rows) < self.min_leaf {
                continue;
            }
            let purity = self.purity();
            if self.best.is_none_or(|best| purity > best.purity) {
                self.best = Some(Split {
                    feature,
                    threshold: between(entry.value, next),
                    purity,
                });
            }
        }
    }

    fn purity(&self) -> f64 {
        let (mut sums, mut squares) = ([0.0; 2], [0.0; 2]);
        for ((&passed, &total), weight) in
            self.passed.iter().zip(&self.totals).zip(self.class_weights)
        {
            for (side, draws) in [passed, total - passed].into_iter().enumerate() {
                let mass = weight * draws;
                sums[side] += mass;
                squares[side] += mass * mass;
            }
        }
        squares[0] / sums[0] + squares[1] / sums[1]
    }
}

/// A threshold that parts two values even when they are neighbouring floats.
fn between(a: f32, b: f32) -> f32 {
    let middle = a.midpoint(b);
    if middle < a.max(b) { middle } else { a.min(b) }
}

/// An integer that sorts as the float does, and faster.
fn ordered_bits(value: f32) -> i32 {
    let bits = value.to_bits().cast_signed();
    bits ^ ((bits >> 31) & i32::MAX)
}

//! Fleiss' and Cohen's kappa and Krippendorff's alpha: observed agreement set against chance.

use super::ratings::{Ratings, Votes, count_votes};
use super::summary::{Agreement, Band, CategoryShare, Missing, PairAgreement, Undefined};
use crate::metrics::{mean, ratio};

type Coefficient = Result<f64, Undefined>;

impl Ratings {
    /// Measures agreement. `missing` says how Fleiss' kappa treats items that some rater skipped;
    /// alpha always uses every item with two ratings, and a pair every item that both rated.
    pub fn agreement(&self, missing: Missing) -> Agreement {
        let raters = self.raters().len();
        let needed = if missing == Missing::Complete {
            raters
        } else {
            2
        };
        let mut fleiss = Sums::new(self.categories().len());
        let mut pairable = Sums::new(self.categories().len());
        let mut excluded = Vec::new();
        for (position, item) in self.items().enumerate() {
            let votes = count_votes(item);
            let cast = item.iter().flatten().count();
            if cast >= 2 {
                pairable.add(&votes, cast);
            }
            if cast >= needed {
                fleiss.add(&votes, cast);
            } else {
                excluded.push(position);
            }
        }

        let shares = fleiss.shares(missing);
        let raw_agreement = (fleiss.items > 0).then(|| fleiss.agreement / fleiss.items as f64);
        let kappa = beyond_chance(
            raw_agreement,
            shares.iter().map(|share| share * share).sum(),
        );
        let alpha = pairable.alpha();
        let categories = self.categories().iter().zip(fleiss.counts).zip(shares);
        let pairs: Vec<PairAgreement> = (0..raters)
            .flat_map(|a| (a + 1..raters).map(move |b| self.pair(a, b)))
            .collect();
        Agreement {
            raters: self.raters().to_vec(),
            missing,
            items: fleiss.items,
            excluded,
            fleiss_kappa: kappa.ok(),
            fleiss_undefined: kappa.err(),
            band: kappa.ok().map(Band::of),
            raw_agreement,
            krippendorff_alpha: alpha.ok(),
            alpha_undefined: alpha.err(),
            alpha_items: pairable.items,
            categories: categories
                .map(|((label, ratings), share)| CategoryShare {
                    label: label.clone(),
                    ratings,
                    share,
                })
                .collect(),
            mean_cohen_kappa: mean(pairs.iter().filter_map(|pair| pair.cohen_kappa)),
            pairs,
        }
    }

    fn pair(&self, a: usize, b: usize) -> PairAgreement {
        let mut counts = vec![[0, 0]; self.categories().len()];
        let (mut items, mut agreed) = (0, 0);
        for (first, second) in self.items().filter_map(|item| item[a].zip(item[b])) {
            counts[usize::from(first)][0] += 1;
            counts[usize::from(second)][1] += 1;
            items += 1;
            agreed += usize::from(first == second);
        }
        let raw_agreement = (items > 0).then(|| ratio(agreed, items));
        let both_choose =
            |&[first, second]: &[usize; 2]| ratio(first, items) * ratio(second, items);
        let kappa = beyond_chance(raw_agreement, counts.iter().map(both_choose).sum());
        PairAgreement {
            raters: [a, b].map(|rater| self.raters()[rater].clone()),
            items,
            raw_agreement,
            cohen_kappa: kappa.ok(),
            undefined: kappa.err(),
            band: kappa.ok().map(Band::of),
        }
    }
}

/// The share of the possible agreement beyond chance that was reached.
fn beyond_chance(observed: Option<f64>, chance: f64) -> Coefficient {
    let observed = observed.ok_or(Undefined::NoItems)?;
    // With one category its share is a count over itself, so this comparison is exact.
    if chance >= 1.0 {
        return Err(Undefined::OneCategory);
    }
    Ok((observed - chance) / (1.0 - chance))
}

/// Running sums over items that have at least two ratings.
#[derive(Default)]
struct Sums {
    items: usize,
    ratings: usize,
    /// Each item's share of pairs of ratings that agree.
    agreement: f64,
    /// The same, weighted by the item's ratings: the diagonal of the coincidence matrix.
    coincidences: f64,
    /// The ratings in each category.
    counts: Vec<usize>,
    /// Each category's share of each item's ratings.
    item_shares: Vec<f64>,
}

impl Sums {
    fn new(categories: usize) -> Self {
        Self {
            counts: vec![0; categories],
            item_shares: vec![0.0; categories],
            ..Self::default()
        }
    }

    fn add(&mut self, votes: &[Votes], cast: usize) {
        let mut agreeing_pairs = 0;
        for &Votes { category, count } in votes {
            agreeing_pairs += count * (count - 1);
            self.counts[category] += count;
            self.item_shares[category] += ratio(count, cast);
        }
        self.items += 1;
        self.ratings += cast;
        self.agreement += ratio(agreeing_pairs, cast * (cast - 1));
        self.coincidences += ratio(agreeing_pairs, cast - 1);
    }

    fn shares(&self, missing: Missing) -> Vec<f64> {
        if missing == Missing::PerItem {
            self.item_shares
                .iter()
                .map(|sum| sum / self.items.max(1) as f64)
                .collect()
        } else {
            self.counts
                .iter()
                .map(|&count| ratio(count, self.ratings))
                .collect()
        }
    }

    /// Nominal alpha, whose chance is that of two ratings drawn without replacement.
    fn alpha(&self) -> Coefficient {
        let observed = (self.items > 0).then(|| self.coincidences / self.ratings as f64);
        let drawn_twice = |&count: &usize| {
            ratio(count, self.ratings)
                * ratio(count.saturating_sub(1), self.ratings.saturating_sub(1))
        };
        beyond_chance(observed, self.counts.iter().map(drawn_twice).sum())
    }
}

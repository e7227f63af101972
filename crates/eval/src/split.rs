//! Seeded, stratified splits that keep groups whole.

use fastrand::Rng;
use foldhash::HashSet;
use mashair_core::Dealer;
use serde::Serialize;

use crate::error::{Error, Result, check_limit};
use crate::groups::DenseIds;

const MAX_SPLITS: usize = 100_000;
/// Every split lists every row, so this bounds their memory at 4 GB.
const MAX_LISTED_ROWS: usize = 500_000_000;

/// The rows to fit on and the rows to score.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Split {
    /// The training rows, ascending.
    pub train: Vec<usize>,
    /// The test rows, ascending.
    pub test: Vec<usize>,
}

impl Split {
    /// Counts the test rows whose group is also in training. `groups` has one id a row; a row past
    /// its end is in no group.
    pub fn overlap(&self, groups: &[u32]) -> usize {
        let group = |&row: &usize| groups.get(row);
        let trained: HashSet<&u32> = self.train.iter().filter_map(group).collect();
        self.test
            .iter()
            .filter_map(group)
            .filter(|id| trained.contains(id))
            .count()
    }
}

/// One division into rows to fit on, to tune on and to score.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Holdout {
    /// The training rows, ascending.
    pub train: Vec<usize>,
    /// The validation rows, ascending.
    pub validation: Vec<usize>,
    /// The test rows, ascending.
    pub test: Vec<usize>,
}

/// Divides the rows into `k` folds, each with its share of every class as nearly as the groups
/// allow, and returns the split that tests on each.
///
/// Rows with the same id in `groups` stay in one fold, and no fold is empty. Without groups, the
/// folds differ by at most one row, in total and in each class.
///
/// # Errors
///
/// If `k` is below 2, there are fewer rows or groups than folds, or `groups` is of another length.
pub fn stratified_folds(
    labels: &[u32],
    groups: Option<&[u32]>,
    k: usize,
    seed: u64,
) -> Result<Vec<Split>> {
    repeated_folds(labels, groups, k, 1, seed)
}

/// [`stratified_folds`] drawn `repeats` times, one repeat after another. The first repeat is what
/// [`stratified_folds`] gives for the same seed.
///
/// # Errors
///
/// As [`stratified_folds`]; also if `repeats` is 0, or there would be over 100,000 splits, or
/// splits times rows would pass 500 million.
pub fn repeated_folds(
    labels: &[u32],
    groups: Option<&[u32]>,
    k: usize,
    repeats: usize,
    seed: u64,
) -> Result<Vec<Split>> {
    if k < 2 {
        return Err(Error::setting("the number of folds", "at least 2", k));
    }
    let dealer = dealer(labels, groups, k)?;
    let count = count_splits(k, repeats, labels.len())?;

    let shares = vec![1.0 / k as f64; k];
    let mut rng = Rng::with_seed(seed);
    let mut splits = Vec::with_capacity(count);
    for _ in 0..repeats {
        let folds = dealer.deal(&shares, &mut rng);
        splits.extend((0..k).map(|fold| Split {
            train: rows_where(&folds, |part| part != fold),
            test: rows_where(&folds, |part| part == fold),
        }));
    }
    Ok(splits)
}

fn count_splits(each_repeat: usize, repeats: usize, rows: usize) -> Result<usize> {
    if repeats == 0 {
        return Err(Error::setting(
            "the number of repeats",
            "at least 1",
            repeats,
        ));
    }
    let count = each_repeat.saturating_mul(repeats);
    check_limit("splits", count, MAX_SPLITS)?;
    check_limit(
        "rows over all splits",
        count.saturating_mul(rows),
        MAX_LISTED_ROWS,
    )?;
    Ok(count)
}

/// A [`holdout`] with no validation part, drawn `repeats` times.
///
/// # Errors
///
/// Those of [`holdout`], or if there are no repeats or too many.
pub fn repeated_holdout(
    labels: &[u32],
    groups: Option<&[u32]>,
    test_share: f64,
    repeats: usize,
    seed: u64,
) -> Result<Vec<Split>> {
    let draw = |repeat| {
        let Holdout { train, test, .. } =
            holdout(labels, groups, 0.0, test_share, seed.wrapping_add(repeat))?;
        Ok(Split { train, test })
    };
    (0..count_splits(1, repeats, labels.len())? as u64)
        .map(draw)
        .collect()
}

/// Sets aside a share of the rows for validation and a share for testing, stratified and with
/// groups kept whole. A share of 0 leaves its part empty; any other part gets at least one row.
///
/// # Errors
///
/// If a share is negative, the shares leave nothing for training, there are fewer rows or groups
/// than parts, or `groups` is of another length.
pub fn holdout(
    labels: &[u32],
    groups: Option<&[u32]>,
    validation_share: f64,
    test_share: f64,
    seed: u64,
) -> Result<Holdout> {
    let held_out = validation_share + test_share;
    for (name, share) in [
        ("the validation share", validation_share),
        ("the test share", test_share),
        ("the sum of the validation and test shares", held_out),
    ] {
        if !(0.0..1.0).contains(&share) {
            return Err(Error::setting(name, "at least 0 and below 1", share));
        }
    }
    let shares = [1.0 - held_out, validation_share, test_share];
    let used = shares.iter().filter(|&&share| share > 0.0).count();
    let parts = dealer(labels, groups, used)?.deal(&shares, &mut Rng::with_seed(seed));
    let [train, validation, test] = [0, 1, 2].map(|own| rows_where(&parts, |part| part == own));
    Ok(Holdout {
        train,
        validation,
        test,
    })
}

/// Fails unless there is a group for each of `parts` parts.
fn dealer(labels: &[u32], groups: Option<&[u32]>, parts: usize) -> Result<Dealer> {
    let rows = labels.len();
    let DenseIds { ids, count: groups } = DenseIds::groups(groups, rows)?;
    if rows < parts {
        return Err(Error::TooFewRows { rows, parts });
    }
    if groups < parts {
        return Err(Error::TooFewGroups {
            rows,
            groups,
            parts,
        });
    }
    Ok(Dealer::new(labels, ids))
}

fn rows_where(parts: &[usize], keep: impl Fn(usize) -> bool) -> Vec<usize> {
    // Counted first: splits are long-lived, and growing would leave up to half of each unused.
    let mut rows = Vec::with_capacity(parts.iter().filter(|&&part| keep(part)).count());
    rows.extend((0..parts.len()).filter(|&row| keep(parts[row])));
    rows
}

//! SMOTE (Chawla and others, 2002) on sparse rows.

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use rayon::prelude::*;

use super::neighbours::NeighbourIndex;
use super::rows::{Row, RowWriter, row_of};
use super::{Classes, Features, Progress, Resampled, ResamplingWarning};
use crate::error::{Error, Result};
use crate::metrics::ratio;

/// Rows searched between two reports of progress.
const BATCH: usize = 32;

/// The random choices behind one new row, all made before any parallel work.
struct Draw {
    /// The starting row's position in its class.
    origin: usize,
    /// Which of its neighbours to move towards, from the nearest.
    rank: usize,
    step: f64,
}

/// A new row: `step` of the way from one row to another.
struct Blend<'a> {
    from: Row<'a>,
    to: Row<'a>,
    step: f64,
}

pub(super) fn smote(
    features: &Features<'_>,
    labels: &[u32],
    neighbours: usize,
    seed: u64,
    progress: Progress<'_>,
) -> Result<Resampled> {
    check_finite(features)?;
    let classes = Classes::new(labels);
    let size = classes.grown_size()?;
    let new_rows = size * classes.members.len() - labels.len();
    let done = AtomicUsize::new(0);
    let advance = |rows: usize| {
        let fraction = ratio(done.fetch_add(rows, Ordering::Relaxed) + rows, new_rows);
        progress(fraction).continue_value().ok_or(Error::Cancelled)
    };

    let mut rng = Rng::with_seed(seed);
    let mut labels = labels.to_vec();
    let mut warnings = Vec::new();
    let mut blends = Vec::with_capacity(new_rows);
    for (&class, members) in classes
        .members
        .iter()
        .filter(|(_, members)| members.len() < size)
    {
        if members.len() <= neighbours {
            warnings.push(ResamplingWarning {
                class,
                rows: members.len(),
                neighbours,
            });
        }
        let k = neighbours.min(members.len() - 1).max(1);
        let draw = |_| Draw {
            origin: rng.usize(..members.len()),
            rank: rng.usize(..k),
            step: rng.f64(),
        };
        let draws: Vec<Draw> = (members.len()..size).map(draw).collect();
        labels.extend(draws.iter().map(|_| class));
        let rows: Vec<Row> = members.iter().map(|&row| row_of(features, row)).collect();
        blends.extend(find_blends(&rows, draws, k, &advance)?);
    }

    let most_entries = |blend: &Blend| blend.from.columns.len() + blend.to.columns.len();
    let new_entries: usize = blends.iter().map(most_entries).sum();
    let mut writer = RowWriter::with_capacity(features.nnz() + new_entries);
    (0..features.rows()).for_each(|row| writer.copy(row_of(features, row)));
    blends
        .iter()
        .for_each(|blend| writer.blend(blend.from, blend.to, blend.step));
    Ok(Resampled {
        features: writer.finish(features.cols()),
        labels,
        warnings,
    })
}

/// Finds the neighbour that each draw names, searching once for each row that was drawn.
fn find_blends<'a>(
    rows: &[Row<'a>],
    mut draws: Vec<Draw>,
    k: usize,
    advance: &(impl Fn(usize) -> Result<()> + Sync),
) -> Result<Vec<Blend<'a>>> {
    draws.sort_by_key(|draw| draw.origin);
    let by_origin: Vec<&[Draw]> = draws.chunk_by(|a, b| a.origin == b.origin).collect();
    let index = NeighbourIndex::new(rows);
    let search = |distances: &mut Vec<f64>, batch: &[&[Draw]]| {
        let mut blends = Vec::new();
        for draws in batch {
            let origin = draws[0].origin;
            let nearest = index.nearest(origin, k, distances);
            blends.extend(draws.iter().map(|draw| Blend {
                from: rows[origin],
                // The only row of a class has no neighbour, and is copied.
                to: rows[*nearest.get(draw.rank).unwrap_or(&origin)],
                step: draw.step,
            }));
        }
        advance(blends.len()).map(|()| blends)
    };
    let batches: Vec<Vec<Blend>> = by_origin
        .par_chunks(BATCH)
        .map_init(Vec::new, search)
        .collect::<Result<_>>()?;
    Ok(batches.into_iter().flatten().collect())
}

fn check_finite(features: &Features<'_>) -> Result<()> {
    for index in 0..features.rows() {
        if let Some(&value) = row_of(features, index)
            .values
            .iter()
            .find(|x| !x.is_finite())
        {
            let (what, found) = ("features of the row", f64::from(value));
            return Err(Error::Value {
                what,
                index,
                expected: "finite",
                found,
            });
        }
    }
    Ok(())
}

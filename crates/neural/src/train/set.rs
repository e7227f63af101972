//! What a network learns from, and its division into training and validation rows.

use fastrand::Rng;
use foldhash::HashSet;
use mashair_core::{Dealer, number};

use crate::network::all_finite;
use crate::{Error, Result, Sequences};

/// Fewer validation rows than this would choose the epoch by chance, so none are held out.
const LEAST_VALIDATION: usize = 16;

/// Labelled texts.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct TrainingSet<'a> {
    /// The texts.
    pub sequences: &'a Sequences,
    /// Each text's class, in `0..class_count`.
    pub labels: &'a [u32],
    /// The number of classes.
    pub class_count: usize,
    /// The rows of the embedding table.
    pub embedding_rows: usize,
    /// A number for each text that its copies share, so that the validation part keeps them
    /// together. Without it, equal sequences count as copies.
    pub groups: Option<&'a [u32]>,
    /// Vectors that some embedding rows start from.
    pub pretrained: Option<Pretrained<'a>>,
}

/// Vectors that some embedding rows start from. The other rows are learned as usual.
#[derive(Debug, Clone, Copy)]
pub struct Pretrained<'a> {
    /// The rows that are given.
    pub rows: &'a [u32],
    /// Their vectors, in that order: `rows.len() × embedding_size`.
    pub vectors: &'a [f32],
    /// Whether training leaves these rows as they are.
    pub frozen: bool,
}

impl<'a> TrainingSet<'a> {
    /// A set with no groups and no pretrained vectors.
    pub fn new(
        sequences: &'a Sequences,
        labels: &'a [u32],
        class_count: usize,
        embedding_rows: usize,
    ) -> Self {
        Self {
            sequences,
            labels,
            class_count,
            embedding_rows,
            groups: None,
            pretrained: None,
        }
    }

    pub(super) fn check(&self, embedding_size: usize) -> Result<()> {
        let rows = self.embedding_rows;
        count("labels", self.sequences.len(), self.labels.len())?;
        if let Some(given) = self.pretrained {
            let what = "pretrained values (rows × embedding_size)";
            count(what, given.rows.len() * embedding_size, given.vectors.len())?;
            for (&row, vector) in given
                .rows
                .iter()
                .zip(given.vectors.chunks_exact(embedding_size))
            {
                if row as usize >= rows || !all_finite(vector) {
                    return Err(Error::Pretrained { row, rows });
                }
            }
        }
        self.sequences.check(rows)
    }

    /// A number for each text that its copies share.
    pub(super) fn groups(&self) -> Vec<u32> {
        let texts = (0..self.labels.len()).map(|text| self.sequences.text(text, usize::MAX));
        self.groups.map_or_else(|| number(texts), <[u32]>::to_vec)
    }
}

pub(super) fn check_labels(labels: &[u32], class_count: usize, groups: &[u32]) -> Result<()> {
    count("groups", labels.len(), groups.len())?;
    match labels
        .iter()
        .position(|&label| label as usize >= class_count)
    {
        Some(text) => Err(Error::Label {
            text,
            label: labels[text],
            class_count,
        }),
        None if labels.is_empty() => Err(Error::NoTexts),
        None => Ok(()),
    }
}

/// The training rows and the validation rows: whole groups, with `share` of each class.
pub(super) fn hold_out(
    labels: &[u32],
    class_sizes: &[f64],
    groups: &[u32],
    share: f64,
    random: &mut Rng,
) -> (Vec<usize>, Vec<usize>) {
    let parts = Dealer::new(labels, number(groups)).deal(&[1.0 - share, share], random);
    let dealt = (0..labels.len()).filter(|&row| parts[row] == 1);
    // A class of a text or two may be dealt twice its share, which can be all of it. It trains.
    let mut room = Vec::from_iter(class_sizes.iter().map(|size| 2.0 * share * size));
    dealt
        .clone()
        .for_each(|row| room[labels[row] as usize] -= 1.0);
    let overdrawn = dealt.filter(|&row| room[labels[row] as usize] <= 0.0);
    let kept: HashSet<u32> = overdrawn.map(|row| groups[row]).collect();
    let (mut training, mut validation): (Vec<_>, Vec<_>) =
        (0..labels.len()).partition(|&row| parts[row] == 0 || kept.contains(&groups[row]));
    if validation.len() < LEAST_VALIDATION {
        training.append(&mut validation);
    }
    (training, validation)
}

fn count(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected != found {
        return Err(Error::Count {
            what,
            expected,
            found,
        });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use mashair_core::class_sizes;

    use super::*;

    #[test]
    fn validation_is_stratified_and_keeps_copies_together() {
        for seed in 0..20 {
            let mut random = Rng::with_seed(seed);
            let groups: Vec<u32> = (0..1000).map(|_| random.u32(..600)).collect();
            let labels: Vec<u32> = groups
                .iter()
                .map(|group| u32::from(group % 5 == 0))
                .collect();
            let mut sequences = Sequences::new();
            groups.iter().for_each(|&group| sequences.push_ids([group]));
            for given in [None, Some(&groups[..])] {
                let set = TrainingSet {
                    groups: given,
                    ..TrainingSet::new(&sequences, &labels, 2, 600)
                };
                let (training, validation) = hold_out(
                    &labels,
                    &class_sizes(&labels, 2),
                    &set.groups(),
                    0.1,
                    &mut random,
                );
                assert_eq!(training.len() + validation.len(), 1000);
                assert!(
                    validation
                        .iter()
                        .all(|&held| training.iter().all(|&text| groups[text] != groups[held]))
                );
                for (class, size) in class_sizes(&labels, 2).into_iter().enumerate() {
                    let held = validation
                        .iter()
                        .filter(|&&text| labels[text] as usize == class)
                        .count();
                    assert!(held.abs_diff(size as usize / 10) <= 1, "{held} of {size}");
                }
            }
        }
    }

    #[test]
    fn every_class_keeps_rows_to_learn_from() {
        for seed in 0..200 {
            let mut random = Rng::with_seed(seed);
            let (texts, share) = (random.u32(1..40), [0.0, 0.1, 0.5][seed as usize % 3]);
            let groups: Vec<u32> = (0..300).map(|_| random.u32(..texts)).collect();
            let mut labels: Vec<u32> = groups.iter().map(|group| group % 7).collect();
            labels[0] = 7;
            let sizes = class_sizes(&labels, 8);
            let (training, validation) = hold_out(&labels, &sizes, &groups, share, &mut random);
            let is_learned = |label: &u32| training.iter().any(|&row| labels[row] == *label);
            assert!(labels.iter().all(is_learned), "{seed}");
            let is_apart = |&held: &usize| training.iter().all(|&row| groups[row] != groups[held]);
            assert!(validation.iter().all(is_apart), "{seed}");
            assert!(!(1..LEAST_VALIDATION).contains(&validation.len()));
            assert!(validation.len() as f64 <= 2.0 * share * 300.0);
        }
    }
}

//! What a network learns from, and its division into training and validation rows.

use fastrand::Rng;
use foldhash::HashMap;

use crate::network::all_finite;
use crate::{ClassWeights, Error, Result, Sequences};

/// Fewer validation rows than this would choose the epoch by chance, so none are held out.
const LEAST_VALIDATION: usize = 16;

/// Labelled texts.
#[derive(Debug, Clone, Copy)]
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
        let (texts, class_count, rows) =
            (self.sequences.len(), self.class_count, self.embedding_rows);
        count("labels", texts, self.labels.len())?;
        count("groups", texts, self.groups.map_or(texts, <[u32]>::len))?;
        if texts == 0 {
            return Err(Error::NoTexts);
        }
        if let Some(text) = self
            .labels
            .iter()
            .position(|&label| label as usize >= class_count)
        {
            return Err(Error::Label {
                text,
                label: self.labels[text],
                class_count,
            });
        }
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

    fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.class_count];
        self.labels
            .iter()
            .for_each(|&label| sizes[label as usize] += 1);
        sizes
    }

    pub(super) fn class_weights(&self, setting: &ClassWeights) -> Result<Vec<f32>> {
        Ok(match setting {
            ClassWeights::Equal => vec![1.0; self.class_count],
            ClassWeights::Balanced => {
                let sizes = self.class_sizes();
                let present = sizes.iter().filter(|&&size| size > 0).count();
                let mean = self.labels.len() as f32 / present as f32;
                sizes
                    .iter()
                    .map(|&size| mean / size.max(1) as f32)
                    .collect()
            }
            ClassWeights::Given(weights) => {
                count("class weights", self.class_count, weights.len())?;
                weights.iter().map(|&weight| weight as f32).collect()
            }
        })
    }

    /// The training rows and the validation rows: whole groups, up to `share` of each class.
    pub(super) fn split(&self, share: f64, random: &mut Rng) -> (Vec<usize>, Vec<usize>) {
        let mut groups = match self.groups {
            Some(groups) => group_by(groups.iter()),
            None => {
                group_by((0..self.labels.len()).map(|text| self.sequences.text(text, usize::MAX)))
            }
        };
        random.shuffle(&mut groups);
        // A class of one text keeps it for training, even at a share of a half.
        let quota = |&size: &usize| ((size as f64 * share).round() as isize).min(size as isize / 2);
        let mut room: Vec<isize> = self.class_sizes().iter().map(quota).collect();
        let (mut training, mut validation) = (Vec::new(), Vec::new());
        for group in groups {
            let classes = || group.iter().map(|&text| self.labels[text] as usize);
            classes().for_each(|class| room[class] -= 1);
            if classes().all(|class| room[class] >= 0) {
                validation.extend(&group);
            } else {
                classes().for_each(|class| room[class] += 1);
                training.extend(&group);
            }
        }
        if validation.len() < LEAST_VALIDATION {
            training.append(&mut validation);
        }
        (training, validation)
    }
}

/// The indices of equal keys, in order of first appearance.
fn group_by<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<Vec<usize>> {
    let mut numbers = HashMap::default();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, key) in keys.enumerate() {
        let number = *numbers.entry(key).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[number].push(index);
    }
    groups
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
                let (training, validation) = set.split(0.1, &mut random);
                assert_eq!(training.len() + validation.len(), 1000);
                assert!(
                    validation
                        .iter()
                        .all(|&held| training.iter().all(|&text| groups[text] != groups[held]))
                );
                for (class, size) in set.class_sizes().into_iter().enumerate() {
                    let held = validation
                        .iter()
                        .filter(|&&text| labels[text] as usize == class)
                        .count();
                    assert!(held.abs_diff(size / 10) <= 1, "{held} of {size}");
                }
            }
        }
    }
}

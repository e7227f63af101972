//! What a network learns from, and its division into training and validation rows.

use fastrand::Rng;
use mashair_core::{class_sizes, number};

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

/// The training rows and the validation rows: whole groups, and never over `share` of a class.
pub(super) fn hold_out(
    labels: &[u32],
    groups: &[u32],
    share: f64,
    random: &mut Rng,
) -> (Vec<usize>, Vec<usize>) {
    let mut rows: Vec<(u32, usize)> = number(groups).into_iter().zip(0..).collect();
    rows.sort_unstable();
    let mut groups: Vec<_> = rows.chunk_by(|a, b| a.0 == b.0).collect();
    random.shuffle(&mut groups);
    let sizes = class_sizes(
        labels,
        labels.iter().max().map_or(0, |&last| last as usize + 1),
    );
    // A class of one text keeps it for training, even at a share of a half.
    let quota = |size: f64| (size * share).round().min(size / 2.0) as isize;
    let mut room: Vec<isize> = sizes.into_iter().map(quota).collect();
    let (mut training, mut validation) = (Vec::new(), Vec::new());
    for group in groups {
        let texts = || group.iter().map(|&(_, text)| text);
        let classes = || texts().map(|text| labels[text] as usize);
        classes().for_each(|class| room[class] -= 1);
        if classes().all(|class| room[class] >= 0) {
            validation.extend(texts());
        } else {
            classes().for_each(|class| room[class] += 1);
            training.extend(texts());
        }
    }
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
                let (training, validation) = hold_out(&labels, &set.groups(), 0.1, &mut random);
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
}

use std::hash::Hash;

use foldhash::HashMap;
use mashair_corpus::Corpus;
use mashair_eval::{Split, merge_groups, stratified_folds};

use super::Shared;
use crate::{Error, Result};

/// Numbers values in order of first appearance.
pub(crate) fn number<T: Hash + Eq>(values: impl IntoIterator<Item = T>) -> Vec<u32> {
    let mut numbers = HashMap::default();
    let number = |value| {
        let next = numbers.len() as u32;
        *numbers.entry(value).or_insert(next)
    };
    values.into_iter().map(number).collect()
}

/// A group for each row by its cell in `column`. A blank cell joins no other.
pub(crate) fn column_groups(corpus: &Corpus, column: &str) -> Result<Vec<u32>> {
    let cells = corpus.column(column)?.enumerate();
    Ok(number(
        cells.map(|(row, cell)| (cell, cell.is_empty().then_some(row))),
    ))
}

/// The rows that one fit may learn from.
pub(crate) struct Rows<'a> {
    pub shared: &'a Shared<'a>,
    /// The group of every row of the corpus.
    pub all_groups: &'a [u32],
    pub numbers: &'a [usize],
    /// The class of each of `numbers`.
    pub labels: Vec<u32>,
}

impl<'a> Rows<'a> {
    pub fn new(shared: &'a Shared, all_groups: &'a [u32], numbers: &'a [usize]) -> Self {
        let labels = shared.corpus.labels();
        Self {
            labels: numbers.iter().map(|&row| labels[row]).collect(),
            shared,
            all_groups,
            numbers,
        }
    }

    /// Other rows of the same corpus.
    #[cfg(feature = "neural")]
    pub fn within(&self, numbers: &'a [usize]) -> Self {
        Self::new(self.shared, self.all_groups, numbers)
    }

    /// The corpus's numbers for these places among the rows.
    pub fn pick(&self, places: &[usize]) -> Vec<usize> {
        places.iter().map(|&place| self.numbers[place]).collect()
    }

    pub fn class_count(&self) -> usize {
        self.shared.corpus.classes().len()
    }

    pub fn require_two_classes(&self) -> Result<()> {
        if self.labels.windows(2).any(|pair| pair[0] != pair[1]) {
            return Ok(());
        }
        let name = |&class: &u32| self.shared.corpus.classes()[class as usize].clone();
        Err(Error::OneClass(self.labels.first().map(name)))
    }

    /// Numbered afresh, so that rows elsewhere in the corpus leave no trace.
    pub fn groups(&self) -> Vec<u32> {
        number(self.numbers.iter().map(|&row| self.all_groups[row]))
    }

    /// Splits of the places among these rows.
    pub fn inner_folds(&self, folds: usize, column: Option<&str>, seed: u64) -> Result<Vec<Split>> {
        let mut groups = self.groups();
        if let Some(column) = column {
            let all = column_groups(self.shared.corpus, column)?;
            groups = merge_groups(&groups, &number(self.numbers.iter().map(|&row| all[row])));
        }
        Ok(stratified_folds(&self.labels, Some(&groups), folds, seed)?)
    }
}

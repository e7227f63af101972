//! The rows that one fit may learn from.

use std::borrow::Cow;

use mashair_core::number;
use mashair_core::progress::Tasks;
use mashair_corpus::Corpus;
use mashair_eval::{Split, stratified_folds};
use rayon::prelude::*;

use super::classical::LastMatrix;
use super::{Backend, HeldOut, Input, ask, in_batches, locate};
use crate::featurize::{Analyses, Analysis};
use crate::mix::MOST_ROWS;
use crate::{Error, Progress, Recipe, Result};

/// A group for each row by its cell in `column`. A blank cell joins no other.
pub(crate) fn column_groups(corpus: &Corpus, column: &str) -> Result<Vec<u32>> {
    let cells = corpus.column(column)?.enumerate();
    Ok(number(
        cells.map(|(row, cell)| (cell, cell.is_empty().then_some(row))),
    ))
}

/// The rows that one fit may learn from. It shows no other row, so a method cannot leak.
#[derive(Clone)]
pub struct TrainingRows<'a> {
    pub(crate) recipe: &'a Recipe,
    pub(crate) corpus: &'a Corpus,
    pub(crate) analyses: &'a Analyses,
    /// The group of every row of the corpus.
    pub(crate) all_groups: &'a [u32],
    /// In the corpus.
    pub(crate) numbers: Cow<'a, [usize]>,
    #[cfg(feature = "encoder")]
    pub(crate) encodings: &'a super::encoder::Encodings,
    pub(crate) last_matrix: Option<&'a LastMatrix>,
}

impl<'a> TrainingRows<'a> {
    /// The recipe that is being fitted, with its seed.
    pub fn recipe(&self) -> &'a Recipe {
        self.recipe
    }

    /// The names of the classes, sorted. A fold may have no row of a rare one.
    pub fn classes(&self) -> &'a [String] {
        self.corpus.classes()
    }

    /// Each row's raw text.
    pub fn texts(&self) -> Vec<&'a str> {
        self.each(|row| self.corpus.text(row))
    }

    /// Each row's class, as a place in [`classes`](Self::classes).
    pub fn labels(&self) -> Vec<u32> {
        self.each(|row| self.corpus.labels()[row])
    }

    /// How much each row counts, if the corpus has weights.
    pub fn weights(&self) -> Option<Vec<f32>> {
        self.corpus.weights().map(|all| self.each(|row| all[row]))
    }

    /// The class and the weight of a row of the corpus.
    pub(crate) fn target(&self, row: usize) -> (u32, f32) {
        let weight = self.corpus.weights().map_or(1.0, |all| all[row]);
        (self.corpus.labels()[row], weight)
    }

    /// Each row's cell in another column.
    pub fn column(&self, name: &str) -> Result<Vec<&'a str>> {
        let table = self.corpus.table();
        let column = table.column(name)?;
        Ok(self.each(|row| table.cell(row, column)))
    }

    /// A number for each row, shared by rows that must stay on one side of any split.
    pub fn groups(&self) -> Vec<u32> {
        // Numbered afresh, so that rows elsewhere in the corpus leave no trace.
        number(self.numbers.iter().map(|&row| self.all_groups[row]))
    }

    /// The rows at these places.
    pub fn subset(&self, places: &[usize]) -> Self {
        Self {
            numbers: self.pick(places).into(),
            last_matrix: None,
            ..*self
        }
    }

    pub(crate) fn for_recipe<'r>(&'r self, recipe: &'r Recipe) -> TrainingRows<'r> {
        TrainingRows {
            recipe,
            numbers: Cow::Borrowed(&self.numbers),
            ..*self
        }
    }

    /// What `backend` makes of the rows at these places, as [`HeldOut`] holds it.
    pub fn logits(&self, backend: &dyn Backend, places: &[usize]) -> Result<Vec<f32>> {
        let columns = locate(self.corpus.table(), backend.columns())?;
        let input = |&place: &usize| Input::of_corpus(self.corpus, self.numbers[place], &columns);
        let inputs: Vec<Input> = places.iter().map(input).collect();
        let classes = self.classes().len();
        let mut logits = Vec::with_capacity(places.len() * classes);
        for answer in in_batches(&inputs, backend.batch_size(), |b| ask(backend, classes, b)) {
            let mut scores = answer.into_scores()?;
            backend.to_logits(&mut scores);
            logits.extend(scores);
        }
        Ok(logits)
    }

    fn each<T>(&self, of_row: impl Fn(usize) -> T) -> Vec<T> {
        self.numbers.iter().copied().map(of_row).collect()
    }

    /// The corpus's numbers for these places among the rows.
    pub(crate) fn pick(&self, places: &[usize]) -> Vec<usize> {
        places.iter().map(|&place| self.numbers[place]).collect()
    }

    pub(crate) fn analysis(&self) -> &'a Analysis {
        self.analyses.of(self.recipe)
    }

    /// Which classes the rows at these places have.
    pub(crate) fn classes_in(&self, places: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut present = vec![false; self.classes().len()];
        for place in places {
            present[self.corpus.labels()[self.numbers[place]] as usize] = true;
        }
        present
    }

    pub(crate) fn require_two_classes(&self) -> Result<()> {
        let present = self.classes_in(0..self.numbers.len());
        let mut names = self.classes().iter().zip(present).filter(|(_, has)| *has);
        match (names.next(), names.next()) {
            (Some(_), Some(_)) => Ok(()),
            (only, _) => Err(Error::OneClass(only.map(|(name, _)| name.clone()))),
        }
    }

    /// [`groups`](Self::groups), also joining rows that have the same cell in `column`.
    pub(crate) fn groups_with(&self, column: Option<&str>) -> Result<Vec<u32>> {
        let Some(column) = column else {
            return Ok(self.groups());
        };
        let all = column_groups(self.corpus, column)?;
        // Copies follow the first of them, so that a few cannot chain all the cells into one.
        let mut cell_of = vec![None; self.numbers.len()];
        let cells = self.numbers.iter().map(|&row| all[row]).zip(self.groups());
        Ok(number(
            cells.map(|(cell, g)| *cell_of[g as usize].get_or_insert(cell)),
        ))
    }

    /// Drops the places of rows that may not fit the recipe's stack.
    pub(crate) fn keep_trusted(&self, places: &mut Vec<usize>) -> Result<()> {
        let stack = self.recipe.stack.as_ref();
        if let Some(column) = stack.and_then(|stack| stack.trusted_column.as_ref()) {
            let cells = self.column(column)?;
            places.retain(|&place| !cells[place].is_empty());
        }
        Ok(())
    }

    /// Splits of the places among these rows.
    pub(crate) fn inner_folds(&self, folds: usize, column: Option<&str>) -> Result<Vec<Split>> {
        let groups = self.groups_with(column)?;
        let (labels, seed) = (self.labels(), self.recipe.seed);
        Ok(stratified_folds(&labels, Some(&groups), folds, seed)?)
    }

    /// The folds of the recipe's stack; none if the rows are too few.
    fn stack_folds(&self) -> Result<Vec<Split>> {
        let stack = self.recipe.stack.clone().unwrap_or_default();
        let mut splits = match self.inner_folds(stack.folds, stack.group_column.as_deref()) {
            Err(Error::Eval(_)) => Vec::new(),
            splits => splits?,
        };
        // Rows of a few templates are a few groups, which no fold could both learn and test.
        let labels = self.labels();
        let is_learned = |split: &Split| {
            let present = self.classes_in(split.train.iter().copied());
            split
                .test
                .iter()
                .filter(|&&place| present[labels[place] as usize])
                .count()
        };
        if stack.group_column.is_none()
            && 2 * splits.iter().map(is_learned).sum::<usize>() < labels.len()
        {
            let by_text = stratified_folds(
                &labels,
                Some(&number(self.texts())),
                stack.folds,
                self.recipe.seed,
            );
            splits = by_text.unwrap_or_default();
        }
        splits.retain(|split| self.subset(&split.train).require_two_classes().is_ok());
        for split in &mut splits {
            self.keep_trusted(&mut split.test)?;
        }
        // A large corpus needs fewer folds, and only some of a fold's rows.
        let mut wanted = MOST_ROWS;
        splits.retain_mut(|split| {
            let is_wanted = wanted > 0;
            let step = (split.test.len() / MOST_ROWS).max(1);
            split.test = split.test.iter().copied().step_by(step).collect();
            wanted = wanted.saturating_sub(split.test.len());
            is_wanted
        });
        Ok(splits)
    }

    /// Runs `fit_all` beside `score` on each of the stack's folds.
    pub(crate) fn beside_folds<T: Send>(
        &self,
        progress: Progress,
        fit_all: impl FnOnce(Progress) -> Result<T> + Send,
        score: impl Fn(&Split, Progress) -> Result<Vec<f32>> + Sync,
    ) -> Result<(T, HeldOut)> {
        let halves = Tasks::new(progress, 2);
        let hold_out = || {
            let (splits, progress) = (self.stack_folds()?, halves.task(1));
            let tasks = Tasks::new(&progress, splits.len());
            let fold = |(at, split)| score(&split, &tasks.task(at)).map(|scores| (split, scores));
            splits
                .into_par_iter()
                .enumerate()
                .map(fold)
                .collect::<Result<_>>()
        };
        let (fitted, held_out) = rayon::join(|| fit_all(&halves.task(0)), hold_out);
        Ok((fitted?, held_out?))
    }

    /// Each held-out row's number in the corpus, with its scores. A class that the fold never
    /// trained on is NaN, and rows of such a class are left out.
    pub(crate) fn scored(&self, held_out: &HeldOut) -> Vec<(usize, Vec<f32>)> {
        let mut rows = Vec::new();
        for (split, scores) in held_out {
            let present = self.classes_in(split.train.iter().copied());
            let width = (scores.len() / split.test.len().max(1)).max(1);
            for (row, scores) in self.pick(&split.test).into_iter().zip(scores.chunks(width)) {
                let known = |(&score, &has): (&f32, &bool)| if has { score } else { f32::NAN };
                if present[self.corpus.labels()[row] as usize] {
                    let scores = scores.iter().zip(present.iter().cycle());
                    rows.push((row, scores.map(known).collect()));
                }
            }
        }
        rows
    }
}

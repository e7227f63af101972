//! Sending the texts that a fast model is least sure of to a better one.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Classifier, Outcome, Prediction};
use crate::backend::{Input, says_something};
use crate::{Error, Result};

/// A second model, and the rule for which texts it is asked about.
///
/// ```
/// # #[cfg(feature = "builtin")] {
/// use mashair_corpus::Corpus;
/// use mashair_pipeline::{Classifier, Recipe, SecondOpinion};
///
/// let corpus = Corpus::read("sample")?;
/// let second = SecondOpinion::new(Classifier::builtin()).share(0.2);
/// let model = Recipe::named("nb")?.fit(&corpus)?.with_second_opinion(second)?;
/// let predictions = model.predict_table(&corpus.table().subset(&[0, 1, 2, 3, 4]))?;
/// assert_eq!(predictions.iter().filter(|one| one.answered_by() == Some("nb")).count(), 4);
/// # }
/// # Ok::<(), mashair_pipeline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SecondOpinion {
    pub(crate) model: Classifier,
    share: f64,
    threshold: Option<f32>,
    /// The texts that it may still be asked about, shared by its clones.
    left: Arc<AtomicUsize>,
}

impl SecondOpinion {
    /// The default [`share`](Self::share).
    pub const SHARE: f64 = 0.2;

    /// Asks `model` about the least sure fifth of each batch or table.
    pub fn new(model: Classifier) -> Self {
        Self {
            model,
            share: Self::SHARE,
            threshold: None,
            left: Arc::new(usize::MAX.into()),
        }
    }

    /// Asks about this share of each batch or table, from 0 to 1. A lone text has nothing to be
    /// ranked with, so it goes by [`Classifier::second_opinion_threshold`].
    #[must_use]
    pub fn share(self, share: f64) -> Self {
        Self { share, ..self }
    }

    /// Asks about every text whose confidence is below `threshold`, in place of a share.
    #[must_use]
    pub fn below(self, threshold: f32) -> Self {
        let threshold = Some(threshold);
        Self { threshold, ..self }
    }

    /// Asks about no more than `rows` texts in all. The first model answers the rest.
    #[must_use]
    pub fn at_most(self, rows: usize) -> Self {
        let left = Arc::new(rows.into());
        Self { left, ..self }
    }

    /// Itself, checked, and choosing among the first model's `labels`.
    pub(crate) fn among<'a>(&self, labels: impl IntoIterator<Item = &'a String>) -> Result<Self> {
        if !(0.0..=1.0).contains(&self.share) {
            return Err(Error::Share(self.share));
        } else if let Some(threshold) = self.threshold.filter(|p| !(0.0..=1.0).contains(p)) {
            return Err(Error::Threshold(threshold));
        } else if let Some(column) = self.model.columns().next() {
            return Err(Error::MissingColumn(column.to_owned()));
        }
        let model = self.model.clone().among(&Vec::from_iter(labels))?;
        Ok(Self {
            model,
            ..self.clone()
        })
    }

    /// The places of the texts to ask about, least sure first. A text that the first model could
    /// not judge has no confidence, and leads if it says anything.
    pub(crate) fn choose<'a>(
        &self,
        rows: impl ExactSizeIterator<Item = (&'a str, Option<f32>)>,
    ) -> Vec<usize> {
        let share = (self.share * rows.len() as f64).round() as usize;
        let rank = |(at, (text, confidence)): (usize, (&str, Option<f32>))| {
            Some((
                confidence.or_else(|| says_something(text).then_some(0.0))?,
                at,
            ))
        };
        let mut ranked = Vec::from_iter(rows.enumerate().filter_map(rank));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let wanted = match self.threshold {
            Some(threshold) => ranked.partition_point(|&(confidence, _)| confidence < threshold),
            None => share.min(ranked.len()),
        };
        let left = self
            .left
            .update(Relaxed, Relaxed, |left| left.saturating_sub(wanted));
        ranked[..wanted.min(left)]
            .iter()
            .map(|&(_, at)| at)
            .collect()
    }
}

impl Classifier {
    /// The same model, with a second one that answers in its place where it is least sure. The
    /// second must know each of its labels. Where it gives none, the first's answer stands.
    pub fn with_second_opinion(mut self, opinion: SecondOpinion) -> Result<Self> {
        if self.is_remote() {
            return Err(Error::NoConfidence);
        }
        let mut opinion = opinion.among(self.answers())?;
        if opinion.model.title() == self.title() {
            opinion.model.title = Some(format!("{} (second)", self.title()).into());
        }
        self.second = Some(Arc::new(opinion));
        Ok(self)
    }

    /// The model that it asks for a second opinion.
    pub fn second_model(&self) -> Option<&Self> {
        Some(&self.second.as_ref()?.model)
    }

    /// The same model with no second opinion.
    #[must_use]
    pub fn alone(&self) -> Self {
        Self {
            second: None,
            ..self.clone()
        }
    }

    /// The confidence below which a lone text, or one on a stream, gets a second opinion. Unless
    /// one was [given](SecondOpinion::below), it is where the share would end if confidences were
    /// commoner the further they are above chance: 0.63 for a fifth, with three labels.
    pub fn second_opinion_threshold(&self) -> Option<f32> {
        let (opinion, chance) = (self.second.as_ref()?, 1.0 / self.answers().count() as f32);
        let for_share = chance + (1.0 - chance) * opinion.share.sqrt() as f32;
        Some(opinion.threshold.unwrap_or(for_share.min(1.0)))
    }

    /// The same model for texts that come a few at a time: its second opinion goes by
    /// [`second_opinion_threshold`](Self::second_opinion_threshold), and not by a share of each batch.
    #[must_use]
    pub fn for_stream(&self) -> Self {
        let (mut model, threshold) = (self.clone(), self.second_opinion_threshold());
        if let Some(opinion) = &mut model.second {
            Arc::make_mut(opinion).threshold = threshold;
        }
        model
    }

    /// Whether a file should be given to it whole and not in chunks: to rank all its rows for a
    /// second opinion, or to count them against a budget before any is sent.
    pub fn wants_all_rows(&self) -> bool {
        self.is_remote() || self.second.is_some()
    }

    /// Puts the second model's predictions in place of the least sure.
    pub(super) fn refer(
        &self,
        opinion: &SecondOpinion,
        inputs: &[Input],
        predictions: &mut [Prediction],
    ) -> Result<()> {
        let opinion = opinion.among(self.answers())?;
        let rows = inputs
            .iter()
            .zip(&*predictions)
            .map(|(input, own)| match own.outcome {
                // A failure is reported, not papered over.
                Outcome::Failed => ("", None),
                _ => (input.text, own.confidence()),
            });
        let places = opinion.choose(rows);
        let asked = places.iter().map(|&at| Input {
            explain: inputs[at].explain,
            ..Input::new(inputs[at].text)
        });
        let second = opinion.model.unsure_below(self.unsure_below);
        let [own_title, second_title] =
            [self, &second].map(|model| Arc::<str>::from(model.title()));
        for own in &mut *predictions {
            own.answered_by = Some(own_title.clone());
        }
        for (&at, theirs) in places
            .iter()
            .zip(second.predict_inputs(&Vec::from_iter(asked)))
        {
            if theirs.label().is_some() || theirs.confidence().is_some() || theirs.error.is_some() {
                predictions[at] = theirs.over(&self.parts.classes);
                predictions[at]
                    .answered_by
                    .get_or_insert_with(|| second_title.clone());
            }
        }
        Ok(())
    }
}

impl Prediction {
    /// The same prediction, with its labels in another model's order.
    fn over(self, classes: &Arc<[String]>) -> Self {
        let probability = |class: &String| {
            let found = self.probabilities().find(|&(own, _)| own == class);
            found.map_or(0.0, |(_, probability)| probability)
        };
        let best = classes
            .iter()
            .position(|class| *class == self.classes[self.best]);
        let scored = classes.iter().filter(|_| self.confidence().is_some());
        Self {
            probabilities: scored.map(probability).collect(),
            classes: classes.clone(),
            best: best.unwrap_or(0),
            ..self
        }
    }
}

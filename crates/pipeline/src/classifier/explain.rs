//! The words that moved a prediction.

use std::ops::Range;

use mashair_corpus::Table;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::engine::Workspace;
use super::parts::centre;
use super::prediction::highest;
use super::{Classifier, Parts, Stacked};
use crate::Result;
use crate::featurize::Input;

/// The most words that are removed in turn from one text, which bounds that quadratic work.
const MOST_REMOVALS: usize = 256;

/// Why the likeliest label beat the next one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The likeliest label.
    pub label: String,
    /// The next likeliest.
    pub against: String,
    /// The score of `label` less that of `against`.
    pub score: f32,
    /// The part of `score` that is no word's: for a linear model, its bias and any features of
    /// the whole text or row.
    pub base: f32,
    /// The words that have weight, in the text's order. With `base`, they add up to `score`.
    pub words: Vec<WordWeight>,
    /// True for linear models, where a weight is the word's exact share. Otherwise it is what the
    /// score loses when that word alone is removed, for the first 256 words.
    pub exact: bool,
}

/// One word's part in a score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WordWeight {
    /// The word as it was written.
    pub text: String,
    /// Its bytes in the original text.
    pub span: Range<usize>,
    /// Above zero for the label, below zero against it.
    pub weight: f32,
}

impl Explanation {
    /// Up to `count` words, the weightiest first, whichever way they lean.
    pub fn strongest(&self, count: usize) -> Vec<&WordWeight> {
        let mut words: Vec<&WordWeight> = self.words.iter().collect();
        words.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        words.truncate(count);
        words
    }
}

type Shares = Vec<(Range<usize>, f32)>;

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Classifier {
    /// Says which words of `text` moved its prediction. It is empty if the scores overflow.
    pub fn explain(&self, text: &str) -> Explanation {
        // Only an overflow can fail, and then no label is ahead.
        self.explain_input(Input::text(text)).unwrap_or_default()
    }

    /// Explains every row of a table, in parallel.
    pub fn explain_table(&self, table: &Table) -> Result<Vec<Explanation>> {
        self.with_inputs(table, |input| {
            let rows = (0..table.len()).into_par_iter();
            rows.map(|row| self.explain_input(input(row))).collect()
        })
    }

    pub(crate) fn explain_input(&self, input: Input) -> Result<Explanation> {
        let scores = self.parts.score(&[input], |_| true)?;
        let best = self.decide(scores.values.clone(), true)?.best;
        let is_rival = |class| class != best && !self.excluded.contains(&class);
        let rival = highest(&scores.values, is_rival).unwrap_or(best);
        let mut direction = vec![0.0; scores.values.len()];
        direction[best] += 1.0;
        direction[rival] -= 1.0;
        let score = dot(&scores.values, &direction);

        let mut shares = Shares::new();
        let exact = self.parts.share_out(input.text, &direction, &mut shares);
        if !exact {
            shares = self.parts.remove_each_word(input, &direction, score)?;
        }
        shares.sort_by_key(|(span, _)| (span.start, span.end));
        let word = |shares: &[(Range<usize>, f32)]| WordWeight {
            text: input.text[shares[0].0.clone()].to_owned(),
            span: shares[0].0.clone(),
            weight: shares.iter().map(|(_, weight)| weight).sum(),
        };
        let words = shares.chunk_by(|a, b| a.0 == b.0).map(word);
        let words: Vec<_> = words.filter(|word| word.weight != 0.0).collect();
        Ok(Explanation {
            label: self.labels()[best].clone(),
            against: self.labels()[rival].clone(),
            base: score - words.iter().map(|word| word.weight).sum::<f32>(),
            score,
            words,
            exact,
        })
    }
}

impl Parts {
    /// Adds each token's share of `direction · scores`. Returns false if the model is not linear.
    fn share_out(&self, text: &str, direction: &[f32], shares: &mut Shares) -> bool {
        let Some((featurizer, classical)) = self.engine.classical() else {
            return false;
        };
        let Some(linear) = classical
            .linear()
            .filter(|_| featurizer.dense.vectors.is_none())
        else {
            return false;
        };
        let mut workspace = Workspace::borrow();
        let Workspace {
            analysed, scratch, ..
        } = &mut *workspace;
        self.reader.read(text, analysed);
        let mut weights = vec![0.0; analysed.tokens.len()];
        let mut spread = |tokens: Range<usize>, weight: f32| {
            let each = weight / tokens.len() as f32;
            weights[tokens]
                .iter_mut()
                .for_each(|weight| *weight += each);
        };
        let (classes, mix) = (direction.len(), self.mix());
        let scale = mix.map_or(1.0, |mix| mix.scale);
        let ngrams = &featurizer.ngrams;
        ngrams.visit_occurrences(analysed.words(), scratch, |term| {
            let feature = match &classical.selection {
                Some(selection) => selection.kept().binary_search(&term.column).ok(),
                None => Some(term.column as usize),
            };
            let Some(feature) = feature else { return };
            let value = if linear.presence() { 1.0 } else { term.value };
            let pull = dot(&linear.weights()[feature * classes..], direction);
            spread(term.tokens, scale * pull * value / term.count as f32);
        });
        let pulls = mix.iter().flat_map(|mix| mix.weights.chunks(classes));
        let mut pulls: Vec<f32> = pulls.map(|weights| dot(weights, direction)).collect();
        let signals = self.stack.as_ref().map_or(0, Stacked::lexicon_signals);
        let (of_lexicon, of_prior) = pulls.split_at_mut(signals);
        for (tokens, signals) in analysed.reading.shares() {
            spread(tokens, dot(&signals, of_lexicon));
        }
        shares.extend(analysed.tokens.iter().map(|token| token.span).zip(weights));
        workspace.give_back();

        self.prior().is_none_or(|prior| {
            centre(of_prior);
            prior.model.share_out(text, of_prior, shares)
        })
    }

    fn remove_each_word(&self, input: Input, direction: &[f32], score: f32) -> Result<Shares> {
        let tokens = self.reader.analyzer.tokens(input.text);
        let mut spans: Vec<_> = tokens.iter().map(|token| token.span).collect();
        spans.dedup();
        spans.truncate(MOST_REMOVALS);
        let without =
            |span: &Range<usize>| [&input.text[..span.start], &input.text[span.end..]].join(" ");
        let mut losses = Vec::new();
        for spans in spans.chunks(16) {
            let texts: Vec<String> = spans.iter().map(without).collect();
            let inputs: Vec<Input> = texts.iter().map(|text| Input { text, ..input }).collect();
            let scores = self.score(&inputs, |_| true)?.values;
            losses.extend(
                scores
                    .chunks(direction.len())
                    .map(|left| score - dot(left, direction)),
            );
        }
        Ok(spans.into_iter().zip(losses).collect())
    }
}

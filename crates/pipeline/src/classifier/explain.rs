//! The words that moved a prediction.

use std::ops::Range;
use std::sync::LazyLock;

use arabic_text::{Analyzer, AnalyzerConfig};
use mashair_core::best_class;
use serde::{Deserialize, Serialize};

use super::Classifier;
use crate::Result;
use crate::backend::{Answer, Input, Shares, in_batches};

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
    /// The label that the word pulls toward most, whichever label won.
    pub toward: String,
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

impl Classifier {
    /// Says which words of `text` moved its prediction. It is empty, and names no label, for a
    /// text that [`predict`](Self::predict) gives no confidence. It asks no chat model, and no
    /// second opinion.
    pub fn explain(&self, text: &str) -> Explanation {
        if self.is_remote() {
            return Explanation::default();
        }
        let prediction = self.alone().predict_input(Input {
            explain: true,
            ..Input::new(text)
        });
        prediction.explanation.map(|why| *why).unwrap_or_default()
    }

    /// The same model, giving each prediction its [`explanation`](crate::Prediction::explanation).
    #[must_use]
    pub fn explaining(mut self) -> Self {
        self.explains = true;
        self
    }

    pub(super) fn explanation(&self, input: Input, answer: &mut Answer) -> Result<Explanation> {
        let exact = answer.shares.is_some();
        let shares = match answer.shares.take() {
            Some(shares) => *shares,
            None => self.remove_each_word(input, &answer.scores)?,
        };
        let mut allowed = Vec::new();
        let mut highest = |scores: &[f32], except: Option<usize>| {
            scores.clone_into(&mut allowed);
            for class in self.excluded.iter().copied().chain(except) {
                allowed[class] = f32::NEG_INFINITY;
            }
            best_class(&allowed)
        };
        let best = highest(&answer.scores, None);
        let rival = highest(&answer.scores, Some(best));

        let classes = answer.scores.len();
        let mut parts = Vec::from_iter(shares.spans.iter().zip(shares.scores.chunks(classes)));
        parts.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut words, mut sums) = (Vec::with_capacity(parts.len()), vec![0.0; classes]);
        for same in parts.chunk_by(|a, b| a.0 == b.0) {
            for (class, sum) in sums.iter_mut().enumerate() {
                *sum = same.iter().map(|(_, scores)| scores[class]).sum();
            }
            if sums[best] != sums[rival] {
                words.push(WordWeight {
                    text: input.text[same[0].0.clone()].to_owned(),
                    span: same[0].0.clone(),
                    weight: sums[best] - sums[rival],
                    toward: self.labels()[highest(&sums, None)].clone(),
                });
            }
        }
        let score = answer.scores[best] - answer.scores[rival];
        Ok(Explanation {
            label: self.labels()[best].clone(),
            against: self.labels()[rival].clone(),
            base: score - words.iter().map(|word| word.weight).sum::<f32>(),
            score,
            words,
            exact,
        })
    }

    /// What each score loses without each word.
    fn remove_each_word(&self, input: Input, scores: &[f32]) -> Result<Shares> {
        static WORDS: LazyLock<Analyzer> = LazyLock::new(|| {
            Analyzer::new(&AnalyzerConfig::default().keep_stop_words()).unwrap_or_default()
        });
        let mut shares = Shares {
            spans: WORDS.tokens(input.text).iter().map(|t| t.span).collect(),
            ..Shares::default()
        };
        shares.spans.dedup();
        shares.spans.truncate(MOST_REMOVALS);
        let without =
            |span: &Range<usize>| [&input.text[..span.start], &input.text[span.end..]].join(" ");
        for spans in shares.spans.chunks(16) {
            let texts: Vec<String> = spans.iter().map(without).collect();
            let inputs = Vec::from_iter(texts.iter().map(|text| Input {
                text,
                explain: false,
                ..input
            }));
            let size = self.parts.backend.batch_size();
            for left in in_batches(&inputs, size, |batch| self.parts.answer(batch)) {
                let losses = scores.iter().zip(left.into_scores()?);
                shares.scores.extend(losses.map(|(all, left)| all - left));
            }
        }
        Ok(shares)
    }
}

use mashair_features::Unit;
use serde::Serialize;

use super::Classifier;

/// A term that speaks for a label.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TermWeight {
    /// The term as the analyzer spells it.
    pub term: String,
    /// Its weight for the label, less its highest weight for another.
    pub weight: f32,
}

impl Classifier {
    /// For each of [`labels`](Self::labels), up to `count` terms that speak most for it: word
    /// n-grams, or character n-grams if the model has only those. The lists are empty for a model
    /// that is not linear, or whose terms are hashed.
    pub fn strongest_terms(&self, count: usize) -> Vec<Vec<TermWeight>> {
        let mut by_class = vec![Vec::new(); self.labels().len()];
        if let Some((featurizer, classical)) = self.parts.engine.classical()
            && let Some(linear) = classical.linear()
        {
            let ngrams = &featurizer.ngrams;
            let has_words = ngrams
                .blocks()
                .iter()
                .any(|b| b.settings().unit == Unit::Word);
            for (feature, weights) in linear.weights().chunks(by_class.len()).enumerate() {
                let selection = classical.selection.as_ref();
                let column = selection.map_or(feature, |chosen| chosen.kept()[feature] as usize);
                let term = ngrams
                    .term(column)
                    .filter(|&(unit, _)| unit == Unit::Word || !has_words);
                let best = super::prediction::highest(weights, |_| true);
                let next = super::prediction::highest(weights, |class| Some(class) != best);
                if let (Some((_, term)), Some(best), Some(next)) = (term, best, next) {
                    by_class[best].push((term, weights[best] - weights[next]));
                }
            }
        }
        let strongest = |mut terms: Vec<(&str, f32)>| {
            terms.sort_by(|a, b| b.1.total_cmp(&a.1));
            let named = |(term, weight): (&str, f32)| TermWeight {
                term: term.to_owned(),
                weight,
            };
            terms.into_iter().take(count).map(named).collect()
        };
        by_class.into_iter().map(strongest).collect()
    }
}

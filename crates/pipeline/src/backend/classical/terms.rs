use mashair_core::best_class;
use mashair_features::Unit;
use serde::Serialize;

use super::Classical;

/// A term that speaks for a label.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TermWeight {
    /// The term as the analyzer spells it.
    pub term: String,
    /// Its weight for the label, less its highest weight for another.
    pub weight: f32,
}

impl TermWeight {
    /// A term and its weight.
    pub fn new(term: impl Into<String>, weight: f32) -> Self {
        let term = term.into();
        Self { term, weight }
    }
}

/// Word n-grams, or character n-grams if the model has only those.
pub(super) fn strongest(model: &Classical, count: usize) -> Option<Vec<Vec<TermWeight>>> {
    let (linear, ngrams) = (model.scorer.linear()?, &model.featurizer.ngrams);
    let mut by_class = vec![Vec::new(); linear.class_count()];
    let mut blocks = ngrams.blocks().iter();
    let has_words = blocks.any(|block| block.settings().unit == Unit::Word);
    for (feature, weights) in linear.weights().chunks(by_class.len()).enumerate() {
        let selection = model.scorer.selection.as_ref();
        let column = selection.map_or(feature, |chosen| chosen.kept()[feature] as usize);
        let term = ngrams.term(column);
        if let Some((_, term)) = term.filter(|&(unit, _)| unit == Unit::Word || !has_words) {
            let best = best_class(weights);
            let others = weights[..best].iter().chain(&weights[best + 1..]);
            let next = others.copied().fold(f32::NEG_INFINITY, f32::max);
            by_class[best].push((term, weights[best] - next));
        }
    }
    let strongest = |mut terms: Vec<(&str, f32)>| {
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        let named = |(term, weight)| TermWeight::new(term, weight);
        terms.into_iter().take(count).map(named).collect()
    };
    Some(by_class.into_iter().map(strongest).collect())
}

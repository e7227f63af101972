//! Which topics a text has, and where. Saved models depend on these rules.

use std::collections::BTreeMap;
use std::ops::Range;

use arabic_text::{Clause, ClauseRole};
use mashair_features::Vectorizer;
use serde::{Deserialize, Serialize};

use super::keywords::Keywords;
use crate::backend::{Arrays, Saved, Stored};
use crate::featurize::{Reader, WithTokens, Workspace};
use crate::{Error, Recipe, Result};

/// The leaning of a topic that has none of its own, which the built-in model judges. That model
/// expects a third of all texts to be neutral, but whoever names a topic mostly has an opinion.
const BUILTIN_NEUTRAL: f32 = -1.5;

/// For each topic, a linear score of a text's n-grams and keywords, which is above 0 if it has it.
#[derive(Debug)]
pub(crate) struct Detector {
    pub(super) names: Vec<String>,
    pub(super) reader: Reader,
    pub(super) ngrams: Vectorizer,
    /// Features by topics.
    pub(super) weights: Vec<f32>,
    /// Their names are the first of `names`.
    pub(super) keywords: Option<Keywords>,
    pub(super) rules: Rules,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rules {
    pub by_topic: Vec<TopicRule>,
    /// Whether every text has a topic, as every training row had.
    pub always: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TopicRule {
    pub bias: f32,
    /// What having any of its keywords adds.
    pub keyword: f32,
    /// What the topic adds to each label's score.
    pub leanings: BTreeMap<String, f32>,
}

/// A clause, and each topic's score in it.
type Scored<'a> = (&'a Clause, Vec<f32>);

impl Detector {
    pub(super) fn of_keywords(source: &str) -> Result<Self> {
        let reader = Self::reader(&Recipe::default())?;
        let keywords = Keywords::new(source, &reader.analyzer)?;
        let rule = TopicRule {
            bias: -1.0,
            keyword: 2.0,
            ..TopicRule::default()
        };
        Ok(Self {
            names: keywords.names.clone(),
            rules: Rules {
                by_topic: vec![rule; keywords.names.len()],
                always: false,
            },
            ngrams: Vectorizer::default(),
            weights: Vec::new(),
            keywords: Some(keywords),
            reader,
        })
    }

    /// A topic may well be a country, so names are not masked.
    pub(super) fn reader(recipe: &Recipe) -> Result<Reader> {
        let mut analyzer = recipe.analyzer.clone();
        (analyzer.message.clauses, analyzer.message.mask_names) = (true, false);
        analyzer.negation.mark = false;
        Reader::new(analyzer)
    }

    pub(super) fn leaning(&self, topic: usize, label: &str) -> f32 {
        let leanings = &self.rules.by_topic[topic].leanings;
        let usual = if label == "neutral" {
            BUILTIN_NEUTRAL
        } else {
            0.0
        };
        leanings.get(label).copied().unwrap_or(usual)
    }

    /// The topics that `choose` takes, given each one's score, with their spans and in their order.
    pub(super) fn locate(
        &self,
        text: &str,
        choose: impl FnOnce(&[f32]) -> Vec<usize>,
    ) -> Vec<(usize, Range<usize>)> {
        Workspace::with(|workspace| {
            let (tokens, row) = (&mut workspace.analysed.tokens, &mut workspace.row);
            self.reader.analyzer.analyze(text, tokens);
            let hits = self
                .keywords
                .as_ref()
                .map_or_else(Vec::new, |k| k.find(tokens));
            let mut score = |part: Range<usize>| {
                let rules = self.rules.by_topic.iter().enumerate();
                let mut scores = Vec::from_iter(rules.map(|(topic, rule)| {
                    let is_hit = |&(at, of): &(usize, usize)| of == topic && part.contains(&at);
                    rule.bias + rule.keyword * f32::from(hits.iter().any(is_hit))
                }));
                let words = part.filter_map(|at| tokens.get(at)).map(|token| token.text);
                row.clear();
                self.ngrams.write(words, &mut workspace.scratch, row);
                let (columns, values) = row.open_row();
                for (&column, value) in columns.iter().zip(values) {
                    let weights = &self.weights[column as usize * scores.len()..];
                    let pairs = scores.iter_mut().zip(weights);
                    pairs.for_each(|(score, weight)| *score += value * weight);
                }
                scores
            };
            let whole = score(0..tokens.len());
            let topics = choose(&whole);
            if topics.is_empty() {
                return Vec::new();
            }
            let said = || tokens.clauses().iter().filter(|c| !c.role.is_courtesy());
            let clauses = said().map(|clause| match said().nth(1) {
                Some(_) => (clause, score(tokens.within(&clause.span))),
                None => (clause, whole.clone()),
            });
            spans(&Vec::from_iter(clauses), &topics)
        })
    }

    /// Each topic of a text with its span, in the order of the spans.
    pub(super) fn find(&self, text: &str) -> Vec<(usize, Range<usize>)> {
        self.locate(text, |scores| {
            let mut found = Vec::from_iter((0..scores.len()).filter(|&topic| scores[topic] > 0.0));
            if found.is_empty() && self.rules.always {
                found.push(mashair_core::best_class(scores));
            }
            found
        })
    }
}

/// A topic's span is its best clause, with the neighbours that are not another topic's and
/// are on the same side of a contrast.
fn spans(clauses: &[Scored], topics: &[usize]) -> Vec<(usize, Range<usize>)> {
    let best = |&topic: &usize| {
        let scores = Vec::from_iter(clauses.iter().map(|(_, scores)| scores[topic]));
        mashair_core::best_class(&scores)
    };
    let homes = Vec::from_iter(topics.iter().map(best));
    let is_conceded = |at: usize| clauses[at].0.role == ClauseRole::Conceded;
    let span = |(&topic, &home): (&usize, &usize)| {
        clauses.get(home)?;
        let joins = |&at: &usize| !homes.contains(&at) && is_conceded(at) == is_conceded(home);
        let last = (home + 1..clauses.len()).take_while(joins).last();
        // What lies between two topics goes with the first.
        let opens = homes.iter().all(|&other| other >= home);
        let first = (0..home).rev().take_while(|at| opens && joins(at)).last();
        let [first, last] = [first, last].map(|at| &clauses[at.unwrap_or(home)].0.span);
        Some((topic, first.start..last.end))
    };
    let mut spans = Vec::from_iter(topics.iter().zip(&homes).filter_map(span));
    spans.sort_by_key(|(_, span)| span.start);
    spans
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    names: Vec<String>,
    keywords: bool,
    rules: Rules,
}

impl Detector {
    pub(crate) fn store<'a>(&'a self, out: &mut Arrays<'a>) -> Result<Stored> {
        out.floats("weights", &self.weights);
        if let Some(keywords) = &self.keywords {
            out.bytes("keywords", keywords.source.as_bytes());
        }
        let settings = Settings {
            names: self.names.clone(),
            keywords: self.keywords.is_some(),
            rules: self.rules.clone(),
        };
        let all = WithTokens::store(&self.reader, &self.ngrams, None, settings, out);
        Stored::new("topics", &all)
    }

    pub(crate) fn load(saved: &Saved) -> Result<Self> {
        let (
            tokens,
            Settings {
                names,
                keywords,
                rules,
            },
        ) = WithTokens::load(saved)?;
        let keywords =
            keywords.then(|| Keywords::new(saved.text("keywords")?, &tokens.reader.analyzer));
        let (keywords, weights) = (keywords.transpose()?, saved.floats("weights")?);
        let fits = !names.is_empty()
            && rules.by_topic.len() == names.len()
            && weights.len() == tokens.ngrams.width() * names.len()
            && keywords
                .as_ref()
                .is_none_or(|k| names.starts_with(&k.names));
        if !fits {
            return Err(Error::damaged("its topics do not match their weights"));
        }
        Ok(Self {
            names,
            reader: tokens.reader,
            ngrams: tokens.ngrams,
            weights,
            keywords,
            rules,
        })
    }
}

//! Learning to find topics, and to judge them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mashair_classical::{Coefficients, Dataset, Evidence, Learner, Linear, Model, Pull};
use mashair_core::progress::{Tasks, report, step};
use mashair_core::{no_progress, number};
use mashair_corpus::Corpus;
use mashair_features::{Documents, SparseMatrix, Vectorizer};
use rayon::prelude::*;

use super::detector::{Detector, Rules, TopicRule};
use super::keywords::Keywords;
use super::{TopicRows, builtin_polarity};
use crate::backend::Blend;
use crate::{Classifier, Error, Progress, Recipe, Result};

const FOLDS: u32 = 3;
/// The log-odds that a keyword adds. They are not learned: n-grams stand in for keywords on rows
/// like the training rows, and fail to on others.
const KEYWORD: f32 = 5.0;
const PULL: Pull = Pull {
    factors: 1.0,
    bias: 1.0,
    weights: 1e6,
};
/// The score of a topic that every row has, or that none has.
const CERTAIN: f32 = 20.0;
/// How much of a topic's own mix of labels is added to its opinions, whose words show some of it.
const LEANING: f32 = 0.5;
/// Opinions of the usual mix that each topic starts with.
const USUAL_OPINIONS: f32 = 20.0;

impl Recipe {
    /// Learns the rows' topics and their polarities. [`Classifier::topics`] then gives them, and
    /// the model saves with them. Rows with no polarities at all are judged by the built-in model.
    pub fn fit_topics(&self, rows: &TopicRows) -> Result<Classifier> {
        self.fit_topics_with_progress(rows, &no_progress)
    }

    /// [`Recipe::fit_topics`], reporting to a callback that can cancel it.
    pub fn fit_topics_with_progress(
        &self,
        rows: &TopicRows,
        progress: Progress,
    ) -> Result<Classifier> {
        self.validate()?;
        let mut detector = fit_detector(self, rows, &step(progress, 0.0..0.7))?;
        let examples = polarity_examples(rows, &detector);
        let mut model = match examples.classes() {
            [] | [_] => builtin_polarity()?,
            _ => {
                add_leanings(&mut detector, rows);
                self.fit_with_progress(&examples, &step(progress, 0.7..1.0))?
            }
        };
        model.is_builtin = false;
        Arc::make_mut(&mut model.parts).topics = Some(Arc::new(detector));
        Ok(model.having_seen(rows.rows.iter().map(|row| row.text.as_str())))
    }
}

/// Each text whose opinions agree, and for the others each opinion's span.
fn polarity_examples(rows: &TopicRows, detector: &Detector) -> Corpus {
    let mut examples = Vec::new();
    for row in &rows.rows {
        let judged = row.opinions.iter().filter_map(|(topic, label)| {
            Some((
                detector.names.iter().position(|name| name == topic)?,
                label.as_ref()?,
            ))
        });
        let judged = BTreeSet::from_iter(judged);
        let labels = BTreeSet::from_iter(judged.iter().map(|&(_, label)| label));
        if labels.len() < 2 {
            let label = row.label.as_ref().or(labels.first().copied());
            examples.extend(label.map(|label| (row.text.as_str(), label)));
            continue;
        }
        let (topics, mut said) = (Vec::from_iter(judged.iter().map(|o| o.0)), BTreeMap::new());
        for (topic, span) in detector.locate(&row.text, |_| topics) {
            let labels = judged.iter().filter(|o| o.0 == topic).map(|o| o.1);
            let of_span: &mut BTreeSet<_> = said.entry(&row.text[span]).or_default();
            of_span.extend(labels);
        }
        let agreed = said.into_iter().filter(|(_, labels)| labels.len() == 1);
        examples.extend(agreed.filter_map(|(span, labels)| Some((span, *labels.first()?))));
    }
    Corpus::from_pairs(examples)
}

fn add_leanings(detector: &mut Detector, rows: &TopicRows) {
    let counts = |topic: Option<&String>| {
        let (mut counts, opinions) = (BTreeMap::new(), rows.rows.iter().flat_map(|r| &r.opinions));
        for (_, label) in opinions.filter(|(of, _)| topic.is_none_or(|topic| topic == of)) {
            label
                .iter()
                .for_each(|label| *counts.entry(label).or_insert(0.0) += 1.0);
        }
        (counts.values().sum::<f32>(), counts)
    };
    let (all, usual) = counts(None);
    for (name, rule) in detector.names.iter().zip(&mut detector.rules.by_topic) {
        let (total, own) = counts(Some(name));
        for (&label, count) in &usual {
            let own = own.get(label).unwrap_or(&0.0) + USUAL_OPINIONS * count / all;
            let ratio = own / (total + USUAL_OPINIONS) / (count / all);
            rule.leanings.insert(label.clone(), LEANING * ratio.ln());
        }
    }
}

fn fit_detector(recipe: &Recipe, rows: &TopicRows, progress: Progress) -> Result<Detector> {
    let learners = match (recipe.model.get::<Blend>(), recipe.model.get::<Learner>()) {
        // A topic is a small class against all the rest, which suits NBSVM.
        (Some(blend), _) => [&blend.members[..], &[Learner::BayesSvm(Default::default())]].concat(),
        (_, learner) => vec![learner.ok_or_else(not_linear)?.clone()],
    };
    let reader = Detector::reader(recipe)?;
    let keywords = rows
        .keywords
        .as_ref()
        .map(|k| Keywords::new(k, &reader.analyzer));
    let keywords = keywords.transpose()?;
    let mut names = keywords.as_ref().map_or_else(Vec::new, |k| k.names.clone());
    names.extend(Vec::from_iter(
        rows.names().into_iter().filter(|n| !names.contains(n)),
    ));

    let (mut documents, mut hits) = (Documents::default(), Vec::new());
    for row in &rows.rows {
        let tokens = reader.analyzer.tokens(&row.text);
        documents.push(&tokens);
        hits.push(keywords.as_ref().map_or_else(Vec::new, |k| k.find(&tokens)));
    }
    let (ngrams, matrix) = Vectorizer::fit(&recipe.features.ngrams, &documents)?;
    let folds = number(rows.rows.iter().map(|row| row.group));
    let tasks = Tasks::new(progress, names.len());
    let fit = |(topic, name): (usize, &String)| {
        let has_it = |row: &super::rows::Row| row.opinions.iter().any(|(of, _)| of == name);
        let is_hit = |hits: &Vec<(usize, usize)>| hits.iter().any(|&(_, of)| of == topic);
        let one = OneTopic {
            matrix: &matrix,
            labels: rows.rows.iter().map(|row| has_it(row).into()).collect(),
            hits: hits.iter().map(|hits| is_hit(hits).into()).collect(),
            learners: &learners,
            seed: recipe.seed,
        };
        let fitted = one.fit(&folds)?;
        report(&tasks.task(topic), 1.0)?;
        Ok(fitted)
    };
    let fits = names
        .par_iter()
        .enumerate()
        .map(fit)
        .collect::<Result<Vec<_>>>()?;

    // Keywords are for texts unlike these, on which a threshold tuned here would not hold.
    let held_out = fits.iter().flat_map(|fit| fit.held_out.iter().copied());
    let threshold = best_threshold(held_out.filter(|_| keywords.is_none()).collect());
    let of_feature = |feature: usize| fits.iter().map(move |fit| fit.weights[feature]);
    let rule = |fit: &FittedTopic| TopicRule {
        bias: fit.rule.bias - threshold,
        ..fit.rule.clone()
    };
    Ok(Detector {
        weights: (0..ngrams.width()).flat_map(of_feature).collect(),
        rules: Rules {
            by_topic: fits.iter().map(rule).collect(),
            always: rows.rows.iter().all(|row| !row.opinions.is_empty()),
        },
        names,
        reader,
        ngrams,
        keywords,
    })
}

fn not_linear() -> Error {
    Error::recipe(
        "model",
        "topics are learned by a linear model, such as the default recipe's",
    )
}

/// The score above which these held-out rows have the best F1.
fn best_threshold(mut scored: Vec<(f32, bool)>) -> f32 {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (true_ones, mut found, mut best) = (scored.iter().filter(|s| s.1).count(), 0, (0.0, 0.0));
    for (taken, pair) in (1..).zip(scored.windows(2)) {
        found += usize::from(pair[0].1);
        let f1 = found as f32 / (taken + true_ones) as f32;
        if f1 > best.0 && pair[0].0 > pair[1].0 {
            best = (f1, pair[0].0.midpoint(pair[1].0));
        }
    }
    best.1
}

/// The rows, each with 1 if it has the topic.
struct OneTopic<'a> {
    matrix: &'a SparseMatrix,
    labels: Vec<u32>,
    /// 1 if it has one of the topic's keywords.
    hits: Vec<f32>,
    learners: &'a [Learner],
    seed: u64,
}

struct FittedTopic {
    /// With the rule, they give the log-odds.
    weights: Vec<f32>,
    rule: TopicRule,
    /// Each held-out row's log-odds, and whether it has the topic.
    held_out: Vec<(f32, bool)>,
}

impl OneTopic<'_> {
    /// A model by each learner; none if these rows all agree.
    fn models(&self, rows: &[usize]) -> Result<Vec<Linear>> {
        let data = Dataset::new(self.matrix.view(), &self.labels, 2).with_rows(rows);
        let differ = rows
            .iter()
            .any(|&row| self.labels[row] != self.labels[rows[0]]);
        let fit = |learner: &Learner| match learner.fit(&data, self.seed, &no_progress)?.model {
            Model::Linear(linear) if !linear.presence() => Ok(linear),
            _ => Err(not_linear()),
        };
        self.learners.iter().filter(|_| differ).map(fit).collect()
    }

    fn fit(&self, groups: &[u32]) -> Result<FittedTopic> {
        let (mut evidence, mut scores) = (Evidence::default(), Vec::new());
        for fold in 0..FOLDS {
            let (test, train): (Vec<_>, Vec<_>) =
                (0..groups.len()).partition(|&row| groups[row] % FOLDS == fold);
            let models = self.models(&train)?;
            let vectors = test
                .into_iter()
                .filter_map(|row| Some((row, self.matrix.outer_view(row)?)));
            for (row, vector) in vectors.filter(|_| !models.is_empty()) {
                scores.clear();
                for model in &models {
                    let mut pair = [0.0; 2];
                    model.scores(vector.indices(), vector.data(), &mut pair);
                    scores.extend([0.0, pair[1] - pair[0]]);
                }
                evidence.push((self.labels[row], 1.0), &scores, &[&[self.hits[row]]]);
            }
        }
        let members = self.learners.len();
        let start = Coefficients {
            factors: vec![1.0 / members as f32; members],
            bias: vec![0.0; 2],
            weights: vec![0.0, KEYWORD],
        };
        let mix = start.refit(&evidence, PULL)?;
        let mut rule = TopicRule {
            bias: mix.bias[1] - mix.bias[0],
            keyword: mix.weights[1] - mix.weights[0],
            ..TopicRule::default()
        };
        let rows = evidence
            .scores
            .chunks(2 * members)
            .zip(&evidence.signals)
            .zip(&evidence.labels);
        let held_out = Vec::from_iter(rows.map(|((scores, hit), &label)| {
            let own = scores
                .chunks(2)
                .zip(&mix.factors)
                .map(|(pair, f)| f * pair[1]);
            (
                rule.bias + rule.keyword * hit + own.sum::<f32>(),
                label == 1,
            )
        }));

        let mut weights = vec![0.0; self.matrix.cols()];
        let models = self.models(&Vec::from_iter(0..groups.len()))?;
        for (model, factor) in models.iter().zip(&mix.factors) {
            let pairs = weights.iter_mut().zip(model.weights().chunks(2));
            pairs.for_each(|(weight, pair)| *weight += factor * (pair[1] - pair[0]));
            rule.bias += factor * (model.bias()[1] - model.bias()[0]);
        }
        if models.is_empty() {
            rule.bias = if self.labels.contains(&1) {
                CERTAIN
            } else {
                -CERTAIN
            };
            rule.keyword = 2.0 * CERTAIN;
        }
        Ok(FittedTopic {
            weights,
            rule,
            held_out,
        })
    }
}

//! How well topics are found and judged.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use mashair_core::progress::Tasks;
use mashair_corpus::printable;
use rayon::prelude::*;
use serde::Serialize;

use super::rows::Row;
use super::{TopicRows, Topics};
use crate::{Error, Folds, Progress, Recipe, Result};

/// Recipes' topics, scored on the same rows. It displays as a short table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TopicComparison {
    /// How the rows were divided, in words.
    pub protocol: String,
    /// The rows scored.
    pub rows: usize,
    /// Those that had a copy among their model's training rows.
    pub test_rows_in_training: usize,
    /// One for each recipe, in the order given.
    pub results: Vec<TopicEvaluation>,
}

/// One model's scores, as fractions.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TopicEvaluation {
    /// The recipe's name.
    pub recipe: String,
    /// The micro F1 of finding each row's topics.
    pub topic_f1: f64,
    /// The share of the rows' own opinions that get the right polarity, given their topics.
    pub topic_polarity_accuracy: Option<f64>,
    /// The same for the opinions that the model also found.
    pub found_polarity_accuracy: Option<f64>,
    /// By topic.
    pub topics: Vec<TopicScore>,
}

/// How well one topic is found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TopicScore {
    /// Its name.
    pub topic: String,
    /// The rows that have it.
    pub support: usize,
    /// The rows that it was found in, rightly or not.
    pub found: usize,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
}

#[derive(Default)]
struct Tally {
    rows: usize,
    seen: usize,
    /// The rows that have each topic, that it was found in, and both.
    topics: BTreeMap<String, [usize; 3]>,
    /// Right and all, for the opinions given and for those found.
    polarities: [[usize; 2]; 2],
}

impl Tally {
    fn add(&mut self, topics: &Topics, rows: &TopicRows) {
        let judge = |row: &Row| {
            let given = BTreeSet::from_iter(row.opinions.iter().map(|(topic, _)| topic));
            let places = topics.names().iter().enumerate();
            let places =
                Vec::from_iter(places.filter(|(_, n)| given.contains(n)).map(|(at, _)| at));
            let spans = topics.detector.locate(&row.text, |_| places);
            let is_seen = topics.polarity.has_seen(&row.text);
            (
                [topics.judge(&row.text, spans), topics.find(&row.text)],
                is_seen,
            )
        };
        let judged: Vec<_> = rows.rows.par_iter().map(judge).collect();
        for (row, (answers, is_seen)) in rows.rows.iter().zip(judged) {
            (self.rows, self.seen) = (self.rows + 1, self.seen + usize::from(is_seen));
            let given = BTreeSet::from_iter(row.opinions.iter().map(|(topic, _)| topic));
            let found = BTreeSet::from_iter(answers[1].iter().map(|opinion| &opinion.topic));
            for (kind, topics) in [&given, &found, &(&given & &found)].into_iter().enumerate() {
                for &topic in topics {
                    self.topics.entry(topic.clone()).or_default()[kind] += 1;
                }
            }
            for (topic, label) in row
                .opinions
                .iter()
                .filter_map(|(t, l)| Some((t, l.as_ref()?)))
            {
                for (kind, [right, all]) in self.polarities.iter_mut().enumerate() {
                    let answer = answers[kind].iter().find(|opinion| opinion.topic == *topic);
                    *right += usize::from(answer.is_some_and(|opinion| opinion.label == *label));
                    *all += usize::from(kind == 0 || answer.is_some());
                }
            }
        }
    }

    fn evaluation(&self, recipe: &str) -> TopicEvaluation {
        let f1 = |[has, found, both]: [usize; 3]| 2.0 * both as f64 / (has + found).max(1) as f64;
        let share = |[right, all]: [usize; 2]| (all > 0).then(|| right as f64 / all as f64);
        let total = |kind: usize| self.topics.values().map(|counts| counts[kind]).sum();
        let score = |(topic, &counts): (&String, &[usize; 3])| TopicScore {
            topic: topic.clone(),
            support: counts[0],
            found: counts[1],
            f1: f1(counts),
        };
        TopicEvaluation {
            recipe: recipe.to_owned(),
            topic_f1: f1(std::array::from_fn(total)),
            topic_polarity_accuracy: share(self.polarities[0]),
            found_polarity_accuracy: share(self.polarities[1]),
            topics: self.topics.iter().map(score).collect(),
        }
    }
}

impl Topics {
    /// Scores these topics on rows that use the same names.
    pub fn evaluate(&self, rows: &TopicRows) -> Result<TopicComparison> {
        let names = rows.names();
        if !names.iter().any(|name| self.names().contains(name)) {
            let label = names.into_iter().next().unwrap_or_default();
            let known = self.names().to_vec();
            return Err(Error::UnknownLabel { label, known });
        }
        let mut tally = Tally::default();
        tally.add(self, rows);
        Ok(TopicComparison {
            protocol: "a trained model".into(),
            rows: tally.rows,
            test_rows_in_training: tally.seen,
            results: vec![tally.evaluation(self.polarity.name())],
        })
    }
}

impl TopicRows {
    /// Fits every recipe anew for every split, and scores the rows held out. The sentences of a
    /// review stay in one fold.
    pub fn cross_validate(
        &self,
        recipes: &[Recipe],
        folds: &Folds,
        progress: Progress,
    ) -> Result<TopicComparison> {
        let splits = folds.of_groups(&Vec::from_iter(self.rows.iter().map(|row| row.group)))?;
        let parts = splits
            .iter()
            .map(|split| (self.subset(&split.train), self.subset(&split.test)));
        compare(recipes, parts, splits.len(), folds.to_string(), progress)
    }

    /// Fits every recipe on these rows, and scores all of `test`.
    pub fn test(
        &self,
        recipes: &[Recipe],
        test: &Self,
        progress: Progress,
    ) -> Result<TopicComparison> {
        let protocol = format!(
            "a separate test file, after training on {} rows",
            self.len()
        );
        compare(
            recipes,
            [(self.clone(), test.clone())].into_iter(),
            1,
            protocol,
            progress,
        )
    }
}

fn compare(
    recipes: &[Recipe],
    parts: impl Iterator<Item = (TopicRows, TopicRows)>,
    count: usize,
    protocol: String,
    progress: Progress,
) -> Result<TopicComparison> {
    let mut tallies = Vec::from_iter(recipes.iter().map(|_| Tally::default()));
    let tasks = Tasks::new(progress, count * recipes.len());
    for (part, (train, test)) in parts.enumerate() {
        for (at, (recipe, tally)) in recipes.iter().zip(&mut tallies).enumerate() {
            let model = recipe.fit_topics_with_progress(&train, &tasks.task(at * count + part))?;
            tally.add(&model.topics().ok_or(Error::NoTopics)?, &test);
        }
    }
    let first = tallies
        .first()
        .ok_or(Error::NothingToScore("the experiment has no recipe"))?;
    let results = tallies.iter().zip(recipes);
    Ok(TopicComparison {
        protocol,
        rows: first.rows,
        test_rows_in_training: first.seen,
        results: results
            .map(|(tally, recipe)| tally.evaluation(&recipe.name))
            .collect(),
    })
}

impl fmt::Display for TopicComparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let percent =
            |share: Option<f64>| share.map_or("-".into(), |s| format!("{:.1}%", 100.0 * s));
        write!(f, "{} rows; {}", self.rows, self.protocol)?;
        if let rows @ 1.. = self.test_rows_in_training {
            write!(f, "\n{}", crate::Note::SeenInTraining { rows })?;
        }
        for result in &self.results {
            write!(
                f,
                "\n\n{}: topic F1 {}, right polarity {} of the opinions given and {} of those found\n    F1   rows  found  topic",
                printable(&result.recipe),
                percent(Some(result.topic_f1)),
                percent(result.topic_polarity_accuracy),
                percent(result.found_polarity_accuracy),
            )?;
            for TopicScore {
                topic,
                support,
                found,
                f1,
            } in &result.topics
            {
                write!(
                    f,
                    "\n{:6.1} {support:6} {found:6}  {}",
                    100.0 * f1,
                    printable(topic)
                )?;
            }
        }
        Ok(())
    }
}

//! Which rows get a second opinion, and what becomes of its answers.

use mashair_pipeline::backend::{Answer, Backend, Input};
use mashair_pipeline::{Classifier, Experiment, Folds, Outcome, Result, SecondOpinion};

use crate::*;

struct Rule(fn(&str) -> Answer);

impl Backend for Rule {
    fn answer(&self, inputs: &[Input]) -> Result<Vec<Answer>> {
        Ok(inputs.iter().map(|input| self.0(input.text)).collect())
    }
}

/// Says `a`, the more surely the longer the text. It cannot read capitals.
fn first() -> Classifier {
    let rule = Rule(|text| match text {
        "" => Answer::no_text(),
        "CAPITALS" => Answer::unreadable(),
        _ => Answer::scores(vec![text.len() as f32 / 100.0, 0.0]),
    });
    Classifier::new("first", ["a", "b"], rule).unwrap()
}

fn second(rule: fn(&str) -> Answer) -> SecondOpinion {
    SecondOpinion::new(Classifier::new("second", ["c", "b", "a"], Rule(rule)).unwrap())
}

fn says_b() -> SecondOpinion {
    second(|_| Answer::scores(vec![9.0, 3_f32.ln(), 0.0]))
}

fn texts(lengths: impl IntoIterator<Item = usize>) -> Vec<String> {
    lengths
        .into_iter()
        .map(|length| "xy".repeat(length))
        .collect()
}

fn labels(model: &Classifier, texts: &[String]) -> String {
    let predictions = model.predict_batch(texts);
    predictions
        .iter()
        .map(|one| one.label().unwrap_or("-"))
        .collect()
}

#[test]
fn the_least_sure_share_of_all_rows_gets_the_seconds_answer_in_the_firsts_labels() {
    let model = first().with_second_opinion(says_b().share(0.25)).unwrap();
    let many = texts((1..=600).rev());
    assert_eq!(labels(&model, &many), "a".repeat(450) + &"b".repeat(150));

    let predictions = model.predict_batch(&["", "few", "CAPITALS", "several"]);
    let by = Vec::from_iter(predictions.iter().map(|one| one.answered_by().unwrap()));
    assert_eq!(by, ["first", "first", "second", "first"]);
    let percents = predictions[2]
        .probabilities()
        .map(|(label, p)| (label, (p * 100.0).round()));
    assert_eq!(Vec::from_iter(percents), [("a", 25.0), ("b", 75.0)]);
}

#[test]
fn lone_texts_and_streams_go_by_a_threshold_and_a_cap_spans_batches() {
    let model = first()
        .with_second_opinion(says_b().share(0.25).at_most(4))
        .unwrap();
    assert_eq!(model.second_opinion_threshold(), Some(0.75));
    // The logit of 0.75 is 1.0986.
    let around = texts([54, 55, 2, 1]);
    assert_eq!(model.predict(&around[0]).label(), Some("b"));
    assert_eq!(model.predict(&around[1]).label(), Some("a"));
    assert_eq!(labels(&model.for_stream(), &around[..3]), "bab");
    assert_eq!(labels(&model.for_stream(), &around), "aaab");
}

#[test]
fn no_answer_leaves_the_first_and_a_failure_is_reported() {
    let outcome = |rule| {
        let model = first()
            .with_second_opinion(second(rule).share(1.0))
            .unwrap();
        let one = model.predict("text");
        (
            one.outcome(),
            one.confidence().is_some(),
            one.answered_by() == Some("second"),
        )
    };
    assert_eq!(
        outcome(|_| Answer::label(1)),
        (Outcome::Labelled, false, true)
    );
    assert_eq!(
        outcome(|_| Answer::label(0)),
        (Outcome::Labelled, true, false)
    );
    assert_eq!(
        outcome(|_| Answer::unanswered()),
        (Outcome::Labelled, true, false)
    );
    assert_eq!(
        outcome(|_| Answer::failed(Error::backend("down"))),
        (Outcome::Failed, false, true)
    );
}

#[test]
fn a_bad_share_or_a_model_with_other_labels_is_refused() {
    for opinion in [
        says_b().share(20.0),
        says_b().share(f64::NAN),
        says_b().below(60.0),
    ] {
        assert!(first().with_second_opinion(opinion).is_err());
    }
    let other = Classifier::new("other", ["a", "z"], Rule(|_| Answer::label(0))).unwrap();
    let refused = first().with_second_opinion(SecondOpinion::new(other));
    assert!(matches!(refused, Err(Error::UnknownLabel { .. })));
}

#[test]
fn evaluation_scores_each_share_up_to_the_one_given() {
    let corpus = Corpus::from_pairs(
        texts(1..=100)
            .into_iter()
            .enumerate()
            .map(|(at, text)| (format!("{text} {at:03}"), if at < 10 { "b" } else { "a" })),
    );
    let model = first().with_second_opinion(says_b().share(0.17)).unwrap();
    let results = model.evaluate(&corpus).unwrap().results;
    let shares = Vec::from_iter(
        results
            .iter()
            .map(|one| (one.second_opinion_share, one.metrics.accuracy)),
    );
    let expected = [
        (None, 0.9),
        (Some(0.05), 0.95),
        (Some(0.1), 1.0),
        (Some(0.15), 0.95),
        (Some(0.17), 0.93),
    ];
    assert_eq!(shares, expected);
    assert_eq!(results[4].recipe, "first + 17% second");

    let experiment =
        Experiment::new([Recipe::named("nb").unwrap()]).second_opinion(says_b().share(1.0));
    let results = experiment
        .cross_validate(&corpus, &Folds::grouped(2).by_row())
        .unwrap()
        .results;
    assert_eq!((results.len(), results[10].metrics.accuracy), (11, 0.1));
}

//! Models of a user's own, over the public interface.

use std::sync::Arc;

use mashair_pipeline::backend::{
    Answer, Arrays, Backend, Fitted, Input, Method, Saved, Stored, TrainingRows,
};
use mashair_pipeline::{
    Classifier, Error, Experiment, Folds, Outcome, Progress, Recipe, Result, Stack,
};

use crate::sample;

/// The mean length of each class's texts: a weak model, but one that learns.
struct Lengths;
struct Means(Vec<f32>);

impl Method for Lengths {
    fn fit(&self, rows: &TrainingRows, _: Progress) -> Result<Fitted> {
        let mut sums = vec![(0.0, 0.0); rows.classes().len()];
        for (text, label) in rows.texts().into_iter().zip(rows.labels()) {
            let (sum, count) = &mut sums[label as usize];
            (*sum, *count) = (*sum + text.len() as f32, *count + 1.0);
        }
        let means = sums.into_iter().map(|(sum, count)| sum / count);
        Ok(Fitted::new(Means(means.collect())))
    }
}

impl Backend for Means {
    fn answer(&self, inputs: &[Input]) -> Result<Vec<Answer>> {
        let nearness = |input: &Input| {
            let length = input.text.len() as f32;
            Answer::scores(self.0.iter().map(|m| -(m - length).abs()).collect())
        };
        Ok(inputs.iter().map(nearness).collect())
    }

    fn store<'a>(&'a self, arrays: &mut Arrays<'a>) -> Result<Stored> {
        arrays.floats("means", &self.0);
        Stored::new("means", &())
    }
}

fn stacked(change: impl FnOnce(&mut Stack)) -> Recipe {
    let mut recipe = Recipe::of("stacked", Lengths);
    change(recipe.stack.insert(Stack::default()));
    recipe
}

#[test]
fn a_users_method_runs_beside_named_recipes_and_gains_from_a_stack() {
    let recipes = [
        Recipe::of("lengths", Lengths),
        Recipe::named("svm").unwrap(),
        stacked(|stack| stack.lexicon = true),
        stacked(|stack| stack.with = Some("svm".into())),
        (Recipe::of("typed", Lengths).with("stack.lexicon", true)).unwrap(),
    ];
    let comparison = Experiment::new(recipes).cross_validate(&sample(), &Folds::grouped(3));
    let results = comparison.unwrap().results;
    let scores = Vec::from_iter(results.iter().map(|result| result.metrics.accuracy));
    assert!(
        scores[1..].iter().all(|s| *s > scores[0] + 0.1),
        "{scores:?}"
    );
    assert!(scores[3] > scores[1] - 0.03, "{scores:?}");
    assert_eq!(scores[2], scores[4]);
}

#[test]
fn a_users_backend_is_saved_and_loaded_with_its_stack() {
    let recipe = stacked(|stack| (stack.lexicon, stack.with) = (true, Some("nb".into())));
    let model = recipe.fit(&sample()).unwrap();
    let bytes = model.to_bytes().unwrap();
    let refused = Classifier::from_bytes(&bytes);
    assert!(matches!(refused, Err(Error::UnknownBackend(kind)) if kind == "means"));
    let load = |saved: &Saved| Ok(Arc::new(Means(saved.floats("means")?)) as Arc<dyn Backend>);
    let loaded = Classifier::from_bytes_with(&bytes, &load).unwrap();
    let texts = ["الخدمة زفت", "شكرا لكم"];
    assert_eq!(loaded.predict_batch(&texts), model.predict_batch(&texts));
    assert_eq!(loaded.errors(), model.errors());
    assert_eq!(loaded.explain(texts[0]).strongest(1)[0].text, "زفت");
}

/// Gives bare labels, and fails as its texts tell it to.
struct Moody;

impl Backend for Moody {
    fn answer(&self, inputs: &[Input]) -> Result<Vec<Answer>> {
        let answer = |input: &Input| match input.text {
            "down" => Err(Error::backend("the server is down")),
            "refused" => Ok(Answer::failed(Error::backend("refused"))),
            "misfit" => Ok(Answer::scores(vec![1.0])),
            text => Ok(Answer::label(text.len() % 2)),
        };
        inputs.iter().map(answer).collect()
    }
}

#[test]
fn a_failure_reaches_its_row_and_the_fallible_forms() {
    let model = Classifier::new("moody", ["positive", "negative"], Moody).unwrap();
    let rows = model.predict_batch(&["ab", "refused", "misfit", "abc"]);
    let outcomes = Vec::from_iter(rows.iter().map(|row| (row.label(), row.outcome())));
    let failed = (None, Outcome::Failed);
    let labelled = |label| (Some(label), Outcome::Labelled);
    assert_eq!(
        outcomes,
        [labelled("positive"), failed, failed, labelled("negative")]
    );
    assert!(matches!(rows[2].error(), Some(Error::BadAnswer(_))));
    let error = model.try_predict_batch(&["ab", "down"]).unwrap_err();
    assert!(matches!(&error, Error::Backend(cause) if cause.to_string() == "the server is down"));
    assert!(matches!(model.to_bytes(), Err(Error::CannotSave)));
}

#[test]
fn a_bare_label_gets_no_invented_confidence() {
    let model = Classifier::new("moody", ["positive", "negative"], Moody).unwrap();
    let verdict = model.clone().explaining().predict("ab");
    assert_eq!((verdict.confidence(), verdict.explanation()), (None, None));
    let json = serde_json::to_string(&verdict).unwrap();
    assert_eq!(
        json,
        r#"{"label":"positive","confidence":null,"outcome":"labelled"}"#
    );
    let corpus = mashair_corpus::Corpus::from_pairs([("ab", "pos"), ("abc", "neg"), ("a", "pos")]);
    let result = model.evaluate(&corpus).unwrap().results.remove(0);
    assert!((result.metrics.accuracy - 2.0 / 3.0).abs() < 1e-9);
    assert!(result.calibration_error.is_nan());
}

#[test]
fn a_threshold_that_is_no_probability_is_an_error() {
    let model = Recipe::of("lengths", Lengths).fit(&sample()).unwrap();
    for threshold in [60.0, -0.1, f32::NAN] {
        let error = model.clone().unsure_below(threshold).try_predict("نص");
        assert!(matches!(error, Err(Error::Threshold(_))));
    }
}

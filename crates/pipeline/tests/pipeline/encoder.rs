//! Encoders as classifiers and in recipes, on tiny seeded checkpoints.

use std::path::Path;

use mashair_corpus::Corpus;
use mashair_encoder::{Checkpoint, Device, Encoder, Precision, Seeded};
use mashair_pipeline::{Classifier, Experiment, Folds, Outcome, Recipe, Runtime};
use tempfile::TempDir;

use crate::sample;

const TEXTS: [&str; 2] = ["الخدمة ممتازة", "النت بطيء جدا"];

fn base(corpus: &Corpus) -> Checkpoint {
    let shape = Seeded {
        width: 8,
        layers: 1,
        ..Seeded::default()
    };
    shape.checkpoint(&Vec::from_iter(corpus.texts())).unwrap()
}

fn saved(checkpoint: &Checkpoint) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    checkpoint.save(&folder).unwrap();
    folder
}

fn recipe(base: &Path, frozen: bool) -> Recipe {
    let recipe = Recipe::named("encoder")
        .unwrap()
        .with("model.base", base)
        .unwrap();
    // The default recipe needs the built-in model, and is slower.
    let recipe = recipe.with("stack.with", "nb").unwrap();
    recipe.with("model.frozen", frozen).unwrap()
}

fn probabilities(model: &Classifier, texts: &[&str]) -> Vec<f32> {
    let predictions = model.try_predict_batch(texts).unwrap();
    predictions
        .iter()
        .flat_map(|one| one.probabilities().map(|(_, p)| p))
        .collect()
}

#[test]
fn a_folder_is_a_classifier_with_its_own_labels() {
    let checkpoint = base(&sample())
        .with_head(&["POSITIVE", "Negative", "أخرى"], 1)
        .unwrap();
    let folder = saved(&checkpoint);
    for precision in [Precision::F32, Precision::Int8] {
        let mut runtime = Runtime::default();
        runtime.precision = Some(precision);
        let model = Classifier::load_on(&folder, runtime).unwrap();
        assert_eq!(model.labels(), ["positive", "negative", "أخرى"]);
        let encoder = Encoder::new(&checkpoint, Device::Cpu, Some(precision)).unwrap();
        let mut expected = encoder.logits(&TEXTS).unwrap();
        expected.chunks_mut(3).for_each(mashair_core::softmax);
        assert_eq!(probabilities(&model, &TEXTS), expected);
        assert_eq!(model.predict(" ").outcome(), Outcome::NoUsableText);
        assert_eq!(model.explain(TEXTS[0]).words.len(), 2);
    }
}

#[test]
fn a_folder_that_cannot_give_polarities_says_why() {
    let (corpus, base) = (sample(), base(&sample()));
    let error = Classifier::load(saved(&base)).unwrap_err().to_string();
    assert!(error.contains("no classification head"), "{error}");
    let unnamed =
        Classifier::load(saved(&base.with_head(&["LABEL_0", "LABEL_1"], 1).unwrap())).unwrap();
    assert!(
        unnamed
            .predict(TEXTS[0])
            .label()
            .unwrap()
            .starts_with("LABEL_")
    );
    let error = unnamed.evaluate(&corpus).unwrap_err().to_string();
    assert!(
        error.contains("LABEL_0") && error.contains("id2label"),
        "{error}"
    );
}

#[test]
fn a_trained_model_is_one_file_that_needs_no_base() {
    let corpus = sample();
    for frozen in [false, true] {
        let folder = saved(&base(&corpus));
        let recipe = recipe(folder.path(), frozen);
        let model = recipe.fit(&corpus).unwrap();
        assert!(model.to_bytes().unwrap() == recipe.fit(&corpus).unwrap().to_bytes().unwrap());
        drop(folder);
        let read = Classifier::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(probabilities(&read, &TEXTS), probabilities(&model, &TEXTS));

        // A fine-tuning's stack learns from the tenth that stopped it.
        let held_out: usize = model.errors().unwrap().iter().flatten().sum();
        assert!(
            held_out.abs_diff(corpus.len() / if frozen { 1 } else { 10 }) <= 2,
            "{held_out}"
        );
        assert_eq!(model.history().is_empty(), frozen);
        let exported = Classifier::load(saved(read.checkpoint().unwrap()));
        assert_eq!(
            exported.ok().map(|m| m.labels().to_vec()),
            (!frozen).then(|| corpus.classes().to_vec())
        );
    }
}

#[test]
fn folds_score_an_encoder_that_has_learned() {
    let words = ["سيء", "ممتاز"];
    let noise = crate::nonsense(200).into_iter().enumerate();
    let corpus = Corpus::from_pairs(noise.map(|(row, text)| {
        let first = text.split(' ').next().unwrap().to_owned();
        (
            format!("{0} {first} {0}", words[row % 2]),
            ["negative", "positive"][row % 2],
        )
    }));
    let folder = saved(&base(&corpus));
    let [tuned, frozen] =
        [false, true].map(|frozen| recipe(folder.path(), frozen).with("stack", false).unwrap());
    let tuned = tuned
        .with("model.training.learning_rate", 0.02)
        .unwrap()
        .with_epochs(8)
        .unwrap();
    let experiment = Experiment::new([tuned, frozen.called("frozen")]);
    for result in experiment
        .cross_validate(&corpus, &Folds::grouped(2))
        .unwrap()
        .results
    {
        assert!(
            result.metrics.accuracy > 0.95,
            "{}: {}",
            result.recipe,
            result.metrics.accuracy
        );
    }
}

#[test]
fn settings_without_effect_are_refused() {
    for (toml, key) in [
        ("model.c = 3", "model.c"),
        (
            "model = { frozen = true, training.epochs = 9 }",
            "model.training",
        ),
        ("model.training.epoch = 1", "epoch"),
    ] {
        let error =
            Recipe::from_toml(&format!("base = 'encoder'\nstack = false\n{toml}")).unwrap_err();
        assert!(error.to_string().contains(key), "{error}");
    }
}

#[test]
fn saved_encoders_keep_their_predictions() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-2");
    for name in ["encoder", "encoder-frozen", "encoder-stacked"] {
        let [file, expected] =
            ["mashair", "json"].map(|kind| folder.join(format!("{name}.{kind}")));
        let expected: Vec<f32> = serde_json::from_slice(&std::fs::read(expected).unwrap()).unwrap();
        let mut runtime = Runtime::default();
        runtime.precision = Some(Precision::Int8);
        let found = probabilities(&Classifier::load_on(file, runtime).unwrap(), &TEXTS);
        assert!(
            (0..4).all(|at| (found[at] - expected[at]).abs() < 2e-4),
            "{name}: {found:?}"
        );
    }
}

use std::ops::ControlFlow;
use std::sync::Mutex;

use mashair_corpus::Corpus;
use mashair_pipeline::{Comparison, Error, Experiment, Folds, Recipe};

use crate::{nonsense, recipe, sample};

const CHANCE: std::ops::Range<f64> = 0.35..0.65;

fn compare(recipe: Recipe, corpus: &Corpus, folds: Folds) -> Comparison {
    Experiment::new([recipe])
        .cross_validate(corpus, &folds)
        .unwrap()
}

#[test]
fn random_labels_on_tripled_texts_score_at_chance() {
    let copies = |(at, text): (usize, String)| {
        let label = ["pos", "neg"][at % 2];
        [
            format!("RT @user_{at}: {text}"),
            format!("{text}!! https://example.com/{at}"),
            text,
        ]
        .map(|copy| (copy, label))
    };
    let corpus = Corpus::from_pairs(nonsense(150).into_iter().enumerate().flat_map(copies));
    // Copies are found whatever the recipe's own analyzer keeps.
    let svm = || recipe("analyzer.kinds = { links = 'keep', mentions = 'keep' }");
    let grouped = compare(svm(), &corpus, Folds::grouped(5));
    assert!(CHANCE.contains(&grouped.results[0].metrics.accuracy));
    assert_eq!(
        (grouped.repeated_rows, grouped.test_rows_in_training),
        (300, 0)
    );

    let by_row = compare(svm(), &corpus, Folds::grouped(5).by_row());
    assert!(by_row.results[0].metrics.accuracy > 0.9);
    assert!(by_row.test_rows_in_training > 400);
}

#[test]
fn smote_and_selection_see_training_rows_only() {
    let label = |at: usize| if at.is_multiple_of(10) { "pos" } else { "neg" };
    let corpus = Corpus::from_pairs(nonsense(200).into_iter().zip((0..).map(label)));
    for step in [
        "resampling.kind = 'smote'",
        "features.select = { by = 'information-gain', keep = 100 }",
    ] {
        let metrics = &compare(recipe(step), &corpus, Folds::grouped(5)).results[0].metrics;
        assert!(CHANCE.contains(&metrics.balanced_accuracy), "{step}");
        assert_eq!(
            Vec::from_iter(metrics.per_class.iter().map(|c| c.support)),
            [180, 20]
        );
    }
}

#[test]
fn a_group_column_keeps_its_rows_in_one_fold() {
    let corpus = sample();
    let companies: Vec<&str> = corpus.column("company").unwrap().collect();
    for split in Folds::grouped(3)
        .by_column("company")
        .splits(&corpus)
        .unwrap()
    {
        assert!(
            split
                .train
                .iter()
                .all(|&row| companies[row] != companies[split.test[0]])
        );
    }
}

#[test]
fn a_recipe_scores_the_same_alone_and_beside_others() {
    let (corpus, folds) = (sample(), Folds::grouped(3).repeated(2));
    let recipes = [
        "base = 'nb'",
        "analyzer.stemmer = 'light10'",
        "base = 'maxent'",
        "",
    ]
    .map(recipe);
    let together = Experiment::new(recipes.clone())
        .cross_validate(&corpus, &folds)
        .unwrap();
    for (recipe, shared) in recipes.iter().zip(&together.results) {
        assert_eq!(
            recipe.cross_validate(&corpus, &folds).unwrap().guesses,
            shared.guesses
        );
    }
}

#[test]
fn a_cancelled_run_goes_on_from_its_checkpoints() {
    let (corpus, folds, folder) = (sample(), Folds::grouped(6), tempfile::tempdir().unwrap());
    let experiment = || Experiment::new([recipe("")]).checkpoints(folder.path());
    let halfway = |done| {
        if done > 0.6 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    let stopped = pool.install(|| {
        experiment()
            .progress(&halfway)
            .cross_validate(&corpus, &folds)
    });
    assert!(matches!(stopped, Err(Error::Cancelled)));
    assert!((1..6).contains(&std::fs::read_dir(folder.path()).unwrap().count()));

    let heard = Mutex::new(Vec::new());
    let listen = |done| {
        heard.lock().unwrap().push(done);
        ControlFlow::Continue(())
    };
    let resumed = experiment()
        .progress(&listen)
        .cross_validate(&corpus, &folds)
        .unwrap();
    assert_eq!(
        resumed.results[0].guesses,
        compare(recipe(""), &corpus, folds).results[0].guesses
    );
    let heard = heard.into_inner().unwrap();
    assert!(heard.is_sorted() && heard[heard.len() - 1] > 0.999);
}

/// Random texts with random labels, each as often as `copies` with a word of its own added.
fn near_copies(copies: std::ops::Range<usize>) -> Corpus {
    let mut rng = fastrand::Rng::with_seed(9);
    let mut rows = Vec::new();
    for text in 0..300 {
        let word = |_| String::from_iter((0..5).map(|_| rng.lowercase()));
        let words = Vec::from_iter((0..4 + text % 25).map(word)).join(" ");
        let label = ["positive", "negative"][rng.usize(..2)];
        let added = ["today", "again", "friend"];
        rows.extend(
            added[copies.clone()]
                .iter()
                .map(|word| (format!("{words} {word}"), label)),
        );
    }
    Corpus::from_pairs(rows)
}

#[test]
fn random_labels_on_near_copies_score_at_chance() {
    let (svm, corpus) = (Recipe::named("svm").unwrap(), near_copies(0..3));
    let accuracy = |folds| {
        svm.cross_validate(&corpus, &folds)
            .unwrap()
            .metrics
            .accuracy
    };
    assert!(accuracy(Folds::grouped(5).by_row()) > 0.9);
    assert!((accuracy(Folds::grouped(5)) - 0.5).abs() < 0.1);
}

#[test]
fn near_copies_of_training_rows_are_counted() {
    let (svm, train, test) = (
        Recipe::named("svm").unwrap(),
        near_copies(0..1),
        near_copies(1..2),
    );
    let saved = svm.fit(&train).unwrap().to_bytes().unwrap();
    let model = mashair_pipeline::Classifier::from_bytes(&saved).unwrap();
    assert!(!model.has_seen(test.text(0)));
    assert_eq!(model.evaluate(&test).unwrap().test_rows_in_training, 300);
    let tested = mashair_pipeline::Experiment::new([svm])
        .test(&train, &test)
        .unwrap();
    assert_eq!(tested.test_rows_in_training, 300);
}

#[test]
fn heavier_rows_win_and_what_cannot_weigh_them_refuses() {
    let rows = (0..40).map(|row| (format!("الطلب وصل {}", row / 2), ["a", "b"][row % 2]));
    let corpus = Corpus::from_pairs(rows);
    for (heavy, label) in [(0, "a"), (1, "b")] {
        let weights = (0..40).map(|row| if row % 2 == heavy { 9.0 } else { 1.0 });
        let weighted = corpus.clone().with_weights(weights).unwrap();
        let plain =
            Recipe::from_toml("model = { kind = 'logistic', class_weights = 'none' }").unwrap();
        let stacked = plain
            .with(
                "stack",
                serde_json::json!({"balanced": false, "builtin": false}),
            )
            .unwrap();
        for recipe in [plain, stacked] {
            let prediction = recipe.fit(&weighted).unwrap().predict("الطلب وصل");
            assert_eq!(prediction.label(), Some(label));
            assert!(prediction.confidence().unwrap() > 0.7);
        }
        let resampled = Recipe::from_toml("resampling.kind = 'smote'").unwrap();
        assert!(
            resampled
                .fit(&weighted)
                .unwrap_err()
                .to_string()
                .contains("row weights")
        );
    }
}

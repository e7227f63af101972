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

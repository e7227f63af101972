//! Mhamed et al., "A Deep CNN Architecture with Novel Pooling Layer Applied to Two Sudanese Arabic
//! Sentiment Datasets" (arXiv 2201.12664): Tables 8 to 11, and the curves by epoch.

mod study;

use anyhow::Result;
use mashair::classical::Learner;
use mashair::features::{Ngrams, Weighting};
use mashair::report::{Cell, Table};
use mashair::{AnalyzerConfig, Features, Preset, Recipe};
use study::{Study, accuracy};

/// The paper's data sets, each with its stand-in if it needs one, its labels and its size.
const CORPORA: [(&[&str], usize, usize); 4] = [
    (&["sudsenti2"], 2, 4_000),
    (&["sudsenti3"], 3, 7_109),
    (&["ssd", "marsa-social"], 2, 4_252),
    (&["hard", "prod"], 2, 12_210),
];

fn baselines() -> Vec<Recipe> {
    let learners = [
        ("LR", Learner::Logistic(Default::default())),
        ("RF", Learner::Forest(Default::default())),
        ("NB", Learner::Bayes(Default::default())),
        ("SVM", Learner::Svm(Default::default())),
    ];
    let words = || Features::ngrams([Ngrams::words(1, 1).weighted(Weighting::TfIdf)]);
    learners
        .map(|(name, learner)| Recipe::new(name, words(), learner))
        .into()
}

fn networks() -> Result<Vec<Recipe>> {
    let named = |(name, title)| Ok(Recipe::named(name)?.called(title));
    [
        ("scm", "SCM+MMA"),
        ("rnn", "RNN"),
        ("cnn", "CNN"),
        ("cnn-lstm", "CNN-LSTM"),
    ]
    .map(named)
    .into_iter()
    .collect()
}

/// MMA comes first, so that each other pooling is tested against it.
fn poolings() -> Result<Vec<Recipe>> {
    let scm = Recipe::named("scm")?;
    let pooled = |kind| {
        Ok(scm
            .with("model.architecture.pooling", kind)?
            .called(format!("SCM, {kind}")))
    };
    ["mma", "max", "average", "min"]
        .map(pooled)
        .into_iter()
        .collect()
}

fn main() -> Result<()> {
    let mut study = Study::start(
        "sudanese_scm",
        "1,500 rows of SudSenti2 and of SudSenti3, three folds, at most six epochs.",
        "four corpora, ten folds, and fifteen for the poolings; networks stop early.",
    )?;
    for (names, labels, size) in &CORPORA[..if study.full { 4 } else { 2 }] {
        let (title, mut corpus) = study.corpus(names)?;
        if *labels == 2 {
            corpus = corpus.keep_labels(&["positive", "negative"])?;
        }
        let corpus = corpus.sample(if study.full { *size } else { 1_500 }, 0);
        let mut table = Table::new(["model", "by row", "copies together", "against MMA", "p"]);
        for (recipes, folds) in [(baselines(), 10), (networks()?, 10), (poolings()?, 15)] {
            let prepare = |recipe: Recipe| match recipe
                .with_analyzer(AnalyzerConfig::preset(Preset::Sudanese))
            {
                recipe if recipe.is_network() && !study.full => {
                    recipe.with("model.training.max_epochs", 6)
                }
                recipe => Ok(recipe),
            };
            let recipes = recipes
                .into_iter()
                .map(prepare)
                .collect::<Result<Vec<_>, _>>()?;
            let is_network = recipes[0].is_network();
            let by_row = study.compare(recipes.clone(), &corpus, folds, true)?;
            let grouped = study.compare(recipes, &corpus, folds, false)?;
            for (ours, theirs) in grouped.results.iter().zip(&by_row.results) {
                let test = grouped
                    .differences
                    .iter()
                    .find(|test| is_network && test.recipe == ours.recipe);
                let (gain, p) = test
                    .map(|test| (Cell::gain(test.accuracy_gain), Cell::p_value(test.p_value)))
                    .unzip();
                table.push([
                    Cell::from(&ours.recipe),
                    accuracy(theirs),
                    accuracy(ours),
                    gain.into(),
                    p.into(),
                ]);
            }
            if folds == 15 {
                let beaten = grouped
                    .differences
                    .iter()
                    .filter(|test| test.accuracy_gain < 0.0 && test.p_value < 0.05);
                println!(
                    "\nOn {title}, MMA beats {} of the 3 other poolings at p < 0.05.",
                    beaten.count()
                );
                println!(
                    "By row, {} test rows are also in training.",
                    by_row.test_rows_in_training
                );
            }
            if is_network {
                study.attach(&format!("{title}: {}", grouped.protocol), &grouped);
            }
        }
        study.show(&format!("{title}, {} rows", corpus.len()), table);
    }
    study.finish()
}

use mashair_corpus::Corpus;
use mashair_pipeline::{Classifier, Experiment, Folds, Recipe};

use crate::sample;

#[test]
fn it_is_small_and_reads_each_dialect() {
    assert!(include_bytes!("../../data/builtin.mashair").len() <= 6_000_000);
    for (text, label) in [
        ("الخدمة ممتازة", "positive"),
        ("ما قصرتوا والله، تعامل راقي", "positive"),
        ("الأكل مش حلو خالص", "negative"),
        ("هاد الفيلم زوين بزاف", "positive"),
        ("الشبكة كعبة شديد", "negative"),
        ("يعقد المجلس اجتماعه غدا في مقر الوزارة", "neutral"),
    ] {
        assert_eq!(
            Classifier::builtin().predict(text).label(),
            Some(label),
            "{text}"
        );
    }
}

#[test]
fn the_default_recipe_takes_tiny_corpora_and_other_kinds_of_label() {
    let tiny = Corpus::from_pairs([("شيء جميل", "pos"), ("شيء قبيح", "neg")]);
    assert_eq!(
        Recipe::default()
            .fit(&tiny)
            .unwrap()
            .predict("رائع")
            .label(),
        Some("positive")
    );

    let corpus = sample();
    let dialects = Corpus::from_pairs(corpus.texts().zip(corpus.column("dialect").unwrap()));
    let scores = Recipe::default()
        .cross_validate(&dialects, &Folds::grouped(4))
        .unwrap()
        .metrics;
    assert!(scores.accuracy > scores.majority_baseline + 0.2);
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn it_has_seen_no_row_that_it_is_measured_on() {
    let model = Classifier::builtin();
    let names = "ajgt arsarcasm-v2-test astd marsa-social marsa-tech mawqif msac prod res1 sample saudi-banks semeval-hotels-test sudsenti2 sudsenti3";
    for name in names.split(' ') {
        assert!(
            !Corpus::read(name)
                .unwrap()
                .texts()
                .any(|text| model.has_seen(text)),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn rows_that_it_has_seen_cannot_inflate_a_score() {
    let model = Classifier::builtin();
    let corpus = Corpus::read("arsarcasm-v2-train").unwrap();
    let seen = Vec::from_iter((0..corpus.len()).filter(|&row| model.has_seen(corpus.text(row))));
    assert!(seen.len() > 9_000);
    let alone = model.evaluate(&corpus).unwrap();
    assert_eq!(alone.results[0].metrics.rows, corpus.len() - seen.len());
    assert!(
        alone
            .notes
            .iter()
            .any(|note| note.to_string().contains("left out"))
    );

    let recipes = [
        Recipe::default(),
        Recipe::default().with("stack.builtin", false).unwrap(),
    ];
    let results = Experiment::new(recipes)
        .test(&sample(), &corpus.subset(&seen))
        .unwrap()
        .results;
    let labels =
        |at: usize| Vec::from_iter(results[at].guesses.iter().map(|guess| guess.predicted));
    assert_eq!(labels(0), labels(1));
    assert!(
        results[0]
            .notes
            .iter()
            .any(|note| note.to_string().contains("without the built-in model"))
    );
}

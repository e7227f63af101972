//! The figures in docs/workflow.md on how often a model's interval holds the true share.

use mashair::workflow::satisfaction::{SatisfactionOptions, Share, Sources, measure_satisfaction};
use mashair::{Classifier, Corpus, ReadOptions, Recipe};

/// The built-in model was not trained on these.
const CORPORA: [&str; 12] = [
    "ajgt",
    "arsarcasm-v2-test",
    "astd",
    "marsa-social",
    "marsa-tech",
    "msac",
    "prod",
    "res1",
    "saudi-banks",
    "semeval-hotels-test",
    "sudsenti2",
    "sudsenti3",
];

/// Random labelled texts of a corpus, without those that trained the built-in model.
fn texts(name: &str) -> Vec<(String, String)> {
    let (corpus, builtin) = (Corpus::read(name).unwrap(), Classifier::builtin());
    let label = |&class: &u32| match corpus.classes()[class as usize].as_str() {
        polar @ ("positive" | "negative") => polar.to_owned(),
        _ => "neutral".to_owned(),
    };
    let pairs = corpus
        .texts()
        .map(str::to_owned)
        .zip(corpus.labels().iter().map(label));
    let mut pairs = Vec::from_iter(pairs.filter(|(text, _)| !builtin.has_seen(text)));
    fastrand::Rng::with_seed(0).shuffle(&mut pairs);
    pairs
}

/// The true share of `pairs`, and what `model` makes of their texts.
fn measure(model: &Classifier, pairs: &[(String, String)]) -> (f64, Share) {
    let rows = |side| pairs.iter().filter(|(_, label)| label == side).count() as f64;
    let texts = Vec::from_iter(pairs.iter().map(|(text, _)| text));
    let table = mashair::corpus::RowReader::from_texts(&texts)
        .unwrap()
        .into_table()
        .unwrap();
    let (mut sources, mut options) = (Sources::default(), SatisfactionOptions::default());
    (sources.model, options.complaints) = (Some(model), 0);
    let result = measure_satisfaction(&table, &ReadOptions::default(), sources, &options).unwrap();
    (
        rows("positive") / (rows("positive") + rows("negative")),
        result.overall.share,
    )
}

/// Prints the errors of some measurements, and gives the fraction of intervals that hold.
fn summarise(name: &str, measured: &[(f64, Share)], widest_allowed: f64) -> f64 {
    let mean = |of: fn(f64, Share) -> f64| {
        measured
            .iter()
            .map(|&(truth, share)| of(truth, share))
            .sum::<f64>()
            / measured.len() as f64
    };
    let widths = measured.iter().map(|(_, share)| share.interval.unwrap());
    let widest = widths
        .map(|interval| interval.high - interval.low)
        .fold(0.0, f64::max);
    let held = mean(|truth, share| f64::from(share.interval.unwrap().contains(truth)));
    println!(
        "{name}, {} cases: counted off by {:.3}, satisfied by {:.3}, held {held:.3}, widest {widest:.3}",
        measured.len(),
        mean(|truth, share| (share.counted.unwrap() - truth).abs()),
        mean(|truth, share| (share.satisfied.unwrap() - truth).abs()),
    );
    assert!(widest <= widest_allowed);
    held
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn the_builtin_models_interval_holds_for_nine_corpora_in_ten() {
    let (model, mut errors, mut thousands) = (Classifier::builtin(), Vec::new(), Vec::new());
    for name in CORPORA {
        let pairs = texts(name);
        let (truth, share) = measure(&model, &pairs);
        println!(
            "{name}: true {truth:.3}, counted {:.3}",
            share.counted.unwrap()
        );
        errors.push((share.counted.unwrap() - truth).abs());
        thousands.extend(pairs.get(..1_000).map(|pairs| measure(&model, pairs)));
    }
    errors.sort_by(f64::total_cmp);
    println!("errors: {errors:.3?}");
    assert!(summarise("1,000 rows", &thousands, 0.3) >= 0.9);
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn a_trained_models_interval_holds_on_its_own_corpus_and_on_others() {
    let corpora = Vec::from_iter(
        CORPORA
            .map(texts)
            .into_iter()
            .filter(|pairs| pairs.len() >= 1_700),
    );
    for rows in [200, 700] {
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for (trained_on, pairs) in corpora.iter().enumerate() {
            let training = Corpus::from_pairs(pairs[1_000..][..rows].iter().cloned());
            let model = Recipe::default().fit(&training).unwrap();
            for (tested_on, pairs) in corpora.iter().enumerate() {
                let cases = if tested_on == trained_on {
                    &mut own
                } else {
                    &mut others
                };
                cases.push(measure(&model, &pairs[..1_000]));
            }
        }
        let own = summarise(&format!("{rows} rows, own corpus"), &own, 0.31);
        let others = summarise(&format!("{rows} rows, other corpora"), &others, 0.34);
        assert!(own >= 0.9 && others >= 0.75);
    }
}

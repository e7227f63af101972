//! The same tokens and folds through scikit-learn must give the same numbers.

use anyhow::{Context, Result, ensure};
use mashair::classical::{BayesSettings, BayesVariant, Dataset, Learner, no_progress};
use mashair::features::{Ngrams, Unit, Vectorizer};
use mashair::{Corpus, Folds, Recipe};
use serde_json::json;

use crate::classical::{documents, liblinear_problems, objective, tokenised};
use crate::{ask_python, number};

fn check(what: &str, difference: f64, allowed: f64) -> Result<()> {
    println!("  {what:<52}{difference:>10.1e}   allowed {allowed:.1e}");
    ensure!(
        difference.abs() <= allowed,
        "{what} differs from scikit-learn"
    );
    Ok(())
}

pub fn run() -> Result<()> {
    let corpus = Corpus::read("sudsenti2")?;
    let (tokens, folds) = (tokenised(&corpus)?, Folds::grouped(5));
    let splits = folds.splits(&corpus)?;
    let tests: Vec<_> = splits.iter().map(|split| &split.test).collect();
    let input = json!({ "tokens": tokens, "labels": corpus.labels(), "tests": tests });
    let peer = ask_python("parity.py", &input)?;

    let pick =
        |rows: &[usize]| documents(&Vec::from_iter(rows.iter().map(|&row| tokens[row].clone())));
    let (vectorizer, train) = Vectorizer::fit(
        &[Ngrams::words(1, 2), Ngrams::chars(2, 5)],
        &pick(&splits[0].train),
    )?;
    let test = vectorizer.transform(&pick(&splits[0].test))?;
    let mut largest = 0f64;
    for (at, row) in test.outer_iterator().enumerate() {
        let theirs = peer["tfidf"][at].as_object().context("no TF-IDF row")?;
        ensure!(
            theirs.len() == row.nnz(),
            "row {at} has other terms in scikit-learn"
        );
        for (column, &value) in row.iter() {
            let (unit, term) = vectorizer.term(column).context("no term")?;
            let name = format!(
                "{}__{term}",
                if unit == Unit::Word { "word" } else { "char" }
            );
            largest = largest.max((number(&peer["tfidf"][at][name])? - f64::from(value)).abs());
        }
    }
    check("TF-IDF of held-out rows, largest difference", largest, 1e-5)?;

    let labels: Vec<u32> = splits[0]
        .train
        .iter()
        .map(|&row| corpus.labels()[row])
        .collect();
    let data = Dataset::new(train.view(), &labels, 2);
    for variant in [
        BayesVariant::Multinomial,
        BayesVariant::Bernoulli,
        BayesVariant::Complement,
    ] {
        let mut settings = BayesSettings::default();
        settings.variant = variant;
        let model = Learner::Bayes(settings).fit(&data, 0, &no_progress)?.model;
        let (name, mut largest, mut scores) = (format!("{variant:?}"), 0f64, [0.0; 2]);
        for (at, row) in test.outer_iterator().enumerate() {
            model.scores(row.indices(), row.data(), &mut scores);
            model.to_probabilities(&mut scores);
            largest = largest.max((number(&peer[&name][at])? - f64::from(scores[1])).abs());
        }
        check(
            &format!("{name} Bayes probabilities, largest difference"),
            largest,
            1e-5,
        )?;
    }
    for (name, learner) in liblinear_problems() {
        let excess = objective(&learner, &data)? / number(&peer[name])? - 1.0;
        check(
            &format!("{name} objective, relative difference"),
            excess,
            1e-3,
        )?;
    }
    let accuracy = Recipe::named("forest")?
        .cross_validate(&corpus, &folds)?
        .metrics
        .accuracy;
    check(
        "forest accuracy over five folds, difference",
        accuracy - number(&peer["forest"])?,
        0.015,
    )
}

//! Features and classical models, against scikit-learn, fastText and imbalanced-learn.

use anyhow::{Result, bail};
use mashair::classical::{
    Dataset, Learner, LogisticSettings, Model, Multiclass, SvmSettings, no_progress,
};
use mashair::eval::Resampling;
use mashair::features::{Documents, Ngrams, Vectorizer};
use mashair::{Analyzer, Corpus, Folds, Recipe};
use serde_json::json;

use crate::{ask_python, best_of, compare_rates, compare_seconds, number, on_one_thread};

/// Each text's tokens under recipe `svm`, with spaces between them.
pub fn tokenised(corpus: &Corpus) -> Result<Vec<String>> {
    let analyzer = Analyzer::new(&Recipe::named("svm")?.analyzer)?;
    Ok(corpus
        .texts()
        .map(|text| analyzer.tokens(text).to_string())
        .collect())
}

pub fn documents(tokenised: &[String]) -> Documents {
    tokenised
        .iter()
        .map(|text| text.split_whitespace())
        .collect()
}

/// Fits a linear learner, and gives the objective that it reached.
pub fn objective(learner: &Learner, data: &Dataset) -> Result<f64> {
    Ok(match (learner, learner.fit(data, 0, &no_progress)?.model) {
        (Learner::Svm(svm), Model::Linear(model)) => svm.objective(&model, data)?,
        (Learner::Logistic(logistic), Model::Linear(model)) => logistic.objective(&model, data)?,
        _ => bail!("that learner has no objective"),
    })
}

pub fn liblinear_problems() -> [(&'static str, Learner); 2] {
    let mut logistic = LogisticSettings::default();
    (logistic.c, logistic.multiclass) = (10.0, Multiclass::OneVsRest);
    [
        ("svm", Learner::Svm(SvmSettings::default())),
        ("logistic", Learner::Logistic(logistic)),
    ]
}

pub fn run() -> Result<()> {
    let corpus = Corpus::read("arsarcasm-v2-train")?;
    let (texts, tokens, labels): (Vec<&str>, _, _) = (
        corpus.texts().collect(),
        tokenised(&corpus)?,
        corpus.labels(),
    );
    let folds = Folds::grouped(10);
    let tests: Vec<_> = folds
        .splits(&corpus)?
        .into_iter()
        .map(|split| split.test)
        .collect();
    let input = json!({ "texts": texts, "tokens": tokens, "labels": labels, "tests": tests });
    let peers = ask_python("classical.py", &input)?;
    let peer = |name, key: &str| number(&peers[key]).map(|value| (name, value));

    let svm = Recipe::named("svm")?;
    let (fit, model) = best_of(7, || Ok(svm.fit(&corpus)?))?;
    compare_seconds(
        "svm: fit from raw text",
        fit,
        peer("scikit-learn", "fit")?,
        10.0,
    );
    let (seconds, _) = best_of(3, || Ok(svm.cross_validate(&corpus, &folds)?))?;
    compare_seconds(
        "svm: ten folds",
        seconds,
        peer("scikit-learn", "folds")?,
        15.0,
    );
    let (seconds, _) = on_one_thread(|| best_of(7, || Ok(model.predict_batch(&texts))))?;
    compare_rates(
        "svm: predict, one thread",
        "/s",
        texts.len() as f64 / seconds,
        peer("fastText", "predict")?,
        3.0,
    );
    let (seconds, _) = best_of(7, || Ok(Recipe::default().fit(&corpus)?))?;
    println!(
        "  default: fit from raw text {seconds:.3} s, {:.1} times that of svm; at most 3",
        seconds / fit
    );

    let documents = documents(&tokens);
    let (_, bigrams) = Vectorizer::fit(&[Ngrams::words(1, 2)], &documents)?;
    let data = Dataset::new(bigrams.view(), labels, corpus.classes().len());
    for (name, learner) in liblinear_problems() {
        let (seconds, _) = best_of(7, || Ok(learner.fit(&data, 0, &no_progress)?))?;
        compare_seconds(
            &format!("{name} solver alone"),
            seconds,
            peer("liblinear", name)?,
            2.0,
        );
        let excess =
            objective(&learner, &data)? / number(&peers[format!("{name}_objective")])? - 1.0;
        println!("    objective {:+.3}% against liblinear's", 100.0 * excess);
    }
    let (_, unigrams) = Vectorizer::fit(&[Ngrams::words(1, 1)], &documents)?;
    let data = Dataset::new(unigrams.view(), labels, data.class_count);
    let (seconds, _) = best_of(2, || {
        Ok(Learner::Forest(Default::default()).fit(&data, 0, &no_progress)?)
    })?;
    compare_seconds(
        "forest of 100 trees",
        seconds,
        peer("scikit-learn", "forest")?,
        5.0,
    );
    let (seconds, _) = best_of(5, || {
        Ok(Resampling::default().apply(unigrams.view(), labels, data.class_count, 0)?)
    })?;
    compare_seconds("SMOTE", seconds, peer("imbalanced-learn", "smote")?, 3.0);
    Ok(())
}

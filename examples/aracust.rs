//! Almuqren and Cristea, "AraCust: a Saudi Telecom Tweets corpus for sentiment analysis": cleaning,
//! exploration, agreement, Table 14 and satisfaction.

mod study;

use anyhow::Result;
use mashair::classical::Learner;
use mashair::corpus::Catalogue;
use mashair::eval::Resampling;
use mashair::features::{Ngrams, Weighting};
use mashair::report::{Cell, Table, Text};
use mashair::workflow::agreement::{Missing, RatedRows};
use mashair::workflow::clean::{CleanOptions, clean};
use mashair::workflow::explore::{Exploration, ExploreOptions};
use mashair::workflow::satisfaction::{RowLabels, Satisfaction, SatisfactionOptions};
use mashair::{AnalyzerConfig, Corpus, Extra, Features, Preset, Recipe};
use study::{Study, accuracy};

/// The paper's classifier: a linear SVM with SMOTE, here inside each training fold.
fn svm(name: &str, weighting: Weighting, extra: &[Extra]) -> Recipe {
    let mut features = Features::ngrams([Ngrams::words(1, 1).weighted(weighting)]);
    features.extra = extra.to_vec();
    let mut recipe = Recipe::new(name, features, Learner::Svm(Default::default()));
    recipe.resampling = Some(Resampling::default());
    recipe.with_analyzer(AnalyzerConfig::preset(Preset::Aracust))
}

fn table_14(study: &mut Study, names: &[&str]) -> Result<()> {
    let (title, corpus) = study.corpus(names)?;
    let corpus = corpus.keep_labels(&["positive", "negative"])?;
    let mut recipes = vec![
        svm("presence", Weighting::Presence, &[]),
        svm("TF", Weighting::Tf, &[]),
        svm("TF-IDF", Weighting::TfIdf, &[]),
        svm("presence + length", Weighting::Presence, &[Extra::Length]),
        svm("presence + prayer", Weighting::Presence, &[Extra::Prayer]),
        svm("presence, no SMOTE", Weighting::Presence, &[]).with("resampling", false)?,
    ];
    if corpus.column("sarcasm").is_ok() {
        recipes.push(svm(
            "presence + sarcasm",
            Weighting::Presence,
            &[Extra::Column("sarcasm".into())],
        ));
    }
    let comparison = study.compare(recipes, &corpus, 10, false)?;
    let mut table = Table::new([
        "features",
        "accuracy",
        "F1 positive",
        "F1 negative",
        "mean F1",
        "against presence",
        "p",
    ]);
    for result in &comparison.results {
        let f1 = |class: usize| Cell::percent(result.metrics.per_class[class].f1);
        let test = comparison
            .differences
            .iter()
            .find(|test| test.recipe == result.recipe);
        let (gain, p) = test
            .map(|test| (Cell::gain(test.accuracy_gain), Cell::p_value(test.p_value)))
            .unzip();
        let mean = Cell::percent(result.metrics.macro_f1);
        table.push([
            Cell::from(&result.recipe),
            accuracy(result),
            f1(1),
            f1(0),
            mean,
            gain.into(),
            p.into(),
        ]);
    }
    study.show(&format!("{title}, {} rows", corpus.len()), table);
    study.attach(&title, &comparison);
    Ok(())
}

fn agreement(study: &mut Study) -> Result<()> {
    for name in ["afrisenti-algerian-raters", "afrisenti-moroccan-raters"] {
        match mashair::Table::read(name, &Default::default()) {
            Ok(table) => {
                let raters = &Catalogue::builtin().find(name)?.layout.raters;
                let summary = RatedRows::from_columns(table, raters, &Default::default())?
                    .summary(Missing::Complete);
                println!("\n### Agreement: {name}\n\n{}", Text(&summary));
                study.attach(name, &summary);
            }
            Err(error) => println!("No agreement, since the sample has one label a text: {error}"),
        }
    }
    Ok(())
}

/// Each company's satisfaction by its labels, and by predictions for rows held out of training.
fn satisfaction(study: &mut Study, title: &str, corpus: &Corpus, by: Vec<String>) -> Result<()> {
    let corpus = corpus.keep_labels(&["positive", "negative"])?;
    let comparison = study.compare(
        vec![svm("presence", Weighting::Presence, &[])],
        &corpus,
        10,
        false,
    )?;
    let mut guesses = comparison.results[0].guesses.clone();
    guesses.sort_by_key(|guess| guess.row);
    let mut options = SatisfactionOptions::default();
    options.by = by;
    let name = |class: u32| Some(corpus.classes()[class as usize].as_str());
    let given = Vec::from_iter(corpus.labels().iter().copied().map(name));
    let guessed = Vec::from_iter(guesses.iter().map(|guess| name(guess.predicted)));
    let measure = |labels| Satisfaction::new(corpus.table(), labels, &options);
    let labelled = measure(RowLabels::given("the corpus's labels", &given))?;
    let predicted = measure(RowLabels::predicted("out-of-fold predictions", &guessed))?;
    let mut table = Table::new(["company", "rows", "by its labels", "predicted"]);
    for labelled in &labelled.groups {
        let same = predicted
            .groups
            .iter()
            .find(|group| group.name == labelled.name);
        let predicted = same.expect("the same rows make the same groups");
        let shares = [labelled, predicted]
            .map(|group| group.share.satisfied.zip(group.share.sampling_interval));
        let [by_labels, by_model] = shares.map(|share| {
            share
                .map(|(share, interval)| Cell::estimate(share, interval))
                .into()
        });
        table.push([
            Cell::from(&labelled.name),
            labelled.share.rows.into(),
            by_labels,
            by_model,
        ]);
    }
    study.show(&format!("Satisfaction: {title}"), table);
    study.attach("Predicted satisfaction", &predicted);
    Ok(())
}

fn main() -> Result<()> {
    let mut study = Study::start(
        "aracust",
        "three folds.",
        "ten folds, with SMOTE inside each.",
    )?;
    let customers = ["aracust", "saudi-banks"];
    let (title, corpus) = study.corpus(&customers)?;
    let by = ["company", "bank"]
        .into_iter()
        .find(|name| corpus.column(name).is_ok())
        .map(String::from);
    let by = Vec::from_iter(by);

    let mut rules = CleanOptions::aracust();
    rules.by.clone_from(&by);
    let cleaned = clean(corpus.table(), &rules)?;
    println!("\n### Cleaning: {title}\n\n{}", cleaned.summary);
    let mut options = ExploreOptions::default();
    (options.by, options.top) = (by.clone(), 10);
    let exploration = Exploration::of_corpus(&corpus, &options)?;
    println!("\n### Exploration: {title}\n\n{}", Text(&exploration));
    study.attach(&title, &exploration);
    agreement(&mut study)?;
    for names in [
        &["astd"][..],
        &customers,
        &["aracust", "marsa-tech"],
        &["arsarcasm-v2-train"],
    ] {
        table_14(&mut study, names)?;
    }
    satisfaction(&mut study, &title, &corpus, by)?;
    study.finish()
}

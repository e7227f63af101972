//! Oussous et al., "ASA: A framework for Arabic sentiment analysis": Tables 3 to 6.

mod study;

use anyhow::Result;
use mashair::classical::Learner;
use mashair::features::{Ngrams, Weighting};
use mashair::report::{Cell, Table};
use mashair::text::NormalizerConfig;
use mashair::workflow::clean::{CleanOptions, PersonalData, clean};
use mashair::{AnalyzerConfig, Corpus, Features, Grid, Preset, Recipe, Stemmer};
use study::{Study, accuracy};

const CNN: &str = "base = 'cnn'\nname = 'CNN'
    model.training = { batch_size = 30, optimizer.learning_rate = 0.0001 }";
const LSTM: &str = "base = 'lstm'\nname = 'LSTM'\nfeatures.ngrams.max_terms = 2000
    model.training = { batch_size = 32, epochs = 7 }";

fn models() -> Result<Vec<Recipe>> {
    let unigrams = || Features::ngrams([Ngrams::words(1, 1).weighted(Weighting::Presence)]);
    Ok(vec![
        Recipe::new("SVM", unigrams(), Learner::Svm(Default::default())),
        Recipe::new("NB", unigrams(), Learner::Bayes(Default::default())),
        Recipe::new("ME", unigrams(), Learner::Maxent(Default::default())),
        Recipe::from_toml(CNN)?,
        Recipe::from_toml(LSTM)?,
    ])
}

fn preprocessing() -> [(&'static str, AnalyzerConfig); 4] {
    let mut raw = AnalyzerConfig::default().keep_stop_words();
    raw.normalize = NormalizerConfig::none();
    let asa = |stemmer| AnalyzerConfig::preset(Preset::Asa).with_stemmer(stemmer);
    [
        ("raw", raw),
        ("normalised", asa(Stemmer::None)),
        ("Light10", asa(Stemmer::Light10)),
        ("Khoja", asa(Stemmer::Khoja)),
    ]
}

/// Up to `size` positive and `size` negative texts, with no duplicates and none in Latin letters.
fn prepare(corpus: Corpus, size: usize) -> Result<Corpus> {
    let mut options = CleanOptions::aracust();
    (options.drop_links, options.drop_retweets) = (false, false);
    options.unmasked.insert(PersonalData::Link);
    let corpus = corpus.keep_labels(&["positive", "negative"])?;
    let cleaned = Corpus::from_table(
        clean(corpus.table(), &options)?.table()?,
        &Default::default(),
    )?;
    Ok(cleaned.sample_each_label(size, 0))
}

fn main() -> Result<()> {
    let mut study = Study::start(
        "asa_framework",
        "300 texts of each label, three folds, at most eight epochs of the CNN.",
        "1,000 texts of each label, ten folds; the CNN stops early.",
    )?;
    for name in ["msac", "semeval"] {
        let (title, corpus) = study.corpus(&[name])?;
        let corpus = prepare(corpus, if study.full { 1_000 } else { 300 })?;
        let steps = preprocessing();
        let mut scores = Table::new(
            ["model"]
                .into_iter()
                .chain(steps.iter().map(|(name, _)| *name)),
        );
        let mut tests = Table::new([
            "model",
            "normalised less raw",
            "p",
            "Light10 less normalised",
            "p",
            "Light10 less Khoja",
            "p",
        ]);
        for mut model in models()? {
            if model.is_network() && !study.full {
                model = model.with("model.training.max_epochs", 8)?;
            }
            let name = Cell::from(&model.name);
            let grid = Grid::new([model.clone()])
                .vary(&steps, |recipe, analyzer| recipe.analyzer = analyzer);
            let comparison = study.compare(grid.into_iter().collect(), &corpus, 10, false)?;
            scores.push(
                [name.clone()]
                    .into_iter()
                    .chain(comparison.results.iter().map(accuracy)),
            );
            let mut row = vec![name];
            for (one, other) in [(1, 0), (2, 1), (2, 3)] {
                let test = comparison.difference(one, other)?;
                row.extend([Cell::gain(test.accuracy_gain), Cell::p_value(test.p_value)]);
            }
            tests.push(row);
            study.attach(&format!("{title}: {}", model.name), &comparison);
        }
        study.show(&format!("{title}, {} rows: accuracy", corpus.len()), scores);
        study.show(
            &format!("{title}: differences in points, with paired tests"),
            tests,
        );
    }
    study.finish()
}

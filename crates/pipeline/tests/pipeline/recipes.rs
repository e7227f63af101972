use arabic_text::{AnalyzerConfig, Preset, Stemmer};
use mashair_pipeline::{Error, Note, Recipe};

use crate::{every_kind, recipe, sample};

#[test]
fn every_recipe_survives_toml() {
    let unselected = recipe("model.kind = 'knn'\nfeatures.select = false\nsearch.model.k = [1, 3]");
    assert_eq!(unselected.features.select, None);
    // These lack a part of the recipe that is named like their model.
    let unstacked = ["stack = false", "stack.with = false"]
        .into_iter()
        .filter(|_| cfg!(feature = "encoder"))
        .map(|toml| recipe(&format!("base = 'encoder'\n{toml}")));
    for original in every_kind()
        .into_iter()
        .chain([unselected])
        .chain(unstacked)
    {
        assert_eq!(recipe(&original.to_toml().unwrap()), original);
    }
}

#[test]
fn a_file_changes_only_what_it_names() {
    let changed = recipe(
        "base = 'nb'\nanalyzer = { preset = 'asa', stemmer = 'khoja' }\nfeatures.ngrams.1.min_df = 3",
    );
    let mut expected = Recipe::named("nb").unwrap().called("custom");
    expected.analyzer = AnalyzerConfig::preset(Preset::Asa)
        .with_stemmer(Stemmer::Khoja)
        .drop_markup();
    expected.features.ngrams[1].min_df = 3;
    assert_eq!(changed, expected);
}

#[test]
fn a_wrong_key_or_value_is_named() {
    for (toml, place, cause) in [
        ("modle.c = 1", "modle", "modle"),
        ("model.cc = 1", "model", "cc"),
        ("model.kind = 'svn'", "model", "svn"),
        (
            "analyzer.stop_words.remov = true",
            "analyzer.stop_words",
            "remov",
        ),
        ("analyzer.preset = 'omani'", "analyzer.preset", "omani"),
        (
            "features.ngrams = [{ sizes = [3, 1] }]",
            "features.ngrams.0",
            "sizes",
        ),
        (
            "features.ngrams.7.min_df = 2",
            "features.ngrams.7",
            "no such item",
        ),
        ("search.model.gamma = [1]", "model", "gamma"),
        ("lexicon = 'absent.txt'", "lexicon", "no effect"),
        (
            "add_lexicon.words = { 'زفت' = 1 }",
            "add_lexicon",
            "no effect",
        ),
        (
            "analyzer.negation.scope = 5",
            "analyzer.negation",
            "no effect",
        ),
        ("stack.folds = 1", "stack.folds", "2"),
    ] {
        let Err(Error::Recipe { key, problem }) = Recipe::from_toml(toml) else {
            panic!("{toml} was not refused by key");
        };
        assert!(
            key.starts_with(place) && problem.contains(cause),
            "{key}: {problem}"
        );
    }
}

#[test]
fn a_search_fits_its_best_candidate() {
    let model = recipe("search.features.ngrams.max_terms = [1, 100000, 2]")
        .fit(&sample())
        .unwrap();
    assert_eq!(
        model.notes(),
        [Note::SearchChose("max_terms=100000".into())]
    );
    assert!(model.recipe_toml().contains("max_terms = 100000"));
}

#[test]
#[cfg(not(feature = "builtin"))]
fn the_default_recipe_is_refused_rather_than_changed() {
    let refused = Recipe::default().fit(&sample());
    assert!(matches!(
        refused,
        Err(Error::MissingFeature {
            feature: "builtin",
            ..
        })
    ));
}

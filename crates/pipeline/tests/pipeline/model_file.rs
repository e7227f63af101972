use mashair_pipeline::{Classifier, Error, Recipe};

use crate::{every_kind, recipe, sample};

fn fit_on_threads(recipe: &Recipe, threads: usize) -> Classifier {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap();
    let corpus = sample().subset(&Vec::from_iter(0..120));
    pool.install(|| recipe.fit(&corpus)).unwrap()
}

#[test]
fn every_kind_of_model_has_the_same_bytes_on_any_threads_and_loads_whole() {
    let corpus = sample();
    for recipe in every_kind() {
        let model = fit_on_threads(&recipe, 1);
        let bytes = model.to_bytes().unwrap();
        assert!(
            fit_on_threads(&recipe, 3).to_bytes().unwrap() == bytes,
            "{}",
            recipe.name
        );
        let loaded = Classifier::from_bytes(&bytes).unwrap();
        assert!(loaded.to_bytes().unwrap() == bytes, "{}", recipe.name);
        let [before, after] = [model, loaded].map(|m| m.predict_table(corpus.table()).unwrap());
        assert_eq!(before, after, "{}", recipe.name);
    }
}

fn small_model() -> Vec<u8> {
    let small = recipe("features.ngrams.max_terms = 20\nstack = {}");
    fit_on_threads(&small, 1).to_bytes().unwrap()
}

#[test]
fn a_truncated_or_altered_file_is_an_error() {
    let bytes = small_model();
    for place in 0..bytes.len() {
        assert!(Classifier::from_bytes(&bytes[..place]).is_err());
        let mut altered = bytes.clone();
        altered[place] ^= 1 << (place % 8);
        assert!(Classifier::from_bytes(&altered).is_err(), "byte {place}");
    }
}

#[test]
fn a_newer_file_says_so() {
    let mut bytes = small_model();
    let key = br#"format_version\":2"#;
    let end = bytes
        .windows(key.len())
        .position(|window| window == key)
        .unwrap()
        + key.len();
    bytes[end - 1] = b'3';
    assert!(matches!(
        Classifier::from_bytes(&bytes),
        Err(Error::NewerModel(3))
    ));
}

#[test]
fn a_model_holds_its_word_lists() {
    let bytes = fit_on_threads(&recipe("analyzer.preset = 'default'"), 1)
        .to_bytes()
        .unwrap();
    let (_, header) = safetensors::SafeTensors::read_metadata(&bytes).unwrap();
    let manifest: serde_json::Value =
        serde_json::from_str(&header.metadata().as_ref().unwrap()["mashair"]).unwrap();
    let stop_words = &manifest["model"]["backend"]["settings"]["reader"]["analyzer"]["stop_words"];
    assert_eq!(stop_words["lists"], serde_json::json!([]));
    assert!(
        stop_words["words"]
            .as_array()
            .unwrap()
            .contains(&"في".into())
    );
}

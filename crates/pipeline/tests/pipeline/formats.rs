//! Saved models must keep their predictions in every release.

use std::path::Path;

use arabic_text::Analyzer;
use mashair_corpus::Table;
use mashair_pipeline::{Classifier, Error, Topics};
use serde_json::Value;

const FORMAT_2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-2");

#[test]
fn every_saved_model_opens_and_predicts_as_it_did() {
    check("format-1", 20);
    check("format-2", 7);
}

#[test]
fn saved_topics_are_found_as_they_were() {
    for (name, text) in [
        ("topics", "التطبيق ممتاز بس الرسوم غالية"),
        ("compact", "النت سريع بس الفاتورة سرقة"),
    ] {
        let file = Path::new(FORMAT_2).join(name);
        let topics = Topics::load(file.with_extension("mashair")).unwrap();
        let expected = std::fs::read_to_string(file.with_extension("json")).unwrap();
        assert_eq!(
            serde_json::to_string(&topics.find(text)).unwrap(),
            expected.trim()
        );
    }
}

#[test]
fn a_saved_model_still_cannot_read_what_it_could_not() {
    let model = Classifier::load(Path::new(FORMAT_2).join("compact.mashair")).unwrap();
    for (text, is_readable) in [
        ("النت ok", true),
        ("النت في البيت slow", true),
        ("النت service", false),
        ("النت خیلی", false),
        ("زنخروف قرمبع", false),
    ] {
        assert_eq!(model.predict(text).label().is_some(), is_readable, "{text}");
    }
}

/// A model holds its roots, but not the stems that the revised rules know for them.
#[test]
fn a_saved_model_keeps_the_root_of_every_short_word() {
    let bytes = std::fs::read(Path::new(FORMAT_2).join("roots.mashair")).unwrap();
    let (_, header) = safetensors::SafeTensors::read_metadata(&bytes).unwrap();
    let manifest: Value =
        serde_json::from_str(&header.metadata().as_ref().unwrap()["mashair"]).unwrap();
    let config = &manifest["model"]["backend"]["settings"]["reader"]["analyzer"];
    assert_eq!(config["root_rules"], "revised");
    let analyzer = Analyzer::new(&serde_json::from_value(config.clone()).unwrap()).unwrap();
    let letters = || ('ء'..='غ').chain('ف'..='ي');
    let mut digest = xxhash_rust::xxh3::Xxh3::new();
    for (a, b) in letters().flat_map(|a| letters().map(move |b| (a, b))) {
        let words = |c| format!("{a}{b}{c} ي{a}{b}{c}ون ال{a}{b}ا{c} مست{a}{b}{c} {a}ا{b}{c}ة ");
        let text = String::from_iter(letters().map(words));
        digest.update(analyzer.tokens(&text).to_string().as_bytes());
    }
    assert_eq!(digest.digest(), 0x4d3e_19ab_a993_d4d7);
}

fn check(format: &str, models: usize) {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let folder = tests.join(format);
    let texts = Table::read(tests.join("format-1/texts.csv"), &Default::default()).unwrap();
    let expected = std::fs::read_to_string(folder.join("expected.json")).unwrap();
    let expected: serde_json::Map<String, Value> = serde_json::from_str(&expected).unwrap();
    assert_eq!(expected.len(), models);
    for (name, rows) in expected {
        let model = match Classifier::load(folder.join(format!("{name}.mashair"))) {
            Err(Error::File { cause, .. })
                if !cfg!(feature = "neural") && matches!(*cause, Error::MissingFeature { .. }) =>
            {
                continue;
            }
            model => model.unwrap(),
        };
        assert!(
            model.has_seen(texts.cell(0, 0)) || name == "topics",
            "{name}"
        );
        let rows: Vec<Vec<f32>> = serde_json::from_value(rows).unwrap();
        assert_eq!(rows.len(), texts.len());
        for (prediction, expected) in model.predict_table(&texts).unwrap().iter().zip(rows) {
            let found: Vec<f32> = prediction.probabilities().map(|(_, p)| p).collect();
            let is_close = |(found, expected): (&f32, &f32)| (found - expected).abs() < 2e-4;
            assert!(
                found.len() == expected.len() && found.iter().zip(&expected).all(is_close),
                "{name}: {found:?}"
            );
        }
    }
}

//! Saved models must keep their predictions in every release.

use std::path::Path;

use mashair_corpus::Table;
use mashair_pipeline::{Classifier, Error, Topics};
use serde_json::Value;

#[test]
fn every_saved_model_opens_and_predicts_as_it_did() {
    check("format-1", 20);
    check("format-2", 4);
}

#[test]
fn saved_topics_are_found_as_they_were() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-2/topics.mashair");
    let opinions = Topics::load(file)
        .unwrap()
        .find("التطبيق ممتاز بس الرسوم غالية");
    let expected = include_str!("../format-2/topics.json");
    assert_eq!(serde_json::to_string(&opinions).unwrap(), expected.trim());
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

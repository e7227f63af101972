//! Each file layout against transformers, and each way that a folder can be wrong.

use std::fs;
use std::path::Path;

use mashair_encoder::{Checkpoint, Device, Encoder, Error, Precision, Seeded};
use serde_json::{Value, json};

use crate::{assert_close, copy_of, devices, recorded, recorded_texts};

const FAMILIES: [&str; 2] = ["bert", "xlm-roberta"];

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn assert_answers_as_transformers(folder: &Path, family: &str) {
    let answers = &read_json(&recorded("answers.json"))[family];
    let logits: Vec<f32> = serde_json::from_value(answers["logits"].clone()).unwrap();
    let (checkpoint, texts) = (Checkpoint::open(folder).unwrap(), recorded_texts());
    assert_eq!(
        checkpoint.labels().unwrap(),
        ["positive", "negative", "neutral"]
    );
    for device in devices() {
        let encoder = Encoder::new(&checkpoint, device, Some(Precision::F32)).unwrap();
        let ids = texts
            .iter()
            .map(|text| encoder.tokenizer().ids(text).unwrap());
        assert_eq!(json!(ids.collect::<Vec<_>>()), answers["ids"], "{family}");
        assert_close(&encoder.logits(&texts).unwrap(), &logits, 1e-5);
    }
}

/// BERT has `vocab.txt` and the old pickle, and XLM-R has `sentencepiece.bpe.model` and the new.
#[test]
fn every_layout_answers_as_transformers_does() {
    for family in FAMILIES {
        assert_answers_as_transformers(&recorded(family), family);
        let saved = tempfile::tempdir().unwrap();
        let checkpoint = Checkpoint::open(recorded(family)).unwrap();
        checkpoint.save(&saved).unwrap();
        assert!(checkpoint.save(&saved).is_err(), "it wrote over a model");
        let tokenizer = recorded(&format!("{family}.tokenizer.json"));
        fs::copy(tokenizer, saved.path().join("tokenizer.json")).unwrap();
        assert_answers_as_transformers(saved.path(), family);
    }
}

#[test]
fn a_vocabulary_follows_its_settings() {
    let folder = copy_of(&recorded("bert"));
    let ids = |settings: Value, text| {
        fs::write(
            folder.path().join("tokenizer_config.json"),
            settings.to_string(),
        )
        .unwrap();
        let tokenizer = Checkpoint::open(&folder).unwrap().tokenizer().unwrap();
        tokenizer.ids(text).unwrap()
    };
    // 1 is unknown, 8 is "tres", and 2 and 3 open and close a text.
    assert_eq!(ids(json!({}), "Très"), [2, 8, 3]);
    assert_eq!(ids(json!({"do_lower_case": false}), "Très"), [2, 1, 3]);
    let unaccented = json!({"do_lower_case": false, "strip_accents": true});
    assert_eq!(ids(unaccented, "très"), [2, 8, 3]);
    let kept_whole = json!({"added_tokens_decoder": {"7": {"content": "##ين", "special": true}}});
    assert_eq!(ids(kept_whole, "##ين"), [2, 7, 3]);
}

fn first_error(folder: impl AsRef<Path>) -> String {
    let run = || {
        let checkpoint = Checkpoint::open(folder)?;
        checkpoint.labels()?;
        Encoder::new(&checkpoint, Device::Cpu, None)?.logits(&["لا"])
    };
    run().unwrap_err().to_string()
}

#[test]
fn a_model_of_another_kind_is_refused_by_name() {
    for (key, value, cause) in [
        (
            "model_type",
            json!("electra"),
            "\"electra\" is not supported",
        ),
        (
            "architectures",
            json!(["BertForTokenClassification"]),
            "ForTokenClassification",
        ),
        (
            "problem_type",
            json!("multi_label_classification"),
            "multi label",
        ),
        ("hidden_act", json!("relu"), "hidden_act = relu"),
        (
            "position_embedding_type",
            json!("relative_key"),
            "relative_key",
        ),
        (
            "id2label",
            json!({"0": "a", "1": "b"}),
            "the head's 3 labels",
        ),
        ("hidden_size", json!(16), "word_embeddings.weight is"),
        (
            "num_hidden_layers",
            json!(3),
            "layer.2.attention.self.query.weight is missing",
        ),
        ("num_attention_heads", json!(0), "impossible"),
        ("vocab_size", json!(u64::MAX), "word_embeddings.weight is"),
    ] {
        let folder = copy_of(&recorded("bert"));
        let path = folder.path().join("config.json");
        let mut config = read_json(&path);
        config[key] = value;
        fs::write(path, config.to_string()).unwrap();
        let error = first_error(&folder);
        assert!(error.contains(cause), "{error}");
    }
    let bare = Seeded::default().checkpoint(&["لا"]).unwrap();
    assert!(matches!(bare.labels(), Err(Error::NoHead)));
}

#[test]
fn a_missing_or_cut_file_is_named() {
    let saved = tempfile::tempdir().unwrap();
    let checkpoint = Checkpoint::open(recorded("bert")).unwrap();
    checkpoint.save(&saved).unwrap();
    fs::remove_file(saved.path().join("vocab.txt")).unwrap();
    fs::copy(
        recorded("bert.tokenizer.json"),
        saved.path().join("tokenizer.json"),
    )
    .unwrap();
    for whole in [&recorded("bert"), &recorded("xlm-roberta"), saved.path()] {
        for file in fs::read_dir(whole).unwrap().map(Result::unwrap) {
            let (folder, name) = (copy_of(whole), file.file_name().into_string().unwrap());
            let (path, bytes) = (folder.path().join(&name), fs::read(file.path()).unwrap());
            // A list of words that is cut short by a few is still a list of words.
            for kept in [0, 1, 5, 9].into_iter().filter(|_| name != "vocab.txt") {
                fs::write(&path, &bytes[..bytes.len() * kept / 10]).unwrap();
                let error = first_error(&folder);
                assert!(error.contains(&format!("{name} is damaged")), "{error}");
            }
            fs::remove_file(path).unwrap();
            let error = first_error(&folder);
            assert!(error.contains("has no") && error.contains(&name), "{error}");
        }
    }
}

#[test]
fn a_broken_map_of_characters_is_an_error() {
    let folder = copy_of(&recorded("xlm-roberta"));
    let mut tokenizer = read_json(&recorded("xlm-roberta.tokenizer.json"));
    // The first is not base64. The second is a trie of one node, which points outside it.
    for map in ["=A", "BAAAAAD8AAA="] {
        tokenizer["normalizer"] = json!({ "type": "Precompiled", "precompiled_charsmap": map });
        fs::write(folder.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();
        let error = first_error(&folder);
        assert!(error.contains("one of its tables is broken"), "{error}");
    }
}

#[test]
fn weights_that_are_not_numbers_give_no_scores() {
    let checkpoint = Checkpoint::open(recorded("bert")).unwrap();
    for name in [
        "encoder.layer.0.intermediate.dense.weight",
        "encoder.layer.1.attention.self.key.weight",
    ] {
        let mut weights = checkpoint.weights().clone();
        let (shape, mut values) = (
            weights[name].shape().to_vec(),
            weights[name].values().to_vec(),
        );
        values[3] = f32::NAN;
        weights.insert(name.into(), mashair_encoder::Array::new(shape, values));
        let damaged = Checkpoint::from_parts(checkpoint.files().clone(), weights).unwrap();
        for precision in [Precision::F32, Precision::Int8] {
            let scores =
                Encoder::new(&damaged, Device::Cpu, Some(precision)).and_then(|e| e.logits(&["لا"]));
            assert!(
                matches!(scores, Err(Error::Overflow)),
                "{name} {precision}: {scores:?}"
            );
        }
    }
}

#[test]
fn a_pickle_that_names_a_function_is_refused_and_not_run() {
    let folder = copy_of(&recorded("bert"));
    let made = folder.path().join("made");
    let pickle = format!("cos\nmkdir\n(V{}\ntR.", made.display());
    fs::write(folder.path().join("pytorch_model.bin"), pickle).unwrap();
    assert!(first_error(&folder).contains("damaged") && !made.exists());
}

//! Hugging Face models and the recipe `encoder`, on tiny seeded checkpoints.

use mashair::encoder::{Checkpoint, Seeded};
use mashair_net::mock::{Server, answer};

use crate::Folder;

fn base() -> Checkpoint {
    Seeded::default()
        .checkpoint(&["الخدمة ممتازة النت بطيء"])
        .unwrap()
}

#[test]
fn an_encoder_is_trained_exported_and_used() {
    let folder = Folder::new();
    base().save(folder.path("base")).unwrap();
    folder
        .run("predict --model base --text ممتازة")
        .fails_with(&["base", "no classification head"]);
    folder
        .run("train sample --recipe encoder --set model.base=base --epochs 1 -o tuned.mashair")
        .ok();
    std::fs::remove_dir_all(folder.path("base")).unwrap();
    folder.run("export tuned.mashair -o exported").ok();
    folder
        .run("export builtin -o other")
        .fails_with(&["no encoder"]);
    for model in ["tuned.mashair", "exported --precision f32"] {
        let rows = folder
            .run(&format!("predict --json --text ممتازة --model {model}"))
            .json_lines();
        assert!(rows[0]["confidence"].is_number(), "{rows:?}");
        folder.run(&format!("evaluate sample --model {model}")).ok();
        folder
            .run(&format!("satisfaction sample --model {model}"))
            .ok();
    }
}

#[test]
fn unnamed_labels_are_no_polarities() {
    let folder = Folder::new();
    let unnamed = base().with_head(&["LABEL_0", "LABEL_1"], 0).unwrap();
    unnamed.save(folder.path("unnamed")).unwrap();
    for command in ["satisfaction", "evaluate"] {
        folder
            .run(&format!("{command} sample --model unnamed"))
            .fails_with(&["LABEL_0"]);
    }
}

#[test]
fn a_missing_device_is_an_error() {
    let missing = if cfg!(feature = "metal") {
        "cuda"
    } else {
        "metal"
    };
    for line in [
        "predict --text ممتازة",
        "train sample --recipe cnn -o cnn.mashair",
    ] {
        Folder::new()
            .run(&format!("{line} --device {missing}"))
            .fails_with(&[missing, "not available"]);
    }
}

#[test]
fn a_hub_name_says_what_it_downloads_and_then_works_offline() {
    let folder = Folder::new();
    let published = folder.path("published");
    base()
        .with_head(&["NEG", "POS"], 0)
        .unwrap()
        .save(&published)
        .unwrap();
    let server = Server::start(move |_, request| {
        let file = request
            .line()
            .split(' ')
            .nth(1)
            .unwrap()
            .rsplit('/')
            .next()
            .unwrap();
        match std::fs::read(published.join(file)) {
            Ok(bytes) => answer(
                200,
                &[&format!("ETag: {file}"), "X-Repo-Commit: c0ffee"],
                bytes,
            ),
            Err(_) => answer(404, &[], ""),
        }
    });
    let run = |offline| {
        let mut command = folder.command("predict --text ممتازة --model hf:org/name");
        command
            .env("HF_ENDPOINT", &server.address)
            .env("HF_HUB_CACHE", "cache");
        let output = command
            .env("HF_TOKEN", "test")
            .env("HF_HUB_OFFLINE", offline)
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let (before, first, after) = (run("1"), run("0"), run("1"));
    assert!(
        !before.0 && before.1.contains("HF_HUB_OFFLINE"),
        "{}",
        before.1
    );
    assert!(
        first.0 && first.1.contains("downloading org/name (") && first.1.contains("kB)"),
        "{}",
        first.1
    );
    assert_eq!(after, (true, String::new()));
}

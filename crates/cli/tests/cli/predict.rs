use mashair::{Corpus, Recipe};
use serde_json::{Value, json};

use crate::Folder;

#[test]
fn a_saved_model_predicts_in_a_new_process_as_it_did_in_memory() {
    let folder = Folder::new();
    folder.run("train sample -o m.mashair").ok();
    let rows = folder
        .run("predict sample --model m.mashair --json")
        .json_lines();
    let corpus = Corpus::read("sample").unwrap();
    let model = Recipe::default().fit(&corpus).unwrap();
    assert_eq!(rows.len(), corpus.len());
    for (row, text) in rows.iter().zip(corpus.texts()) {
        let expected = model.predict(text);
        assert_eq!(row["label"], json!(expected.label()));
        let confidence = f64::from(expected.confidence().unwrap());
        assert!((row["confidence"].as_f64().unwrap() - confidence).abs() < 1e-4);
    }
}

#[test]
fn rows_come_back_in_order_and_those_without_text_are_marked() {
    let file = "id,text,label\n1234567890123456789,\"خدمة رائعة\nوسريعة\",x\n2,,x\n3,@someone http://example.com,x\n4,=تعامل سيء جدا,x\n";
    let folder = Folder::new();
    let rows = folder
        .write("in.csv", file)
        .run("predict in.csv --json")
        .json_lines();
    let column = |name: &str| Value::from_iter(rows.iter().map(|row| row[name].clone()));
    assert_eq!(column("id"), json!(["1234567890123456789", "2", "3", "4"]));
    assert_eq!(column("label"), json!(["positive", null, null, "negative"]));
    assert_eq!(column("input_label"), json!(["x", "x", "x", "x"]));
    assert_eq!(rows[2]["outcome"], "no-usable-text");

    folder.run("predict in.csv -o out.csv").ok();
    let written = String::from_utf8(folder.read("out.csv")).unwrap();
    assert!(written.starts_with("\u{feff}id,text,label,predicted_label,confidence,outcome\r\n"));
    assert!(written.contains("\r\n2,,x,,,no-usable-text\r\n") && written.contains("4,'=تعامل"));
}

#[test]
fn json_rows_keep_their_values_and_yield_their_label_field() {
    let line = r#"{"id":1234567890123456789,"label":{"by":7},"tweet":{"text":"مطعم رائع"}}"#;
    let folder = Folder::new();
    let run = folder
        .write("in.jsonl", line)
        .run("predict in.jsonl --text-column tweet.text --json");
    let expected = r#"{"id":1234567890123456789,"input_label":{"by":7},"tweet":{"text":"مطعم رائع"},"label":"positive","#;
    assert!(run.ok().stdout.starts_with(expected));
}

#[test]
fn one_text_can_be_explained_and_held_to_a_threshold() {
    let folder = Folder::new();
    let row = folder
        .run("predict --text ممتاز --explain --probabilities --json")
        .json();
    assert_eq!(
        row["explanation"]["words"][0]["span"],
        json!({"start": 0, "end": 10})
    );
    assert_eq!(row["p_positive"], row["confidence"]);
    let row = folder
        .run("predict --text طاولة --unsure-below 0.99 --json")
        .json();
    assert_eq!(
        (&row["label"], &row["outcome"]),
        (&Value::Null, &json!("unsure"))
    );
}

#[test]
fn blank_lines_among_plain_texts_are_counted() {
    let run = Folder::new().pipe("predict --json", "حلو\n\nزفت\n");
    assert!(run.stderr.contains("(line 2)"), "{}", run.stderr);
    assert_eq!(run.json_lines().len(), 2);
}

#[test]
fn a_prediction_is_never_taken_for_a_true_label() {
    let folder = Folder::new();
    folder.write("in.csv", "id,text\n1,خدمة رائعة\n2,خدمة سيئة\n");
    for output in ["out.csv", "out.xlsx", "out.jsonl"] {
        folder.run(&format!("predict in.csv -o {output}")).ok();
        folder
            .run(&format!("evaluate {output} --model builtin"))
            .fails_with(&["--label-column"]);
        let run = folder.run(&format!("satisfaction {output} --json"));
        let result = run.json();
        assert!(result["notes"].to_string().contains("errors are unknown"));
        assert_eq!(result["groups"][0]["satisfied"], 0.5);
    }
    let narrowed = folder
        .run("satisfaction in.csv --labels positive,negative --json")
        .json();
    assert_eq!(narrowed["labels_from"], "the built-in model");
}

#[test]
fn small_tables_keep_their_columns_and_their_header() {
    let folder = Folder::new();
    folder.write(
        "two.csv",
        "الخدمة ممتازة,جيد\nالنت بطيء,رديء\nشكرا لكم,جيد\n",
    );
    let rows = folder
        .run("predict two.csv --text-column 1 --json")
        .json_lines();
    assert_eq!(rows[0]["column 2"], "جيد");
    folder.write(
        "echo.csv",
        format!("id,text\n1,text\n{}", "2,خدمة جيدة\n".repeat(30)),
    );
    assert_eq!(folder.run("predict echo.csv --json").json_lines().len(), 31);
}

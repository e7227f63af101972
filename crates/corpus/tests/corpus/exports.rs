//! The files that known tools write.

use serde_json::json;

use crate::writing::saved;
use crate::*;

fn texts(table: &Table) -> Vec<&str> {
    table.cells(table.text_column().unwrap()).collect()
}

fn lines(records: &[serde_json::Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn each_post_has_its_fullest_text() {
    let whole = "حلو في الأول ثم صار باردا";
    let v1 = table(
        "a.jsonl",
        lines(&[
            json!({"text": "حلو…", "extended_tweet": {"full_text": whole}}),
            json!({"full_text": "غالي", "retweeted": true, "quoted_status": {"full_text": whole}}),
            json!({"text": "RT @a: حلو…", "retweeted_status": {"id": 1, "full_text": whole}}),
        ]),
    );
    assert_eq!(texts(&v1), [whole, "غالي", whole]);
    let posts = [
        json!({"text": "حلو", "note_tweet": {"text": whole}, "referenced_tweets": [{"type": "quoted"}]}),
        json!({"text": "غالي", "referenced_tweets": [{"type": "retweeted"}]}),
    ];
    let stream = posts
        .clone()
        .map(|post| json!({"data": post, "includes": {"tweets": [{"text": "آخر"}]}}));
    for file in [
        lines(&posts),
        lines(&stream),
        lines(&[json!({"data": posts})]),
    ] {
        let v2 = table("a.jsonl", file);
        assert_eq!(texts(&v2), [whole, "غالي"]);
    }
}

#[test]
fn twarc_escapes_line_breaks_and_other_files_do_not() {
    let read = table(
        "a.csv",
        "id,referenced_tweets.retweeted.id,text\n1,9,حلو\n2,,لا\\nيعجبني\n",
    );
    assert_eq!(texts(&read), ["حلو", "لا\nيعجبني"]);
    assert_eq!(texts(&table("a.csv", "id,text\n1,c:\\new\n")), ["c:\\new"]);
}

#[test]
fn an_archive_is_json_in_a_script() {
    let file = "window.YTD.tweets.part0 = [\n{\"tweet\": {\"full_text\": \"حلو\"}},\n{\"tweet\": {\"full_text\": \"بارد\"}}]";
    assert_eq!(texts(&table("tweets.js", file)), ["حلو", "بارد"]);
}

#[test]
fn every_orientation_of_a_frame_gives_its_rows() {
    let (a, b) = (
        json!({"text": "حلو", "label": "pos"}),
        json!({"text": "بارد", "label": "neg"}),
    );
    let data = json!([["حلو", "pos"], ["بارد", "neg"]]);
    let frames = [
        (
            json!({"text": {"0": "حلو", "1": "بارد"}, "label": {"0": "pos", "1": "neg"}}),
            false,
        ),
        (
            json!({"text": {"a": "حلو", "b": "بارد"}, "label": {"a": "pos", "b": "neg"}}),
            true,
        ),
        (
            json!({"text": ["حلو", "بارد"], "label": ["pos", "neg"]}),
            false,
        ),
        (json!({"0": a, "1": b}), false),
        (json!({"a": a, "b": b}), true),
        (
            json!({"columns": ["text", "label"], "index": [0, 1], "data": data}),
            false,
        ),
        (
            json!({"columns": ["text", "label"], "index": [7, 9], "data": data}),
            true,
        ),
        (
            json!({"schema": {"fields": [{"name": "text"}]}, "data": [a, b]}),
            false,
        ),
    ];
    for (frame, has_index) in frames {
        let read = corpus("a.json", frame.to_string());
        assert_eq!(
            pairs(&read),
            [("حلو", "positive"), ("بارد", "negative")],
            "{frame}"
        );
        assert_eq!(read.column("index").is_ok(), has_index, "{frame}");
    }
    assert_eq!(
        table("a.json", json!({"data": a, "meta": {"n": 1}}).to_string()).len(),
        1
    );
}

#[test]
fn a_frame_may_be_larger_than_a_record() {
    let frame = json!({"text": vec!["حلو ".repeat(1_000); 1_000]}).to_string();
    assert!(frame.len() > mashair_corpus::limits::RECORD_BYTES);
    assert_eq!(table("a.json", &frame).len(), 1_000);
    assert_has(
        failure("a.json", json!({"text": frame}).to_string()),
        &["bytes in a record"],
    );
}

#[test]
fn a_task_has_the_label_of_most_annotators() {
    let by = |label: &str, flag: &str| {
        let answer = |name, label| json!({"from_name": name, "value": {"choices": [label]}});
        json!({flag: true, "result": [answer("mood", label), answer("topic", "food")]})
    };
    let task = |annotations| json!({"data": {"text": "حلو"}, "annotations": annotations, "predictions": [by("Neutral", "")]});
    let (yes, no) = (by("Positive", ""), by("Negative", ""));
    let tasks = json!([
        task(json!([yes, no, yes])),
        task(json!([yes, yes, by("Negative", "ground_truth")])),
        task(json!([by("Positive", "was_cancelled"), no])),
        task(json!([yes, no])),
        task(json!([])),
    ]);
    let read = corpus("a.json", tasks.to_string());
    assert_eq!(read.labels(), [1, 0, 0]);
    assert_has(notes(read.table()), &["2 rows (lines 1, 1) with no label"]);
}

#[test]
fn doccano_has_lists_of_labels_and_of_comments() {
    let row = |text, label| json!({"id": 1, "data": text, "label": label, "Comments": []});
    let file = lines(&[
        row("أكل لذيذ", json!(["POS"])),
        row("متى تفتحون", json!([])),
    ]);
    assert_eq!(pairs(&corpus("a.jsonl", file)), [PAIRS[2]]);
}

#[test]
fn a_chat_has_a_row_for_each_message() {
    let android = "31/03/2024, 22:09 - سعيد joined\n31/03/2024, 22:10 - سعيد: تأخر: ساعة\nوبارد - جدا\n\
        31/03/2024, 22:10 - جميلة: <Media omitted>\n";
    let ios = "[3/31/24, 10:10:05\u{202f}PM] سعيد: تأخر: ساعة\r\nوبارد - جدا \u{200e}<This message was edited>\r\n\
        \u{200e}[3/31/24, 10:10:05\u{202f}PM] جميلة: \u{200e}image omitted\r\n";
    let arabic = "\u{200f}٣١\u{200f}/٣\u{200f}/٢٠٢٤، ١٠:١٠ م - سعيد: تأخر: ساعة\nوبارد - جدا\n\
        ٣١/٣/٢٠٢٤ ١٠:١٠ م - جميلة: تم حذف هذه الرسالة";
    for (file, time) in [
        (android, "31/03/2024 22:10"),
        (ios, "3/31/24 10:10:05 PM"),
        (arabic, "31/3/2024 10:10 PM"),
    ] {
        let read = table("chat.txt", file);
        assert_eq!(
            rows(&read),
            [
                [time, "سعيد", "تأخر: ساعة\nوبارد - جدا"],
                [time, "جميلة", ""]
            ]
        );
        assert_eq!(read.text_column().unwrap(), 2);
    }
    assert_has(
        notes(&table("chat.txt", android)),
        &["(line 1) that the app wrote"],
    );
}

#[test]
fn selected_columns_bring_no_other_field() {
    let read = table(
        "a.jsonl",
        r#"{"user":{"name":"سعيد","id":7},"text":"حلو","paid":null}"#,
    )
    .select(&[2, 1, 3]);
    assert_eq!(read.text_column().unwrap(), 0);
    assert_eq!(
        saved(&read, "a.jsonl", &[]),
        "{\"text\":\"حلو\",\"user.id\":7,\"paid\":null}\n"
    );
}

#[test]
fn json_may_have_more_fields_than_a_sheet_has_columns() {
    let file: String = (0..20_000)
        .map(|row| format!("{{\"text\":\"حلو\",\"k{row}\":{row}}}\n"))
        .collect();
    let read = table("a.jsonl", &file);
    assert_eq!((read.cell(99, 100), read.cell(98, 100)), ("99", ""));
    assert!(saved(&read, "a.jsonl", &[]) == file);
    let refused = crate::writing::save(
        &read,
        &tempfile::tempdir().unwrap().path().join("a.csv"),
        &[],
    );
    assert_has(refused.unwrap_err(), &["16384 columns"]);
}

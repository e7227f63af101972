//! JSON, ARFF and folders.

use std::fs;

use crate::*;

#[test]
fn json_comes_in_many_shapes() {
    let objects =
        PAIRS.map(|(text, label)| format!("{{\"text\": \"{text}\", \"label\": \"{label}\"}}"));
    let arrays = PAIRS.map(|(text, label)| format!("[\"{text}\", \"{label}\"]"));
    let files = [
        objects.join("\n"),
        format!("\u{feff}{}\r\n", objects.join("\r\n\r\n")),
        format!("[\n{}\n]", objects.join(",\n").replace(", ", ",\n  ")),
        format!("{{\"data\": [{}], \"meta\": {{}}}}", objects.join(",")),
        format!("[{}]", arrays.join(",")),
    ];
    for file in files {
        for name in ["a.json", "a.jsonl", "standard input"] {
            assert_eq!(pairs(&corpus(name, &file)), PAIRS, "{file}");
        }
    }
    assert_eq!(
        rows(&table("a.json", "[\"حلو\", null, \"\\u0628\\n\"]")),
        [["حلو"], [""], ["ب\n"]]
    );
}

#[test]
fn nested_fields_are_dotted_columns() {
    let file = r#"{"id":9007199254740993123,"quoted":{"full_text":"آخر"},"full_text":"حلو \ud83d","user":{"city":"جدة"},"tags":[1, 2]}"#;
    let read = table("a.jsonl", file);
    assert_eq!(
        read.columns(),
        ["id", "quoted.full_text", "full_text", "user.city", "tags"]
    );
    assert_eq!(read.text_column().unwrap(), 2);
    assert_eq!(
        [0, 3, 4].map(|column| read.cell(0, column)),
        ["9007199254740993123", "جدة", "[1, 2]"]
    );
    assert!(read.cell(0, 2).starts_with("حلو "));
    assert_eq!(read.column("User.City").unwrap(), 3);
}

#[test]
fn a_field_of_the_last_record_is_still_a_column() {
    let read = table(
        "a.jsonl",
        "{\"text\":\"حلو\"}\n".repeat(3_000) + "{\"late\":1,\"text\":\"بارد\"}",
    );
    assert_eq!(
        (rows(&read)[3_000].clone(), read.line(3_000)),
        (vec!["بارد", "1"], 3_001)
    );
}

#[test]
fn broken_json_names_its_line() {
    assert_has(
        failure("a.jsonl", "{\"text\":\"حلو\"}\n{\"text\":\"بار"),
        &["line 2"],
    );
    assert_has(failure("a.jsonl", "\n{\"text\":NaN}"), &["line 2", "NaN"]);
    assert_has(
        failure("a.json", "[{\"text\":\"حلو\"}"),
        &["end of the JSON array"],
    );
    assert_has(
        failure("a.jsonl", "[\"حلو\",\"pos\"]\n[\"بارد\",\"neg\"]"),
        &["line 2"],
    );
    let deep = "{\"a\":".repeat(50_000) + "1" + &"}".repeat(50_000);
    assert_eq!(table("a.json", deep).len(), 1);
}

const ARFF: &str = "% made by Weka\r\n@RELATION food\r\n\r\n@attribute 'my words' string\r\n@attribute mood{a,b}\r\n@data\r\n";

#[test]
fn arff_has_its_own_quoting() {
    let file = format!("{ARFF}'it\\'s, حلو\\n',a\r\n% skip\r\n\"بارد\" , b\r\nلذيذ,?\r\n'?',b");
    for name in ["a.arff", "standard input"] {
        let read = corpus(name, &file);
        assert_eq!(
            pairs(&read),
            [("it's, حلو\n", "a"), ("بارد", "b"), ("?", "b")]
        );
        assert_has(notes(read.table()), &["(line 10) with no label"]);
    }
    for (row, cause) in [
        ("'حلو,a", "not closed"),
        ("'حلو'", "1 values"),
        ("{0 1}", "sparse"),
        ("'it's',a", "closing quote"),
    ] {
        assert_has(
            failure("a.arff", format!("{ARFF}{row}\n")),
            &["line 7", cause],
        );
    }
}

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

#[test]
fn a_folder_has_a_file_or_a_subfolder_for_each_class() {
    let expected = [
        ("بارد, جدا", "negative"),
        ("حلو", "positive"),
        ("\"لذيذ", "positive"),
    ];
    let lines = folder(&[
        ("Neg.txt", "بارد, جدا\n"),
        ("Pos.txt", "حلو\n\"لذيذ\n"),
        ("README.md", "x"),
        (".DS_Store", "x"),
    ]);
    let read = Corpus::read(lines.path()).unwrap();
    assert_eq!(pairs(&read), expected);
    assert_has(notes(read.table()), &["did not read \"README.md\""]);
    let documents = folder(&[
        ("neg/1.txt", "بارد, جدا\n"),
        ("pos/1.txt", "حلو"),
        ("pos/2.txt", "\"لذيذ"),
    ]);
    assert_eq!(pairs(&Corpus::read(documents.path()).unwrap()), expected);
}

#[test]
fn joined_files_are_matched_by_column_name() {
    let parts = folder(&[
        ("a.csv", "text,label\nالتوصيل سريع,pos\n"),
        (
            "b.csv",
            ",Label,Text\n0,neg,الطلب وصل بارد\n1,pos,أكل لذيذ\n",
        ),
    ]);
    assert_eq!(pairs(&Corpus::read(parts.path()).unwrap()), PAIRS);
    fs::write(parts.path().join("c.csv"), "text,city\nحلو,جدة\n").unwrap();
    assert_has(
        Corpus::read(parts.path()).unwrap_err(),
        &["c.csv", "\"city\""],
    );
}

#[test]
fn other_things_are_named_for_what_they_are() {
    assert_has(failure("a.csv.gz", b"\x1f\x8b\x08\x00"), &["gzip"]);
    assert_has(
        Corpus::read("no-such-file.csv").unwrap_err(),
        &["no-such-file.csv", "no such file"],
    );
    if cfg!(not(feature = "xlsx")) {
        assert_has(failure("a.xlsx", b"PK\x03\x04"), &["`xlsx` feature"]);
    }
}

#[test]
fn a_text_whose_opinions_agree_has_their_label() {
    let opinion = |topic, side| format!("<Opinion category=\"{topic}\" polarity=\"{side}\"/>");
    let (good, bad) = (
        opinion("ROOMS#GENERAL", "positive"),
        opinion("FOOD#PRICES", "negative"),
    );
    let xml = format!(
        "<?xml version=\"1.0\"?>\n<Reviews><Review rid=\"7\">\n\
         <sentence><text>حلو &amp; واسع</text>{good}{good}</sentence>\n\
         <sentence><text>حلو وغالي</text>{good}{bad}</sentence></Review></Reviews>"
    );
    let read = table("a.xml.gold", xml);
    let (once, both) = (
        "ROOMS#GENERAL:positive",
        "ROOMS#GENERAL:positive;FOOD#PRICES:negative",
    );
    assert_eq!(
        rows(&read),
        [
            [
                "7",
                "حلو & واسع",
                once,
                &format!("{once};{once}"),
                "positive"
            ],
            ["7", "حلو وغالي", both, both, ""]
        ]
    );
    assert_eq!(read.line(1), 4);
    let triplets =
        "أكل لذيذ####[([0], [1], 'POS')]\nحلو وغالي####[([], [0], 'POS'), ([], [1], 'NEG')]";
    assert_eq!(pairs(&corpus("a.txt", triplets)), [PAIRS[2]]);
}

#[test]
fn arff_has_comments_weights_and_other_separators() {
    for row in [
        "'حلو',a % checked",
        "'حلو'\ta",
        "حلو a",
        "'حلو',a,{2}",
        "حلو, a {0.5}% c",
    ] {
        assert_eq!(
            pairs(&corpus("a.arff", format!("{ARFF}{row}"))),
            [("حلو", "a")],
            "{row}"
        );
    }
    assert_eq!(
        corpus("a.arff", format!("{ARFF}حلو جدا,a")).text(0),
        "حلو جدا"
    );
}

#[test]
fn a_file_name_may_say_more_than_its_polarity() {
    let names = [
        "1_train_neg.txt",
        "2-very-pos.txt",
        "3_non_negative.txt",
        "4_sport.txt",
    ];
    let files = folder(&names.map(|name| (name, "حلو")));
    let read = Corpus::read(files.path()).unwrap();
    let labels = Vec::from_iter(pairs(&read).into_iter().map(|pair| pair.1));
    assert_eq!(
        labels,
        ["negative", "strongly positive", "3_non_negative", "4_sport"]
    );
}

#[test]
fn no_one_encoding_is_offered_for_a_folder_with_two() {
    let files = folder(&[("pos/1.txt", "حلو"), ("neg/2.txt", "")]);
    fs::write(files.path().join("neg/2.txt"), b"\xc8\xc7\xd1\xcf").unwrap();
    for encoding in [None, Some("windows-1256".into())] {
        let error = Table::read(files.path(), &set(|options| options.encoding = encoding));
        assert_has(error.unwrap_err(), &["2.txt", "Save them again"]);
    }
}

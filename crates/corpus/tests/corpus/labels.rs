//! Label spellings, mappings and filters.

use mashair_corpus::{LabelMap, Labels, Note, limits, normalize_label};

use crate::*;

fn classes_of(cells: &[&str], rules: &str) -> Vec<String> {
    let labels = Labels::read(cells.iter().copied(), &rules.parse().unwrap()).unwrap();
    labels
        .ids
        .iter()
        .map(|id| id.map_or(String::new(), |id| labels.classes[id as usize].clone()))
        .collect()
}

#[test]
fn spellings_of_one_label_agree() {
    let cases: [(&str, &[&str]); 8] = [
        (
            "positive",
            &[
                "POS",
                " Positive.",
                "ｐｏｓ",
                "ايجابي",
                "إيجابى",
                "\u{200f}إيجابيّة",
                "__label__pos",
            ],
        ),
        ("negative", &["Neg", "سلبـي", "Négatif"]),
        ("neutral", &["NEU", "neut", "محايد"]),
        (
            "strongly positive",
            &["Strongly_Positive", "very  positive", "إيجابي جداً"],
        ),
        ("strongly negative", &["STRONGLY-NEGATIVE", "سلبي جدا"]),
        (
            "1",
            &[
                "1.0",
                "+1",
                "١",
                "1,00",
                "1E+00",
                "1.000000000000000000e+00",
            ],
        ),
        ("-1", &["−1", "-1.0", "(1)", "1-"]),
        ("OBJ", &[" OBJ "]),
    ];
    for (name, spellings) in cases {
        for spelling in spellings {
            assert_eq!(
                normalize_label(spelling).as_deref(),
                Some(name),
                "{spelling}"
            );
        }
    }
    for missing in ["", " ", "NaN", "#N/A", "?", "#DIV/0!"] {
        assert_eq!(normalize_label(missing), None);
    }
    assert_eq!(
        normalize_label("not positive").as_deref(),
        Some("not positive")
    );
}

#[test]
fn numbers_are_read_by_their_column() {
    assert_eq!(
        classes_of(&["-1", "0", "1.0"], ""),
        ["negative", "neutral", "positive"]
    );
    assert_eq!(classes_of(&["0", "1", ""], ""), ["0", "1", ""]);
    assert_eq!(
        classes_of(&["+", "-", "0"], ""),
        ["positive", "negative", "neutral"]
    );
    assert_eq!(classes_of(&["pos", "-", "0"], ""), ["positive", "", "0"]);
    assert_eq!(classes_of(&["0", "1", "2"], ""), ["0", "1", "2"]);
    assert_eq!(classes_of(&["1", "5.0", "5"], ""), ["1", "5", "5"]);
}

#[test]
fn a_mapping_wins_over_what_is_evident() {
    assert_eq!(
        classes_of(&["-", "NA", "?"], "-=neg;na=neu"),
        ["negative", "neutral", ""]
    );
    assert_eq!(
        classes_of(&["-1", "0", "1"], "0="),
        ["negative", "", "positive"]
    );
    // Here -1 marks a missing label, so it says nothing of 0 and 1.
    assert_eq!(classes_of(&["-1", "0", "1"], "-1="), ["", "0", "1"]);
    assert_eq!(classes_of(&["-1", "1"], "1=negative"), ["-1", "negative"]);
    let map: LabelMap = "0=neg;1=pos;2=neu".parse().unwrap();
    let notes = Labels::read(["0", "1"], &map).unwrap().notes;
    assert_eq!(notes, [Note::Mapped("0=neg;1=pos".parse().unwrap())]);
    assert!(notes[0].changes_figures());
}

#[test]
fn lists_and_words_of_satisfaction_are_labels() {
    assert_eq!(
        classes_of(
            &["[]", "[\"joy\"]", "['pos']", "[1]", "غير راضٍ", "Satisfied"],
            ""
        ),
        ["", "joy", "positive", "1", "negative", "positive"]
    );
}

#[test]
fn other_labels_merge_across_case() {
    assert_eq!(
        classes_of(&["joy", "Joy", "Joy ", "Joy.", "OBJ"], ""),
        ["Joy", "Joy", "Joy", "Joy", "OBJ"]
    );
}

#[test]
fn mappings_rename_and_remove() {
    assert_eq!(
        classes_of(&["1", "2.0", "3", "4", "5"], "1,2=neg; 3=; 4,5=positive"),
        ["negative", "negative", "", "positive", "positive"]
    );
    assert_eq!(
        classes_of(&["Neural", "OBJ", "POS"], "neural=neutral,obj=neutral"),
        ["neutral", "neutral", "positive"]
    );
    assert_eq!(classes_of(&["0", "1"], "0=neutral"), ["neutral", "1"]);
    for invalid in ["neural", "=neutral", "a=b=c", "a=b,c"] {
        assert!(invalid.parse::<LabelMap>().is_err(), "{invalid}");
    }
}

#[test]
fn subsets_keep_the_classes_and_filters_renumber_them() {
    let all = Corpus::from_pairs([("أ", "pos"), ("ب", "OBJ"), ("ج", "neg"), ("د", "")]);
    assert_eq!(all.classes(), ["OBJ", "negative", "positive"]);
    let subset = all.subset(&[2, 2]);
    assert_eq!(
        (subset.classes(), subset.class_counts()),
        (all.classes(), vec![0, 2, 0])
    );
    let kept = all.keep_labels(&["POS", "سلبي"]).unwrap();
    assert_eq!(pairs(&kept), [("أ", "positive"), ("ج", "negative")]);
    assert_eq!(kept.labels(), [1, 0]);
    assert!(kept.notes().contains(&Note::FilteredOut(1)));
    assert_has(
        all.keep_labels(&["postive"]).unwrap_err(),
        &["\"postive\"", "\"OBJ\""],
    );
}

#[test]
fn a_row_of_totals_is_not_a_text() {
    let read = corpus("a.csv", "text,label\nحلو,1\nلذيذ,1\nبارد,0\nالمجموع,2\n");
    assert_eq!(read.labels(), [1, 1, 0]);
    assert!(read.notes().contains(&Note::TotalRow(5)));
}

#[test]
fn too_many_labels_are_refused() {
    let file = |labels| {
        (0..labels).fold("text,label\n".to_owned(), |file, label| {
            file + &format!("حلو,c{label}\n")
        })
    };
    assert_eq!(
        corpus("a.csv", file(limits::LABELS)).classes().len(),
        limits::LABELS
    );
    assert_has(
        failure("a.csv", file(limits::LABELS + 1)),
        &["1000 distinct labels"],
    );
}

#[test]
fn weights_follow_their_rows() {
    let all = Corpus::from_pairs([("أ", "pos"), ("ب", "OBJ"), ("ج", "neg")]);
    for wrong in [&[1.0, 2.0][..], &[1.0, -1.0, 1.0], &[1.0, f32::NAN, 1.0]] {
        assert!(all.clone().with_weights(wrong.iter().copied()).is_err());
    }
    let kept = all
        .with_weights([1.0, 2.0, 3.0])
        .unwrap()
        .keep_labels(&["pos", "neg"])
        .unwrap();
    assert_eq!(kept.subset(&[1, 0]).weights(), Some(&[3.0, 1.0][..]));
}

#[test]
fn a_sample_keeps_or_evens_the_shares_of_the_labels() {
    let label = |row: usize| if row < 80 { "neg" } else { "pos" };
    let corpus = Corpus::from_pairs((0..100).map(|row| (row.to_string(), label(row))));
    assert_eq!(corpus.sample(10, 1).class_counts(), [8, 2]);
    assert_eq!(corpus.sample_each_label(30, 1).class_counts(), [30, 20]);
    assert!(
        corpus
            .sample(10, 1)
            .texts()
            .ne(corpus.sample(10, 2).texts())
    );
}

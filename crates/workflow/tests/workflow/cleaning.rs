use mashair_corpus::{Corpus, Table};
use mashair_workflow::Error;
use mashair_workflow::clean::{CleanOptions, DropRule, PersonalData, clean};

use crate::{awkward_text, table};

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|&item| item.to_owned()).collect()
}

fn with(change: impl FnOnce(&mut CleanOptions)) -> CleanOptions {
    let mut options = CleanOptions::default();
    change(&mut options);
    options
}

/// One column of the cleaned rows.
fn kept(raw: &Table, options: &CleanOptions, name: &str) -> Vec<String> {
    let table = clean(raw, options).unwrap().table().unwrap();
    table
        .cells(table.column(name).unwrap())
        .map(str::to_owned)
        .collect()
}

const RAW: &str = "id,text\n1,الطلب تأخر\n2,RT @a: الطلب وصل\n3,عرض اليوم https://t.co/x\n4,very slow app\n\
    5,@b الطلب تاخـــر!!\n6,@b\n7,my iphone خربان\n8,راسلوني a@example.org\n9,RT العربية قالت\n10,👎\n";

#[test]
fn the_default_keeps_every_opinion_and_the_paper_does_not() {
    let raw = table("raw.csv", RAW);
    assert_eq!(
        kept(&raw, &CleanOptions::default(), "id"),
        ["1", "3", "4", "5", "7", "8", "9", "10"]
    );
    assert_eq!(
        kept(&raw, &CleanOptions::aracust(), "id"),
        ["1", "7", "8", "9"]
    );
    let summary = clean(&raw, &CleanOptions::aracust()).unwrap().summary;
    use DropRule::*;
    assert_eq!(
        summary.dropped,
        [
            (Empty, 1),
            (Retweet, 1),
            (Link, 1),
            (NotArabic, 2),
            (Duplicate, 1)
        ]
        .into()
    );
    assert_eq!(summary.redacted[&PersonalData::Email], 1);
}

#[test]
fn a_copy_goes_if_it_is_long_or_has_the_same_author_or_id() {
    let long = "قاطعوا هذه الشركة حتى تعيد لنا كل المبالغ التي خصمتها";
    let raw = table(
        "raw.csv",
        format!(
            "id,user,text\n1,a,ممتاز\n2,b,ممتاز\n3,a,ممتاز!\n4,Anonymous,سيء\n5,Anonymous,سيء\n6,,سيء\n7,,سيء\n7,,سيء\n8,a,{long}\n9,b,@x {long}\n"
        ),
    );
    assert_eq!(
        kept(&raw, &CleanOptions::default(), "id"),
        ["1", "2", "4", "5", "6", "7", "8"]
    );
}

#[test]
fn names_go_in_any_spelling_but_other_words_stay() {
    let options = with(|options| options.names = strings(&["أحمد", "علي", "عبد الله", "Sara"]));
    let raw = Corpus::from_pairs([(
        "شكرا لاحمد وعبد اللّه SARA على الرد يا علي والحمد لله #شكرا_أحمد",
        "pos",
    )]);
    assert_eq!(
        kept(raw.table(), &options, "text"),
        ["شكرا [اسم] [اسم] [اسم] على الرد يا [اسم] والحمد لله #شكرا_[اسم]"]
    );
}

#[test]
fn only_the_needed_columns_are_written_and_they_are_unchanged() {
    let export = r#"{"data":{"id":1559830030167019521,"created_at":"2024-03-31","sku":"SKU 12345678","text":"@sami النت بطيء","whom":"Sami","user":{"id":7,"created_at":"2010-01-01"}}}"#;
    let raw = table("raw.jsonl", export);
    let cleaned = clean(
        &raw,
        &with(|options| options.keep_columns = strings(&["data.sku"])),
    )
    .unwrap();
    assert_eq!(
        cleaned.summary.left_out_columns,
        ["data.whom", "data.user.id", "data.user.created_at"]
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.jsonl");
    cleaned.write(&path, None).unwrap();
    let written = std::fs::read_to_string(path).unwrap();
    crate::assert_has(
        &written,
        &[
            ":1559830030167019521",
            "2024-03-31",
            "SKU 12345678",
            "[مستخدم] النت بطيء",
        ],
    );
    assert!(!written.to_lowercase().contains("sami") && !written.contains("2010"));
}

#[test]
fn a_place_or_a_time_zone_keeps_a_row() {
    let raw = table(
        "raw.csv",
        "id,text,location,time_zone\n1,أ ب,\"جده, السعودية\",\n2,ج د,London,Riyadh\n3,ه و,جدهم,Cairo\n4,ز ح,,\n",
    );
    let options = with(|options| {
        (options.places, options.time_zones) = (strings(&["جدة"]), strings(&["Asia/Riyadh"]))
    });
    assert_eq!(kept(&raw, &options, "id"), ["1", "2"]);
    let error = clean(&table("raw.csv", RAW), &options).unwrap_err();
    assert!(matches!(error, Error::NoColumnOf { what: "place", .. }));
}

#[test]
fn companies_are_found_in_mentions_hashtags_and_after_prefixes() {
    let rows = [
        ("@NourCare النت بطيء", "Nour"),
        ("@Sama النت بطيء", "Sama"),
        ("#زين غالية", "Zain"),
        ("الجو زين", ""),
        ("@sama أحسن من #زين", "Sama + Zain"),
        ("حولت للوادي", "Wadi"),
        ("وبالوادي زحمة", "Wadi"),
        ("#بنك_الوادى سيء", "Wadi"),
        ("الواديان", ""),
    ];
    let companies = [
        ("Nour", vec!["@nourcare"]),
        ("Sama", vec![]),
        ("Zain", vec!["#زين"]),
        ("Wadi", vec!["الوادي"]),
    ];
    let options = with(|options| {
        options.companies = companies
            .map(|(name, keywords)| (name.to_owned(), strings(&keywords)))
            .into()
    });
    let raw = Corpus::from_pairs(rows.map(|(text, _)| (text, "neg")));
    assert_eq!(
        kept(raw.table(), &options, "company"),
        rows.map(|(_, company)| company)
    );
    assert_eq!(kept(raw.table(), &options, "text")[0], rows[0].0);
}

#[test]
fn a_sample_is_stratified_seeded_and_in_order() {
    let lines = (0..100).map(|row| format!("{row},نص {row},{}\n", ["a", "a", "A ", "b"][row % 4]));
    let raw = table(
        "raw.csv",
        format!("id,text,region\n{}", String::from_iter(lines)),
    );
    let mut options =
        with(|options| (options.by, options.sample) = (strings(&["region"]), Some(21)));
    let sizes = |options: &CleanOptions| {
        Vec::from_iter(clean(&raw, options).unwrap().summary.groups.into_values())
    };
    assert_eq!(sizes(&options), [16, 5]);
    let ids = kept(&raw, &options, "id");
    assert!(ids.iter().map(|id| id.parse::<u8>().unwrap()).is_sorted());
    assert_eq!(ids, kept(&raw, &options, "id"));
    options.seed = 1;
    assert_ne!(ids, kept(&raw, &options, "id"));
    (options.sample, options.sample_per_group) = (None, Some(30));
    assert_eq!(sizes(&options), [30, 25]);
}

#[test]
fn every_row_is_accounted_for() {
    let mut random = fastrand::Rng::with_seed(3);
    let corpus = Corpus::from_pairs((0..10_000).map(|_| (awkward_text(&mut random), "pos")));
    for options in [CleanOptions::default(), CleanOptions::aracust()] {
        let cleaned = clean(corpus.table(), &options).unwrap();
        let summary = &cleaned.summary;
        assert_eq!(
            summary.kept + summary.dropped.values().sum::<usize>(),
            10_000
        );
        assert_eq!(cleaned.table().unwrap().len(), summary.kept);
    }
}

#[test]
fn an_export_marks_its_retweets() {
    let v1 = r#"{"text": "غالي", "retweeted": true, "quoted_status": {"id": 1}}
        {"text": "RT @a: حلو…", "retweeted_status": {"id": 1, "full_text": "حلو في الأول"}}"#;
    let v2 = [
        r#"{"text": "غالي", "referenced_tweets": [{"type": "quoted"}]}"#,
        r#"{"text": "حلو", "referenced_tweets": [{"type": "retweeted"}]}"#,
    ];
    let stream = v2.map(|post| format!(r#"{{"data": {post}, "type": "retweet"}}"#));
    let twarc = "id,referenced_tweets.retweeted.id,text\n1,9,حلو\n2,,غالي\n";
    for (raw, column) in [
        (table("a.jsonl", v1), "text"),
        (table("a.jsonl", v2.join("\n")), "text"),
        (table("a.jsonl", stream.join("\n")), "data.text"),
        (
            table("a.json", format!(r#"{{"data": [{}]}}"#, v2.join(","))),
            "text",
        ),
        (table("a.csv", twarc), "text"),
    ] {
        assert_eq!(kept(&raw, &CleanOptions::default(), column), ["غالي"]);
    }
}

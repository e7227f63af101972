use mashair_corpus::Corpus;
use mashair_workflow::clean::{CleanOptions, Cleaned, DropRule, PersonalData, clean};

use crate::{assert_has, awkward_text, rows, table};

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|&item| item.to_owned()).collect()
}

fn column(cleaned: &Cleaned, name: &str) -> Vec<String> {
    let table = &cleaned.table;
    table
        .cells(table.column(name).unwrap())
        .map(str::to_owned)
        .collect()
}

fn dropping_nothing() -> CleanOptions {
    CleanOptions {
        drop_empty: false,
        drop_retweets: false,
        drop_links: false,
        drop_non_arabic: false,
        drop_duplicates: false,
        ..CleanOptions::default()
    }
}

fn redacted(text: &str, options: &CleanOptions) -> String {
    let corpus = Corpus::from_pairs([(text, "neg")]);
    column(&clean(corpus.table(), options).unwrap(), "text").remove(0)
}

const RAW: &str = "id,text\n1,الطلب تأخر\n2,RT @a: الطلب وصل\n3,عرض اليوم https://t.co/x\n4,very slow app\n\
    5,@b الطلب تاخـــر!!\n6,\n7,my iphone خربان\n8,راسلوني a@example.org\n9,RT العربية قالت\n";

#[test]
fn each_rule_counts_its_rows_and_can_be_switched_off() {
    let raw = table("raw.csv", RAW);
    let cleaned = clean(&raw, &CleanOptions::default()).unwrap();
    assert_eq!(column(&cleaned, "id"), ["1", "7", "8", "9"]);
    let rules = [
        DropRule::Empty,
        DropRule::Retweet,
        DropRule::Link,
        DropRule::NotArabic,
        DropRule::Duplicate,
    ];
    assert_eq!(cleaned.summary.dropped, rules.map(|rule| (rule, 1)).into());
    assert_eq!(cleaned.summary.redacted[&PersonalData::Email], 1);

    let nothing = CleanOptions {
        remove_emails: false,
        remove_handles: false,
        ..dropping_nothing()
    };
    assert_eq!(rows(&clean(&raw, &nothing).unwrap().table), rows(&raw));
}

#[test]
fn phone_numbers_go_however_they_are_typed() {
    let numbers = [
        "0501234567",
        "٠٥٠١٢٣٤٥٦٧",
        "۰۵۰۱۲۳۴۵۶۷",
        "050 123 4567",
        "٠٥٠ ١٢٣ ٤٥٦٧",
        "050-123-4567",
        "050 - 123 - 4567",
        "0 5 0 1 2 3 4 5 6 7",
        "+966501234567",
        "+966 50 123 4567",
        "00966 50 123 4567",
        "966501234567+",
        "(011) 234 5678",
        "+20 (10) 1234 5678",
        "01012345678",
        "06.12.34.56.78",
        "06 12 34 56 78",
        "05-12-34-56-78",
        "501234567",
        "50 123 4567",
        "9988 7766",
        "99887766",
        "050\u{200f} 123\u{a0}4567",
        "+1 202 555 0147",
        "0500000000",
    ];
    for number in numbers {
        assert_eq!(
            redacted(&format!("رقمي {number} كلموني"), &dropping_nothing()),
            "رقمي كلموني",
            "{number}"
        );
    }
    let beside_others = [
        ("رقمي0501234567وشكرا", "رقمي وشكرا"),
        ("0501234567 0559876543", ""),
        ("0501234567,0559876543", ","),
        ("1.0501234567 اتصلوا", "1. اتصلوا"),
        ("050 123 4567 3 مرات", "3 مرات"),
        ("دفعت 250 0501234567", "دفعت 250"),
        ("+966 50 123 4567 5 ريال", "5 ريال"),
        ("0501234567 01/02/2024", "01/02/2024"),
    ];
    for (text, expected) in beside_others {
        assert_eq!(redacted(text, &dropping_nothing()), expected);
    }
}

#[test]
fn prices_dates_and_times_stay() {
    let figures = [
        "350 ريال",
        "12345678 ريال",
        "1,250,000",
        "١٢٬٣٤٥٬٦٧٨",
        "12 345 678 دينار",
        "25000000",
        "1234567.89",
        "$12345678",
        "1000-2000",
        "1250 - 1375",
        "199 299 399",
        "2019-2023",
        "2024-03-05",
        "05-03-2024",
        "٠٥/٠٣/٢٠٢٤",
        "05.03.2024 10:30",
        "05-03-24 10:30",
        "2024-03-05 09:15:30",
        "05 03 2024",
        "20240305",
        "1445/08/24",
        "08:30-10:45",
        "0.123456789",
        "3.14159265",
        "1559830030167019521",
        "01/02/2024 - 05/02/2024",
    ];
    for figure in figures {
        let text = format!("كان {figure} أمس");
        assert_eq!(redacted(&text, &dropping_nothing()), text);
    }
}

#[test]
fn names_go_in_any_spelling_but_other_words_stay() {
    let options = CleanOptions {
        remove_names: strings(&["أحمد", "علي", "عبد الله", "Sara"]),
        ..dropping_nothing()
    };
    let text = "شكرا لاحمد وعبد اللّه SARA على الرد يا علي والحمد لله #شكرا_أحمد";
    assert_eq!(
        redacted(text, &options),
        "شكرا على الرد يا والحمد لله #شكرا_"
    );
}

#[test]
fn personal_data_leaves_the_other_columns_too() {
    let export = r#"{"id":1559830030167019521,"order":"4400123987","text":"@sami النت بطيء","note":"call 0501234567 or s@example.org","user":{"screen_name":"sami","location":"جدة"}}"#;
    let cleaned = clean(&table("raw.jsonl", export), &CleanOptions::default()).unwrap();
    assert_eq!(cleaned.summary.emptied_columns, ["user.screen_name"]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.jsonl");
    cleaned.write(&path, None).unwrap();
    let expected = r#"{"id":1559830030167019521,"order":"4400123987","text":"النت بطيء","note":"call or","user":{"screen_name":"","location":"جدة"}}"#;
    assert_eq!(std::fs::read_to_string(path).unwrap().trim(), expected);
}

#[test]
fn a_place_or_a_time_zone_keeps_a_row() {
    let raw = table(
        "raw.csv",
        "id,text,location,time_zone\n1,أ ب,\"جده, السعودية\",\n2,ج د,London,Riyadh\n3,ه و,جدهم,Cairo\n4,ز ح,,\n",
    );
    let options = CleanOptions {
        places: strings(&["جدة"]),
        time_zones: strings(&["Asia/Riyadh"]),
        ..CleanOptions::default()
    };
    assert_eq!(column(&clean(&raw, &options).unwrap(), "id"), ["1", "2"]);
    assert_has(
        clean(&table("raw.csv", RAW), &options).unwrap_err(),
        &["--place-column"],
    );
}

#[test]
fn companies_come_from_mentions_and_hashtags_and_keep_their_handles() {
    let raw = table(
        "raw.csv",
        "id,text\n1,@NourCare النت بطيء\n2,@Sama النت بطيء\n3,#زين غالية\n4,الجو زين\n5,@sama أحسن من #زين\n6,@sama @x النت بطيء\n",
    );
    let companies = [
        ("Nour", vec!["@nourcare"]),
        ("Sama", vec![]),
        ("Zain", vec!["#زين"]),
    ];
    let companies = companies
        .map(|(name, keywords)| (name.to_owned(), strings(&keywords)))
        .into();
    let cleaned = clean(
        &raw,
        &CleanOptions {
            companies,
            ..CleanOptions::default()
        },
    )
    .unwrap();
    assert_eq!(
        column(&cleaned, "company"),
        ["Nour", "Sama", "Zain", "", "Sama + Zain"]
    );
    assert_eq!(column(&cleaned, "text")[0], "@NourCare النت بطيء");
}

#[test]
fn a_sample_is_stratified_seeded_and_in_order() {
    let lines = (0..100).map(|row| format!("{row},نص {row},{}\n", ["a", "a", "A ", "b"][row % 4]));
    let raw = table(
        "raw.csv",
        format!("id,text,shop\n{}", String::from_iter(lines)),
    );
    let options = CleanOptions {
        by: Some("shop".to_owned()),
        sample: Some(21),
        ..CleanOptions::default()
    };
    let cleaned = clean(&raw, &options).unwrap();
    assert_eq!(Vec::from_iter(cleaned.summary.groups.values()), [&16, &5]);
    let ids = column(&cleaned, "id");
    assert!(ids.iter().map(|id| id.parse::<u8>().unwrap()).is_sorted());
    assert_eq!(ids, column(&clean(&raw, &options).unwrap(), "id"));
    assert_ne!(
        ids,
        column(
            &clean(
                &raw,
                &CleanOptions {
                    seed: 1,
                    ..options.clone()
                }
            )
            .unwrap(),
            "id"
        )
    );
    let capped = CleanOptions {
        sample: None,
        sample_per_group: Some(30),
        ..options
    };
    assert_eq!(
        Vec::from_iter(clean(&raw, &capped).unwrap().summary.groups.values()),
        [&30, &25]
    );
}

#[test]
fn every_row_is_accounted_for() {
    let mut random = fastrand::Rng::with_seed(3);
    let pieces = [
        "0", "٥", "123", "2024", "+", "(", ")", " ", ".", ":", "-", "/", "ﷺ", "\u{200f}",
    ];
    let mut text = || {
        let digits = String::from_iter(
            (0..random.usize(..20)).map(|_| pieces[random.usize(..pieces.len())]),
        );
        awkward_text(&mut random) + &digits
    };
    let corpus = Corpus::from_pairs((0..5_000).map(|_| (text(), "pos")));
    let summary = clean(corpus.table(), &CleanOptions::default())
        .unwrap()
        .summary;
    assert_eq!(
        summary.kept + summary.dropped.values().sum::<usize>(),
        5_000
    );
    assert_eq!(
        clean(corpus.table(), &dropping_nothing())
            .unwrap()
            .summary
            .kept,
        5_000
    );
}

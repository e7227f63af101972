//! `clean`, `annotate`, `agreement`, `explore` and `satisfaction`.

use serde_json::{Value, json};

use crate::Folder;

/// A folder of files, with short ways to run commands in it.
struct Desk(Folder);

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Folder::new();
        for (name, text) in files {
            folder.write(name, text);
        }
        Self(folder)
    }

    fn stdout(&self, line: &str) -> String {
        self.0.run(line).ok().stdout
    }

    fn json(&self, line: &str) -> Value {
        self.0.run(&format!("{line} --json")).json()
    }

    fn failure(&self, line: &str) -> String {
        let run = self.0.run(line);
        assert_eq!(run.code, Some(1), "{line}");
        run.stderr
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8(self.0.read(name)).unwrap()
    }
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!(
        (value.as_f64().unwrap() - expected).abs() < 1e-6,
        "{value} is not {expected}"
    );
}

const RAW: &str = "id,text\n1,@nour خدمة سيئة جدا يا سامي 0501234567\n2,RT @x: @nour خدمة سيئة\n3,@sama خدمة ممتازة شكرا\n";

#[test]
fn a_raw_export_becomes_a_workbook_and_a_satisfied_share() {
    let desk = Desk::with(&[("raw.csv", RAW), ("names.txt", "\u{feff}سامي\r\n\r\n")]);
    let counts = desk.json(
        "clean raw.csv -o clean.csv --company Nour=@nour --company Sama --names-file names.txt",
    );
    assert_eq!(
        (&counts["kept"], &counts["dropped"]["retweet"]),
        (&json!(2), &json!(1))
    );
    assert_eq!(
        counts["redacted"],
        json!({"phone": 1, "email": 0, "handle": 0, "link": 0, "account": 0, "card": 0, "name": 1})
    );
    assert!(!desk.read("clean.csv").contains("050"));
    assert_eq!(
        desk.stdout("clean raw.csv -o - --keep retweets")
            .lines()
            .count(),
        4
    );

    desk.stdout("annotate clean.csv -o raters.xlsx --show company");
    let explored = desk.json("explore raters.xlsx --by company");
    assert_eq!(
        (&explored["rows"], &explored["labels"]),
        (&json!(2), &json!({}))
    );

    let groups = &desk.json("satisfaction clean.csv --by company --survey nour=20%")["groups"];
    let figures = |group: usize| {
        ["name", "rows", "satisfied", "survey"].map(|key| groups[group][key].clone())
    };
    assert_eq!(
        json!([figures(0), figures(1)]),
        json!([["Sama", 1, 1.0, null], ["Nour", 1, 0.0, 0.2]])
    );
}

#[test]
fn results_are_shown_as_tables_and_pages() {
    let desk = Desk::with(&[(
        "r.csv",
        "text,shop,label,second\nحلو,<b>North,pos,pos\nبارد,<b>North,neg,pos\n",
    )]);
    for (command, shown) in [
        ("explore r.csv --by shop", "North"),
        ("satisfaction r.csv --by shop", "North"),
        ("agreement r.csv --raters label,second", "second"),
    ] {
        assert!(
            desk.stdout(&format!("{command} --report page.html"))
                .contains(shown)
        );
        let page = desk.read("page.html");
        assert!(page.contains(shown) && !page.contains("<b>North"));
        assert!(
            desk.failure(&format!("{command} --report r.csv"))
                .contains("overwrite")
        );
    }
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let desk = Desk::with(&[
        ("raw.csv", RAW),
        ("names.txt", "سامي"),
        ("r.csv", "a,b\npos,pos\npos,neg\n"),
    ]);
    assert!(
        desk.failure("clean raw.csv -o ./raw.csv")
            .contains("overwrite")
    );
    assert!(
        desk.failure("clean raw.csv -o names.txt --names-file names.txt")
            .contains("overwrite")
    );
    assert!(
        desk.failure("agreement r.csv --raters a,b -o r.csv")
            .contains("overwrite")
    );
    assert!(
        desk.failure("agreement r.csv --raters a,b -o x.csv --disputed x.csv")
            .contains("different paths")
    );
    assert_eq!(desk.read("raw.csv"), RAW);
    assert_eq!(std::fs::read_dir(desk.0.path(".")).unwrap().count(), 3);
}

#[test]
fn agreement_names_its_method_and_has_no_kappa_for_one_label() {
    let gaps = "x,y,z\npos,pos,pos\nneg,neg,\npos,neg,neg\n,,neg\n";
    let desk = Desk::with(&[("gaps.csv", gaps), ("same.csv", "x,y\npos,POS\npos,pos\n")]);
    let complete = desk.json("agreement gaps.csv --raters x,y,z");
    assert_near(&complete["fleiss_kappa"], 0.25);
    assert_eq!(
        (&complete["missing"], &complete["excluded"]),
        (&json!("complete"), &json!([1, 3]))
    );
    assert_near(
        &desk.json("agreement gaps.csv --raters x,y,z --missing pooled")["fleiss_kappa"],
        5.0 / 9.0,
    );
    let same = desk.json("agreement same.csv --raters x,y");
    assert!(same["fleiss_kappa"].is_null() && same["fleiss_undefined"].is_string());
    assert!(desk.failure("agreement gaps.csv").contains("--raters"));
}

#[test]
fn raters_copies_give_a_gold_corpus() {
    let first = "id,text,label\n1,حلو,pos\n2,بارد,neg\n3,ماشي,pos\n";
    let second = "id,text,label\n3,ماشي,neg\n2,بارد,سلبي\n1,حلو,pos\n";
    let desk = Desk::with(&[("first.csv", first), ("second.csv", second)]);
    assert_eq!(
        desk.json("agreement first.csv second.csv -o gold.xlsx --disputed rest.csv")["items"],
        3
    );
    assert_eq!(
        desk.json("explore gold.xlsx")["labels"],
        json!({"negative": 1, "positive": 1})
    );
    assert!(desk.read("rest.csv").contains("ماشي,pos,neg,tie"));
    assert!(
        desk.failure("agreement first.csv ./first.csv")
            .contains("twice")
    );
}

#[test]
fn a_model_wins_over_the_labels_which_then_correct_it() {
    // The labels contradict the text, so the source of each figure is plain.
    let lines = (0..40).map(|row| {
        format!(
            "خدمة ممتازة ورائعة {row},{}\n",
            if row < 20 { "neg" } else { "" }
        )
    });
    let file = format!(
        "text,label\n{}https://example.org/a,\n",
        String::from_iter(lines)
    );
    let desk = Desk::with(&[("rows.csv", &file)]);
    let by_labels = &desk.json("satisfaction rows.csv")["groups"][0];
    assert_eq!(
        (&by_labels["satisfied"], &by_labels["unscored"]),
        (&json!(0.0), &json!(21))
    );
    desk.stdout("train sample -o own.mashair --recipe nb");
    let by_model = &desk.json("satisfaction rows.csv --model own.mashair")["groups"][0];
    assert_eq!(
        (&by_model["counted"], &by_model["unscored"]),
        (&json!(1.0), &json!(1))
    );
    assert!(by_model["satisfied"].as_f64().unwrap() < 0.02);
}

#[test]
fn a_labelled_sample_in_another_file_corrects_its_own_group() {
    let lines = |shop, rows, end| {
        String::from_iter((0..rows).map(|row| format!("خدمة ممتازة {row},{shop}{end}\n")))
    };
    let all = format!("text,shop\n{}{}", lines("a", 40, ""), lines("b", 30, ""));
    let desk = Desk::with(&[
        ("all.csv", &all),
        (
            "gold.csv",
            &format!("text,shop,label\n{}", lines("B", 12, ",neg")),
        ),
    ]);
    desk.stdout("train sample -o own.mashair --recipe nb");
    let groups = &desk
        .json("satisfaction all.csv --by shop --labelled gold.csv --model own.mashair")["groups"];
    assert!(groups[0]["corrected"].is_null());
    assert_eq!(groups[1]["corrected"]["labelled"], 12);
}

#[test]
fn rows_that_trained_the_model_do_not_correct_it() {
    let desk = Desk::with(&[]);
    desk.stdout("train sample -o own.mashair --recipe nb");
    assert!(desk.json("satisfaction sample --model own.mashair")["overall"]["corrected"].is_null());
}

#[test]
fn the_path_from_export_to_report_gives_the_true_share() {
    let row = |n: usize| {
        let (text, stars) = match n {
            0..6 => ("ممتاز".to_owned(), 5),
            6..8 => (format!("خدمة رائعة https://example.org/{n}"), 4),
            _ => (format!("تطبيق سيء جدا وفاشل 050123456{n}"), 1),
        };
        format!(
            "{n},Person {n},96650123456{n},@nour {text},{stars},2024-03-0{}\n",
            n % 9 + 1
        )
    };
    let rows = String::from_iter((0..10).map(row));
    let export =
        format!("id,customer,contact,text,stars,date\n{rows}10,Person 1,,RT @x: @nour سيء,1,\n");
    let desk = Desk::with(&[("export.csv", &export)]);
    desk.stdout("clean export.csv -o tweets.csv --company Nour=@nour");
    let cleaned = desk.read("tweets.csv");
    assert!(
        ["Person", "50123456", "example.org"]
            .iter()
            .all(|private| !cleaned.contains(private))
    );

    let command = "satisfaction tweets.csv --by company --date-column date";
    assert!(desk.failure(command).contains("--map-label"));
    let by_model = desk.json(&format!("{command} --model builtin"));
    assert_near(&by_model["groups"][0]["satisfied"], 0.8);
    // The mapping stands with the figure in every form.
    let command = format!("{command} --map-label 1=negative;4,5=positive --report page.html");
    let by_stars = desk.json(&command);
    assert_near(&by_stars["groups"][0]["satisfied"], 0.8);
    for shown in [
        by_stars["notes"].to_string(),
        desk.stdout(&command),
        desk.read("page.html"),
    ] {
        assert!(shown.contains("1=negative"), "{shown}");
    }
    desk.stdout(&format!("{command} --language ar"));
    assert!(desk.read("page.html").contains(r#"lang="ar" dir="rtl""#));
}

#[test]
fn a_trained_models_share_is_corrected_and_its_count_stays() {
    // A quarter of the texts that read as praise are complaints.
    let texts = [
        ("خدمة ممتازة", "pos"),
        ("خدمة ممتازة", "pos"),
        ("خدمة ممتازة", "pos"),
        ("خدمة ممتازة", "neg"),
        ("تعامل سيء", "neg"),
        ("تعامل سيء", "neg"),
    ];
    let rows = |numbers: std::ops::Range<usize>, is_labelled: bool| {
        let row = |number: usize| {
            let (text, label) = texts[number % 6];
            format!("{text} {number},{}\n", if is_labelled { label } else { "" })
        };
        format!("text,label\n{}", String::from_iter(numbers.map(row)))
    };
    let desk = Desk::with(&[
        ("train.csv", &rows(0..600, true)),
        ("new.csv", &rows(600..1_200, false)),
    ]);
    desk.stdout("train train.csv -o own.mashair");
    let result = desk.json("satisfaction new.csv --model own.mashair");
    let all = &result["overall"];
    assert_near(&all["counted"], 4.0 / 6.0);
    assert!(
        all["satisfied"].as_f64().unwrap() < 0.6 && all["interval"]["low"].as_f64().unwrap() < 0.5,
        "{all}"
    );
    assert!(result["notes"].to_string().contains("held-out") && result["rows_to_label"].is_u64());
}

#[test]
fn training_replaces_only_a_model() {
    let desk = Desk::with(&[("data.csv", RAW)]);
    assert!(
        desk.failure("train sample -o data.csv")
            .contains("not a model")
    );
    assert_eq!(desk.read("data.csv"), RAW);
    for _ in 0..2 {
        desk.stdout("train sample -o own.mashair --recipe nb");
    }
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn published_corpora_give_their_reference_values() {
    let desk = Desk::with(&[]);
    let algerian = desk.json("agreement afrisenti-algerian-raters");
    assert_near(&algerian["fleiss_kappa"], 0.383_445);
    assert_near(&algerian["krippendorff_alpha"], 0.383_511);
    for (pair, kappa) in [0.468_757, 0.320_682, 0.411_097].into_iter().enumerate() {
        assert_near(&algerian["pairs"][pair]["cohen_kappa"], kappa);
    }
    let moroccan =
        desk.json("agreement afrisenti-moroccan-raters --raters label_1,label_2,label_3");
    assert_near(&moroccan["fleiss_kappa"], 0.503_859);
    assert_eq!(
        (&moroccan["items"], &moroccan["rows"]),
        (&json!(5_980), &json!(6_999))
    );
    let largest = &desk.json("satisfaction saudi-banks --by Bank")["groups"][2];
    assert_near(&largest["satisfied"], 1_573.0 / (1_573.0 + 5_308.0));
}

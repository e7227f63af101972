//! Teachers, second opinions and chat models, against a loopback endpoint.

use std::collections::HashSet;

use mashair::{Classifier, Corpus};
use mashair_llm::mock::{Server, answer, labelling, sent};

use crate::{Folder, Run};

const WORDS: [(&str, &str); 3] = [
    ("زنخروف", "negative"),
    ("طلبقان", "neutral"),
    ("بهرجوز", "positive"),
];

/// A teacher that knows three made-up words.
fn teacher() -> Server {
    labelling(|text| {
        WORDS
            .iter()
            .find(|(word, _)| text.contains(word))
            .map_or("?", |word| word.1)
    })
}

/// No two are near-copies.
fn texts(rows: usize) -> Vec<String> {
    let text = |row: usize| {
        format!(
            "الطلب {row} والفاتورة {} كان {}",
            row + 20_000,
            WORDS[row % 3].0
        )
    };
    (0..rows).map(text).collect()
}

fn with_texts(texts: &[String]) -> Folder {
    let folder = Folder::new();
    folder.write("texts.csv", format!("text\n{}\n", texts.join("\n")));
    folder
}

fn run(folder: &Folder, server: &Server, line: &str) -> Run {
    folder.run(&format!("{line} --llm-url {}/v1", server.address))
}

#[test]
fn a_student_learns_from_a_budget_of_distinct_rows_and_a_second_run_is_free() {
    let (server, folder) = (teacher(), with_texts(&[texts(300), texts(300)].concat()));
    let line =
        "train texts.csv --teacher llm:big -o mine.mashair --teacher-labels taught.csv --budget";
    let told = run(&folder, &server, &format!("{line} 120")).ok();
    let told = told.stderr + &told.stdout;
    for words in [
        "sending 120 rows",
        "600 prompt tokens",
        "agreement with the teacher: 100.0%",
        "on 12 rows",
    ] {
        assert!(told.contains(words), "{told}");
    }
    assert!(!told.contains("accuracy"));
    let student = Classifier::load(folder.path("mine.mashair")).unwrap();
    assert!(student.errors().is_none() && sent(&server).iter().all(|text| student.has_seen(text)));
    assert!(
        WORDS
            .iter()
            .all(|&(word, label)| student.predict(&format!("كان {word}")).label() == Some(label))
    );
    let written = String::from_utf8(folder.read("taught.csv")).unwrap();
    assert_eq!(written.matches("model-labelled by llm:big").count(), 120);

    run(&folder, &server, &format!("{line} 150")).ok();
    let all = sent(&server);
    assert_eq!(
        (all.len(), HashSet::<&String>::from_iter(&all).len()),
        (150, 150)
    );
    assert!(
        folder
            .run("cache")
            .ok()
            .stdout
            .starts_with("150 answers in ")
    );
    assert!(
        folder
            .run("cache --clear")
            .ok()
            .stdout
            .starts_with("0 answers")
    );
}

#[test]
fn the_files_own_labels_outrank_the_teachers() {
    let (server, folder) = (teacher(), Folder::new());
    let row = |(row, text): (usize, String)| {
        format!("{text},{}\n", if row % 3 == 1 { "POS" } else { "" })
    };
    let rows: String = texts(90).into_iter().enumerate().map(row).collect();
    folder.write("some.csv", format!("text,label\n{rows}{},\n", texts(2)[1]));
    run(
        &folder,
        &server,
        "train some.csv --teacher llm:big -o mine.mashair",
    )
    .ok();
    assert_eq!(sent(&server).len(), 60);
    assert_eq!(
        Classifier::load(folder.path("mine.mashair"))
            .unwrap()
            .labels(),
        ["negative", "positive"]
    );

    folder.write(
        "codes.csv",
        format!("text,label\n{}", rows.replace("POS", "7")),
    );
    run(
        &folder,
        &server,
        "train codes.csv --teacher llm:big -o mine.mashair",
    )
    .fails_with(&["\"7\"", "--map-label"]);
}

#[test]
fn a_chat_model_teaches_the_users_own_classes() {
    let server = labelling(|text| {
        if text.contains(WORDS[0].0) {
            "شكوى"
        } else {
            "other"
        }
    });
    let folder = with_texts(&texts(60));
    folder.write("rules.txt", "A late order is a complaint.\n");
    let options = "--labels other,شكوى --guidelines rules.txt --no-cache -o mine.mashair";
    run(
        &folder,
        &server,
        &format!("train texts.csv --teacher llm:big {options}"),
    )
    .ok();
    assert!(
        server.received()[0]
            .body
            .contains("A late order is a complaint.")
    );
    let student = Classifier::load(folder.path("mine.mashair")).unwrap();
    assert_eq!(student.predict(&texts(100)[99]).label(), Some("شكوى"));
    assert!(!folder.path("cache").exists());
    folder
        .run("predict texts.csv --guidelines rules.txt")
        .fails_with(&["chat model"]);
}

#[test]
fn nothing_is_sent_past_the_budget_or_without_an_address() {
    let (server, folder) = (teacher(), with_texts(&texts(10_005)));
    folder
        .run("predict texts.csv --model llm:big")
        .fails_with(&["--llm-url"]);
    for job in ["predict -o out.csv", "satisfaction"] {
        run(
            &folder,
            &server,
            &format!("{job} texts.csv --model llm:big"),
        )
        .fails_with(&["--budget 10005"]);
        run(
            &folder,
            &server,
            &format!("{job} texts.csv --second-opinion llm:big"),
        )
        .fails_with(&["--budget 2001"]);
    }
    assert!(server.received().is_empty() && !folder.path("out.csv").exists());
}

#[test]
fn a_second_opinion_gets_the_least_sure_of_the_whole_file_and_invents_no_confidence() {
    let sure = (0..9_000).map(|row| format!("خدمة ممتازة ورائعة جدا شكرا لكم {row}"));
    let unsure = (0..30).map(|row| format!("حلو سيء {row} {}", WORDS[0].0));
    let (server, folder) = (teacher(), with_texts(&Vec::from_iter(sure.chain(unsure))));
    let line =
        "predict texts.csv --second-opinion llm:big --budget 30 --json --explain --probabilities";
    let rows = run(&folder, &server, line).json_lines();
    assert!(
        rows[..9_000]
            .iter()
            .all(|row| row["answered_by"] == "builtin" && row["confidence"].is_number())
    );
    for row in &rows[9_000..] {
        assert!(
            row["answered_by"] == "llm:big" && row["label"] == "negative",
            "{row}"
        );
        assert!(
            ["confidence", "p_negative", "explanation"]
                .iter()
                .all(|key| row[key].is_null())
        );
    }
    assert_eq!(sent(&server).len(), 30);

    let line = format!(
        "predict --json --second-opinion llm:big --ask-below 1 --llm-url {}",
        server.address
    );
    assert_eq!(
        folder.pipe(&line, &texts(3)[2]).json_lines()[0]["label"],
        "positive"
    );
}

#[test]
fn evaluation_gives_each_share_and_asks_about_a_row_once() {
    let corpus = Corpus::read("sample").unwrap();
    let server = labelling(move |text| {
        let row = corpus
            .texts()
            .position(|own| own.trim() == text)
            .unwrap_or(0);
        corpus.classes()[corpus.labels()[row] as usize].clone()
    });
    let line = "evaluate sample --recipe nb --folds 2 --second-opinion llm:big --share 0.2 --json";
    let comparison = run(&Folder::new(), &server, line).json();
    let results = comparison["results"].as_array().unwrap();
    assert_eq!(results[4]["recipe"], "nb + 20% llm:big");
    assert!(results.is_sorted_by(|a, b| a["accuracy"].as_f64() < b["accuracy"].as_f64()));
    assert_eq!(sent(&server).len(), 84);
}

#[test]
fn an_invalid_answer_leaves_one_row_and_a_failed_server_fails_the_command() {
    let folder = with_texts(&[texts(2), vec!["بلا كلمة".into(), "https://t.co/x".into()]].concat());
    let line = "predict texts.csv --model llm:big --json --no-cache";
    let rows = run(&folder, &teacher(), line).json_lines();
    let outcomes = Vec::from_iter(rows.iter().map(|row| row["outcome"].as_str().unwrap()));
    assert_eq!(
        outcomes,
        ["labelled", "labelled", "unanswered", "no-usable-text"]
    );

    let down = run(
        &folder,
        &Server::start(|_, _| answer(503, &["Retry-After: 0"], "")),
        line,
    );
    assert_eq!(down.stdout.matches("\"failed\"").count(), 3);
    down.fails_with(&["503"]);
    run(&folder, &Server::start(|_, _| answer(401, &[], "")), line).fails_with(&["OPENAI_API_KEY"]);
}

#[test]
fn people_get_distinct_rows_or_each_groups_share() {
    let folder = Folder::new();
    let row = |(row, text): (usize, &String)| {
        format!("{text},{}\n", if row % 4 == 0 { "Nour" } else { "Sama" })
    };
    let rows: String = texts(10)
        .iter()
        .cycle()
        .take(200)
        .enumerate()
        .map(row)
        .collect();
    folder.write("texts.csv", format!("text,company\n{rows}"));
    let chosen = |options: &str| {
        folder
            .run(&format!(
                "annotate texts.csv -o raters.xlsx --choose 40 {options}"
            ))
            .ok();
        mashair::Table::read(folder.path("raters.xlsx"), &Default::default()).unwrap()
    };
    assert_eq!([chosen("").len(), chosen("--random").len()], [10, 40]);
    let by_group = chosen("--by company");
    let companies = by_group.cells(by_group.column("company").unwrap());
    assert_eq!(companies.filter(|&company| company == "Nour").count(), 10);
}

#[test]
fn a_chat_model_teaches_topics() {
    let topics = [
        vec!["app:negative"],
        vec![],
        vec!["app:positive", "price:positive"],
    ];
    let server = labelling(move |text| {
        let word = WORDS.iter().position(|(word, _)| text.contains(word));
        topics[word.unwrap()].clone()
    });
    let folder = with_texts(&texts(150));
    let line = "train texts.csv --topics --teacher llm:big --budget 120 --teacher-labels taught.csv -o mine.mashair";
    assert!(
        run(&folder, &server, line)
            .ok()
            .stdout
            .contains("agreement with the teacher: 100.0%")
    );
    assert!(server.received()[0].body.contains("cash machines") && sent(&server).len() == 120);
    let student = Classifier::load(folder.path("mine.mashair")).unwrap();
    let found = student.topics().unwrap().find_batch(&texts(303)[300..]);
    let names = found
        .iter()
        .map(|opinions| opinions.iter().map(|one| &*one.topic).collect());
    assert_eq!(names.collect::<Vec<String>>(), ["app", "", "appprice"]);
    folder
        .run("train taught.csv --topics -o again.mashair")
        .ok();
}

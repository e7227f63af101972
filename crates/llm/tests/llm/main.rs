//! A chat model against loopback endpoints.

mod faults;

use std::fs;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use mashair_llm::mock::{labelling, sent, settings};
use mashair_llm::{Cache, Chat, Choice, Error, Event, Question, Settings};
use serde_json::Value;

fn chat(settings: &Settings) -> Chat {
    Chat::new("model", Question::one_of(["even", "odd"]), settings).unwrap()
}

fn numbered(rows: usize) -> Vec<String> {
    (0..rows).map(|row| format!("نص {row}")).collect()
}

fn parity(text: &str) -> &'static str {
    if text.ends_with(['1', '3', '5', '7', '9']) {
        "odd"
    } else {
        "even"
    }
}

fn parities(rows: usize) -> Vec<Option<Choice>> {
    (0..rows).map(|row| Some(vec![row % 2])).collect()
}

#[test]
fn the_request_follows_the_protocol_and_holds_no_personal_data() {
    let server = labelling(parity);
    let mut settings = settings(&server);
    (settings.key, settings.guidelines) = (Some("secret\n".into()), "Zero is even.".into());
    let text = "@noura \"}] 0501234567 noura@example.com SA0380000000608010167519";
    assert_eq!(
        chat(&settings).ask(&[text]).into_result().unwrap(),
        parities(1)
    );

    let request = &server.received()[0];
    assert_eq!(request.line(), "POST /v1/chat/completions HTTP/1.1");
    assert_eq!(request.header("authorization"), Some("Bearer secret"));
    for private in ["noura", "1234567", "608010167519", "secret"] {
        assert!(!request.body.contains(private), "{}", request.body);
    }
    let body: Value = serde_json::from_str(&request.body).unwrap();
    assert!(
        body["messages"][0]["content"]
            .as_str()
            .unwrap()
            .contains("Zero is even.")
    );
    let entry = &body["response_format"]["json_schema"]["schema"]["properties"]["labels"]["items"];
    assert_eq!(entry["properties"]["label"]["enum"][1], "odd");
    assert!(!format!("{settings:?}{:?}", chat(&settings)).contains("secret"));
}

#[test]
fn there_is_no_default_address() {
    let chat = Chat::new("model", Question::one_of(["a", "b"]), &Settings::default());
    assert!(matches!(chat, Err(Error::NoAddress)));
}

#[test]
fn the_budget_counts_new_texts_and_is_checked_before_any_is_sent() {
    let server = labelling(parity);
    let mut settings = settings(&server);
    settings.budget = 50;
    let chat = chat(&settings);
    let twice = [numbered(50), numbered(50)].concat();
    let refused = chat.ask(&numbered(51)).failure;
    assert!(matches!(
        refused,
        Some(Error::OverBudget {
            rows: 51,
            budget: 50
        })
    ));
    assert!(server.received().is_empty());
    assert_eq!(chat.ask(&twice).into_result().unwrap(), parities(100));
    assert!(chat.ask(&["آخر"]).failure.is_some());
    let usage = chat.usage();
    assert_eq!((sent(&server).len(), usage.rows), (50, 50));
    assert_eq!((usage.prompt_tokens, usage.completion_tokens), (300, 30));
}

#[test]
fn a_stopped_run_resumes_from_a_cache_that_holds_no_text() {
    let (server, folder) = (labelling(parity), tempfile::tempdir().unwrap());
    let (mut settings, cache) = (settings(&server), Cache::at(folder.path()));
    (settings.cache, settings.requests_at_once) = (Some(cache.clone()), 1);
    let announced = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&announced);
    settings.watcher = Some(Arc::new(move |event| match event {
        Event::Sending { rows, cached, .. } => {
            log.lock().unwrap().push((rows, cached));
            ControlFlow::Continue(())
        }
        Event::Working(usage) if usage.rows == 40 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    }));
    assert!(matches!(
        chat(&settings).ask(&numbered(70)).failure,
        Some(Error::Cancelled)
    ));

    let file = fs::read_dir(folder.path())
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let kept = fs::read_to_string(&file).unwrap();
    assert!(
        kept.chars()
            .all(|c| c.is_ascii_hexdigit() || " []\n".contains(c))
    );
    fs::write(&file, &kept[..kept.len() - 1]).unwrap();
    assert_eq!(
        chat(&settings).ask(&numbered(70)).into_result().unwrap(),
        parities(70)
    );
    assert_eq!(sent(&server).len(), 71);

    settings.guidelines = "Another prompt.".into();
    chat(&settings).ask(&numbered(1));
    assert_eq!(*announced.lock().unwrap(), [(70, 0), (31, 39), (1, 0)]);
    assert_eq!(cache.answers().unwrap(), 71);
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    cache.clear().unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_text_may_have_any_number_of_topics() {
    let server = labelling(|text| {
        Vec::from_iter(
            text.split_whitespace()
                .filter(|word| word.contains(':'))
                .map(String::from),
        )
    });
    let chat = Chat::new(
        "model",
        Question::topics(&["app", "price"]),
        &settings(&server),
    )
    .unwrap();
    let answers = chat.ask(&["price:positive app:negative", "none", "food:negative"]);
    assert_eq!(
        answers.into_result().unwrap(),
        [Some(vec![5, 0]), Some(vec![]), None]
    );
}

#[test]
#[ignore = "needs a real server at LLAMA_SERVER_URL, as .ci/llama-server starts one"]
fn llama_server_follows_the_schema_and_its_errors_are_understood() {
    let mut settings = Settings::default();
    settings.url = Some(std::env::var("LLAMA_SERVER_URL").unwrap());
    settings.cache = None;
    let ask = |settings: &Settings, question, texts: &[&str]| {
        let chat = Chat::new("smollm2", question, settings).unwrap();
        (chat.ask(texts).into_result(), chat.usage())
    };
    let polarity = || Question::one_of(["negative", "positive"]);
    assert!(matches!(
        ask(&settings, polarity(), &["good"]).0,
        Err(Error::Unauthorized { .. })
    ));

    settings.key = Some("loopback".into());
    let past_the_context = "ضظغ ".repeat(900);
    let (choices, usage) = ask(
        &settings,
        polarity(),
        &["الخدمة ممتازة", "I hate it", &past_the_context],
    );
    let answered: Vec<bool> = choices.unwrap().iter().map(Option::is_some).collect();
    assert_eq!(answered, [true, true, false]);
    assert!(usage.prompt_tokens > 100 && usage.completion_tokens > 10);
    assert!(
        ask(
            &settings,
            Question::topics(&["app", "price"]),
            &["Slow app"]
        )
        .0
        .unwrap()[0]
            .is_some()
    );
}

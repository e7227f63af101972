//! A loopback endpoint's answer: a status and its body, or else the content of a completion.
#![cfg_attr(feature = "libfuzzer", no_main)]

use std::sync::{LazyLock, Mutex};

use mashair_llm::mock::{Server, answer, completion, settings};
use mashair_llm::{Chat, Question};

static ANSWER: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static SERVER: LazyLock<Server> =
    LazyLock::new(|| Server::start(|_, _| ANSWER.lock().unwrap().clone()));

fn check(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let status = text.get(..3).and_then(|status| status.parse().ok());
    *ANSWER.lock().unwrap() = match status {
        Some(status) => answer(status, &[], &data[3..]),
        None => completion(&text, "stop"),
    };
    let question = match text.contains("app:") {
        true => Question::topics(&["app", "price"]),
        false => Question::one_of(["positive", "negative"]),
    };
    let labels = question.labels().len();
    let chat = Chat::new("model", question, &settings(&SERVER)).unwrap();
    let answers = chat.ask(&["حلو", "زفت"]);
    assert_eq!(answers.choices.len(), 2);
    assert!(
        answers
            .choices
            .iter()
            .flatten()
            .flatten()
            .all(|&label| label < labels)
    );
    let message = answers.failure.map(|error| error.to_string());
    assert!(!message.unwrap_or_default().contains(char::is_control));
}

mashair_fuzz::target!(check);

//! Servers and models that misbehave.

use mashair_llm::mock::{Server, answer, completion, labelled, texts};

use crate::*;

#[test]
fn busy_servers_short_contexts_and_fussy_models_cost_no_row() {
    let server = Server::start(|number, request| match (number, texts(request).len()) {
        (0, _) => answer(
            429,
            &["Retry-After: 0"],
            r#"{"error": {"code": "rate_limit_exceeded"}}"#,
        ),
        (1, _) => answer(503, &[], r#"{"error": {"message": "Loading model"}}"#),
        _ if request.body.contains("temperature") => {
            answer(400, &[], r#"{"error": {"param": "temperature"}}"#)
        }
        (_, 11..) => answer(
            400,
            &[],
            r#"{"error": {"type": "exceed_context_size_error"}}"#,
        ),
        (_, 6..) => completion(r#"{"labels": [{"id": 0, "label": "odd"}]}"#, "length"),
        _ => labelled(request, parity),
    });
    let answers = chat(&settings(&server)).ask(&numbered(60));
    assert_eq!(answers.into_result().unwrap(), parities(60));
    let sizes = Vec::from_iter(server.received().iter().map(|request| texts(request).len()));
    assert_eq!(sizes[..10], [20, 20, 20, 20, 10, 5, 5, 10, 5, 5]);
}

#[test]
fn a_wrong_key_stops_everything_at_once_and_no_error_shows_a_key() {
    for (status, requests, cause) in [
        (401, 1, "key is missing or wrong"),
        (403, 2, "no [key] here"),
    ] {
        let server =
            Server::start(move |_, _| answer(status, &[], r#"{"error": "no secret here"}"#));
        let mut settings = settings(&server);
        settings.key = Some("secret".into());
        let chat = chat(&settings);
        for _ in 0..2 {
            let error = chat.ask(&numbered(200)).failure.unwrap();
            assert!(error.to_string().contains(cause), "{error}");
            assert!(!format!("{error:?}").contains("secret"));
        }
        assert_eq!(server.received().len(), requests);
    }
}

#[test]
fn an_invalid_answer_is_asked_again_and_then_left_without_a_label() {
    let server = labelling(|text| {
        if text == "نص 7" {
            "prime"
        } else {
            parity(text)
        }
    });
    let chat = chat(&settings(&server));
    let mut expected = parities(30);
    expected[7] = None;
    assert_eq!(chat.ask(&numbered(30)).into_result().unwrap(), expected);
    assert_eq!(
        (
            sent(&server).len(),
            chat.usage().rows,
            chat.usage().unanswered
        ),
        (31, 30, 1)
    );
}

#[test]
fn a_model_that_skips_a_text_and_counts_on_shifts_no_label() {
    let server = Server::start(|_, request| {
        let kept = texts(request)
            .into_iter()
            .filter(|text| text != "نص 2")
            .enumerate();
        let entries =
            kept.map(|(id, text)| serde_json::json!({ "id": id, "label": parity(&text) }));
        completion(
            &format!(r#"{{"labels": {}}}"#, Value::from_iter(entries)),
            "stop",
        )
    });
    let mut expected = parities(9);
    expected[2] = None;
    assert_eq!(
        chat(&settings(&server))
            .ask(&numbered(9))
            .into_result()
            .unwrap(),
        expected
    );
}

#[test]
fn a_useless_model_or_a_web_page_is_not_sent_the_whole_file() {
    for (reply, rows) in [
        (completion("Hello!", "stop"), 40),
        (answer(200, &[], "<html>"), 20),
    ] {
        let server = Server::start(move |_, _| reply.clone());
        assert!(
            chat(&settings(&server))
                .ask(&numbered(500))
                .failure
                .is_some()
        );
        assert_eq!(sent(&server).len(), rows);
    }
}

#[test]
fn a_server_that_goes_down_leaves_the_answers_that_it_gave() {
    let server = Server::start(|number, request| match number {
        0 => labelled(request, parity),
        _ => answer(500, &[], r#"{"message": "out of memory"}"#),
    });
    let answers = chat(&settings(&server)).ask(&numbered(400));
    assert_eq!(answers.choices, [parities(20), vec![None; 380]].concat());
    assert!(
        answers
            .failure
            .unwrap()
            .to_string()
            .contains("out of memory")
    );
    assert!(server.received().len() <= 1 + 4 * 6);
}

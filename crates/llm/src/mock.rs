//! A loopback chat endpoint for tests. It panics on a request that breaks the protocol.

pub use mashair_net::mock::{Received, Server, answer};
use serde_json::{Value, json};

use crate::Settings;

/// The texts in a request, in the order of their ids.
pub fn texts(request: &Received) -> Vec<String> {
    let body: Value = serde_json::from_str(&request.body).expect("the body is JSON");
    let last = body["messages"]
        .as_array()
        .and_then(|all| all.last()?["content"].as_str());
    let rows: Vec<Value> = serde_json::from_str(last.expect("a message")).expect("an array");
    let text = |(id, row): (usize, &Value)| {
        assert_eq!(row["id"], id);
        row["text"].as_str().expect("a text").to_owned()
    };
    rows.iter().enumerate().map(text).collect()
}

/// The texts in all of a server's requests.
pub fn sent(server: &Server) -> Vec<String> {
    server.received().iter().flat_map(texts).collect()
}

/// A completion that cost 100 tokens to read and 10 to write.
pub fn completion(content: &str, finish_reason: &str) -> Vec<u8> {
    let body = json!({
        "choices": [{ "message": { "role": "assistant", "content": content }, "finish_reason": finish_reason }],
        "usage": { "prompt_tokens": 100, "completion_tokens": 10 },
    });
    answer(200, &[], body.to_string())
}

/// The completion that gives each text of `request` its `label`.
pub fn labelled<L: Into<Value>>(request: &Received, label: impl Fn(&str) -> L) -> Vec<u8> {
    let entry = |(id, text): (usize, &String)| json!({ "id": id, "label": label(text).into() });
    let labels = Value::from_iter(texts(request).iter().enumerate().map(entry));
    completion(&json!({ "labels": labels }).to_string(), "stop")
}

/// A server that gives each text its `label`.
pub fn labelling<L: Into<Value>>(label: impl Fn(&str) -> L + Send + Sync + 'static) -> Server {
    Server::start(move |_, request| labelled(request, &label))
}

/// Settings that reach `server`, with no cache and no pauses.
pub fn settings(server: &Server) -> Settings {
    Settings {
        url: Some(format!("{}/v1", server.address)),
        cache: None,
        first_pause: std::time::Duration::ZERO,
        ..Settings::default()
    }
}

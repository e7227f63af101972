//! What follows `hf:` and `llm:`, and an endpoint's address. Nothing is sent.
#![cfg_attr(feature = "libfuzzer", no_main)]

use mashair_encoder::{Error, Hub};
use mashair_net::Request;
use mashair_pipeline::{Classifier, ModelOptions};

fn check(data: &[u8]) {
    let name = &*String::from_utf8_lossy(data);
    let hub = Hub::from_variables(|variable| match variable {
        "HF_HUB_OFFLINE" => Some("1".into()),
        "HF_HOME" => Some(env!("CARGO_MANIFEST_DIR").into()),
        _ => None,
    });
    if !matches!(hub.find(name), Err(Error::HubName(_))) {
        let mut parts = name.split(['/', '@']);
        assert!(parts.all(|part| !["", ".", ".."].contains(&part)) && !name.contains('\\'));
    }

    let mut options = ModelOptions::default();
    (options.chat.url, options.chat.key, options.chat.cache) = (Some(name.into()), None, None);
    let model = Classifier::open(format!("llm:{name}"), &options);
    assert_eq!(
        model.is_ok_and(|model| model.is_remote()),
        !name.trim().is_empty()
    );

    let shown = Request::get(format!("http://user:\u{1}@{name}?key=\u{1}")).shown_address();
    assert!(
        name.contains('\u{1}') || !shown.contains('\u{1}'),
        "{shown}"
    );
}

mashair_fuzz::target!(check);

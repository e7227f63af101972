//! Every table in text: delimited, JSON, ARFF, chats and opinions. The first line may be
//! `ReadOptions` as JSON.
#![cfg_attr(feature = "libfuzzer", no_main)]

use mashair_corpus::ReadOptions;

fn check(data: &[u8]) {
    let first = data.split_inclusive(|&byte| byte == b'\n').next();
    let first = first.unwrap_or_default();
    match serde_json::from_slice(first) {
        Ok(options) => mashair_fuzz::check_file(&data[first.len()..], &options),
        Err(_) => mashair_fuzz::check_file(data, &ReadOptions::default()),
    }
}

mashair_fuzz::target!(check);

//! A label map on the first line, then cells of labels or of topics.
#![cfg_attr(feature = "libfuzzer", no_main)]

use mashair_corpus::{LabelMap, Labels};
use mashair_pipeline::TopicRows;

fn check(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let (rules, cells) = text.split_once('\n').unwrap_or((&text, ""));
    let map: LabelMap = rules.parse().unwrap_or_default();
    if let Ok(labels) = Labels::read(cells.lines(), &map) {
        assert_eq!(labels.names().len(), cells.lines().count());
        assert!(labels.names().flatten().all(|name| !name.is_empty()));
    }
    if let Ok(rows) = TopicRows::from_pairs(cells.lines().map(|cell| ("نص", cell))) {
        assert_eq!(rows.len(), cells.lines().count());
    }
}

mashair_fuzz::target!(check);

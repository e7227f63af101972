//! What `data/layouts.toml` says of known tools' files, applied to a source's columns.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::row::Kind;
use crate::{Row, json};

pub(super) static KNOWN: LazyLock<Layouts> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/layouts.toml")).expect("the tests parse the layouts")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Layouts {
    pub(super) texts: Vec<Vec<String>>,
    pub(super) labels: Vec<Vec<String>>,
    pub(super) weak_labels: Vec<Vec<String>>,
    pub(super) not_texts: Vec<String>,
    pub(super) chat_placeholders: Vec<String>,
    pub(super) chat_attachments: Vec<String>,
    pub(super) chat_suffixes: Vec<String>,
    tools: BTreeMap<String, BTreeMap<Key, Vec<String>>>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub(super) enum Key {
    Rows,
    Script,
    Texts,
    Escaped,
}

/// What any tool has under `key`.
pub(super) fn known(key: Key) -> impl Iterator<Item = &'static str> {
    let lists = KNOWN.tools.values().filter_map(move |tool| tool.get(&key));
    lists.flatten().map(String::as_str)
}

/// Gives each row of an export its fullest text.
pub(super) struct FullText {
    column: usize,
    /// The other paths that may hold the text, each with its column if it has one.
    others: Vec<(String, Option<usize>)>,
    is_escaped: bool,
    /// Whether a row may have fields that are no column.
    is_live: bool,
}

impl FullText {
    /// A column that the user chose `is_given`, and takes nothing from another.
    pub(super) fn new(columns: &[String], column: usize, is_given: bool, is_live: bool) -> Self {
        let position = |path: &str| columns.iter().position(|name| name == path);
        // The path of the post that has the text, such as `data.`, and the field's own name.
        let name = &columns[column];
        let (post, field) = name.split_at(name.rfind('.').map_or(0, |dot| dot + 1));
        let is_post = !is_given && known(Key::Texts).any(|text| text == field);
        let others = known(Key::Texts).filter(|&text| is_post && text != field);
        let others = others.map(|text| format!("{post}{text}"));
        Self {
            others: others.map(|path| (path.clone(), position(&path))).collect(),
            is_escaped: known(Key::Escaped).any(|sign| position(sign).is_some()),
            column,
            is_live,
        }
    }

    pub(super) fn apply(&self, row: &mut Row) {
        let mut fullest = None;
        let own = row.cell(self.column);
        let mut offer = |text: &str| {
            if text.len() > fullest.as_deref().unwrap_or(own).len() {
                fullest = Some(text.to_owned());
            }
        };
        for column in self.others.iter().filter_map(|other| other.1) {
            offer(row.cell(column));
        }
        let mut text_fields = row.json.matches("text\"");
        if self.is_live && text_fields.nth(usize::from(!own.is_empty())).is_some() {
            let _ = json::leaves(&row.json, &mut String::new(), &mut |path, value| {
                if self.others.iter().any(|other| other.0 == path) {
                    offer(&json::cell(value).0);
                }
            });
        }
        if self.is_escaped && row.json.is_empty() {
            fullest = Some(fullest.as_deref().unwrap_or(own).replace("\\n", "\n"));
        }
        if let Some(text) = fullest.filter(|text| text != own) {
            row.cells.replace(self.column, (&text, Kind::Text));
        }
    }
}

//! The user's own names for labels.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use arabic_text::spelling::trim;
use mashair_core::terminal::quote;
use serde::{Deserialize, Serialize};

use super::key;
use crate::{Error, Result};

/// Labels to rename. A label renamed to nothing counts as missing.
///
/// ```
/// let ratings: mashair_corpus::LabelMap = "1,2=negative; 3=; 4,5=positive".parse()?;
/// assert_eq!(ratings.get("2.0"), Some("negative"));
/// # Ok::<(), mashair_corpus::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, String>")]
pub struct LabelMap(BTreeMap<String, String>);

impl LabelMap {
    /// Renames `from`, however it is spelled, to `to`.
    pub fn insert(&mut self, from: &str, to: &str) {
        self.0.insert(key(from), trim(to).to_owned());
    }

    /// Adds rules such as `neural=neutral` or `1,2=negative`, separated by semicolons or commas.
    pub fn add_rules(&mut self, rules: &str) -> Result<()> {
        let problem = format!(
            "write the label mapping {} as OLD=NEW or 1,2=NEW",
            quote(rules)
        );
        let mut sources = Vec::new();
        let parts = rules.split([',', ';', '،', '؛']);
        for part in parts.filter(|part| !trim(part).is_empty()) {
            let Some((from, to)) = part.split_once('=') else {
                sources.push(part);
                continue;
            };
            if trim(from).is_empty() || to.contains('=') {
                return Err(Error::InvalidOption(problem));
            }
            for from in sources.drain(..).chain([from]) {
                self.insert(from, to);
            }
        }
        match sources.is_empty() {
            true => Ok(()),
            false => Err(Error::InvalidOption(problem)),
        }
    }

    /// The new name of `label`, if it has one.
    pub fn get(&self, label: &str) -> Option<&str> {
        self.0.get(&key(label)).map(String::as_str)
    }

    /// Whether there are no rules.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the rules of `defaults` for labels that have none here.
    pub(crate) fn fall_back_on(&mut self, defaults: &Self) {
        for (from, to) in &defaults.0 {
            let renamed = self.get(to).filter(|_| !to.is_empty());
            let to = renamed.unwrap_or(to).to_owned();
            self.0.entry(from.clone()).or_insert(to);
        }
    }
}

impl From<BTreeMap<String, String>> for LabelMap {
    fn from(rules: BTreeMap<String, String>) -> Self {
        let mut map = Self::default();
        rules.iter().for_each(|(from, to)| map.insert(from, to));
        map
    }
}

impl FromStr for LabelMap {
    type Err = Error;

    fn from_str(rules: &str) -> Result<Self> {
        let mut map = Self::default();
        map.add_rules(rules).map(|()| map)
    }
}

/// The rules, as [`LabelMap::add_rules`] takes them.
impl fmt::Display for LabelMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules = self.0.iter().map(|(from, to)| format!("{from}={to}"));
        f.write_str(&Vec::from_iter(rules).join(";"))
    }
}

//! The many spellings of a label.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::spelling::{fold, letters, trim};
use crate::terminal::quote;
use crate::{Error, Note, Place, Result, limits};

const POSITIVE: &str = "positive";
const NEGATIVE: &str = "negative";
const NEUTRAL: &str = "neutral";

const SPELLINGS: [(&str, &str); 5] = [
    (
        POSITIVE,
        "positive,pos,positif,إيجابي,إيجابية,إيجاب,موجب,موجبة",
    ),
    (
        NEGATIVE,
        "negative,neg,negatif,négatif,سلبي,سلبية,سلب,سالب,سالبة",
    ),
    (
        NEUTRAL,
        "neutral,neu,neut,neutre,محايد,محايدة,حيادي,حيادية,حياد",
    ),
    (
        "strongly positive",
        "strongly positive,strong positive,very positive,strongly pos,strong pos,very pos,\
         إيجابي جدا,إيجابية جدا,إيجابي بشدة,إيجابي بقوة,إيجابي قوي",
    ),
    (
        "strongly negative",
        "strongly negative,strong negative,very negative,strongly neg,strong neg,very neg,\
         سلبي جدا,سلبية جدا,سلبي بشدة,سلبي بقوة,سلبي قوي",
    ),
];

/// What spreadsheets, pandas, R and Weka write for a missing value.
const MISSING: [&str; 15] = [
    "", "?", "-", "—", "na", "n/a", "<na>", "nan", "null", "#n/a", "#div/0!", "#value!", "#ref!",
    "#name?", "#num!",
];

/// The polarity that `cell` spells in words.
pub(crate) fn polarity(cell: &str) -> Option<&'static str> {
    static WORDS: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let each = |(name, words): (&'static str, &'static str)| {
            words.split(',').map(move |word| (letters(word), name))
        };
        SPELLINGS.into_iter().flat_map(each).collect()
    });
    let cell = trim(cell);
    // `neg-` and `pos++` may be grades of their own.
    if cell.len() > 64 || cell.contains('+') || cell.ends_with('-') {
        return None;
    }
    WORDS
        .get(&letters(cell.strip_prefix("__label__").unwrap_or(cell)))
        .copied()
}

/// The name that a label cell reads as, or `None` when the label is missing.
///
/// English and Arabic spellings of the polarities become `positive`, `negative`, `neutral`,
/// `strongly positive` and `strongly negative`. Numbers take their shortest form. Anything else is
/// only trimmed. Whether `0` is a polarity depends on its whole column: see [`Labels::read`].
///
/// ```
/// use mashair_corpus::normalize_label;
///
/// assert_eq!(normalize_label(" POS ").as_deref(), Some("positive"));
/// assert_eq!(normalize_label("سلبية").as_deref(), Some("negative"));
/// assert_eq!(normalize_label("4.0").as_deref(), Some("4"));
/// assert_eq!(normalize_label("N/A"), None);
/// ```
pub fn normalize_label(cell: &str) -> Option<String> {
    let folded = fold(cell);
    if MISSING.contains(&folded.as_str()) {
        return None;
    }
    let name = polarity(cell)
        .map(str::to_owned)
        .or_else(|| number(&folded));
    Some(name.unwrap_or_else(|| trim(cell).to_owned()))
}

fn number(folded: &str) -> Option<String> {
    // Accounting formats show -1 as (1), and right-to-left typing leaves it as 1-.
    let bracketed = folded
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let (sign, digits) = bracketed
        .or(folded.strip_suffix('-'))
        .map_or((1.0, folded), |digits| (-1.0, digits));
    let plain = digits.len() <= 24 && digits.bytes().all(|b| b"+-.,e0123456789".contains(&b));
    let value = plain.then(|| digits.replace(',', ".").parse::<f64>().ok())??;
    let value = sign * Some(value).filter(|value| value.abs() < 1e15)?;
    // Adding zero turns -0 into 0.
    Some((value + 0.0).to_string())
}

/// Equal for all spellings of one label.
pub(crate) fn key(label: &str) -> String {
    let mut key = fold(&normalize_label(label).unwrap_or_default());
    if key.len() > 1 && key.ends_with('.') {
        key.pop();
    }
    key
}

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
        let invalid = || {
            let rules = quote(rules);
            Error::InvalidOption(format!(
                "write the label mapping {rules} as OLD=NEW or 1,2=NEW"
            ))
        };
        let mut sources = Vec::new();
        for part in rules
            .split([',', ';', '،', '؛'])
            .filter(|part| !trim(part).is_empty())
        {
            match part.split_once('=') {
                None => sources.push(part),
                Some((from, to)) if trim(from).is_empty() || to.contains('=') => {
                    return Err(invalid());
                }
                Some((from, to)) => sources
                    .drain(..)
                    .chain([from])
                    .for_each(|from| self.insert(from, to)),
            }
        }
        if sources.is_empty() {
            Ok(())
        } else {
            Err(invalid())
        }
    }

    /// The new name of `label`, if it has one.
    pub fn get(&self, label: &str) -> Option<&str> {
        self.0.get(&key(label)).map(String::as_str)
    }

    /// Adds the rules of `defaults` for labels that have none here.
    pub(crate) fn fall_back_on(&mut self, defaults: &Self) {
        for (from, to) in &defaults.0 {
            let to = self
                .get(to)
                .filter(|_| !to.is_empty())
                .unwrap_or(to)
                .to_owned();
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

/// A column of label cells, read as classes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labels {
    /// Each cell's position in `classes`, or `None` where the label is missing.
    pub ids: Vec<Option<u32>>,
    /// The names of the classes, sorted.
    pub classes: Vec<String>,
    /// What was assumed.
    pub notes: Vec<Note>,
}

impl Labels {
    /// Reads `cells` with [`normalize_label`] and `map`. Chain several raters' columns to give them
    /// the same classes.
    ///
    /// If the only numbers are -1, 0 and 1, they are polarities; with no -1, 0 is negative. Labels
    /// that differ only in case or spacing are one class, named by its commonest spelling.
    pub fn read<'a>(cells: impl IntoIterator<Item = &'a str>, map: &LabelMap) -> Result<Self> {
        Self::read_at(
            &Place::named("the label column"),
            cells,
            map,
            &[],
            limits::LABELS,
        )
    }

    #[doc(hidden)]
    pub fn read_at<'a>(
        place: &Place,
        cells: impl IntoIterator<Item = &'a str>,
        map: &LabelMap,
        known: &[String],
        limit: usize,
    ) -> Result<Self> {
        let too_many =
            || place.too_large("distinct labels (is this the label column?)", limit as u64);
        let mut seen: HashMap<&str, usize> = HashMap::default();
        let mut spellings: Vec<(&str, usize)> = Vec::new();
        let mut rows = Vec::new();
        for cell in cells {
            let id = *seen.entry(cell).or_insert_with(|| {
                spellings.push((cell, 0));
                spellings.len() - 1
            });
            // Room for several spellings of each label.
            if spellings.len() > limit.saturating_mul(8) {
                return Err(too_many());
            }
            spellings[id].1 += 1;
            rows.push(id);
        }

        let mut notes = Vec::new();
        let names = name_spellings(&spellings, map, known, &mut notes);
        let mut classes: Vec<String> = names.iter().flatten().cloned().collect();
        classes.sort_unstable();
        classes.dedup();
        if classes.len() > limit {
            return Err(too_many());
        }
        let others: Vec<_> = classes
            .iter()
            .filter(|name| polarity(name).is_none())
            .cloned()
            .collect();
        if !others.is_empty() && others.len() < classes.len() {
            notes.push(Note::OtherLabels(others));
        }
        let class_of =
            |name: &Option<String>| Some(classes.binary_search(name.as_ref()?).ok()? as u32);
        let ids: Vec<_> = names.iter().map(class_of).collect();
        Ok(Self {
            ids: rows.into_iter().map(|id| ids[id]).collect(),
            classes,
            notes,
        })
    }
}

/// The class name of each distinct cell, given with its count.
fn name_spellings(
    spellings: &[(&str, usize)],
    map: &LabelMap,
    known: &[String],
    notes: &mut Vec<Note>,
) -> Vec<Option<String>> {
    let plain: Vec<_> = spellings
        .iter()
        .map(|(cell, _)| normalize_label(cell))
        .collect();
    let numbers = || plain.iter().flatten().filter(|name| number(name).is_some());
    let known: Vec<String> = known
        .iter()
        .filter_map(|cell| normalize_label(cell))
        .collect();
    let known_numbers = known
        .iter()
        .filter(|name| number(name).is_some() && map.get(name).is_none());
    let polar =
        (numbers().chain(known_numbers)).all(|name| matches!(name.as_str(), "-1" | "0" | "1"));
    let knows = |name: &str| known.iter().any(|known| known == name);
    let signed = numbers().any(|name| name == "-1") || knows("-1") && knows("0");
    let mut assumed = false;
    let mut rename = |name: &String| {
        if let Some(mapped) = map.get(name) {
            return normalize_label(mapped);
        }
        let word = match name.as_str() {
            "1" if polar => POSITIVE,
            "0" if polar && signed => NEUTRAL,
            "0" | "-1" if polar => NEGATIVE,
            _ => return Some(name.clone()),
        };
        assumed |= !signed;
        normalize_label(map.get(word).unwrap_or(word))
    };
    let names: Vec<_> = plain.iter().map(|name| rename(name.as_ref()?)).collect();
    if assumed {
        notes.push(Note::ZeroOneLabels);
    }

    let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
    for (name, (_, count)) in names.iter().zip(spellings) {
        if let Some(name) = name {
            *counts.entry(name).or_default() += count;
        }
    }
    let mut commonest: HashMap<String, (usize, &String)> = HashMap::default();
    for (name, count) in counts {
        let best = commonest.entry(key(name)).or_insert((count, name));
        *best = (*best).max((count, name));
    }
    for name in known.iter().rev() {
        commonest.insert(key(name), (0, name));
    }
    names
        .iter()
        .map(|name| Some(commonest[&key(name.as_ref()?)].1.clone()))
        .collect()
}

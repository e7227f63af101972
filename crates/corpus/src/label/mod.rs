//! From cells to classes.

mod map;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
pub use map::LabelMap;
use mashair_core::Interner;
pub(crate) use words::key;
use words::{NEGATIVE, NEUTRAL, POSITIVE, number};
pub use words::{normalize_label, polarity};

use crate::{Error, Note, Place, Result, Role, Table, limits};

/// A column of label cells, read as classes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labels {
    /// Each cell's position in `classes`, or `None` where the label is missing.
    pub ids: Vec<Option<u32>>,
    /// The names of the classes, sorted.
    pub classes: Vec<String>,
    /// What was renamed, and what looks out of place.
    pub notes: Vec<Note>,
}

impl Labels {
    /// Reads `cells` with `map` and then [`normalize_label`]. Chain several raters' columns to give
    /// them the same classes.
    ///
    /// A column of -1, 0 and 1, or of `-`, 0 and `+`, holds polarities. Other codes, such as 0 and 1
    /// alone, stay as they are. Labels that differ only in case or spacing are one class, named by
    /// its commonest spelling.
    pub fn read<'a>(cells: impl IntoIterator<Item = &'a str>, map: &LabelMap) -> Result<Self> {
        let place = Place::named("the label column");
        Self::read_at(&place, cells, map, &[], limits::LABELS)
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
        let mut spellings = Interner::default();
        let rows = Vec::from_iter(cells.into_iter().map(|cell| spellings.intern(cell)));
        let spellings = spellings.words();
        // Room for several spellings of each label.
        if spellings.len() > limit.saturating_mul(8) {
            return Err(too_many());
        }

        let column = spellings.iter().chain(known.iter().map(String::as_str));
        let signs = signs(&Vec::from_iter(column.map(key)), map);
        let mut applied = LabelMap::default();
        let name = |cell: &str| {
            let sign = signs.iter().find(|(sign, _)| *sign == key(cell));
            let meaning = sign.map_or(cell, |(_, word)| word);
            let mapped = map.get(cell).or_else(|| map.get(meaning));
            mapped.inspect(|to| applied.insert(cell, to));
            normalize_label(mapped.unwrap_or(meaning))
        };
        let mut labels = Self::of_names(unify(spellings.iter().map(name).collect(), &rows, known));
        if labels.classes.len() > limit {
            return Err(too_many());
        }
        labels.ids = rows.iter().map(|&id| labels.ids[id as usize]).collect();
        let mapped = (!applied.is_empty()).then_some(Note::Mapped(applied));
        labels.notes.extend(mapped);
        Ok(labels)
    }

    /// Numbers names that are already as they should be.
    pub(crate) fn of_names(names: Vec<Option<String>>) -> Self {
        let classes = Vec::from_iter(BTreeSet::from_iter(names.iter().flatten().cloned()));
        let mut others = classes.clone();
        others.retain(|name| polarity(name).is_none());
        let is_mixed = !others.is_empty() && others.len() < classes.len();
        let id = |name: &Option<String>| Some(classes.binary_search(name.as_ref()?).ok()? as u32);
        Self {
            ids: names.iter().map(id).collect(),
            notes: Vec::from_iter(is_mixed.then_some(Note::OtherLabels(others))),
            classes,
        }
    }

    /// Each cell's class name, or `None` where the label is missing.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Option<&str>> + Clone {
        let name = |&id: &Option<u32>| Some(self.classes.get(id? as usize)?.as_str());
        self.ids.iter().map(name)
    }
}

/// The codes among `keys` that evidently are polarities, because they have opposite signs and `map`
/// does not say otherwise.
fn signs(keys: &[String], map: &LabelMap) -> Vec<(&'static str, &'static str)> {
    let has = |sign: &str| keys.iter().any(|key| key == sign);
    let (minus, plus) = match has("-") && has("+") {
        true => ("-", "+"),
        false => ("-1", "1"),
    };
    let agrees = |sign, word| map.get(sign).is_none_or(|to| key(to).ends_with(word));
    let is_scale = |key: &str| [minus, "0", plus].contains(&key);
    let is_other_code =
        |key: &String| number(key).is_some() && !is_scale(key) && map.get(key).is_none();
    let is_evident = has(minus) && agrees(minus, NEGATIVE) && agrees(plus, POSITIVE);
    match is_evident && !keys.iter().any(is_other_code) {
        true => vec![(minus, NEGATIVE), ("0", NEUTRAL), (plus, POSITIVE)],
        false => Vec::new(),
    }
}

/// Gives each of `names` the spelling that is `known`, or else the commonest among `rows`.
fn unify(names: Vec<Option<String>>, rows: &[u32], known: &[String]) -> Vec<Option<String>> {
    let mut uses = vec![0; names.len()];
    rows.iter().for_each(|&name| uses[name as usize] += 1);
    let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
    for (name, uses) in names.iter().zip(uses) {
        if let Some(name) = name {
            *counts.entry(name).or_default() += uses;
        }
    }
    let mut commonest_last = Vec::from_iter(counts.keys().copied());
    commonest_last.sort_by_key(|name| counts[name]);
    let best = commonest_last.into_iter().chain(known.iter().rev());
    let best: HashMap<_, _> = best.map(|name| (key(name), name)).collect();
    let unified = |name: &Option<String>| Some(best[&key(name.as_ref()?)].clone());
    names.iter().map(unified).collect()
}

impl Table {
    /// The label column read as classes, or `None` when there is no such column.
    ///
    /// Unlike a [`Corpus`](crate::Corpus), this keeps the rows that have no label.
    pub fn labels(&self, map: &LabelMap) -> Result<Option<Labels>> {
        let column = match self.label_column() {
            Err(Error::NoColumn { .. }) => return Ok(None),
            other => other?,
        };
        let mut labels =
            Labels::read_at(self.place(), self.cells(column), map, &[], limits::LABELS)?;
        labels.notes.splice(..0, self.schema.note_on(Role::Label));
        Ok((!labels.classes.is_empty()).then_some(labels))
    }
}

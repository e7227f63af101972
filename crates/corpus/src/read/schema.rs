//! Which column is the text, and which the label.

use std::fmt;
use std::path::PathBuf;
use std::sync::LazyLock;

use arabic_text::spelling::{fold, letters};
use foldhash::HashMap;

use super::layouts::KNOWN;
use super::profile::{Profile, has_arabic};
use crate::names::{find, unnamed};
use crate::table::pick;
use crate::{Error, Note, Place, ReadOptions, Result, Row};

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The text to classify.
    Text,
    /// Its class.
    Label,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Text => "text",
            Self::Label => "label",
        })
    }
}

/// What a usual column name is for, and its rank among those names.
fn usual(name: &str) -> Option<(Role, usize)> {
    static NAMES: LazyLock<HashMap<String, (Role, usize)>> = LazyLock::new(|| {
        let labels = [&KNOWN.labels[..], &KNOWN.weak_labels].concat();
        let mut names = HashMap::default();
        for (role, groups) in [(Role::Text, &KNOWN.texts), (Role::Label, &labels)] {
            for (rank, group) in groups.iter().enumerate() {
                names.extend(group.iter().map(|name| (letters(name), (role, rank))));
            }
        }
        names
    });
    NAMES.get(&letters(name)).copied()
}

pub(super) fn is_known_name(name: &str) -> bool {
    // With a delimiter in it, it is a line that was split on the wrong one.
    !name.contains([',', ';', '\t', '|', ':']) && usual(name).is_some()
}

pub(crate) fn is_name_for(role: Role, name: &str) -> bool {
    usual(name).is_some_and(|(own, _)| own == role)
}

pub(crate) fn unknown_column(place: &Place, name: &str, columns: &[String]) -> Error {
    Error::UnknownColumn {
        place: place.clone(),
        name: name.to_owned(),
        columns: columns.to_vec(),
    }
}

/// A source's columns and their roles, shared by its reader and its tables.
#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub(crate) place: Place,
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) columns: Vec<String>,
    /// For each role, the columns that look the part. The choice is evident when there is one.
    candidates: [Vec<usize>; 2],
    /// For each role, whether the user chose its column.
    is_given: [bool; 2],
}

impl Schema {
    /// The first of `columns` is the text and the second the label, until they are judged.
    pub(crate) fn new(place: Place, inputs: Vec<PathBuf>, columns: Vec<String>) -> Self {
        Self {
            place,
            inputs,
            columns,
            candidates: [vec![0], vec![1]],
            is_given: [true; 2],
        }
    }

    /// Finds the roles that `options` leaves open. The format says that `declared` are labels.
    pub(crate) fn judge(
        &mut self,
        rows: &[Row],
        declared: &[usize],
        options: &ReadOptions,
    ) -> Result<()> {
        let given = |name: &Option<String>| name.as_ref().map(|name| self.column(name)).transpose();
        let (text, label) = (given(&options.text_column)?, given(&options.label_column)?);
        if text.is_some() && text == label {
            let problem = "the text and the label cannot be the same column";
            return Err(Error::InvalidOption(problem.to_owned()));
        }
        let mut judge = Judge {
            names: &self.columns,
            profiles: Profile::of(rows, self.columns.len()),
            taken: Vec::from_iter(label),
        };
        self.is_given = [text.is_some(), label.is_some()];
        self.candidates[Role::Text as usize] = text.map_or_else(|| judge.texts(), |at| vec![at]);
        let text = self.role(Role::Text).ok();
        judge.taken = prediction_columns(judge.names).chain(text).collect();
        let labels = label.map_or_else(|| judge.labels(declared), |at| vec![at]);
        self.candidates[Role::Label as usize] = labels;
        Ok(())
    }

    /// The schema of only `columns`, in that order.
    pub(crate) fn select(&self, columns: &[usize]) -> Self {
        let moved = |old: &usize| columns.iter().position(|column| column == old);
        let all_moved = |old: &Vec<usize>| old.iter().filter_map(moved).collect();
        Self {
            columns: pick(&self.columns, columns),
            candidates: self.candidates.each_ref().map(all_moved),
            ..self.clone()
        }
    }

    pub(crate) fn column(&self, name: &str) -> Result<usize> {
        find(&self.columns, name).ok_or_else(|| unknown_column(&self.place, name, &self.columns))
    }

    pub(crate) fn role(&self, role: Role) -> Result<usize> {
        match &self.candidates[role as usize][..] {
            [column] => Ok(*column),
            [] => Err(Error::NoColumn {
                place: self.place.clone(),
                role,
                columns: self.columns.clone(),
            }),
            several => Err(Error::AmbiguousColumn {
                place: self.place.clone(),
                role,
                candidates: pick(&self.columns, several),
            }),
        }
    }

    /// Says which column was taken, unless the user chose it or there is no other.
    pub(crate) fn note_on(&self, role: Role) -> Option<Note> {
        let name = &self.columns[self.role(role).ok()?];
        let is_guess = !self.is_given[role as usize] && self.columns.len() > 1;
        is_guess.then(|| Note::Column(role, name.clone()))
    }

    pub(super) fn note_on_script(&self, sample: &[Row]) -> Option<Note> {
        let column = self.role(Role::Text).ok()?;
        let lacks_arabic =
            !sample.is_empty() && !sample.iter().any(|row| has_arabic(row.cell(column)));
        lacks_arabic.then(|| Note::NoArabic(self.columns[column].clone()))
    }
}

const JSON_PREDICTION: [&str; 3] = ["label", "confidence", "outcome"];

/// The columns of labels that a model added. They are no one's true labels.
pub(crate) fn prediction_columns(names: &[String]) -> impl Iterator<Item = usize> {
    (0..names.len()).filter(|&column| {
        let is_json_label = names[column..].iter().take(3).eq(JSON_PREDICTION);
        is_json_label || names[column].starts_with("predicted_label")
    })
}

/// Weighs columns by their names, then by their cells.
struct Judge<'a> {
    names: &'a [String],
    profiles: Vec<Profile>,
    /// The columns that cannot have this role.
    taken: Vec<usize>,
}

impl Judge<'_> {
    fn all(&self, test: impl Fn(usize, &Profile) -> bool) -> Vec<usize> {
        (0..self.names.len())
            .filter(|&column| !self.taken.contains(&column) && test(column, &self.profiles[column]))
            .collect()
    }

    /// The columns with the best usual name for `role`, and that name's group. Among dotted paths
    /// the least nested wins, so a tweet's own text beats that of the tweet it quotes.
    fn named(&self, role: Role, test: impl Fn(&Profile) -> bool) -> (Vec<usize>, usize) {
        let rank = |column: usize| {
            let name = self.names[column].trim_end_matches('.');
            let (own, group) = usual(name.rsplit('.').next()?)?;
            (own == role).then(|| (name.matches('.').count(), group))
        };
        let mut columns = self.all(|column, profile| test(profile) && rank(column).is_some());
        let best = columns.iter().filter_map(|&column| rank(column)).min();
        columns.retain(|&column| rank(column) == best);
        (columns, best.map_or(usize::MAX, |(_, group)| group))
    }

    fn texts(&self) -> Vec<usize> {
        let is_text =
            |cells: &Profile| !cells.mostly(cells.numbers + cells.polarities + cells.lists);
        let not_texts = Vec::from_iter(KNOWN.not_texts.iter().map(|word| fold(word)));
        let could_be = |column: usize, cells: &Profile| {
            let name = fold(&self.names[column]);
            let words = Vec::from_iter(name.split(|c: char| !c.is_alphabetic()));
            // A longer name is a survey's question, and `customer opinion` holds sentences.
            let names_things =
                words.len() <= 3 && not_texts.iter().any(|word| words.contains(&&**word));
            let is_nameless = self.names[column] == unnamed(column);
            let repeats = cells.is_categorical() && !(is_nameless && cells.mostly(cells.phrases));
            !is_name_for(Role::Label, &name)
                && (cells.mostly(cells.sentences) || !names_things && !repeats)
        };
        let arabic = |at, cells: &Profile| could_be(at, cells) && cells.mostly(cells.arabic);
        first_found([
            self.named(Role::Text, is_text).0,
            self.all(|_, _| self.names.len() == 1),
            self.all(|at, cells| arabic(at, cells) && !cells.is_categorical()),
            self.all(arabic),
            self.all(|at, cells| could_be(at, cells) && cells.mostly(cells.phrases)),
        ])
    }

    fn labels(&self, declared: &[usize]) -> Vec<usize> {
        let (named, group) = self.named(Role::Label, |_| true);
        let polar =
            self.all(|_, cells| cells.polarities > 0 && cells.polarities * 5 >= cells.filled);
        let strong = self.all(|at, _| group < KNOWN.labels.len() && named.contains(&at));
        let both = |a: &[usize], b: &[usize]| self.all(|at, _| a.contains(&at) && b.contains(&at));
        // A named column of repeated values may be a company or a city, so only nameless ones count.
        let nameless = |column: usize| self.names[column] == unnamed(column);
        first_found([
            both(declared, &polar),
            both(&strong, &polar),
            strong,
            both(declared, declared),
            polar.clone(),
            named.clone(),
            self.all(|column, profile| nameless(column) && profile.is_categorical()),
        ])
    }
}

fn first_found<const N: usize>(tries: [Vec<usize>; N]) -> Vec<usize> {
    let found = tries.into_iter().find(|columns| !columns.is_empty());
    found.unwrap_or_default()
}

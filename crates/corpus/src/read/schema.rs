//! Which column is the text, and which the label.

use std::fmt;
use std::path::PathBuf;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::Records;
use super::profile::{Profile, has_arabic};
use crate::spelling::{find, letters, unnamed};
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

/// Usual column names. An earlier group wins over a later one.
const NAMES: [(Role, &str); 7] = [
    (Role::Text, "full_text"),
    (
        Role::Text,
        "text,texts,tweet,tweets,tweet_text,review,reviews,review_text,sentence,raw_content,\
        نص,النص,تغريدة,التغريدة,التغريدات,نص التغريدة,مراجعة,المراجعة,الجملة",
    ),
    (
        Role::Text,
        "content,body,comment,comments,comment_text,message,feed,feedback,post,document,\
        تعليق,التعليق,التعليقات,المحتوى,الرسالة,المنشور",
    ),
    (Role::Label, "gold,gold_label,final_label,final_annotation"),
    (
        Role::Label,
        "label,labels,sentiment,sentiments,sentiment_label,polarity,class,\
        تصنيف,التصنيف,المشاعر,الشعور,القطبية",
    ),
    (Role::Label, "annotation,target,emotion,الفئة"),
    (Role::Label, "rating,stars,تقييم,التقييم"),
];

/// Groups from here on lose to a column that is full of polarities.
const WEAK_LABEL_NAMES: usize = 5;

fn name_group(name: &str) -> Option<usize> {
    static GROUPS: LazyLock<HashMap<String, usize>> = LazyLock::new(|| {
        let each = |(group, (_, names)): (usize, &(Role, &'static str))| {
            names.split(',').map(move |name| (letters(name), group))
        };
        NAMES.iter().enumerate().flat_map(each).collect()
    });
    GROUPS.get(&letters(name)).copied()
}

pub(super) fn is_known_name(name: &str) -> bool {
    // With a delimiter in it, it is a line that was split on the wrong one.
    !name.contains([',', ';', '\t', '|', ':']) && name_group(name).is_some()
}

pub(super) fn is_name_for(role: Role, name: &str) -> bool {
    name_group(name).is_some_and(|group| NAMES[group].0 == role)
}

#[derive(Clone, Debug)]
enum Choice {
    Given(usize),
    /// The columns that look the part. The choice is evident when there is one.
    Found(Vec<usize>),
}

impl Choice {
    fn column(&self) -> Option<usize> {
        match self {
            Self::Given(column) => Some(*column),
            Self::Found(columns) => columns.first().copied().filter(|_| columns.len() == 1),
        }
    }
}

/// A source's columns and their roles, shared by its reader and its tables.
#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub(crate) place: Place,
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) columns: Vec<String>,
    text: Choice,
    label: Choice,
}

impl Schema {
    pub(crate) fn of_pairs() -> Self {
        Self {
            place: Place::named("the corpus"),
            inputs: Vec::new(),
            columns: vec!["text".to_owned(), "label".to_owned()],
            text: Choice::Given(0),
            label: Choice::Given(1),
        }
    }

    pub(super) fn new(
        place: Place,
        inputs: Vec<PathBuf>,
        records: &dyn Records,
        sample: &[Row],
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut schema = Self {
            place,
            inputs,
            columns: records.columns().to_vec(),
            ..Self::of_pairs()
        };
        let given =
            |name: &Option<String>| name.as_deref().map(|name| schema.column(name)).transpose();
        let (text, label) = (given(&options.text_column)?, given(&options.label_column)?);
        if text.is_some() && text == label {
            return Err(Error::InvalidOption(
                "the text and the label cannot be the same column".to_owned(),
            ));
        }
        let profiles = Profile::of(sample, schema.columns.len());
        let judge = |taken: Option<usize>| Judge {
            names: records.columns(),
            profiles: &profiles,
            taken: taken.into_iter().collect(),
        };
        schema.text = text.map_or_else(|| Choice::Found(judge(label).texts()), Choice::Given);
        let labels = || {
            let mut judge = judge(schema.text.column());
            judge.taken.extend(prediction_columns(records.columns()));
            Choice::Found(judge.labels(records.declared_label()))
        };
        schema.label = label.map_or_else(labels, Choice::Given);
        Ok(schema)
    }

    pub(crate) fn column(&self, name: &str) -> Result<usize> {
        find(&self.columns, name).ok_or_else(|| self.unknown_column(name))
    }

    pub(crate) fn unknown_column(&self, name: &str) -> Error {
        Error::UnknownColumn {
            place: self.place.clone(),
            name: name.to_owned(),
            columns: self.columns.clone(),
        }
    }

    fn choice(&self, role: Role) -> &Choice {
        match role {
            Role::Text => &self.text,
            Role::Label => &self.label,
        }
    }

    pub(crate) fn role(&self, role: Role) -> Result<usize> {
        self.choice(role).column().ok_or_else(|| {
            let place = self.place.clone();
            match self.choice(role) {
                Choice::Found(columns) if !columns.is_empty() => {
                    let candidates = columns
                        .iter()
                        .map(|&column| self.columns[column].clone())
                        .collect();
                    Error::AmbiguousColumn {
                        place,
                        role,
                        candidates,
                    }
                }
                _ => Error::NoColumn {
                    place,
                    role,
                    columns: self.columns.clone(),
                },
            }
        })
    }

    /// Says which column was taken, unless the user chose it or there is no other.
    pub(crate) fn note_on(&self, role: Role) -> Option<Note> {
        let choice = self.choice(role);
        let column = choice
            .column()
            .filter(|_| matches!(choice, Choice::Found(_)) && self.columns.len() > 1)?;
        Some(Note::Column(role, self.columns[column].clone()))
    }

    pub(super) fn note_on_script(&self, sample: &[Row]) -> Option<Note> {
        let column = self.text.column()?;
        let lacks_arabic =
            !sample.is_empty() && !sample.iter().any(|row| has_arabic(row.cell(column)));
        lacks_arabic.then(|| Note::NoArabic(self.columns[column].clone()))
    }
}

/// The columns of labels that a model added. They are no one's true labels.
pub(crate) fn prediction_columns(names: &[String]) -> impl Iterator<Item = usize> {
    (0..names.len()).filter(|&column| {
        let is_json_label = names[column..]
            .iter()
            .take(3)
            .eq(["label", "confidence", "outcome"]);
        is_json_label || names[column].starts_with("predicted_label")
    })
}

/// Weighs columns by their names, then by their cells.
struct Judge<'a> {
    names: &'a [String],
    profiles: &'a [Profile],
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
            let group = name_group(name.rsplit('.').next()?)?;
            (NAMES[group].0 == role).then(|| (name.matches('.').count(), group))
        };
        let usable = self.all(|_, profile| test(profile));
        let best = usable.iter().filter_map(|&column| rank(column)).min();
        let columns = usable
            .into_iter()
            .filter(|&column| best.is_some() && rank(column) == best);
        (
            columns.collect(),
            best.map_or(usize::MAX, |(_, group)| group),
        )
    }

    fn texts(&self) -> Vec<usize> {
        let (named, _) = self.named(Role::Text, |profile| {
            !profile.mostly(profile.numbers + profile.polarities)
        });
        let not_label = |column: usize| !is_name_for(Role::Label, &self.names[column]);
        let is_prose =
            |profile: &Profile| profile.mostly(profile.phrases) || profile.mostly(profile.arabic);
        first_found([
            named,
            self.all(|_, _| self.names.len() == 1),
            self.all(|column, profile| {
                not_label(column) && profile.mostly(profile.arabic) && !profile.is_categorical()
            }),
            self.all(|column, profile| {
                not_label(column)
                    && profile.mostly(profile.arabic)
                    && profile.mostly(profile.phrases)
            }),
            self.all(|column, profile| not_label(column) && is_prose(profile)),
        ])
    }

    fn labels(&self, declared: Option<usize>) -> Vec<usize> {
        let (named, group) = self.named(Role::Label, |_| true);
        let polar = self
            .all(|_, profile| profile.polarities > 0 && profile.polarities * 5 >= profile.filled);
        let (strong, weak) = if group < WEAK_LABEL_NAMES {
            (named, Vec::new())
        } else {
            (Vec::new(), named)
        };
        // A named column of repeated values may be a company or a city, so only nameless ones count.
        let nameless = |column: usize| self.names[column] == unnamed(column);
        first_found([
            strong
                .iter()
                .copied()
                .filter(|column| polar.contains(column))
                .collect(),
            strong,
            self.all(|column, _| Some(column) == declared),
            polar,
            weak,
            self.all(|column, profile| nameless(column) && profile.is_categorical()),
        ])
    }
}

fn first_found<const N: usize>(tries: [Vec<usize>; N]) -> Vec<usize> {
    tries
        .into_iter()
        .find(|columns| !columns.is_empty())
        .unwrap_or_default()
}

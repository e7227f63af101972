//! From raters' files to their agreement and a gold corpus.
//!
//! ```
//! use mashair_workflow::agreement::{Missing, RatedRows};
//! use mashair_corpus::{LabelMap, ReadOptions, RowReader};
//!
//! let file = "text,first,second\nرائع,pos,إيجابي\nبطيء,neg,NEG\nعادي,pos,neg\n";
//! let table = RowReader::from_reader(file.as_bytes(), "ratings.csv", &ReadOptions::default())?.into_table()?;
//! let rated = RatedRows::from_columns(table, &["first", "second"], &LabelMap::default())?;
//! let summary = rated.summary(Missing::Complete);
//! assert_eq!((summary.gold, summary.disputed), (2, 1));
//! # Ok::<(), mashair_workflow::Error>(())
//! ```

mod join;
mod summary;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use mashair_corpus::{
    Catalogue, LabelMap, Labels, Lines, Place, ReadOptions, RowWriter, Table, Value, limits,
};
pub use mashair_eval::Missing;
use mashair_eval::{Majority, Ratings};
pub use summary::{AgreementSummary, Dispute};

use crate::side::{Side, without_strength};
use crate::{Error, Note, Result, read_rows};

const DISPUTES_SHOWN: usize = 50;

/// The names of a raters' workbook's columns.
pub(crate) mod column {
    pub(crate) const ID: &str = "id";
    pub(crate) const TEXT: &str = "text";
    pub(crate) const LABEL: &str = "label";
    pub(crate) const WORDS: &str = "sentiment words";
    pub(crate) const SERVICE: &str = "service";
    pub(crate) const SARCASM: &str = "sarcasm";
}

/// Rows, each with a label from several raters.
#[derive(Clone, Debug)]
pub struct RatedRows {
    table: Table,
    text_column: Option<usize>,
    /// The name under which the gold label will be found when its file is read.
    gold_column: &'static str,
    /// Row after row, one for each rater.
    labels: Labels,
    ratings: Ratings,
    /// The ratings that were voted on, if they are not the ones given.
    merged: Option<Ratings>,
    votes: Vec<Vote>,
    notes: Vec<Note>,
}

#[derive(Clone, Debug)]
enum Vote {
    Gold(String),
    Disputed(&'static str),
    Unrated,
}

impl RatedRows {
    /// Reads each of several `files` as a rater's copy, or else the `raters` columns of one. A data
    /// set of the catalogue knows its own raters.
    pub fn read(
        files: &[impl AsRef<Path>],
        raters: &[String],
        options: &ReadOptions,
    ) -> Result<Self> {
        if let [file] = files {
            let known = file
                .as_ref()
                .to_str()
                .and_then(|name| Catalogue::builtin().get(name));
            let known = known.filter(|_| raters.is_empty());
            let (table, options) = read_rows(file, options)?;
            return Self::from_columns(
                table,
                known.map_or(raters, |set| &set.layout.raters),
                &options.label_map,
            );
        }
        if !raters.is_empty() {
            return Err(Error::RatersWithCopies);
        }
        let mut options = options.clone();
        options.header.get_or_insert(true);
        let copies = files.iter().map(|file| Table::read(file, &options));
        Self::from_copies(&copies.collect::<Result<Vec<_>, _>>()?, &options.label_map)
    }

    /// Takes each of the `raters` columns as one rater's labels, in any spelling.
    pub fn from_columns(table: Table, raters: &[impl AsRef<str>], map: &LabelMap) -> Result<Self> {
        if raters.is_empty() {
            let (place, columns) = (table.place().clone(), table.columns().to_vec());
            return Err(Error::NoRaters { place, columns });
        }
        let columns = raters
            .iter()
            .map(|name| table.column(name.as_ref()))
            .collect::<Result<Vec<_>, _>>()?;
        let is_rater = |name: &String| {
            columns
                .iter()
                .any(|&column| table.columns()[column] == *name)
        };
        let has_rival = match table.label_column() {
            Ok(_) => true,
            Err(mashair_corpus::Error::AmbiguousColumn { candidates, .. }) => {
                !candidates.iter().all(is_rater)
            }
            Err(_) => false,
        };
        let text_column = table
            .text_column()
            .ok()
            .filter(|column| !columns.contains(column));
        let gold_column = if has_rival {
            "gold_label"
        } else {
            column::LABEL
        };
        let mut rated = Self::new(table, text_column, gold_column, &columns, map)?;
        let table = &rated.table;
        let others = rated.other_ratings(|row, _| table.place().at(table.line(row)));
        rated.notes.extend(others);
        Ok(rated)
    }

    /// Takes each table as one rater's copy of a workbook, and names the rater after its file.
    ///
    /// Rows are matched by their `id` column, so raters may sort or delete them. The same id with
    /// two texts is an error. Sentiment words and services are pooled, and sarcasm is put to a vote.
    pub fn from_copies(copies: &[Table], map: &LabelMap) -> Result<Self> {
        let join::Joined {
            table,
            raters,
            rows,
        } = join::join(copies)?;
        let raters = Vec::from_iter(raters);
        let mut rated = Self::new(table, Some(join::TEXT_COLUMN), column::LABEL, &raters, map)?;
        let others = rated.other_ratings(|row, rater| {
            let (copy, own) = (&copies[rater], rows[row][rater]);
            copy.place().at(own.map_or(0, |own| copy.line(own)))
        });
        rated.notes.extend(others);
        Ok(rated)
    }

    fn new(
        table: Table,
        text_column: Option<usize>,
        gold_column: &'static str,
        raters: &[usize],
        map: &LabelMap,
    ) -> Result<Self> {
        let cells =
            (0..table.len()).flat_map(|row| raters.iter().map(move |&column| (row, column)));
        let cells = cells.map(|(row, column)| table.cell(row, column));
        let labels = Labels::read_at(table.place(), cells, map, &[], limits::LABELS)?;
        let names: Vec<Option<&str>> = labels.names().collect();
        let rater_names = raters.iter().map(|&column| &table.columns()[column]);
        let ratings = Ratings::new(rater_names, names.chunks(raters.len().max(1)));
        let ratings = ratings.map_err(|error| table.place().malformed(error))?;
        if labels.classes.is_empty() {
            return Err(mashair_corpus::Error::Empty {
                place: table.place().clone(),
                what: "ratings",
            }
            .into());
        }
        let notes = Note::of_reading(table.notes().iter().chain(&labels.notes));
        let mut rated = Self {
            table,
            text_column,
            gold_column,
            labels,
            ratings,
            merged: None,
            votes: Vec::new(),
            notes,
        };
        rated.votes = rated.vote(&rated.ratings);
        Ok(rated)
    }

    /// Votes on polarity alone, so that `strongly positive` and `positive` support each other.
    /// The summary then leads with the agreement on these labels.
    #[must_use]
    pub fn vote_on_polarity(mut self) -> Self {
        let merged = self
            .ratings
            .merge(|label| Some(without_strength(label).to_owned()));
        self.votes = self.vote(&merged);
        self.merged = Some(merged).filter(|merged| *merged != self.ratings);
        self
    }

    /// A note for each rater and label that is no polarity, where most ratings are. `place` tells
    /// where a row's rating by a rater is.
    fn other_ratings(&self, place: impl Fn(usize, usize) -> Place) -> Vec<Note> {
        if !self.is_polar() {
            return Vec::new();
        }
        let classes = self.labels.classes.iter().map(String::as_str);
        let sideless = BTreeSet::from_iter(classes.filter(|label| Side::of(label).is_none()));
        let mut others: BTreeMap<(usize, &str), Vec<usize>> = BTreeMap::new();
        for row in 0..self.table.len() {
            for (rater, label) in self.given(row).enumerate() {
                if let Some(label) = label.filter(|label| sideless.contains(label)) {
                    others.entry((rater, label)).or_default().push(row);
                }
            }
        }
        let note = |((rater, label), rows): ((usize, &str), Vec<usize>)| Note::OtherRating {
            place: Place::named(place(rows[0], rater).name),
            rater: self.ratings.raters()[rater].clone(),
            label: label.to_owned(),
            lines: Lines::from_iter(rows.iter().filter_map(|&row| place(row, rater).line)),
        };
        others.into_iter().take(DISPUTES_SHOWN).map(note).collect()
    }

    fn is_polar(&self) -> bool {
        let sides = Vec::from_iter(self.labels.classes.iter().map(|label| Side::of(label)));
        let given = self.labels.ids.iter().flatten();
        2 * given
            .clone()
            .filter(|&&id| sides[id as usize].is_some())
            .count()
            > given.count()
    }

    fn vote(&self, ratings: &Ratings) -> Vec<Vote> {
        let vote = |(row, majority)| match majority {
            Majority::Unrated => Vote::Unrated,
            Majority::Label(_) if self.given(row).flatten().count() == 1 => {
                Vote::Disputed("one rating")
            }
            Majority::Label(label) => Vote::Gold(label),
            Majority::Tie(_) => Vote::Disputed("tie"),
            Majority::NoMajority => Vote::Disputed("no majority"),
        };
        ratings
            .majority()
            .into_iter()
            .enumerate()
            .map(vote)
            .collect()
    }

    fn given(&self, row: usize) -> impl Iterator<Item = Option<&str>> {
        let raters = self.ratings.raters().len();
        let name = |&id: &Option<u32>| Some(self.labels.classes[id? as usize].as_str());
        self.labels.ids[row * raters..][..raters].iter().map(name)
    }

    /// The ratings, for coefficients on labels merged in other ways.
    pub fn ratings(&self) -> &Ratings {
        &self.ratings
    }

    /// The rows, with a column for each rater.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Each row's majority label, if it has one.
    pub fn gold(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.votes.iter().map(|vote| match vote {
            Vote::Gold(label) => Some(label.as_str()),
            _ => None,
        })
    }

    /// The agreement, with this method for missing ratings, and the outcome of the vote.
    pub fn summary(&self, missing: Missing) -> AgreementSummary {
        let voted = self.merged.as_ref().unwrap_or(&self.ratings);
        let side = |label: &str| match Side::of(label)? {
            Side::Neither => None,
            _ => Some(without_strength(label).to_owned()),
        };
        let binary = self.is_polar().then(|| self.ratings.merge(side));
        let binary = binary.filter(|binary| binary != voted);
        let mut summary = AgreementSummary {
            source: self.table.place().name.clone(),
            layout: "each cell is one rater's label, not a count",
            rows: self.table.len(),
            agreement: voted.agreement(missing),
            as_given: self
                .merged
                .as_ref()
                .map(|_| self.ratings.agreement(missing)),
            binary: binary.map(|binary| binary.agreement(missing)),
            gold: 0,
            unanimous: 0,
            disputed: 0,
            unrated: 0,
            gold_labels: BTreeMap::new(),
            disputes: Vec::new(),
            notes: self.notes.clone(),
        };
        for (row, vote) in self.votes.iter().enumerate() {
            match vote {
                Vote::Unrated => summary.unrated += 1,
                Vote::Gold(label) => {
                    summary.gold += 1;
                    let agrees = |given: &str| {
                        given == label
                            || (self.merged.is_some() && without_strength(given) == label)
                    };
                    summary.unanimous += usize::from(self.given(row).flatten().all(agrees));
                    *summary.gold_labels.entry(label.clone()).or_default() += 1;
                }
                Vote::Disputed(reason) => {
                    summary.disputed += 1;
                    if summary.disputes.len() < DISPUTES_SHOWN {
                        summary.disputes.push(self.dispute(row, reason));
                    }
                }
            }
        }
        summary
    }

    fn dispute(&self, row: usize, reason: &'static str) -> Dispute {
        Dispute {
            line: self.table.line(row),
            text: self
                .text_column
                .map(|column| self.table.cell(row, column).to_owned()),
            ratings: self
                .given(row)
                .map(|label| label.map(str::to_owned))
                .collect(),
            reason,
        }
    }

    /// Writes the rows that have a gold label, with all their columns and that label. Its column
    /// is `label`, or `gold_label` if the table has a label column already. It returns how many
    /// cells were guarded against formulas, as the next does.
    pub fn write_gold(&self, destination: impl AsRef<Path>) -> Result<usize> {
        self.write(destination.as_ref(), self.gold_column, |vote| match vote {
            Vote::Gold(label) => Some(label),
            _ => None,
        })
    }

    /// Writes all the other rows, unrated ones included, with the reason in a column `dispute`.
    pub fn write_disputed(&self, destination: impl AsRef<Path>) -> Result<usize> {
        self.write(destination.as_ref(), "dispute", |vote| match vote {
            Vote::Gold(_) => None,
            Vote::Disputed(reason) => Some(reason),
            Vote::Unrated => Some("unrated"),
        })
    }

    fn write(
        &self,
        destination: &Path,
        added: &str,
        cell: fn(&Vote) -> Option<&str>,
    ) -> Result<usize> {
        let table = &self.table;
        let mut writer =
            RowWriter::create(destination, None, table.columns(), &[added], table.inputs())?;
        for (row, vote) in self.votes.iter().enumerate() {
            if let Some(cell) = cell(vote) {
                writer.write_table_row(table, row, &[Value::Text(cell)])?;
            }
        }
        let guarded = writer.guarded();
        writer.finish()?;
        Ok(guarded)
    }
}

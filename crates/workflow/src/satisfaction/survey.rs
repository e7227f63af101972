//! A survey's figures.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;

use arabic_text::spelling::{fold, trim};
use foldhash::HashMap;
use mashair_core::terminal::{list, quote};
use mashair_corpus::{ReadOptions, Table};
use serde::{Deserialize, Serialize};

use crate::groups::Group;
use crate::{Error, Result};

/// The satisfied fraction that a survey found for each group, or for `all`.
///
/// ```
/// let survey: mashair_workflow::satisfaction::Survey = "North=25%, South=0.4".parse()?;
/// assert_eq!(survey.0["North"], 0.25);
/// # Ok::<(), mashair_workflow::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey(pub BTreeMap<String, f64>);

/// A number, and whether it has a percent sign.
fn figure(cell: &str) -> Option<(f64, bool)> {
    let text = fold(cell).replace(',', ".");
    let number = text.trim_matches(['%', '٪', ' ']);
    Some((number.parse().ok()?, number.len() < text.len()))
}

impl Survey {
    /// Reads a file of two columns, the group and its figure, with or without a header.
    pub fn read(source: impl AsRef<Path>) -> Result<Self> {
        let mut options = ReadOptions::default();
        options.header = Some(false);
        let table = Table::read(source, &options)?;
        let pair = |row| match table.columns().len() {
            // So small a file, with no label in it, can pass for lines of text.
            1 => [';', '\t', '=', ',']
                .into_iter()
                .find_map(|mark| table.cell(row, 0).split_once(mark)),
            2 => Some((table.cell(row, 0), table.cell(row, 1))),
            _ => None,
        };
        let pairs: Option<Vec<_>> = (0..table.len()).map(pair).collect();
        let pairs = pairs.ok_or_else(|| {
            table
                .place()
                .malformed("a survey has two columns: the group, and its satisfied share")
        })?;
        let has_header = pairs.len() > 1 && figure(pairs[0].1).is_none();
        Self::from_cells(pairs.into_iter().skip(has_header.into()))
    }

    /// Bare numbers are percentages if any is over 1, and otherwise fractions.
    fn from_cells<'a>(cells: impl Iterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let read =
            |(name, cell)| Ok((trim(name), figure(cell).ok_or_else(|| invalid(name, cell))?));
        let figures = cells.map(read).collect::<Result<Vec<_>>>()?;
        let in_percent = figures
            .iter()
            .any(|&(_, (number, has_sign))| !has_sign && number > 1.0);
        let mut survey = Self::default();
        for (name, (number, has_sign)) in figures {
            let share = if has_sign || in_percent {
                number / 100.0
            } else {
                number
            };
            if survey.0.insert(name.to_owned(), share).is_some() {
                return Err(repeated(name));
            }
        }
        Ok(survey)
    }

    /// The figure of each of `groups`.
    pub(super) fn match_groups<'a>(
        &self,
        groups: impl Iterator<Item = &'a Group>,
    ) -> Result<Vec<Option<f64>>> {
        let names: Vec<String> = groups.map(|group| group.name.clone()).collect();
        let positions: HashMap<String, usize> = names
            .iter()
            .map(|name| fold(name))
            .zip(0..names.len())
            .rev()
            .collect();
        let mut figures = vec![None; names.len()];
        for (name, &share) in &self.0 {
            let unknown = || {
                let (name, names) = (quote(name), list(&names));
                Error::InvalidOption(format!(
                    "the survey has a figure for {name}, but the groups are {names}"
                ))
            };
            let &position = positions.get(&fold(name)).ok_or_else(unknown)?;
            if !(0.0..=1.0).contains(&share) {
                return Err(invalid(name, &format!("{}%", share * 100.0)));
            }
            if figures[position].replace(share).is_some() {
                return Err(repeated(name));
            }
        }
        Ok(figures)
    }
}

fn invalid(name: &str, cell: &str) -> Error {
    let (name, cell) = (quote(name), quote(cell));
    Error::InvalidOption(format!(
        "the survey's figure for {name} must be from 0% to 100%, not {cell}"
    ))
}

fn repeated(name: &str) -> Error {
    Error::InvalidOption(format!("the survey has two figures for {}", quote(name)))
}

impl FromStr for Survey {
    type Err = Error;

    /// Reads `NAME=FIGURE` pairs, separated by commas or semicolons.
    fn from_str(pairs: &str) -> Result<Self> {
        let parts = pairs
            .split([',', ';', '،', '؛'])
            .filter(|part| !trim(part).is_empty());
        let cells: Option<Vec<_>> = parts.map(|part| part.rsplit_once('=')).collect();
        let usage = || {
            Error::InvalidOption(format!(
                "write the survey {} as NAME=20.5%,NAME=31%",
                quote(pairs)
            ))
        };
        Self::from_cells(cells.ok_or_else(usage)?.into_iter())
    }
}

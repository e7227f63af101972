//! The rules that judge a row by itself.

use arabic_text::{Analyzer, Handling, TokenKind, Tokens, is_arabic_letter};
use foldhash::HashSet;
use mashair_corpus::Table;
use mashair_corpus::internal::is_blank;
use mashair_corpus::internal::{fold, letters, trim};
use mashair_corpus::internal::{list, quote};

use super::personal::is_email;
use super::phrases::{Phrases, analyzer};
use super::{CleanOptions, DropRule};
use crate::{Error, Result};

const PLACE_COLUMNS: &str = "location userlocation place city country placefullname placename placecountry \
    الموقع المدينه المكان الدوله البلد";
const TIME_ZONE_COLUMNS: &str = "timezone usertimezone tz المنطقهالزمنيه";
/// Columns that are filled, or true, for a retweet.
const RETWEET_COLUMNS: &str =
    "isretweet retweetedstatusid retweetedstatusidstr retweetedstatustext retweetedstatusfulltext";

/// The columns whose whole dotted path, as [`letters`] spells it, is among `names`.
fn columns_named(table: &Table, names: &str) -> Vec<usize> {
    let is_named = |column: &usize| {
        let name = letters(&table.columns()[*column]);
        let own = name.strip_prefix("author").unwrap_or(&name);
        names.split(' ').any(|known| known == own)
    };
    (0..table.columns().len()).filter(is_named).collect()
}

/// The column that was given, or else those with a usual name. None if the rule is not in use.
fn columns_for(
    table: &Table,
    in_use: bool,
    given: Option<&str>,
    names: &str,
    what: &str,
) -> Result<Vec<usize>> {
    let columns = match given {
        _ if !in_use => return Ok(Vec::new()),
        Some(name) => vec![table.column(name)?],
        None => columns_named(table, names),
    };
    if columns.is_empty() {
        let (option, all) = (what.replace(' ', "-"), list(table.columns()));
        return Err(table
            .place()
            .malformed(format!(
                "no column is evidently the {what}. Give `--{option}-column` with one of {all}"
            ))
            .into());
    }
    Ok(columns)
}

/// `Asia/Riyadh` as `riyadh`, which is how tweet exports name it.
fn zone_key(zone: &str) -> String {
    fold(zone.rsplit('/').next().unwrap_or(zone)).replace('_', " ")
}

pub(super) struct Filters<'a> {
    table: &'a Table,
    options: &'a CleanOptions,
    analyzer: Analyzer,
    retweet_columns: Vec<usize>,
    place_columns: Vec<usize>,
    places: Phrases,
    zone_columns: Vec<usize>,
    zones: HashSet<String>,
}

impl<'a> Filters<'a> {
    pub(super) fn new(table: &'a Table, options: &'a CleanOptions) -> Result<Self> {
        let analyzer = analyzer(Handling::Split);
        let mut places = Phrases::default();
        for place in &options.places {
            places.insert(&analyzer, place, 0)?;
        }
        let zones: HashSet<String> = options
            .time_zones
            .iter()
            .map(|zone| zone_key(zone))
            .collect();
        Ok(Self {
            retweet_columns: columns_named(table, RETWEET_COLUMNS),
            place_columns: columns_for(
                table,
                !places.is_empty(),
                options.place_column.as_deref(),
                PLACE_COLUMNS,
                "place",
            )?,
            zone_columns: columns_for(
                table,
                !zones.is_empty(),
                options.time_zone_column.as_deref(),
                TIME_ZONE_COLUMNS,
                "time zone",
            )?,
            table,
            options,
            analyzer,
            places,
            zones,
        })
    }

    /// The first rule that drops `row`, whose `text` has these `tokens`.
    pub(super) fn judge(
        &self,
        row: usize,
        text: &str,
        tokens: &Tokens,
        scratch: &mut Tokens,
    ) -> Option<DropRule> {
        let mut applies = |rule| match rule {
            DropRule::Empty => is_blank(text),
            DropRule::Retweet => {
                is_retweet(text) || self.cells(row, &self.retweet_columns).any(is_set)
            }
            DropRule::Link => tokens
                .iter()
                .any(|token| token.kind == TokenKind::Link && !is_email(token.text)),
            DropRule::NotArabic => !is_arabic(tokens),
            _ => !self.is_local(row, scratch),
        };
        let rules = [
            DropRule::Empty,
            DropRule::Retweet,
            DropRule::Link,
            DropRule::NotArabic,
            DropRule::Elsewhere,
        ];
        rules
            .into_iter()
            .filter(|&rule| self.options.uses(rule))
            .find(|&rule| applies(rule))
    }

    fn cells(&self, row: usize, columns: &[usize]) -> impl Iterator<Item = &str> {
        columns
            .iter()
            .map(move |&column| self.table.cell(row, column))
    }

    fn is_local(&self, row: usize, tokens: &mut Tokens) -> bool {
        self.cells(row, &self.zone_columns)
            .any(|zone| self.zones.contains(&zone_key(zone)))
            || self.cells(row, &self.place_columns).any(|place| {
                self.analyzer.analyze(place, tokens);
                self.places.find(tokens).next().is_some()
            })
    }
}

fn is_retweet(text: &str) -> bool {
    let text = trim(text).trim_start_matches(['"', '“']);
    let rest = text
        .split_at_checked(2)
        .filter(|(start, _)| start.eq_ignore_ascii_case("rt"));
    rest.is_some_and(|(_, rest)| trim(rest).starts_with(['@', ':']))
}

fn is_set(cell: &str) -> bool {
    mashair_corpus::normalize_label(cell)
        .is_some_and(|value| !["0", "false", "no", "none", "لا"].contains(&fold(&value).as_str()))
}

/// Brand names and technical terms are often in Latin letters, so a third is enough.
fn is_arabic(tokens: &Tokens) -> bool {
    let (mut words, mut arabic) = (0, 0);
    for token in tokens
        .iter()
        .filter(|token| matches!(token.kind, TokenKind::Word | TokenKind::HashtagWord))
    {
        let is_arabic = token.text.starts_with(is_arabic_letter);
        // A row of Latin hashtags says nothing about the language.
        words += usize::from(is_arabic || token.kind == TokenKind::Word);
        arabic += usize::from(is_arabic);
    }
    arabic > 0 && arabic * 3 >= words
}

/// Tells the companies that a text is about.
pub(super) struct Companies<'a> {
    analyzer: Analyzer,
    names: Vec<&'a str>,
    keywords: Phrases,
}

impl<'a> Companies<'a> {
    pub(super) fn new(options: &'a CleanOptions) -> Result<Self> {
        // Hashtags stay whole, since #زين is a company and زين is also "good".
        let analyzer = analyzer(Handling::Keep);
        let names: Vec<&str> = options.companies.keys().map(String::as_str).collect();
        let mut keywords = Phrases::default();
        for (company, keyword) in options.company_keywords() {
            let is_plain = !keyword.starts_with(['@', '#']);
            let tags = ['@', '#']
                .into_iter()
                .filter(|&mark| is_plain && (mark == '#' || keyword.is_ascii()));
            let tags = tags.map(|mark| format!("{mark}{}", keyword.replace(' ', "_")));
            for form in tags.chain([keyword.to_owned()]) {
                if let Some(other) = keywords
                    .insert(&analyzer, &form, company)?
                    .filter(|&other| other != company)
                {
                    let (keyword, first, second) =
                        (quote(keyword), quote(names[other]), quote(names[company]));
                    return Err(Error::InvalidOption(format!(
                        "{keyword} stands for both {first} and {second}"
                    )));
                }
            }
        }
        Ok(Self {
            analyzer,
            names,
            keywords,
        })
    }

    /// The company that `text` names. Several are joined by ` + `, and none is an empty string.
    pub(super) fn of(&self, text: &str, tokens: &mut Tokens) -> String {
        if self.names.is_empty() {
            return String::new();
        }
        self.analyzer.analyze(text, tokens);
        let mut found: Vec<&str> = self
            .keywords
            .find(tokens)
            .map(|(company, _)| self.names[company])
            .collect();
        found.sort_unstable();
        found.dedup();
        found.join(" + ")
    }
}

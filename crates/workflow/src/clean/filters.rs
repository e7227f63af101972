//! The rules that judge a row by itself.

use arabic_text::personal::{self, Piece};
use arabic_text::spelling::{fold, is_blank};
use arabic_text::{Analyzer, Handling, TokenKind, Tokens, is_arabic_letter};
use foldhash::HashSet;
use mashair_corpus::Table;

use super::phrases::{Phrases, analyzer};
use super::retweets::Retweets;
use super::{CleanOptions, DropRule, PersonalData};
use crate::{Error, Result, columns};

/// `Asia/Riyadh` as `riyadh`, which is how tweet exports name it.
fn zone_key(zone: &str) -> String {
    fold(zone.rsplit('/').next().unwrap_or(zone)).replace('_', " ")
}

pub(super) struct Filters<'a> {
    table: &'a Table,
    rules: Vec<DropRule>,
    retweets: Retweets<'a>,
    analyzer: Analyzer,
    place_columns: Vec<usize>,
    places: Phrases,
    zone_columns: Vec<usize>,
    zones: HashSet<String>,
}

impl<'a> Filters<'a> {
    pub(super) fn new(table: &'a Table, options: &CleanOptions) -> Result<Self> {
        let mut places = Phrases::new(Handling::Split);
        for place in &options.places {
            places.insert(place, 0)?;
        }
        let find = |wanted: &[String], given: &Option<String>, usual, what| match given {
            Some(name) => Ok(vec![table.column(name)?]),
            None => match columns::named(table, usual) {
                none if none.is_empty() && !wanted.is_empty() => Err(Error::NoColumnOf {
                    place: table.place().clone(),
                    what,
                    columns: table.columns().to_vec(),
                }),
                found => Ok(found),
            },
        };
        let zones = &options.time_zones;
        Ok(Self {
            table,
            rules: options.rules().collect(),
            retweets: Retweets::new(table),
            analyzer: analyzer(Handling::Split),
            place_columns: find(
                &options.places,
                &options.place_column,
                columns::PLACE,
                "place",
            )?,
            places,
            zone_columns: find(
                zones,
                &options.time_zone_column,
                columns::TIME_ZONE,
                "time zone",
            )?,
            zones: zones.iter().map(|zone| zone_key(zone)).collect(),
        })
    }

    /// The first rule that drops `row`, whose `text` names `company` and will lose `masked`.
    pub(super) fn judge(
        &self,
        row: usize,
        text: &str,
        masked: &[Piece],
        company: &str,
        tokens: &mut Tokens,
    ) -> Option<DropRule> {
        let is_link = |piece: &Piece| piece.kind == PersonalData::Link;
        self.rules.iter().copied().find(|rule| match rule {
            DropRule::Empty => !masked.iter().any(is_link) && is_blank_around(text, masked),
            DropRule::Retweet => self.retweets.has(row, text),
            DropRule::Link => personal::find(text).iter().any(is_link),
            DropRule::NotArabic => !self.is_arabic(text, tokens),
            DropRule::Elsewhere => !self.is_local(row, tokens),
            DropRule::NoCompany => company.is_empty(),
            DropRule::Duplicate | DropRule::NotSampled => false,
        })
    }

    fn is_local(&self, row: usize, tokens: &mut Tokens) -> bool {
        let cell = |&column: &usize| self.table.cell(row, column);
        let is_zone = |zone| self.zones.contains(&zone_key(zone));
        let is_place = |place| self.places.find(place, tokens).next().is_some();
        self.zone_columns.iter().map(cell).any(is_zone)
            || self.place_columns.iter().map(cell).any(is_place)
    }

    /// Brand names and technical terms are often in Latin letters, so a third is enough.
    fn is_arabic(&self, text: &str, tokens: &mut Tokens) -> bool {
        self.analyzer.analyze(text, tokens);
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
}

fn is_blank_around(text: &str, pieces: &[Piece]) -> bool {
    let starts = pieces
        .iter()
        .map(|piece| piece.span.start)
        .chain([text.len()]);
    let ends = [0]
        .into_iter()
        .chain(pieces.iter().map(|piece| piece.span.end));
    ends.zip(starts).all(|(from, to)| is_blank(&text[from..to]))
}

//! The switches of cleaning.

use std::collections::{BTreeMap, BTreeSet};

use arabic_text::spelling::trim;
use serde::{Deserialize, Serialize};

use super::{DropRule, PersonalData};

/// Which rules apply. The default keeps every customer's opinion, and draws no sample.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CleanOptions {
    /// Drop rows whose text is blank.
    pub drop_empty: bool,
    /// Drop texts that start with `RT @`, and rows that an export marks as retweets.
    pub drop_retweets: bool,
    /// Drop texts with a web address. Off by default.
    pub drop_links: bool,
    /// Drop texts in which fewer than a third of the words are in Arabic letters. Off by default.
    pub drop_non_arabic: bool,
    /// Drop an author's own repeats, and later copies of a long text, in each company or group.
    pub drop_duplicates: bool,
    /// From how many words a text is long, so that its copy is no opinion of its own: 8 by default.
    pub long_text: usize,
    /// The column that tells authors apart, if it has no usual name.
    pub author_column: Option<String>,
    /// Keep the rows whose place names one of these, or whose time zone is in `time_zones`.
    pub places: Vec<String>,
    /// The column of places, if it has no usual name.
    pub place_column: Option<String>,
    /// Keep the rows in one of these time zones, or whose place is in `places`.
    pub time_zones: Vec<String>,
    /// The column of time zones, if it has no usual name.
    pub time_zone_column: Option<String>,
    /// The kinds of personal data to leave in the texts. All others give way to placeholders.
    pub unmasked: BTreeSet<PersonalData>,
    /// People's names to mask.
    pub names: Vec<String>,
    /// Columns to write, unchanged, besides the text, label, date, rating, row id and groups.
    pub keep_columns: Vec<String>,
    /// Each company's `@handles`, `#hashtags` and words; with none, its name. They fill a new
    /// column, `company`, and these handles are never masked.
    pub companies: BTreeMap<String, Vec<String>>,
    /// Drop texts that name none of the companies. Off by default.
    pub require_company: bool,
    /// The columns whose groups are deduplicated and sampled apart, in place of the company.
    pub by: Vec<String>,
    /// Keep this many rows in all, drawn from each group in proportion to its size.
    pub sample: Option<usize>,
    /// Keep at most this many rows of each group.
    pub sample_per_group: Option<usize>,
    /// The seed of the sample.
    pub seed: u64,
}

impl Default for CleanOptions {
    fn default() -> Self {
        Self {
            drop_empty: true,
            drop_retweets: true,
            drop_links: false,
            drop_non_arabic: false,
            drop_duplicates: true,
            long_text: 8,
            author_column: None,
            places: Vec::new(),
            place_column: None,
            time_zones: Vec::new(),
            time_zone_column: None,
            unmasked: BTreeSet::new(),
            names: Vec::new(),
            keep_columns: Vec::new(),
            companies: BTreeMap::new(),
            require_company: false,
            by: Vec::new(),
            sample: None,
            sample_per_group: None,
            seed: 0,
        }
    }
}

impl CleanOptions {
    /// The AraCust paper's rules for a corpus: no links, only Arabic, and each text once.
    pub fn aracust() -> Self {
        Self {
            drop_links: true,
            drop_non_arabic: true,
            long_text: 0,
            ..Self::default()
        }
    }

    /// The rules in use, in the order in which they apply.
    pub(super) fn rules(&self) -> impl Iterator<Item = DropRule> {
        let is_local = !self.places.is_empty() || !self.time_zones.is_empty();
        let is_sampled = self.sample.is_some() || self.sample_per_group.is_some();
        let rules = [
            (DropRule::Empty, self.drop_empty),
            (DropRule::Retweet, self.drop_retweets),
            (DropRule::Link, self.drop_links),
            (DropRule::NotArabic, self.drop_non_arabic),
            (DropRule::Elsewhere, is_local),
            (DropRule::NoCompany, self.require_company),
            (DropRule::Duplicate, self.drop_duplicates),
            (DropRule::NotSampled, is_sampled),
        ];
        rules
            .into_iter()
            .filter_map(|(rule, in_use)| in_use.then_some(rule))
    }

    /// Each keyword, with the position of its company.
    pub(super) fn company_keywords(&self) -> impl Iterator<Item = (usize, &str)> {
        self.companies
            .iter()
            .enumerate()
            .flat_map(|(company, (name, keywords))| {
                let name = keywords.is_empty().then_some(name);
                keywords
                    .iter()
                    .chain(name)
                    .map(move |keyword| (company, trim(keyword)))
            })
    }
}

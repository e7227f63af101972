//! The switches of cleaning.

use std::collections::BTreeMap;

use mashair_corpus::internal::trim;
use serde::{Deserialize, Serialize};

use super::DropRule;

/// Which rules apply. By default all that need no list do, and there is no sampling.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CleanOptions {
    /// Drop rows whose text is blank.
    pub drop_empty: bool,
    /// Drop texts that start with `RT @`, and rows that an export marks as retweets.
    pub drop_retweets: bool,
    /// Drop texts with a web address, which are mostly news and spam.
    pub drop_links: bool,
    /// Drop texts in which fewer than a third of the words are in Arabic letters.
    pub drop_non_arabic: bool,
    /// Keep only the first copy of a text in each company or group.
    pub drop_duplicates: bool,
    /// Keep the rows whose place names one of these, or whose time zone is in `time_zones`.
    pub places: Vec<String>,
    /// The column of places, if it has no usual name.
    pub place_column: Option<String>,
    /// Keep the rows in one of these time zones, or whose place is in `places`.
    pub time_zones: Vec<String>,
    /// The column of time zones, if it has no usual name.
    pub time_zone_column: Option<String>,
    /// Take out phone numbers, and empty the columns named for them.
    pub remove_phones: bool,
    /// Take out e-mail addresses, and empty the columns named for them.
    pub remove_emails: bool,
    /// Take out `@names` other than the companies', and empty the columns that identify authors.
    pub remove_handles: bool,
    /// People's names to take out.
    pub remove_names: Vec<String>,
    /// Columns to leave exactly as they are. The label column and `by` always are.
    pub keep_columns: Vec<String>,
    /// Each company's `@handles`, `#hashtags` and words; with none, its name. They fill a new
    /// column, `company`.
    pub companies: BTreeMap<String, Vec<String>>,
    /// Drop texts that name none of the companies. Off by default.
    pub require_company: bool,
    /// The column whose groups are deduplicated and sampled apart, in place of the company.
    pub by: Option<String>,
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
            drop_links: true,
            drop_non_arabic: true,
            drop_duplicates: true,
            places: Vec::new(),
            place_column: None,
            time_zones: Vec::new(),
            time_zone_column: None,
            remove_phones: true,
            remove_emails: true,
            remove_handles: true,
            remove_names: Vec::new(),
            keep_columns: Vec::new(),
            companies: BTreeMap::new(),
            require_company: false,
            by: None,
            sample: None,
            sample_per_group: None,
            seed: 0,
        }
    }
}

impl CleanOptions {
    /// Each rule, and whether it is in use.
    pub(super) fn rules(&self) -> [(DropRule, bool); 8] {
        [
            (DropRule::Empty, self.drop_empty),
            (DropRule::Retweet, self.drop_retweets),
            (DropRule::Link, self.drop_links),
            (DropRule::NotArabic, self.drop_non_arabic),
            (
                DropRule::Elsewhere,
                !self.places.is_empty() || !self.time_zones.is_empty(),
            ),
            (DropRule::NoCompany, self.require_company),
            (DropRule::Duplicate, self.drop_duplicates),
            (
                DropRule::NotSampled,
                self.sample.is_some() || self.sample_per_group.is_some(),
            ),
        ]
    }

    pub(super) fn uses(&self, rule: DropRule) -> bool {
        self.rules().contains(&(rule, true))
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

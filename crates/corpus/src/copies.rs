//! Copies of a text, which must not be split between training and test rows.

use std::cell::RefCell;
use std::sync::LazyLock;

use arabic_text::{Analyzer, AnalyzerConfig, Handling, Tokens};
use mashair_core::{Sketch, near_copy_groups, number};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Corpus, Table};

static ANALYZER: LazyLock<Analyzer> = LazyLock::new(|| {
    let mut config = AnalyzerConfig::default()
        .keep_stop_words()
        .mark_negation(false);
    config.kinds.numbers = Handling::Keep;
    config.kinds.mentions = Handling::Drop;
    config.kinds.links = Handling::Drop;
    config.kinds.punctuation = Handling::Drop;
    Analyzer::new(&config).expect("these settings are valid")
});

/// A hash that is equal for copies of a text, on every machine and in every run.
///
/// Texts are copies when they are equal once normalised and rid of links, mentions, punctuation,
/// spaces and retweet marks. Stop words, numbers and emoji count. Texts with nothing else in them
/// are all copies of the empty text.
///
/// ```
/// use mashair_corpus::fingerprint;
///
/// assert_eq!(fingerprint("RT @shop: الطلب تأخـــر!! https://t.co/x"), fingerprint("الطلب تاخر"));
/// assert_ne!(fingerprint("الطلب ما تاخر"), fingerprint("الطلب تاخر"));
/// ```
pub fn fingerprint(text: &str) -> u64 {
    with_words(text, fingerprint_of)
}

fn fingerprint_of(words: &[&str]) -> u64 {
    xxh3_64(words.concat().as_bytes())
}

fn with_words<T>(text: &str, summary: impl FnOnce(&[&str]) -> T) -> T {
    thread_local!(static TOKENS: RefCell<Tokens> = RefCell::default());
    TOKENS.with_borrow_mut(|tokens| {
        ANALYZER.analyze(text, tokens);
        let mut words = Vec::with_capacity(32);
        for token in tokens.iter() {
            let rest = || text.get(token.span.end..).unwrap_or("");
            let is_before_name = || rest().trim_start_matches([' ', ':']).starts_with('@');
            if token.text != "rt" || !(words.is_empty() || is_before_name()) {
                words.push(token.text);
            }
        }
        summary(&words)
    })
}

/// The copies in a corpus.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Duplicates {
    /// How many rows are copies of an earlier row.
    pub repeated_rows: usize,
    /// The rows of each text that occurs more than once, in order of first appearance.
    pub groups: Vec<Vec<usize>>,
    /// The positions in `groups` of those whose rows disagree on the label.
    pub conflicting: Vec<usize>,
}

impl Table {
    /// The [`fingerprint`] of each cell of `column`, computed in parallel.
    pub fn fingerprints(&self, column: usize) -> Vec<u64> {
        let rows = (0..self.len()).into_par_iter().with_min_len(256);
        rows.map(|row| fingerprint(self.cell(row, column)))
            .collect()
    }

    /// An id for each row that copies in `column` share, numbered from 0 by first appearance.
    pub fn copy_groups(&self, column: usize) -> Vec<u32> {
        number(self.fingerprints(column))
    }
}

impl Corpus {
    /// The [`fingerprint`] of each text, computed in parallel.
    pub fn fingerprints(&self) -> Vec<u64> {
        self.table().fingerprints(self.text_column)
    }

    /// An id for each row that copies share, numbered from 0 by first appearance.
    pub fn copy_groups(&self) -> Vec<u32> {
        self.table().copy_groups(self.text_column)
    }

    /// An id for each row that copies and near-copies share, numbered from 0 by first appearance.
    /// Near-copies differ in at most two words, and share at least three and 70% of them.
    pub fn near_copy_groups(&self) -> Vec<u32> {
        let (fingerprints, sketches) = self.fingerprints_and_sketches();
        near_copy_groups(&fingerprints, &sketches)
    }

    /// What finds each text's copies and near-copies. Models store both, so neither may change.
    #[doc(hidden)]
    pub fn fingerprints_and_sketches(&self) -> (Vec<u64>, Vec<Sketch>) {
        let both = |words: &[&str]| {
            let hashes = words.iter().map(|word| xxh3_64(word.as_bytes()));
            (fingerprint_of(words), Sketch::of(hashes))
        };
        let rows = (0..self.len()).into_par_iter().with_min_len(256);
        rows.map(|row| with_words(self.text(row), both)).unzip()
    }

    /// The texts that occur more than once, and those among them with conflicting labels.
    pub fn duplicates(&self) -> Duplicates {
        let (ids, labels) = (self.copy_groups(), self.labels());
        let (mut all, mut found) = (Vec::from_iter(0..self.len()), Duplicates::default());
        all.sort_by_key(|&row| ids[row]);
        let texts = all.chunk_by(|&a, &b| ids[a] == ids[b]);
        for rows in texts.filter(|rows| rows.len() > 1) {
            if rows.iter().any(|&row| labels[row] != labels[rows[0]]) {
                found.conflicting.push(found.groups.len());
            }
            found.repeated_rows += rows.len() - 1;
            found.groups.push(rows.to_vec());
        }
        found
    }
}

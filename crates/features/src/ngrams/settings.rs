use serde::{Deserialize, Serialize};

use crate::error::{Error, require};

/// The longest n-gram: its size has four bits of a key.
const LONGEST: u8 = 15;

/// What an n-gram is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// Consecutive tokens.
    Word,
    /// Consecutive characters of one token, which has a space added at each end.
    Char,
}

/// What a term is worth in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weighting {
    /// One.
    Presence,
    /// Its count.
    Tf,
    /// Its inverse document frequency, `1 + ln((1 + texts) / (1 + texts with the term))`.
    Idf,
    /// Its count times its inverse document frequency.
    TfIdf,
}

/// The settings of one block of n-gram features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Ngrams {
    /// Words or characters.
    pub unit: Unit,
    /// The shortest and the longest n-gram, from 1 to 15.
    pub sizes: [u8; 2],
    /// What a term is worth.
    pub weighting: Weighting,
    /// Whether a count is replaced by `1 + ln(count)`.
    pub sublinear: bool,
    /// Whether each row of the block is scaled to unit Euclidean length.
    pub normalize: bool,
    /// A factor on the whole block, applied last.
    pub scale: f32,
    /// Terms in fewer training texts than this are left out.
    pub min_df: u32,
    /// Terms in more than this share of the training texts are left out.
    pub max_df: f64,
    /// Keeps only this many terms: those in the most training texts.
    pub max_terms: Option<u32>,
    /// Hashes terms into this many buckets, so that no text is stored. A bucket that no training
    /// text fills gets no column.
    pub hash_buckets: Option<u32>,
    /// A word that starts with this mark, such as a negation mark, shares no character n-gram
    /// with unmarked words.
    pub mark: Option<char>,
}

impl Default for Ngrams {
    /// Single words under sublinear TF-IDF.
    fn default() -> Self {
        Self {
            unit: Unit::Word,
            sizes: [1, 1],
            weighting: Weighting::TfIdf,
            sublinear: true,
            normalize: true,
            scale: 1.0,
            min_df: 1,
            max_df: 1.0,
            max_terms: None,
            hash_buckets: None,
            mark: None,
        }
    }
}

impl Ngrams {
    /// Word n-grams under sublinear TF-IDF.
    pub fn words(shortest: u8, longest: u8) -> Self {
        Self {
            sizes: [shortest, longest],
            ..Self::default()
        }
    }

    /// Within-word character n-grams under sublinear TF-IDF.
    pub fn chars(shortest: u8, longest: u8) -> Self {
        Self {
            unit: Unit::Char,
            ..Self::words(shortest, longest)
        }
    }

    /// The same terms under a textbook weighting: raw counts, and unit length only with IDF.
    pub fn weighted(self, weighting: Weighting) -> Self {
        Self {
            weighting,
            sublinear: false,
            normalize: matches!(weighting, Weighting::Idf | Weighting::TfIdf),
            ..self
        }
    }

    /// Checks that every setting is in range.
    pub fn validate(&self) -> Result<(), Error> {
        let [shortest, longest] = self.sizes;
        let sizes_rise = 1 <= shortest && shortest <= longest && longest <= LONGEST;
        require(sizes_rise, "sizes", "must be two rising sizes from 1 to 15")?;
        let scale_fits = (1e-6..=1e6).contains(&self.scale);
        require(scale_fits, "scale", "must be from 1e-6 to 1e6")?;
        let is_share = self.max_df > 0.0 && self.max_df <= 1.0;
        require(is_share, "max_df", "must be a share above 0 and at most 1")?;
        require(self.max_terms != Some(0), "max_terms", "must be above 0")?;
        require(
            self.hash_buckets != Some(0),
            "hash_buckets",
            "must be above 0",
        )
    }

    /// Whether both blocks find the same terms in a text, and so can share their counts.
    pub fn finds_same_terms(&self, other: &Self) -> bool {
        let terms = |block: &Self| (block.unit, block.sizes, block.hash_buckets, block.mark);
        terms(self) == terms(other)
    }

    pub(crate) fn uses_idf(&self) -> bool {
        matches!(self.weighting, Weighting::Idf | Weighting::TfIdf)
    }

    /// What `count` occurrences are worth, before IDF.
    pub(crate) fn frequency(&self, count: u16) -> f32 {
        match self.weighting {
            Weighting::Presence | Weighting::Idf => 1.0,
            _ if self.sublinear => 1.0 + f32::from(count).ln(),
            _ => f32::from(count),
        }
    }
}

//! What exploring a corpus reports.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::Note;

/// A description of a table of texts, with or without labels.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Exploration {
    /// Where the rows came from.
    pub source: String,
    /// The number of rows, labelled or not.
    pub rows: usize,
    /// The rows of each label. Empty when there is no label column.
    pub labels: BTreeMap<String, usize>,
    /// The rows with no label.
    pub unlabelled: usize,
    /// The rows whose text is blank.
    pub empty_texts: usize,
    /// The columns that make the groups.
    pub by: Option<String>,
    /// The groups, largest first. Empty without `by`.
    pub groups: Vec<Subset>,
    /// The rows of each label, in the order of `labels`.
    pub by_label: Vec<Subset>,
    /// The lengths of all texts.
    pub lengths: Lengths,
    /// The words that the most rows contain, stop words aside.
    pub top_words: Vec<Term>,
    /// The pairs of adjacent words that the most rows contain, stop words aside.
    pub top_bigrams: Vec<Term>,
    /// What the characters are.
    pub characters: CharacterStatistics,
    /// What the words are like.
    pub words: WordStatistics,
    /// How long the sentences are.
    pub sentences: SentenceStatistics,
    /// The copies, and those with conflicting labels.
    pub duplicates: DuplicateStatistics,
    /// What the figures depend on, such as a mapping of the labels.
    pub notes: Vec<Note>,
}

/// The rows of one group or label.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Subset {
    /// The group or label.
    pub name: String,
    /// The number of rows.
    pub rows: usize,
    /// The rows of each label that occurs among them.
    pub labels: BTreeMap<String, usize>,
    /// The lengths of their texts.
    pub lengths: Lengths,
}

/// The lengths of some texts.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Lengths {
    /// In words.
    pub words: Distribution,
    /// In characters.
    pub characters: Distribution,
}

/// How a length is distributed. With no texts, every figure is 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Distribution {
    /// The shortest.
    pub min: usize,
    /// The longest.
    pub max: usize,
    /// The mean.
    pub mean: f64,
    /// The median.
    pub median: f64,
    /// The population standard deviation.
    pub deviation: f64,
    /// The width of a bin. All subsets of a corpus have the same bins.
    pub bin_width: usize,
    /// The texts in each bin, from length 0. The last bin also holds everything longer.
    pub histogram: Vec<usize>,
}

/// A frequent word or bigram.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Term {
    /// Its usual spelling in the texts.
    pub text: String,
    /// The rows that contain it.
    pub rows: usize,
    /// The positive rows among them.
    pub positive: usize,
    /// The negative rows among them.
    pub negative: usize,
    /// positive / (positive + negative), if there are any.
    pub positive_rate: Option<f64>,
    /// negative / (positive + negative), if there are any.
    pub negative_rate: Option<f64>,
}

/// The kinds of character, as fractions of all characters.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CharacterStatistics {
    /// The number of characters, spaces included.
    pub total: usize,
    /// Arabic letters.
    pub arabic_letters: f64,
    /// Letters of other scripts.
    pub other_letters: f64,
    /// Digits of any script.
    pub digits: f64,
    /// Punctuation marks.
    pub punctuation: f64,
    /// Symbols, emoji included.
    pub symbols: f64,
}

/// Figures about the normalised words.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct WordStatistics {
    /// The number of words.
    pub total: usize,
    /// The number of different words.
    pub distinct: usize,
    /// distinct / total.
    pub vocabulary_richness: f64,
    /// The fraction of all words that are stop words.
    pub stop_words: f64,
    /// The mean number of characters in a word.
    pub mean_length: f64,
    /// Its population standard deviation.
    pub length_deviation: f64,
    /// The longest word's length less the shortest's.
    pub length_range: usize,
}

/// Figures about sentences, which end at `.`, `!`, `?`, `؟`, `…` and the end of a line.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SentenceStatistics {
    /// The number of sentences.
    pub total: usize,
    /// The mean number of words in a sentence.
    pub mean_length: f64,
    /// Its population standard deviation.
    pub length_deviation: f64,
    /// The longest sentence's length less the shortest's.
    pub length_range: usize,
}

/// The copies among the texts, as [`fingerprint`](mashair_corpus::fingerprint) finds them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DuplicateStatistics {
    /// The number of different texts.
    pub distinct_texts: usize,
    /// The rows that are copies of an earlier row.
    pub repeated_rows: usize,
    /// The texts that occur more than once.
    pub repeated_texts: usize,
    /// The texts whose copies have different labels.
    pub conflicting_texts: usize,
    /// The texts with the most copies.
    pub most_repeated: Vec<RepeatedText>,
    /// The conflicting texts with the most copies.
    pub conflicts: Vec<RepeatedText>,
}

/// A text that occurs more than once.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RepeatedText {
    /// Its first copy.
    pub text: String,
    /// The number of copies.
    pub rows: usize,
    /// The source lines of the first ten.
    pub lines: Vec<u64>,
    /// The copies with each label.
    pub labels: BTreeMap<String, usize>,
}

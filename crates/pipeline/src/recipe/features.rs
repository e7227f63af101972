use std::path::PathBuf;

use mashair_features::{Ngrams, Selection};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The columns that a model learns from, left to right.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Features {
    /// Blocks of n-grams. For a network, the words and character n-grams that have embeddings.
    pub ngrams: Vec<Ngrams>,
    /// Facts about the whole text or its row.
    pub extra: Vec<Extra>,
    /// Pretrained word vectors: a text's mean vector, or a network's first embeddings.
    pub vectors: Option<VectorFile>,
    /// Keeps only the columns that bear most on the training labels.
    pub select: Option<Selection>,
    /// A text is unreadable if the n-grams know less than this share of it. 0 reads anything.
    pub least_known: f32,
}

/// A feature of the whole text or its row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Extra {
    /// The logarithm of the length in characters, which is 1 at 280.
    Length,
    /// Whether the text holds a prayer, a blessing or a curse.
    Prayer,
    /// The positive and the negative weight of the lexicon's entries in the text.
    Lexicon,
    /// Another column of the row, such as a sarcasm flag.
    Column(String),
}

/// A file of word vectors: word2vec text or binary, or fastText `.vec`, gzipped or not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct VectorFile {
    /// Where it is. Only training reads it.
    pub path: PathBuf,
    /// Whether its keys are spelled as AraVec's are.
    #[serde(default)]
    pub aravec: bool,
    /// Whether a network leaves the vectors as they are, instead of tuning them.
    #[serde(default)]
    pub frozen: bool,
    /// The model keeps the vectors of its training words and of this many from the top of the file.
    #[serde(default = "VectorFile::default_top_words")]
    pub top_words: usize,
}

impl VectorFile {
    /// The file at `path`, of which the first 50,000 words are kept.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            aravec: false,
            frozen: false,
            top_words: Self::default_top_words(),
        }
    }

    fn default_top_words() -> usize {
        50_000
    }
}

impl Features {
    /// These blocks of n-grams and nothing else.
    pub fn ngrams(blocks: impl IntoIterator<Item = Ngrams>) -> Self {
        Self {
            ngrams: blocks.into_iter().collect(),
            ..Self::default()
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        if self.ngrams.is_empty() && self.extra.is_empty() && self.vectors.is_none() {
            return Err(Error::recipe(
                "features",
                "needs n-grams, extras or vectors",
            ));
        }
        if !(0.0..=1.0).contains(&self.least_known) {
            return Err(Error::recipe("features.least_known", "must be from 0 to 1"));
        }
        self.ngrams.iter().enumerate().try_for_each(|(at, block)| {
            let key = || format!("features.ngrams.{at}");
            block
                .validate()
                .map_err(|cause| Error::recipe(key(), cause))
        })
    }
}

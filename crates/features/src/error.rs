/// What can go wrong between tokens and numbers.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("feature setting `{name}` {requirement}")]
    Setting {
        /// The setting's key.
        name: &'static str,
        /// What it must satisfy.
        requirement: &'static str,
    },
    /// The arguments of a call disagree with each other.
    #[error("mismatched input: {0}")]
    Mismatch(&'static str),
    /// Stored parts do not make a whole.
    #[error("damaged features: {0}")]
    Damaged(&'static str),
    /// A column holds too many different values to be a feature.
    #[error("the column has more than {limit} different values, and they are not all numbers")]
    TooManyCategories {
        /// The most categories that a column may have.
        limit: usize,
    },
    /// A numeric column holds something else.
    #[error("{0:?} is not a number, as the column's other cells are; leave a missing value blank")]
    NotANumber(String),
    /// The vectors are a pickled gensim model, which is never unpickled.
    #[error(
        "this is a gensim pickle, not a file of word vectors; export it with \
         python -c \"import gensim; gensim.models.Word2Vec.load('MODEL').wv.save_word2vec_format('vectors.bin', binary=True)\""
    )]
    GensimPickle,
    /// The vectors are a fastText model.
    #[error("this is a fastText .bin model; use the .vec file published with it")]
    FastTextBinary,
    /// A file of word vectors is malformed.
    #[error("word vectors, entry {entry}: {problem}")]
    Vectors {
        /// The entry, counted from 1; 0 is the header.
        entry: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    requirement: &'static str,
) -> Result<(), Error> {
    holds
        .then_some(())
        .ok_or(Error::Setting { name, requirement })
}

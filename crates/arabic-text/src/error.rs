//! What can be wrong with settings. Text itself is never an error.

/// A setting that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No preset or stemmer has this name.
    #[error("unknown {what} {name:?}: choose from {choices}")]
    UnknownName {
        /// What was being named.
        what: &'static str,
        /// The name given.
        name: String,
        /// The names that exist.
        choices: String,
    },
    /// Lists are matched a token at a time, so this entry could never match.
    #[error("{list}: {entry:?} is more than one word; list each word by itself")]
    SeveralWords {
        /// The setting that holds the entry.
        list: &'static str,
        /// The entry as given.
        entry: String,
    },
    /// Two entries of the replacement table normalise alike but ask for different things.
    #[error("replacements: {entry:?} normalises like another entry with a different replacement")]
    ConflictingReplacements {
        /// One of the two entries.
        entry: String,
    },
    /// An entry's braces spell too many phrases.
    #[error("message: {entry:?} spells more than 10,000 phrases")]
    TooManyPhrases {
        /// The entry as given.
        entry: String,
    },
    /// An entry of the root dictionary is not a root.
    #[error("roots: {root:?} is not three or four Arabic letters")]
    InvalidRoot {
        /// The entry as given.
        root: String,
    },
}

/// Finds the choice that is displayed as `name`.
pub(crate) fn parse_name<T: Copy + ToString>(
    what: &'static str,
    name: &str,
    choices: &[T],
) -> Result<T, Error> {
    let names: Vec<String> = choices.iter().map(T::to_string).collect();
    match names
        .iter()
        .position(|n| n.eq_ignore_ascii_case(name.trim()))
    {
        Some(index) => Ok(choices[index]),
        None => Err(Error::UnknownName {
            what,
            name: name.to_owned(),
            choices: names.join(", "),
        }),
    }
}

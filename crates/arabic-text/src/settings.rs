//! What every group of settings is made of.

use std::collections::BTreeSet;

/// Declares a settings struct: plain data whose missing keys come from `Default`.
macro_rules! settings {
    ($item:item) => {
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[cfg_attr(
            feature = "serde",
            derive(serde::Serialize, serde::Deserialize),
            serde(default, deny_unknown_fields)
        )]
        $item
    };
}

/// Declares an enum that is one setting's choices.
macro_rules! choices {
    ($item:item) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(
            feature = "serde",
            derive(serde::Serialize, serde::Deserialize),
            serde(rename_all = "kebab-case")
        )]
        $item
    };
}

pub(crate) use {choices, settings};

pub(crate) fn sorted_set<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let set: BTreeSet<&str> = words.collect();
    set.into_iter().map(str::to_owned).collect()
}

settings! {
    /// A built-in list, the user's own, or both. The default is the built-in list alone.
    pub struct WordList {
        /// Whether the built-in entries are used.
        pub builtin: bool,
        /// The user's entries.
        pub words: Vec<String>,
    }
}

impl Default for WordList {
    fn default() -> Self {
        Self {
            builtin: true,
            words: Vec::new(),
        }
    }
}

impl WordList {
    /// These words in place of the built-in ones.
    pub fn only(words: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            builtin: false,
            words: words.into_iter().map(Into::into).collect(),
        }
    }

    /// No words at all.
    pub fn empty() -> Self {
        Self {
            builtin: false,
            words: Vec::new(),
        }
    }

    pub(crate) fn entries(
        &self,
        builtin: impl Iterator<Item = &'static str>,
    ) -> impl Iterator<Item = &str> {
        let builtin = self.builtin.then_some(builtin).into_iter().flatten();
        builtin
            .map(|word| -> &str { word })
            .chain(self.words.iter().map(|word| word.trim()))
    }

    pub(crate) fn freeze(&mut self, builtin: impl Iterator<Item = &'static str>) {
        *self = Self::only(sorted_set(self.entries(builtin)));
    }
}

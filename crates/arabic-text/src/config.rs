//! An analyzer's settings, as plain data.

use std::collections::{BTreeMap, BTreeSet};

use crate::lexicon::{self, Polarity};
use crate::{NormalizerConfig, RootRules, Stemmer, Stretch};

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

settings! {
    /// Everything that decides which tokens a text gives. The default is [`Preset::Default`].
    ///
    /// Entries of every list are normalised like the text, so any spelling will do.
    ///
    /// [`Preset::Default`]: crate::Preset::Default
    pub struct AnalyzerConfig {
        /// The stemmer for Arabic words.
        pub stemmer: Stemmer,
        /// How spellings are merged.
        pub normalize: NormalizerConfig,
        /// Which kinds of token are kept.
        pub kinds: KindsConfig,
        /// Sequences such as `:)` that are one token.
        pub emoticons: WordList,
        /// Words, numbers, emoji and emoticons to replace, each by any number of words.
        /// A replacement goes through the later steps, but is not itself replaced.
        pub replacements: BTreeMap<String, String>,
        /// Turning emoji, emoticons, acronyms and interjections into two polarity tokens.
        pub polarity: PolarityConfig,
        /// Words to remove.
        pub stop_words: StopWordsConfig,
        /// Marking the words that a negator governs.
        pub negation: NegationConfig,
        /// Words that no stemmer touches. Built in: negators, laughter and, for Light10, the
        /// forms of الله.
        pub protected_words: WordList,
        /// Khoja's rules: the revised ones by default, but the original ones where serialised
        /// settings lack the key, so that a stored index or model keeps its stems.
        #[cfg_attr(feature = "serde", serde(default = "original_rules"))]
        pub root_rules: RootRules,
        /// Khoja's dictionary of three- and four-letter roots.
        pub roots: WordList,
        /// The roots that Khoja prefers when a word could come from several.
        pub common_roots: WordList,
        /// Particles, names and loan words, for which Khoja seeks no root.
        pub rootless_words: WordList,
    }
}

#[cfg(feature = "serde")]
fn original_rules() -> RootRules {
    RootRules::Original
}

impl Default for AnalyzerConfig {
    fn default() -> Self {
        Self {
            stemmer: Stemmer::None,
            normalize: NormalizerConfig::default(),
            kinds: KindsConfig::default(),
            emoticons: WordList::default(),
            replacements: BTreeMap::new(),
            polarity: PolarityConfig::default(),
            stop_words: StopWordsConfig::default(),
            negation: NegationConfig::default(),
            protected_words: WordList::default(),
            root_rules: RootRules::Revised,
            roots: WordList::default(),
            common_roots: WordList::default(),
            rootless_words: WordList::default(),
        }
    }
}

impl AnalyzerConfig {
    /// These settings with another stemmer.
    #[must_use]
    pub fn with_stemmer(mut self, stemmer: Stemmer) -> Self {
        self.stemmer = stemmer;
        self
    }

    /// These settings with no stop words removed.
    #[must_use]
    pub fn keep_stop_words(mut self) -> Self {
        self.stop_words.remove = false;
        self
    }

    /// These settings with punctuation kept as tokens.
    #[must_use]
    pub fn keep_punctuation(mut self) -> Self {
        self.kinds.punctuation = Handling::Keep;
        self
    }

    /// These settings with negation marking on or off.
    #[must_use]
    pub fn mark_negation(mut self, mark: bool) -> Self {
        self.negation.mark = mark;
        self
    }

    /// The same behaviour, with every built-in list that it uses written out.
    ///
    /// Store this beside a model or an index: later edits of the built-in lists cannot change the
    /// tokens that it gives. Lists that are not in use stay as they are.
    #[must_use]
    pub fn frozen(&self) -> Self {
        let mut config = self.clone();
        config.emoticons.freeze(lexicon::all_emoticons());
        if config.normalize.stretch == Stretch::Collapse {
            config
                .normalize
                .doubled_words
                .freeze(lexicon::doubled_words());
        }
        if config.polarity.replace {
            config
                .polarity
                .positive
                .freeze(lexicon::polar(Polarity::Positive));
            config
                .polarity
                .negative
                .freeze(lexicon::polar(Polarity::Negative));
        }
        if config.stop_words.remove {
            config.stop_words.words = sorted_set(self.stop_words.entries());
            config.stop_words.lists.clear();
        }
        if config.negation.mark {
            config.negation.negators.freeze(lexicon::negators());
            config.negation.scope_enders.freeze(lexicon::scope_enders());
            config
                .negation
                .lookalikes
                .freeze(lexicon::negation_lookalikes());
        }
        if config.stemmer != Stemmer::None {
            config
                .protected_words
                .freeze(lexicon::protected_words(config.stemmer));
        }
        if config.stemmer == Stemmer::Khoja {
            config.roots.freeze(lexicon::roots());
            config.common_roots.freeze(lexicon::common_roots());
            config.rootless_words.freeze(lexicon::rootless_words());
        }
        config
    }
}

fn sorted_set<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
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

    fn freeze(&mut self, builtin: impl Iterator<Item = &'static str>) {
        *self = Self::only(sorted_set(self.entries(builtin)));
    }
}

choices! {
    /// What becomes of one kind of token.
    pub enum Handling {
        /// It is one token.
        Keep,
        /// It is left out.
        Drop,
        /// A hashtag, mention or link gives the words in it; anything else gives its characters.
        Split,
    }
}

settings! {
    /// What becomes of each kind of token.
    pub struct KindsConfig {
        /// Words in Arabic letters. Kept by default.
        pub arabic_words: Handling,
        /// Words in other scripts, Arabizi included. Kept by default.
        pub other_words: Handling,
        /// Kept by default.
        pub numbers: Handling,
        /// Kept by default.
        pub emoji: Handling,
        /// Kept by default.
        pub emoticons: Handling,
        /// Split by default.
        pub hashtags: Handling,
        /// Dropped by default.
        pub mentions: Handling,
        /// Web and e-mail addresses. Dropped by default.
        pub links: Handling,
        /// Punctuation and symbols. Dropped by default.
        pub punctuation: Handling,
    }
}

impl Default for KindsConfig {
    fn default() -> Self {
        Self {
            arabic_words: Handling::Keep,
            other_words: Handling::Keep,
            numbers: Handling::Keep,
            emoji: Handling::Keep,
            emoticons: Handling::Keep,
            hashtags: Handling::Split,
            mentions: Handling::Drop,
            links: Handling::Drop,
            punctuation: Handling::Drop,
        }
    }
}

choices! {
    /// A built-in stop list.
    pub enum StopList {
        /// Modern Standard Arabic.
        Standard,
        /// Sudanese Arabic.
        Sudanese,
        /// Egyptian Arabic.
        Egyptian,
        /// Gulf Arabic.
        Gulf,
        /// Levantine Arabic.
        Levantine,
        /// Maghrebi Arabic.
        Maghrebi,
        /// The negators, which no other list holds.
        Negators,
        /// Intensifiers and contrast words, which no other list holds.
        Modifiers,
    }
}

settings! {
    /// Which words are removed. By default, those of standard Arabic and of all five dialects.
    pub struct StopWordsConfig {
        /// Whether any are removed.
        pub remove: bool,
        /// The built-in lists to use.
        pub lists: Vec<StopList>,
        /// The user's own stop words.
        pub words: Vec<String>,
    }
}

impl Default for StopWordsConfig {
    fn default() -> Self {
        use StopList::{Egyptian, Gulf, Levantine, Maghrebi, Standard, Sudanese};
        Self {
            remove: true,
            lists: vec![Standard, Sudanese, Egyptian, Gulf, Levantine, Maghrebi],
            words: Vec::new(),
        }
    }
}

impl StopWordsConfig {
    pub(crate) fn entries(&self) -> impl Iterator<Item = &str> {
        let builtin = self
            .lists
            .iter()
            .flat_map(|&list| lexicon::stop_words(list));
        builtin
            .map(|word| -> &str { word })
            .chain(self.words.iter().map(|word| word.trim()))
    }
}

settings! {
    /// Marking negated words with [`NEGATION_MARK`](crate::NEGATION_MARK). Off by default.
    pub struct NegationConfig {
        /// Whether words are marked.
        pub mark: bool,
        /// How many words after a negator are marked, unless the clause ends first. Default 3.
        pub scope: usize,
        /// The words that open a scope.
        pub negators: WordList,
        /// Words that close one: contrast words, and the second word of idioms like ما شاء الله.
        pub scope_enders: WordList,
        /// Words such as مدهش that only look as if ما…ش were wrapped around them.
        pub lookalikes: WordList,
    }
}

impl Default for NegationConfig {
    fn default() -> Self {
        Self {
            mark: false,
            scope: 3,
            negators: WordList::default(),
            scope_enders: WordList::default(),
            lookalikes: WordList::default(),
        }
    }
}

settings! {
    /// Replacing emoji, emoticons, acronyms and interjections by their polarity. Off by default.
    #[derive(Default)]
    pub struct PolarityConfig {
        /// Whether they are replaced. A listed token is replaced even if its kind is dropped.
        pub replace: bool,
        /// What becomes [`POSITIVE_TOKEN`](crate::POSITIVE_TOKEN).
        pub positive: WordList,
        /// What becomes [`NEGATIVE_TOKEN`](crate::NEGATIVE_TOKEN).
        pub negative: WordList,
    }
}

//! An analyzer's settings, as plain data.

use std::collections::BTreeMap;

use crate::lexicon::{self, Polarity, StopList};
use crate::settings::{WordList, choices, settings, sorted_set};
use crate::{MessageConfig, NormalizerConfig, RootRules, Stemmer, Stretch};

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
        /// Markup, clauses, greetings and the names of groups.
        pub message: MessageConfig,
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
            message: MessageConfig::default(),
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
        self.stop_words.words.clear();
        self
    }

    /// These settings with punctuation kept as tokens.
    #[must_use]
    pub fn keep_punctuation(mut self) -> Self {
        self.kinds.punctuation = Handling::Keep;
        self
    }

    /// These settings with HTML and placeholders left out.
    #[must_use]
    pub fn drop_markup(mut self) -> Self {
        self.message.drop_markup = true;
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
        config.message.freeze();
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
            config.stop_words.names = Some(sorted_set(self.stop_words.kept_names()));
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
                .freeze(lexicon::protected_words(config.stemmer == Stemmer::Khoja));
        }
        if config.stemmer == Stemmer::Khoja {
            config.roots.freeze(lexicon::roots());
            config.common_roots.freeze(lexicon::common_roots());
            config.rootless_words.freeze(lexicon::rootless_words());
        }
        config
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

settings! {
    /// Which words are removed. By default, those of standard Arabic and of all five dialects.
    pub struct StopWordsConfig {
        /// Whether the built-in lists are removed.
        pub remove: bool,
        /// The built-in lists to use.
        pub lists: Vec<StopList>,
        /// The user's own stop words, which are always removed.
        pub words: Vec<String>,
        /// Names that stay when they are spelled exactly so, though they normalise to stop words.
        /// With none given, the built-in lists spare علي and آية.
        pub names: Option<Vec<String>>,
    }
}

impl Default for StopWordsConfig {
    fn default() -> Self {
        use StopList::{Egyptian, Gulf, Levantine, Maghrebi, Standard, Sudanese};
        Self {
            remove: true,
            lists: vec![Standard, Sudanese, Egyptian, Gulf, Levantine, Maghrebi],
            words: Vec::new(),
            names: None,
        }
    }
}

impl StopWordsConfig {
    pub(crate) fn kept_names(&self) -> impl Iterator<Item = &str> {
        let spares = self.names.is_none() && self.remove && !self.lists.is_empty();
        let is_spared = move |name: &&str| spares && !self.words.iter().any(|word| word == name);
        let builtin = ["علي", "وعلي", "آية", "آيه"].into_iter().filter(is_spared);
        builtin.chain(self.names.iter().flatten().map(String::as_str))
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &str> {
        let builtin = self
            .lists
            .iter()
            .filter(|_| self.remove)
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

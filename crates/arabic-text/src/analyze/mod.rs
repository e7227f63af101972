//! The analyzer: every step from raw text to tokens, in one pass.

mod negation;
mod pass;
mod trace;
mod vocabulary;

use self::pass::Pass;
pub use self::trace::Step;
use self::vocabulary::Vocabulary;
use crate::tokenize::Emoticons;
use crate::{AnalyzerConfig, Error, Khoja, KindsConfig, Normalizer, Stemmer, Tokens, lexicon};

/// What negation marking puts before a negated word.
pub const NEGATION_MARK: char = '¬';
/// What polarity replacement makes of a positive emoji, emoticon, acronym or interjection.
pub const POSITIVE_TOKEN: &str = "POSITIVE";
/// What polarity replacement makes of a negative emoji, emoticon, acronym or interjection.
pub const NEGATIVE_TOKEN: &str = "NEGATIVE";

/// Turns text into tokens. It never changes, so threads can share one.
///
/// ```
/// use arabic_text::{Analyzer, AnalyzerConfig};
///
/// let analyzer = Analyzer::new(&AnalyzerConfig::default().mark_negation(true))?;
/// assert_eq!(analyzer.tokens("الأكل مش حلو، المكان حلو").to_string(), "الاكل مش ¬حلو المكان حلو");
/// # Ok::<(), arabic_text::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Analyzer {
    normalizer: Normalizer,
    kinds: KindsConfig,
    emoticons: Emoticons,
    vocabulary: Vocabulary,
    khoja: Option<Khoja>,
    negation_scope: usize,
    stages: Stages,
}

/// Which steps after tokenising run. A trace switches them on one by one.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stages {
    replace: bool,
    remove_stop_words: bool,
    stemmer: Stemmer,
    mark_negation: bool,
    /// Off only in the tests that compare the fast path with the general one.
    fast_path: bool,
}

impl Default for Analyzer {
    fn default() -> Self {
        Self::new(&AnalyzerConfig::default()).expect("the built-in lists are valid")
    }
}

impl Analyzer {
    /// An analyzer with these settings.
    ///
    /// # Errors
    ///
    /// If an entry of a list in use is several words, two replacements conflict, or a root is not
    /// three or four Arabic letters.
    pub fn new(config: &AnalyzerConfig) -> Result<Self, Error> {
        let normalizer = Normalizer::new(&config.normalize);
        let vocabulary = Vocabulary::new(config, &normalizer)?;
        let khoja = (config.stemmer == Stemmer::Khoja).then(|| {
            let rootless = config.rootless_words.entries(lexicon::rootless_words());
            Khoja::with_lists(
                config.roots.entries(lexicon::roots()),
                config.common_roots.entries(lexicon::common_roots()),
                rootless.map(|word| normalizer.normalize(word)),
                |letter| config.normalize.fold_letter(letter),
            )
        });
        Ok(Self {
            khoja: khoja.transpose()?,
            kinds: config.kinds.clone(),
            emoticons: Emoticons::new(config.emoticons.entries(lexicon::all_emoticons())),
            negation_scope: config.negation.scope,
            stages: Stages {
                replace: vocabulary.replaces,
                remove_stop_words: config.stop_words.remove,
                stemmer: config.stemmer,
                mark_negation: config.negation.mark,
                fast_path: true,
            },
            normalizer,
            vocabulary,
        })
    }

    /// Replaces the contents of `out` with the tokens of `text`.
    pub fn analyze(&self, text: &str, out: &mut Tokens) {
        Pass::run(self, self.stages, text, out);
    }

    /// The tokens of `text`, in a new buffer.
    pub fn tokens(&self, text: &str) -> Tokens {
        let mut tokens = Tokens::default();
        self.analyze(text, &mut tokens);
        tokens
    }
}

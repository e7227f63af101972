//! The analyzer: every step from raw text to tokens, in one pass.

mod negation;
mod pass;
mod rewrite;
mod trace;
mod vocabulary;

use self::pass::Pass;
pub use self::trace::Step;
use self::vocabulary::Vocabulary;
use crate::message::Messages;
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
    messages: Messages,
    vocabulary: Vocabulary,
    khoja: Option<Khoja>,
    negation_scope: usize,
    stages: Stages,
}

/// Which steps after tokenising run. A trace switches them on one by one.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stages {
    read_message: bool,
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
                config.root_rules,
                config.roots.entries(lexicon::roots()),
                config.common_roots.entries(lexicon::common_roots()),
                rootless.map(|word| normalizer.normalize(word)),
                |letter| config.normalize.fold_letter(letter),
            )
        });
        let messages = Messages::new(&config.message, &normalizer)?;
        Ok(Self {
            khoja: khoja.transpose()?,
            kinds: config.kinds.clone(),
            emoticons: Emoticons::new(config.emoticons.entries(lexicon::all_emoticons())),
            negation_scope: config.negation.scope,
            stages: Stages {
                read_message: messages.reads_phrases(),
                replace: vocabulary.replaces,
                remove_stop_words: config.stop_words.remove || !config.stop_words.words.is_empty(),
                stemmer: config.stemmer,
                mark_negation: config.negation.mark,
                fast_path: true,
            },
            normalizer,
            messages,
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{NormalizerConfig, Preset};

    #[test]
    fn the_fast_path_equals_the_general_one() {
        let alphabet: Vec<char> = ('\u{61F}'..='\u{656}')
            .chain("ههههااالللمو    #_@.:)!a1٣یکﷲﷺ😂\u{200D}\u{200B}\u{670}".chars())
            .collect();
        let mut configs = Preset::ALL.map(AnalyzerConfig::preset).to_vec();
        configs.push(AnalyzerConfig {
            normalize: NormalizerConfig::none(),
            ..Default::default()
        });
        let mut rng = fastrand::Rng::with_seed(1);
        for config in configs {
            let fast = Analyzer::new(&config.keep_punctuation()).unwrap();
            let mut general = fast.clone();
            general.stages.fast_path = false;
            for _ in 0..20_000 {
                let mut text = String::new();
                for _ in 0..rng.usize(..12) {
                    let times = if rng.u8(..5) == 0 { rng.usize(2..6) } else { 1 };
                    text.extend(std::iter::repeat_n(rng.choice(&alphabet).unwrap(), times));
                }
                assert_eq!(fast.tokens(&text), general.tokens(&text), "{text:?}");
            }
        }
    }
}

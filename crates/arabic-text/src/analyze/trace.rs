//! Showing what each step does to a text.

use super::pass::Pass;
use super::{Analyzer, Stages};
use crate::{Normalizer, NormalizerConfig, Stemmer, Tokens};

/// The state of a text after one step of [`Analyzer::trace`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The step, in a few words.
    pub name: &'static str,
    /// The text after it. From the step named `tokens` on, the tokens with spaces between them.
    pub text: String,
}

/// Copies one step's switches from the second settings to the first.
type Enable = fn(&mut NormalizerConfig, &NormalizerConfig);

const NORMALIZER_STEPS: [(&str, Enable); 8] = [
    ("invisible characters", |to, from| {
        to.remove_invisible = from.remove_invisible
    }),
    ("NFKC", |to, from| to.nfkc = from.nfkc),
    ("variants and digits", |to, from| {
        (to.fold_variants, to.fold_digits) = (from.fold_variants, from.fold_digits);
    }),
    ("lower case", |to, from| to.lowercase = from.lowercase),
    ("marks and tatweel", |to, from| {
        (to.remove_marks, to.remove_tatweel) = (from.remove_marks, from.remove_tatweel);
    }),
    ("letter forms", |to, from| {
        (to.fold_alef, to.yeh) = (from.fold_alef, from.yeh);
        (to.teh_marbuta, to.hamza) = (from.teh_marbuta, from.hamza);
    }),
    ("stretched letters", |to, from| to.stretch = from.stretch),
    ("article", |to, from| to.strip_article = from.strip_article),
];

impl Analyzer {
    /// The text after each step that is switched on. The last is what [`Analyzer::analyze`] gives.
    ///
    /// This analyses the text once for every step, so it is for people, not for bulk work.
    pub fn trace(&self, text: &str) -> Vec<Step> {
        let mut steps = Vec::new();
        let full = self.normalizer.config();
        let mut config = NormalizerConfig {
            doubled_words: full.doubled_words.clone(),
            ..NormalizerConfig::none()
        };
        for (name, enable) in NORMALIZER_STEPS {
            let before = config.clone();
            enable(&mut config, full);
            if config != before {
                steps.push(Step {
                    name,
                    text: Normalizer::new(&config).normalize(text).into_owned(),
                });
            }
        }

        let all = self.stages;
        let stemmed = Stages {
            mark_negation: false,
            ..all
        };
        let filtered = Stages {
            stemmer: Stemmer::None,
            ..stemmed
        };
        let replaced = Stages {
            remove_stop_words: false,
            ..filtered
        };
        let as_message = Stages {
            replace: false,
            ..replaced
        };
        let tokenized = Stages {
            read_message: false,
            ..as_message
        };
        let mut previous = None;
        let mut tokens = Tokens::default();
        for (name, stages) in [
            ("tokens", tokenized),
            ("greetings and names", as_message),
            ("replacements", replaced),
            ("stop words", filtered),
            ("stems", stemmed),
            ("negation", all),
        ] {
            if previous.replace(stages) != Some(stages) {
                Pass::run(self, stages, text, &mut tokens);
                steps.push(Step {
                    name,
                    text: tokens.to_string(),
                });
            }
        }
        steps
    }
}

//! Tests of the public API.

mod lists;
mod message;
mod negation;
mod normalize;
mod oracles;
mod personal;
mod properties;
mod settings;
mod stem;
mod tokenize;

use arabic_text::{Analyzer, AnalyzerConfig};

fn analyzer(config: &AnalyzerConfig) -> Analyzer {
    Analyzer::new(config).unwrap()
}

/// Checks the tokens of each text, given with spaces between them.
#[track_caller]
fn assert_tokens(config: &AnalyzerConfig, cases: &[(&str, &str)]) {
    let analyzer = analyzer(config);
    for (text, expected) in cases {
        assert_eq!(analyzer.tokens(text).to_string(), *expected, "{text:?}");
    }
}

/// The default settings with stop words kept.
fn all_words() -> AnalyzerConfig {
    AnalyzerConfig::default().keep_stop_words()
}

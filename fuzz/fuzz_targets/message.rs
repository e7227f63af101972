//! A message: its markup, clauses, greetings, names and stems, and what the built-in model says.
#![cfg_attr(feature = "libfuzzer", no_main)]

use std::sync::LazyLock;

use arabic_text::{Analyzer, AnalyzerConfig, MessageConfig, Preset, RootRules, Stemmer};
use mashair_fuzz::{check_model, check_spans};
use mashair_pipeline::Classifier;

static ANALYZERS: LazyLock<[Analyzer; 4]> = LazyLock::new(|| {
    let each = [
        (Preset::Default, Stemmer::Khoja, RootRules::Revised),
        (Preset::Sudanese, Stemmer::Khoja, RootRules::Original),
        (Preset::Asa, Stemmer::Light10, RootRules::Revised),
        (Preset::Aracust, Stemmer::None, RootRules::Revised),
    ];
    each.map(|(preset, stemmer, rules)| {
        let mut config = AnalyzerConfig::preset(preset).with_stemmer(stemmer);
        (config.message, config.root_rules) = (MessageConfig::all(), rules);
        Analyzer::new(&config.mark_negation(true)).unwrap()
    })
});

fn check(data: &[u8]) {
    let text = &*String::from_utf8_lossy(data);
    for analyzer in &*ANALYZERS {
        let tokens = analyzer.tokens(text);
        check_spans(
            text,
            tokens.clauses().iter().map(|clause| clause.span.clone()),
        );
        assert!(tokens.iter().is_sorted_by_key(|token| token.span.start));
        for token in tokens.iter() {
            let is_one_word = !token.text.is_empty() && !token.text.contains(char::is_whitespace);
            assert!(is_one_word, "{token:?}");
            check_spans(text, [token.span]);
        }
    }
    check_model(&Classifier::builtin(), text);
}

mashair_fuzz::target!(check);

use arabic_text::{
    AnalyzerConfig, Handling, Khoja, Light10, Normalizer, NormalizerConfig, Preset, Stemmer, Tokens,
};
use fastrand::Rng;

use crate::{all_words, analyzer};

const FRAGMENTS: &str = "ا|ا|ل|ل|ه|ه|م|و|ي|ة|ى|أ|ؤ|ء|خ|ش|ت|ال|ما|لا|في|كتب|ممتاز| | | |\n|ـ|\u{64E}|\u{651}|\u{654}|\u{653}|\u{301}|\
    \u{200D}|\u{200B}|\u{200F}|\u{FE0F}|\u{20E3}|\u{FE70}|ی|ﻻ|ﷲ|ﷺ|٣|1|.|,|!|:|)|(|^|_|#|@|/|'|&amp;|a|h|D|İ|http://|www.|.com|😂|🏽|♀|🇸|™|½";

/// Text made of the characters that steps treat specially, with a few from anywhere in Unicode.
fn texts(seed: u64, count: usize) -> impl Iterator<Item = String> {
    let fragments: Vec<&str> = FRAGMENTS.split('|').collect();
    let mut rng = Rng::with_seed(seed);
    (0..count).map(move |_| {
        let mut text = String::new();
        for _ in 0..rng.usize(..12) {
            let fragment = rng.choice(&fragments).unwrap();
            match rng.u8(..20) {
                0 => text.push(rng.char(..'\u{20000}')),
                1..4 => text.push_str(&fragment.repeat(rng.usize(2..6))),
                _ => text.push_str(fragment),
            }
        }
        text
    })
}

fn configs() -> Vec<AnalyzerConfig> {
    let mut configs = Preset::ALL.map(AnalyzerConfig::preset).to_vec();
    configs.extend(Stemmer::ALL.map(|s| all_words().with_stemmer(s).mark_negation(true)));
    for handling in [Handling::Keep, Handling::Split] {
        for normalize in [NormalizerConfig::none(), NormalizerConfig::default()] {
            let mut config = AnalyzerConfig {
                normalize,
                ..all_words().keep_punctuation()
            };
            let kinds = &mut config.kinds;
            (kinds.hashtags, kinds.mentions, kinds.links) = (handling, handling, handling);
            (kinds.emoji, kinds.numbers, kinds.other_words) = (handling, handling, handling);
            configs.push(config);
        }
    }
    configs
}

#[test]
fn spans_are_valid_and_in_order_and_tokens_hold_no_space() {
    let mut tokens = Tokens::default();
    for config in configs() {
        let analyzer = analyzer(&config);
        for text in texts(1, 10_000) {
            analyzer.analyze(&text, &mut tokens);
            let mut previous = 0..0;
            for token in &tokens {
                assert!(
                    text.get(token.span.clone()).is_some_and(|s| !s.is_empty()),
                    "{text:?}"
                );
                assert!(
                    token.span.start >= previous.end || token.span == previous,
                    "{text:?}"
                );
                assert!(!token.text.is_empty(), "{text:?}");
                assert!(!token.text.contains(char::is_whitespace), "{text:?}");
                previous = token.span;
            }
        }
    }
}

#[test]
fn frozen_settings_and_a_reused_buffer_change_nothing() {
    let mut tokens = Tokens::default();
    for config in configs() {
        let (live, frozen) = (analyzer(&config), analyzer(&config.frozen()));
        for text in texts(2, 2_000) {
            live.analyze(&text, &mut tokens);
            assert_eq!(tokens, frozen.tokens(&text), "{text:?}");
        }
    }
}

#[test]
fn normalising_twice_changes_nothing() {
    let normalizer = Normalizer::default();
    let every_character = ('\0'..'\u{20000}').map(|c| format!("{c} ب{c}ب"));
    let mut faults = Vec::new();
    for text in texts(3, 100_000).chain(every_character) {
        let once = normalizer.normalize(&text);
        let twice = normalizer.normalize(&once);
        if once != twice {
            faults.push(format!("{text:?} gives {once:?}, then {twice:?}"));
        }
    }
    assert!(
        faults.is_empty(),
        "{} faults: {:#?}",
        faults.len(),
        &faults[..faults.len().min(20)]
    );
}

#[test]
fn no_word_stems_to_nothing() {
    let (light10, khoja) = (Light10::strict(), Khoja::default());
    for text in texts(4, 50_000) {
        assert_eq!(light10.stem(&text).is_empty(), text.is_empty());
        assert_eq!(khoja.stem(&text).is_empty(), text.is_empty());
    }
}

/// Quadratic work on any of these would not finish.
#[test]
fn long_runs_of_anything_are_analysed() {
    let analyzer = analyzer(&all_words().keep_punctuation().mark_negation(true));
    let normalizer = Normalizer::default();
    let patterns = [
        "a.",
        "a@",
        "1,",
        "#_",
        "ههههبتث",
        "بببت",
        "\u{651}\u{64E}",
        "😂\u{200D}",
        "a'",
        "اا ب",
    ];
    for fragment in FRAGMENTS.split('|').chain(patterns) {
        let text = format!("{}x نهاية", fragment.repeat(100_000 / fragment.len()));
        assert_eq!(
            analyzer
                .tokens(&text)
                .iter()
                .next_back()
                .unwrap()
                .text
                .trim_start_matches('¬'),
            "نهايه"
        );
        assert!(normalizer.normalize(&text).ends_with("نهايه"));
    }
}

use std::collections::HashSet;

use arabic_text::lexicon::{self, Polarity};
use arabic_text::{Analyzer, AnalyzerConfig, Error, Prayers, Preset, StopList, TokenKind};

use crate::{all_words, analyzer, assert_tokens};

#[test]
fn stop_words_go_in_every_dialect_and_spelling() {
    let text = "إلى الى أنـا شنو دلوقتي شلون هيك ديال السوق";
    assert_tokens(&AnalyzerConfig::default(), &[(text, "السوق")]);
    let mut config = AnalyzerConfig::default();
    config.stop_words.lists = vec![StopList::Maghrebi];
    config.stop_words.words = vec![" إِدارة ".into(), "RT".into(), String::new()];
    assert_tokens(&config, &[("rt في اداره ديال البنك", "في البنك")]);
}

#[test]
fn the_default_keeps_every_word_that_carries_sentiment() {
    let analyzer = Analyzer::default();
    let polar = [Polarity::Positive, Polarity::Negative].into_iter();
    let words = polar.flat_map(|p| lexicon::acronyms(p).chain(lexicon::interjections(p)));
    for word in words
        .chain(lexicon::intensifiers())
        .chain(lexicon::contrast_words())
    {
        assert_eq!(analyzer.tokens(word).len(), 1, "{word}");
    }
}

#[test]
fn listed_emoji_and_emoticons_are_spelled_as_their_tokens() {
    let analyzer = Analyzer::default();
    let mut seen = HashSet::new();
    for polarity in [Polarity::Positive, Polarity::Negative] {
        let emoji = lexicon::emoji(polarity).map(|text| (text, TokenKind::Emoji));
        let emoticons = lexicon::emoticons(polarity).map(|text| (text, TokenKind::Emoticon));
        for (text, kind) in emoji.chain(emoticons) {
            let tokens = analyzer.tokens(text);
            assert_eq!(
                tokens.iter().map(|t| (t.text, t.kind)).collect::<Vec<_>>(),
                [(text, kind)]
            );
            assert!(seen.insert(text), "{text} is listed twice");
        }
    }
}

#[test]
fn replacements_go_through_the_later_steps() {
    let mut config = AnalyzerConfig::default().mark_negation(true);
    for (from, to) in [
        ("مووش", "مش"),
        ("إنشالله", "إن شاء الله"),
        ("👌🏻", "ممتاز"),
        ("اممم", ""),
    ] {
        config.replacements.insert(from.into(), to.into());
    }
    assert_tokens(
        &config,
        &[
            ("انشالله 👌 امممم", "شاء الله ممتاز"),
            ("مووش حلو", "مش ¬حلو"),
        ],
    );
}

#[test]
fn entries_that_could_never_work_are_refused() {
    let mut config = AnalyzerConfig::default();
    config.stop_words.words.push("من فضلك".into());
    let error = Analyzer::new(&config).unwrap_err();
    assert_eq!(
        error,
        Error::SeveralWords {
            list: "stop_words",
            entry: "من فضلك".into()
        }
    );

    let mut config = all_words();
    config
        .replacements
        .extend([("أوك".into(), "نعم".into()), ("اوك".into(), "حسنا".into())]);
    assert!(matches!(
        Analyzer::new(&config),
        Err(Error::ConflictingReplacements { .. })
    ));
}

#[test]
fn each_preset_follows_its_paper() {
    let text = "@a الخدمة في الفندق ليست سيئة، ok شنو 15 😍 :( #مؤتمر ممتاز غالي";
    for (preset, expected) in [
        (
            Preset::Default,
            "الخدمه الفندق ليست سيئه ok 15 😍 :( مؤتمر ممتاز غالي",
        ),
        (Preset::Sudanese, "الخدمه الفندق سيءه مءتمر ممتاز غالي"),
        (
            Preset::Asa,
            "الخدمه الفندق سيئه ok شنو POSITIVE NEGATIVE متاز غالى",
        ),
        (
            Preset::Aracust,
            "خدمه في فندق ليست سييه ok شنو موتمر ممتاز غالي",
        ),
    ] {
        assert_tokens(&AnalyzerConfig::preset(preset), &[(text, expected)]);
    }
    let asa = AnalyzerConfig::preset(Preset::Asa);
    assert_tokens(&asa, &[("LOL أفففف 🚗", "POSITIVE NEGATIVE")]);
    assert_tokens(
        &AnalyzerConfig::preset(Preset::Aracust),
        &[("ءمل على", "امل علي")],
    );
}

#[test]
fn prayers_are_found_as_whole_words_in_any_spelling() {
    for prayers in [Prayers::default(), Prayers::new(Prayers::builtin_phrases())] {
        for text in [
            "شكرا وجزاكُم اللـه خيرا",
            "#يا_رب",
            "ياااارب",
            "النبي ﷺ",
            "الله لا يوفقكم",
        ] {
            assert!(prayers.occurs_in(text), "{text}");
        }
        for text in ["", "الله", "والله تعبت", "يا ربيع", "جزاك"] {
            assert!(!prayers.occurs_in(text), "{text}");
        }
    }
    let own = Prayers::new(["عساك بخير", "!"]);
    assert!(own.occurs_in("عساك بخيييير!") && !own.occurs_in("يا رب!"));
}

#[test]
fn a_trace_shows_the_steps_that_run_and_ends_with_the_tokens() {
    let config = AnalyzerConfig::default().with_stemmer(arabic_text::Stemmer::Light10);
    let steps = analyzer(&config.mark_negation(true)).trace("هي مش حِلوووة");
    let shown: Vec<_> = steps
        .iter()
        .map(|step| (step.name, step.text.as_str()))
        .collect();
    let expected = [
        ("lower case", "هي مش حِلوووة"),
        ("marks and tatweel", "هي مش حلوووة"),
        ("letter forms", "هي مش حلوووه"),
        ("stretched letters", "هي مش حلوه"),
        ("tokens", "هي مش حلوه"),
        ("stop words", "مش حلوه"),
        ("stems", "مش حلو"),
        ("negation", "مش ¬حلو"),
    ];
    assert_eq!(shown[3..], expected);
}

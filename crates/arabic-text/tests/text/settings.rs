use arabic_text::{Analyzer, AnalyzerConfig, Khoja, Prayers, Preset, Stemmer, WordList};

#[test]
fn names_round_trip_and_unknown_ones_list_the_choices() {
    for preset in Preset::ALL {
        assert_eq!(preset.to_string().parse(), Ok(preset));
    }
    for stemmer in Stemmer::ALL {
        assert_eq!(stemmer.to_string().parse(), Ok(stemmer));
    }
    let error = "porter".parse::<Stemmer>().unwrap_err().to_string();
    assert_eq!(
        error,
        "unknown stemmer \"porter\": choose from none, light10, khoja"
    );
}

#[test]
fn freezing_writes_out_only_the_lists_in_use() {
    let frozen = AnalyzerConfig::default().frozen();
    assert!(frozen.stop_words.lists.is_empty() && frozen.stop_words.words.contains(&"في".into()));
    assert!(!frozen.emoticons.builtin && !frozen.normalize.doubled_words.builtin);
    assert_eq!(
        [&frozen.roots, &frozen.negation.negators],
        [&WordList::default(); 2]
    );
    assert_eq!(frozen.frozen(), frozen);

    let mut everything = AnalyzerConfig::default()
        .with_stemmer(Stemmer::Khoja)
        .mark_negation(true);
    everything.polarity.replace = true;
    everything.message = arabic_text::MessageConfig::all();
    assert!(!format!("{:?}", everything.frozen()).contains("builtin: true"));
}

#[test]
fn threads_can_share_everything() {
    fn shared<T: Send + Sync + Clone>(value: T) -> T {
        std::thread::scope(|scope| scope.spawn(|| value.clone()).join().unwrap())
    }
    assert_eq!(shared(Analyzer::default()).tokens("نعم").len(), 1);
    assert_eq!(shared(Khoja::default()).stem("كاتب"), "كتب");
    assert!(shared(Prayers::default()).occurs_in("يا رب"));
}

#[cfg(feature = "serde")]
#[test]
fn partial_toml_fills_from_the_default_and_unknown_keys_are_refused() {
    let text = "stemmer = 'light10'\nnormalize.yeh = 'final-dotless'\nstop_words.words = ['rt']";
    let mut expected = AnalyzerConfig::default().with_stemmer(Stemmer::Light10);
    // Settings that were stored before this key existed keep their stems.
    expected.root_rules = arabic_text::RootRules::Original;
    expected.normalize.yeh = arabic_text::Yeh::FinalDotless;
    expected.stop_words.words.push("rt".into());
    assert_eq!(toml::from_str::<AnalyzerConfig>(text).unwrap(), expected);

    let error = toml::from_str::<AnalyzerConfig>("kinds.emojis = 'drop'").unwrap_err();
    assert!(error.to_string().contains("unknown field `emojis`"));

    let frozen = expected.frozen();
    let json = serde_json::to_string(&frozen).unwrap();
    assert_eq!(
        serde_json::from_str::<AnalyzerConfig>(&json).unwrap(),
        frozen
    );
    assert_eq!(
        toml::from_str::<AnalyzerConfig>(&toml::to_string(&frozen).unwrap()).unwrap(),
        frozen
    );
}

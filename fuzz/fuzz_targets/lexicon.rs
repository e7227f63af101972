//! A user's lists: a polarity lexicon, topics' keywords, and phrases with braces.
#![cfg_attr(feature = "libfuzzer", no_main)]

use arabic_text::{Analyzer, AnalyzerConfig, WordList};
use mashair_corpus::Corpus;
use mashair_pipeline::{Classifier, Recipe, Topics};

fn check(data: &[u8]) {
    let text = &*String::from_utf8_lossy(data);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, data).unwrap();
    let mut recipe = Recipe::from_toml("features.extra = ['lexicon']").unwrap();
    recipe.lexicon = Some(file.path().into());
    let corpus = Corpus::from_pairs([("خدمة حلوة", "positive"), ("نت بطيء", "negative")]);
    if let Ok(model) = recipe.fit(&corpus) {
        mashair_fuzz::check_model(&model, text);
        let loaded = Classifier::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(loaded.predict(text), model.predict(text));
    } else if let Ok(topics) = Topics::from_keywords(text) {
        mashair_fuzz::check_topics(&topics, text);
    } else {
        let mut config = AnalyzerConfig::default().drop_markup();
        config.message.mask_names = true;
        config.message.names = WordList::only(text.lines().step_by(2));
        config.message.placeholders = WordList::only(text.lines().skip(1).step_by(2));
        for token in Analyzer::new(&config)
            .map(|own| own.tokens(text))
            .unwrap_or_default()
            .iter()
        {
            mashair_fuzz::check_spans(text, [token.span]);
        }
    }
}

mashair_fuzz::target!(check);

use mashair_corpus::Corpus;
use mashair_pipeline::{Classifier, Error, LexiconChanges, Result};

use crate::recipe;

const LEXICON: &str = "[+2]\nجميل, عجب, ما قصر\n[-2]\nرديء، غالي، مبيشتغلش\n[0]\nجميل بثينة\n\
                       [negator]\nما, مش\n[contrast]\nلكن\n[wish]\nليت\n[intensifier]\nجدا";

/// A model that knows nothing but the lexicon's two weights.
fn model(lexicon: &str, mark_negation: bool) -> Result<Classifier> {
    let folder = tempfile::tempdir().unwrap();
    let mut recipe = recipe("features = { ngrams = [], extra = ['lexicon'] }");
    recipe.analyzer.negation.mark = mark_negation;
    let path = recipe.lexicon.insert(folder.path().join("words.txt"));
    std::fs::write(path, lexicon).unwrap();
    recipe.fit(&Corpus::from_pairs([("جميل", "pos"), ("رديء", "neg")]))
}

#[test]
fn context_changes_a_words_weight_with_or_without_negation_marks() {
    for marks in [false, true] {
        check_context(&model(LEXICON, marks).unwrap());
    }
}

fn check_context(model: &Classifier) {
    let lean = |text| model.predict(text).probabilities().last().unwrap().1 - 0.5;
    for text in [
        "وبالجميلة",
        "عجبني",
        "ما قصرت",
        "غالي لكن جميل",
        "مش غالي",
        "مش عارف، جميل",
    ] {
        assert!(lean(text) > 0.02, "{text}");
    }
    for text in [
        "ما عجبني",
        "ماعجبنيش",
        "وماعجبني",
        "موجميل",
        "ما عجبنيش",
        "مش جميل",
        "جميل لكن غالي",
        "ليت الجو جميل",
    ] {
        assert!(lean(text) < -0.02, "{text}");
    }
    assert!(lean("جميل بثينة").abs() < 0.02 && lean("بيشتغل").abs() < 0.02);
    assert!(lean("مبيشتغلش") < -0.02);
    assert!(lean("جميل جدا") > lean("جميل"));
}

#[test]
fn a_malformed_lexicon_names_its_line() {
    let Err(Error::File { cause, .. }) = model("[+1]\nجميل\n[good]\n", false) else {
        panic!("the heading was accepted");
    };
    assert!(matches!(*cause, Error::Lexicon { line: 3, .. }));
}

#[test]
fn a_phrase_that_loses_a_stop_word_does_not_become_the_rest() {
    let settings = "analyzer.preset = 'sudanese'\nfeatures = { ngrams = [], extra = ['lexicon'] }";
    let model = recipe(settings).fit(&crate::sample()).unwrap();
    assert_eq!(
        model.predict("الشبكة").probabilities().last(),
        model.predict("الطاولة").probabilities().last()
    );
}

#[test]
fn later_entries_and_the_users_changes_win_also_after_saving() {
    let reversed = model(&format!("{LEXICON}\n[-3]\nعجب"), false).unwrap();
    let mut changed = recipe("features = { ngrams = [], extra = ['lexicon'] }");
    changed.add_lexicon = LexiconChanges::words([("ممتاز", -3), ("زنخروف", 3)]);
    let corpus = Corpus::from_pairs([("جميل", "pos"), ("رديء", "neg")]);
    let changed = changed.fit(&corpus).unwrap();
    for (model, text, label) in [
        (&reversed, "عجب", "negative"),
        (&changed, "ممتاز", "negative"),
        (&changed, "زنخروف", "positive"),
        (&changed, "رائع", "positive"),
    ] {
        let saved = Classifier::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(saved.predict(text).label(), Some(label), "{text}");
    }
}

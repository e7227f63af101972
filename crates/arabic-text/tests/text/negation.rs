use arabic_text::{AnalyzerConfig, Stemmer, lexicon};

use crate::{analyzer, assert_tokens};

fn marking() -> AnalyzerConfig {
    AnalyzerConfig::default().mark_negation(true)
}

#[test]
fn every_dialects_negator_opens_a_scope() {
    for negator in ["لا", "لم", "ما", "مش", "مو", "مب", "ماشي", "ولا", "غير"]
    {
        assert_tokens(
            &marking(),
            &[(&format!("{negator} زين"), &format!("{negator} ¬زين"))],
        );
    }
}

#[test]
fn a_scope_ends_with_its_clause_or_after_three_words() {
    assert_tokens(
        &marking(),
        &[
            ("مش نظيف، رخيص", "مش ¬نظيف رخيص"),
            ("مش نظيف\nرخيص", "مش ¬نظيف رخيص"),
            ("مش نظيف بس رخيص", "مش ¬نظيف بس رخيص"),
            ("لم يصل في الموعد طلب امس", "لم ¬يصل ¬الموعد ¬طلب امس"),
            ("#لا_للغلاء", "لا ¬للغلاء"),
            ("ما شاء الله نظيف", "ما شاء الله نظيف"),
        ],
    );
}

#[test]
fn the_circumfix_negates_the_word_inside_it() {
    assert_tokens(
        &marking(),
        &[
            ("ماعجبنيش الاكل", "¬عجبني ¬الاكل"),
            ("ومبحبش", "¬بحب"),
            ("ما عجبنيش", "ما ¬عجبنيش"),
            ("مدهش ومغشوش مراكش", "مدهش ومغشوش مراكش"),
        ],
    );
}

#[test]
fn the_stem_is_what_gets_marked() {
    let text = "ليست النظافة";
    assert_tokens(
        &marking().with_stemmer(Stemmer::Light10),
        &[(text, "ليست ¬نظاف")],
    );
    assert_tokens(
        &marking().with_stemmer(Stemmer::Khoja),
        &[(text, "ليست ¬نظف")],
    );
}

#[test]
fn no_stemmer_or_default_stop_list_touches_a_negator() {
    let whole = analyzer(&crate::all_words());
    for stemmer in Stemmer::ALL {
        let analyzer = analyzer(&AnalyzerConfig::default().with_stemmer(stemmer));
        for negator in lexicon::negators() {
            assert_eq!(analyzer.tokens(negator), whole.tokens(negator), "{stemmer}");
        }
    }
}

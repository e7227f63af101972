use crate::{every_kind, recipe, sample};

const TEXTS: [&str; 3] = [
    "الخِدمة ممتااازة والله، بس النت مش سريع 😡 #شكرا_لكم",
    "@someone ما عجبني العرض العرض أبدا",
    "ﻻ أنصح بهم",
];

#[test]
fn a_linear_models_words_leave_only_its_bias() {
    let corpus = sample().keep_labels(&["positive", "negative"]).unwrap();
    let mut recipes = every_kind();
    recipes.retain(|recipe| {
        ["default", "svm", "nb", "dense-logistic"].contains(&recipe.name.as_str())
    });
    for recipe in recipes {
        let model = recipe.fit(&corpus).unwrap();
        let toward_positive =
            |label: &str, score: f32| if label == "positive" { score } else { -score };
        let plain = model.explain(TEXTS[2]);
        assert_eq!(model.explain("https://example.com").label, "");
        let together = model.clone().explaining().predict_batch(&TEXTS);
        for (text, verdict) in TEXTS.into_iter().zip(together) {
            let why = model.explain(text);
            assert_eq!(verdict.explanation(), Some(&why));
            assert!(why.exact && model.predict(text).label() == Some(&why.label));
            assert!(
                why.words
                    .iter()
                    .all(|word| text[word.span.clone()] == word.text)
            );
            let from_words: f32 = why.words.iter().map(|word| word.weight).sum();
            let left = toward_positive(&why.label, why.score - from_words);
            assert!(
                (left - toward_positive(&plain.label, plain.base)).abs() < 1e-3,
                "{}",
                recipe.name
            );
        }
    }
}

#[test]
fn other_models_are_explained_by_removing_words() {
    let model = recipe("base = 'forest'").fit(&sample()).unwrap();
    let why = model.explain("زرافة شكرا");
    assert!(!why.exact);
    assert_eq!(
        (
            why.label.as_str(),
            why.words.len(),
            why.words[0].text.as_str()
        ),
        ("positive", 1, "شكرا")
    );
}

#[test]
fn the_strongest_terms_are_the_telling_ones() {
    let rows = [
        ("شاي حلو", "pos"),
        ("قهوه حلو", "pos"),
        ("شاي بارد", "neg"),
        ("قهوه بارد", "neg"),
    ];
    let model = recipe("")
        .fit(&mashair_corpus::Corpus::from_pairs(rows))
        .unwrap();
    let terms = model.strongest_terms(1);
    assert_eq!(
        [terms[0][0].term.as_str(), terms[1][0].term.as_str()],
        ["بارد", "حلو"]
    );
}

#[test]
fn a_word_pulls_toward_its_label_whichever_label_wins() {
    let rows = [("حلو", "pos"), ("زفت", "neg"), ("متى", "neu")];
    let corpus = mashair_corpus::Corpus::from_pairs(rows);
    let model = recipe("features.ngrams = [{ sublinear = false }]")
        .fit(&corpus)
        .unwrap();
    for (text, label) in [
        ("زفت حلو حلو", "positive"),
        ("زفت متى متى", "neutral"),
        ("زفت", "negative"),
    ] {
        let why = model.explain(text);
        assert_eq!((&*why.label, &*why.words[0].toward), (label, "negative"));
    }
}

use mashair_corpus::Corpus;
use mashair_pipeline::{Classifier, Error, Outcome, Prediction, Recipe};

use crate::{every_kind, nonsense, recipe, sample};

#[test]
fn public_types_cross_threads() {
    fn shareable<T: Send + Sync + 'static>() {}
    shareable::<(Classifier, Prediction, Recipe, Error)>();
}

#[test]
fn every_model_marks_texts_with_nothing_usable_and_answers_alike_in_a_batch() {
    let corpus = sample().subset(&Vec::from_iter(0..100));
    let empty = [
        "",
        " \n",
        "؟!",
        "@someone https://example.com",
        "٢٠٢٤",
        "你好",
    ];
    let texts: Vec<&str> = corpus.texts().take(20).chain(empty).collect();
    for recipe in every_kind() {
        let model = recipe.fit(&corpus).unwrap();
        for (text, prediction) in texts.iter().zip(model.predict_batch(&texts)) {
            assert_eq!(model.predict(text), prediction, "{}", recipe.name);
            let total: f32 = prediction.probabilities().map(|(_, p)| p).sum();
            // Hashing gives an unknown word a known bucket.
            if empty.contains(text) && (recipe.name != "vote" || *text != "你好") {
                assert_eq!(
                    (prediction.outcome(), prediction.label()),
                    (Outcome::NoUsableText, None),
                    "{} {text}",
                    recipe.name
                );
            } else {
                assert!((total - 1.0).abs() < 1e-5, "{}", recipe.name);
            }
        }
    }
}

#[test]
fn a_rows_other_column_is_read_by_name() {
    let rows = nonsense(60)
        .into_iter()
        .zip(["TRUE,neg", "FALSE,pos"].iter().cycle());
    let file: String = rows
        .map(|(text, rest)| format!("{text},{rest}\n"))
        .collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    std::fs::write(&path, format!("text,sarcasm,label\n{file}")).unwrap();
    let corpus = Corpus::read(path).unwrap();
    let model = recipe("features.extra = [{ column = 'sarcasm' }]")
        .fit(&corpus)
        .unwrap();
    let label = |flag| {
        model
            .predict_row(corpus.text(0), &[("Sarcasm", flag)])
            .map(|p| p.label().map(str::to_owned))
    };
    assert_eq!(label("true").unwrap().unwrap(), "negative");
    assert_eq!(label("0").unwrap().unwrap(), "positive");
    assert!(matches!(label("maybe"), Err(Error::Column { .. })));
    assert!(matches!(
        model.predict_row("نص", &[]),
        Err(Error::MissingColumn(_))
    ));
}

#[test]
fn choosing_among_labels_keeps_their_odds() {
    let model = recipe("").fit(&sample()).unwrap();
    let probabilities = |model: &Classifier| {
        Vec::from_iter(
            model
                .predict("متى يفتح الفرع")
                .probabilities()
                .map(|(_, p)| p),
        )
    };
    let (all, two) = (
        probabilities(&model),
        probabilities(&model.among(&["POS", "neg"]).unwrap()),
    );
    assert_eq!(two[1], 0.0);
    assert!((two[0] - all[0] / (all[0] + all[2])).abs() < 1e-6);
}

#[test]
fn a_stack_calibrates_overconfident_bayes() {
    let errors = ["", "stack = {}"].map(|stack| {
        let recipe = recipe(&format!(
            "base = 'nb'\nfeatures.ngrams.normalize = false\n{stack}"
        ));
        recipe
            .cross_validate(&sample(), &Default::default())
            .unwrap()
            .calibration_error
    });
    assert!(errors[1] < 0.5 * errors[0], "{errors:?}");
}

use mashair_corpus::Corpus;
use mashair_pipeline::{Classifier, Recipe};

/// The last two words are in no training text, and keys are not normalised.
const VECTORS: &str = "4 2\nجيدة 1 0\nسيئة -1 0\nبديعة 0.9 0.1\nكارثية -0.9 0.1\n";

#[test]
fn a_saved_model_knows_words_by_their_vectors_alone() {
    let rows = (0..40).map(|at| {
        (
            format!("{} {at}", ["جيده", "سيئه"][at % 2]),
            ["pos", "neg"][at % 2],
        )
    });
    let corpus = Corpus::from_pairs(rows);
    let mut recipes = vec!["features.ngrams = []"];
    if cfg!(feature = "neural") {
        recipes.push("base = 'cnn'\nmodel.training.epochs = 40\nfeatures.ngrams = []\nfeatures.vectors.frozen = true");
    }
    for settings in recipes {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("words.vec"), VECTORS).unwrap();
        let path = folder.path().join("recipe.toml");
        std::fs::write(
            &path,
            format!("{settings}\nfeatures.vectors.path = 'words.vec'"),
        )
        .unwrap();
        let model = Recipe::read(path).unwrap().fit(&corpus).unwrap();
        assert!(
            model.notes()[0]
                .to_string()
                .contains("cover 50.0% of the tokens")
        );
        drop(folder);
        let model = Classifier::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(
            model.predict("بديعة").label(),
            Some("positive"),
            "{settings}"
        );
        assert_eq!(
            model.predict("كارثيه").label(),
            Some("negative"),
            "{settings}"
        );
        assert_eq!(model.predict("مجهولة").label(), None);
    }
}

use mashair_features::{Criterion, Ngrams, Selection, Vectorizer, Weighting};

use crate::ngrams::documents;

#[test]
fn scores_match_values_worked_by_hand() {
    let texts = documents(&["good good net", "good net", "bad net", "net"]);
    let labels = [1, 1, 0, 0];
    let counts = Ngrams::default().weighted(Weighting::Tf);
    let (vectorizer, matrix) = Vectorizer::fit(&[counts], &texts).unwrap();
    let column = |word| {
        (0..3)
            .find(|&c| vectorizer.term(c).unwrap().1 == word)
            .unwrap()
    };

    let chi = Criterion::ChiSquared.scores(&matrix, &labels).unwrap();
    assert_eq!(
        ["good", "bad", "net"].map(|w| chi[column(w)]),
        [3.0, 1.0, 0.0]
    );

    let gain = Criterion::InformationGain.scores(&matrix, &labels).unwrap();
    let bad = 0.75 * (4.0f64 / 3.0).ln();
    for (word, expected) in [("good", 2f64.ln()), ("bad", bad), ("net", 0.0)] {
        assert!((gain[column(word)] - expected).abs() < 1e-12, "{word}");
    }

    let best = Selection {
        by: Criterion::ChiSquared,
        keep: 1,
    };
    let selected = best.fit(&matrix, &labels).unwrap();
    assert_eq!(selected.kept(), [column("good") as u32]);
    assert_eq!(selected.transform(&matrix).unwrap().data(), [2.0, 1.0]);
}

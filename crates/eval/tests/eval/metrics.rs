//! The expected values are scikit-learn 1.9.1's on the same labels.

use mashair_eval::{Error, Metrics, expected_calibration_error};

use crate::{assert_close, names};

fn scored(answer: impl Fn(u32, u32) -> Option<u32>) -> Metrics {
    let truth: Vec<u32> = (0..100).map(|row| row * row % 7 % 3).collect();
    let predicted: Vec<_> = (0..)
        .zip(&truth)
        .map(|(row, &actual)| answer(row, actual))
        .collect();
    Metrics::new(
        &names(&["negative", "neutral", "positive", "mixed"]),
        &truth,
        &predicted,
    )
    .unwrap()
}

#[test]
fn a_class_that_is_only_predicted_lowers_macro_f1_but_not_balanced_accuracy() {
    let metrics = scored(|row, actual| Some(if row % 3 == 0 { row % 4 } else { actual }));
    assert_close(metrics.accuracy, 0.75);
    assert_close(metrics.balanced_accuracy, 0.762_280_701_754);
    assert_close(metrics.macro_f1, 0.573_262_032_086);
    assert_close(metrics.f1_pn.unwrap(), 0.734_759_358_289);
    assert_close(metrics.majority_baseline, 0.57);
    let neutral = &metrics.per_class[1];
    assert_close(neutral.precision, 0.933_333_333_333);
    assert_close(neutral.recall, 0.736_842_105_263);
    assert_close(neutral.f1, 0.823_529_411_765);
    assert_eq!(
        metrics.confusion.counts,
        [[12, 1, 1, 1], [5, 42, 5, 5], [2, 2, 21, 3], [0; 4]]
    );
}

#[test]
fn abstentions_are_wrong_and_keep_their_support() {
    let metrics = scored(|row, actual| {
        (row % 10 != 0).then_some(if row % 3 == 0 { row % 2 } else { actual })
    });
    assert_eq!((metrics.rows, metrics.unanswered), (100, 10));
    assert_eq!(metrics.confusion.unanswered, [2, 5, 3, 0]);
    assert!(
        metrics
            .per_class
            .iter()
            .map(|class| class.support)
            .eq([15, 57, 28, 0])
    );
    assert_close(metrics.accuracy, 0.72);
    assert_close(metrics.balanced_accuracy, 0.704_135_338_346);
    assert_close(metrics.macro_f1, 0.721_654_988_322);
    assert_close(metrics.f1_pn.unwrap(), 0.675_075_075_075);
}

#[test]
fn no_answers_at_all_score_zero() {
    let metrics = scored(|_, _| None);
    assert_eq!(
        (metrics.accuracy, metrics.macro_f1, metrics.f1_pn),
        (0.0, 0.0, Some(0.0))
    );
    assert!(!serde_json::to_string(&metrics).unwrap().contains("null"));
}

#[test]
fn f1_pn_needs_both_names() {
    let metrics = Metrics::new(&names(&["positive", "other"]), &[0, 1], &[Some(0), Some(1)]);
    assert_eq!(metrics.unwrap().f1_pn, None);
}

#[test]
fn bad_predictions_are_errors() {
    let error = |truth, predicted| Metrics::new(&names(&["a", "b"]), truth, predicted).unwrap_err();
    assert_eq!(error(&[], &[]), Error::NoRows);
    assert_eq!(
        error(&[0], &[]).to_string(),
        "expected 1 predictions, but got 0"
    );
    let unknown = Error::UnknownClass {
        row: 1,
        class: 2,
        class_count: 2,
    };
    assert_eq!(error(&[0, 2], &[None, None]), unknown);
    assert_eq!(error(&[0, 1], &[None, Some(2)]), unknown);
}

#[test]
fn calibration_error_weights_each_bin_by_its_rows() {
    // The top bin is 0.95 too sure in all, and the bin from 0.5 is 0.45 too doubtful.
    let error = expected_calibration_error(&[1.0, 0.95, 0.55], &[true, false, true]);
    assert_close(error.unwrap(), 1.4 / 3.0);
    assert!(expected_calibration_error(&[f32::NAN], &[true]).is_err());
    assert!(expected_calibration_error(&[1.5], &[true]).is_err());
    assert!(expected_calibration_error::<f64>(&[], &[]).is_err());
}

use fastrand::Rng;
use mashair_eval::{Error, OutOfFold, Split, cross_validate, repeated_folds, stratified_folds};

use crate::{assert_close, assert_near, labels_of, names};

#[test]
fn a_model_that_memorises_scores_at_chance_when_copies_stay_together() {
    let mut rng = Rng::with_seed(1);
    let labels = Vec::from_iter((0..200).map(|_| rng.u32(..2))).repeat(3);
    let texts = Vec::from_iter(0..200).repeat(3);
    let memorise = |split: &Split| {
        let recall = |&row: &usize| split.train.iter().find(|&&seen| texts[seen] == texts[row]);
        Ok::<_, Error>(
            split
                .test
                .iter()
                .map(recall)
                .map(|at| at.map_or(0, |&at| labels[at]))
                .collect(),
        )
    };
    let accuracy = |groups| {
        let splits = stratified_folds(&labels, groups, 5, 0).unwrap();
        let predictions = cross_validate(&splits, memorise).unwrap();
        predictions
            .metrics(&names(&["a", "b"]), &labels)
            .unwrap()
            .accuracy
    };
    assert_near(accuracy(Some(&texts)), 0.5, 0.1);
    assert!(accuracy(None) > 0.9);
}

#[test]
fn repeats_line_up_with_their_rows_and_do_not_narrow_the_interval() {
    let (labels, classes) = (labels_of(&[100, 100]), names(&["a", "b"]));
    let splits = repeated_folds(&labels, None, 4, 9, 0).unwrap();
    let rows = cross_validate(&splits, |split| Ok::<_, Error>(split.test.clone())).unwrap();
    assert_eq!(rows.rows(), rows.predictions());
    assert!(
        rows.by_split()
            .zip(&splits)
            .all(|((rows, _), split)| rows == split.test)
    );

    let answers = rows.map(|&row| (row % 4 != 0).then_some(labels[row]));
    assert_eq!(
        answers
            .correct(&labels)
            .unwrap()
            .iter()
            .filter(|&&right| right)
            .count(),
        1350
    );
    let scores = answers.split_metrics(&classes, &labels).unwrap();
    assert_close(
        scores.iter().map(|split| split.accuracy).sum::<f64>() / 36.0,
        0.75,
    );
    let interval = answers
        .intervals(&classes, &labels, None, 0)
        .unwrap()
        .accuracy;
    assert_near(interval.high - interval.low, 0.12, 0.02);
    assert!(matches!(
        answers.metrics(&classes, &[0]),
        Err(Error::UnknownRow { .. })
    ));
}

#[test]
fn failures_name_the_first_split() {
    let splits = stratified_folds(&[0, 1, 0, 1], None, 2, 0).unwrap();
    let short = cross_validate(&splits, |_| Ok::<_, Error>(vec![0]));
    assert_eq!(
        short,
        Err(Error::Predictions {
            split: 0,
            expected: 2,
            found: 1
        })
    );
    let failed =
        cross_validate::<u32, Box<dyn std::error::Error + Send + Sync>>(&splits, |split| {
            Err(format!("{:?}", split.test).into())
        });
    assert_eq!(
        failed.unwrap_err().to_string(),
        format!("{:?}", splits[0].test)
    );
    assert!(OutOfFold::<u32>::gather(&splits, vec![]).is_err());
}

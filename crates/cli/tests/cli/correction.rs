//! The figures on correcting satisfaction in docs/workflow.md.

use mashair::workflow::satisfaction::{RowLabels, Satisfaction, SatisfactionOptions};
use mashair::{Corpus, Recipe};

const DRAWS: u64 = 200;

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn labelled_rows_correct_a_model_from_another_domain() {
    let training = Corpus::read("arsarcasm-v2-train").unwrap();
    let model = Recipe::named("svm").unwrap().fit(&training).unwrap();
    let banks = Corpus::read("saudi-banks").unwrap();
    let unseen = (0..banks.len()).filter(|&row| !model.has_seen(banks.text(row)));
    let banks = banks.subset(&Vec::from_iter(unseen));
    let predictions = model.predict_table(banks.table()).unwrap();
    let predicted: Vec<_> = predictions
        .iter()
        .map(|prediction| prediction.label())
        .collect();
    let truth: Vec<_> = banks
        .labels()
        .iter()
        .map(|&class| Some(banks.classes()[class as usize].as_str()))
        .collect();
    let mut options = SatisfactionOptions::default();
    (options.by, options.complaints) = (vec!["Bank".to_owned()], 0);
    let measure = |labels: &[Option<&str>], truth: Option<&[Option<&str>]>| {
        let labels = RowLabels::given("", labels);
        let labels = truth.map_or(labels, |truth| labels.with_truth(truth));
        let mut groups = Satisfaction::new(banks.table(), labels, &options)
            .unwrap()
            .groups;
        groups.sort_by_key(|group| std::cmp::Reverse(group.share.rows));
        groups
    };
    let actual = measure(&truth, None);
    let bank_of: Vec<&str> = banks.column("Bank").unwrap().collect();
    let rows_of = |name: &str| Vec::from_iter((0..banks.len()).filter(|&row| bank_of[row] == name));
    let mut rows_by_bank: Vec<_> = actual.iter().map(|bank| rows_of(&bank.name)).collect();

    println!("{} rows; mean absolute error in points", banks.len());
    for size in [50, 100, 200] {
        // For each bank: counting predictions, the sample alone, corrected, and interval coverage.
        let mut totals = vec![[0.0; 4]; actual.len()];
        for seed in 0..DRAWS {
            let (mut random, mut sample) =
                (fastrand::Rng::with_seed(seed), vec![None; banks.len()]);
            for rows in &mut rows_by_bank {
                random.shuffle(rows);
                rows[..size]
                    .iter()
                    .for_each(|&row| sample[row] = truth[row]);
            }
            let (both, alone) = (measure(&predicted, Some(&sample)), measure(&sample, None));
            for (bank, total) in totals.iter_mut().enumerate() {
                let (target, corrected) = (
                    actual[bank].share.satisfied.unwrap(),
                    both[bank].corrected.unwrap(),
                );
                let estimates = [
                    both[bank].share.counted.unwrap(),
                    alone[bank].share.satisfied.unwrap(),
                    corrected.satisfied,
                ];
                let [a, b, c] = estimates.map(|estimate| (estimate - target).abs());
                for (sum, value) in
                    total
                        .iter_mut()
                        .zip([a, b, c, f64::from(corrected.interval.contains(target))])
                {
                    *sum += 100.0 * value / DRAWS as f64;
                }
            }
        }
        for (bank, total) in actual.iter().zip(&totals) {
            println!(
                "{size} a bank, {} (true {:.1}): {total:.1?}",
                bank.name,
                100.0 * bank.share.satisfied.unwrap()
            );
        }
        let mean = |figure: usize| {
            totals.iter().map(|total| total[figure]).sum::<f64>() / totals.len() as f64
        };
        let [counted, alone, corrected, coverage] = [0, 1, 2, 3].map(mean);
        println!(
            "{size} a bank: counted {counted:.1}, sample alone {alone:.1}, corrected {corrected:.1}, covered {coverage:.1}%"
        );
        assert!(corrected < alone && coverage > 92.0);
        assert!(size < 100 || corrected < counted);
    }
}

//! Findings on simulated customers, whose truth is known.

use std::fmt::Write;

use fastrand::Rng;
use mashair_corpus::Table;
use mashair_workflow::satisfaction::{
    Finding, RowLabels, Satisfaction, SatisfactionOptions, Verdict,
};

use crate::table;

/// Shops with as many rows in each month of a year.
struct Year {
    table: Table,
    /// The shop and month of each row, from 0.
    rows: Vec<(usize, usize)>,
    options: SatisfactionOptions,
}

impl Year {
    fn new(shops: usize, rows_a_month: usize) -> Self {
        let rows = Vec::from_iter(
            (0..shops * 12 * rows_a_month)
                .map(|row| (row / 12 / rows_a_month, row / rows_a_month % 12)),
        );
        let mut file = "text,shop,date\n".to_owned();
        for (row, (shop, month)) in rows.iter().enumerate() {
            writeln!(file, "نص,s{shop},2024-{:02}-{:02}", month + 1, row % 28 + 1).unwrap();
        }
        let mut options = SatisfactionOptions::default();
        (options.by, options.date_column) = (vec!["shop".to_owned()], Some("date".to_owned()));
        options.complaints = 0;
        Self {
            table: table("year.csv", file),
            rows,
            options,
        }
    }

    fn draw(
        &self,
        random: &mut Rng,
        share: impl Fn(usize, usize) -> f64,
    ) -> Vec<Option<&'static str>> {
        let label = |&(shop, month): &_| {
            Some(if random.f64() < share(shop, month) {
                "positive"
            } else {
                "negative"
            })
        };
        self.rows.iter().map(label).collect()
    }

    fn measure(&self, labels: RowLabels) -> Satisfaction {
        Satisfaction::new(&self.table, labels, &self.options).unwrap()
    }
}

#[test]
fn at_most_one_report_in_twenty_claims_a_trend_or_a_loser_that_is_not_there() {
    const REPORTS: usize = 400;
    let mut random = Rng::with_seed(1);
    // The last has months that differ by more than chance, with no direction.
    for (shops, rows, level, jitter) in [
        (1, 40, 0.3, 0.0),
        (4, 20, 0.05, 0.0),
        (8, 10, 0.5, 0.0),
        (2, 100, 0.4, 0.1),
    ] {
        let (year, mut trends, mut losers) = (Year::new(shops, rows), 0, 0);
        for _ in 0..REPORTS {
            let moods = [0; 12].map(|_| level + jitter * (random.f64() - 0.5));
            let labels = year.draw(&mut random, |_, month| moods[month]);
            let findings = year.measure(RowLabels::given("", &labels)).findings;
            trends += usize::from(!findings.contains(&Finding::NoClearChange));
            losers += usize::from(matches!(findings[0], Finding::LikedLeast { .. }));
        }
        println!(
            "{shops} shops, {rows} rows a month: {trends} trends and {losers} losers in {REPORTS}"
        );
        assert!(trends.max(losers) <= REPORTS / 20, "{trends} {losers}");
    }
}

#[test]
fn a_rise_from_three_to_ten_percent_is_found_in_the_shop_liked_least() {
    let year = Year::new(4, 150);
    let rising: [fn(usize) -> f64; 2] = [
        |month| 0.03 + 0.075 * month as f64 / 11.0,
        |month| if month < 6 { 0.03 } else { 0.105 },
    ];
    for (seed, rising) in (0..).zip(rising) {
        let labels = year.draw(&mut Rng::with_seed(seed), |shop, month| {
            if shop == 2 { rising(month) } else { 0.3 }
        });
        let result = year.measure(RowLabels::given("", &labels));
        let trend = result.groups[3].trend.as_ref().unwrap();
        assert_eq!(trend.verdict, Verdict::Up);
        assert!((0.04..0.13).contains(&trend.change), "{trend:?}");
        let [
            Finding::LikedLeast {
                group, alone: true, ..
            },
            Finding::Changed {
                group: Some(changed),
                ..
            },
        ] = &result.findings[..]
        else {
            panic!("{:?}", result.findings);
        };
        assert_eq!([group, changed], ["s2"; 2]);
    }
}

#[test]
fn a_labelled_sample_corrects_each_period() {
    let (year, mut random) = (Year::new(1, 500), Rng::with_seed(2));
    let share = |month: usize| 0.1 + 0.04 * month as f64;
    let (mut counted, mut corrected, mut covered) = (0.0, 0.0, 0);
    for _ in 0..20 {
        let truth = year.draw(&mut random, |_, month| share(month));
        // The model calls a row positive, whatever it is, three times in ten.
        let guesses = Vec::from_iter(truth.iter().map(|&label| {
            if random.f64() < 0.3 {
                Some("positive")
            } else {
                label
            }
        }));
        let sample = Vec::from_iter(
            truth
                .iter()
                .map(|label| label.filter(|_| random.f64() < 0.05)),
        );
        let result = year.measure(RowLabels::predicted("", &guesses).with_truth(&sample));
        for period in &result.groups[0].periods {
            let (truth, own) = (share(period.index), period.share);
            counted += (own.counted.unwrap() - truth).abs() / 240.0;
            corrected += (own.satisfied.unwrap() - truth).abs() / 240.0;
            covered += usize::from(own.interval.unwrap().contains(truth));
        }
    }
    assert!(
        counted > 0.18 && corrected < 0.04 && covered > 216,
        "{counted} {corrected} {covered}"
    );
}

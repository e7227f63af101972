//! Topics planted in simulated complaints.

use std::fmt::Write;

use mashair_corpus::ReadOptions;
use mashair_pipeline::Topics;
use mashair_workflow::satisfaction::{
    Finding, Satisfaction, SatisfactionOptions, Sources, measure_satisfaction,
};

use crate::table;

const APP: &str = "التطبيق ما يفتح";
const FEES: &str = "الرسوم غالية جدا";

/// Measures a file of `text,shop,date,label` rows.
fn measure(rows: &str, with_model: bool) -> Satisfaction {
    let topics = Topics::from_keywords("app: تطبيق\nfees: رسوم").unwrap();
    let (mut sources, model) = (Sources::default(), mashair_pipeline::Classifier::builtin());
    (sources.topics, sources.model) = (Some(&topics), with_model.then_some(&model));
    let mut options = SatisfactionOptions::default();
    (options.by, options.date_column) = (vec!["shop".to_owned()], Some("date".to_owned()));
    let table = table("rows.csv", format!("text,shop,date,label\n{rows}"));
    measure_satisfaction(&table, &ReadOptions::default(), sources, &options).unwrap()
}

#[test]
fn the_topic_that_sets_a_group_apart_and_moves_its_trend_is_named() {
    let mut rows = String::new();
    for month in 1..=6 {
        // North's app gets worse each month.
        for (shop, app) in [("North", 10 * month), ("South", 5)] {
            for (text, label, times) in [(APP, "neg", app), (FEES, "neg", 15), ("ممتاز", "pos", 30)]
            {
                for time in 0..times {
                    let word = ["اليوم", "امس", "صراحة", "الصبح"][time % 4];
                    writeln!(
                        rows,
                        "{text} {word} 05012345{time:02},{shop},2024-0{month}-01,{label}"
                    )
                    .unwrap();
                }
            }
        }
    }
    let result = measure(&rows, false);
    let app = result.groups[1].topic("app").unwrap();
    assert_eq!(
        (app.complaints, app.share, app.others),
        (210, Some(0.7), Some(0.25))
    );
    assert!(app.phrases[0].phrase.contains("يفتح"));
    assert_eq!(app.examples.len(), 3);
    assert!(
        app.examples
            .iter()
            .all(|text| text.starts_with(APP) && text.ends_with("[هاتف]"))
    );
    let Finding::SetApart { group, topic, .. } = &result.findings[1] else {
        panic!("{:?}", result.findings);
    };
    assert_eq!([group, topic], ["North", "app"]);
    let mover = &result.groups[1].trend.as_ref().unwrap().topics[0];
    assert!(mover.topic == "app" && mover.label == "negative" && mover.change > 0.2);
}

#[test]
fn a_labelled_sample_corrects_a_topics_share() {
    // The model takes all these for complaints, but people say that those about fees are none.
    let row = |row: usize| {
        let (text, truth) = [("التطبيق سيء جدا", "neg"), ("الرسوم سيئة جدا", "neutral")][row % 2];
        format!("{text},North,,{}\n", if row < 200 { truth } else { "" })
    };
    let result = measure(&String::from_iter((0..1_000).map(row)), true);
    let fees = result.overall.topic("fees").unwrap();
    assert_eq!(
        (fees.complaints, result.overall.share.negative),
        (500, 1_000)
    );
    assert!(fees.share.unwrap() < 0.1, "{fees:?}");
}

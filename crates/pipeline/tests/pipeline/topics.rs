use mashair_core::no_progress;
use mashair_corpus::{ReadOptions, Table};
use mashair_pipeline::{Classifier, Error, Folds, Opinion, Recipe, TopicRows, Topics};

use crate::nonsense;

fn found(opinions: &[Opinion]) -> Vec<(&str, &str)> {
    opinions.iter().map(|o| (&*o.topic, &*o.label)).collect()
}

/// Texts of one or two clauses, about tea and about the bus, with a filler so that none is a copy.
fn rows() -> Vec<(String, String)> {
    let things = [("الشاي", "tea"), ("الباص", "bus")];
    let verdicts = [("حلو", "positive"), ("زفت", "negative")];
    let row = |(at, filler): (usize, String)| {
        let clause = |thing: usize, verdict: usize| {
            let ((word, topic), (praise, label)) = (things[thing], verdicts[verdict]);
            (format!("{word} {praise}"), format!("{topic}:{label}"))
        };
        let (first, second) = (clause(at % 2, at / 2 % 2), clause(1 - at % 2, at / 4 % 2));
        match at % 3 {
            0 => (
                format!("{}، {} {filler}", first.0, second.0),
                format!("{}; {}", first.1, second.1),
            ),
            _ => (format!("{} {filler}", first.0), first.1),
        }
    };
    nonsense(120).into_iter().enumerate().map(row).collect()
}

#[test]
fn learned_topics_have_their_own_labels_and_spans_also_after_saving() {
    let rows = TopicRows::from_pairs(rows()).unwrap();
    let model = Recipe::named("svm").unwrap().fit_topics(&rows).unwrap();
    let topics = Classifier::from_bytes(&model.to_bytes().unwrap())
        .unwrap()
        .topics()
        .unwrap();
    let text = "الباص زفت، الشاي حلو";
    let opinions = topics.find(text);
    assert_eq!(found(&opinions), [("bus", "negative"), ("tea", "positive")]);
    assert_eq!(&text[opinions[1].span.clone()], "الشاي حلو");
    assert_eq!(topics.find_batch(&[text, ""]), [opinions, Vec::new()]);
}

#[test]
fn scores_come_from_rows_held_out() {
    let score = |rows: Vec<(String, String)>| {
        let (rows, recipes) = (
            TopicRows::from_pairs(rows).unwrap(),
            [Recipe::named("svm").unwrap()],
        );
        let comparison = rows
            .cross_validate(&recipes, &Folds::grouped(3), &no_progress)
            .unwrap();
        assert_eq!(
            (comparison.rows, comparison.test_rows_in_training),
            (120, 0)
        );
        let result = &comparison.results[0];
        (result.topic_f1, result.topic_polarity_accuracy.unwrap())
    };
    let (f1, accuracy) = score(rows());
    assert!(f1 > 0.95 && accuracy > 0.9, "{f1} {accuracy}");
    let cells = rows().into_iter().map(|(_, cell)| cell);
    let (_, by_chance) = score(nonsense(120).into_iter().zip(cells).collect());
    assert!(by_chance < 0.65, "{by_chance}");
}

#[test]
fn a_service_column_takes_its_rows_labels() {
    let mut file = String::from("text,label,Service\n");
    for (text, cell) in rows().into_iter().filter(|(_, cell)| !cell.contains(';')) {
        let (topic, label) = cell.split_once(':').unwrap();
        file += &format!("{text},{label},{topic}\n");
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rated.csv");
    std::fs::write(&path, file + "كلام بلا موضوع,,\n").unwrap();
    let model = Recipe::named("svm")
        .unwrap()
        .fit_topics(&TopicRows::read(&path).unwrap());
    let opinions = model.unwrap().topics().unwrap().find("الشاي زفت");
    assert_eq!(found(&opinions), [("tea", "negative")]);

    let options = ReadOptions::default();
    let unnamed = Table::read("sample", &options).unwrap().select(&[0]);
    let refused = TopicRows::from_table(&unnamed, None, &options);
    assert!(matches!(refused, Err(Error::NoTopicColumn(_))));
}

#[test]
#[cfg(feature = "builtin")]
fn keywords_match_with_prefixes_and_endings() {
    let topics =
        Topics::from_keywords("parking: المواقف، موقف سيارات\n[wifi]\nواي فاي, wifi").unwrap();
    let opinions = topics.find("ومواقفكم سيئة بس الواي فاي ممتاز");
    assert_eq!(
        found(&opinions),
        [("parking", "negative"), ("wifi", "positive")]
    );
    assert!(topics.find("الأكل ممتاز").is_empty());
    let nameless = Topics::from_keywords("# Ours.\nمواقف");
    assert!(matches!(nameless, Err(Error::Keywords { line: 2, .. })));
}

#[test]
#[cfg(feature = "builtin")]
fn the_built_in_topics_cross_dialects_and_leave_general_praise_alone() {
    for (text, expected) in [
        ("النت بيقطع كل شوية", &[("network", "negative")][..]),
        (
            "The app keeps crashing, but the staff were lovely",
            &[("app", "negative"), ("staff", "positive")],
        ),
        ("كم سعر الغرفة؟", &[("price", "neutral")]),
        ("أحسن ناس والله، شكرا لكم", &[]),
    ] {
        let opinions = Topics::builtin().find(text);
        let opinions = Vec::from_iter(found(&opinions).into_iter().filter(|o| o.0 != "place"));
        assert_eq!(opinions, expected, "{text}");
    }
}

#[test]
#[cfg(feature = "builtin")]
#[ignore = "needs MASHAIR_DATA"]
fn hotel_reviews_are_learned() {
    let [train, test] =
        ["semeval-hotels-train", "semeval-hotels-test"].map(|n| TopicRows::read(n).unwrap());
    let comparison = train
        .test(&[Recipe::default()], &test, &no_progress)
        .unwrap();
    let result = &comparison.results[0];
    assert!(
        result.topic_f1 > 0.6 && result.topic_polarity_accuracy.unwrap() > 0.85,
        "{comparison}"
    );
}

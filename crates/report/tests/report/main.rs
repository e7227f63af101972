//! Tests of the tables and pages.

mod browser;
mod pages;
mod tables;

use mashair_corpus::{Corpus, LabelMap};
use mashair_eval::Missing;
use mashair_pipeline::{Comparison, Experiment, Folds, Grid, Recipe};
use mashair_report::{InArabic, Page, Report};
use mashair_workflow::agreement::RatedRows;
use mashair_workflow::explore::{Exploration, ExploreOptions};
use mashair_workflow::satisfaction::{RowLabels, Satisfaction, SatisfactionOptions};

/// It would end any element or attribute, add elements of its own, and clear a terminal.
const HOSTILE: &str = "\"'></td></title><script>document.title='ran'</script><img src=x>\u{1b}[2J";

fn compare(corpus: &Corpus, recipes: &[&str]) -> Comparison {
    let recipes = recipes.iter().map(|name| Recipe::named(name).unwrap());
    Experiment::new(Grid::new(recipes))
        .cross_validate(corpus, &Folds::grouped(3))
        .unwrap()
}

/// The sample with `HOSTILE` in its texts, a group, a label and a rater's name, and some copies.
fn hostile_corpus() -> Corpus {
    let sample = Corpus::read("sample").unwrap();
    let table = sample.table();
    let column = |name| table.cells(table.column(name).unwrap());
    let mut lines = String::new();
    for (row, ((text, label), date)) in column("text")
        .zip(column("label"))
        .zip(column("date"))
        .enumerate()
    {
        let line = serde_json::json!({
            "text": format!("@care {text} {HOSTILE}"),
            "label": if label == "neutral" { HOSTILE } else { label },
            "company": if row % 2 == 0 { HOSTILE } else { "نجم" },
            "date": date,
            HOSTILE: if row % 7 == 0 { "positive" } else { label },
        });
        lines += &format!("{line}\n").repeat(if row < 5 { 2 } else { 1 });
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tweets.jsonl");
    std::fs::write(&path, lines).unwrap();
    Corpus::read(&path).unwrap()
}

fn explore(corpus: &Corpus) -> Exploration {
    let mut options = ExploreOptions::default();
    options.by = vec!["company".to_owned()];
    Exploration::of_corpus(corpus, &options).unwrap()
}

fn satisfaction(corpus: &Corpus) -> Satisfaction {
    let mut options = SatisfactionOptions::default();
    options.by = vec!["company".to_owned()];
    options.date_column = Some("date".to_owned());
    options.survey = "نجم=61.5%".parse().unwrap();
    let name = |&class: &u32| {
        Some(corpus.classes()[class as usize].as_str()).filter(|&name| name != HOSTILE)
    };
    let labels: Vec<_> = corpus.labels().iter().map(name).collect();
    let labels = RowLabels::given("the label column", &labels);
    Satisfaction::new(corpus.table(), labels, &options).unwrap()
}

/// One page of each kind.
fn hostile_pages() -> [Page; 5] {
    let corpus = hostile_corpus();
    let votes = RatedRows::from_columns(
        corpus.table().clone(),
        &["label", HOSTILE],
        &LabelMap::default(),
    );
    let model = Recipe::named("svm").unwrap().fit(&corpus).unwrap();
    [
        compare(&corpus, &["nb", "svm"])
            .page()
            .strongest_terms(model.labels(), &model.strongest_terms(15)),
        explore(&corpus).page(),
        votes.unwrap().summary(Missing::default()).page(),
        satisfaction(&corpus).page(),
        InArabic(&satisfaction(&corpus)).page(),
    ]
}

use mashair_corpus::Corpus;
use mashair_pipeline::Epoch;
use mashair_report::{Markdown, Page, Text, html, scores};
use serde_json::json;

use crate::{compare, explore, hostile_pages, satisfaction};

fn sample() -> Corpus {
    Corpus::read("sample").unwrap()
}

fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

#[test]
fn users_text_stays_text_in_every_form() {
    for page in hostile_pages() {
        let (html, text, markdown) = (
            page.html(),
            Text(&page).to_string(),
            Markdown(&page).to_string(),
        );
        assert!(html.contains("&#60;script&#62;") && text.contains("<script>"));
        assert!(
            !html.contains("<script") && !html.contains("<img") && !markdown.contains("<script>")
        );
        assert!(
            ![&html, &text, &markdown]
                .iter()
                .any(|form| form.contains('\u{1b}'))
        );
        assert!(!html.contains("NaN"));
    }
}

#[test]
fn a_comparison_shows_each_recipe_against_the_first() {
    let comparison = compare(&sample(), &["nb", "svm"]);
    let text = Text(&comparison).to_string();
    let row = |start: &str| -> Vec<&str> {
        let line = text.lines().find(|line| line.starts_with(start)).unwrap();
        line.split_whitespace().collect()
    };
    let (svm, difference) = (&comparison.results[1], &comparison.differences[0]);
    assert_eq!(row("svm ")[1], percent(svm.metrics.accuracy));
    assert_eq!(
        row("svm ")[9],
        format!("{:+.1}", 100.0 * difference.accuracy_gain)
    );
    assert_eq!(row("nb ")[9..], ["-", "-"]);
    assert_eq!(
        row("majority baseline")[2],
        percent(svm.metrics.majority_baseline)
    );

    // The last matrix is the last recipe's, and its rows are the true labels.
    let counts = text.lines().last().unwrap().split_whitespace().skip(1);
    let counts: Vec<usize> = counts.map(|count| count.parse().unwrap()).collect();
    assert_eq!(Some(&counts), svm.metrics.confusion.counts.last());

    let csv = scores(&comparison).csv().unwrap();
    assert!(
        csv.lines()
            .nth(2)
            .unwrap()
            .starts_with(&format!("svm,{},", svm.metrics.accuracy))
    );
}

#[test]
fn many_recipes_are_detailed_on_the_page_alone() {
    let comparison = compare(&sample(), &["nb", "svm", "logistic", "maxent"]);
    assert!(!Text(&comparison).to_string().contains("Confusion matrix"));
    assert_eq!(html(&comparison).matches("Confusion matrix").count(), 4);
}

#[test]
fn marking_words_changes_no_text() {
    let comparison = compare(&sample(), &["svm"]);
    let page = html(&comparison);
    assert!(page.contains("<mark class=\"towards strength-3\""));
    let untagged: String = page
        .split('<')
        .filter_map(|part| Some(part.split_once('>')?.1))
        .collect();
    let mistakes = &comparison.results[0].mistakes;
    assert!(!mistakes.is_empty());
    for mistake in mistakes
        .iter()
        .filter(|mistake| !mistake.text.contains(['"', '\'', '&', '<', '>', '\n']))
    {
        assert!(untagged.contains(&mistake.text), "{}", mistake.text);
    }
}

#[test]
fn curves_take_splits_of_different_lengths_and_a_loss_that_diverged() {
    let history = |epochs: u32| -> Vec<Epoch> {
        let epoch = |epoch: u32| {
            let loss = 1.0 / f64::from(epoch);
            json!({
                "epoch": epoch, "train_loss": loss, "train_accuracy": 1.0 - loss / 2.0, "best": false,
                "validation_loss": 0.3 + loss / 2.0, "validation_accuracy": 0.8 - loss / 4.0,
            })
        };
        serde_json::from_value((1..=epochs).map(epoch).collect()).unwrap()
    };
    let mut comparison = compare(&sample(), &["nb"]);
    assert!(!html(&comparison).contains("by epoch"));
    comparison.results[0].histories = vec![history(3), history(8)];
    comparison.results[0].histories[0][2].train_loss = f64::NAN;
    let page = Page::new("Curves").part("First", &comparison).html();
    assert_eq!(page.matches("class=\"line faint").count(), 8);
    assert!(page.contains("by epoch") && !page.contains("NaN"));
}

#[test]
fn satisfaction_sets_the_survey_beside_its_group() {
    let satisfaction = satisfaction(&sample());
    let group = satisfaction
        .groups
        .iter()
        .find(|group| group.name == "نجم")
        .unwrap();
    let satisfied = group.share.satisfied.unwrap();
    let text = Text(&satisfaction).to_string();
    let line = text
        .lines()
        .find(|line| line.contains("نجم") && line.contains("61.5%"))
        .unwrap();
    let cells: Vec<_> = line.split_whitespace().collect();
    assert_eq!(cells[1], percent(satisfied));
    assert_eq!(
        cells[5..7],
        [
            "61.5%".to_owned(),
            format!("{:+.1}", 100.0 * (satisfied - 0.615))
        ]
    );
}

#[test]
fn a_source_is_named_with_its_caution_and_without_its_folder() {
    let mut exploration = explore(&sample());
    assert!(html(&exploration).contains("never a benchmark"));
    exploration.source = "private/folder/tweets.csv".to_owned();
    let page = html(&exploration);
    assert!(page.contains("tweets.csv") && !page.contains("private"));
}

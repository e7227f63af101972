//! Recipes side by side.

use mashair_pipeline::{Comparison, Difference, Evaluation};

use super::{MOST_PANELS, recipe};
use crate::chart::strip::{self, Marks};
use crate::chart::{Scale, Unit};
use crate::page::{Block, Fact, Section};
use crate::table::Columns;
use crate::writing::{count, percent};
use crate::{Cell, Page, Report, Table};

/// With more recipes than this, a terminal gets only the table of scores.
const MOST_IN_DETAIL: usize = 3;

/// A recipe, and its difference from the first.
type Row<'a> = (&'a Evaluation, Option<&'a Difference>);

fn rows(comparison: &Comparison) -> Vec<Row<'_>> {
    let differences = [None]
        .into_iter()
        .chain(comparison.differences.iter().map(Some));
    comparison
        .results
        .iter()
        .zip(differences.chain(std::iter::repeat(None)))
        .collect()
}

/// A row for each recipe, for other programs to read: the headings follow the keys of the JSON
/// form, each figure has a column of its own, and the columns are the same for every comparison.
pub fn scores(comparison: &Comparison) -> Table {
    let mut table = Table::default();
    for (result, difference) in rows(comparison) {
        let (metrics, interval) = (&result.metrics, result.intervals.accuracy);
        let cells: [(&str, Cell); _] = [
            ("recipe", (&result.recipe).into()),
            ("accuracy", Cell::percent(metrics.accuracy)),
            ("accuracy_low", Cell::percent(interval.low)),
            ("accuracy_high", Cell::percent(interval.high)),
            (
                "balanced_accuracy",
                Cell::percent(metrics.balanced_accuracy),
            ),
            ("macro_f1", Cell::percent(metrics.macro_f1)),
            ("f1_pn", metrics.f1_pn.map(Cell::percent).into()),
            (
                "calibration_error",
                Cell::number(result.calibration_error, 3),
            ),
            (
                "accuracy_gain",
                difference.map(|d| Cell::gain(d.accuracy_gain)).into(),
            ),
            (
                "p_value",
                difference.map(|d| Cell::p_value(d.p_value)).into(),
            ),
            (
                "majority_baseline",
                Cell::percent(metrics.majority_baseline),
            ),
            ("rows", comparison.rows.into()),
            ("repeated_rows", comparison.repeated_rows.into()),
            (
                "test_rows_in_training",
                comparison.test_rows_in_training.into(),
            ),
            ("protocol", (&comparison.protocol).into()),
            ("rows_left_out", comparison.rows_left_out.into()),
        ];
        table.headings = cells.iter().map(|&(heading, _)| heading.into()).collect();
        table.push(cells.map(|(_, cell)| cell));
    }
    table
}

impl Report for Comparison {
    fn page(&self) -> Page {
        let title = if self.results.len() == 1 {
            "Evaluation"
        } else {
            "Comparison of recipes"
        };
        let mut page = Page::new(title)
            .with(opening(self))
            .with(accuracy(self))
            .with(summary(self));
        let is_long = self.results.len() > MOST_IN_DETAIL;
        for result in self.results.iter().take(MOST_PANELS) {
            page = page.with(recipe::details(result).page_only(is_long));
        }
        let rest = format!(
            "Details are shown for the first {MOST_PANELS} of {} recipes.",
            self.results.len()
        );
        let rest = (self.results.len() > MOST_PANELS).then_some(Block::Remark(rest));
        page.with(Section::default().with(rest).page_only(true))
    }
}

fn opening(comparison: &Comparison) -> Section {
    let conflicts = match comparison.conflicting_texts {
        0 => String::new(),
        texts => format!(
            "{} with conflicting labels",
            if texts == 1 {
                "1 text".to_owned()
            } else {
                count(texts) + " texts"
            }
        ),
    };
    let mut headlines = vec![
        Fact::new("rows", count(comparison.rows)),
        Fact::new("repeated rows", count(comparison.repeated_rows)).detail(conflicts),
        Fact::new(
            "test rows also in training",
            count(comparison.test_rows_in_training),
        ),
    ];
    if let rows @ 1.. = comparison.rows_left_out {
        headlines[0] = Fact::new("rows scored", count(comparison.rows));
        headlines.insert(1, Fact::new("rows left out", count(rows)));
    }
    if let Some(first) = comparison.results.first() {
        let baseline = Fact::new(
            "majority baseline",
            percent(first.metrics.majority_baseline),
        );
        headlines.push(baseline.detail("always the commonest label"));
    }
    Section::default()
        .with(Block::Facts(vec![Fact::new(
            "protocol",
            &comparison.protocol,
        )]))
        .with(Block::Headlines(headlines))
        .notes(&comparison.notes)
}

fn accuracy(comparison: &Comparison) -> Section {
    let values = comparison.results.iter().flat_map(|result| {
        [
            result.intervals.accuracy.low,
            result.intervals.accuracy.high,
            result.metrics.majority_baseline,
        ]
    });
    let scale = Scale::around(values, Unit::Percent);
    let columns = Columns::of(&comparison.results)
        .add("recipe", |result| &result.recipe)
        .add(strip::axis(scale).cell().styled("drawing wide"), |result| {
            let mut marks = Marks::on(scale);
            marks.reference(result.metrics.majority_baseline);
            marks.estimate(
                "series-0",
                result.metrics.accuracy,
                result.intervals.accuracy,
            );
            marks.finish().cell().styled("drawing wide")
        })
        .add("accuracy", |result| {
            Cell::percent(result.metrics.accuracy).styled("strong")
        })
        .add("95% interval", |result| {
            Cell::interval(result.intervals.accuracy)
        });
    Section::new("Accuracy")
        .about("Each dot lies on its 95% interval. The dashed line is the majority baseline.")
        .page_only(true)
        .table(columns.finish())
}

fn summary(comparison: &Comparison) -> Section {
    let rows = rows(comparison);
    let columns = Columns::of(&rows)
        .add("recipe", |(result, _)| &result.recipe)
        .add("accuracy", |(result, _)| {
            Cell::percent(result.metrics.accuracy).styled("strong")
        })
        .add("95% interval", |(result, _)| {
            Cell::interval(result.intervals.accuracy)
        })
        .add("balanced", |(result, _)| {
            Cell::percent(result.metrics.balanced_accuracy)
        })
        .add("macro F1", |(result, _)| {
            Cell::percent(result.metrics.macro_f1)
        })
        .add("F1 pos/neg", |(result, _)| {
            result.metrics.f1_pn.map(Cell::percent)
        })
        .add("calibration", |(result, _)| {
            Cell::number(result.calibration_error, 3)
        })
        .add("gain", |(_, difference)| {
            difference.map(|d| Cell::gain(d.accuracy_gain))
        })
        .add("p", |(_, difference)| {
            difference.map(|d| Cell::p_value(d.p_value))
        });
    let test = comparison.differences.first().map(|difference| {
        let test = if difference.paired_t.is_some() {
            "corrected paired t-test"
        } else {
            "McNemar's test"
        };
        let adjusted = if comparison.differences.len() > 1 {
            ", with Holm's adjustment"
        } else {
            ""
        };
        Block::Remark(format!(
            "Gain: points of accuracy over the first recipe. p: {test}{adjusted}."
        ))
    });
    Section::new("Scores")
        .about("Balanced accuracy is the mean recall of the labels. Calibration is the mean gap between confidence and accuracy, so lower is better.")
        .table(columns.finish())
        .with(test)
}

//! One recipe in detail: its labels, its training, its errors and its terms.

use mashair_eval::{Confusion, Metrics};
use mashair_pipeline::{Epoch, Evaluation, TermWeight};

use super::MOST_PANELS;
use crate::chart::{Key, Plot, Scale, Unit, colour, strip};
use crate::page::{Block, Section};
use crate::table::Columns;
use crate::writing::share;
use crate::{Cell, Table};

const TRAINING: &str = "series-0";
const VALIDATION: &str = "series-1";

pub(super) fn details(result: &Evaluation) -> Section {
    let mut section = Section::new(&result.recipe).notes(&result.notes);
    let labels = [
        per_label(&result.metrics),
        confusion(&result.metrics.confusion),
    ];
    // A wide matrix needs the whole page.
    section = if result.classes().len() > 4 {
        section.with(Block::Parts(labels.into()))
    } else {
        section.panels(labels)
    };
    let more = [curves(&result.histories), mistakes(result)];
    section.with(Block::Parts(
        more.into_iter().filter(|part| !part.is_empty()).collect(),
    ))
}

fn per_label(metrics: &Metrics) -> Section {
    let columns = Columns::of(&metrics.per_class)
        .add("label", |class| &class.class)
        .add("precision", |class| Cell::percent(class.precision))
        .add("recall", |class| Cell::percent(class.recall))
        .add("F1", |class| Cell::percent(class.f1))
        .add("rows", |class| class.support);
    Section::new("By label").table(columns.finish())
}

fn confusion(confusion: &Confusion) -> Section {
    let classes = &confusion.classes;
    if classes.len() > 2 * MOST_PANELS {
        let remark = format!(
            "A confusion matrix of {} labels is too wide to show; the JSON form has it.",
            classes.len()
        );
        return Section::default().with(Block::Remark(remark));
    }
    let mut table = Table::new(
        ["true \\ predicted"]
            .into_iter()
            .chain(classes.iter().map(String::as_str)),
    );
    for (class, counts) in classes.iter().zip(&confusion.counts) {
        let total = counts.iter().sum();
        let shaded = counts.iter().map(|&count| {
            let shade = (5.0 * share(count, total).unwrap_or(0.0)).ceil();
            Cell::from(count).styled(format!("shade-{shade}"))
        });
        table.push([class.into()].into_iter().chain(shaded));
    }
    Section::new("Confusion matrix").table(table)
}

type Measure = fn(&Epoch) -> Option<f64>;

/// The mean over the splits that reached each epoch.
fn mean_by_epoch(splits: &[Vec<(usize, f64)>], epochs: usize) -> Vec<(usize, f64)> {
    let mut sums = vec![(0.0, 0_u32); epochs];
    for &(slot, value) in splits.iter().flatten() {
        sums[slot] = (sums[slot].0 + value, sums[slot].1 + 1);
    }
    let reached = sums
        .into_iter()
        .enumerate()
        .filter(|(_, (_, splits))| *splits > 0);
    reached
        .map(|(slot, (sum, splits))| (slot, sum / f64::from(splits)))
        .collect()
}

fn curve(
    heading: &'static str,
    histories: &[Vec<Epoch>],
    measures: [Measure; 2],
    unit: Unit,
) -> Section {
    let series = measures.map(|measure| {
        let points = |history: &Vec<Epoch>| -> Vec<(usize, f64)> {
            history
                .iter()
                .enumerate()
                .filter_map(|(slot, epoch)| Some((slot, measure(epoch)?)))
                .collect()
        };
        histories.iter().map(points).collect::<Vec<_>>()
    });
    let epochs = histories.iter().map(Vec::len).max().unwrap_or(0);
    let values = series.iter().flatten().flatten().map(|&(_, value)| value);
    let mut plot = Plot::new(heading, epochs, Scale::around(values, unit));
    plot.name_slots((0..epochs).map(|slot| (slot, (slot + 1).to_string())));
    for (class, splits) in [TRAINING, VALIDATION].into_iter().zip(&series) {
        splits
            .iter()
            .for_each(|split| plot.line(&format!("faint {class}"), split));
        plot.dotted_line(class, &mean_by_epoch(splits, epochs));
    }
    Section::new(heading).with((epochs > 0).then(|| Block::Chart(plot.finish())))
}

fn curves(histories: &[Vec<Epoch>]) -> Section {
    let mut keys = vec![Key::new("training", TRAINING)];
    if histories
        .iter()
        .flatten()
        .any(|epoch| epoch.validation_loss.is_some())
    {
        keys.push(Key::new(
            "validation, cut from the training rows",
            VALIDATION,
        ));
    }
    Section::new("Training by epoch")
        .about("A thin line is one split, and a thick line is the mean of the splits that reached each epoch.")
        .with(Block::Legend(keys))
        .panels([
            curve("Accuracy", histories, [|e| Some(e.train_accuracy), |e| e.validation_accuracy], Unit::Percent),
            curve("Loss", histories, [|e| Some(e.train_loss), |e| e.validation_loss], Unit::Number),
        ])
}

fn mistakes(result: &Evaluation) -> Section {
    let columns = Columns::of(&result.mistakes)
        .add("label", |mistake| &mistake.label)
        .add("predicted", |mistake| &mistake.predicted)
        .add("confidence", |mistake| {
            Cell::percent(mistake.confidence.map_or(f64::NAN, f64::from))
        })
        .add("text", |mistake| {
            Cell::explained(&mistake.text, &mistake.explanation)
        });
    let keys = vec![
        Key::new("for the prediction", "towards"),
        Key::new("against it", "away"),
    ];
    Section::new("Most confident errors")
        .about("Marked words moved the prediction, and darker ones moved it more. A confident error may be a wrong label.")
        .page_only(true)
        .with(Block::Legend(keys))
        .table(columns.finish())
}

pub(crate) fn strongest_terms(labels: &[String], terms: &[Vec<TermWeight>]) -> Section {
    let greatest = terms
        .iter()
        .flatten()
        .map(|term| term.weight)
        .fold(0.0, f32::max);
    let panel = |(place, (label, terms)): (usize, (&String, &Vec<TermWeight>))| {
        let columns = Columns::of(terms)
            .add("term", |term| &term.term)
            .draw(strip::blank(), |term| {
                strip::bar(&colour(label, place), (term.weight / greatest).into())
            })
            .add("weight", |term| Cell::number(term.weight.into(), 2));
        Section::new(label).table(columns.finish())
    };
    Section::new("Strongest terms")
        .about("The terms that speak most for each label, as the model spells them. A weight is the lead over the next label.")
        .panels(labels.iter().zip(terms).enumerate().take(MOST_PANELS).map(panel))
        .showing(MOST_PANELS, terms.len(), "labels")
}

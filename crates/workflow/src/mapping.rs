//! A mapping to offer for labels that are not polarities.

use mashair_corpus::LabelMap;
use mashair_pipeline::{Classifier, OtherLabel};

const SIDES: [&str; 3] = ["negative", "neutral", "positive"];
/// More labels than this are not sentiment, and their rules would fill the screen.
const MOST_RULES: usize = 20;

/// A guess at what `labels` mean, for a person to check. Four or more numbers are a scale, and so
/// are stars; the sides of other labels are those that `model` finds in their texts.
pub fn likely_mapping(labels: &[OtherLabel], model: &Classifier) -> LabelMap {
    let labels = &labels[..labels.len().min(MOST_RULES)];
    let codes: Option<Vec<f64>> = labels
        .iter()
        .map(|other| other.label.parse().ok())
        .collect();
    let leanings: Vec<[f32; 3]> = labels.iter().map(|other| leaning(other, model)).collect();
    let sides = match codes {
        Some(codes) if codes.len() > 3 || is_stars(&codes) => by_scale(&codes),
        Some(codes) if codes.len() > 1 => each_its_own(&leanings),
        _ => leanings
            .iter()
            .map(|shares| mashair_core::best_class(shares))
            .collect(),
    };
    let mut map = LabelMap::default();
    for (other, side) in labels.iter().zip(sides) {
        map.insert(&other.label, SIDES[side]);
    }
    map
}

fn is_stars(codes: &[f64]) -> bool {
    codes.iter().all(|code| (1.0..=5.0).contains(code)) && codes.iter().any(|&code| code > 3.0)
}

fn by_scale(codes: &[f64]) -> Vec<usize> {
    let end = |pick: fn(f64, f64) -> f64| codes.iter().copied().reduce(pick).unwrap_or(0.0);
    let middle = match is_stars(codes) {
        true => 3.0,
        false => end(f64::min).midpoint(end(f64::max)),
    };
    let side = |&code: &f64| usize::from(code >= middle) + usize::from(code > middle);
    codes.iter().map(side).collect()
}

/// The mean probability of each side in a label's texts.
fn leaning(other: &OtherLabel, model: &Classifier) -> [f32; 3] {
    let mut shares = [0.0; 3];
    for text in &other.texts {
        for (label, probability) in model.predict(text).probabilities() {
            if let Some(side) = SIDES.iter().position(|&side| side == label) {
                shares[side] += probability / other.texts.len() as f32;
            }
        }
    }
    shares
}

/// The best way to give two or three codes different sides.
fn each_its_own(leanings: &[[f32; 3]]) -> Vec<usize> {
    // The usual order is last, so that it wins a tie.
    let orders = [
        [1, 0, 2],
        [1, 2, 0],
        [2, 1, 0],
        [2, 0, 1],
        [0, 2, 1],
        [0, 1, 2],
    ];
    let fit = |order: &[usize; 3]| -> f32 {
        leanings
            .iter()
            .zip(order)
            .map(|(shares, &side)| shares[side])
            .sum()
    };
    let best = orders.into_iter().max_by(|a, b| fit(a).total_cmp(&fit(b)));
    best.map_or_else(Vec::new, Vec::from)
}

//! Drawings one row high, which make a chart out of a table's column.

use mashair_eval::Interval;

use super::{Scale, Svg};

const WIDTH: f64 = 320.0;
const HEIGHT: f64 = 30.0;
const MIDDLE: f64 = HEIGHT / 2.0;
/// Room for half of an axis' label at each end.
const MARGIN: f64 = 16.0;
const BAR: (f64, f64) = (6.0, HEIGHT - 6.0);

fn x(place: f64) -> f64 {
    MARGIN + place * (WIDTH - 2.0 * MARGIN)
}

/// The heading of a column that needs no axis.
pub fn blank() -> Svg {
    Svg::new(WIDTH, 1.0)
}

/// The heading of a column drawn on `scale`.
pub fn axis(scale: Scale) -> Svg {
    let mut svg = Svg::new(WIDTH, 20.0);
    scale
        .ticks()
        .for_each(|(place, name)| svg.label("", (x(place), 13.0), name));
    svg
}

/// A bar that fills `fraction` of the column.
pub fn bar(class: &str, fraction: f64) -> Svg {
    stack([(class, fraction)])
}

/// Bars end to end, each with its class and its fraction of the column.
pub fn stack<'a>(parts: impl IntoIterator<Item = (&'a str, f64)>) -> Svg {
    let (mut svg, mut left) = (Svg::new(WIDTH, HEIGHT), 0.0);
    svg.stretches = true;
    for (class, fraction) in parts.into_iter().filter(|&(_, fraction)| fraction > 0.0) {
        let right = left + WIDTH * fraction.min(1.0);
        svg.rectangle(class, (left, right), BAR);
        left = right;
    }
    svg
}

/// Estimates on a scale.
pub struct Marks {
    svg: Svg,
    scale: Scale,
}

impl Marks {
    pub fn on(scale: Scale) -> Self {
        let mut svg = Svg::new(WIDTH, HEIGHT);
        scale
            .ticks()
            .for_each(|(place, _)| svg.path("grid", [(x(place), 0.0), (x(place), HEIGHT)]));
        Self { svg, scale }
    }

    fn x(&self, value: f64) -> f64 {
        x(self.scale.place(value))
    }

    /// A dot on its interval.
    pub fn estimate(&mut self, class: &str, value: f64, interval: Interval) {
        let y = MIDDLE;
        let ends = (self.x(interval.low), self.x(interval.high));
        self.svg.rectangle(class, ends, (y - 1.25, y + 1.25));
        self.svg.dot(class, (self.x(value), y), 4.5);
    }

    /// A wider interval, to lie under an estimate.
    pub fn band(&mut self, class: &str, interval: Interval) {
        let ends = (self.x(interval.low), self.x(interval.high));
        self.svg.rectangle(
            &format!("faint {class}"),
            ends,
            (MIDDLE - 5.0, MIDDLE + 5.0),
        );
    }

    pub fn diamond(&mut self, class: &str, value: f64) {
        let (x, y, reach) = (self.x(value), MIDDLE, 6.0);
        self.svg.path(
            class,
            [
                (x - reach, y),
                (x, y - reach),
                (x + reach, y),
                (x, y + reach),
            ],
        );
    }

    /// A dashed line across the row.
    pub fn reference(&mut self, value: f64) {
        self.svg
            .path("reference", [(self.x(value), 0.0), (self.x(value), HEIGHT)]);
    }

    pub fn finish(self) -> Svg {
        self.svg
    }
}

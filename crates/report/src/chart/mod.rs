//! SVG drawings. They hold only marks and axes: users' text goes beside them, in HTML, where the
//! browser lays out Arabic properly.

mod plot;
mod scale;
pub(crate) mod strip;

use std::fmt::Write;

use askama::Template;
pub(crate) use plot::Plot;
pub(crate) use scale::{Scale, Unit};

#[derive(Clone, Debug, PartialEq, Template)]
#[template(path = "svg.html")]
pub(crate) struct Svg {
    width: f64,
    height: f64,
    /// For screen readers. Empty when the figures stand beside the drawing.
    title: &'static str,
    /// Set for bars, which keep their thickness in a column of any width.
    stretches: bool,
    shapes: Vec<Shape>,
}

// Its template escapes what it writes.
impl askama::filters::HtmlSafe for Svg {}

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Path {
        class: String,
        outline: String,
    },
    Label {
        class: &'static str,
        x: f64,
        y: f64,
        text: String,
    },
}

/// One entry of a legend.
#[derive(Clone, Debug)]
pub(crate) struct Key {
    pub name: String,
    pub class: String,
}

impl Key {
    pub fn new(name: impl Into<String>, class: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            class: class.into(),
        }
    }
}

/// The class that colours a label: by its meaning if it is a polarity, or else by its place.
pub(crate) fn colour(label: &str, place: usize) -> String {
    match label.replace([' ', '_'], "-") {
        side if matches!(
            &*side,
            "positive" | "negative" | "neutral" | "strongly-positive" | "strongly-negative"
        ) =>
        {
            side
        }
        _ => format!("series-{}", place % 8),
    }
}

impl Svg {
    fn new(width: f64, height: f64) -> Self {
        Self {
            width,
            height,
            title: "",
            stretches: false,
            shapes: Vec::new(),
        }
    }

    /// A line through `points`, or the area inside them, as `class` styles it.
    fn path(&mut self, class: &str, points: impl IntoIterator<Item = (f64, f64)>) {
        let mut outline = String::new();
        for (x, y) in points
            .into_iter()
            .filter(|(x, y)| x.is_finite() && y.is_finite())
        {
            let command = if outline.is_empty() { 'M' } else { 'L' };
            let _ = write!(outline, "{command}{x:.1} {y:.1}");
        }
        self.shapes.push(Shape::Path {
            class: class.to_owned(),
            outline,
        });
    }

    fn rectangle(&mut self, class: &str, (left, right): (f64, f64), (top, bottom): (f64, f64)) {
        self.path(
            class,
            [(left, top), (right, top), (right, bottom), (left, bottom)],
        );
    }

    fn dot(&mut self, class: &str, (x, y): (f64, f64), radius: f64) {
        let (left, across) = (x - radius, 2.0 * radius);
        let arc = format!("a{radius} {radius} 0 1 0");
        let outline = format!("M{left:.1} {y:.1}{arc} {across} 0{arc} -{across} 0");
        self.shapes.push(Shape::Path {
            class: class.to_owned(),
            outline,
        });
    }

    fn label(&mut self, class: &'static str, (x, y): (f64, f64), text: String) {
        self.shapes.push(Shape::Label { class, x, y, text });
    }
}

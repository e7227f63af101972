//! Charts with two axes: lines, bands and columns.

use mashair_eval::Interval;

use super::{Scale, Svg};

const WIDTH: f64 = 380.0;
const HEIGHT: f64 = 180.0;
const LEFT: f64 = 42.0;
const RIGHT: f64 = WIDTH - 12.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 24.0;
/// Beyond this many slots, a dot on each would hide the line.
const MOST_DOTS: usize = 40;
/// About the width of one character of a label.
const CHARACTER: f64 = 7.0;

/// Values over a row of equal slots, such as epochs, months or bins.
pub(crate) struct Plot {
    svg: Svg,
    slots: usize,
    scale: Scale,
}

impl Plot {
    pub fn new(title: &'static str, slots: usize, scale: Scale) -> Self {
        let svg = Svg {
            title,
            ..Svg::new(WIDTH, HEIGHT)
        };
        let mut plot = Self {
            svg,
            slots: slots.max(1),
            scale,
        };
        for (place, name) in scale.ticks() {
            let y = BOTTOM - place * (BOTTOM - TOP);
            plot.svg.path("grid", [(LEFT, y), (RIGHT, y)]);
            plot.svg.label("end", (LEFT - 6.0, y + 4.0), name);
        }
        plot
    }

    fn slot_width(&self) -> f64 {
        (RIGHT - LEFT) / self.slots as f64
    }

    fn point(&self, slot: usize, value: f64) -> (f64, f64) {
        let x = LEFT + (slot as f64 + 0.5) * self.slot_width();
        (x, BOTTOM - self.scale.place(value) * (BOTTOM - TOP))
    }

    /// Names slots, given in order, passing over those that would touch the last name.
    pub fn name_slots(&mut self, names: impl IntoIterator<Item = (usize, String)>) {
        let names: Vec<_> = names.into_iter().collect();
        let longest = names.iter().map(|(_, name)| name.len()).max().unwrap_or(0);
        let (mut free_from, reach) = (0.0, CHARACTER * longest as f64 / 2.0);
        for (slot, name) in names {
            let x = self.point(slot, 0.0).0;
            if x - reach >= free_from && x + reach <= WIDTH + CHARACTER {
                free_from = x + reach + 2.0 * CHARACTER;
                self.svg.label("", (x, BOTTOM + 17.0), name);
            }
        }
    }

    pub fn line(&mut self, class: &str, values: &[(usize, f64)]) {
        let points: Vec<_> = values
            .iter()
            .map(|&(slot, value)| self.point(slot, value))
            .collect();
        self.svg.path(&format!("line {class}"), points);
    }

    /// A line with a dot on each value, where there is room or no line to see.
    pub fn dotted_line(&mut self, class: &str, values: &[(usize, f64)]) {
        self.line(class, values);
        if self.slots <= MOST_DOTS || values.len() == 1 {
            for &(slot, value) in values.iter().filter(|(_, value)| value.is_finite()) {
                self.svg.dot(class, self.point(slot, value), 3.0);
            }
        }
    }

    /// The area between the ends of successive intervals.
    pub fn band(&mut self, class: &str, intervals: &[(usize, Interval)]) {
        let class = format!("faint {class}");
        if let [(slot, interval)] = *intervals {
            let ((x, top), (_, bottom)) = (
                self.point(slot, interval.high),
                self.point(slot, interval.low),
            );
            return self
                .svg
                .rectangle(&class, (x - 3.0, x + 3.0), (top, bottom));
        }
        let highs = intervals
            .iter()
            .map(|&(slot, interval)| self.point(slot, interval.high));
        let lows = intervals
            .iter()
            .rev()
            .map(|&(slot, interval)| self.point(slot, interval.low));
        let outline: Vec<_> = highs.chain(lows).collect();
        self.svg.path(&class, outline);
    }

    pub fn column(&mut self, class: &str, slot: usize, value: f64) {
        let ((x, top), reach) = (self.point(slot, value), 0.44 * self.slot_width());
        self.svg
            .rectangle(class, (x - reach, x + reach), (top, BOTTOM));
    }

    pub fn finish(self) -> Svg {
        self.svg
    }
}

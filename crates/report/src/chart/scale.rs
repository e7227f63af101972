//! Axes with round ends.

/// How an axis writes its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unit {
    Percent,
    Number,
}

/// A range of values, in equal steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    low: f64,
    step: f64,
    steps: usize,
    unit: Unit,
}

impl Scale {
    /// A short round range that holds every finite one of `values`.
    pub fn around(values: impl IntoIterator<Item = f64>, unit: Unit) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let ends = finite
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (least, most) = ends.unwrap_or((0.0, 1.0));
        let rough = ((most - least) / 5.0).max(0.01);
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|times| times * power)
            .into_iter()
            .find(|&step| step >= rough);
        let step = step.unwrap_or(10.0 * power);
        // The slack keeps a value that is on a tick from adding a step.
        let (first, last) = ((least / step + 1e-9).floor(), (most / step - 1e-9).ceil());
        let first = if last <= first && first > 0.0 {
            first - 1.0
        } else {
            first
        };
        Self {
            low: first * step,
            step,
            steps: ((last - first) as usize).clamp(1, 10),
            unit,
        }
    }

    /// Where `value` lies, from 0 to 1.
    pub fn place(self, value: f64) -> f64 {
        ((value - self.low) / (self.step * self.steps as f64)).clamp(0.0, 1.0)
    }

    /// The place and the name of each tick.
    pub fn ticks(self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10() - 1e-9).ceil().max(0.0) as usize;
        (0..=self.steps).map(move |tick| {
            let value = self.low + self.step * tick as f64;
            let name = match self.unit {
                Unit::Percent => format!("{:.0}%", 100.0 * value),
                Unit::Number => format!("{value:.decimals$}"),
            };
            (tick as f64 / self.steps as f64, name)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(values: &[f64], unit: Unit) -> Vec<String> {
        Scale::around(values.iter().copied(), unit)
            .ticks()
            .map(|(_, name)| name)
            .collect()
    }

    #[test]
    fn ends_are_round_and_hold_the_values() {
        assert_eq!(
            names(&[0.71, 0.88], Unit::Percent),
            ["70%", "75%", "80%", "85%", "90%"]
        );
        assert_eq!(
            names(&[0.0, 0.69], Unit::Number),
            ["0.0", "0.2", "0.4", "0.6", "0.8"]
        );
    }

    #[test]
    fn one_value_still_gives_a_range_of_shares() {
        assert_eq!(names(&[1.0, f64::NAN], Unit::Percent), ["99%", "100%"]);
        assert_eq!(names(&[0.0], Unit::Percent), ["0%", "1%"]);
    }
}

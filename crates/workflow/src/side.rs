//! Which side a label takes.

/// A polarity without its strength. As a number, it indexes arrays of counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Positive,
    Negative,
    Neither,
}

impl Side {
    /// The side of a label that [`normalize_label`](mashair_corpus::normalize_label) has spelled,
    /// if it is a polarity.
    pub(crate) fn of(label: &str) -> Option<Self> {
        match without_strength(label) {
            "positive" => Some(Self::Positive),
            "negative" => Some(Self::Negative),
            "neutral" => Some(Self::Neither),
            _ => None,
        }
    }
}

/// How many of `sides` are positive, negative and neither.
pub(crate) fn tally(sides: impl Iterator<Item = Option<Side>>) -> [usize; 3] {
    let mut counts = [0; 3];
    sides.flatten().for_each(|side| counts[side as usize] += 1);
    counts
}

/// positive / (positive + negative), if there are any.
pub(crate) fn satisfied([positive, negative, _]: [usize; 3]) -> Option<f64> {
    fraction(positive, positive + negative)
}

/// `strongly positive` as `positive`, and likewise for negative. Other labels stay.
pub(crate) fn without_strength(label: &str) -> &str {
    match label {
        "strongly positive" => "positive",
        "strongly negative" => "negative",
        other => other,
    }
}

/// `part / whole`, unless there is no whole.
pub(crate) fn fraction(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

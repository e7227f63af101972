//! Which side a label takes.

/// A label reduced to what counts towards satisfaction. As a number, it indexes arrays of counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Positive,
    Negative,
    Neither,
}

impl Side {
    /// The side of a label that [`normalize_label`](mashair_corpus::normalize_label) has spelled.
    pub(crate) fn of(label: &str) -> Self {
        match without_strength(label) {
            "positive" => Self::Positive,
            "negative" => Self::Negative,
            _ => Self::Neither,
        }
    }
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

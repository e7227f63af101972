//! How much a mistake on each class costs.

use serde::{Deserialize, Deserializer, Serialize};

/// How much each class's rows count: `"none"`, `"balanced"` or a list such as `[1, 2.5]`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "kebab-case",
    expecting = "\"none\", \"balanced\" or a list of numbers"
)]
pub enum ClassWeights {
    /// Every row counts once.
    #[default]
    #[serde(alias = "equal")]
    None,
    /// Every class counts equally: a row's weight is `rows / (classes * rows of its class)`, over
    /// the classes that have rows.
    Balanced,
    /// A positive weight for each class id.
    #[serde(untagged, deserialize_with = "list")]
    List(Vec<f64>),
}

/// Saved networks spell the list `{ given = [1, 2.5] }`, as they spell `"none"` `"equal"`.
fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, deny_unknown_fields)]
    enum List {
        Bare(Vec<f64>),
        Given { given: Vec<f64> },
    }
    let (List::Bare(given) | List::Given { given }) = List::deserialize(deserializer)?;
    Ok(given)
}

impl ClassWeights {
    /// The weights of a list; none for the other kinds.
    pub fn listed(&self) -> &[f64] {
        match self {
            Self::List(weights) => weights,
            _ => &[],
        }
    }

    /// A weight for each class, from the classes' sizes. `None` if a list has another length.
    pub fn of_sizes(&self, sizes: &[f64]) -> Option<Vec<f64>> {
        match self {
            Self::None => Some(vec![1.0; sizes.len()]),
            Self::Balanced => {
                let present = sizes.iter().filter(|&&size| size > 0.0).count();
                let mean = sizes.iter().sum::<f64>() / present as f64;
                let weight = |&size: &f64| if size > 0.0 { mean / size } else { 1.0 };
                Some(sizes.iter().map(weight).collect())
            }
            Self::List(weights) => (weights.len() == sizes.len()).then(|| weights.clone()),
        }
    }
}

/// How many of `labels` each class in `0..class_count` has.
pub fn class_sizes(labels: &[u32], class_count: usize) -> Vec<f64> {
    let mut sizes = vec![0.0; class_count];
    for &label in labels {
        if let Some(size) = sizes.get_mut(label as usize) {
            *size += 1.0;
        }
    }
    sizes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_without_rows_takes_no_share() {
        let sizes = class_sizes(&[0, 0, 0, 2], 3);
        let weights = ClassWeights::Balanced.of_sizes(&sizes);
        assert_eq!(weights, Some(vec![2.0 / 3.0, 1.0, 2.0]));
        assert_eq!(ClassWeights::List(vec![1.0]).of_sizes(&sizes), None);
    }

    #[test]
    fn every_saved_spelling_is_read() {
        for (json, weights) in [
            (r#""none""#, ClassWeights::None),
            (r#""equal""#, ClassWeights::None),
            (r#""balanced""#, ClassWeights::Balanced),
            ("[1, 2.5]", ClassWeights::List(vec![1.0, 2.5])),
            (r#"{"given": [1, 2.5]}"#, ClassWeights::List(vec![1.0, 2.5])),
        ] {
            assert_eq!(serde_json::from_str::<ClassWeights>(json).unwrap(), weights);
        }
        assert!(serde_json::from_str::<ClassWeights>(r#""even""#).is_err());
    }
}

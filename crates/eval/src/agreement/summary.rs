//! What a measurement of agreement reports.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

/// How Fleiss' kappa treats items that not every rater rated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Missing {
    /// Uses only the items that every rater rated, as Fleiss defined it.
    #[default]
    Complete,
    /// Uses the items with two or more ratings; every rating counts equally towards chance.
    Pooled,
    /// Uses the items with two or more ratings; every item counts equally towards chance.
    PerItem,
}

impl fmt::Display for Missing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Complete => "complete items only",
            Self::Pooled => "items with two or more ratings, pooled category shares",
            Self::PerItem => "items with two or more ratings, per-item category shares",
        })
    }
}

/// Why a coefficient has no value. It is serialised as its sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Undefined {
    /// No item has the ratings that it needs.
    NoItems,
    /// All ratings are the same, so the formula divides 0 by 0.
    OneCategory,
}

impl fmt::Display for Undefined {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NoItems => "no item has enough ratings",
            Self::OneCategory => "every rating is the same label, so chance alone would agree",
        })
    }
}

impl Serialize for Undefined {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Landis and Koch's name for the strength of a kappa, taken to two decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Band {
    /// Below 0.
    Poor,
    /// 0 to 0.20.
    Slight,
    /// 0.21 to 0.40.
    Fair,
    /// 0.41 to 0.60.
    Moderate,
    /// 0.61 to 0.80.
    Substantial,
    /// 0.81 to 1.
    AlmostPerfect,
}

impl Band {
    /// The band in which `kappa` lies.
    pub fn of(kappa: f64) -> Self {
        match (kappa * 100.0).round() as i32 {
            ..0 => Self::Poor,
            0..=20 => Self::Slight,
            21..=40 => Self::Fair,
            41..=60 => Self::Moderate,
            61..=80 => Self::Substantial,
            81.. => Self::AlmostPerfect,
        }
    }
}

impl fmt::Display for Band {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Poor => "poor",
            Self::Slight => "slight",
            Self::Fair => "fair",
            Self::Moderate => "moderate",
            Self::Substantial => "substantial",
            Self::AlmostPerfect => "almost perfect",
        })
    }
}

/// How often a label was chosen, in the items behind Fleiss' kappa.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CategoryShare {
    /// The label.
    pub label: String,
    /// The ratings that chose it.
    pub ratings: usize,
    /// Its share, as the [`Missing`] method counts it.
    pub share: f64,
}

/// The agreement of two raters on the items that both rated.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PairAgreement {
    /// Their names.
    pub raters: [String; 2],
    /// The items that both rated.
    pub items: usize,
    /// The share of those with the same label, if there are any.
    pub raw_agreement: Option<f64>,
    /// Cohen's kappa.
    pub cohen_kappa: Option<f64>,
    /// Why there is no kappa, if there is none.
    pub undefined: Option<Undefined>,
    /// The kappa's band.
    pub band: Option<Band>,
}

/// The agreement of all raters. A value that is undefined is `None`, never NaN.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The raters' names.
    pub raters: Vec<String>,
    /// The method used for missing ratings.
    pub missing: Missing,
    /// The number of items behind Fleiss' kappa, the raw agreement and the category shares.
    pub items: usize,
    /// The positions of the other items, which had too few ratings for the method.
    pub excluded: Vec<usize>,
    /// Fleiss' kappa.
    pub fleiss_kappa: Option<f64>,
    /// Why there is no Fleiss' kappa, if there is none.
    pub fleiss_undefined: Option<Undefined>,
    /// The band of Fleiss' kappa.
    pub band: Option<Band>,
    /// The share of an item's pairs of ratings that agree, averaged over the items.
    pub raw_agreement: Option<f64>,
    /// Krippendorff's alpha for nominal labels.
    pub krippendorff_alpha: Option<f64>,
    /// Why there is no alpha, if there is none.
    pub alpha_undefined: Option<Undefined>,
    /// The number of items behind alpha: all that have two or more ratings.
    pub alpha_items: usize,
    /// The share of each label. One dominant label makes a kappa low even when raters agree.
    pub categories: Vec<CategoryShare>,
    /// Every pair of raters.
    pub pairs: Vec<PairAgreement>,
    /// The mean of the pairs' kappas that are defined.
    pub mean_cohen_kappa: Option<f64>,
}

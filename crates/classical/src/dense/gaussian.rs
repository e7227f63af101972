//! Gaussian naive Bayes, through linfa-bayes.

use std::collections::BTreeMap;

use linfa::traits::Fit;
use linfa_bayes::GaussianNb;
use ndarray::Array1;
use serde::Deserialize;

use super::{densify, failed, require_cells, reveal};
use crate::dataset::Training;
use crate::{GaussianBayes, GaussianBayesSettings, Result};

#[derive(Deserialize)]
struct Revealed {
    class_info: BTreeMap<usize, Class>,
}

#[derive(Deserialize)]
struct Class {
    prior: f32,
    theta: Numbers,
    sigma: Numbers,
}

#[derive(Deserialize)]
struct Numbers {
    data: Vec<f32>,
}

impl GaussianBayesSettings {
    pub(crate) fn fit(&self, training: &Training) -> Result<GaussianBayes> {
        // linfa copies each class's rows, and its result passes through JSON.
        let parameters = training.feature_count as f64 * training.class_count as f64;
        require_cells(training, 16.0, 100.0 * parameters, self.memory_limit_mb)?;
        let labels: Array1<usize> = training
            .examples
            .iter()
            .map(|example| example.class)
            .collect();
        let data = linfa::Dataset::new(densify(&training.examples, training.feature_count), labels);
        let fitted = GaussianNb::params()
            .var_smoothing(self.smoothing)
            .fit(&data)
            .map_err(failed)?;
        let classes = reveal::<Revealed>(&fitted)?.class_info;
        let by_feature = |cell: fn(&Class, usize) -> f32, absent| {
            let cells = (0..training.feature_count)
                .flat_map(|feature| classes.values().map(move |class| cell(class, feature)));
            training.spread(cells.collect(), absent)
        };
        let means = by_feature(|class, feature| class.theta.data[feature], 0.0);
        let mut variances = by_feature(|class, feature| class.sigma.data[feature], 1.0);
        // Smoothing leaves a zero only when no feature varies; then the priors must decide.
        variances
            .iter_mut()
            .filter(|variance| **variance == 0.0)
            .for_each(|variance| *variance = 1.0);
        GaussianBayes::new(
            means,
            variances,
            training.spread(classes.values().map(|class| class.prior).collect(), 0.0),
        )
    }
}

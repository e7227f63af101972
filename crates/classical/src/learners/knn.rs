//! The k nearest neighbours. Fitting is only keeping the rows, so no library is called.

use crate::columns::Columns;
use crate::dataset::Training;
use crate::error::{require, require_memory};
use crate::models::exemplars::Exemplars;
use crate::{KnnSettings, Neighbours, Result};

impl KnnSettings {
    pub(crate) fn fit(&self, training: &Training) -> Result<Neighbours> {
        let Training {
            examples,
            classes,
            class_count,
            feature_count,
            ..
        } = training;
        require(
            self.k <= examples.len(),
            "k",
            &format!("at most the {} training rows", examples.len()),
            self.k,
        )?;
        let rows = examples.iter().map(|example| example.row);
        let entries: usize = rows.clone().map(|row| row.columns.len()).sum();
        require_memory(
            8.0 * entries as f64 + 16.0 * *feature_count as f64,
            self.memory_limit_mb,
            "use fewer rows or features, or raise `memory_limit_mb`",
        )?;
        let labels = examples
            .iter()
            .map(|example| classes[example.class] as u32)
            .collect();
        let exemplars = Exemplars::new(Columns::new(rows, *feature_count), labels, *class_count)?;
        Neighbours {
            exemplars,
            class_count: *class_count,
            k: self.k,
            metric: self.metric,
            weights: self.weights,
        }
        .validated()
    }
}

//! Kernel SVMs, through linfa-svm, which fits two classes at a time.

use linfa::traits::Fit;
use linfa_svm::Svm;
use mashair_core::progress::{Tasks, report};
use ndarray::Array1;
use rayon::prelude::*;

use super::{densify, failed};
use crate::columns::Columns;
use crate::dataset::{Example, Training};
use crate::error::require_memory;
use crate::models::ABSENT_SCORE;
use crate::models::exemplars::Exemplars;
use crate::models::kernel::KernelFunction;
use crate::{
    Error, Fitted, Kernel, KernelSvm, KernelSvmSettings, Model, Progress, Result, Warning,
};

const REMEDY: &str = "a kernel SVM keeps a number for every two rows, and for every row and feature; \
                      use fewer rows or features, use the linear `svm`, or raise `memory_limit_mb`";
/// linfa gives up after this many steps, each of which moves two rows.
const LINFA_MAX_STEPS: usize = 10_000_000;

/// The SVM of one pair of classes.
struct Duel {
    /// The number and weight of each support vector.
    vectors: Vec<(usize, f32)>,
    /// For the first class.
    bias: f32,
    converged: bool,
}

impl KernelSvmSettings {
    pub(crate) fn fit(&self, training: &Training, progress: Progress) -> Result<Fitted> {
        let at_once = self.duels_in_memory(training)?;
        let weights = training.class_weights(&self.class_weights)?;
        let gamma = self.gamma.unwrap_or_else(|| default_gamma(training)) as f32;
        let function = KernelFunction {
            kind: self.kernel,
            gamma,
            coef0: self.coef0 as f32,
            degree: self.degree,
        };
        require_finite_kernel(training, function)?;

        let present = training.classes.len();
        let pairs: Vec<[usize; 2]> = (0..present)
            .flat_map(|a| (a + 1..present).map(move |b| [a, b]))
            .collect();
        let tasks = Tasks::new(progress, pairs.len());
        let mut duels = Vec::new();
        for batch in pairs.chunks(at_once) {
            let fits = batch.par_iter().enumerate().map(|(place, &pair)| {
                let duel = self.duel(
                    training,
                    function,
                    pair,
                    pair.map(|class| self.c * weights[class]),
                )?;
                report(&tasks.task(duels.len() + place), 1.0)?;
                Ok(duel)
            });
            let fits: Vec<Duel> = fits.collect::<Result<_>>()?;
            duels.extend(fits);
        }
        let stalled = duels.iter().any(|duel| !duel.converged);
        let warning = stalled.then_some(Warning::StepLimit {
            learner: "kernel-svm",
            steps: LINFA_MAX_STEPS,
        });
        let model = Model::KernelSvm(assemble(training, function, &pairs, &duels)?);
        Ok(Fitted {
            model,
            warnings: warning.into_iter().collect(),
        })
    }

    /// How many pairs of classes can be fitted at once within the limit; an error if none.
    fn duels_in_memory(&self, training: &Training) -> Result<usize> {
        let mut sizes = training.class_sizes.clone();
        sizes.sort_unstable_by(f64::total_cmp);
        let rows = sizes.iter().rev().take(2).sum::<f64>();
        let duel = 8.0 * rows * (rows + 2.0 * training.feature_count as f64);
        let classes = training.class_count as f64;
        let results = classes * (24.0 * training.examples.len() as f64 + 64.0 * classes);
        require_memory(duel + results, self.memory_limit_mb, REMEDY)?;
        Ok((((self.memory_limit_mb as f64 * 1e6 - results) / duel) as usize).max(1))
    }

    fn duel(
        &self,
        training: &Training,
        function: KernelFunction,
        pair: [usize; 2],
        costs: [f64; 2],
    ) -> Result<Duel> {
        let (numbers, examples): (Vec<usize>, Vec<Example>) = training
            .examples
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, example)| pair.contains(&example.class))
            .unzip();
        // linfa's polynomial has no gamma, so both kernels get it through the rows.
        let mut records = densify(&examples, training.feature_count);
        records *= f64::from(function.gamma).sqrt();
        let is_first: Array1<bool> = examples
            .iter()
            .map(|example| example.class == pair[0])
            .collect();
        let settings = Svm::<f64, bool>::params()
            .eps(self.tolerance)
            .pos_neg_weights(costs[0], costs[1]);
        let settings = match function.kind {
            Kernel::Rbf => settings.gaussian_kernel(1.0),
            Kernel::Polynomial => {
                settings.polynomial_kernel(function.coef0.into(), function.degree.into())
            }
        };
        let fitted = settings
            .fit(&linfa::Dataset::new(records, is_first))
            .map_err(failed)?;
        let weights = fitted.alpha.iter().map(|alpha| alpha.abs() as f32);
        Ok(Duel {
            vectors: numbers
                .into_iter()
                .zip(weights)
                .filter(|&(_, weight)| weight > 0.0)
                .collect(),
            bias: -fitted.rho as f32,
            // The reason for stopping shows only in the summary.
            converged: fitted.to_string().starts_with("Exited after"),
        })
    }
}

/// scikit-learn's `gamma="scale"`.
fn default_gamma(training: &Training) -> f64 {
    let cells = training.examples.len() as f64 * training.feature_count as f64;
    let values = training
        .examples
        .iter()
        .flat_map(|example| example.row.values)
        .map(|&value| f64::from(value));
    let (sum, squares) = values.fold((0.0, 0.0), |(sum, squares), value| {
        (sum + value, squares + value * value)
    });
    let variance = squares / cells - (sum / cells).powi(2);
    if variance > 1e-30 {
        1.0 / (training.feature_count as f64 * variance)
    } else {
        1.0
    }
}

/// linfa's solver does not survive a kernel that overflows.
fn require_finite_kernel(training: &Training, function: KernelFunction) -> Result<()> {
    let longest = training
        .examples
        .iter()
        .map(|example| example.squared_norm)
        .fold(0.0, f32::max);
    let largest = (function.gamma * longest + function.coef0).powi(function.degree as i32);
    if function.kind == Kernel::Polynomial && largest > 1e30 {
        return Err(Error::Solver(
            "the polynomial kernel overflows: lower `gamma`, `coef0` or `degree`".into(),
        ));
    }
    Ok(())
}

fn assemble(
    training: &Training,
    function: KernelFunction,
    pairs: &[[usize; 2]],
    duels: &[Duel],
) -> Result<KernelSvm> {
    let Training {
        examples,
        classes,
        class_count,
        ..
    } = training;
    let mut kept: Vec<usize> = duels
        .iter()
        .flat_map(|duel| &duel.vectors)
        .map(|&(number, _)| number)
        .collect();
    kept.sort_unstable();
    kept.dedup();

    // A class that had rows beats every class that had none.
    let mut bias = vec![ABSENT_SCORE; class_count * class_count];
    classes
        .iter()
        .for_each(|class| bias[class * class_count..][..*class_count].fill(-ABSENT_SCORE));
    let mut coefficients = vec![0.0; kept.len() * class_count];
    for (pair, duel) in pairs.iter().zip(duels) {
        let [first, second] = pair.map(|class| classes[class]);
        (
            bias[first * class_count + second],
            bias[second * class_count + first],
        ) = (duel.bias, -duel.bias);
        for &(number, weight) in &duel.vectors {
            let against = if examples[number].class == pair[0] {
                second
            } else {
                first
            };
            coefficients[kept.partition_point(|&kept| kept < number) * class_count + against] =
                weight;
        }
    }
    let columns = Columns::new(
        kept.iter().map(|&number| examples[number].row),
        training.feature_count,
    );
    let labels = kept
        .iter()
        .map(|&number| classes[examples[number].class] as u32)
        .collect();
    let exemplars = Exemplars::new(columns, labels, *class_count)?;
    KernelSvm {
        function,
        exemplars,
        class_count: *class_count,
        coefficients,
        bias,
    }
    .validated()
}

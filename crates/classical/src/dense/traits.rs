//! linfa's `Fit` and `PredictInplace`, so that our learners run in its cross-validation and metrics.

use linfa::dataset::{AsSingleTargets, DatasetBase, Label};
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, ArrayBase, Data, Ix2};

use crate::{Dataset, Error, Learner, Matrix, Model, Result, Warning, no_progress};

/// What linfa's `Fit` gives: a model, and the label that each of its classes stands for.
///
/// Every learner's settings implement `Fit`, with the data set's weights and a seed of 0. So does
/// [`Learner`], as `Fit::fit(&learner, &dataset)`.
///
/// ```
/// use linfa::prelude::*;
/// use mashair_classical::{SvmSettings, ndarray::array};
///
/// let data = linfa::Dataset::new(array![[1.0, 0.0], [0.0, 1.0]], array!["bad", "good"]);
/// let model = SvmSettings::default().fit(&data)?;
/// assert_eq!(model.predict(&array![[0.1, 0.9]]), array!["good"]);
/// # Ok::<(), mashair_classical::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LinfaModel<L> {
    /// The model.
    pub model: Model,
    /// The label of each class, ascending.
    pub labels: Vec<L>,
    /// Usually empty.
    pub warnings: Vec<Warning>,
}

impl From<linfa::Error> for Error {
    fn from(error: linfa::Error) -> Self {
        super::failed(error)
    }
}

impl<D: Data<Elem: linfa::Float>, T: AsSingleTargets<Elem: Label>> Fit<ArrayBase<D, Ix2>, T, Error>
    for Learner
where
    for<'a> &'a ArrayBase<D, Ix2>: Into<Matrix<'a>>,
{
    type Object = LinfaModel<T::Elem>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Self::Object> {
        let targets = dataset.targets.as_single_targets();
        let mut labels = targets.to_vec();
        labels.sort_unstable();
        labels.dedup();
        let class = |target| labels.partition_point(|label| label < target) as u32;
        let classes: Vec<u32> = targets.iter().map(class).collect();
        let mut data = Dataset::new(&dataset.records, &classes, labels.len());
        data.weights = dataset.weights();
        let fitted = Learner::fit(self, &data, 0, &no_progress)?;
        Ok(LinfaModel {
            model: fitted.model,
            labels,
            warnings: fitted.warnings,
        })
    }
}

macro_rules! fit_as_learner {
    ($($variant:ident($settings:ident)),*) => {$(
        impl<R: linfa::dataset::Records, T> Fit<R, T, Error> for crate::$settings
        where
            Learner: Fit<R, T, Error>,
        {
            type Object = <Learner as Fit<R, T, Error>>::Object;

            fn fit(&self, dataset: &DatasetBase<R, T>) -> Result<Self::Object> {
                Fit::fit(&Learner::$variant(self.clone()), dataset)
            }
        }
    )*};
}

fit_as_learner!(
    Svm(SvmSettings),
    BayesSvm(BayesSvmSettings),
    Logistic(LogisticSettings),
    Bayes(BayesSettings),
    Maxent(MaxentSettings),
    Forest(ForestSettings),
    Vote(VoteSettings),
    KernelSvm(KernelSvmSettings),
    DenseLogistic(DenseLogisticSettings),
    GaussianBayes(GaussianBayesSettings),
    Knn(KnnSettings),
    Tree(TreeSettings)
);

impl<D: Data, L: Label> PredictInplace<ArrayBase<D, Ix2>, Array1<L>> for LinfaModel<L>
where
    for<'a> &'a ArrayBase<D, Ix2>: Into<Matrix<'a>>,
{
    /// # Panics
    /// As linfa's own models do, since the trait has no way to fail: where [`Model::predict`] gives
    /// an error, or `targets` is of another length.
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, targets: &mut Array1<L>) {
        assert_eq!(records.nrows(), targets.len(), "one target for each row");
        let classes = self.model.predict(records);
        let classes = classes.unwrap_or_else(|error| panic!("{error}"));
        for (target, class) in targets.iter_mut().zip(classes) {
            target.clone_from(&self.labels[class as usize]);
        }
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array1<L> {
        Array1::default(records.nrows())
    }
}

//! Following and stopping a model's predictions, whoever asks for them.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Classifier, Prediction};
use crate::Error;
use crate::backend::Input;

/// How many texts a backend that spreads its own work is given between reports.
const STEP: usize = 128;

pub(super) type Watcher = Arc<dyn Fn(usize) -> ControlFlow<()> + Send + Sync>;

impl Classifier {
    /// The same model, telling `watcher` from any thread how many more texts it has answered, which
    /// may be none. After a `Break`, the texts that are left fail with [`Error::Cancelled`].
    ///
    /// ```
    /// # #[cfg(feature = "builtin")] {
    /// use mashair_pipeline::{Classifier, Error};
    ///
    /// let model = Classifier::builtin().watched(|_| std::ops::ControlFlow::Break(()));
    /// assert!(matches!(model.try_predict_batch(&["ممتاز"]), Err(Error::Cancelled)));
    /// # }
    /// ```
    #[must_use]
    pub fn watched(
        self,
        watcher: impl Fn(usize) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.watched_by(Arc::new(watcher))
    }

    fn watched_by(mut self, watcher: Watcher) -> Self {
        if let Some(opinion) = &mut self.second {
            // Its texts have been counted once already.
            let (opinion, first) = (Arc::make_mut(opinion), watcher.clone());
            opinion.model = opinion
                .model
                .clone()
                .watched_by(Arc::new(move |_| first(0)));
        }
        self.watcher = Some(watcher);
        self
    }

    /// Has `answer` predict a batch, under the watcher if there is one.
    pub(super) fn under_watch(
        &self,
        batch: &[Input],
        answer: impl Fn(&[Input]) -> Vec<Prediction>,
    ) -> Vec<Prediction> {
        let Some(watcher) = &self.watcher else {
            return answer(batch);
        };
        // A chat model counts all its texts against its budget before it sends any.
        let step = match self.parts.backend.batch_size() {
            usize::MAX if !self.is_remote() => STEP,
            size => size.max(1),
        };
        let mut predictions = Vec::with_capacity(batch.len());
        for part in batch.chunks(step) {
            if watcher(0).is_break() {
                predictions.resize(batch.len(), self.failed(Error::Cancelled.into()));
                break;
            }
            predictions.extend(answer(part));
            let _ = watcher(part.len());
        }
        predictions
    }
}

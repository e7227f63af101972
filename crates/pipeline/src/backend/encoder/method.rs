//! The recipe `encoder`.

use std::path::PathBuf;

use mashair_classical::{Learner, LogisticSettings};
use mashair_core::progress::{report, step};
use mashair_encoder::{Checkpoint, Examples, FineTuning};
use mashair_eval::Split;
use serde::{Deserialize, Serialize};

use super::frozen::Head;
use super::{KIND, Loaded, Transformer, folder_of};
use crate::backend::method::{in_folds, with_kind};
use crate::backend::{Fitted, HeldOut, Method, TrainingRows};
use crate::error::in_file;
use crate::{Classifier, Error, Progress, Recipe, Result, Stack};

/// CAMeLBERT-DA was trained on dialects, and is under Apache-2.0.
const USUAL_BASE: &str = "hf:CAMeL-Lab/bert-base-arabic-camelbert-da";

/// The `model` of the recipe `encoder`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EncoderSettings {
    /// What to start from: a Hugging Face folder, `hf:ORG/NAME`, or a saved model with an encoder.
    pub base: PathBuf,
    /// Whether to leave the encoder as it is, and fit logistic regression on its vectors.
    pub frozen: bool,
    /// That regression's cost of errors; lower regularises more.
    pub c: f64,
    /// How to fine-tune.
    pub training: FineTuning,
}

impl Default for EncoderSettings {
    fn default() -> Self {
        Self {
            base: USUAL_BASE.into(),
            frozen: false,
            c: 1.0,
            training: FineTuning::default(),
        }
    }
}

pub(crate) fn named() -> Recipe {
    let mut recipe = Recipe::of(KIND, EncoderSettings::default());
    recipe.stack = Some(Stack {
        with: Some("default".into()),
        ..Stack::default()
    });
    recipe
}

impl EncoderSettings {
    pub(super) fn open_base(&self) -> Result<Checkpoint> {
        if self.base.is_file() {
            let model = Classifier::load(&self.base)?;
            return in_file(&self.base, || model.checkpoint().cloned());
        }
        in_file(&self.base, || Ok(Checkpoint::open(folder_of(&self.base)?)?))
    }

    pub(super) fn regression(&self) -> Learner {
        let mut settings = LogisticSettings::default();
        (settings.c, settings.class_weights) = (self.c, self.training.class_weights.clone());
        Learner::Logistic(settings)
    }

    /// The model, and the places of the rows that chose its epoch.
    fn fine_tune(&self, rows: &TrainingRows, progress: Progress) -> Result<(Fitted, Vec<usize>)> {
        let recipe = rows.recipe;
        let group_column = recipe
            .stack
            .as_ref()
            .and_then(|stack| stack.group_column.as_deref());
        let examples = Examples {
            texts: &rows.texts(),
            labels: &rows.labels(),
            classes: rows.classes(),
            groups: Some(&rows.groups_with(group_column)?),
        };
        let (base, device) = (self.open_base()?, recipe.runtime.device);
        let tuned = self
            .training
            .fit(&base, &examples, device, recipe.seed, progress)?;
        drop(base);
        let mut fitted = Fitted::new(Transformer {
            loaded: Loaded::new(tuned.checkpoint, recipe.runtime)?,
            frozen: None,
        });
        fitted.history = tuned.history;
        Ok((fitted, tuned.held_out))
    }
}

impl Method for EncoderSettings {
    fn fit(&self, rows: &TrainingRows, progress: Progress) -> Result<Fitted> {
        if !self.frozen {
            return Ok(self.fine_tune(rows, progress)?.0);
        }
        let encoded = rows.encodings.of(self, rows, &step(progress, 0.0..0.9))?;
        let head = Head::fit(
            &self.regression(),
            &encoded,
            rows,
            &step(progress, 0.9..1.0),
        )?;
        Ok(Fitted::new(Transformer {
            loaded: encoded.loaded.clone(),
            frozen: Some(head),
        }))
    }

    /// The stack learns from the rows that stopped the fine-tuning, so there is only one.
    fn fit_for_stack(&self, rows: &TrainingRows, progress: Progress) -> Result<(Fitted, HeldOut)> {
        if self.frozen {
            rows.encodings.of(self, rows, &step(progress, 0.0..0.9))?;
            return in_folds(self, rows, &step(progress, 0.9..1.0));
        }
        let (fitted, mut test) = self.fine_tune(rows, progress)?;
        test.sort_unstable();
        let is_learned = |place: &usize| test.binary_search(place).is_err();
        let train = (0..rows.numbers.len()).filter(is_learned).collect();
        rows.keep_trusted(&mut test)?;
        let logits = rows.logits(&*fitted.backend, &test)?;
        report(progress, 1.0)?;
        let held_out = (!test.is_empty()).then_some((Split { train, test }, logits));
        Ok((fitted, held_out.into_iter().collect()))
    }

    fn validate(&self, _: &Recipe) -> Result<()> {
        let mut untouched = FineTuning::default();
        untouched.class_weights = self.training.class_weights.clone();
        let problem = if !self.frozen && self.c != Self::default().c {
            Error::recipe("model.c", "has no effect, since `model.frozen` is off")
        } else if self.frozen && self.training != untouched {
            Error::recipe(
                "model.training",
                "has no effect, since `model.frozen` is on",
            )
        } else {
            self.regression().validate()?;
            return Ok(self.training.check()?);
        };
        Err(problem)
    }

    fn settings(&self) -> Option<serde_json::Value> {
        with_kind(KIND, self)
    }

    fn runs_alone(&self) -> bool {
        true
    }
}

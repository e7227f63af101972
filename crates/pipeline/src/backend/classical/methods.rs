//! Classical learners, alone and blended, as a recipe's `model`.

use std::slice;

use mashair_classical::{BayesVariant, Learner};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fit;
use crate::backend::method::{parse_without_kind, with_kind};
use crate::backend::{AnyMethod, Fitted, HeldOut, Method, TrainingRows};
use crate::{Error, Progress, Recipe, Result};

const BLEND: &str = "blend";

/// Linear models summed into one, with weights learned in the folds of the recipe's stack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blend {
    /// Their learners.
    pub members: Vec<Learner>,
}

pub(super) fn parse(table: Value) -> serde_json::Result<AnyMethod> {
    if table["kind"] == BLEND {
        parse_without_kind::<Blend>(table)
    } else {
        Learner::deserialize(table).map(AnyMethod::from)
    }
}

impl Method for Learner {
    fn fit(&self, rows: &TrainingRows, progress: Progress) -> Result<Fitted> {
        fit::alone(self, rows, progress)
    }

    fn fit_for_stack(&self, rows: &TrainingRows, progress: Progress) -> Result<(Fitted, HeldOut)> {
        fit::with_folds(slice::from_ref(self), rows, progress)
    }

    fn validate(&self, _: &Recipe) -> Result<()> {
        Learner::validate(self).map_err(|cause| Error::recipe("model", cause))
    }

    fn settings(&self) -> Option<Value> {
        serde_json::to_value(self).ok()
    }

    fn takes_weights(&self) -> bool {
        true
    }

    fn reads_tokens(&self) -> bool {
        true
    }
}

impl Method for Blend {
    fn fit(&self, rows: &TrainingRows, progress: Progress) -> Result<Fitted> {
        Ok(self.fit_for_stack(rows, progress)?.0)
    }

    fn fit_for_stack(&self, rows: &TrainingRows, progress: Progress) -> Result<(Fitted, HeldOut)> {
        fit::with_folds(&self.members, rows, progress)
    }

    fn validate(&self, recipe: &Recipe) -> Result<()> {
        let (key, problem) = match &self.members {
            members if members.is_empty() => ("model.members", "a blend needs a member"),
            members if !members.iter().all(can_be_summed) => (
                "model.members",
                "a blend's members must be linear, and not Bernoulli Bayes; try kind = \"vote\"",
            ),
            _ if recipe.stack.is_none() => {
                ("stack", "a blend needs a [stack] to weigh its members")
            }
            members => return members.iter().try_for_each(|m| Method::validate(m, recipe)),
        };
        Err(Error::recipe(key, problem))
    }

    fn settings(&self) -> Option<Value> {
        with_kind(BLEND, self)
    }

    fn takes_weights(&self) -> bool {
        true
    }

    fn reads_tokens(&self) -> bool {
        true
    }
}

fn can_be_summed(learner: &Learner) -> bool {
    use Learner::{Bayes, BayesSvm, DenseLogistic, Logistic, Maxent, Svm};
    match learner {
        Bayes(settings) => settings.variant != BayesVariant::Bernoulli,
        _ => matches!(
            learner,
            Svm(_) | BayesSvm(_) | Logistic(_) | DenseLogistic(_) | Maxent(_)
        ),
    }
}

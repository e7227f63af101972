//! How a backend is learned.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use mashair_core::Epoch;
use mashair_eval::Split;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::{Backend, TrainingRows, classical, registration};
use crate::{Note, Progress, Recipe, Result};

/// A way to learn a [`Backend`] from labelled rows: the `model` of a [`Recipe`].
pub trait Method: Any + Send + Sync {
    /// Learns from all of `rows`. The backend scores [`TrainingRows::classes`], in that order.
    fn fit(&self, rows: &TrainingRows, progress: Progress) -> Result<Fitted>;

    /// [`fit`](Self::fit), with scores for a stack to learn from. By default it fits again in each
    /// of the stack's folds; a costly method can give the rows that it held out anyway.
    fn fit_for_stack(&self, rows: &TrainingRows, progress: Progress) -> Result<(Fitted, HeldOut)> {
        in_folds(self, rows, progress)
    }

    /// Checks the recipe that holds it, without data.
    fn validate(&self, _recipe: &Recipe) -> Result<()> {
        Ok(())
    }

    /// Its table in a recipe, `kind` included. Without one, its folds are never checkpointed.
    fn settings(&self) -> Option<Value> {
        None
    }

    /// Whether it honours [`TrainingRows::weights`]. If not, a corpus with weights is refused.
    fn takes_weights(&self) -> bool {
        false
    }

    /// Whether one fit fills the machine or its memory, so that folds go one after another.
    fn runs_alone(&self) -> bool {
        false
    }

    /// Whether it reads through the recipe's `analyzer` and `features`, and not raw text.
    fn reads_tokens(&self) -> bool {
        false
    }
}

/// The usual [`Method::fit_for_stack`].
pub(crate) fn in_folds(
    method: &(impl Method + ?Sized),
    rows: &TrainingRows,
    progress: Progress,
) -> Result<(Fitted, HeldOut)> {
    let score = |split: &Split, progress: Progress| {
        let fitted = method.fit(&rows.subset(&split.train), progress)?;
        rows.logits(&*fitted.backend, &split.test)
    };
    rows.beside_folds(progress, |progress| method.fit(rows, progress), score)
}

/// What a [`Method`] learned.
#[non_exhaustive]
pub struct Fitted {
    /// The model.
    pub backend: Arc<dyn Backend>,
    /// Its figures by epoch, if it has epochs.
    pub history: Vec<Epoch>,
    /// What the user should know of the fit.
    pub notes: Vec<Note>,
}

impl Fitted {
    /// A model with no history and no notes.
    pub fn new(backend: impl Backend) -> Self {
        Self {
            backend: Arc::new(backend),
            history: Vec::new(),
            notes: Vec::new(),
        }
    }
}

/// Splits of the places among some training rows. Each has the logits that a model fitted on its
/// `train` gave to its `test`, as rows by classes.
pub type HeldOut = Vec<(Split, Vec<f32>)>;

/// Any [`Method`], as plain data. In TOML its `kind` says which.
#[derive(Clone)]
pub struct AnyMethod(Arc<dyn Method>);

impl AnyMethod {
    /// The method itself, if it is a `T`.
    pub fn get<T: Method>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    fn table(&self) -> Value {
        self.settings()
            .unwrap_or_else(|| json!({ "kind": "custom" }))
    }
}

impl<M: Method> From<M> for AnyMethod {
    fn from(method: M) -> Self {
        Self(Arc::new(method))
    }
}

impl Deref for AnyMethod {
    type Target = dyn Method;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl PartialEq for AnyMethod {
    fn eq(&self, other: &Self) -> bool {
        let same_settings = || {
            self.settings()
                .is_some_and(|own| Some(own) == other.settings())
        };
        Arc::ptr_eq(&self.0, &other.0) || same_settings()
    }
}

impl fmt::Debug for AnyMethod {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.table())
    }
}

impl Serialize for AnyMethod {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.table().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for AnyMethod {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let table = Value::deserialize(deserializer)?;
        let kind = table["kind"].as_str().unwrap_or_default();
        // Each classical learner is a kind of its own.
        let found = registration(kind).map_err(D::Error::custom)?;
        (found.unwrap_or(classical::REGISTRATION).parse)(table).map_err(D::Error::custom)
    }
}

/// The table of a method whose settings do not hold their `kind`.
pub(crate) fn with_kind(kind: &str, settings: &impl Serialize) -> Option<Value> {
    let mut table = serde_json::to_value(settings).ok()?;
    table.as_object_mut()?.insert("kind".into(), kind.into());
    Some(table)
}

/// The reverse of [`with_kind`].
pub(crate) fn parse_without_kind<M>(mut table: Value) -> serde_json::Result<AnyMethod>
where
    M: Method + for<'de> Deserialize<'de>,
{
    table.as_object_mut().map(|table| table.remove("kind"));
    M::deserialize(table).map(AnyMethod::from)
}

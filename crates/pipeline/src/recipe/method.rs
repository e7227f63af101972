use mashair_classical::{BayesVariant, Learner};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Map;

use crate::{Error, Recipe, Result};

/// How scores are learned from features. In TOML, `kind` is `blend`, `network` or a learner.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Linear models summed into one, with weights that the recipe's [`Stack`] learns.
    Blend {
        /// Their learners.
        members: Vec<Learner>,
    },
    /// A neural network.
    #[cfg(feature = "neural")]
    Network(mashair_neural::NetworkConfig),
    /// One classical learner.
    #[serde(untagged)]
    Classical(Learner),
}

/// A last, small model fitted on scores that folds inside the training rows give. It calibrates
/// the probabilities, weighs a blend's members, and learns how far to trust outside evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stack {
    /// How many inner folds. Copies of a text stay in one.
    pub folds: usize,
    /// Whether the polarity lexicon is evidence.
    pub lexicon: bool,
    /// Whether the built-in model's scores are evidence. The model then holds a copy of it.
    pub builtin: bool,
    /// Whether the probabilities assume that all labels are equally common.
    pub balanced: bool,
    /// A column whose equal cells also stay in one inner fold.
    pub group_column: Option<String>,
    /// A column in which a blank cell keeps its row from fitting the stack, as suits rows whose
    /// labels are less trusted. They still train the model.
    pub trusted_column: Option<String>,
}

impl Default for Stack {
    /// Calibration alone, over three folds.
    fn default() -> Self {
        Self {
            folds: 3,
            lexicon: false,
            builtin: false,
            balanced: false,
            group_column: None,
            trusted_column: None,
        }
    }
}

impl From<Learner> for Method {
    fn from(learner: Learner) -> Self {
        Self::Classical(learner)
    }
}

// An untagged enum would hide which key was wrong.
impl<'de> Deserialize<'de> for Method {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Blend {
            members: Vec<Learner>,
        }
        let mut table = Map::deserialize(deserializer)?;
        let kind = table
            .shift_remove("kind")
            .ok_or_else(|| D::Error::missing_field("kind"))?;
        match kind.as_str() {
            Some("blend") => {
                Blend::deserialize(table).map(|Blend { members }| Self::Blend { members })
            }
            #[cfg(feature = "neural")]
            Some("network") => Deserialize::deserialize(table).map(Self::Network),
            _ => {
                table.insert("kind".into(), kind);
                Learner::deserialize(table).map(Self::Classical)
            }
        }
        .map_err(D::Error::custom)
    }
}

impl Method {
    /// The classical learners to fit; none for a network.
    pub(crate) fn learners(&self) -> &[Learner] {
        match self {
            Self::Blend { members } => members,
            Self::Classical(learner) => std::slice::from_ref(learner),
            #[cfg(feature = "neural")]
            Self::Network(_) => &[],
        }
    }

    pub(super) fn validate(&self, recipe: &Recipe) -> Result<()> {
        match self {
            Self::Blend { members } if members.is_empty() => {
                Err(Error::recipe("model.members", "a blend needs a member"))
            }
            Self::Blend { members } if !members.iter().all(can_be_summed) => Err(Error::recipe(
                "model.members",
                "a blend's members must be linear, and not Bernoulli Bayes; try kind = \"vote\"",
            )),
            Self::Blend { .. } if recipe.stack.is_none() => Err(Error::recipe(
                "stack",
                "a blend needs a [stack] to weigh its members",
            )),
            #[cfg(feature = "neural")]
            Self::Network(_) => crate::neural::validate(recipe),
            _ => (self.learners().iter().try_for_each(Learner::validate))
                .map_err(|cause| Error::recipe("model", cause)),
        }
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

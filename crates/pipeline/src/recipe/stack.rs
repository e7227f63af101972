use serde::{Deserialize, Serialize};

/// A last, small model fitted on scores that folds inside the training rows give. It calibrates
/// the probabilities, and learns how far to trust outside evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Stack {
    /// How many inner folds. Copies of a text stay in one.
    pub folds: usize,
    /// Whether the polarity lexicon is evidence.
    pub lexicon: bool,
    /// Whether the built-in model's scores are evidence. The model then holds a copy of it.
    pub builtin: bool,
    /// A named recipe that is fitted on the same rows, and whose scores are evidence in place of
    /// the built-in model's.
    pub with: Option<String>,
    /// Whether the probabilities assume that all labels are equally common.
    pub balanced: bool,
    /// With `analyzer.message.clauses`, the share of a text's scores that comes from what follows
    /// its last contrast, read alone.
    pub conclusion: f32,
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
            with: None,
            balanced: false,
            conclusion: 0.25,
            group_column: None,
            trusted_column: None,
        }
    }
}

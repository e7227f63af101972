//! The work that learns nothing, done once for all recipes and folds.

use std::sync::{Arc, OnceLock};

use mashair_core::{Sketch, near_copy_groups};
use mashair_corpus::Corpus;
use rayon::prelude::*;

use crate::backend::{Input, TrainingRows};
use crate::classifier::Parts;
use crate::featurize::{Analyses, Tokenised, distinct};
use crate::{LexiconChanges, Recipe, Result};

/// The rows that a thread scores at once.
const CHUNK_ROWS: usize = 256;

pub(crate) struct Shared<'a> {
    pub corpus: &'a Corpus,
    pub fingerprints: Vec<u64>,
    pub sketches: Vec<Sketch>,
    /// A number for each row, shared by the copies and near-copies of a text.
    pub copies: Vec<u32>,
    pub analyses: Analyses,
    #[cfg(feature = "encoder")]
    encodings: crate::backend::encoder::Encodings,
    builtins: Vec<BuiltinScores>,
}

/// What the built-in model says of each row that a stack has asked about.
pub(super) struct BuiltinScores {
    changes: LexiconChanges,
    pub model: Arc<Parts>,
    evidence: Vec<OnceLock<Box<[f32]>>>,
}

impl<'a> Shared<'a> {
    /// Checks the recipes, and prepares for them and for all that they search over or stack with.
    pub fn new(corpus: &'a Corpus, recipes: &[Recipe]) -> Result<Self> {
        let recipes = recipes.iter().map(Recipe::candidates);
        let mut recipes = recipes.collect::<Result<Vec<_>>>()?.concat();
        let partners: Vec<_> = recipes.iter().map(Recipe::partner).collect::<Result<_>>()?;
        recipes.extend(partners.into_iter().flatten());
        recipes.iter().try_for_each(Recipe::validate)?;
        if corpus.weights().is_some() {
            recipes.iter().try_for_each(require_weighting)?;
        }
        let changes = recipes.iter().filter(|recipe| recipe.uses_builtin());
        let changes = distinct(changes.map(|recipe| &recipe.add_lexicon), PartialEq::eq);
        let score = |changes| BuiltinScores::new(changes, corpus);
        let tokenised = Tokenised::new(corpus, &recipes)?;
        let (fingerprints, sketches) = corpus.fingerprints_and_sketches();
        // Grouping near-copies and counting terms each keep only one thread busy.
        let ((copies, builtins), analyses) = rayon::join(
            || {
                let builtins: Result<_> = changes.into_iter().map(score).collect();
                (near_copy_groups(&fingerprints, &sketches), builtins)
            },
            || Analyses::new(corpus, &recipes, tokenised),
        );
        Ok(Self {
            corpus,
            copies,
            sketches,
            fingerprints,
            analyses: analyses?,
            #[cfg(feature = "encoder")]
            encodings: Default::default(),
            builtins: builtins?,
        })
    }

    /// `groups` has a number for every row of the corpus.
    pub fn rows<'r>(
        &'r self,
        recipe: &'r Recipe,
        groups: &'r [u32],
        numbers: &'r [usize],
    ) -> TrainingRows<'r> {
        TrainingRows {
            recipe,
            corpus: self.corpus,
            analyses: &self.analyses,
            all_groups: groups,
            numbers: numbers.into(),
            #[cfg(feature = "encoder")]
            encodings: &self.encodings,
            last_matrix: None,
        }
    }

    pub(super) fn builtin(&self, recipe: &Recipe) -> Option<&BuiltinScores> {
        let mut builtins = self.builtins.iter();
        builtins.find(|builtin| recipe.uses_builtin() && builtin.changes == recipe.add_lexicon)
    }
}

fn require_weighting(recipe: &Recipe) -> Result<()> {
    let key = match recipe.resampling {
        Some(_) => "resampling",
        None if !recipe.model.takes_weights() => "model",
        None => return Ok(()),
    };
    Err(crate::Error::recipe(
        key,
        "this cannot use row weights, which the corpus has",
    ))
}

impl BuiltinScores {
    fn new(changes: &LexiconChanges, corpus: &Corpus) -> Result<Self> {
        Ok(Self {
            model: builtin(changes)?,
            evidence: vec![OnceLock::new(); corpus.len()],
            changes: changes.clone(),
        })
    }

    /// Each of `rows` with its scores.
    pub fn of(&self, corpus: &Corpus, rows: &[usize]) -> impl Iterator<Item = (usize, Vec<f32>)> {
        rows.par_chunks(CHUNK_ROWS).for_each(|rows| {
            let new = Vec::from_iter(
                rows.iter()
                    .filter(|&&row| self.evidence[row].get().is_none()),
            );
            let inputs = Vec::from_iter(new.iter().map(|&&row| Input::new(corpus.text(row))));
            for (&row, answer) in new.into_iter().zip(self.model.as_evidence(&inputs, true)) {
                self.evidence[row].get_or_init(|| answer.scores.into());
            }
        });
        rows.iter()
            .filter_map(|&row| Some((row, self.evidence[row].get()?.to_vec())))
    }
}

#[cfg(feature = "builtin")]
fn builtin(changes: &LexiconChanges) -> Result<Arc<Parts>> {
    Ok(crate::Classifier::builtin_with(changes)?.parts)
}

#[cfg(not(feature = "builtin"))]
fn builtin(_: &LexiconChanges) -> Result<Arc<Parts>> {
    Err(crate::Error::missing_feature("builtin", "this recipe"))
}

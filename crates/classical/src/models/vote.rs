//! Models that vote.

use mashair_core::best_class;
use serde::{Deserialize, Serialize};

use crate::dataset::Row;
use crate::error::require_model;
use crate::{Model, Result};

pub(crate) const MAX_MEMBERS: usize = 1000;
/// In a hard vote, probabilities count for this much of the lightest member's vote: enough to
/// settle a tie.
const TIE_BREAK: f32 = 1e-3;

/// What each member of a vote contributes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Voting {
    /// Its probabilities.
    #[default]
    Soft,
    /// One vote for its best class. The members' probabilities settle a tie.
    Hard,
}

/// A weighted vote among models. Its scores are each class's share of the vote.
#[derive(Debug, Clone, PartialEq)]
pub struct Vote {
    members: Vec<Model>,
    weights: Vec<f32>,
    voting: Voting,
}

impl Vote {
    /// A vote among fitted models, with a positive weight for each.
    ///
    /// # Errors
    /// If there is no member, one is itself a vote, or they differ in classes or features.
    pub fn new(members: Vec<Model>, weights: Vec<f32>, voting: Voting) -> Result<Self> {
        require_model(
            (1..=MAX_MEMBERS).contains(&members.len()),
            &format!("a vote needs 1 to {MAX_MEMBERS} members"),
        )?;
        let are_usable = weights.iter().all(|weight| (1e-13..=1e13).contains(weight));
        require_model(
            weights.len() == members.len() && are_usable,
            "a vote needs a positive weight for each member",
        )?;
        require_model(
            !members
                .iter()
                .any(|member| matches!(member, Model::Vote(_))),
            "a vote holds another vote",
        )?;
        let shape = |model: &Model| (model.class_count(), model.feature_count());
        let agree = members
            .iter()
            .all(|member| shape(member) == shape(&members[0]));
        require_model(
            agree,
            "a vote's members differ in their classes or features",
        )?;
        Ok(Self {
            members,
            weights,
            voting,
        })
    }

    /// The voters; never empty.
    pub fn members(&self) -> &[Model] {
        &self.members
    }

    /// How much each voter counts.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// What each voter contributes.
    pub fn voting(&self) -> Voting {
        self.voting
    }

    pub(super) fn scores(&self, row: Row, out: &mut [f32]) {
        let total: f32 = self.weights.iter().sum();
        let softness = match self.voting {
            Voting::Soft => 1.0,
            Voting::Hard => TIE_BREAK * self.weights.iter().copied().fold(total, f32::min) / total,
        };
        let mut opinion = vec![0.0; out.len()];
        out.fill(0.0);
        for (member, weight) in self.members.iter().zip(&self.weights) {
            member.scores(row.columns, row.values, &mut opinion);
            member.to_probabilities(&mut opinion);
            let share = weight / total;
            out.iter_mut()
                .zip(&opinion)
                .for_each(|(sum, probability)| *sum += share * softness * probability);
            out[best_class(&opinion)] += share * (1.0 - softness);
        }
    }
}

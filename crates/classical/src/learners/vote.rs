//! Several learners, fitted on the same rows, that vote.

use mashair_core::progress::Tasks;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::dataset::Training;
use crate::error::{require, require_positive};
use crate::models::vote::MAX_MEMBERS;
use crate::{
    BayesSettings, Fitted, Learner, LogisticSettings, Model, Progress, Result, Vote, Voting,
};

/// A vote among other learners.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VoteSettings {
    /// The voters, none of them a vote. Default: an SVM, logistic regression and naive Bayes.
    pub members: Vec<Learner>,
    /// What a member contributes.
    pub voting: Voting,
    /// A positive weight for each member; empty, the default, for equal ones.
    pub weights: Vec<f64>,
}

impl Default for VoteSettings {
    fn default() -> Self {
        let members = vec![
            Learner::default(),
            Learner::Logistic(LogisticSettings::default()),
            Learner::Bayes(BayesSettings::default()),
        ];
        Self {
            members,
            voting: Voting::default(),
            weights: Vec::new(),
        }
    }
}

impl VoteSettings {
    pub(super) fn validate(&self) -> Result<()> {
        let count = self.members.len();
        let list_of = |count| format!("a list of {count}");
        require(
            (1..=MAX_MEMBERS).contains(&count),
            "members",
            &format!("a list of 1 to {MAX_MEMBERS}"),
            list_of(count),
        )?;
        let expected = format!("empty or {}, one for each member", list_of(count));
        require(
            [0, count].contains(&self.weights.len()),
            "weights",
            &expected,
            list_of(self.weights.len()),
        )?;
        self.weights
            .iter()
            .try_for_each(|&weight| require_positive("weights", weight))?;
        self.members.iter().try_for_each(|member| {
            require(
                !matches!(member, Learner::Vote(_)),
                "members",
                "free of other votes",
                "not",
            )?;
            member.validate()
        })
    }

    pub(super) fn fit(&self, training: &Training, seed: u64, progress: Progress) -> Result<Fitted> {
        let tasks = Tasks::new(progress, self.members.len());
        let fit = |(part, member): (usize, &Learner)| {
            member.fit_checked(training, seed.wrapping_add(part as u64), &tasks.task(part))
        };
        // Dense members each take up to their own memory limit, so they go one at a time.
        let fits: Vec<Result<Fitted>> = if self.members.iter().any(Learner::is_dense) {
            self.members.iter().enumerate().map(fit).collect()
        } else {
            self.members.par_iter().enumerate().map(fit).collect()
        };
        let (mut members, mut warnings) = (Vec::new(), Vec::new());
        for fit in fits {
            let fit = fit?;
            members.push(fit.model);
            warnings.extend(fit.warnings);
        }
        let weights = (0..members.len())
            .map(|member| {
                self.weights
                    .get(member)
                    .map_or(1.0, |&weight| weight as f32)
            })
            .collect();
        Ok(Fitted {
            model: Model::Vote(Vote::new(members, weights, self.voting)?),
            warnings,
        })
    }
}

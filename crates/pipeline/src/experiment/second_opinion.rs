//! The scores at each share of rows that get a second opinion.

use std::collections::BTreeSet;

use super::Scoring;
use crate::train::FoldOutcome;
use crate::{Note, Result, SecondOpinion};

/// A name, and an outcome for each split.
type Named = (String, Vec<FoldOutcome>);

impl Scoring<'_> {
    /// `alone`, and then the same with ever more of its least sure rows answered by the second model.
    pub(super) fn at_each_share(
        &self,
        opinion: &SecondOpinion,
        alone: Named,
    ) -> Result<Vec<Named>> {
        let (name, mut outcomes) = alone.clone();
        let mut tested = Vec::new();
        for (fold, split) in self.splits.iter().enumerate() {
            tested.extend(
                split
                    .test
                    .iter()
                    .enumerate()
                    .map(|(at, &row)| (fold, at, row)),
            );
        }
        let chosen = opinion.choose(tested.iter().map(|&(fold, at, row)| {
            let (_, confidence, usable) = outcomes[fold].answers[at];
            (self.corpus.text(row), confidence.filter(|_| usable))
        }));
        let texts = Vec::from_iter(
            chosen
                .iter()
                .map(|&place| self.corpus.text(tested[place].2)),
        );
        let answers = opinion.model.try_predict_batch(&texts)?;

        let (mut results, mut done, mut seen) = (vec![alone], 0, 0);
        for count in steps(chosen.len(), tested.len()) {
            let mut replaced = BTreeSet::new();
            for next in done..count {
                let (fold, at, row) = tested[chosen[next]];
                let is_answer = |class: &String| Some(class.as_str()) == answers[next].label();
                if let Some(class) = self.model_classes.iter().position(is_answer) {
                    outcomes[fold].answers[at] = (class as u32, answers[next].confidence(), true);
                    replaced.insert(row);
                }
                outcomes[fold].referred += 1;
                seen += usize::from(opinion.model.has_seen(texts[next]));
            }
            for outcome in &mut outcomes {
                outcome
                    .mistakes
                    .retain(|mistake| !replaced.contains(&mistake.row));
                (outcome.notes, outcome.history) = Default::default();
            }
            outcomes[0]
                .notes
                .extend((seen > 0).then_some(Note::SeenInTraining { rows: seen }));
            let percent = (1e3 * count as f64 / tested.len() as f64).round() / 10.0;
            results.push((
                format!("{name} + {percent}% {}", opinion.model.title()),
                outcomes.clone(),
            ));
            done = count;
        }
        Ok(results)
    }
}

/// Each twentieth of `all`, or each tenth if that would be many, up to `most`.
fn steps(most: usize, all: usize) -> BTreeSet<usize> {
    let parts = if most as f64 > 0.31 * all as f64 {
        10
    } else {
        20
    };
    let counts = (1..=parts).map(|step| ((all * step) as f64 / parts as f64).round() as usize);
    counts
        .map(|count| count.min(most))
        .filter(|&count| count > 0)
        .collect()
}

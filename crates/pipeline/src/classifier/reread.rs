//! Reading a message again without some of its clauses, so that each counts as its role deserves.
//!
//! A reading is a whole answer, and readings are only averaged or chosen between, so the words'
//! shares still add up to the scores.

use std::ops::Range;

use mashair_core::best_class;
use serde::{Deserialize, Serialize};

use crate::backend::{Answer, Input, Outline, State};

type Read<'a> = &'a dyn Fn(&[Input]) -> Vec<Answer>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rereading {
    /// The share of the scores that comes from the conclusion alone.
    pub conclusion: f32,
    /// The classes that no courtesy can outweigh.
    pub complaints: Vec<usize>,
    /// The class that no courtesy can outweigh in a question.
    pub neutral: Option<usize>,
}

impl Rereading {
    pub fn answer(&self, inputs: &[Input], read: Read) -> Vec<Answer> {
        let read = &|inputs: &[Input]| self.with_conclusions(inputs, read);
        let mut answers = read(inputs);
        for (row, rest) in without(|outline| &outline.courtesies, inputs, &answers, read) {
            let class = best_class(&rest.scores);
            let asks = answers[row].outline.as_ref().is_some_and(|o| o.asks);
            let is_neutral = self.neutral == Some(class) && !inputs[row].excluded.contains(&class);
            if self.complaints.contains(&class) || asks && is_neutral {
                answers[row] = rest;
            }
        }
        answers
    }

    fn with_conclusions(&self, inputs: &[Input], read: Read) -> Vec<Answer> {
        let mut answers = read(inputs);
        for (row, conclusion) in without(|outline| &outline.conceded, inputs, &answers, read) {
            answers[row].blend(conclusion, self.conclusion);
        }
        answers
    }
}

/// For each row that has such clauses and says something without them, the answer without them.
fn without(
    clauses: fn(&Outline) -> &Vec<Range<usize>>,
    inputs: &[Input],
    answers: &[Answer],
    read: Read,
) -> Vec<(usize, Answer)> {
    let blanked = |(row, answer): (usize, &Answer)| {
        let spans = answer.outline.as_deref().map(clauses);
        // Spaces keep the other words where they were.
        let mut bytes = spans
            .filter(|s| !s.is_empty())
            .map(|_| inputs[row].text.as_bytes().to_vec())?;
        spans?
            .iter()
            .for_each(|span| bytes[span.clone()].fill(b' '));
        Some((row, String::from_utf8(bytes).ok()?))
    };
    let texts = Vec::from_iter(answers.iter().enumerate().filter_map(blanked));
    if texts.is_empty() {
        return Vec::new();
    }
    let shorter = texts.iter().map(|(row, text)| Input {
        text,
        ..inputs[*row]
    });
    let again = texts
        .iter()
        .map(|&(row, _)| row)
        .zip(read(&Vec::from_iter(shorter)));
    again
        .filter(|(_, answer)| matches!(answer.state, State::Scored))
        .collect()
}

//! A chat endpoint as a backend. It has no [`Method`](super::Method), so no stack can hold it.

use mashair_corpus::normalize_label;
use mashair_llm::{Chat, Question, Settings};

use super::{Answer, Backend, Input, says_something};
use crate::{Classifier, Result};

const POLARITIES: [&str; 3] = ["negative", "neutral", "positive"];

/// The endpoint's `model`, choosing among `labels`, or among the polarities if there are none.
pub(crate) fn open(model: &str, labels: &[String], settings: &Settings) -> Result<Classifier> {
    let mut labels = Vec::from_iter(labels.iter().filter_map(|label| normalize_label(label)));
    if labels.is_empty() {
        labels.extend(POLARITIES.map(String::from));
    }
    labels.sort();
    labels.dedup();
    let chat = Chat::new(model, Question::one_of(&labels), settings)?;
    Classifier::new(format!("llm:{model}"), labels, chat)
}

impl Backend for Chat {
    fn answer(&self, inputs: &[Input]) -> Result<Vec<Answer>> {
        let worth_asking = (0..inputs.len()).filter(|&at| says_something(inputs[at].text));
        let (places, texts): (Vec<_>, Vec<_>) =
            worth_asking.map(|at| (at, inputs[at].text)).unzip();
        let asked = self.ask(&texts);
        let failure = asked.failure.map(|cause| Answer::failed(cause.into()));
        let otherwise = failure.unwrap_or_else(Answer::unanswered);
        let mut answers = vec![Answer::no_text(); inputs.len()];
        for (at, choice) in places.into_iter().zip(asked.choices) {
            answers[at] = match choice.as_deref() {
                Some(&[class]) => Answer::label(class),
                _ => otherwise.clone(),
            };
        }
        Ok(answers)
    }

    fn batch_size(&self) -> usize {
        usize::MAX
    }

    fn is_remote(&self) -> bool {
        true
    }
}

//! A model's topics, in the form that another learns from.

use crate::{Classifier, Error, Result};

impl Classifier {
    /// Each text's topics as a cell of [`TopicRows`](super::TopicRows), such as
    /// `app:negative;price:positive`, or `None` where a chat model gave no valid answer.
    ///
    /// A chat model chooses among any `names`, or the ten built-in topics if there are none.
    /// Another model finds its own [`topics`](Self::topics), or those of them that are named.
    pub fn topic_cells(&self, texts: &[&str], names: &[String]) -> Result<Vec<Option<String>>> {
        #[cfg(feature = "llm")]
        if let Some(chat) = self.backend::<mashair_llm::Chat>() {
            let chat = chat.asking(mashair_llm::Question::topics(names))?;
            let labels = chat.question().labels();
            let cell = |choice: Vec<usize>| {
                Vec::from_iter(choice.iter().map(|&at| &*labels[at])).join(";")
            };
            let choices = chat.ask(texts).into_result()?.into_iter();
            return Ok(choices.map(|choice| choice.map(cell)).collect());
        }
        let topics = self.topics().ok_or(Error::NoTopics)?;
        if let Some(name) = names.iter().find(|name| !topics.names().contains(name)) {
            let (label, known) = (name.clone(), topics.names().to_vec());
            return Err(Error::UnknownLabel { label, known });
        }
        let cell = |mut opinions: Vec<super::Opinion>| {
            opinions.retain(|one| names.is_empty() || names.contains(&one.topic));
            let pairs = opinions
                .iter()
                .map(|one| format!("{}:{}", one.topic, one.label));
            Some(Vec::from_iter(pairs).join(";"))
        };
        Ok(topics.find_batch(texts).into_iter().map(cell).collect())
    }
}

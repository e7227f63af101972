//! Reading a model's answer, so that no text gets another's label.

use serde_json::Value;

use crate::{Choice, Question};

/// What came of one request.
#[derive(Debug, PartialEq)]
pub(crate) enum Reply {
    /// For each text, its labels if they are valid.
    Read(Vec<Option<Choice>>),
    /// The request or the answer was too long, or a filter stopped it. Fewer texts may pass.
    CutOff,
}

impl Reply {
    pub fn of(content: &str, question: &Question, rows: usize) -> Self {
        // Where the schema is not enforced, thoughts or a code fence may surround the JSON.
        let content = content.rsplit("</think>").next().unwrap_or_default();
        let json = &content[content.find('{').unwrap_or(content.len())..];
        let answer = match serde_json::Deserializer::from_str(json).into_iter().next() {
            Some(Ok(answer)) => answer,
            Some(Err(error)) if error.is_eof() => return Self::CutOff,
            _ => Value::Null,
        };
        let mut by_row = vec![Vec::new(); rows];
        let mut has_unknown_id = false;
        for entry in answer["labels"].as_array().into_iter().flatten() {
            let id = entry["id"]
                .as_u64()
                .or_else(|| entry["id"].as_str()?.parse().ok());
            match id.and_then(|id| by_row.get_mut(usize::try_from(id).ok()?)) {
                Some(labels) => labels.push(&entry["label"]),
                None => has_unknown_id = true,
            }
        }
        // A model that skips or splits a text and counts on gives every later label to the wrong
        // one. That shows only in its last id.
        let may_be_shifted = rows > 1 && (has_unknown_id || by_row[rows - 1].is_empty());
        let read = |labels: Vec<&Value>| match labels[..] {
            [label] if !may_be_shifted => choice(label, question),
            _ => None,
        };
        Self::Read(by_row.into_iter().map(read).collect())
    }
}

fn choice(answer: &Value, question: &Question) -> Option<Choice> {
    let labels = question.labels();
    let place = |name: &Value| {
        let name = name.as_str()?;
        let loosely = || {
            labels
                .iter()
                .position(|own| own.eq_ignore_ascii_case(name.trim()))
        };
        labels.iter().position(|own| own == name).or_else(loosely)
    };
    if question.takes_many() {
        answer.as_array()?.iter().map(place).collect()
    } else {
        Some(vec![place(answer)?])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The labels that three texts get from these entries, with `-` for none.
    fn read(entries: &[(i64, &str)]) -> String {
        let entries = entries
            .iter()
            .map(|(id, label)| json!({ "id": id, "label": label }));
        let content = json!({ "labels": Vec::from_iter(entries) });
        let content = format!("<think>{{\"labels\": []}}</think>```json\n{content}\n```");
        let Reply::Read(rows) = Reply::of(&content, &Question::one_of(["a", "b"]), 3) else {
            panic!("{content} is whole");
        };
        rows.iter()
            .map(|row| row.as_ref().map_or("-", |row| ["a", "b"][row[0]]))
            .collect()
    }

    #[test]
    fn labels_go_by_id_and_a_doubtful_numbering_gives_none() {
        assert_eq!(read(&[(2, "a"), (0, "B "), (1, "b")]), "bba");
        assert_eq!(read(&[(0, "a"), (2, "b")]), "a-b");
        assert_eq!(read(&[(0, "a"), (1, "c"), (2, "b")]), "a-b");
        assert_eq!(read(&[(0, "a"), (1, "a"), (1, "b"), (2, "b")]), "a-b");
        assert_eq!(read(&[(0, "a"), (1, "b")]), "---");
        assert_eq!(read(&[(1, "a"), (2, "b"), (3, "b")]), "---");
        assert_eq!(read(&[(-1, "a"), (0, "a"), (1, "b"), (2, "b")]), "---");
    }

    #[test]
    fn half_an_answer_is_cut_off_and_prose_is_no_answer() {
        let read = |content| Reply::of(content, &Question::one_of(["a", "b"]), 1);
        assert_eq!(
            read(r#"{"labels": [{"id": 0, "label": "a"}, {"#),
            Reply::CutOff
        );
        for content in [
            "",
            "I cannot help",
            "{a}",
            r#"{"labels": 3}"#,
            r#"{"labels": [3]}"#,
        ] {
            assert_eq!(read(content), Reply::Read(vec![None]), "{content}");
        }
    }
}

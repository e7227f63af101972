//! Label Studio's tasks, whose labels lie inside lists of annotations.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Deserialize)]
struct Task {
    #[serde(alias = "completions")]
    annotations: Vec<Annotation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Annotation {
    was_cancelled: bool,
    ground_truth: bool,
    result: Vec<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    from_name: String,
    #[serde(default)]
    value: serde_json::Value,
}

/// Each question of a task with its answer: that of the ground truth, or else of most annotators.
/// With no majority the answer is empty.
pub(super) fn answers(task: &str) -> Option<Vec<(String, String)>> {
    let mut annotations = task
        .contains("\"from_name\"")
        .then(|| serde_json::from_str::<Task>(task).ok())??
        .annotations;
    let has_truth = annotations.iter().any(|annotation| annotation.ground_truth);
    annotations
        .retain(|annotation| !annotation.was_cancelled && annotation.ground_truth == has_truth);
    let mut votes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for Answer { from_name, value } in annotations
        .into_iter()
        .flat_map(|annotation| annotation.result)
    {
        let Some(vote) = value.get("choices").or(value.get("rating")) else {
            continue;
        };
        let only = vote[0].as_str().filter(|_| vote[1].is_null());
        votes
            .entry(from_name)
            .or_default()
            .push(only.map_or_else(|| vote.to_string(), str::to_owned));
    }
    let majority = |(question, mut votes): (String, Vec<String>)| {
        votes.sort_unstable();
        let most = votes
            .chunk_by(|a, b| a == b)
            .find(|same| same.len() * 2 > votes.len());
        (question, most.map_or(String::new(), |same| same[0].clone()))
    };
    Some(votes.into_iter().map(majority).collect())
}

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
    let task = Some(task).filter(|task| task.contains("\"from_name\""))?;
    let Task { mut annotations } = serde_json::from_str(task).ok()?;
    let has_truth = annotations.iter().any(|own| own.ground_truth);
    annotations.retain(|own| !own.was_cancelled && own.ground_truth == has_truth);
    let mut votes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for Answer { from_name, value } in annotations.into_iter().flat_map(|own| own.result) {
        if let Some(vote) = value.get("choices").or(value.get("rating")) {
            let only = vote[0].as_str().filter(|_| vote[1].is_null());
            let vote = only.map_or_else(|| vote.to_string(), str::to_owned);
            votes.entry(from_name).or_default().push(vote);
        }
    }
    let majority = |(question, mut votes): (String, Vec<String>)| {
        votes.sort_unstable();
        let mut runs = votes.chunk_by(|a, b| a == b);
        let most = runs.find(|same| same.len() * 2 > votes.len());
        (question, most.map_or(String::new(), |same| same[0].clone()))
    };
    Some(votes.into_iter().map(majority).collect())
}

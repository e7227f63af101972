use serde_json::Value;

use crate::Folder;

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_grid_is_scored_on_shared_folds_and_its_predictions_are_written() {
    let folder = Folder::new();
    let line = "evaluate sample --recipe svm --recipe nb --vary analyzer.stemmer=none,light10 \
                --folds 3 --predictions guesses.jsonl --json";
    let comparison = folder.run(line).json();
    let results = comparison["results"].as_array().unwrap();
    assert_eq!(results.len(), 4);
    assert_eq!(comparison["differences"].as_array().unwrap().len(), 3);
    let guesses = String::from_utf8(folder.read("guesses.jsonl")).unwrap();
    let guesses: Vec<Value> = guesses
        .lines()
        .map(|l| serde_json::from_str(l).unwrap())
        .collect();
    for result in results {
        let column = format!("{} label", result["recipe"].as_str().unwrap());
        let right = guesses
            .iter()
            .filter(|row| row[&column] == row["label"])
            .count();
        assert_eq!(
            number(&result["accuracy"]),
            right as f64 / guesses.len() as f64
        );
    }
}

#[test]
fn a_test_file_reports_its_overlap_with_training() {
    let comparison = Folder::new()
        .run("evaluate sample --test sample --recipe svm --json")
        .json();
    assert_eq!(comparison["test_rows_in_training"], comparison["rows"]);
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn the_svm_is_level_with_scikit_learn_on_real_corpora() {
    for (corpus, rows, least) in [("msac", 2_000, 0.855), ("sudsenti2", 4_000, 0.69)] {
        let comparison = Folder::new()
            .run(&format!("evaluate {corpus} --recipe svm --json"))
            .json();
        assert_eq!(comparison["rows"], rows);
        assert!(
            number(&comparison["results"][0]["accuracy"]) >= least,
            "{corpus}"
        );
    }
}

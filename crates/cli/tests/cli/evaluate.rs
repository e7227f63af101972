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

#[test]
fn every_format_gives_the_same_scores() {
    let folder = Folder::new();
    let run = |format| {
        folder.run(&format!(
            "evaluate sample --recipe nb,svm --folds 3 --format {format}"
        ))
    };
    let comparison = run("json").json();
    let accuracy = number(&comparison["results"][1]["accuracy"]);
    let cells = |format, separator: &str| -> Vec<String> {
        let printed = run(format).ok().stdout.replace(separator, " ");
        let row = printed
            .lines()
            .find(|line| line.trim_start().starts_with("svm "));
        row.unwrap().split_whitespace().map(str::to_owned).collect()
    };
    assert_eq!(cells("csv", ",")[1], accuracy.to_string());
    for format in ["table", "markdown"] {
        assert_eq!(cells(format, "|")[1], format!("{:.1}%", 100.0 * accuracy));
    }
}

#[test]
fn a_saved_models_report_has_its_terms_and_never_replaces_an_input() {
    let folder = Folder::new();
    folder
        .run("train sample --recipe svm -o model.mashair")
        .ok();
    let line = "evaluate sample --model model.mashair --report";
    let model = folder.read("model.mashair");
    folder
        .run(&format!("{line} model.mashair"))
        .fails_with(&["model.mashair"]);
    assert_eq!(folder.read("model.mashair"), model);

    folder.run(&format!("{line} report.html")).ok();
    let page = String::from_utf8(folder.read("report.html")).unwrap();
    assert!(page.contains("Strongest terms") && page.contains("Confusion matrix"));
}

#[test]
fn a_test_files_labels_mean_what_the_training_files_do() {
    let folder = Folder::new();
    for (training, test) in [
        (["-1", "0", "1"], ["0", "1"]),
        (["2", "0", "1"], ["0", "1"]),
        (["a", "Bill", "Net"], ["bill", "NET"]),
    ] {
        let [first, second, third] = training;
        folder.write(
            "train.csv",
            format!("text,label\nشين,{first}\nعادي,{second}\nزين,{third}\n"),
        );
        folder.write(
            "test.csv",
            format!("text,label\nعادي,{}\nزين,{}\n", test[0], test[1]),
        );
        let scores = folder
            .run("evaluate train.csv --test test.csv --recipe nb --json")
            .json();
        assert_eq!(scores["results"][0]["accuracy"], 1.0, "{training:?}");
    }
}

#[test]
fn strong_labels_count_with_their_side() {
    let folder = Folder::new();
    folder.write(
        "five.csv",
        "text,label\nالدولاب رائع,strongly positive\nالدولاب سيء,neg\nالدولاب زفت,strongly negative\nالدولاب عادي,neutral\n",
    );
    let scores = folder
        .run("evaluate five.csv --model builtin --labels positive,negative --json")
        .json();
    assert_eq!(
        (&scores["rows"], &scores["results"][0]["accuracy"]),
        (&3.into(), &1.0.into())
    );
}

#[test]
fn resampling_searches_groups_and_checkpoints_work_together() {
    let folder = Folder::new();
    let line = "evaluate sample --recipe svm --smote --search model.c=0.1,1 --group-column date \
                --set features.extra=[{column='dialect'}] --folds 2 --checkpoints kept --json";
    let first = folder.run(&format!("{line} --threads 1")).json();
    assert!(
        first["results"][0]["notes"][0]
            .as_str()
            .unwrap()
            .starts_with("the search chose c=")
    );
    assert_eq!(std::fs::read_dir(folder.path("kept")).unwrap().count(), 2);
    assert_eq!(folder.run(line).json(), first);
}

/// A floor under each documented score, a little below it.
#[test]
#[ignore = "needs MASHAIR_DATA"]
fn the_default_recipe_and_the_builtin_model_keep_their_scores() {
    let result = |line: String| {
        Folder::new().run(&format!("evaluate {line} --json")).json()["results"][0].take()
    };
    for (corpus, least) in [
        ("msac", 0.895),
        ("ajgt", 0.9),
        ("astd --labels positive,negative", 0.85),
        ("sudsenti2", 0.715),
        ("sudsenti3", 0.575),
    ] {
        let scores = result(corpus.to_owned());
        assert!(
            number(&scores["accuracy"]) >= least && number(&scores["calibration_error"]) < 0.05,
            "{corpus}"
        );
    }
    for (corpus, least) in [
        ("msac", 0.85),
        ("ajgt", 0.85),
        ("saudi-banks", 0.84),
        ("prod", 0.8),
        ("res1", 0.78),
    ] {
        let scores = result(format!(
            "{corpus} --model builtin --labels positive,negative"
        ));
        assert!(number(&scores["balanced_accuracy"]) >= least, "{corpus}");
    }
}

#[test]
#[cfg(feature = "neural")]
#[ignore = "needs MASHAIR_DATA"]
fn a_network_learns_a_real_corpus() {
    let scores = Folder::new()
        .run("evaluate msac --recipe cnn-chars --folds 2 --json")
        .json();
    assert!(number(&scores["results"][0]["accuracy"]) > 0.78);
}

#[test]
fn codes_need_a_mapping_and_it_stands_beside_the_score() {
    let folder = Folder::new();
    folder.write(
        "in.csv",
        "text,label\nالغرفة نظيفة والاستقبال ممتاز,0\nالمكيف خربان والريحة كريهة,1\nالمسبح مغلق,\n",
    );
    let line = "evaluate in.csv --model builtin";
    let hint = "--map-label '0=positive;1=negative'";
    folder
        .run(line)
        .fails_with(&["\"1\" in 1 row (line 3)", "المكيف خربان", hint]);

    let line = format!("{line} --map-label 0=very_positive;1=negative");
    let table = folder.run(&format!("{line} --report out.html")).ok().stdout;
    let json = folder.run(&format!("{line} --json")).json();
    assert_eq!([&json["rows"], &json["rows_left_out"]], [2, 1]);
    assert_eq!(json["results"][0]["accuracy"], 1.0);
    let page = String::from_utf8(folder.read("out.html")).unwrap();
    for shown in [table, json["notes"].to_string(), page] {
        assert!(
            shown.contains("1=negative") && shown.contains("(line 4) with no label"),
            "{shown}"
        );
    }
}

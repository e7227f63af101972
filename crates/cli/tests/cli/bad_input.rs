use crate::Folder;

const TWO_LABELS: &str = "text,label\nزين مره,pos\nشين مره,neg\nحلو وايد,pos\nخايس وايد,neg\n";

#[test]
fn each_fault_is_named_with_its_place() {
    let folder = Folder::new();
    folder.write("few.csv", TWO_LABELS);
    folder.write("one.csv", "text,label\nزين,pos\nحلو,pos\n");
    folder.write("typo.toml", "[features]\nngram = []\n");
    folder.write("broken.toml", "name = 'x'\nmodel = [\n");
    folder.write("old.txt", b"ok\n\xe3\xe3\xca\xc7\xd2\n");
    for (line, words) in [
        ("evaluate absent.csv", &["absent.csv"][..]),
        (
            "evaluate few.csv --text-column body",
            &["body", "text", "label"],
        ),
        ("evaluate few.csv --recipe svm", &["10", "4"]),
        (
            "evaluate one.csv --recipe svm --folds 2",
            &["two labels", "positive"],
        ),
        ("train one.csv -o m", &["two labels"]),
        (
            "train few.csv -o m --recipe typo.toml",
            &["typo.toml", "features", "ngram"],
        ),
        (
            "train few.csv -o m --recipe broken.toml",
            &["broken.toml", "line 2"],
        ),
        ("train few.csv -o m --recipe svn", &["svn", "svm"]),
        (
            "train few.csv -o m --recipe svm --set model.c=-1",
            &["model", "c"],
        ),
        ("train few.csv -o m --recipe svm --epochs 2", &["--epochs"]),
        ("train few.csv -o absent/m", &["absent/m"]),
        (
            "predict few.csv --model few.csv",
            &["few.csv", "not a mashair model"],
        ),
        (
            "evaluate few.csv --holdout 0.5 --repeats 999999999",
            &["limit"],
        ),
        ("train few.csv -o -", &["standard output"]),
        ("predict few.csv --labels happy", &["happy", "positive"]),
        ("analyze old.txt", &["line 2", "windows-1256"]),
    ] {
        folder.run(line).fails_with(words);
    }
}

#[test]
fn no_command_overwrites_what_it_reads() {
    let folder = Folder::new();
    folder
        .write("rows.csv", TWO_LABELS)
        .run("train rows.csv -o model.csv --recipe svm")
        .ok();
    let model = folder.read("model.csv");
    for line in [
        "train rows.csv -o ./rows.csv",
        "predict rows.csv -o rows.csv",
        "predict rows.csv --model model.csv -o model.csv",
        "evaluate rows.csv --folds 2 --predictions rows.csv",
    ] {
        folder.run(line).fails_with(&[".csv"]);
    }
    assert_eq!(folder.read("rows.csv"), TWO_LABELS.as_bytes());
    assert_eq!(folder.read("model.csv"), model);
}

#[cfg(unix)]
#[test]
fn a_save_that_runs_out_of_room_or_is_killed_leaves_the_old_model_whole() {
    let folder = Folder::new();
    folder.run("train sample -o kept.mashair --recipe nb").ok();
    let old = folder.read("kept.mashair");
    let train = "train sample -o kept.mashair --recipe svm";
    // With its signal ignored, the limit on file size fails the write as a full disk would.
    assert_eq!(
        folder
            .under_limit("trap '' XFSZ; ulimit -f 16", train)
            .status
            .code(),
        Some(1)
    );
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
    // Otherwise the signal kills the command in the middle of the write.
    assert_eq!(
        folder
            .under_limit("ulimit -c 0; ulimit -f 16", train)
            .status
            .code(),
        None
    );
    assert_eq!(folder.read("kept.mashair"), old);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    folder.write("many.txt", "الخدمة جيدة هنا\n".repeat(50_000));
    for line in ["predict many.txt", "analyze many.txt"] {
        let mut child = folder.command(line).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(0), Vec::new()),
            "{line}"
        );
    }
}

#[test]
fn options_that_would_give_a_meaningless_result_are_refused() {
    let folder = Folder::new();
    folder.write("words.csv", "[+1]\nزين\n");
    for (line, word) in [
        ("predict --text زفت --labels positive", "two labels"),
        ("predict --text زفت --json -o out.xlsx", ".jsonl"),
        ("train sample -o builtin", "another name"),
        (
            "train sample -o m --set features.extra=[{column='label'}]",
            "the label itself",
        ),
        (
            "evaluate sample --set lexicon=words.csv --predictions words.csv",
            "words.csv",
        ),
        (
            "evaluate sample --folds 2 --predictions p.csv --report ./p.csv",
            "p.csv",
        ),
        ("evaluate sample --predictions -", "standard output"),
        ("evaluate sample --holdout 0.5 --repeats 999999999", "limit"),
        ("recipe --set stack.folds=0", "stack.folds"),
    ] {
        folder.run(line).fails_with(&[word]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_thousand_labels_are_refused_before_they_fill_memory() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = || {
        String::from_iter((0..60).map(|at| {
            if at % 8 == 7 {
                ' '
            } else {
                rng.char('ب'..='غ')
            }
        }))
    };
    let rows: String = (0..2_000)
        .map(|row| format!("{},c{}\n", text(), row % 1_000))
        .collect();
    let folder = Folder::new();
    folder.write("wide.csv", format!("text,label\n{rows}"));
    let output = folder.under_limit("ulimit -v 1000000", "train wide.csv -o m --threads 2");
    assert!(
        String::from_utf8(output.stderr)
            .unwrap()
            .contains("100 million weights")
    );
}

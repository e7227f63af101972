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
fn a_save_that_runs_out_of_room_leaves_the_old_model_whole() {
    let folder = Folder::new();
    folder.run("train sample -o kept.mashair --recipe nb").ok();
    let old = folder.read("kept.mashair");
    // With the signal ignored, the limit on file size fails the write as a full disk would.
    let script =
        "trap '' XFSZ; ulimit -f 16; exec \"$0\" train sample -o kept.mashair --recipe svm";
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", script, env!("CARGO_BIN_EXE_mashair")])
        .current_dir(folder.path(""));
    assert_eq!(shell.output().unwrap().status.code(), Some(1));
    assert_eq!(folder.read("kept.mashair"), old);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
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

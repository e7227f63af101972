//! Pipes are not files.

use std::io::{BufRead, BufReader};

use crate::*;

#[test]
fn each_row_is_answered_while_the_input_stays_open() {
    let conversations: [(&str, &[(&str, &str)]); 4] = [
        (
            "predict --json",
            &[("الخدمة ممتازة", "positive"), ("الخدمة سيئة", "negative")],
        ),
        (
            "predict --json",
            &[
                ("id,text\n1,الخدمة ممتازة", "positive"),
                ("2,الخدمة سيئة", "negative"),
            ],
        ),
        (
            "predict --json",
            &[
                (r#"{"text":"ممتاز"}"#, "positive"),
                (r#"{"text":"سيء","label":7}"#, r#""input_label":7"#),
            ],
        ),
        ("analyze", &[("Hello", "hello"), ("Again", "again")]),
    ];
    for (line, turns) in conversations {
        let mut child = Folder::new()
            .command(line)
            .current_dir(".")
            .spawn()
            .unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        for (row, part) in turns {
            writeln!(child.stdin.as_mut().unwrap(), "{row}").unwrap();
            let answer = answers.next().unwrap().unwrap();
            assert!(answer.contains(part), "{answer}");
        }
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_pipe_gets_cells_as_they_came_and_a_file_is_guarded() {
    let folder = Folder::new();
    folder.write("in.csv", "id,text\n-Nx3a,@stc النت زفت\n'=1,حلو\n");
    let piped = folder.run("predict in.csv").ok();
    assert!(piped.stdout.contains("\n-Nx3a,@stc النت زفت,") && piped.stdout.contains("\n'=1,"));
    assert!(!piped.stderr.contains("guarded"));

    let file = std::fs::File::create(folder.path("out.csv")).unwrap();
    let redirected = folder
        .command("predict in.csv")
        .stdout(file)
        .output()
        .unwrap();
    assert!(
        String::from_utf8(redirected.stderr)
            .unwrap()
            .contains("guarded 3 cells")
    );
    assert!(
        String::from_utf8(folder.read("out.csv"))
            .unwrap()
            .contains("\n'-Nx3a,'@stc")
    );
}

#[test]
fn a_run_that_is_killed_leaves_no_file() {
    let folder = Folder::new();
    let mut child = folder.command("predict -o out.csv").spawn().unwrap();
    // Past the look-ahead, so the output has been started by the time this has been taken.
    let rows = format!("{}\n", "حلو ".repeat(20)).repeat(50_000);
    child
        .stdin
        .as_mut()
        .unwrap()
        .write_all(rows.as_bytes())
        .unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}

use std::io::{BufRead, BufReader, Write};

use crate::Folder;

#[test]
fn every_line_in_is_a_line_out() {
    let text = "\u{feff}رحتُ إلى المكتبةِ\r\n\r\nhttps://example.com\nلا أحبها، أبدا";
    let run = Folder::new().pipe("analyze", text).ok();
    assert_eq!(run.stdout, "رحت المكتبه\n\n\nلا احبها ابدا\n");
}

#[test]
fn options_choose_the_steps() {
    let folder = Folder::new();
    folder.write("stop.txt", "المعلمون\n");
    let tokens = |options| {
        folder
            .pipe(&format!("analyze {options}"), "المعلمون في المدارس")
            .ok()
            .stdout
    };
    assert_eq!(tokens("--stemmer light10"), "معلم مدارس\n");
    assert_eq!(tokens("--stemmer khoja --keep-stop-words"), "علم في درس\n");
    assert_eq!(tokens("--stop-words stop.txt"), "المدارس\n");
    assert!(
        tokens("--steps --stemmer light10")
            .trim_end()
            .ends_with("معلم مدارس")
    );
}

#[test]
fn a_line_is_answered_before_the_next_arrives() {
    let folder = Folder::new();
    let mut child = folder.command("analyze").spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all("جميييييل\n".as_bytes()).unwrap();
    let mut answer = String::new();
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut answer)
        .unwrap();
    assert_eq!(answer, "جميل\n");
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

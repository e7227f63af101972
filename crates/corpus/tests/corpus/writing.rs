//! Rows out.

use std::fs;
use std::io;
use std::path::Path;

use mashair_corpus::{Error, Format, Row, RowWriter, Value, printable, write_atomically};

use crate::*;

pub fn save(table: &Table, path: &Path, added: &[(&str, Value<'_>)]) -> Result<()> {
    let (names, values): (Vec<_>, Vec<_>) = added.iter().copied().unzip();
    let mut writer = RowWriter::create(path, None, table.columns(), &names, table.inputs())?;
    (0..table.len()).try_for_each(|row| writer.write_table_row(table, row, &values))?;
    writer.finish()
}

pub fn saved(table: &Table, name: &str, added: &[(&str, Value<'_>)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    save(table, &folder.path().join(name), added).unwrap();
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn text_never_becomes_a_formula_and_numbers_stay() {
    let read = table(
        "a.json",
        r#"["@shop تأخر", "=1+1", "- بارد", " +A1", "-1", "-2.5", "-1+2", "a;=b"]"#,
    );
    let expected = "\u{feff}text,n\r\n'@shop تأخر,-1\r\n'=1+1,-1\r\n'- بارد,-1\r\n' +A1,-1\r\n-1,-1\r\n-2.5,-1\r\n'-1+2,-1\r\n\"a;=b\",-1\r\n";
    assert_eq!(
        saved(&read, "a.csv", &[("n", Value::Number(-1.0))]),
        expected
    );
    assert_eq!(
        saved(&read, "a.tsv", &[("n", Value::Number(-1.0))]),
        expected.replace(',', "\t")
    );
    assert!(
        saved(&read, "a.jsonl", &[])
            .starts_with("{\"text\":\"@shop تأخر\"}\n{\"text\":\"=1+1\"}\n")
    );
}

#[test]
fn our_own_output_reads_back_unchanged() {
    let mut random = fastrand::Rng::with_seed(4);
    let folder = tempfile::tempdir().unwrap();
    let names = ["a.csv", "a.tsv", "a.jsonl", "a.json", "a.xlsx"];
    for name in &names[..4 + usize::from(cfg!(feature = "xlsx"))] {
        let mut texts: Vec<_> = (0..3_000).map(|_| awkward_text(&mut random)).collect();
        texts.extend(["<r><t>x</t></r>", "_x000D_", "007", "-0", "1e5"].map(String::from));
        let written: Vec<_> = texts
            .into_iter()
            .enumerate()
            .map(|(id, text)| [id.to_string(), text])
            .collect();
        let path = folder.path().join(name);
        let mut writer =
            RowWriter::create(&path, None, &["id".into(), "text".into()], &[], &[]).unwrap();
        written
            .iter()
            .for_each(|row| writer.write(&Row::from_iter(row), &[]).unwrap());
        writer.finish().unwrap();
        let read = Table::read(&path, &ReadOptions::default()).unwrap();
        assert_eq!(read.len(), written.len(), "{name}");
        for (read, written) in rows(&read).iter().zip(&written) {
            assert_eq!(read, written, "{name}");
        }
    }
}

#[test]
fn json_keeps_its_values_and_nesting() {
    let object =
        r#"{"id":123456789012345678901234,"x":1.10,"label":null,"user":{"a":[1,{}],"b":"حلو"}"#;
    let mut read = table("a.jsonl", format!("{object}}}\n"));
    let words = serde_json::from_str("[\r\n\"حلو\"\n]").unwrap();
    let added = [
        ("label", Value::Text("positive")),
        ("p", Value::Number(f64::NAN)),
        ("user", Value::Json(words)),
        ("q", Value::Null),
    ];
    assert_eq!(
        saved(&read, "a.jsonl", &added),
        format!("{object},\"label\":\"positive\",\"p\":null,\"user\":[\"حلو\"],\"q\":null}}\n")
            .replacen("\"label\"", "\"input_label\"", 1)
            .replacen("\"user\"", "\"input_user\"", 1)
    );

    read.set_column(read.column("user.b").unwrap(), ["***"])
        .unwrap();
    read.add_column("city", ["جدة"]).unwrap();
    assert_eq!(
        saved(&read, "a.jsonl", &[]),
        format!("{},\"city\":\"جدة\"}}\n", object.replace("حلو", "***"))
    );
}

#[test]
fn the_input_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("in.csv");
    fs::write(&input, "text\nحلو\n").unwrap();
    fs::hard_link(&input, folder.path().join("link.csv")).unwrap();
    let (file, whole_folder) = [&input, folder.path()]
        .map(|source| Table::read(source, &ReadOptions::default()).unwrap())
        .into();
    let mut attempts = vec![(&file, "./in.csv"), (&whole_folder, "new.csv")];
    attempts.extend(cfg!(unix).then_some((&file, "link.csv")));
    for (table, name) in attempts {
        assert!(
            matches!(
                save(table, &folder.path().join(name), &[]),
                Err(Error::WouldOverwrite { .. })
            ),
            "{name}"
        );
    }
    assert_eq!(fs::read_to_string(&input).unwrap(), "text\nحلو\n");
}

#[test]
fn an_unfinished_output_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, "old").unwrap();
    let mut writer = RowWriter::create(&path, None, &[], &["text"], &[]).unwrap();
    writer.write(&Row::new(), &[Value::Text("حلو")]).unwrap();
    writer.flush().unwrap();
    assert!(writer.write(&Row::new(), &[]).is_err());
    drop(writer);
    assert_has(
        RowWriter::create(folder.path().join("out.pdf"), None, &[], &[], &[]).unwrap_err(),
        &[".csv"],
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_pipe_gets_no_byte_order_mark_and_its_closing_is_recognised() {
    let (mut reader, pipe) = io::pipe().unwrap();
    RowWriter::to_writer(pipe, Format::Csv, &[], &["text"])
        .unwrap()
        .finish()
        .unwrap();
    assert_eq!(io::read_to_string(&mut reader).unwrap(), "text\n");

    let (reader, pipe) = io::pipe().unwrap();
    drop(reader);
    assert!(
        RowWriter::to_writer(pipe, Format::Csv, &[], &["text"])
            .unwrap()
            .finish()
            .unwrap_err()
            .is_broken_pipe()
    );
}

#[test]
fn control_characters_are_made_printable() {
    assert_eq!(
        printable("حلو\u{1b}[2J\r\u{9b}"),
        "حلو\\u001b[2J\\u000d\\u009b"
    );
}

#[cfg(unix)]
#[test]
fn atomic_writes_respect_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [plain, ours, link] = ["plain", "ours", "link"].map(|name| folder.path().join(name));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "a").unwrap();
    write_atomically(&ours, b"a").unwrap();
    assert_eq!(mode(&ours), mode(&plain));

    fs::set_permissions(&ours, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&ours, &link).unwrap();
    write_atomically(&link, b"b").unwrap();
    assert_eq!(
        (fs::read(&ours).unwrap(), mode(&ours), link.is_symlink()),
        (b"b".to_vec(), 0o600, true)
    );
    assert_has(
        write_atomically(folder.path().join("no/such"), b"").unwrap_err(),
        &["no/such"],
    );
    assert!(write_atomically(folder.path(), b"").is_err());
}

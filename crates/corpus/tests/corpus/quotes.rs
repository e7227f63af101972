//! Quotes that enclose cells, and quotes that are only text.

use mashair_corpus::{Error, Quotes};

use crate::*;

fn with(quotes: Quotes) -> ReadOptions {
    set(|options| {
        options.quotes = quotes;
    })
}

#[test]
fn well_formed_files_read_as_the_csv_crate_wrote_them() {
    let mut random = fastrand::Rng::with_seed(2);
    for case in 0..1_500 {
        let order = [[0, 1, 2], [1, 2, 0], [2, 0, 1]][case / 3 % 3];
        let mut written = vec![order.map(|column| ["id", "text", "label"][column].to_owned())];
        for id in 0..random.usize(1..8) {
            // An apostrophe before a formula is the one thing that reading removes.
            let text = awkward_text(&mut random)
                .trim_start_matches('\'')
                .to_owned();
            let row = [id.to_string(), text, ["pos", "neg"][id % 2].to_owned()];
            written.push(order.map(|column| row[column].clone()));
        }
        let mut writer = csv::WriterBuilder::new()
            .delimiter(b",;\t"[case % 3])
            .from_writer(Vec::new());
        written
            .iter()
            .for_each(|row| writer.write_record(row).unwrap());
        let file = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        assert_eq!(rows(&table("a.csv", &file)), written[1..], "{file:?}");
    }
}

#[test]
fn loose_quotes_in_unquoted_tsv_lose_no_row() {
    let mut random = fastrand::Rng::with_seed(3);
    for case in 0..1_500 {
        let mut written = Vec::new();
        for _ in 0..random.usize(4..25) {
            let mut quote = || ["", "", "", "\"", "\"\""][random.usize(..5)];
            let text = format!("{}كلام{} كثير{}", quote(), quote(), quote());
            written.push((text, ["positive", "negative"][random.usize(..2)]));
        }
        let line = |(text, label): &(String, &str)| {
            if case % 2 == 0 {
                format!("{text}\t{label}\n")
            } else {
                format!("{label}\t{text}\n")
            }
        };
        let file: String = written.iter().map(line).collect();
        let read = table_with("a.txt", &file, &ReadOptions::default())
            .unwrap_or_else(|error| panic!("{file:?}: {error}"));
        let labels: Vec<_> = written.iter().map(|(_, label)| *label).collect();
        assert_eq!(
            read.cells(1 - case % 2).collect::<Vec<_>>(),
            labels,
            "{file:?}"
        );
    }
}

#[test]
fn quoted_lines_and_stray_quotes_can_share_a_file() {
    let file = "\u{feff}\r\n\"بيت\nوبيت\"\tneg\r\n\"قال\tpos\r\nوسط\tneural\r\nانتهى\"\tneg\r\n\"ثم\tpos\r\n\"آخر\n\"\tpos\r\n";
    let read = corpus("a.txt", file);
    assert_eq!(
        read.texts().collect::<Vec<_>>(),
        ["بيت\nوبيت", "\"قال", "وسط", "انتهى\"", "\"ثم", "آخر\n"]
    );
    assert_has(
        notes(read.table()),
        &["stray quote as text in 2 rows (lines 4, 7)", "\"neural\""],
    );
}

#[test]
fn a_file_that_does_not_quote_keeps_its_quotations() {
    let read = table("a.tsv", "قال \"لا\"\tneg\n\"حكمة\"\tpos\nشاشة 6\"\tpos\n");
    assert_eq!(read.cell(1, 0), "\"حكمة\"");
}

#[test]
fn an_unclosed_quote_swallows_nothing() {
    for file in [
        "text,label\n\"حلو,pos\nبارد,neg\nلذيذ,pos\n",
        "label,text\npos,\"حلو\nneg,بارد\npos,لذيذ\n",
        "text,label\n\"حلو,pos\nبارد,neg\n\"لذيذ, جدا\",pos\n",
    ] {
        let read = corpus("a.csv", file);
        assert_eq!((read.len(), read.text(0)), (3, "\"حلو"));
        assert!(matches!(
            table_with("a.csv", file, &with(Quotes::Strict)),
            Err(Error::UnclosedQuote { .. })
        ));
    }
    assert_has(
        failure("a.csv", "text,label\nحلو,pos\n\"قال \"لا\"\nثم ذهب\",neg\n"),
        &["line 3", "quote"],
    );
}

#[test]
fn two_quotes_around_what_looks_like_rows_need_a_decision() {
    let file = "text,label\nسريع,pos\n\"حلو,pos\nبارد,neg\nلذيذ\",pos\n";
    assert_has(failure("a.csv", file), &["line 3", "closes on line 5"]);
    assert_eq!(
        table_with("a.csv", file, &with(Quotes::Literal))
            .unwrap()
            .len(),
        4
    );
    assert_eq!(
        table_with("a.csv", file, &with(Quotes::Strict))
            .unwrap()
            .len(),
        2
    );
    // Other loose quotes show that nothing here is quoted.
    assert_eq!(table("a.csv", format!("{file}شاشة 6\" فقط,neg\n")).len(), 5);
}

#[test]
fn commas_in_a_quoted_text_of_several_lines_are_not_rows() {
    let read = table("a.csv", "id,text\n1,\"أولا\nثانيا, وثالثا\"\n2,حلو\n");
    assert_eq!(rows(&read), [["1", "أولا\nثانيا, وثالثا"], ["2", "حلو"]]);
}

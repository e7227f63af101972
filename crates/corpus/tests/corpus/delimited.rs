//! Delimited text as people and spreadsheets save it.

use mashair_corpus::{Error, Format, Row, limits};

use crate::*;

const BODY: &str = "التوصيل سريع,pos\nالطلب وصل بارد,neg\nأكل لذيذ,pos\n";

#[test]
fn ways_of_saving_change_nothing() {
    let clean = format!("text,label\n{BODY}");
    let files = [
        clean.clone(),
        BODY.to_owned(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n"),
        clean.replace('\n', ",\n"),
        clean.replace(',', ", "),
        clean.trim_end().to_owned(),
        format!("{clean},\n , \n\n"),
        format!("\u{feff}\"Text\",\"Label\"\n{BODY}"),
        format!(" TEXT , Label \n{BODY}"),
        format!("النص,التصنيف\n{BODY}"),
        format!("رأي الزبون,الحكم\n{BODY}"),
        format!("opinion,verdict\n{BODY}"),
        format!("sep=,\n{clean}"),
        format!("تقرير المطعم,\n,\n{clean}"),
        format!("Exported,2025-03-01\nRows,3\n\n{clean}"),
        format!("تقرير المطعم\n\n{BODY}"),
        clean.replace("neg\n", "neg\n\u{feff}text,label\n"),
    ];
    for file in files {
        for delimiter in [",", ";", "\t", "|"] {
            for name in ["a.csv", "A.TSV", "a.txt"] {
                let file = file.replace(',', delimiter);
                let read = corpus_with(name, &file, &ReadOptions::default());
                let read = read.unwrap_or_else(|error| panic!("{file:?}: {error}"));
                assert_eq!(pairs(&read), PAIRS, "{name}: {file:?}");
            }
        }
    }
}

#[test]
fn what_is_left_out_is_noted() {
    let read = corpus(
        "a.csv",
        format!("Survey\n\ntext,label\n{BODY}بلا حكم\ntext,label\nأيضا,\n"),
    );
    assert_eq!(pairs(&read), PAIRS);
    assert_has(
        notes(read.table()),
        &[
            "1 row (line 1) above",
            "(line 8) repeating",
            "2 rows (lines 7, 9) with no label",
        ],
    );
}

#[test]
fn rows_keep_their_order_ids_and_lines() {
    let read = table(
        "a.csv",
        "id,text\n9007199254740993123,\"أول\nثان\"\n9.0072E+18,\n9.0072E+18,https://a.example\n",
    );
    let expected = [
        ["9007199254740993123", "أول\nثان"],
        ["9.0072E+18", ""],
        ["9.0072E+18", "https://a.example"],
    ];
    assert_eq!(rows(&read), expected);
    assert_eq!([0, 1, 2].map(|row| read.line(row)), [2, 4, 5]);
}

#[test]
fn a_loose_delimiter_is_an_error_on_its_line() {
    let message = failure("a.csv", format!("text,label\n{BODY}حلو, بس غالي,pos\n"));
    assert_has(message, &["a.csv, line 5", "3 cells", "quotes"]);
}

#[test]
fn plain_lines_stay_whole() {
    let lines = [
        "حلو, بس غالي",
        "تعليق, لا أكثر",
        "\"اقتباس",
        "review",
        "آخر سطر\"",
        "[رابط] هنا",
        "نعم",
    ];
    let read = table("a.txt", lines.join("\n"));
    assert_eq!(
        read.cells(read.text_column().unwrap()).collect::<Vec<_>>(),
        lines
    );
    assert_eq!(
        rows(&table("a.txt", "حلو, بس غالي\nسيئ, لن أعود\n"))
            .concat()
            .len(),
        2
    );
    assert_eq!(
        rows(&table("a.csv", "text\nحلو, بس غالي\n\"سيئ, جدا\"\n")),
        [["حلو, بس غالي"], ["سيئ, جدا"]]
    );
    for prose in ["حلو, شكرا\nسريع, شكرا\n", "good, thanks\nحلو, بس غالي\n"]
    {
        assert_eq!(
            rows(&table("a.txt", prose)).concat(),
            prose.lines().collect::<Vec<_>>()
        );
    }
    assert_eq!(table("a.csv", "حلو\nغالي\nسريع\nتعليق\nبارد\n").len(), 5);
}

#[test]
fn data_is_not_taken_for_a_header() {
    assert_eq!(
        corpus(
            "a.tsv",
            format!("{BODY}تعليق,neg\n{BODY}").replace(',', "\t")
        )
        .len(),
        7
    );
    assert_eq!(corpus("a.tsv", "تعليق\tpos\nطلب بارد\tneg\n").len(), 2);
    assert_eq!(
        table("a.tsv", "يا سلام\tjoy\nطلب بارد\tanger\nتأخر كثيرا\tanger\n").len(),
        3
    );
    assert_eq!(
        table(
            "a.csv",
            "1,tweet,طلب بارد\n2,reply,أكل لذيذ\n3,tweet,يا سلام\n"
        )
        .len(),
        3
    );
}

#[test]
fn overrides_win() {
    let read = |file: &str, options| table_with("a.csv", file, &options).unwrap();
    assert_eq!(
        read(
            "text,label\nحلو,pos\n",
            set(|options| options.header = Some(false))
        )
        .len(),
        2
    );
    assert_eq!(
        read(BODY, set(|options| options.header = Some(true))).len(),
        2
    );
    assert_eq!(
        read("a:b\n1:2\n", set(|options| options.delimiter = Some(':'))).columns(),
        ["a", "b"]
    );
    assert_eq!(
        read(BODY, set(|options| options.format = Some(Format::Lines))).cell(2, 0),
        "أكل لذيذ,pos"
    );
    let arabic_comma = set(|options| options.delimiter = Some('،'));
    assert!(matches!(
        table_with("a.csv", BODY, &arabic_comma),
        Err(Error::InvalidOption(_))
    ));
}

#[test]
fn a_file_longer_than_any_buffer_streams_in_chunks() {
    let text = "سطر \"طويل\"\n".repeat(20);
    let quoted = text.replace('"', "\"\"");
    let file: String = (0..45_000)
        .map(|id| format!("{id},\"{quoted}\"\n"))
        .collect();
    assert!(file.len() > 4 * limits::RECORD_BYTES);
    let mut reader = RowReader::from_reader(
        Cursor::new(format!("id,text\n{file}")),
        "a.csv",
        &ReadOptions::default(),
    )
    .unwrap();
    let mut id = 0;
    while let Some(chunk) = reader.read_chunk(7_000).unwrap() {
        assert!(chunk.len() <= 7_000);
        for row in 0..chunk.len() {
            assert_eq!(
                (chunk.cell(row, 0), chunk.cell(row, 1), chunk.line(row)),
                (&*id.to_string(), &*text, 2 + 21 * id)
            );
            id += 1;
        }
    }
    assert_eq!(id, 45_000);
    assert!(!reader.read(&mut Row::new()).unwrap());
}

#[test]
fn input_past_a_limit_is_refused() {
    for name in ["a.csv", "a.txt"] {
        let endless = RowReader::from_reader(std::io::repeat(b'a'), name, &ReadOptions::default());
        assert!(matches!(endless, Err(Error::TooLarge { .. })));
    }
    let long = "x".repeat(limits::RECORD_BYTES);
    assert_has(
        failure("a.csv", format!("text,label\n{BODY}{long},pos\n")),
        &["line 5", "4194304 bytes"],
    );
    assert_has(
        failure("a.jsonl", format!("{{\"text\":\"{long}\"}}")),
        &["line 1", "4194304 bytes"],
    );
    assert_has(
        failure("a.csv", format!("text{}\n", ",a".repeat(limits::COLUMNS))),
        &["16384 columns"],
    );
    assert_has(failure("a.csv", " \n\n"), &["no rows"]);
}

#[test]
fn rows_added_to_a_file_of_cr_line_ends_stay_rows() {
    for (before, after) in [(3, 1), (5, 50)] {
        for (name, body) in [
            ("a.csv", BODY.to_owned()),
            ("a.csv", BODY.replace("pos", "\"pos\"")),
            ("a.txt", BODY.replace(",pos", "").replace(",neg", "")),
        ] {
            let file = body.replace('\n', "\r").repeat(before) + &body.repeat(after);
            let read = table(name, &file);
            let texts = Vec::from_iter(read.cells(0));
            assert_eq!(texts, PAIRS.map(|pair| pair.0).repeat(before + after));
        }
    }
}

#[test]
fn random_bytes_never_panic_or_give_uneven_rows() {
    const PIECES: [&str; 22] = [
        "\"",
        "'",
        ",",
        "\t",
        ";",
        "\n",
        "\n",
        "\r",
        " ",
        "text",
        "pos",
        "1",
        "حلو",
        "{",
        "}",
        "[",
        "]",
        ":",
        "\\",
        "@attribute a",
        "@data",
        "\u{feff}",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut readable = 0;
    for case in 0..6_000 {
        let file: String = (0..random.usize(..30))
            .map(|_| PIECES[random.usize(..PIECES.len())])
            .collect();
        let name = ["a.csv", "a.txt", "a.json", "a.arff"][case % 4];
        let options = set(|options| {
            options.header = [None, Some(true), Some(false)][case % 3];
        });
        let Ok(mut reader) = RowReader::from_reader(Cursor::new(file.clone()), name, &options)
        else {
            continue;
        };
        let mut row = Row::new();
        while let Ok(true) = reader.read(&mut row) {
            assert_eq!(row.cells().len(), reader.columns().len(), "{file:?}");
        }
        readable += 1;
    }
    assert!(readable > 1_000);
}

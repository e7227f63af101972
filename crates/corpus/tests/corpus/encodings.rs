//! Bytes to text.

use crate::*;

const FILE: &str = "text\tlabel\r\nالتوصيل سريع\tpos\r\nالطلب وصل بارد\tneg\r\nأكل لذيذ\tpos\r\n";

fn encoded(label: &str) -> ReadOptions {
    set(|options| {
        options.encoding = Some(label.to_owned());
    })
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn a_byte_order_mark_tells_the_encoding() {
    let marked = format!("\u{feff}{FILE}");
    for bytes in [
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ] {
        for options in [ReadOptions::default(), encoded("windows-1256")] {
            let read = corpus_with("a.csv", &bytes, &options).unwrap();
            assert_eq!(pairs(&read), PAIRS);
            assert_eq!(read.table().columns(), ["text", "label"]);
        }
    }
}

#[test]
fn other_encodings_must_be_named() {
    let windows = encoding_rs::WINDOWS_1256.encode(FILE).0;
    assert_eq!(
        pairs(&corpus_with("a.csv", &windows, &encoded("windows-1256")).unwrap()),
        PAIRS
    );
    assert_has(
        failure("a.csv", &windows),
        &["line 2", "not UTF-8", "not UTF-8"],
    );

    let unmarked = utf16(FILE, u16::to_le_bytes);
    assert_eq!(
        pairs(&corpus_with("a.csv", &unmarked, &encoded("utf-16le")).unwrap()),
        PAIRS
    );
    assert_has(failure("a.csv", &unmarked), &["UTF-16"]);
    assert_has(
        table_with("a.csv", FILE, &encoded("arabish")).unwrap_err(),
        &["unknown encoding"],
    );
}

#[test]
fn a_damaged_byte_is_reported_on_its_line_and_never_replaced() {
    for rows in [1, 300_000] {
        for ending in [&b"\xd8,neg\n"[..], b"\xd8"] {
            let file = [
                b"text,label\n",
                "أكل لذيذ,pos\n".repeat(rows).as_bytes(),
                ending,
            ]
            .concat();
            for options in [ReadOptions::default(), encoded("UTF-8")] {
                assert_has(
                    table_with("a.csv", &file, &options).unwrap_err(),
                    &[&format!("line {}:", rows + 2), "damaged"],
                );
            }
        }
    }
}

#[test]
fn text_saved_as_question_marks_is_noted() {
    assert_has(
        notes(&table("a.csv", "text,label\n??? ????,pos\n")),
        &["no Arabic", "destroyed on saving"],
    );
    assert!(!notes(&table("a.csv", FILE)).contains("no Arabic"));
}

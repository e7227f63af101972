//! Workbooks in and out.

use std::io::{Read, Write};

use calamine::{Data, Reader, Xlsx};
use mashair_corpus::{Row, RowWriter, Value};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::writing::save;
use crate::*;

const SHEET: &str = "xl/worksheets/sheet1.xml";

fn workbook(rows: &[[&str; 2]]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .write_row_matrix(0, 0, rows.iter().copied())
        .unwrap();
    workbook.save_to_buffer().unwrap()
}

fn part(bytes: &[u8], name: &str) -> String {
    let mut text = String::new();
    ZipArchive::new(Cursor::new(bytes))
        .unwrap()
        .by_name(name)
        .unwrap()
        .read_to_string(&mut text)
        .unwrap();
    text
}

/// `bytes` with a piece of one part replaced, as another program would have written it.
fn patched(bytes: &[u8], name: &str, old: &str, new: &str) -> Vec<u8> {
    let text = part(bytes, name);
    assert!(text.contains(old), "{text}");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let file = archive.by_index(index).unwrap();
        if file.name_raw() != name.as_bytes() {
            copy.raw_copy_file(file).unwrap();
        }
    }
    copy.start_file(name, SimpleFileOptions::default()).unwrap();
    copy.write_all(text.replace(old, new).as_bytes()).unwrap();
    copy.finish().unwrap().into_inner()
}

#[test]
fn the_data_is_found_behind_a_cover_and_a_title() {
    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .set_name("Guidelines")
        .unwrap()
        .write_column(0, 0, ["اقرأ النص", "ثم اختر"])
        .unwrap();
    let sheet = workbook.add_worksheet().set_name("Data").unwrap();
    sheet
        .write(0, 0, "آراء الزبائن")
        .unwrap()
        .write_row(2, 0, ["Text", "Label", "Date"])
        .unwrap();
    let (date, format) = (
        ExcelDateTime::from_ymd(2025, 3, 9).unwrap(),
        Format::new().set_num_format("dd/mm/yyyy"),
    );
    for ((text, label), row) in PAIRS.into_iter().zip([3, 4, 7]) {
        sheet
            .write(row, 0, text)
            .unwrap()
            .write(row, 1, if label == "positive" { 1 } else { -1 })
            .unwrap();
        sheet.write_with_format(row, 2, &date, &format).unwrap();
    }
    let bytes = workbook.save_to_buffer().unwrap();
    let read = corpus("standard input", &bytes);
    assert_eq!(pairs(&read), PAIRS);
    assert_eq!(
        (read.table().cell(2, 2), read.table().line(2)),
        ("2025-03-09", 8)
    );
    assert_has(notes(read.table()), &["sheet \"Data\"", "(line 1) above"]);

    let sheet = |name: &str| {
        table_with(
            "a.xlsx",
            &bytes,
            &set(|options| {
                options.sheet = Some(name.into());
            }),
        )
    };
    assert_eq!(sheet("guidelines").unwrap().len(), 2);
    assert_eq!(sheet("2").unwrap().len(), 3);
    assert_has(sheet("Other").unwrap_err(), &["\"Guidelines\", \"Data\""]);
}

#[test]
fn escapes_blank_values_and_long_ids_are_read_rightly() {
    let bytes = workbook(&[["label", "text"], ["pos", "حلو|لذيذ"], ["neg", "بارد"]]);
    let escaped = patched(&bytes, "xl/sharedStrings.xml", "|", "_x000D_\n");
    assert_eq!(table("a.xlsx", escaped).cell(0, 1), "حلو\r\nلذيذ");
    let cell = r#"<c r="A3" t="s"><v>4</v></c>"#;
    let blank = patched(&bytes, SHEET, cell, r#"<c r="A3" t="s"><v/></c>"#);
    assert_has(
        notes(corpus("a.xlsx", blank).table()),
        &["(line 3) with no label"],
    );
    let long = patched(
        &bytes,
        SHEET,
        cell,
        r#"<c r="A3"><v>1234567890123456789</v></c>"#,
    );
    assert_eq!(table("a.xlsx", long).cell(1, 0), "1234567890123456789");
}

#[test]
fn output_runs_right_to_left_with_ids_and_formulas_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.xlsx");
    save(
        &table(
            "a.csv",
            "id,text,label,zip\n1234567890123456789,=1+1,-1,00123\n",
        ),
        &path,
        &[("p", Value::Number(0.5))],
    )
    .unwrap();
    let bytes = std::fs::read(&path).unwrap();
    assert_has(part(&bytes, SHEET), &["rightToLeft=\"1\""]);
    assert!(!part(&bytes, SHEET).contains("<f>"));
    let cells = Xlsx::new(Cursor::new(bytes))
        .unwrap()
        .worksheet_range_at(0)
        .unwrap()
        .unwrap();
    let text = |text: &str| Data::String(text.to_owned());
    assert_eq!(
        cells.rows().nth(1).unwrap(),
        [
            text("1234567890123456789"),
            text("=1+1"),
            Data::Float(-1.0),
            text("00123"),
            Data::Float(0.5)
        ]
    );
}

#[test]
fn what_excel_cannot_hold_is_an_error_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let create =
        || RowWriter::create(folder.path().join("a.xlsx"), None, &[], &["text"], &[]).unwrap();
    let mut writer = create();
    writer
        .write(&Row::new(), &[Value::Text(&"ب".repeat(32_767))])
        .unwrap();
    assert_has(
        writer
            .write(&Row::new(), &[Value::Text(&"😀".repeat(16_384))])
            .unwrap_err(),
        &["line 3", "32767 characters"],
    );
    assert!(writer.finish().is_err());

    let mut writer = create();
    (1..1_048_576).for_each(|_| writer.write(&Row::new(), &[Value::Null]).unwrap());
    assert_has(
        writer.write(&Row::new(), &[Value::Null]).unwrap_err(),
        &["1048576 rows"],
    );
    drop(writer);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn damaged_and_oversized_workbooks_are_refused() {
    let mut bytes = workbook(&[["text", "label"], ["حلو", "pos"]]);
    assert_has(
        failure("a.xlsx", &bytes[..bytes.len() / 2]),
        &["not a readable workbook"],
    );
    // The unpacked size lies 24 bytes into an entry of the archive's directory.
    let entry = bytes
        .windows(4)
        .position(|window| window == b"PK\x01\x02")
        .unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&(2u32 << 30).to_le_bytes());
    assert_has(failure("a.xlsx", bytes), &["unpacked workbook"]);
}

#[test]
fn a_cell_merged_down_is_in_each_of_its_rows() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .merge_range(0, 0, 0, 1, "آراء الزبائن", &Format::new())
        .unwrap();
    sheet
        .write_column(1, 1, ["text", "حلو", "بارد", "", "غالي"])
        .unwrap();
    sheet.write(1, 0, "company").unwrap();
    sheet
        .merge_range(2, 0, 4, 0, "نجم", &Format::new())
        .unwrap();
    let read = table("a.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(rows(&read), [["نجم", "حلو"], ["نجم", "بارد"], ["", "غالي"]]);
}

fn ods(rows: &str) -> Vec<u8> {
    let spaces = ["office", "table", "text"]
        .map(|name| format!(" xmlns:{name}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'"));
    let content = format!(
        "<office:document-content{}><table:table table:name='a'>{rows}</table:table></office:document-content>",
        spaces.concat()
    );
    let mut ods = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest/>"),
        ("content.xml", &content),
    ] {
        ods.start_file(name, SimpleFileOptions::default()).unwrap();
        ods.write_all(part.as_bytes()).unwrap();
    }
    ods.finish().unwrap().into_inner()
}

/// `rows` rows, each with `columns` of this cell.
fn repeated(rows: u32, columns: u32, cell: &str) -> String {
    format!(
        "<table:table-row table:number-rows-repeated='{rows}'>\
         <table:table-cell table:number-columns-repeated='{columns}' {cell}</table:table-cell></table:table-row>"
    )
}

#[test]
fn an_ods_time_reads_as_it_does_in_excel() {
    for (span, shown) in [
        ("PT09H05M00S", "09:05:00"),
        ("PT0H0M1.2S", "00:00:01"),
        ("PT36H00M00S", "1.5"),
    ] {
        let cell = format!("office:value-type='time' office:time-value='{span}'>");
        let options = set(|options| options.header = Some(false));
        let read = table_with("a.ods", ods(&repeated(1, 1, &cell)), &options).unwrap();
        assert_eq!(rows(&read), [[shown]]);
    }
}

#[test]
fn an_ods_file_is_as_large_as_its_repeats_make_it() {
    let text = |xml: &str| format!("office:value-type='string'><text:p>{xml}</text:p>");
    let word = text("حلو");
    for rows in [
        repeated(9_000, 9_000, &word),
        repeated(1, 90, &word) + &repeated(1_000_000, 1, ">") + &repeated(1, 1, &word),
        repeated(1_000_000, 1, &text(&"حلو".repeat(1_000))),
        repeated(1_000_000, 1, &text("<text:s text:c='9000'/>")),
    ] {
        assert_has(failure("a.ods", ods(&rows)), &["unpacked workbook"]);
    }
    // LibreOffice ends a formatted sheet with all its empty cells.
    let padded = repeated(3, 1, &word) + &repeated(1_048_573, 16_384, ">");
    assert_eq!(table("a.ods", ods(&padded)).len(), 3);
}

#[test]
fn of_merged_cells_that_overlap_the_first_stands() {
    let bytes = workbook(&[
        ["text", "label"],
        ["حلو", "pos"],
        ["رائع", ""],
        ["بارد", "neg"],
    ]);
    let merges =
        r#"</sheetData><mergeCells><mergeCell ref="B2:B3"/><mergeCell ref="B3:B4"/></mergeCells>"#;
    let read = table("a.xlsx", patched(&bytes, SHEET, "</sheetData>", merges));
    assert_eq!(Vec::from_iter(read.cells(1)), ["pos", "pos", "neg"]);
}

#[test]
fn an_ods_file_has_its_types_and_merged_cells() {
    let text = |text, more| {
        format!(
            "<table:table-cell office:value-type='string' {more}><text:p>{text}</text:p></table:table-cell>"
        )
    };
    let rows_xml = [
        text("day", "") + &text("text", ""),
        "<table:table-cell table:number-rows-spanned='2' office:value-type='date' office:date-value='2025-03-09T10:30:00'/>".to_owned() + &text("حلو", ""),
        "<table:covered-table-cell/>".to_owned() + &text("بارد", ""),
    ];
    let rows_xml = rows_xml.map(|cells| format!("<table:table-row>{cells}</table:table-row>"));
    let read = table("a.ods", ods(&rows_xml.concat()));
    assert_eq!(
        rows(&read),
        [
            ["2025-03-09 10:30:00", "حلو"],
            ["2025-03-09 10:30:00", "بارد"]
        ]
    );
}

#[test]
fn cells_keep_their_types_on_the_way_out() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .write_row(0, 0, ["text", "code", "sum", "paid", "day", "at"])
        .unwrap();
    sheet.write_row(1, 0, ["حلو", "12"]).unwrap();
    sheet
        .write(1, 2, 966_501_234_567.5)
        .unwrap()
        .write(1, 3, true)
        .unwrap();
    for (column, time) in [(4, "2025-03-09"), (5, "2025-03-09 22:10:05")] {
        let time = ExcelDateTime::parse_from_str(time).unwrap();
        sheet
            .write_with_format(1, column, &time, &Format::new().set_num_format("d/m/yy"))
            .unwrap();
    }
    let bytes = workbook.save_to_buffer().unwrap();
    let read = table("a.xlsx", &bytes)
        .subset(&[0])
        .select(&[0, 1, 2, 3, 4, 5]);
    let folder = tempfile::tempdir().unwrap();
    let saved = |name| {
        save(&read, &folder.path().join(name), &[]).unwrap();
        std::fs::read(folder.path().join(name)).unwrap()
    };
    let cells = |bytes| {
        Xlsx::new(Cursor::new(bytes))
            .unwrap()
            .worksheet_range_at(0)
            .unwrap()
            .unwrap()
    };
    assert_eq!(cells(saved("b.xlsx")), cells(bytes));
    assert_has(
        String::from_utf8(saved("b.jsonl")).unwrap(),
        &[r#""code":"12","sum":966501234567.5,"paid":true,"day":"2025-03-09""#],
    );
}

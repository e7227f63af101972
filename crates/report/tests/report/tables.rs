use mashair_report::{Cell, Table};

fn table(cells: &[&str]) -> Table {
    let mut table = Table::new(["name", "share"]);
    for &cell in cells {
        table.push([cell.into(), Cell::percent(0.5)]);
    }
    table
}

#[test]
fn arabic_cells_keep_their_columns() {
    // The vowel marks of the second name take no room, and lam and alef take a cell each.
    assert_eq!(
        table(&["نجم", "نَجْم", "بلا", "a\nb\u{1b}\u{2067}"]).to_string(),
        "name       share\n\
         \u{200e}نجم\u{200e}        50.0%\n\
         \u{200e}نَجْم\u{200e}        50.0%\n\
         \u{200e}بلا\u{200e}        50.0%\n\
         a b\\u001b  50.0%\n"
    );
}

#[test]
fn markdown_cells_cannot_add_markup_or_columns() {
    let markdown = table(&["a|b\n[x](y) <i> *z* \\"]).markdown();
    assert_eq!(
        markdown.lines().nth(2),
        Some(r"| a\|b \[x\](y) \<i\> \*z\* \\ | 50.0% |")
    );
}

#[test]
fn csv_defuses_formulas_and_keeps_numbers() {
    let mut table = table(&["=1+1", "a,\"b\""]);
    table.push([12_345.into(), Cell::gain(-0.01234)]);
    table.push([None::<usize>.into(), Cell::number(f64::NAN, 1)]);
    assert_eq!(
        table.csv().unwrap(),
        "name,share\n'=1+1,0.5\n\"a,\"\"b\"\"\",0.5\n12345,-0.01234\n,\n"
    );
}

#[test]
fn rows_of_any_length_lose_no_cell() {
    let mut table = Table::new(["a"]);
    table.push([]);
    table.push(["b".into(), Cell::p_value(0.0004)]);
    assert_eq!(table.to_string(), "a\n\nb  <0.001\n");
}

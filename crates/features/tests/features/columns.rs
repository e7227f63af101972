use mashair_features::{ColumnEncoder, Error, SparseRows};

fn encode(training: &[&str], cell: &str) -> Result<(Vec<u32>, Vec<f32>), Error> {
    let mut row = SparseRows::default();
    ColumnEncoder::fit(training.iter().copied())?.write(cell, &mut row)?;
    let (columns, values) = row.open_row();
    Ok((columns.to_vec(), values.to_vec()))
}

#[test]
fn numbers_are_scaled_to_their_training_range() {
    assert_eq!(encode(&["2", "", "6"], " 3 ").unwrap().1, [0.25]);
    assert_eq!(encode(&["2", "6"], "60").unwrap().1, [1.0]);
    let with_stray = [["1"; 20].as_slice(), &["n/a"]].concat();
    assert!(matches!(encode(&with_stray, "1"), Err(Error::NotANumber(cell)) if cell == "n/a"));
    assert!(matches!(
        encode(&["2", "6"], "many"),
        Err(Error::NotANumber(_))
    ));
}

#[test]
fn flags_read_alike_however_they_are_saved() {
    for cell in ["TRUE", "true", "1"] {
        assert_eq!(encode(&["False", "True"], cell).unwrap().1, [1.0]);
    }
}

#[test]
fn categories_get_a_column_each() {
    assert_eq!(encode(&["gulf", "Egypt"], "GULF").unwrap().0, [1]);
    assert!(encode(&["gulf", "Egypt"], "sudan").unwrap().0.is_empty());
}

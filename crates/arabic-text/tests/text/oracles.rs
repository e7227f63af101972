//! Checks against reference files, which lie in `oracles` beside the `MASHAIR_DATA` folder.

use std::path::Path;

use arabic_text::{Light10, Stemmer};

use crate::{all_words, analyzer};

/// The fields of each row after the header.
fn rows(name: &str, separator: char) -> Vec<Vec<String>> {
    let data = std::env::var_os("MASHAIR_DATA").expect("MASHAIR_DATA is not set");
    let text = std::fs::read_to_string(Path::new(&data).join("../oracles").join(name)).unwrap();
    text.lines()
        .skip(1)
        .map(|line| line.split(separator).map(str::to_owned).collect())
        .collect()
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn strict_light10_equals_lucene() {
    let rows = rows("light10-lucene.tsv", '\t');
    assert_eq!(rows.len(), 20_000);
    let light10 = Light10::strict();
    for row in rows {
        assert_eq!(light10.stem(&row[1]), row[2], "{}", row[0]);
    }
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn khoja_finds_most_gold_roots() {
    let fold = |root: &str| {
        root.trim()
            .replace(['أ', 'إ', 'آ', 'ء', 'ؤ', 'ئ'], "ا")
            .replace('ى', "ي")
    };
    let analyzer = analyzer(&all_words().with_stemmer(Stemmer::Khoja));
    let mut rows = rows("roots-gold.csv", ',');
    rows.retain(|row| row[1] != "#");
    let is_right = |row: &&Vec<String>| {
        let root = fold(&analyzer.tokens(&row[0]).to_string());
        row[1].split('\\').any(|gold| fold(gold) == root)
    };
    let right = rows.iter().filter(is_right).count();
    println!("{right} of {} roots", rows.len());
    assert_eq!(rows.len(), 674);
    assert!(right * 100 >= rows.len() * 88, "{right} of {}", rows.len());
}

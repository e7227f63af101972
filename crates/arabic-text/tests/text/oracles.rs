//! Checks against reference files, which lie in `oracles` beside the `MASHAIR_DATA` folder.

use std::path::Path;

use arabic_text::{Light10, RootRules, Stemmer};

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

/// How many of the rows, each a word and its roots, the original and the revised rules get right.
fn right_roots(rows: &[Vec<String>]) -> [usize; 2] {
    let fold = |root: &str| {
        root.trim()
            .replace(['أ', 'إ', 'آ', 'ء', 'ؤ', 'ئ'], "ا")
            .replace('ى', "ي")
    };
    let right = [RootRules::Original, RootRules::Revised].map(|rules| {
        let mut config = all_words().with_stemmer(Stemmer::Khoja);
        config.root_rules = rules;
        let analyzer = analyzer(&config);
        let is_right = |row: &&Vec<String>| {
            let root = fold(&analyzer.tokens(&row[0]).to_string());
            row[1].split(['\\', ';']).any(|gold| fold(gold) == root)
        };
        rows.iter().filter(is_right).count()
    });
    println!("{right:?} of {} roots", rows.len());
    right
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn khoja_finds_most_roots_of_running_text() {
    let mut rows = rows("roots-gold.csv", ',');
    rows.retain(|row| row[1] != "#");
    let [original, revised] = right_roots(&rows);
    assert_eq!((original, rows.len()), (601, 674));
    assert!(revised * 100 >= rows.len() * 92);
}

#[test]
#[ignore = "needs MASHAIR_DATA"]
fn khoja_finds_most_roots_of_lemmas_that_guided_no_rule() {
    let fnv = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let is_held_out = |lemma: &str| lemma.bytes().fold(0x811c_9dc5, fnv) % 3 == 0;
    let mut rows = rows("roots-quran.tsv", '\t');
    rows.retain(|row| row.len() == 4 && row[3] != "أداة" && is_held_out(&row[2]));
    let [_, revised] = right_roots(&rows);
    assert_eq!(rows.len(), 3_701);
    assert!(revised * 100 >= rows.len() * 86);
}

//! Masking personal data, alone and in cleaning, where the first word is also a name and a company.
#![cfg_attr(feature = "libfuzzer", no_main)]

use arabic_text::personal::{find, mask};
use mashair_corpus::{ReadOptions, Table};
use mashair_workflow::clean::{CleanOptions, clean};

fn check(data: &[u8]) {
    let text = &*String::from_utf8_lossy(data);
    let pieces = find(text);
    mashair_fuzz::check_spans(text, pieces.iter().map(|piece| piece.span.clone()));
    let masked = mask(text);
    assert_eq!(masked == text, pieces.is_empty());
    assert!(
        pieces
            .iter()
            .all(|piece| masked.contains(piece.kind.placeholder()))
    );

    let word = text.split(' ').next().unwrap_or_default().to_owned();
    let mut options = CleanOptions::default();
    options.companies.insert("shop".into(), vec![word.clone()]);
    options.names.push(word);
    let table = Table::from_rows("row", ["text"], [[text]], &ReadOptions::default()).unwrap();
    if let Ok(cleaned) = clean(&table, &options) {
        assert!(cleaned.table().unwrap().len() <= 1);
    }
}

mashair_fuzz::target!(check);

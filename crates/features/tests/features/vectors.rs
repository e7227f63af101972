use std::io::Write;

use mashair_features::{Error, WordVectors, aravec_spelling};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::ngrams::documents;

const TEXT: &str = "2 2\nزين 1 2.5 \nخربان -1e0 0.5\r\n";

fn binary(first_word: &[u8], separator: &[u8]) -> Vec<u8> {
    let mut file = b"2 2\n".to_vec();
    for (word, vector) in [(first_word, [1f32, 2.5]), ("خربان".as_bytes(), [-1.0, 0.5])] {
        let [x, y] = vector.map(f32::to_le_bytes);
        file.extend([word, b" ", &x, &y, separator].concat());
    }
    file
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn every_form() -> Vec<Vec<u8>> {
    let word = "زين".as_bytes();
    let plain = [TEXT.into(), binary(word, b"\n"), binary(word, b"")];
    plain
        .into_iter()
        .flat_map(|file| [gzip(&file), file])
        .collect()
}

#[test]
fn every_form_gives_the_same_vectors() {
    for file in every_form() {
        let vectors = WordVectors::read(file.as_slice()).unwrap();
        assert_eq!(vectors.get("زين"), Some(&[1.0, 2.5][..]));
        assert_eq!(vectors.mean(["زين", "مجهول", "خربان"].iter()), [0.0, 1.5]);
        let coverage = vectors.coverage(&documents(&["زين زين زين مجهول"]), str::to_owned);
        assert_eq!((coverage.tokens, coverage.words), (0.75, 0.5));
    }
}

#[test]
fn a_word_may_hold_a_no_break_space() {
    let vectors = WordVectors::read("1 1\nغير\u{a0}زين 3\n".as_bytes()).unwrap();
    assert_eq!(vectors.get("غير\u{a0}زين"), Some(&[3.0][..]));
}

#[test]
fn a_word_cut_inside_a_letter_is_skipped_and_counted() {
    let file = binary(&"زين".as_bytes()[..5], b"\n");
    let vectors = WordVectors::read(file.as_slice()).unwrap();
    assert_eq!(vectors.damaged_words(), 1);
    assert_eq!(vectors.values(), [-1.0, 0.5]);
}

#[test]
fn other_files_are_refused_by_name() {
    let read = |bytes: &[u8]| WordVectors::read(bytes).unwrap_err();
    assert!(matches!(read(b"\x80\x04\x95gensim"), Error::GensimPickle));
    assert!(matches!(
        read(b"\xba\x16\x4f\x2f\x0b"),
        Error::FastTextBinary
    ));
    for (file, place) in [
        ("a 1 2\n", 0),
        ("1 99999\n", 0),
        ("3 2\na 1 2\nb 1\n", 2),
        ("2 2\na 1 2\nb 1 nan\n", 2),
        ("99999999999 2\na 1 2\n", 2),
        ("1 2\na 1 2\nb 1 2\n", 2),
    ] {
        let error = read(file.as_bytes());
        assert!(
            matches!(error, Error::Vectors { entry, .. } if entry == place),
            "{error}"
        );
    }
}

#[test]
fn aravec_keys_keep_their_faults() {
    for (text, key) in [
        ("رااائعة", "رائعه"),
        ("خخخخخ", "خخ"),
        ("إلى", "الي"),
        ("شاي و قهوة يا صاحبي", "شاي وقهوه ياصاحبي"),
        ("50000", "500"),
        ("آآآخ", "ااخ"),
        ("حار،مالح", "حارمالح"),
    ] {
        assert_eq!(aravec_spelling(text), key);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), cases: 3000, ..ProptestConfig::default()
    })]

    #[test]
    fn a_mangled_file_is_refused_or_consistent(
        mut file in prop::sample::select(every_form()),
        edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..4),
        length in 0..80usize,
    ) {
        for (place, byte) in edits {
            *place.get_mut(&mut file) = byte;
        }
        file.truncate(length);
        if let Ok(vectors) = WordVectors::read(file.as_slice()) {
            let words = vectors.interner().words().len();
            prop_assert_eq!(vectors.values().len(), words * vectors.dimensions());
        }
    }
}

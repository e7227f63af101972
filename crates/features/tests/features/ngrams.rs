use std::collections::BTreeMap;

use mashair_features::{
    CountedVectorizer, Documents, Error, Ngrams, SparseMatrix, TermCounts, Unit, Vectorizer,
    Weighting,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Row = BTreeMap<String, f64>;

pub fn documents(texts: &[impl AsRef<str>]) -> Documents {
    texts
        .iter()
        .map(|t| t.as_ref().split_whitespace())
        .collect()
}

fn named_rows(vectorizer: &Vectorizer, matrix: &SparseMatrix) -> Vec<Row> {
    let named = |(column, &value): (usize, &f32)| {
        let (_, term) = vectorizer.term(column).unwrap();
        (term.to_owned(), f64::from(value))
    };
    let rows = matrix.outer_iterator();
    rows.map(|row| row.iter().map(named).collect()).collect()
}

/// The textbook definitions, over strings.
fn reference(settings: &Ngrams, texts: &[String]) -> Vec<Row> {
    let sizes = usize::from(settings.sizes[0])..=usize::from(settings.sizes[1]);
    let count = |text: &String| {
        let words: Vec<&str> = text.split_whitespace().collect();
        let mut terms: Vec<String> = Vec::new();
        if settings.unit == Unit::Word {
            let windows = sizes.clone().flat_map(|size| words.windows(size));
            terms.extend(windows.map(|window| window.join(" ")));
        } else {
            for word in words {
                let chars: Vec<char> = format!(" {word} ").chars().collect();
                if chars.len() < *sizes.start() {
                    terms.push(chars.iter().collect());
                }
                let windows = sizes.clone().flat_map(|size| chars.windows(size));
                terms.extend(windows.map(String::from_iter));
            }
        }
        let mut row = Row::new();
        for term in terms {
            *row.entry(term).or_default() += 1.0;
        }
        row
    };
    let counts: Vec<Row> = texts.iter().map(count).collect();
    let df = |term: &String| counts.iter().filter(|row| row.contains_key(term)).count() as f64;
    let weigh = |mut row: Row| {
        row.retain(|term, _| df(term) >= f64::from(settings.min_df));
        for (term, value) in &mut row {
            let tf = if settings.sublinear {
                1.0 + value.ln()
            } else {
                *value
            };
            let idf = 1.0 + ((1.0 + texts.len() as f64) / (1.0 + df(term))).ln();
            *value = match settings.weighting {
                Weighting::Presence => 1.0,
                Weighting::Tf => tf,
                Weighting::Idf => idf,
                Weighting::TfIdf => tf * idf,
            };
        }
        if settings.normalize {
            let length = row.values().map(|v| v * v).sum::<f64>().sqrt();
            row.values_mut().for_each(|value| *value /= length);
        }
        row
    };
    counts.iter().cloned().map(weigh).collect()
}

fn assert_close(actual: &[Row], expected: &[Row]) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().zip(expected) {
        assert!(actual.keys().eq(expected.keys()), "{actual:?} {expected:?}");
        for (a, e) in actual.values().zip(expected.values()) {
            assert!((a - e).abs() < 1e-5 * e.max(1.0), "{a} against {e}");
        }
    }
}

fn any_settings() -> impl Strategy<Value = Ngrams> {
    use Weighting::*;
    let weighting = prop::sample::select(vec![Presence, Tf, Idf, TfIdf]);
    (any::<[bool; 3]>(), 1..6u8, 0..3u8, weighting, 1..3u32).prop_map(
        |([chars, sublinear, normalize], shortest, more, weighting, min_df)| {
            with(Ngrams::default(), |it| {
                it.unit = if chars { Unit::Char } else { Unit::Word };
                it.sizes = [shortest, shortest + more];
                it.weighting = weighting;
                it.sublinear = sublinear;
                it.normalize = normalize;
                it.min_df = min_df;
            })
        },
    )
}

fn any_texts() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec("[ابa😀  ]{0,60}", 2..8)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn both_paths_match_the_definitions(settings in any_settings(), texts in any_texts()) {
        let documents = documents(&texts);
        let expected = reference(&settings, &texts);
        let (vectorizer, matrix) = Vectorizer::fit(&[settings], &documents)?;
        assert_close(&named_rows(&vectorizer, &matrix), &expected);
        let vectorizer: Vectorizer = serde_json::from_str(&serde_json::to_string(&vectorizer)?)?;
        assert_close(&named_rows(&vectorizer, &vectorizer.transform(&documents)?), &expected);
    }

    #[test]
    fn other_rows_leave_no_trace(settings in any_settings(), texts in any_texts()) {
        let rows: Vec<usize> = (1..texts.len()).collect();
        let counts = TermCounts::new(&settings, &documents(&texts))?;
        let fitted = CountedVectorizer::fit([(&settings, &counts)], &rows)?;
        let matrix = fitted.matrix(&rows, 0, |_, _| Ok::<(), Error>(()))?;
        let (alone, expected) = Vectorizer::fit(&[settings], &documents(&texts[1..]))?;
        prop_assert_eq!(matrix, expected);
        let fitted = fitted.into_vectorizer();
        prop_assert_eq!(fitted.blocks()[0].terms(), alone.blocks()[0].terms());
    }
}

#[test]
fn frequency_limits_drop_rare_and_ubiquitous_terms() {
    let texts = documents(&["a b c", "a b d", "a b c", "a e"]);
    let kept = |settings: Ngrams| {
        let (vectorizer, _) = Vectorizer::fit(&[settings], &texts).unwrap();
        let mut terms: Vec<&str> = vectorizer.blocks()[0].terms().iter().collect();
        terms.sort_unstable();
        terms.concat()
    };
    let plain = Ngrams::default;
    assert_eq!(
        kept(with(plain(), |it| {
            it.min_df = 2;
            it.max_df = 0.75;
        })),
        "bc"
    );
    assert_eq!(kept(with(plain(), |it| it.max_terms = Some(2))), "ab");
}

#[test]
fn hashing_bounds_the_width_keeps_the_counts_and_stores_no_text() {
    let settings = with(Ngrams::words(1, 2).weighted(Weighting::Tf), |it| {
        it.hash_buckets = Some(4)
    });
    let texts = documents(&["a b c d e f g h"]);
    let (vectorizer, matrix) = Vectorizer::fit(&[settings], &texts).unwrap();
    assert!(vectorizer.width() <= 4 && vectorizer.term(0).is_none());
    assert_eq!(matrix.data().iter().sum::<f32>(), 15.0);
    assert_eq!(vectorizer.transform(&texts).unwrap(), matrix);
}

#[test]
fn appended_documents_equal_those_read_together() {
    let mut joined = documents(&["b a", ""]);
    joined.append(documents(&["c a"]));
    let texts: Vec<String> = (0..3).map(|row| joined.tokens(row).collect()).collect();
    assert_eq!(texts, ["ba", "", "ca"]);
}

#[test]
fn settings_out_of_range_are_named() {
    for sizes in [[0, 1], [3, 2], [1, 16]] {
        let settings = with(Ngrams::default(), |it| it.sizes = sizes);
        let error = Vectorizer::fit(&[settings], &documents(&["a"])).unwrap_err();
        assert!(matches!(error, Error::Setting { name: "sizes", .. }));
    }
}

#[test]
fn a_position_holds_its_word_and_that_words_character_ngrams() {
    let words = Ngrams::default().weighted(Weighting::Tf);
    let chars = with(Ngrams::chars(3, 3).weighted(Weighting::Presence), |it| {
        it.normalize = true
    });
    let (vectorizer, _) = Vectorizer::fit(&[words, chars], &documents(&["abcd"])).unwrap();
    let mut bags = Vec::new();
    let tokens = ["abcd", "zz", "abz", "abcd"].into_iter();
    vectorizer.visit_positions(tokens, &mut Default::default(), |_, bag| {
        let named =
            |(column, weight)| format!("{}={weight}", vectorizer.term(column as usize).unwrap().1);
        bags.push(bag.map(named).collect::<Vec<_>>().join("|"));
    });
    let known = "abcd=2| ab=0.5|abc=0.5|bcd=0.5|cd =0.5";
    assert_eq!(bags, [known, "", " ab=1", known]);
}

#[test]
fn occurrences_share_out_the_row() {
    let texts = documents(&["ab ab c", "c d"]);
    let blocks = [Ngrams::words(1, 2), Ngrams::chars(2, 3)];
    let (vectorizer, matrix) = Vectorizer::fit(&blocks, &texts).unwrap();
    let (mut sums, mut places) = (vec![0.0; vectorizer.width()], Vec::new());
    vectorizer.visit_occurrences(texts.tokens(0), &mut Default::default(), |found| {
        sums[found.column as usize] += found.value / found.count as f32;
        if vectorizer.term(found.column as usize) == Some((Unit::Char, "ab")) {
            places.push(found.tokens);
        }
    });
    assert_eq!(places, [0..1, 1..2]);
    assert_eq!(sums, matrix.outer_view(0).unwrap().to_dense().to_vec());
}

/// `value` after `change`.
pub fn with<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

//! Lengths, and figures about characters, words and sentences.

use std::sync::LazyLock;

use arabic_text::is_arabic_letter;
use mashair_corpus::Table;
use rayon::prelude::*;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::{CharacterStatistics, Distribution, Lengths, SentenceStatistics, WordStatistics};
use crate::side::fraction;
use crate::words::{Words, sentence_lengths, word_count};

const MAX_BINS: usize = 30;

#[derive(Default)]
struct Moments {
    count: usize,
    mean: f64,
    deviation: f64,
    min: usize,
    max: usize,
}

impl Moments {
    /// Takes each length with the number of times that it occurs.
    fn of(lengths: impl Iterator<Item = (usize, usize)>) -> Self {
        let (mut count, mut sum, mut squares, mut min, mut max) = (0, 0.0, 0.0, usize::MAX, 0);
        for (length, times) in lengths {
            count += times;
            sum += length as f64 * times as f64;
            squares += (length as f64).powi(2) * times as f64;
            (min, max) = (min.min(length), max.max(length));
        }
        if count == 0 {
            return Self::default();
        }
        let mean = sum / count as f64;
        let deviation = (squares / count as f64 - mean * mean).max(0.0).sqrt();
        Self {
            count,
            mean,
            deviation,
            min,
            max,
        }
    }
}

/// One length for each row, and bins that suit them all.
struct Measure {
    lengths: Vec<usize>,
    bin_width: usize,
    bins: usize,
}

impl Measure {
    fn new(lengths: Vec<usize>) -> Self {
        // A few very long texts must not squeeze the rest into one bin.
        let usual = nth(&mut lengths.clone(), lengths.len() * 99 / 100);
        let bin_width = (usual + 1).div_ceil(MAX_BINS);
        Self {
            lengths,
            bin_width,
            bins: usual / bin_width + 1,
        }
    }

    fn of(&self, rows: &[usize]) -> Distribution {
        let mut lengths: Vec<usize> = rows.iter().map(|&row| self.lengths[row]).collect();
        let Moments {
            mean,
            deviation,
            min,
            max,
            ..
        } = Moments::of(lengths.iter().map(|&length| (length, 1)));
        let mut histogram = vec![0; self.bins];
        for length in &lengths {
            histogram[(length / self.bin_width).min(self.bins - 1)] += 1;
        }
        let middle =
            nth(&mut lengths, rows.len().saturating_sub(1) / 2) + nth(&mut lengths, rows.len() / 2);
        Distribution {
            min,
            max,
            mean,
            median: middle as f64 / 2.0,
            deviation,
            bin_width: self.bin_width,
            histogram,
        }
    }
}

/// The value that sorting would put at `index`, or 0 if there are none.
fn nth(values: &mut [usize], index: usize) -> usize {
    if values.is_empty() {
        0
    } else {
        *values.select_nth_unstable(index).1
    }
}

pub(super) struct TextLengths {
    words: Measure,
    characters: Measure,
}

impl TextLengths {
    pub(super) fn new(table: &Table, column: usize, words: &Words<'_>) -> Self {
        let measure = |row| {
            (
                word_count(words.ids(row)),
                table.cell(row, column).trim().chars().count(),
            )
        };
        let (words, characters) = (0..table.len()).into_par_iter().map(measure).unzip();
        Self {
            words: Measure::new(words),
            characters: Measure::new(characters),
        }
    }

    pub(super) fn of(&self, rows: &[usize]) -> Lengths {
        Lengths {
            words: self.words.of(rows),
            characters: self.characters.of(rows),
        }
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Arabic,
    OtherLetter,
    Digit,
    Punctuation,
    Symbol,
    Other,
}

const KINDS: usize = Kind::Other as usize + 1;

fn kind(c: char) -> Kind {
    match c.general_category_group() {
        _ if is_arabic_letter(c) => Kind::Arabic,
        // Unicode calls the tatweel a letter.
        GeneralCategoryGroup::Letter if c != '\u{640}' => Kind::OtherLetter,
        GeneralCategoryGroup::Number => Kind::Digit,
        GeneralCategoryGroup::Punctuation => Kind::Punctuation,
        GeneralCategoryGroup::Symbol => Kind::Symbol,
        _ => Kind::Other,
    }
}

pub(super) fn characters(table: &Table, column: usize) -> CharacterStatistics {
    static UP_TO_ARABIC: LazyLock<Vec<Kind>> =
        LazyLock::new(|| ('\0'..='\u{6ff}').map(kind).collect());
    let common = UP_TO_ARABIC.as_slice();
    let add_text = |mut counts: [usize; KINDS], row| {
        for c in table.cell(row, column).trim().chars() {
            counts[common.get(c as usize).copied().unwrap_or_else(|| kind(c)) as usize] += 1;
        }
        counts
    };
    let counts = (0..table.len())
        .into_par_iter()
        .fold(|| [0; KINDS], add_text)
        .reduce(
            || [0; KINDS],
            |a, b| std::array::from_fn(|kind| a[kind] + b[kind]),
        );
    let total = counts.iter().sum();
    let share = |kind: Kind| fraction(counts[kind as usize], total).unwrap_or(0.0);
    CharacterStatistics {
        total,
        arabic_letters: share(Kind::Arabic),
        other_letters: share(Kind::OtherLetter),
        digits: share(Kind::Digit),
        punctuation: share(Kind::Punctuation),
        symbols: share(Kind::Symbol),
    }
}

pub(super) fn words(words: &Words<'_>) -> WordStatistics {
    let vocabulary = &words.vocabulary;
    let lengths = Moments::of(
        vocabulary
            .iter()
            .map(|word| (word.characters as usize, word.occurrences as usize)),
    );
    let stop_words = vocabulary
        .iter()
        .filter(|word| word.is_stop_word)
        .map(|word| word.occurrences as usize);
    WordStatistics {
        total: lengths.count,
        distinct: vocabulary.len(),
        vocabulary_richness: fraction(vocabulary.len(), lengths.count).unwrap_or(0.0),
        stop_words: fraction(stop_words.sum(), lengths.count).unwrap_or(0.0),
        mean_length: lengths.mean,
        length_deviation: lengths.deviation,
        length_range: lengths.max - lengths.min,
    }
}

pub(super) fn sentences(words: &Words<'_>, rows: usize) -> SentenceStatistics {
    let lengths = (0..rows).flat_map(|row| sentence_lengths(words.ids(row)));
    let lengths = Moments::of(lengths.map(|length| (length, 1)));
    SentenceStatistics {
        total: lengths.count,
        mean_length: lengths.mean,
        length_deviation: lengths.deviation,
        length_range: lengths.max - lengths.min,
    }
}

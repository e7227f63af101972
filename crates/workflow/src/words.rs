//! The texts of a table as word ids, for counting words and phrases.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use arabic_text::{Analyzer, AnalyzerConfig, TokenKind, Tokens};
use foldhash::HashMap;
use mashair_corpus::Table;
use rayon::prelude::*;

use crate::side::Side;

/// Stands between words that are not adjacent: a number, a comma or a mention came between.
const GAP: u32 = (1 << 31) - 2;
/// Stands after a sentence.
const SENTENCE_END: u32 = GAP + 1;
/// How many occurrences of a phrase vote on its spelling.
const SPELLING_SAMPLE: usize = 40;

static ANALYZER: LazyLock<Analyzer> = LazyLock::new(|| {
    let config = AnalyzerConfig::default()
        .keep_stop_words()
        .keep_punctuation();
    Analyzer::new(&config).expect("these settings are valid")
});
static WITHOUT_STOP_WORDS: LazyLock<Analyzer> =
    LazyLock::new(|| Analyzer::new(&AnalyzerConfig::default()).expect("the default is valid"));
static WITHOUT_NEGATORS: LazyLock<Analyzer> = LazyLock::new(|| {
    let mut config = AnalyzerConfig::default();
    config.stop_words.lists = vec![arabic_text::StopList::Negators];
    Analyzer::new(&config).expect("these settings are valid")
});

/// Whether `id` is a word, and not a marker between words.
pub(crate) fn is_word(id: u32) -> bool {
    id < GAP
}

/// The lengths in words of the sentences among `ids`.
pub(crate) fn sentence_lengths(ids: &[u32]) -> impl Iterator<Item = usize> {
    ids.split(|&id| id == SENTENCE_END)
        .map(word_count)
        .filter(|&words| words > 0)
}

pub(crate) fn word_count(ids: &[u32]) -> usize {
    ids.iter().filter(|&&id| is_word(id)).count()
}

/// One normalised word.
pub(crate) struct Word {
    pub(crate) characters: usize,
    pub(crate) occurrences: usize,
    pub(crate) is_stop_word: bool,
    is_negator: bool,
}

/// A word or a pair of adjacent words, and the rows of each [`Side`] that contain it.
#[derive(Clone, Copy)]
pub(crate) struct TermCount {
    ids: [u32; 2],
    pub(crate) rows: [usize; 3],
}

impl TermCount {
    pub(crate) fn ids(&self) -> &[u32] {
        &self.ids[..word_count(&self.ids)]
    }

    pub(crate) fn total(&self) -> usize {
        self.rows.iter().sum()
    }
}

/// Consecutive rows, analysed by one thread.
#[derive(Default)]
struct Chunk {
    ids: Vec<u32>,
    /// The bytes of the text behind each id. A record is far shorter than 4 GB.
    spans: Vec<Range<u32>>,
    row_ends: Vec<usize>,
    /// Each word, with its occurrences, in order of first appearance.
    words: Vec<(Box<str>, usize)>,
}

impl Chunk {
    fn analyze<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let (mut chunk, mut tokens) = (Self::default(), Tokens::default());
        let mut known: HashMap<Box<str>, (u32, usize)> = HashMap::default();
        for text in texts {
            ANALYZER.analyze(text, &mut tokens);
            let mut end = 0;
            for token in &tokens {
                let between = text.get(end..token.span.start).unwrap_or("");
                end = token.span.end;
                if between != " " {
                    if between.contains('\n') {
                        chunk.push(SENTENCE_END, 0..0);
                    } else if between.contains(|c: char| c.is_alphanumeric() || c == '#') {
                        chunk.push(GAP, 0..0);
                    }
                }
                let id = match token.kind {
                    TokenKind::Word | TokenKind::HashtagWord => match known.get_mut(token.text) {
                        Some((id, occurrences)) => {
                            *occurrences += 1;
                            *id
                        }
                        None => {
                            let id = known.len() as u32;
                            known.insert(token.text.into(), (id, 1));
                            id
                        }
                    },
                    TokenKind::Punctuation if token.text.contains(['.', '!', '?', '؟', '…']) => {
                        SENTENCE_END
                    }
                    _ => GAP,
                };
                chunk.push(id, token.span);
            }
            chunk.row_ends.push(chunk.ids.len());
        }
        chunk.words = vec![Default::default(); known.len()];
        for (word, (id, occurrences)) in known {
            chunk.words[id as usize] = (word, occurrences);
        }
        chunk
    }

    fn push(&mut self, id: u32, span: Range<usize>) {
        self.ids.push(id);
        self.spans.push(span.start as u32..span.end as u32);
    }
}

/// Every text of a column as ids, which are the same on any number of threads.
pub(crate) struct Words<'a> {
    table: &'a Table,
    column: usize,
    chunk_rows: usize,
    chunks: Vec<Chunk>,
    pub(crate) vocabulary: Vec<Word>,
}

impl<'a> Words<'a> {
    pub(crate) fn new(table: &'a Table, column: usize) -> Self {
        let chunk_rows = table
            .len()
            .div_ceil(rayon::current_num_threads())
            .max(1_000);
        let analyze = |first: usize| {
            let rows = first..table.len().min(first + chunk_rows);
            Chunk::analyze(rows.map(|row| table.cell(row, column)))
        };
        let firsts = (0..table.len()).into_par_iter().step_by(chunk_rows);
        let mut chunks: Vec<Chunk> = firsts.map(analyze).collect();

        let mut shared_ids: HashMap<&str, u32> = HashMap::default();
        let mut merged: Vec<(&str, usize)> = Vec::new();
        let mut renumberings = vec![Vec::new(); chunks.len()];
        for (chunk, renumbering) in chunks.iter().zip(&mut renumberings) {
            for (word, occurrences) in &chunk.words {
                let id = *shared_ids.entry(word).or_insert_with(|| {
                    merged.push((word, 0));
                    (merged.len() - 1) as u32
                });
                merged[id as usize].1 += occurrences;
                renumbering.push(id);
            }
        }
        let describe = |tokens: &mut Tokens, (word, occurrences): (&str, usize)| {
            let mut is_removed_by = |analyzer: &Analyzer| {
                analyzer.analyze(word, tokens);
                tokens.is_empty()
            };
            Word {
                characters: word.chars().count(),
                occurrences,
                is_stop_word: is_removed_by(&WITHOUT_STOP_WORDS),
                is_negator: is_removed_by(&WITHOUT_NEGATORS),
            }
        };
        let vocabulary = merged
            .into_par_iter()
            .map_init(Tokens::default, describe)
            .collect();
        chunks
            .par_iter_mut()
            .zip(renumberings)
            .for_each(|(chunk, renumbering)| {
                chunk.words = Vec::new();
                for id in chunk.ids.iter_mut().filter(|id| is_word(**id)) {
                    *id = renumbering[*id as usize];
                }
            });
        Self {
            table,
            column,
            chunk_rows,
            chunks,
            vocabulary,
        }
    }

    fn locate(&self, row: usize) -> (&Chunk, Range<usize>) {
        let (chunk, row) = (&self.chunks[row / self.chunk_rows], row % self.chunk_rows);
        let start = row
            .checked_sub(1)
            .map_or(0, |before| chunk.row_ends[before]);
        (chunk, start..chunk.row_ends[row])
    }

    /// The words of `row`, with markers between those that are not adjacent.
    pub(crate) fn ids(&self, row: usize) -> &[u32] {
        let (chunk, range) = self.locate(row);
        &chunk.ids[range]
    }

    /// Whether `id` is a word that says something: no stop word, and no stray letter.
    pub(crate) fn is_content(&self, id: u32) -> bool {
        self.vocabulary
            .get(id as usize)
            .is_some_and(|word| !word.is_stop_word && word.characters > 1)
    }

    /// Whether a term may end with `id`. A negator says nothing until its next word.
    pub(crate) fn can_end_term(&self, id: u32) -> bool {
        self.is_content(id) && !self.vocabulary[id as usize].is_negator
    }

    /// The content words, or pairs of two different ones, that at least `min_rows` of `rows`
    /// contain. They come in the order of their ids.
    pub(crate) fn count(
        &self,
        rows: &[(usize, Side)],
        pairs: bool,
        min_rows: usize,
    ) -> Vec<TermCount> {
        // A term and a side make one number, so that one sort does all the counting.
        let gather = |rows: &[(usize, Side)]| {
            let (mut keys, mut own) = (Vec::new(), Vec::new());
            for &(row, side) in rows {
                let mut previous = GAP;
                for &id in self.ids(row) {
                    let id = if self.is_content(id) { id } else { GAP };
                    let [first, second] = if pairs { [previous, id] } else { [id, GAP] };
                    if is_word(first) && self.can_end_term(id) && first != second {
                        own.push(u64::from(first) << 33 | u64::from(second) << 2 | side as u64);
                    }
                    previous = id;
                }
                own.sort_unstable();
                own.dedup();
                keys.append(&mut own);
            }
            keys
        };
        let mut keys = rows
            .par_chunks(4_096)
            .map(gather)
            .collect::<Vec<_>>()
            .concat();
        keys.par_sort_unstable();
        let term = |same: &[u64]| {
            let mut rows = [0; 3];
            same.iter().for_each(|key| rows[(key & 3) as usize] += 1);
            TermCount {
                ids: [
                    (same[0] >> 33) as u32,
                    (same[0] >> 2) as u32 & (u32::MAX >> 1),
                ],
                rows,
            }
        };
        let runs = keys.chunk_by(|a, b| a >> 2 == b >> 2);
        runs.filter(|same| same.len() >= min_rows)
            .map(term)
            .collect()
    }

    /// The row and position of the first occurrence of `phrase` in each of `rows` that has one.
    pub(crate) fn occurrences(
        &self,
        phrase: &[u32],
        rows: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (usize, usize)> {
        rows.filter_map(move |row| {
            let is_phrase = |ids: &[u32]| ids[0] == phrase[0] && ids == phrase;
            Some((
                row,
                self.ids(row).windows(phrase.len()).position(is_phrase)?,
            ))
        })
    }

    /// How people most often wrote the `length` words that start at these occurrences.
    pub(crate) fn spelling(
        &self,
        length: usize,
        occurrences: impl Iterator<Item = (usize, usize)>,
    ) -> String {
        let written = |(row, position): (usize, usize)| {
            let (chunk, range) = self.locate(row);
            let mut spans = chunk.spans[range][position..position + length].to_vec();
            // The words of one ligature share a span.
            spans.dedup();
            let text = self.table.cell(row, self.column);
            let word = |span: Range<u32>| &text[span.start as usize..span.end as usize];
            spans.into_iter().map(word).collect::<Vec<_>>().join(" ")
        };
        let mut spellings: Vec<String> = occurrences.take(SPELLING_SAMPLE).map(written).collect();
        spellings.sort_unstable();
        let votes = spellings.chunk_by(|a, b| a == b);
        let best = votes.min_by_key(|same| (Reverse(same.len()), same[0].len()));
        best.map_or_else(String::new, |same| same[0].clone())
    }
}

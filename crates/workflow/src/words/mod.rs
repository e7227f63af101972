//! The texts of a table as word ids, for counting words and phrases.

mod twins;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use arabic_text::{Analyzer, AnalyzerConfig, TokenKind, Tokens};
use foldhash::HashSet;
use mashair_core::{Ends, Interner};
use mashair_corpus::Table;
use rayon::prelude::*;

use crate::CHUNK_ROWS;
use crate::side::Side;

/// Stands between words that are not adjacent: a number, a comma or a mention came between.
const GAP: u32 = (1 << 31) - 3;
/// Stands after a sentence.
const SENTENCE_END: u32 = GAP + 1;
/// Stands for a curse.
const CURSE: u32 = GAP + 2;
/// How many occurrences of a phrase vote on its spelling.
const SPELLING_SAMPLE: usize = 40;
/// How many words are counted in one pass, which bounds the memory that counting takes.
const WORDS_A_PASS: usize = 3_000_000;

static ANALYZER: LazyLock<Analyzer> = LazyLock::new(|| analyzer(false));
static WITHOUT_COURTESIES: LazyLock<Analyzer> = LazyLock::new(|| analyzer(true));
static WITHOUT_STOP_WORDS: LazyLock<Analyzer> =
    LazyLock::new(|| Analyzer::new(&AnalyzerConfig::default()).expect("the default is valid"));
static WITHOUT_NEGATORS: LazyLock<Analyzer> = LazyLock::new(|| {
    let mut config = AnalyzerConfig::default();
    config.stop_words.lists = vec![arabic_text::StopList::Negators];
    Analyzer::new(&config).expect("these settings are valid")
});

static CURSES: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let lines = include_str!("../../data/curses.txt").lines().skip(1);
    let words = lines.flat_map(str::split_whitespace);
    words
        .map(|word| twins::key(&ANALYZER.tokens(word).to_string()))
        .collect()
});

fn analyzer(reads_clauses: bool) -> Analyzer {
    let mut config = AnalyzerConfig::default()
        .keep_stop_words()
        .keep_punctuation();
    (config.message.drop_markup, config.message.clauses) = (true, reads_clauses);
    Analyzer::new(&config).expect("these settings are valid")
}

/// Gives each word of `text` with its bytes, and each marker between them.
fn walk(
    analyzer: &Analyzer,
    text: &str,
    tokens: &mut Tokens,
    mut visit: impl FnMut(Result<&str, u32>, Range<usize>),
) {
    analyzer.analyze(text, tokens);
    let courtesies = tokens
        .clauses()
        .iter()
        .filter(|clause| clause.role.is_courtesy());
    let (mut courtesies, mut end) = (courtesies.peekable(), 0);
    for token in tokens.iter() {
        let between = text.get(end..token.span.start).unwrap_or("");
        end = token.span.end;
        if between != " " {
            if between.contains('\n') {
                visit(Err(SENTENCE_END), 0..0);
            } else if between.contains(|c: char| c.is_alphanumeric() || c == '#') {
                visit(Err(GAP), 0..0);
            }
        }
        while courtesies.next_if(|clause| clause.span.end < end).is_some() {}
        let item = match token.kind {
            _ if courtesies
                .peek()
                .is_some_and(|clause| clause.span.start < end) =>
            {
                Err(GAP)
            }
            TokenKind::Word | TokenKind::HashtagWord => Ok(token.text),
            TokenKind::Punctuation if token.text.contains(['.', '!', '?', '؟', '…']) => {
                Err(SENTENCE_END)
            }
            _ => Err(GAP),
        };
        visit(item, token.span);
    }
}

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

/// A row and its side, in half the usual room.
pub(crate) type Sided = (u32, Side);

/// One normalised word.
pub(crate) struct Word {
    pub(crate) characters: u32,
    pub(crate) occurrences: u32,
    pub(crate) is_stop_word: bool,
    is_negator: bool,
}

/// A word or a pair of adjacent words, and the rows of each [`Side`] that contain it.
#[derive(Clone, Copy)]
pub(crate) struct TermCount {
    pub(crate) key: [u32; 2],
    rows: [u32; 3],
}

impl TermCount {
    pub(crate) fn ids(&self) -> &[u32] {
        &self.key[..word_count(&self.key)]
    }

    pub(crate) fn total(&self) -> usize {
        self.rows.iter().sum::<u32>() as usize
    }

    pub(crate) fn on(&self, side: Side) -> usize {
        self.rows[side as usize] as usize
    }
}

/// Consecutive rows, analysed by one thread.
#[derive(Default)]
struct Chunk {
    ids: Vec<u32>,
    row_ends: Ends,
}

fn renumber(chunk: &mut Chunk, new_ids: &[u32]) {
    for id in chunk.ids.iter_mut().filter(|id| is_word(**id)) {
        *id = new_ids[*id as usize];
    }
}

/// Every text of a column as ids, which are the same on any number of threads.
pub(crate) struct Words<'a> {
    table: &'a Table,
    column: usize,
    analyzer: &'static Analyzer,
    chunks: Vec<Chunk>,
    spellings: Interner,
    pub(crate) vocabulary: Vec<Word>,
}

impl<'a> Words<'a> {
    pub(crate) fn new(table: &'a Table, column: usize) -> Self {
        Self::read(table, column, &ANALYZER)
    }

    /// The words that can say what went wrong: spelling twins share an id, and curses and
    /// courtesies are gaps.
    pub(crate) fn for_complaints(table: &'a Table, column: usize) -> Self {
        let mut words = Self::read(table, column, &WITHOUT_COURTESIES);
        let (mut keys, mut firsts) = (Interner::default(), Vec::new());
        let merged = |(word, id): (&str, u32)| {
            let key = twins::key(word);
            if CURSES.contains(&key) {
                return CURSE;
            }
            if !words.is_content(id) {
                return id;
            }
            let twin = keys.intern(&key) as usize;
            firsts.resize(firsts.len().max(twin + 1), id);
            firsts[twin]
        };
        let merged: Vec<u32> = words
            .spellings
            .words()
            .iter()
            .zip(0..)
            .map(merged)
            .collect();
        words
            .chunks
            .par_iter_mut()
            .for_each(|chunk| renumber(chunk, &merged));
        words
    }

    fn read(table: &'a Table, column: usize, analyzer: &'static Analyzer) -> Self {
        let analyze = |first: usize| {
            let (mut chunk, mut known, mut tokens) = <(Chunk, Interner, Tokens)>::default();
            for row in first..table.len().min(first + CHUNK_ROWS) {
                walk(analyzer, table.cell(row, column), &mut tokens, |item, _| {
                    chunk
                        .ids
                        .push(item.map_or_else(|marker| marker, |word| known.intern(word)));
                });
                chunk.row_ends.push(chunk.ids.len());
            }
            chunk.ids.shrink_to_fit();
            (chunk, known)
        };
        let (mut chunks, mut spellings) = (Vec::new(), Interner::default());
        let firsts = Vec::from_iter((0..table.len()).step_by(CHUNK_ROWS));
        // A few chunks at a time, so that their own vocabularies do not pile up.
        for firsts in firsts.chunks(2 * rayon::current_num_threads()) {
            for (mut chunk, known) in firsts.par_iter().copied().map(analyze).collect::<Vec<_>>() {
                let shared = known.words().iter().map(|word| spellings.intern(word));
                renumber(&mut chunk, &Vec::from_iter(shared));
                chunks.push(chunk);
            }
        }
        let describe = |tokens: &mut Tokens, id| {
            let word = spellings.words().get(id);
            let mut is_removed_by = |analyzer: &Analyzer| {
                analyzer.analyze(word, tokens);
                tokens.is_empty()
            };
            Word {
                characters: word.chars().count() as u32,
                occurrences: 0,
                is_stop_word: is_removed_by(&WITHOUT_STOP_WORDS),
                is_negator: is_removed_by(&WITHOUT_NEGATORS),
            }
        };
        let ids = (0..spellings.words().len()).into_par_iter();
        let mut vocabulary: Vec<Word> = ids.map_init(Tokens::default, describe).collect();
        for &id in chunks
            .iter()
            .flat_map(|chunk| &chunk.ids)
            .filter(|&&id| is_word(id))
        {
            vocabulary[id as usize].occurrences += 1;
        }
        Self {
            table,
            column,
            analyzer,
            chunks,
            spellings,
            vocabulary,
        }
    }

    /// The words of `row`, with markers between those that are not adjacent.
    pub(crate) fn ids(&self, row: usize) -> &[u32] {
        let chunk = &self.chunks[row / CHUNK_ROWS];
        &chunk.ids[chunk.row_ends.span(row % CHUNK_ROWS)]
    }

    pub(crate) fn text(&self, row: usize) -> &'a str {
        self.table.cell(row, self.column)
    }

    /// Whether `row` has a curse, among words made for complaints.
    pub(crate) fn has_curse(&self, row: usize) -> bool {
        self.ids(row).contains(&CURSE)
    }

    /// Equal for phrases that differ only in their spaces, as ما يرد and مايرد do.
    pub(crate) fn twin_key(&self, phrase: &[u32]) -> String {
        let word = |&id: &u32| twins::key(self.spellings.words().get(id as usize));
        twins::key(&String::from_iter(phrase.iter().map(word)))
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

    /// The content words, or pairs of two different ones, that `rows` contain and
    /// `keep` accepts. They come in the order of their ids.
    pub(crate) fn count(
        &self,
        rows: &[Sided],
        pairs: bool,
        keep: &(impl Fn(&TermCount) -> bool + Sync),
    ) -> Vec<TermCount> {
        let words: usize = rows
            .iter()
            .map(|&(row, _)| self.ids(row as usize).len())
            .sum();
        let passes = words.div_ceil(WORDS_A_PASS).next_power_of_two() as u32;
        let in_pass =
            |pass| self.count_some(rows, pairs, keep, |first| first & (passes - 1) == pass);
        let mut counts = Vec::from_iter((0..passes).flat_map(in_pass));
        counts.sort_unstable_by_key(|count| count.key);
        counts
    }

    /// The same, of the terms whose first word is `wanted`.
    fn count_some(
        &self,
        rows: &[Sided],
        pairs: bool,
        keep: &(impl Fn(&TermCount) -> bool + Sync),
        wanted: impl Fn(u32) -> bool + Sync,
    ) -> Vec<TermCount> {
        // A term and a side make one number, so that one sort does all the counting.
        let gather = |rows: &[Sided]| {
            let (mut keys, mut own) = (Vec::new(), Vec::new());
            for &(row, side) in rows {
                let ids = self.ids(row as usize);
                for term in ids
                    .windows(1 + usize::from(pairs))
                    .filter(|term| wanted(term[0]))
                {
                    let (first, second) = (term[0], term.get(1).copied().unwrap_or(GAP));
                    if self.is_content(first)
                        && self.can_end_term(term[term.len() - 1])
                        && first != second
                    {
                        own.push(u64::from(first) << 33 | u64::from(second) << 2 | side as u64);
                    }
                }
                own.sort_unstable();
                own.dedup();
                keys.append(&mut own);
            }
            keys
        };
        let mut keys = Vec::new();
        // A few rows at a time, so that the keys are never held twice.
        for rows in rows.chunks(65_536) {
            keys.par_extend(rows.par_chunks(2_048).flat_map_iter(gather));
        }
        keys.par_sort_unstable();
        let term = |same: &[u64]| {
            let mut rows = [0; 3];
            same.iter().for_each(|key| rows[(key & 3) as usize] += 1);
            TermCount {
                key: [
                    (same[0] >> 33) as u32,
                    (same[0] >> 2) as u32 & (u32::MAX >> 1),
                ],
                rows,
            }
        };
        let runs = keys.chunk_by(|a, b| a >> 2 == b >> 2);
        runs.map(term).filter(keep).collect()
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
        let mut tokens = Tokens::default();
        let written = |(row, position): (usize, usize)| {
            let (text, mut spans) = (self.text(row), Vec::new());
            walk(self.analyzer, text, &mut tokens, |_, bytes| {
                spans.push(bytes)
            });
            let mut spans = spans[position..position + length].to_vec();
            // The words of one ligature share a span.
            spans.dedup();
            Vec::from_iter(spans.into_iter().map(|bytes| &text[bytes])).join(" ")
        };
        let mut spellings: Vec<String> = occurrences.take(SPELLING_SAMPLE).map(written).collect();
        spellings.sort_unstable();
        let votes = spellings.chunk_by(|a, b| a == b);
        let best = votes.min_by_key(|same| (Reverse(same.len()), same[0].len()));
        best.map_or_else(String::new, |same| same[0].clone())
    }
}

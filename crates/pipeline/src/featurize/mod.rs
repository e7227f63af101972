//! A text and its row to one sparse row of features.

mod analysis;
mod extra;
mod readable;
mod store;
mod vectors;

use std::cell::Cell;
use std::sync::Arc;

pub(crate) use analysis::{Analyses, Analysis, Tokenised, distinct};
use arabic_text::{Analyzer, AnalyzerConfig, ClauseRole, TokenKind, Tokens};
pub(crate) use extra::{FittedExtra, StoredExtra};
use mashair_features::{Scratch, SparseRows, Vectorizer};
pub(crate) use readable::Readable;
pub(crate) use store::{StoredReader, WithTokens};
pub(crate) use vectors::{LoadedVectors, Vectors, respell};

use crate::Result;
use crate::backend::{Answer, Input, Outline, State};
use crate::lexicon::{Lexicon, Reading};

/// Buffers that a thread keeps from text to text.
#[derive(Default)]
pub(crate) struct Workspace {
    pub analysed: Analysed,
    pub scratch: Scratch,
    pub row: SparseRows,
    pub selected: SparseRows,
}

impl Workspace {
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local! {
            // Taken out while in use, since a thread that waits on rayon may start another batch.
            static KEPT: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
        }
        let mut workspace = KEPT.take().unwrap_or_default();
        let result = work(&mut workspace);
        KEPT.set(Some(workspace));
        result
    }
}

/// The steps that learn nothing, shared by the models of all folds.
#[derive(Clone, Debug)]
pub(crate) struct Reader {
    pub config: Arc<AnalyzerConfig>,
    pub analyzer: Arc<Analyzer>,
    pub lexicon: Option<Arc<Lexicon>>,
}

impl Reader {
    pub fn new(config: AnalyzerConfig) -> Result<Self> {
        Ok(Self {
            analyzer: Arc::new(Analyzer::new(&config)?),
            config: Arc::new(config),
            lexicon: None,
        })
    }

    pub fn read(&self, text: &str, out: &mut Analysed) {
        self.analyzer.analyze(text, &mut out.tokens);
        match &self.lexicon {
            Some(lexicon) => lexicon.read(text, &out.tokens, &mut out.reading),
            None => out.reading.clear(),
        }
    }
}

/// A text after the steps that learn nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Analysed {
    pub tokens: Tokens,
    /// Empty unless the model has a lexicon.
    pub reading: Reading,
}

impl Analysed {
    pub fn words(&self) -> impl Iterator<Item = &str> + Clone {
        self.tokens.iter().map(|token| token.text)
    }

    /// The answer with these scores, where `known` says whether training saw anything in the text.
    pub fn answer(&self, scores: Vec<f32>, known: bool) -> Answer {
        let is_usable = (known || !self.reading.is_empty()) && self.says_something();
        Answer {
            state: if is_usable {
                State::Scored
            } else {
                State::NoText
            },
            lexicon: self.reading.signals(),
            outline: self.outline().map(Box::new),
            ..Answer::scores(scores)
        }
    }

    fn outline(&self) -> Option<Outline> {
        let clauses = self.tokens.clauses();
        let of = |role| clauses.iter().filter(move |clause| clause.role == role);
        let spans = |role| Vec::from_iter(of(role).map(|clause| clause.span.clone()));
        let outline = Outline {
            courtesies: spans(ClauseRole::Courtesy),
            conceded: spans(ClauseRole::Conceded),
            asks: of(ClauseRole::Question).next().is_some(),
        };
        let has_parts = !(outline.courtesies.is_empty() && outline.conceded.is_empty());
        let says_more = clauses.iter().any(|clause| !clause.role.is_courtesy());
        (has_parts && says_more).then_some(outline)
    }

    /// Whether there is more than numbers, links, mentions and punctuation.
    fn says_something(&self) -> bool {
        use TokenKind::{Link, Mention, Number, Punctuation};
        let mut kinds = self.tokens.iter().map(|token| token.kind);
        kinds.any(|kind| !matches!(kind, Link | Mention | Number | Punctuation))
    }
}

/// The columns that follow the n-grams.
#[derive(Debug, Default)]
pub(crate) struct DenseFeatures {
    pub vectors: Option<Vectors>,
    pub extra: Vec<FittedExtra>,
}

impl DenseFeatures {
    pub fn width(&self) -> usize {
        let vectors = self.vectors.iter().map(|v| v.table.dimensions());
        vectors
            .chain(self.extra.iter().map(FittedExtra::width))
            .sum()
    }

    /// The names of the other columns that it reads, in order.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.extra.iter().filter_map(FittedExtra::column)
    }

    /// Returns whether any word had a vector.
    pub fn write(&self, input: Input, analysed: &Analysed, out: &mut SparseRows) -> Result<bool> {
        let entries = out.open_row().0.len();
        if let Some(vectors) = &self.vectors {
            let keys = analysed.words().map(|word| respell(word, vectors.aravec));
            out.push_dense(vectors.table.mean(keys));
        }
        let knows_a_word = out.open_row().0.len() > entries;
        let mut cells = (0..).map(|index| input.cell(index));
        for extra in &self.extra {
            extra.write(input.text, analysed, &mut cells, out)?;
        }
        Ok(knows_a_word)
    }
}

/// Fitted features.
#[derive(Debug)]
pub(crate) struct Featurizer {
    pub ngrams: Vectorizer,
    pub dense: DenseFeatures,
    pub readable: Readable,
}

impl Featurizer {
    pub fn new(ngrams: Vectorizer, dense: DenseFeatures, least_known: f32) -> Self {
        Self {
            readable: Readable::new(least_known, &ngrams),
            ngrams,
            dense,
        }
    }

    pub fn width(&self) -> usize {
        self.ngrams.width() + self.dense.width()
    }

    /// Replaces `out` with the text's row, and returns whether training saw anything in the text.
    pub fn write(
        &self,
        input: Input,
        analysed: &Analysed,
        scratch: &mut Scratch,
        out: &mut SparseRows,
    ) -> Result<bool> {
        out.clear();
        self.ngrams.write(analysed.words(), scratch, out);
        let knows_a_term = !out.open_row().0.is_empty();
        let reads_no_words = self.ngrams.blocks().is_empty() && self.dense.vectors.is_none();
        Ok(self.dense.write(input, analysed, out)? || knows_a_term || reads_no_words)
    }
}

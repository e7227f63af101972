//! The work that learns nothing, done once for all recipes and folds.

use std::sync::{Arc, OnceLock};

use arabic_text::{Analyzer, AnalyzerConfig, Tokens};
use mashair_corpus::Corpus;
use mashair_features::{CountedVectorizer, Documents, Ngrams, TermCounts};
use rayon::prelude::*;

use super::{Analysed, LoadedVectors, Reader, Vectors};
use crate::lexicon::{Lexicon, SIGNALS};
use crate::{Note, Recipe, Result};

/// A corpus under the analyzer of each recipe that has one.
pub(crate) struct Analyses(Vec<Analysis>);

/// A corpus under one analyzer.
pub(crate) struct Analysis {
    reader: Reader,
    pub documents: Documents,
    counts: Vec<TermCounts>,
    vectors: Vec<LoadedVectors>,
    lexicons: Vec<LexiconScores>,
}

/// A lexicon, and what it says of each row that a stack has asked about.
struct LexiconScores {
    /// The first recipe that asked for it.
    recipe: Recipe,
    reader: Reader,
    signals: Vec<OnceLock<[f32; SIGNALS]>>,
}

/// What a stack learns from the lexicon; nothing if it does not use one.
#[derive(Clone, Copy)]
pub(crate) struct Signals<'a>(Option<&'a [OnceLock<[f32; SIGNALS]>]>);

impl<'a> Signals<'a> {
    pub fn of(self, row: usize) -> &'a [f32] {
        self.0
            .map_or(&[], |rows| rows[row].get().expect("the row was asked for"))
    }

    pub fn width(self) -> usize {
        self.0.map_or(0, |_| SIGNALS)
    }
}

/// The first of each kind of item.
pub(crate) fn distinct<T>(items: impl Iterator<Item = T>, same: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut kinds = Vec::new();
    for item in items {
        if !kinds.iter().any(|kind| same(kind, &item)) {
            kinds.push(item);
        }
    }
    kinds
}

const PREPARED: &str = "the work of every recipe is prepared before any is fitted";

/// A corpus's tokens under each distinct analyzer of some recipes.
pub(crate) struct Tokenised(Vec<(Reader, Documents)>);

impl Tokenised {
    pub fn new(corpus: &Corpus, recipes: &[Recipe]) -> Result<Self> {
        let configs = recipes
            .iter()
            .filter(|r| r.uses_analyzer())
            .map(|r| &r.analyzer);
        let tokenise = |config: &AnalyzerConfig| {
            let reader = Reader::new(config.clone())?;
            let documents = documents(corpus, &reader.analyzer);
            Ok((reader, documents))
        };
        let configs = distinct(configs, PartialEq::eq).into_par_iter();
        configs.map(tokenise).collect::<Result<_>>().map(Self)
    }
}

fn documents(corpus: &Corpus, analyzer: &Analyzer) -> Documents {
    let share = corpus.len().div_ceil(rayon::current_num_threads()).max(1);
    let tokenise = |start: usize| {
        let (mut documents, mut tokens) = (Documents::default(), Tokens::default());
        for row in start..corpus.len().min(start + share) {
            analyzer.analyze(corpus.text(row), &mut tokens);
            documents.push(tokens.iter().map(|token| token.text));
        }
        documents
    };
    let starts = (0..corpus.len()).into_par_iter().step_by(share);
    starts
        .map(tokenise)
        .reduce(Documents::default, |mut all, next| {
            all.append(next);
            all
        })
}

impl Analyses {
    pub fn new(corpus: &Corpus, recipes: &[Recipe], tokenised: Tokenised) -> Result<Self> {
        let analyse = |(reader, documents): (Reader, Documents)| {
            let is_user = |r: &&Recipe| r.uses_analyzer() && r.analyzer == *reader.config;
            let users = Vec::from_iter(recipes.iter().filter(is_user));
            Analysis::new(corpus, &users, reader, documents)
        };
        let analyses = tokenised.0.into_par_iter().map(analyse);
        analyses.collect::<Result<_>>().map(Self)
    }

    pub fn of(&self, recipe: &Recipe) -> &Analysis {
        let found = self.0.iter().find(|a| *a.reader.config == recipe.analyzer);
        found.expect(PREPARED)
    }

    /// For the held-out rows in `scored`, which are the only ones that a stack learns from.
    pub fn stack_signals(
        &self,
        recipe: &Recipe,
        corpus: &Corpus,
        scored: &[(usize, Vec<f32>)],
    ) -> Signals<'_> {
        let stack = recipe.stack.as_ref().filter(|stack| stack.lexicon);
        let lexicon = stack.and_then(|_| self.of(recipe).lexicon(recipe));
        if let Some(LexiconScores {
            reader, signals, ..
        }) = lexicon
        {
            scored
                .par_iter()
                .for_each_init(Analysed::default, |analysed, &(row, _)| {
                    signals[row].get_or_init(|| {
                        reader.read(corpus.text(row), analysed);
                        analysed.reading.signals()
                    });
                });
        }
        Signals(lexicon.map(|lexicon| &lexicon.signals[..]))
    }

    /// What the user should know of the preparation.
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let analyses = self.0.iter();
        analyses.flat_map(|a| a.vectors.iter().map(|v| v.describe(&a.documents)))
    }
}

impl Analysis {
    /// For recipes that share an analyzer.
    fn new(
        corpus: &Corpus,
        recipes: &[&Recipe],
        reader: Reader,
        documents: Documents,
    ) -> Result<Self> {
        let blocks = recipes.iter().flat_map(|recipe| &recipe.features.ngrams);
        let blocks: Vec<&Ngrams> = distinct(blocks, |a, b| a.finds_same_terms(b));
        let counts = blocks
            .par_iter()
            .map(|block| TermCounts::new(block, &documents));
        let files = recipes.iter().filter_map(|r| r.features.vectors.as_ref());
        let load = |file| LoadedVectors::read(file, &reader.analyzer, &documents);
        let lexicons = distinct(recipes.iter().filter(|r| r.uses_lexicon()), |a, b| {
            a.shares_lexicon_with(b)
        });
        let score = |recipe: &&Recipe| LexiconScores::new(recipe, &reader, corpus);
        let lexicons = lexicons.into_iter().map(score);
        let (counts, lexicons) = rayon::join(
            || counts.collect::<Result<_, _>>(),
            || lexicons.collect::<Result<_>>(),
        );
        Ok(Self {
            vectors: distinct(files, PartialEq::eq)
                .into_iter()
                .map(load)
                .collect::<Result<_>>()?,
            counts: counts?,
            lexicons: lexicons?,
            documents,
            reader,
        })
    }

    fn lexicon(&self, recipe: &Recipe) -> Option<&LexiconScores> {
        let mut lexicons = self.lexicons.iter();
        lexicons.find(|lexicon| recipe.uses_lexicon() && lexicon.recipe.shares_lexicon_with(recipe))
    }

    pub fn reader(&self, recipe: &Recipe) -> &Reader {
        self.lexicon(recipe)
            .map_or(&self.reader, |lexicon| &lexicon.reader)
    }

    pub fn fit_ngrams(&self, recipe: &Recipe, rows: &[usize]) -> Result<CountedVectorizer<'_>> {
        let blocks = recipe.features.ngrams.iter().map(|block| {
            (
                block,
                self.counts
                    .iter()
                    .find(|c| c.serves(block))
                    .expect(PREPARED),
            )
        });
        Ok(CountedVectorizer::fit(blocks, rows)?)
    }

    pub fn vectors_for(&self, recipe: &Recipe, rows: &[usize]) -> Option<Vectors> {
        let file = recipe.features.vectors.as_ref()?;
        let loaded = self.vectors.iter().find(|loaded| loaded.file == *file)?;
        Some(loaded.for_rows(&self.documents, rows))
    }
}

impl LexiconScores {
    fn new(recipe: &Recipe, reader: &Reader, corpus: &Corpus) -> Result<Self> {
        let source = Lexicon::source_of(recipe.lexicon.as_deref(), &recipe.add_lexicon)?;
        let lexicon = Lexicon::new(source, &reader.analyzer)?;
        let reader = Reader {
            lexicon: Some(Arc::new(lexicon)),
            ..reader.clone()
        };
        Ok(Self {
            signals: vec![OnceLock::new(); corpus.len()],
            recipe: recipe.clone(),
            reader,
        })
    }
}

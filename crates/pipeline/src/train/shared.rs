//! The work that learns nothing, done once for all recipes and folds.

use std::path::PathBuf;
use std::sync::Arc;

use arabic_text::Tokens;
use mashair_corpus::Corpus;
use mashair_features::{CountedVectorizer, Documents, Ngrams, TermCounts};
use rayon::prelude::*;

use crate::classifier::Parts;
use crate::error::in_file;
use crate::featurize::{Analysed, Input, LoadedVectors, Reader, Vectors};
use crate::lexicon::{Lexicon, SIGNALS};
use crate::{Recipe, Result};

pub(crate) struct Shared<'a> {
    pub corpus: &'a Corpus,
    pub fingerprints: Vec<u64>,
    analyses: Vec<Analysis>,
    pub prior: Option<PriorScores>,
}

/// What the built-in model says of every row.
pub(crate) struct PriorScores {
    pub model: Arc<Parts>,
    /// Rows by its classes.
    pub evidence: Vec<f32>,
}

/// A corpus under one analyzer.
pub(crate) struct Analysis {
    reader: Reader,
    pub documents: Documents,
    counts: Vec<TermCounts>,
    vectors: Vec<LoadedVectors>,
    lexicons: Vec<LexiconScores>,
}

/// A lexicon, and what it says of every row.
pub(crate) struct LexiconScores {
    file: Option<PathBuf>,
    reader: Reader,
    pub signals: Vec<[f32; SIGNALS]>,
}

/// The first of each kind of item.
pub(super) fn distinct<T>(items: impl Iterator<Item = T>, same: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut kinds = Vec::new();
    for item in items {
        if !kinds.iter().any(|kind| same(kind, &item)) {
            kinds.push(item);
        }
    }
    kinds
}

const PREPARED: &str = "the work of every recipe is prepared before any is fitted";

impl<'a> Shared<'a> {
    /// Checks the recipes, and prepares for them and for everything that they search over.
    pub fn new(corpus: &'a Corpus, recipes: &[Recipe]) -> Result<Self> {
        let recipes = recipes.iter().map(Recipe::candidates);
        let recipes = recipes.collect::<Result<Vec<_>>>()?.concat();
        recipes.iter().try_for_each(Recipe::validate)?;
        let analyse = |first: &Recipe| {
            let users: Vec<_> = recipes
                .iter()
                .filter(|r| r.analyzer == first.analyzer)
                .collect();
            Analysis::new(corpus, &users)
        };
        let firsts = distinct(recipes.iter(), |a, b| a.analyzer == b.analyzer);
        let wants_prior = recipes.iter().any(Recipe::uses_builtin);
        let (analyses, (fingerprints, prior)) = rayon::join(
            || firsts.into_par_iter().map(analyse).collect::<Result<_>>(),
            || {
                let prior = super::builtin().filter(|_| wants_prior);
                let prior = prior.map(|model| PriorScores::new(model(), corpus));
                (corpus.fingerprints(), prior.transpose())
            },
        );
        Ok(Self {
            corpus,
            fingerprints,
            analyses: analyses?,
            prior: prior?,
        })
    }

    pub fn analysis(&self, recipe: &Recipe) -> &Analysis {
        let mut analyses = self.analyses.iter();
        analyses
            .find(|a| *a.reader.config == recipe.analyzer)
            .expect(PREPARED)
    }

    /// What the user should know of the preparation.
    pub fn notes(&self) -> Vec<String> {
        let describe = |a: &Analysis| {
            a.vectors
                .iter()
                .map(|v| v.describe(&a.documents))
                .collect::<Vec<_>>()
        };
        self.analyses.iter().flat_map(describe).collect()
    }
}

impl PriorScores {
    fn new(model: Arc<Parts>, corpus: &Corpus) -> Result<Self> {
        let inputs: Vec<Input> = corpus.texts().map(Input::text).collect();
        let batches = inputs
            .par_chunks(256)
            .map(|batch| Ok(model.as_evidence(batch)?.values));
        let evidence = batches.collect::<Result<Vec<_>>>()?.concat();
        Ok(Self { model, evidence })
    }
}

impl Analysis {
    /// For recipes that share an analyzer.
    fn new(corpus: &Corpus, recipes: &[&Recipe]) -> Result<Self> {
        let reader = Reader::new(recipes[0].analyzer.clone())?;
        let share = corpus.len().div_ceil(rayon::current_num_threads()).max(1);
        let tokenise = |start: usize| {
            let (mut documents, mut tokens) = (Documents::default(), Tokens::default());
            for row in start..corpus.len().min(start + share) {
                reader.analyzer.analyze(corpus.text(row), &mut tokens);
                documents.push(tokens.iter().map(|token| token.text));
            }
            documents
        };
        let starts = (0..corpus.len()).into_par_iter().step_by(share);
        let documents = starts
            .map(tokenise)
            .reduce(Documents::default, |mut all, next| {
                all.append(next);
                all
            });

        let blocks = recipes.iter().flat_map(|recipe| &recipe.features.ngrams);
        let blocks: Vec<&Ngrams> = distinct(blocks, |a, b| a.finds_same_terms(b));
        let counts = blocks
            .par_iter()
            .map(|block| TermCounts::new(block, &documents));
        let files = recipes.iter().filter_map(|r| r.features.vectors.as_ref());
        let load = |file| LoadedVectors::read(file, &reader.analyzer, &documents);
        let lexicons = recipes
            .iter()
            .filter(|r| r.uses_lexicon())
            .map(|r| &r.lexicon);
        let score = |file: &Option<PathBuf>| LexiconScores::new(file.clone(), &reader, corpus);
        let lexicons = distinct(lexicons, PartialEq::eq).into_iter().map(score);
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

    pub fn lexicon(&self, recipe: &Recipe) -> Option<&LexiconScores> {
        let mut lexicons = self.lexicons.iter().filter(|_| recipe.uses_lexicon());
        lexicons.find(|lexicon| lexicon.file == recipe.lexicon)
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
    fn new(file: Option<PathBuf>, reader: &Reader, corpus: &Corpus) -> Result<Self> {
        let compile = |source| Lexicon::new(source, &reader.analyzer);
        let lexicon = match &file {
            Some(path) => in_file(path, || compile(std::fs::read_to_string(path)?))?,
            None => compile(Lexicon::built_in_source())?,
        };
        let reader = Reader {
            lexicon: Some(Arc::new(lexicon)),
            ..reader.clone()
        };
        let signals =
            (0..corpus.len())
                .into_par_iter()
                .map_init(Analysed::default, |analysed, row| {
                    reader.read(corpus.text(row), analysed);
                    analysed.reading.signals()
                });
        Ok(Self {
            signals: signals.collect(),
            file,
            reader,
        })
    }
}

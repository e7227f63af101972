use std::borrow::Cow;
use std::fs::File;

use arabic_text::{Analyzer, Tokens};
use mashair_core::Interner;
use mashair_features::{Documents, WordVectors, aravec_spelling};

use crate::error::in_file;
use crate::{Note, Result, VectorFile};

/// The word vectors that a model keeps.
#[derive(Debug)]
pub(crate) struct Vectors {
    pub table: WordVectors,
    pub aravec: bool,
}

/// The key under which a token's vector is filed.
pub(crate) fn respell(token: &str, aravec: bool) -> Cow<'_, str> {
    if aravec {
        aravec_spelling(token).into()
    } else {
        token.into()
    }
}

/// The part of a file that any fold of a corpus may need.
#[derive(Debug)]
pub(crate) struct LoadedVectors {
    pub file: VectorFile,
    table: WordVectors,
    /// The keys from the top of the file, which every model keeps.
    top: Interner,
}

impl LoadedVectors {
    /// Files each word under its token, so that it is spelled as the texts are.
    pub fn read(file: &VectorFile, analyzer: &Analyzer, documents: &Documents) -> Result<Self> {
        let mut wanted = Interner::default();
        for token in documents.interner().words().iter() {
            wanted.intern(&respell(token, file.aravec));
        }
        let (mut top, mut tokens) = (Interner::default(), Tokens::default());
        let keep = |word: &str, place: usize| {
            analyzer.analyze(word, &mut tokens);
            let token = tokens
                .get(0)
                .filter(|token| tokens.len() == 1 && token.span == (0..word.len()))?;
            let key = respell(token.text, file.aravec);
            if place < file.top_words {
                top.intern(&key);
            } else {
                wanted.id(&key)?;
            }
            Some(key.into_owned())
        };
        let read = || Ok(WordVectors::read_where(File::open(&file.path)?, keep)?);
        Ok(Self {
            table: in_file(&file.path, read)?,
            file: file.clone(),
            top,
        })
    }

    /// The vectors for a model trained on `rows`: other rows must not decide which are kept.
    pub fn for_rows(&self, documents: &Documents, rows: &[usize]) -> Vectors {
        let (lexis, aravec) = (self.table.interner(), self.file.aravec);
        let words = lexis.words().iter();
        let mut kept: Vec<bool> = words.map(|word| self.top.id(word).is_some()).collect();
        let tokens = rows.iter().flat_map(|&row| documents.tokens(row));
        for id in tokens.filter_map(|token| lexis.id(&respell(token, aravec))) {
            kept[id as usize] = true;
        }
        let table = self.table.filter(|id| kept[id]);
        Vectors { table, aravec }
    }

    /// The coverage, as a note for the user.
    pub fn describe(&self, documents: &Documents) -> Note {
        let key = |token: &str| respell(token, self.file.aravec).into_owned();
        let coverage = self.table.coverage(documents, key);
        Note::VectorCoverage {
            tokens: coverage.tokens,
            words: coverage.words,
            damaged_words: self.table.damaged_words(),
        }
    }
}

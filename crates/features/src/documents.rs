use crate::strings::{Lexis, span};

/// Tokenised texts, with each distinct token stored once.
#[derive(Clone, Debug, Default)]
pub struct Documents {
    lexis: Lexis,
    tokens: Vec<u32>,
    ends: Vec<usize>,
}

impl Documents {
    /// Adds one text's tokens.
    pub fn push<'a>(&mut self, tokens: impl IntoIterator<Item = &'a str>) {
        let ids = tokens.into_iter().map(|token| self.lexis.intern(token));
        self.tokens.extend(ids);
        self.ends.push(self.tokens.len());
    }

    /// Adds the texts of `other`, which lets threads tokenise apart.
    pub fn append(&mut self, other: Self) {
        if self.is_empty() {
            *self = other;
            return;
        }
        let words = other.lexis.words().iter();
        let renumbered: Vec<u32> = words.map(|word| self.lexis.intern(word)).collect();
        let start = self.tokens.len();
        self.tokens
            .extend(other.tokens.iter().map(|&id| renumbered[id as usize]));
        self.ends.extend(other.ends.iter().map(|end| start + end));
    }

    /// How many texts there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The tokens of one text; none for a row past the end.
    pub fn tokens(&self, row: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        let words = self.lexis.words();
        self.ids(row).iter().map(|&id| words.at(id as usize))
    }

    /// The distinct tokens.
    pub fn lexis(&self) -> &Lexis {
        &self.lexis
    }

    pub(crate) fn ids(&self, row: usize) -> &[u32] {
        if row < self.len() {
            &self.tokens[span(&self.ends, row)]
        } else {
            &[]
        }
    }
}

impl<'a, T: IntoIterator<Item = &'a str>> FromIterator<T> for Documents {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let mut documents = Self::default();
        texts.into_iter().for_each(|text| documents.push(text));
        documents
    }
}

use std::sync::Arc;

use mashair_core::Interner;

use crate::bags::Bags;

/// Tokenised texts, with each distinct token stored once.
///
/// A text is any list of strings: `&str`s, a `Vec<String>`, or `arabic-text`'s `Tokens`.
///
/// ```
/// let texts = vec![vec!["نت".to_string(), "بطيء".to_string()]];
/// let documents: mashair_features::Documents = texts.into_iter().collect();
/// assert!(documents.tokens(0).eq(["نت", "بطيء"]));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Documents {
    interner: Interner,
    /// Each text's tokens, by number. Counts of a large corpus share them.
    pub(crate) texts: Arc<Bags>,
}

impl Documents {
    /// Adds one text's tokens.
    pub fn push(&mut self, tokens: impl IntoIterator<Item: AsRef<str>>) {
        let ids = tokens
            .into_iter()
            .map(|token| self.interner.intern(token.as_ref()));
        Arc::make_mut(&mut self.texts).push(ids);
    }

    /// Adds the texts of `other`, which lets threads tokenise apart.
    pub fn append(&mut self, other: Self) {
        if self.is_empty() {
            *self = other;
            return;
        }
        let words = other.interner.words().iter();
        let renumbered: Vec<u32> = words.map(|word| self.interner.intern(word)).collect();
        let texts = Arc::make_mut(&mut self.texts);
        for ids in other.texts.iter() {
            texts.push(ids.iter().map(|&id| renumbered[id as usize]));
        }
    }

    /// How many texts there are.
    pub fn len(&self) -> usize {
        self.texts.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The tokens of one text; none for a row past the end.
    pub fn tokens(&self, row: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        let words = self.interner.words();
        self.ids(row).iter().map(|&id| words.get(id as usize))
    }

    /// The distinct tokens.
    #[doc(hidden)]
    pub fn interner(&self) -> &Interner {
        &self.interner
    }

    pub(crate) fn ids(&self, row: usize) -> &[u32] {
        self.texts.get(row)
    }
}

impl<T: IntoIterator<Item: AsRef<str>>> FromIterator<T> for Documents {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let mut documents = Self::default();
        texts.into_iter().for_each(|text| documents.push(text));
        documents
    }
}

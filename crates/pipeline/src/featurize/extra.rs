use arabic_text::Prayers;
use mashair_corpus::Corpus;
use mashair_features::{ColumnEncoder, SparseRows};
use serde::{Deserialize, Serialize};

use super::Analysed;
use crate::lexicon::SIGNALS;
use crate::{Error, Extra, Result};

/// The length, in characters, whose feature is 1.
const LONGEST_TWEET: f32 = 280.0;

/// An extra feature as a model file holds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum StoredExtra {
    Length,
    Prayer {
        phrases: Vec<String>,
    },
    Lexicon,
    Column {
        name: String,
        encoder: ColumnEncoder,
    },
}

#[derive(Debug)]
pub(crate) struct FittedExtra {
    pub stored: StoredExtra,
    prayers: Option<Prayers>,
}

impl From<StoredExtra> for FittedExtra {
    fn from(stored: StoredExtra) -> Self {
        let prayers = match &stored {
            StoredExtra::Prayer { phrases } => Some(Prayers::new(phrases)),
            _ => None,
        };
        Self { stored, prayers }
    }
}

fn in_column(name: &str) -> impl FnOnce(mashair_features::Error) -> Error {
    |cause| Error::Column {
        column: name.to_owned(),
        cause,
    }
}

impl FittedExtra {
    pub fn fit(extra: &Extra, corpus: &Corpus, rows: &[usize]) -> Result<Self> {
        Ok(Self::from(match extra {
            Extra::Length => StoredExtra::Length,
            Extra::Lexicon => StoredExtra::Lexicon,
            Extra::Prayer => StoredExtra::Prayer {
                phrases: Prayers::builtin_phrases(),
            },
            Extra::Column(name) => {
                let table = corpus.table();
                let column = table.column(name)?;
                if table.label_column().ok() == Some(column) {
                    return Err(Error::recipe(
                        "features.extra",
                        format!("{name:?} is the label itself"),
                    ));
                }
                let cells = rows.iter().map(|&row| table.cell(row, column));
                StoredExtra::Column {
                    name: name.clone(),
                    encoder: ColumnEncoder::fit(cells).map_err(in_column(name))?,
                }
            }
        }))
    }

    pub fn width(&self) -> usize {
        match &self.stored {
            StoredExtra::Length | StoredExtra::Prayer { .. } => 1,
            StoredExtra::Lexicon => SIGNALS,
            StoredExtra::Column { encoder, .. } => encoder.width(),
        }
    }

    pub fn column(&self) -> Option<&str> {
        match &self.stored {
            StoredExtra::Column { name, .. } => Some(name),
            _ => None,
        }
    }

    pub fn write<'a>(
        &self,
        text: &str,
        analysed: &Analysed,
        cells: &mut impl Iterator<Item = &'a str>,
        out: &mut SparseRows,
    ) -> Result<()> {
        match &self.stored {
            StoredExtra::Length => {
                let length = text.trim().chars().count() as f32;
                out.push_dense([length.ln_1p() / LONGEST_TWEET.ln_1p()]);
            }
            StoredExtra::Prayer { .. } => {
                out.push_dense(self.prayers.iter().map(|p| f32::from(p.occurs_in(text))));
            }
            StoredExtra::Lexicon => out.push_dense(analysed.reading.signals()),
            StoredExtra::Column { name, encoder } => {
                let cell = cells.next().unwrap_or_default();
                encoder.write(cell, out).map_err(in_column(name))?;
            }
        }
        Ok(())
    }
}

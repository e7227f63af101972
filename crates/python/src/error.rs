//! The libraries' errors as Python's exceptions, with their remedies as keywords.

use std::fmt::Display;
use std::io;

use mashair::corpus::{Error as RowsError, Note};
use mashair::llm::Error as ChatError;
use mashair::workflow::{Error as JobError, likely_mapping};
use mashair::{Classifier, Error as ModelError};
use pyo3::prelude::*;

pyo3::import_exception!(mashair._results, Error);

pub type Result<T> = std::result::Result<T, Failure>;

/// An exception that any of the libraries' errors turns into, on any thread.
pub struct Failure(PyErr);

pub fn invalid(problem: impl Display) -> PyErr {
    Error::new_err(problem.to_string())
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

/// What an error calls for besides its message.
enum Advice {
    None,
    Remedy(String),
    /// The `OSError` of this kind.
    System(io::ErrorKind),
}

macro_rules! failures {
    ($($source:ty => $advice:expr),* $(,)?) => {$(
        impl From<$source> for Failure {
            fn from(error: $source) -> Self {
                Self(match $advice(&error) {
                    Advice::None => invalid(error),
                    Advice::Remedy(remedy) => invalid(format_args!("{error}\n{remedy}")),
                    Advice::System(kind) => io::Error::new(kind, error.to_string()).into(),
                })
            }
        }
    )*};
}

failures! {
    JobError => for_job,
    ModelError => for_model,
    RowsError => for_rows,
    mashair::text::Error => no_advice,
    serde_json::Error => no_advice,
}

fn no_advice(_: &impl Display) -> Advice {
    Advice::None
}

fn for_job(error: &JobError) -> Advice {
    let remedy = match error {
        JobError::Io(cause) => return Advice::System(cause.kind()),
        JobError::Corpus(cause) => return for_rows(cause),
        JobError::Model(cause) => return for_model(cause),
        JobError::AmbiguousDate { .. } => {
            "Give `date_order=\"day-first\"` or `date_order=\"month-first\"`"
        }
        JobError::NoRaters { .. } => "Name them with `raters=[...]`",
        JobError::RatersWithCopies => "Leave out `raters`",
        JobError::NotTheTeachersLabels { .. } | JobError::ModelWithoutPolarities { .. } => {
            "`map_labels={old: new}` renames labels"
        }
        _ => return Advice::None,
    };
    Advice::Remedy(remedy.into())
}

fn for_model(error: &ModelError) -> Advice {
    let remedy = match error {
        ModelError::Io(cause) => return Advice::System(cause.kind()),
        ModelError::File { cause, .. } => return for_model(cause),
        ModelError::Shared(cause) => return for_model(cause),
        ModelError::Corpus(cause) => return for_rows(cause),
        ModelError::Chat(cause) => return for_chat(cause),
        ModelError::NotPolarities { labels, .. } => {
            return Advice::Remedy(format!(
                "Say what they mean, as in `map_labels={}`. That is a guess, so check it against the texts",
                serde_json::json!(likely_mapping(labels, &Classifier::builtin()))
            ));
        }
        ModelError::MissingColumn(_) => "Give `predict_batch` the whole data frame",
        _ => return Advice::None,
    };
    Advice::Remedy(remedy.into())
}

fn for_chat(error: &ChatError) -> Advice {
    Advice::Remedy(match error {
        ChatError::NoAddress => {
            "Give `llm_url` or set OPENAI_BASE_URL, as in http://localhost:11434/v1".into()
        }
        ChatError::OverBudget { .. } => {
            "Load it with a larger `budget`, or have it `teach` a fast model".into()
        }
        ChatError::Unauthorized { .. } => "Set OPENAI_API_KEY".into(),
        ChatError::Cache { .. } => {
            "Set MASHAIR_CACHE to another folder, or give `cache=False`".into()
        }
        _ => return Advice::None,
    })
}

fn for_rows(error: &RowsError) -> Advice {
    Advice::Remedy(match error {
        RowsError::Io { cause, .. } => return Advice::System(cause.kind()),
        RowsError::NotFound { .. } => return Advice::System(io::ErrorKind::NotFound),
        RowsError::NotUtf8 {
            is_mixed: false, ..
        } => "For Arabic saved on Windows, give `encoding=\"windows-1256\"`".into(),
        RowsError::NotText { .. } => "For UTF-16, give `encoding=\"utf-16le\"`".into(),
        RowsError::AmbiguousQuote { .. } => {
            "Give `quotes=\"literal\"` if they are rows, or `quotes=\"strict\"` if they are one text"
                .into()
        }
        RowsError::NoColumn { role, .. } | RowsError::AmbiguousColumn { role, .. } => {
            format!("Choose with `{role}_column`")
        }
        RowsError::NotInstalled { name, .. } => format!(
            "Run `mashair datasets fetch {name}`, or set MASHAIR_DATA to the folder that has it"
        ),
        _ => return Advice::None,
    })
}

/// A note of reading, with the keyword that overrules it.
pub fn sentence(note: &Note) -> String {
    fn remedy(note: &Note) -> &'static str {
        match note {
            Note::InFile(_, note) => remedy(note),
            Note::Sheet(..) => "; `sheet` chooses another",
            Note::Header(_) => "; if it is data, give `header=False`",
            Note::DoubtfulQuotes(_) => "; if they are, give `quotes=\"literal\"`",
            Note::OtherLabels(_) => "; `map_labels={old: new}` renames labels",
            _ => "",
        }
    }
    format!("{note}{}", remedy(note))
}

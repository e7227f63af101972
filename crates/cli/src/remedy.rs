//! What to type about an error or a note of reading. The libraries know no options.

use mashair::Classifier;
use mashair::corpus::{Error, Note};
use mashair::workflow::{Error as Job, Note as JobNote, likely_mapping};

/// The error of reading or writing rows that `error` is or wraps.
pub fn rows_error(error: &anyhow::Error) -> Option<&Error> {
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(mashair::Error::Corpus(error)), _)
        | (_, Some(Job::Corpus(error) | Job::Model(mashair::Error::Corpus(error)))) => Some(error),
        _ => error.downcast_ref(),
    }
}

pub fn for_error(error: &Error) -> Option<String> {
    Some(match error {
        Error::NotFound { .. } => "`mashair datasets list` shows the data sets".into(),
        Error::NotUtf8 {
            is_mixed: false, ..
        } => "For Arabic saved on Windows, give `--encoding windows-1256`".into(),
        Error::NotText { .. } => "For UTF-16, give `--encoding utf-16le`".into(),
        Error::AmbiguousQuote { .. } => {
            "Give `--quotes literal` if they are rows, or `--quotes strict` if they are one text"
                .into()
        }
        Error::NoColumn { role, .. } | Error::AmbiguousColumn { role, .. } => {
            format!("Choose with `--{role}-column`")
        }
        Error::UnknownLabel { .. } => "`--map-label OLD=NEW` renames a label".into(),
        Error::NotInstalled { name, .. } => format!(
            "Run `mashair datasets fetch {name}`, or set MASHAIR_DATA to the folder that has it"
        ),
        _ => return None,
    })
}

pub fn for_model(error: &mashair::Error) -> Option<String> {
    let mashair::Error::NotPolarities { labels, .. } = error else {
        return None;
    };
    let rules = likely_mapping(labels, &Classifier::builtin()).to_string();
    Some(format!(
        "Say what they mean, as in --map-label '{}'\nThat is a guess, so check it against the \
         texts. A rule with nothing after = leaves its rows out",
        rules.replace('\'', r"'\''")
    ))
}

pub fn for_note(note: &Note) -> Option<&'static str> {
    Some(match note {
        Note::InFile(_, note) => return for_note(note),
        Note::Sheet(..) => "`--sheet` chooses another",
        Note::Header(_) => "if it is data, give `--no-header`",
        Note::DoubtfulQuotes(_) => "if they are, give `--quotes literal`",
        Note::OtherLabels(_) => "`--map-label OLD=NEW` renames a label",
        _ => return None,
    })
}

pub fn for_job(error: &Job) -> Option<String> {
    Some(match error {
        Job::Model(error) => return for_model(error),
        Job::NoColumnOf { what, .. } => {
            format!("Choose with `--{}-column`", what.replace(' ', "-"))
        }
        Job::AmbiguousDate { .. } => {
            "Give `--date-order day-first` or `--date-order month-first`".into()
        }
        Job::NotTheTeachersLabels { .. } => {
            "Rename them with `--map-label OLD=NEW`, or name the labels to teach with `--labels`"
                .into()
        }
        Job::NoRaters { .. } => "Name them with `--raters A,B,C`".into(),
        Job::RatersWithCopies => "Leave out `--raters`".into(),
        Job::ModelWithoutPolarities { .. } => {
            "Say what they mean with `--map-label 'OLD=positive;OLD=negative'`".into()
        }
        _ => return None,
    })
}

pub fn for_job_note(note: &JobNote) -> Option<&'static str> {
    Some(match note {
        JobNote::OtherRating { .. } => "`--map-label OLD=NEW` renames a label",
        JobNote::Unlabelled { .. } => {
            "with `--model builtin` they are predicted, and the labelled rows correct the model"
        }
        JobNote::LabelMore { .. } => "give them with `--labelled FILE`",
        JobNote::SampleUnusable { .. } => "`--map-label` says what its labels mean",
        _ => return None,
    })
}

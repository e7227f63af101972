//! What a backend says of one text.

use std::ops::Range;
use std::sync::Arc;

use crate::Error;
use crate::lexicon::SIGNALS;

/// The score that a bare label counts for in a stack, against 0 for the others.
const BARE_SCORE: f32 = 2.0;

/// What a backend says of one text.
#[derive(Clone, Debug)]
pub struct Answer {
    /// By class. Once complete, an answer has them in every state.
    pub(crate) scores: Vec<f32>,
    pub(crate) state: State,
    /// What the lexicon says, if the backend read one along with the text.
    pub(crate) lexicon: [f32; SIGNALS],
    pub(crate) shares: Option<Box<Shares>>,
    pub(crate) outline: Option<Box<Outline>>,
}

#[derive(Clone, Debug)]
pub(crate) enum State {
    Scored,
    Bare(usize),
    NoText,
    Unreadable,
    Unanswered,
    Failed(Arc<Error>),
}

/// The clauses of a text that do not count like the rest.
#[derive(Clone, Debug)]
pub(crate) struct Outline {
    pub courtesies: Vec<Range<usize>>,
    pub conceded: Vec<Range<usize>>,
    /// Whether some clause is a question.
    pub asks: bool,
}

/// Words' exact parts in an answer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shares {
    pub spans: Vec<Range<usize>>,
    /// Words by classes.
    pub scores: Vec<f32>,
    /// By word, or empty.
    pub lexicon: Vec<[f32; SIGNALS]>,
}

impl Answer {
    fn without_scores(state: State) -> Self {
        Self {
            state,
            ..Self::scores(Vec::new())
        }
    }

    /// A score for each class, in the order of the model's labels.
    pub fn scores(scores: Vec<f32>) -> Self {
        Self {
            scores,
            state: State::Scored,
            lexicon: [0.0; SIGNALS],
            shares: None,
            outline: None,
        }
    }

    /// A class alone, by its place among the model's labels. Its prediction has no confidence.
    pub fn label(class: usize) -> Self {
        Self::without_scores(State::Bare(class))
    }

    /// The text holds nothing to judge.
    pub fn no_text() -> Self {
        Self::without_scores(State::NoText)
    }

    /// The text is in a language or an encoding that the model cannot read.
    pub fn unreadable() -> Self {
        Self::without_scores(State::Unreadable)
    }

    /// The model works, but gave no valid answer for this text.
    pub fn unanswered() -> Self {
        Self::without_scores(State::Unanswered)
    }

    /// This text could not be answered, though others of its batch may have been.
    pub fn failed(cause: Error) -> Self {
        Self::without_scores(State::Failed(Arc::new(cause)))
    }

    /// Adds each word's bytes in the text and its exact part in the scores, as words by classes.
    /// Without them, an explanation removes one word at a time and asks again.
    #[must_use]
    pub fn with_shares(mut self, spans: Vec<Range<usize>>, scores: Vec<f32>) -> Self {
        self.shares = Some(Box::new(Shares {
            spans,
            scores,
            lexicon: Vec::new(),
        }));
        self
    }

    /// Gives it a score for each class, or fails it if it does not fit the model and the text.
    pub(super) fn complete(&mut self, classes: usize, text: &str) {
        let misfit = match self.state {
            State::Bare(class) if class >= classes => Some("a label that the model does not have"),
            State::Scored if self.scores.len() != classes => {
                Some("more or fewer scores than labels")
            }
            _ => self.shares.as_ref().and_then(|shares| {
                let is_in_text = |span: &Range<usize>| text.get(span.clone()).is_some();
                let fits = shares.scores.len() == shares.spans.len() * classes
                    && shares.spans.iter().all(is_in_text);
                (!fits).then_some("shares that do not match the text and the labels")
            }),
        };
        if let Some(misfit) = misfit {
            *self = Self::failed(Error::BadAnswer(misfit));
        }
        self.scores.resize(classes, 0.0);
        if let State::Bare(class) = self.state {
            self.scores[class] = BARE_SCORE;
        }
    }

    /// Takes this share of its scores from another answer about the same text.
    pub(crate) fn blend(&mut self, other: Self, share: f32) {
        for (score, theirs) in self.scores.iter_mut().zip(other.scores) {
            *score += share * (theirs - *score);
        }
        let join = |(mut own, mut theirs): (Box<Shares>, Box<Shares>)| {
            own.scores.iter_mut().for_each(|s| *s *= 1.0 - share);
            own.scores.extend(theirs.scores.iter().map(|s| s * share));
            own.spans.append(&mut theirs.spans);
            own
        };
        self.shares = self.shares.take().zip(other.shares).map(join);
    }

    /// Its scores, or the cause of its failure.
    pub(crate) fn into_scores(self) -> Result<Vec<f32>, Error> {
        match self.state {
            State::Failed(cause) => Err(Error::unshared(cause)),
            _ => Ok(self.scores),
        }
    }
}

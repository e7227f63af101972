//! Texts to labels: masking, the cache and the budget.

use std::fmt;
use std::sync::Mutex;

use arabic_text::personal::mask;
use foldhash::HashSet;

use crate::cache::Memory;
use crate::endpoint::Endpoint;
use crate::run::{Ledger, Run, lock};
use crate::{Choice, Error, Event, Question, Result, Settings, Usage};

/// The most characters of a text, and of a batch, that are sent. Ollama silently drops what does not
/// fit its context, which is 4,096 tokens by default.
pub(crate) const MOST_CHARS: usize = 4_000;

/// A chat model with one [`Question`]. Threads can share it; their calls take turns.
pub struct Chat {
    endpoint: Endpoint,
    settings: Settings,
    ledger: Mutex<Ledger>,
    /// Held for a whole call, so that two never pay for one text or spend the same budget.
    turn: Mutex<()>,
}

/// What [`Chat::ask`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Answers {
    /// For each text, its labels if it got a valid answer.
    pub choices: Vec<Option<Choice>>,
    /// What stopped the work before every text was asked.
    pub failure: Option<Error>,
}

impl Answers {
    /// The choices, if nothing stopped the work.
    pub fn into_result(self) -> Result<Vec<Option<Choice>>> {
        self.failure.map_or(Ok(self.choices), Err)
    }
}

impl Chat {
    /// The endpoint's `model`, ready to be asked. It opens the cache and sends nothing.
    pub fn new(model: &str, question: Question, settings: &Settings) -> Result<Self> {
        let (labels, takes_many) = (question.labels().len(), question.takes_many());
        if model.trim().is_empty() {
            return Err(Error::Needs("a name"));
        } else if labels < 2 {
            return Err(Error::Needs("at least two labels"));
        } else if settings.batch_rows == 0 || settings.requests_at_once == 0 {
            return Err(Error::Needs(
                "at least one request at once, of at least one text",
            ));
        }
        let endpoint = Endpoint::new(model, question, settings)?;
        let is_valid = |choice: &Choice| {
            (takes_many || choice.len() == 1) && choice.iter().all(|&label| label < labels)
        };
        let memory = Memory::open(settings.cache.as_ref(), model, &endpoint.prompt, is_valid)?;
        let usage = Usage::default();
        Ok(Self {
            endpoint,
            settings: settings.clone(),
            ledger: Mutex::new(Ledger { memory, usage }),
            turn: Mutex::default(),
        })
    }

    /// The same model with another question, and a budget of its own of the same size.
    pub fn asking(&self, question: Question) -> Result<Self> {
        Self::new(&self.endpoint.model, question, &self.settings)
    }

    /// What it is asked.
    pub fn question(&self) -> &Question {
        &self.endpoint.question
    }

    /// What it has done so far.
    pub fn usage(&self) -> Usage {
        lock(&self.ledger).usage
    }

    /// Labels texts. Those that are new are masked, cut to 4,000 characters and sent, unless they
    /// would pass the budget. A text whose answer is invalid is asked once more, alone.
    pub fn ask(&self, texts: &[impl AsRef<str>]) -> Answers {
        let prepare = |text: &str| mask(text.trim()).chars().take(MOST_CHARS).collect();
        let texts: Vec<String> = texts.iter().map(|text| prepare(text.as_ref())).collect();
        let failure = self.send_new(&texts).err();
        let memory = &lock(&self.ledger).memory;
        let choices = texts.iter().map(|text| memory.get(text).cloned()).collect();
        Answers { choices, failure }
    }

    fn send_new(&self, texts: &[String]) -> Result<()> {
        let _turn = lock(&self.turn);
        let mut ledger = lock(&self.ledger);
        let mut met = HashSet::default();
        let distinct = texts
            .iter()
            .map(String::as_str)
            .filter(|&text| met.insert(text));
        let new: Vec<&str> = distinct
            .filter(|text| ledger.memory.get(text).is_none())
            .collect();
        let (rows, budget) = (ledger.usage.rows + new.len(), self.settings.budget);
        if rows > budget {
            return Err(Error::OverBudget { rows, budget });
        }
        let cached = met.len() - new.len();
        ledger.usage.cached += cached;
        drop(ledger);
        let run = Run::new(&self.endpoint, &self.settings, &self.ledger);
        run.tell(Event::Sending {
            rows: new.len(),
            cached,
            address: &self.endpoint.address,
        })?;
        run.send(&new)
    }
}

impl fmt::Debug for Chat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Chat");
        fields
            .field("model", &self.endpoint.model)
            .finish_non_exhaustive()
    }
}

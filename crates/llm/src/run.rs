//! Sending batches, a few at a time, until each text is answered or something stops the work.

use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use crate::cache::Memory;
use crate::chat::MOST_CHARS;
use crate::endpoint::Endpoint;
use crate::reply::Reply;
use crate::{Error, Event, Result, Settings, Usage};

/// What a chat model has answered, and at what cost.
pub(crate) struct Ledger {
    pub memory: Memory,
    pub usage: Usage,
}

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Run<'a> {
    endpoint: &'a Endpoint,
    settings: &'a Settings,
    ledger: &'a Mutex<Ledger>,
    /// The first failure, which stops every thread.
    failure: OnceLock<Error>,
}

impl<'a> Run<'a> {
    pub fn new(endpoint: &'a Endpoint, settings: &'a Settings, ledger: &'a Mutex<Ledger>) -> Self {
        Self {
            endpoint,
            settings,
            ledger,
            failure: OnceLock::new(),
        }
    }

    pub fn tell(&self, event: Event) -> Result<()> {
        let heard = self.settings.watcher.as_ref().map(|watcher| watcher(event));
        match heard {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// Tells the totals, and fails if the work should stop.
    fn go_on(&self) -> Result<()> {
        let usage = lock(self.ledger).usage;
        self.tell(Event::Working(usage))?;
        self.failure.get().map_or(Ok(()), |_| Err(Error::Cancelled))
    }

    pub fn send(self, texts: &[&str]) -> Result<()> {
        let mut batches = batches(texts, self.settings.batch_rows);
        // The first goes alone, so that a wrong key or a useless model costs one batch.
        if let Some(first) = batches.next() {
            self.settle(first, false)?;
            if lock(self.ledger).memory.is_empty() {
                return Err(Error::NoValidAnswer);
            }
        }
        let batches = Mutex::new(batches);
        let work = || {
            while let Some(batch) = { lock(&batches).next() } {
                if let Err(error) = self.settle(batch, false) {
                    self.failure.get_or_init(|| error);
                    return;
                }
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.settings.requests_at_once.min(texts.len()) {
                scope.spawn(work);
            }
            work();
        });
        let last_word = self.go_on();
        self.failure.into_inner().map_or(last_word, Err)
    }

    /// Asks until each text has an answer or has had its second chance.
    fn settle(&self, texts: &[&str], is_last_chance: bool) -> Result<()> {
        self.go_on()?;
        let waiting = |_| {
            self.go_on()
                .map_or(ControlFlow::Break(()), ControlFlow::Continue)
        };
        let (reply, [read, written]) = match self.endpoint.complete(texts, &waiting) {
            Err(Error::Net(mashair_net::Error::Cancelled(_))) => Err(Error::Cancelled),
            other => other,
        }?;
        let mut ledger = lock(self.ledger);
        let Ledger { memory, usage } = &mut *ledger;
        usage.prompt_tokens = usage.prompt_tokens.saturating_add(read);
        usage.completion_tokens = usage.completion_tokens.saturating_add(written);
        let choices = match reply {
            Reply::Read(choices) => choices,
            Reply::CutOff if texts.len() == 1 => vec![None],
            Reply::CutOff => {
                drop(ledger);
                let mut halves = texts.chunks(texts.len().div_ceil(2));
                return halves.try_for_each(|half| self.settle(half, false));
            }
        };
        let answers = texts.iter().copied().zip(choices);
        let (valid, mut invalid): (Vec<_>, Vec<_>) =
            answers.partition(|(_, choice)| choice.is_some());
        if is_last_chance {
            usage.unanswered += invalid.len();
            invalid.clear();
        }
        usage.rows += texts.len() - invalid.len();
        memory.keep(
            valid
                .into_iter()
                .filter_map(|(text, choice)| Some((text, choice?))),
        )?;
        drop(ledger);
        // Alone, a text cannot be confused with another, or be swayed by one.
        invalid
            .iter()
            .try_for_each(|&(text, _)| self.settle(&[text], true))
    }
}

fn batches<'a>(mut texts: &'a [&'a str], most_rows: usize) -> impl Iterator<Item = &'a [&'a str]> {
    std::iter::from_fn(move || {
        let mut chars = 0;
        let fitting = texts.iter().take(most_rows).take_while(|text| {
            chars += text.chars().count();
            chars <= MOST_CHARS
        });
        texts.split_off(..fitting.count().max(1))
    })
}

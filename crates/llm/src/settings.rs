//! How to reach a chat model, and what it tells of its work.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt};

use crate::Cache;

/// Hears of a chat model's work, from any thread. `Break` cancels it.
pub type Watcher = Arc<dyn Fn(Event) -> ControlFlow<()> + Send + Sync>;

/// What a [`Watcher`] hears.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Event<'a> {
    /// `rows` texts are about to go to `address`, and the cache has answered `cached` more.
    Sending {
        rows: usize,
        cached: usize,
        address: &'a str,
    },
    /// The totals so far, after each answer and during each wait.
    Working(Usage),
}

/// What a chat model has done. Equal texts count once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// The texts that it has answered, or has been given up on.
    pub rows: usize,
    /// Those of them that got no valid answer.
    pub unanswered: usize,
    /// The texts that the cache answered.
    pub cached: usize,
    /// The tokens that it read, as the endpoint counts them.
    pub prompt_tokens: u64,
    /// The tokens that it wrote.
    pub completion_tokens: u64,
}

/// How to reach a chat model. Its `Debug` form shows neither the key nor the address.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The base address, such as `http://localhost:11434/v1`.
    pub url: Option<String>,
    /// The bearer token, if the endpoint wants one.
    pub key: Option<String>,
    /// The most texts that one [`Chat`](crate::Chat) sends in its life. Repeated and cached texts
    /// are free, and a text that is asked again counts once.
    pub budget: usize,
    /// Where answers are kept between runs.
    pub cache: Option<Cache>,
    /// What the labels mean, in the user's words.
    pub guidelines: String,
    /// The most texts in a request.
    pub batch_rows: usize,
    /// The most requests under way at once.
    pub requests_at_once: usize,
    /// The pause before a failed request is first sent again.
    pub first_pause: Duration,
    /// Who hears of the work.
    pub watcher: Option<Watcher>,
}

impl Default for Settings {
    /// No address, no key, and the user's cache.
    fn default() -> Self {
        Self {
            url: None,
            key: None,
            budget: Self::BUDGET,
            cache: Cache::of_user(),
            guidelines: String::new(),
            batch_rows: 20,
            requests_at_once: 4,
            first_pause: Duration::from_secs(1),
            watcher: None,
        }
    }
}

impl Settings {
    /// The default [`budget`](Self::budget).
    pub const BUDGET: usize = 2_000;

    /// The defaults, with the address in `OPENAI_BASE_URL` and the key in `OPENAI_API_KEY`.
    pub fn from_env() -> Self {
        Self {
            url: env::var("OPENAI_BASE_URL").ok(),
            key: env::var("OPENAI_API_KEY").ok(),
            ..Self::default()
        }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Settings");
        fields
            .field("budget", &self.budget)
            .field("cache", &self.cache);
        fields.finish_non_exhaustive()
    }
}

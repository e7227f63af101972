//! A chat model's options, progress and remedies.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use indicatif::ProgressBar;
use mashair::llm::{Error, Event, Settings, Usage};

use crate::model::ModelArgs;
use crate::ui;
use crate::workflow::entries;

pub fn configure(settings: &mut Settings, args: &ModelArgs) -> Result<()> {
    settings.url = args.llm_url.clone().or(settings.url.take());
    settings.budget = args.budget.unwrap_or(settings.budget);
    settings.guidelines = entries(&[], args.guidelines.as_ref())?.join("\n");
    settings.cache.take_if(|_| args.no_cache);
    let meter = Mutex::new(Meter::default());
    settings.watcher = Some(Arc::new(move |event| {
        meter
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .hear(event);
        ControlFlow::Continue(())
    }));
    Ok(())
}

/// Shows the work, and its cost when the model is dropped, so that a run that fails shows it too.
#[derive(Default)]
struct Meter {
    bar: Option<ProgressBar>,
    usage: Option<Usage>,
}

impl Meter {
    fn hear(&mut self, event: Event) {
        match event {
            Event::Sending {
                rows,
                cached,
                address,
            } => {
                self.bar = None;
                // The later rows of a stream are only counted.
                if self.usage.is_none() || rows > 1 {
                    ui::note(format_args!(
                        "sending {rows} rows to {address}; the cache answers {cached} more"
                    ));
                    let done = self.usage.get_or_insert_default().rows;
                    let bar = ProgressBar::new((done + rows) as u64);
                    self.bar = Some(ui::bar(
                        bar,
                        "asking {wide_bar} {human_pos}/{human_len} rows {msg} {elapsed}",
                    ));
                }
            }
            Event::Working(usage) => {
                self.usage = Some(usage);
                if let Some(bar) = &self.bar {
                    bar.set_position(usage.rows as u64);
                    bar.set_message(format!(
                        "{} tokens",
                        usage.prompt_tokens.saturating_add(usage.completion_tokens)
                    ));
                }
                self.bar.take_if(|bar| bar.length() <= Some(bar.position()));
            }
            _ => {}
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar = None;
        if let Some(usage) = self.usage.filter(|usage| usage.rows > 0) {
            ui::note(format_args!(
                "the chat model answered {} of {} rows, for {} prompt tokens and {} completion tokens",
                usage.rows - usage.unanswered,
                usage.rows,
                usage.prompt_tokens,
                usage.completion_tokens
            ));
        }
    }
}

pub fn remedy(error: &anyhow::Error) -> Option<String> {
    let error = match error.downcast_ref() {
        Some(mashair::workflow::Error::Model(error)) => error,
        _ => error.downcast_ref()?,
    };
    Some(match error.of_chat()? {
        Error::NoAddress => {
            "Give --llm-url or set OPENAI_BASE_URL, as in http://localhost:11434/v1".into()
        }
        Error::OverBudget { rows, .. } => {
            format!(
                "Give --budget {rows} to allow that, or teach a fast model with `mashair train --teacher`"
            )
        }
        Error::Unauthorized { .. } => "Set OPENAI_API_KEY".into(),
        Error::Refused {
            status: 200 | 404 | 405,
            ..
        } => "Check the model's name, and the address, which usually ends in /v1".into(),
        Error::Cache { .. } => "Set MASHAIR_CACHE to another folder, or give --no-cache".into(),
        _ => return None,
    })
}

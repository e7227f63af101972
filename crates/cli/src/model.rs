//! The `MODEL` argument, and the options that go with it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mashair::{Classifier, ModelOptions, SecondOpinion};

/// How the models of a command are run.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Chat models (llm:NAME)")]
pub struct ModelArgs {
    /// An OpenAI-compatible endpoint, such as http://localhost:11434/v1. Its key is read from
    /// OPENAI_API_KEY [default: OPENAI_BASE_URL]
    #[arg(long, value_name = "URL")]
    #[allow(rustdoc::bare_urls, reason = "this is the help text")]
    pub llm_url: Option<String>,
    /// The most rows to send, or to give a teacher or a second opinion [default: 2000 are sent]
    #[arg(long, value_name = "N")]
    pub budget: Option<usize>,
    /// A file that says what the labels mean, in your own words
    #[arg(long, value_name = "FILE")]
    pub guidelines: Option<PathBuf>,
    /// Neither read nor keep answers on disk (see `mashair cache`)
    #[arg(long)]
    pub no_cache: bool,
}

impl ModelArgs {
    /// The named model, or else the built-in one, choosing among `labels` if there are any.
    pub fn open(&self, name: Option<&Path>, labels: &[String]) -> Result<Classifier> {
        let mut options = ModelOptions::default();
        options.labels = labels.to_vec();
        #[cfg(feature = "llm")]
        crate::chat::configure(&mut options.chat, self)?;
        let name = name.unwrap_or(Path::new("builtin"));
        options.runtime = crate::runtime::get();
        crate::runtime::fetch(name)?;
        Ok(Classifier::open(name, &options)?)
    }

    /// Refuses guidelines that none of a command's models would read.
    pub fn check_guidelines<'a>(&self, names: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        ensure!(
            self.guidelines.is_none()
                || names
                    .into_iter()
                    .any(|name| name.to_string_lossy().starts_with("llm:")),
            "--guidelines are for a chat model, llm:NAME"
        );
        Ok(())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Second opinion")]
pub struct SecondArgs {
    /// A slower, better model that answers the rows that the first is least sure of
    #[arg(long, value_name = "MODEL")]
    pub second_opinion: Option<PathBuf>,
    /// The share of the rows that it gets. On a pipe this sets a threshold of confidence
    #[arg(long, requires = "second_opinion", default_value_t = SecondOpinion::SHARE)]
    share: f64,
    /// Give it every row whose confidence is below this, in place of a share
    #[arg(
        long,
        value_name = "P",
        requires = "second_opinion",
        conflicts_with = "share"
    )]
    ask_below: Option<f32>,
}

impl SecondArgs {
    /// The second opinion for a model that chooses among `labels`.
    pub fn opinion(&self, models: &ModelArgs, labels: &[String]) -> Result<Option<SecondOpinion>> {
        let Some(name) = &self.second_opinion else {
            return Ok(None);
        };
        let mut opinion = SecondOpinion::new(models.open(Some(name), labels)?).share(self.share);
        if let Some(threshold) = self.ask_below {
            opinion = opinion.below(threshold);
        }
        Ok(Some(opinion.at_most(models.budget.unwrap_or(usize::MAX))))
    }

    /// [`ModelArgs::open`], with the second opinion if one was asked for.
    pub fn open(
        &self,
        models: &ModelArgs,
        name: Option<&PathBuf>,
        labels: &[String],
    ) -> Result<Classifier> {
        models.check_guidelines(name.into_iter().chain(&self.second_opinion))?;
        let first = models.open(name.map(PathBuf::as_path), labels)?;
        Ok(
            match self.opinion(models, &Vec::from_iter(first.answers().cloned()))? {
                Some(opinion) => first.with_second_opinion(opinion)?,
                None => first,
            },
        )
    }

    /// The files that these options read, which no output may replace.
    pub fn files(&self, models: &ModelArgs) -> Vec<PathBuf> {
        self.second_opinion
            .iter()
            .chain(&models.guidelines)
            .cloned()
            .collect()
    }
}

use anyhow::Context;
use mashair::llm::Cache;

use crate::ui;

#[derive(clap::Args)]
pub struct Args {
    /// Delete them
    #[arg(long)]
    clear: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let cache = Cache::of_user().context("this user has no cache folder: set MASHAIR_CACHE")?;
        if self.clear {
            cache.clear()?;
        }
        let (answers, folder) = (cache.answers()?, cache.folder().display());
        Ok(ui::print(format_args!("{answers} answers in {folder}"))?)
    }
}

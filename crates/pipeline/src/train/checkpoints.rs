use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use mashair_core::output::write_atomically;
use mashair_corpus::Corpus;
use mashair_eval::Split;
use xxhash_rust::xxh3::Xxh3;

use super::FoldOutcome;
use crate::error::in_file;
use crate::{Recipe, Result};

/// Finished folds on disk, each under a hash of all that decided it.
pub(crate) struct Checkpoints {
    folder: PathBuf,
    data: Xxh3,
}

impl Checkpoints {
    pub fn new(folder: &Path, corpora: [&Corpus; 2], groups: &[u32]) -> Result<Self> {
        in_file(folder, || Ok(std::fs::create_dir_all(folder)?))?;
        let mut data = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), crate::FORMAT_VERSION, groups).hash(&mut data);
        for corpus in corpora {
            let table = corpus.table();
            (corpus.classes(), corpus.labels(), table.columns()).hash(&mut data);
            let cells = (0..table.columns().len()).flat_map(|column| table.cells(column));
            corpus
                .texts()
                .chain(cells)
                .for_each(|cell| cell.hash(&mut data));
        }
        let folder = folder.to_owned();
        Ok(Self { folder, data })
    }

    pub fn recall_or(
        &self,
        recipe: &Recipe,
        split: &Split,
        work: impl FnOnce() -> Result<FoldOutcome>,
    ) -> Result<FoldOutcome> {
        if recipe.model.settings().is_none() {
            return work();
        }
        let mut key = self.data.clone();
        (
            recipe.clone().called("").to_toml()?,
            &split.train,
            &split.test,
        )
            .hash(&mut key);
        for file in recipe.files() {
            file.metadata()
                .and_then(|file| file.modified())
                .ok()
                .hash(&mut key);
        }
        let path = self.folder.join(format!("{:016x}.json", key.finish()));
        let kept = std::fs::read(&path).ok();
        if let Some(outcome) = kept.and_then(|json| serde_json::from_slice(&json).ok()) {
            return Ok(outcome);
        }
        let outcome = work()?;
        write_atomically(
            path,
            &serde_json::to_vec(&outcome).map_err(std::io::Error::from)?,
        )?;
        Ok(outcome)
    }
}

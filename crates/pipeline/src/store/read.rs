//! Whatever is built from a file is checked against the rest, so that predicting cannot panic.

use std::sync::Arc;

use mashair_core::Sketch;
use safetensors::SafeTensors;
use serde_json::Value;

use super::manifest::{Manifest, StackManifest, Versioned, upgrade_format_1};
use super::{FORMAT_VERSION, Loader};
use crate::backend::{Saved, arrays, registration};
use crate::classifier::{Parts, Prior, Stacked};
use crate::topics::Detector;
use crate::{Classifier, Error, Result};

fn require(holds: bool, problem: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Error::damaged(problem))
}

#[derive(Default)]
pub(crate) struct Loading<'a> {
    /// For kinds of backend that are not ours.
    pub custom: Option<Loader<'a>>,
    pub lexicon_changes: &'a str,
    pub skips_topics: bool,
    pub runtime: crate::Runtime,
}

impl Loading<'_> {
    pub fn read(&self, bytes: &[u8]) -> Result<Classifier> {
        let json = arrays::manifest(bytes)?;
        // The version comes first: a later format may lay out or checksum the rest differently.
        let mut outline: Versioned<Value> = serde_json::from_str(&json).map_err(Error::damaged)?;
        if outline.format_version > FORMAT_VERSION {
            return Err(Error::NewerModel(outline.format_version));
        }
        let file = arrays::open(bytes, &json)?;
        if outline.format_version == 1 {
            let upgraded = upgrade_format_1(&mut outline.model);
            require(upgraded.is_some(), "its manifest lacks a field")?;
        }
        let manifest = serde_json::from_value(outline.model).map_err(Error::damaged)?;
        Ok(self.parts(&file, "", manifest)?.into())
    }

    fn parts(&self, file: &SafeTensors, prefix: &str, manifest: Manifest) -> Result<Parts> {
        let labels = manifest.labels;
        require(Parts::are_labels(&labels), "its labels are not distinct")?;
        let saved = Saved {
            file,
            prefix,
            stored: &manifest.backend,
            class_count: labels.len(),
            runtime: self.runtime,
            lexicon_changes: self.lexicon_changes,
        };
        let seen = saved.keys("fingerprints")?;
        require(seen.is_sorted(), "its fingerprints are out of order")?;
        let sketches = saved.numbers("sketches").unwrap_or_default();
        let sketches = sketches
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(Sketch::from_numbers);
        let backend = match (registration(saved.kind())?, self.custom) {
            (Some(ours), _) => (ours.load)(&saved)?,
            (None, Some(custom)) => custom(&saved)?,
            (None, None) => return Err(Error::UnknownBackend(saved.kind().to_owned())),
        };
        let errors = manifest.errors;
        let is_square = |counts: &Vec<Vec<usize>>| {
            counts.len() == labels.len() && counts.iter().all(|row| row.len() == labels.len())
        };
        let problem = "its errors do not match its labels";
        require(errors.as_ref().is_none_or(is_square), problem)?;
        let prefix = &format!("{prefix}topics.");
        let topics = |stored| {
            Detector::load(&Saved {
                prefix,
                stored,
                ..saved
            })
            .map(Arc::new)
        };
        Ok(Parts {
            topics: manifest
                .topics
                .as_ref()
                .filter(|_| !self.skips_topics)
                .map(topics)
                .transpose()?,
            stack: manifest.stack.map(|s| self.stack(&saved, s)).transpose()?,
            recipe: manifest.recipe,
            history: manifest.history,
            notes: manifest.notes,
            seen,
            sketches: sketches.collect(),
            errors,
            ..Parts::new(manifest.name, labels.into(), backend)
        })
    }

    fn stack(&self, saved: &Saved, manifest: StackManifest) -> Result<Stacked> {
        let prefix = &format!("{}stack.", saved.prefix);
        let reader = manifest.reader.map(|r| r.load(&Saved { prefix, ..*saved }));
        let mut stack = Stacked {
            lexicon: manifest.lexicon,
            reader: reader.transpose()?,
            mix: manifest.mix,
            prior: None,
            defers_on_reading: manifest.defers_on_reading,
            rereading: manifest.rereading,
        };
        let (classes, signals) = (saved.class_count, stack.lexicon_signals());
        let misfit = "its stack does not match its labels";
        require(stack.mix.fits(classes, signals), misfit)?;
        if let Some(prior) = manifest.prior {
            let prefix = format!("{}prior.", saved.prefix);
            let model = Arc::new(self.parts(saved.file, &prefix, *prior.model)?);
            require(
                prior.mix.fits(classes, signals + model.classes.len()),
                misfit,
            )?;
            stack.prior = Some(Prior {
                model,
                is_builtin: prior.is_builtin,
                mix: prior.mix,
            });
        }
        Ok(stack)
    }
}

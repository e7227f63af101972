use super::manifest::{Manifest, PriorManifest, StackManifest};
use crate::Result;
use crate::backend::Arrays;
use crate::classifier::{Parts, Prior, Stacked};
use crate::featurize::StoredReader;

/// Puts the arrays of `parts` in `out`, and gives the rest.
pub(super) fn model<'a>(parts: &'a Parts, out: &mut Arrays<'a>) -> Result<Manifest> {
    out.keys("fingerprints", &parts.seen);
    // Near-copies are counted only among a model's own rows, not those of one that it stacks on.
    if out.is_outermost() && !out.compact {
        let numbers = parts.sketches.iter().flat_map(|sketch| sketch.to_numbers());
        out.numbers("sketches", Vec::from_iter(numbers));
    }
    let topics = parts.topics.as_ref().filter(|_| out.is_outermost());
    Ok(Manifest {
        topics: topics
            .map(|t| out.under("topics.", |out| t.store(out)))
            .transpose()?,
        name: parts.name.clone(),
        recipe: parts.recipe.clone(),
        labels: parts.classes.to_vec(),
        backend: parts.backend.store(out)?,
        stack: parts.stack.as_ref().map(|s| stack(s, out)).transpose()?,
        errors: parts.errors.clone(),
        history: parts.history.clone(),
        notes: parts.notes.clone(),
    })
}

fn stack<'a>(stack: &'a Stacked, out: &mut Arrays<'a>) -> Result<StackManifest> {
    let reader = stack.reader.as_ref();
    Ok(StackManifest {
        lexicon: stack.lexicon,
        defers_on_reading: stack.defers_on_reading,
        reader: reader.map(|reader| out.under("stack.", |out| StoredReader::store(reader, out))),
        mix: stack.mix.clone(),
        rereading: stack.rereading.clone(),
        prior: stack.prior.as_ref().map(|p| prior(p, out)).transpose()?,
    })
}

fn prior<'a>(prior: &'a Prior, out: &mut Arrays<'a>) -> Result<PriorManifest> {
    Ok(PriorManifest {
        mix: prior.mix.clone(),
        model: Box::new(out.under("prior.", |out| model(&prior.model, out))?),
        is_builtin: prior.is_builtin,
    })
}

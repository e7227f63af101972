//! Fitting a [`Stack`] on scores that no model gave to its own training rows.

use std::sync::Arc;

use foldhash::HashMap;
use mashair_core::best_class;
use mashair_core::progress::Tasks;

use super::{Shared, fit};
use crate::backend::{HeldOut, Input, TrainingRows};
use crate::classifier::{Parts, Prior, Rereading, Stacked};
use crate::mix::{Evidence, Mixer};
use crate::{Error, Note, Progress, Recipe, Result, Stack};

/// Before any row is seen, a partner's score for a label counts this much for that label. The
/// built-in model's counts in full, since it is what the user would have without training.
const TRUST_IN_PARTNER: f32 = 0.5;

/// A model to stack on, and its scores for the held-out rows that it did not learn from.
struct Other {
    model: Arc<Parts>,
    /// By number in the corpus.
    said: HashMap<usize, Vec<f32>>,
}

/// Gives `parts` its stack, and the errors that the stack makes on the held-out rows.
pub(super) fn add(
    parts: &mut Parts,
    settings: &Stack,
    shared: &Shared,
    rows: &TrainingRows,
    held_out: &HeldOut,
    progress: Progress,
) -> Result<()> {
    let (recipe, classes, labels) = (rows.recipe, rows.classes(), rows.corpus.labels());
    let is_whole = |(split, scores): &(mashair_eval::Split, Vec<f32>)| {
        let mut places = split.train.iter().chain(&split.test);
        scores.len() == split.test.len() * classes.len() && places.all(|&p| p < rows.numbers.len())
    };
    if !held_out.iter().all(is_whole) {
        return Err(Error::BadAnswer(
            "held-out scores that do not match the rows",
        ));
    }
    let mut scored = rows.scored(held_out);
    let lexicon = rows.analyses.stack_signals(recipe, rows.corpus, &scored);
    if scored.is_empty() {
        parts.notes.push(Note::NotCalibrated);
    }
    let mixer = Mixer::new(classes.len(), 1, lexicon.width(), settings.balanced);
    let mut evidence = Evidence::default();
    for (row, scores) in &scored {
        evidence.push(rows.target(*row), scores, &[lexicon.of(*row)]);
    }
    let (_, mix) = mixer.fit(evidence)?;

    let mut other = match recipe.partner()? {
        Some(partner) => Some(fit_partner(&partner, shared, rows, held_out, progress)?),
        None => builtin(recipe, shared, &scored),
    };
    // It then has little to add, and the rows left to judge it by are not typical.
    if other.take_if(|o| 2 * o.said.len() < scored.len()).is_some() {
        parts.notes.push(Note::BuiltinSawTheRows);
    }
    let prior = other.as_ref().map(|Other { model, said }| {
        let mut evidence = Evidence::default();
        for (row, scores) in &scored {
            if let Some(said) = said.get(row) {
                evidence.push(rows.target(*row), scores, &[lexicon.of(*row), said]);
            }
        }
        let names = model.classes.iter();
        let same_name = names.flat_map(|name| classes.iter().map(move |own| own == name));
        let trust = [TRUST_IN_PARTNER, 1.0][usize::from(settings.builtin)];
        let trust = same_name.map(|same| trust * f32::from(same));
        let mixer = Mixer {
            start: mixer.start.iter().copied().chain(trust).collect(),
            trusts_start: settings.builtin && classes.iter().all(|c| model.classes.contains(c)),
            ..mixer
        };
        Ok::<_, Error>(Prior {
            model: model.clone(),
            is_builtin: settings.builtin,
            mix: mixer.fit(evidence)?.1,
        })
    });
    let prior = prior.transpose()?;

    let mut errors = vec![vec![0; classes.len()]; classes.len()];
    for (row, scores) in &mut scored {
        let said = other.as_ref().and_then(|other| other.said.get(row));
        match prior.as_ref().zip(said) {
            Some((prior, said)) => prior.mix.apply(scores, &[lexicon.of(*row), said].concat()),
            None => mix.apply(scores, lexicon.of(*row)),
        }
        // `max` rules out the NaN of a class that the fold lacked.
        scores.iter_mut().for_each(|s| *s = s.max(f32::MIN));
        errors[labels[*row] as usize][best_class(scores)] += 1;
    }
    parts.errors = (!scored.is_empty()).then_some(errors);
    let reads_apart = settings.lexicon && !recipe.model.reads_tokens();
    parts.stack = Some(Stacked {
        lexicon: settings.lexicon,
        defers_on_reading: recipe.defers_on_reading(),
        reader: reads_apart.then(|| rows.analysis().reader(recipe).clone()),
        rereading: (recipe.analyzer.message.clauses)
            .then(|| rereading(settings, classes, lexicon.width(), prior.as_ref())),
        mix,
        prior,
    });
    Ok(())
}

/// Labels of the user's own, such as 0 and 1, are complaints if they follow the prior's negative.
fn rereading(
    settings: &Stack,
    classes: &[String],
    first: usize,
    prior: Option<&Prior>,
) -> Rereading {
    let is_negative = |name: &String| name.ends_with("negative");
    let mut complaints = Vec::from_iter((0..classes.len()).filter(|&c| is_negative(&classes[c])));
    if let Some(prior) = prior.filter(|_| complaints.is_empty())
        && let Some(signal) = prior.model.classes.iter().position(is_negative)
    {
        let mut pulls = vec![0.0; classes.len()];
        prior.mix.add_signals(&mut pulls, first + signal, &[1.0]);
        complaints.push(best_class(&pulls));
    }
    Rereading {
        conclusion: settings.conclusion,
        neutral: classes.iter().position(|name| name == "neutral"),
        complaints,
    }
}

fn builtin(recipe: &Recipe, shared: &Shared, scored: &[(usize, Vec<f32>)]) -> Option<Other> {
    let builtin = shared.builtin(recipe)?;
    let model = builtin.model.clone();
    let rows = scored.iter().map(|&(row, _)| row);
    let new = rows.filter(|&row| !model.has_seen(shared.fingerprints[row]));
    let said = builtin.of(shared.corpus, &Vec::from_iter(new)).collect();
    Some(Other { model, said })
}

fn fit_partner(
    partner: &Recipe,
    shared: &Shared,
    rows: &TrainingRows,
    held_out: &HeldOut,
    progress: Progress,
) -> Result<Other> {
    let (rows, tasks) = (
        rows.for_recipe(partner),
        Tasks::new(progress, held_out.len() + 1),
    );
    let mut said = HashMap::default();
    for (at, (split, _)) in held_out.iter().enumerate() {
        let model = fit(shared, &rows.subset(&split.train), &tasks.task(at))?;
        let (tested, builtin) = (rows.pick(&split.test), model.inner_builtin());
        let input = |&row: &usize| Input {
            seen_by_builtin: builtin.is_some_and(|b| b.has_seen(shared.fingerprints[row])),
            ..Input::new(shared.corpus.text(row))
        };
        let answers = model.as_evidence(&Vec::from_iter(tested.iter().map(input)), true);
        for (row, answer) in tested.into_iter().zip(answers) {
            said.insert(row, answer.into_scores()?);
        }
    }
    let model = Arc::new(fit(shared, &rows, &tasks.task(held_out.len()))?);
    Ok(Other { model, said })
}

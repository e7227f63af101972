//! Tests of the public API.

mod backends;
#[cfg(feature = "builtin")]
mod builtin;
#[cfg(feature = "encoder")]
mod encoder;
mod explanations;
mod formats;
mod leaks;
mod lexicon;
#[cfg(feature = "builtin")]
mod messages;
mod model_file;
mod prediction;
mod recipes;
mod second_opinion;
mod topics;
mod vectors;

use mashair_corpus::Corpus;
use mashair_pipeline::{Error, Recipe};

fn sample() -> Corpus {
    Corpus::read("sample").unwrap()
}

fn recipe(toml: &str) -> Recipe {
    Recipe::from_toml(toml).unwrap()
}

/// Every named recipe that this build can fit, with networks cut to one epoch, and recipes that
/// use the other parts of a model.
fn every_kind() -> Vec<Recipe> {
    let dense = [
        "kernel-svm",
        "dense-logistic",
        "gaussian-bayes",
        "knn",
        "tree",
    ];
    let named = Recipe::NAMES
        .iter()
        .filter_map(|name| match Recipe::named(name) {
            Err(Error::MissingFeature { .. }) => None,
            // It would download its base.
            _ if *name == "encoder" => None,
            _ if dense.contains(name) && !cfg!(feature = "dense") => None,
            _ if *name == "default" && !cfg!(feature = "builtin") => None,
            Ok(recipe) if dense.contains(name) => recipe.with("features.select.keep", 60).ok(),
            recipe => recipe
                .map(|r| r.with_epochs(1).unwrap_or(r))
                .map(Some)
                .unwrap(),
        });
    let others = [
        "name = 'extras'\nanalyzer = { preset = 'asa', stemmer = 'khoja' }\n\
         features.extra = ['length', 'prayer', 'lexicon', { column = 'dialect' }]",
        "name = 'vote'\nfeatures.ngrams = [{ hash_buckets = 512 }]\nstack = {}\n\
         model = { kind = 'vote', members = [{ kind = 'svm' }, { kind = 'bayes', variant = 'bernoulli' }] }",
    ];
    named.chain(others.map(recipe)).collect()
}

/// `count` texts of eight meaningless words.
fn nonsense(count: usize) -> Vec<String> {
    let letters: Vec<char> = "بتثجحخدذرزسشصضطظعغفقكلمن".chars().collect();
    let mut rng = fastrand::Rng::with_seed(11);
    let mut word = || String::from_iter([(); 3].map(|()| letters[rng.usize(..letters.len())]));
    (0..count)
        .map(|_| [(); 8].map(|()| word()).join(" "))
        .collect()
}

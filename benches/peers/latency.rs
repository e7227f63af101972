//! One text at a time, and the time until a model is ready.

use std::hint::black_box;

use anyhow::Result;
use mashair::{Classifier, Corpus, Recipe};

use crate::best_of;

pub fn run() -> Result<()> {
    let (seconds, builtin) = best_of(1, || Ok(Classifier::builtin()))?;
    println!("  builtin is ready in {:.1} ms", 1e3 * seconds);
    let mut models = vec![builtin];
    // The default recipe would do without the built-in model on a corpus that it learned from.
    for (name, training) in [("svm", "arsarcasm-v2-train"), ("default", "saudi-banks")] {
        let bytes = Recipe::named(name)?
            .fit(&Corpus::read(training)?)?
            .to_bytes()?;
        let (seconds, model) = best_of(3, || Ok(Classifier::from_bytes(&bytes)?))?;
        println!(
            "  {name} loads {:.1} MB in {:.1} ms",
            bytes.len() as f64 / 1e6,
            1e3 * seconds
        );
        models.push(model);
    }
    for name in ["arsarcasm-v2-test", "marsa-social", "emoji-tweets", "res1"] {
        let corpus = Corpus::read(name)?;
        print!("  µs a text, {name:<20}");
        for model in &models {
            let (seconds, ()) = best_of(5, || {
                corpus
                    .texts()
                    .for_each(|text| drop(black_box(model.predict(text))));
                Ok(())
            })?;
            print!(
                "{:>10} {:5.1}",
                model.name(),
                1e6 * seconds / corpus.len() as f64
            );
        }
        println!();
    }
    Ok(())
}

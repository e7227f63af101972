//! Scores the default recipe on your own file, then trains and saves it.
//!
//! `cargo run --release --example train -- tweets.xlsx support.mashair`

use mashair::{Corpus, Folds, Recipe};

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let corpus = Corpus::read(arguments.next().as_deref().unwrap_or("sample"))?;
    corpus
        .notes()
        .iter()
        .for_each(|note| eprintln!("note: {note}"));

    let recipe = Recipe::default();
    println!("{}", recipe.cross_validate(&corpus, &Folds::grouped(10))?);
    if let Some(destination) = arguments.next() {
        mashair::corpus::check_destination(&destination, corpus.table().inputs())?;
        recipe.fit(&corpus)?.save(destination)?;
    }
    Ok(())
}

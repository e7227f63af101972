//! A recipe as TOML, or else as lines of `KEY=VALUE`. Nothing is fitted.
#![cfg_attr(feature = "libfuzzer", no_main)]

use mashair_pipeline::{Grid, Recipe};

fn check(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let recipe = Recipe::from_toml(&text).unwrap_or_else(|_| {
        let set = |recipe: Recipe, line| {
            let grid = Grid::new([recipe.clone()]).vary_assignment(line);
            assert!(grid.is_err() || recipe.with_search(line).is_ok());
            recipe.with_assignment(line).unwrap_or(recipe)
        };
        text.lines()
            .take(4)
            .fold(Recipe::named("svm").unwrap(), set)
    });
    if let (Ok(()), Ok(toml)) = (recipe.validate(), recipe.to_toml())
        && recipe.search.is_empty()
    {
        assert_eq!(Recipe::from_toml(&toml).unwrap().to_toml().unwrap(), toml);
    }
}

mashair_fuzz::target!(check);

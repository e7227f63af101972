//! The forms of a word with its clitics and endings removed. Saved models score by these rules.

pub(super) const ARTICLE: &str = "ال";
const CONJUNCTIONS: [&str; 2] = ["و", "ف"];
const PROCLITICS: [&str; 6] = ["بال", "كال", "لل", ARTICLE, "ب", "ل"];
const ENDINGS: [&str; 15] = [
    "ه", "ا", "ي", "ك", "ت", "ات", "ين", "ون", "كم", "ها", "هم", "نا", "ني", "وا", "و",
];
const NEGATION_OPENINGS: [&str; 2] = ["ما", "م"];
const NEGATION_ENDING: &str = "ش";

/// Three Arabic letters, in bytes. Shorter remainders match by accident.
const SHORTEST_STEM: usize = 6;

fn long_enough(stem: &&str) -> bool {
    stem.len() >= SHORTEST_STEM
}

/// Offers `find` the word and then its forms without proclitics, until it answers.
#[inline]
pub(super) fn without_proclitics<T>(
    word: &str,
    mut find: impl FnMut(&str) -> Option<T>,
) -> Option<T> {
    let mut with_and_without = |word: &str| {
        find(word).or_else(|| {
            let strip = |clitic| word.strip_prefix(clitic);
            let stem = PROCLITICS.into_iter().find_map(strip)?;
            // After the article even a word of two letters is safe.
            let follows_article = word.len() - stem.len() > 2 && stem.len() >= 4;
            (follows_article || long_enough(&stem)).then(|| find(stem))?
        })
    };
    with_and_without(word).or_else(|| {
        let strip = |clitic| word.strip_prefix(clitic);
        with_and_without(
            CONJUNCTIONS
                .into_iter()
                .find_map(strip)
                .filter(long_enough)?,
        )
    })
}

/// Offers `find` the word's forms without an ending, until it answers.
#[inline]
pub(super) fn without_ending<T>(word: &str, find: impl FnMut(&str) -> Option<T>) -> Option<T> {
    let stems = ENDINGS.iter().filter_map(|end| word.strip_suffix(end));
    stems.filter(long_enough).find_map(find)
}

/// Offers `find` the verb inside ما…ش, whose first half may be a word of its own.
#[inline]
pub(super) fn without_negation<T>(
    word: &str,
    mut find: impl FnMut(&str) -> Option<T>,
) -> Option<T> {
    let opened = word.strip_suffix(NEGATION_ENDING)?;
    let inside = NEGATION_OPENINGS
        .iter()
        .filter_map(|o| opened.strip_prefix(o));
    (inside.chain([opened]).filter(long_enough))
        .find_map(|verb| find(verb).or_else(|| without_ending(verb, &mut find)))
}

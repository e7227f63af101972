//! Spellings that a reader takes for one word.

const PREFIXES: [&str; 6] = ["وال", "بال", "فال", "ال", "لل", "و"];

/// Equal for the twins of a normalised word: with or without و and the article, with a doubled
/// letter, with ظ for ض, and with any ending of اسوأ, اسوء, بطيء or ردوا.
pub(super) fn key(word: &str) -> String {
    let is_word =
        |rest: &&str| rest.chars().count() >= 3 || ["ما", "لا", "مو", "مش", "نت"].contains(rest);
    let bare = PREFIXES
        .iter()
        .find_map(|prefix| word.strip_prefix(prefix).filter(is_word));
    let plain = |c| match c {
        'ظ' => 'ض',
        'ذ' => 'د',
        'ئ' | 'ى' => 'ي',
        'ؤ' => 'و',
        other => other,
    };
    let mut letters: Vec<char> = bare
        .unwrap_or(word)
        .chars()
        .filter(|&c| c != 'ء')
        .map(plain)
        .collect();
    letters.dedup();
    if let [_, _, .., 'و', 'ا'] = letters[..] {
        letters.pop();
    }
    letters.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::key;

    #[test]
    fn twins_share_a_key_and_other_words_do_not() {
        for [a, b] in [
            ["اسوا", "اسوء"],
            ["بطيء", "بطي"],
            ["سيئ", "سيء"],
            ["والتطبيق", "تطبيق"],
            ["وما", "ما"],
        ] {
            assert_eq!(key(a), key(b));
        }
        for [a, b] in [["وصل", "صل"], ["سعر", "سعره"], ["ما", "مو"]] {
            assert_ne!(key(a), key(b));
        }
    }
}

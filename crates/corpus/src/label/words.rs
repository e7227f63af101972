//! The many spellings of a label.

use std::sync::LazyLock;

use arabic_text::spelling::{fold, letters, trim};
use foldhash::HashMap;

pub(super) const POSITIVE: &str = "positive";
pub(super) const NEGATIVE: &str = "negative";
pub(super) const NEUTRAL: &str = "neutral";

const SPELLINGS: [(&str, &str); 5] = [
    (
        POSITIVE,
        "positive,pos,positif,إيجابي,إيجابية,إيجاب,موجب,موجبة,satisfied,راضي,راض,راضية",
    ),
    (
        NEGATIVE,
        "negative,neg,negatif,négatif,سلبي,سلبية,سلب,سالب,سالبة,\
         dissatisfied,unsatisfied,not satisfied,غير راضي,غير راض,غير راضية",
    ),
    (
        NEUTRAL,
        "neutral,neu,neut,neutre,محايد,محايدة,حيادي,حيادية,حياد",
    ),
    (
        "strongly positive",
        "strongly positive,strong positive,very positive,strongly pos,strong pos,very pos,\
         إيجابي جدا,إيجابية جدا,إيجابي بشدة,إيجابي بقوة,إيجابي قوي,\
         very satisfied,راضي جدا,راض جدا,راضية جدا",
    ),
    (
        "strongly negative",
        "strongly negative,strong negative,very negative,strongly neg,strong neg,very neg,\
         سلبي جدا,سلبية جدا,سلبي بشدة,سلبي بقوة,سلبي قوي,\
         very dissatisfied,very unsatisfied,غير راضي جدا,غير راض جدا,غير راضي إطلاقا",
    ),
];

/// What spreadsheets, pandas, R and Weka write for a missing value.
const MISSING: [&str; 15] = [
    "", "?", "-", "—", "na", "n/a", "<na>", "nan", "null", "#n/a", "#div/0!", "#value!", "#ref!",
    "#name?", "#num!",
];

/// The polarity that `cell` spells in words.
pub fn polarity(cell: &str) -> Option<&'static str> {
    static WORDS: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let each = |(name, words): (&'static str, &'static str)| {
            words.split(',').map(move |word| (letters(word), name))
        };
        SPELLINGS.into_iter().flat_map(each).collect()
    });
    let cell = trim(cell);
    // `neg-` and `pos++` may be grades of their own.
    if cell.len() > 64 || cell.contains('+') || cell.ends_with('-') {
        return None;
    }
    let word = cell.strip_prefix("__label__").unwrap_or(cell);
    WORDS.get(&letters(word)).copied()
}

/// The name that a label cell reads as, or `None` when the label is missing.
///
/// English and Arabic spellings of the polarities become `positive`, `negative`, `neutral`,
/// `strongly positive` and `strongly negative`. Numbers take their shortest form. Anything else is
/// only trimmed, and a list of one label is that label. What `0` and `-` mean depends on their whole
/// column: see [`Labels::read`](crate::Labels::read).
///
/// ```
/// use mashair_corpus::normalize_label;
///
/// assert_eq!(normalize_label(" POS ").as_deref(), Some("positive"));
/// assert_eq!(normalize_label("سلبية").as_deref(), Some("negative"));
/// assert_eq!(normalize_label("4.0").as_deref(), Some("4"));
/// assert_eq!(normalize_label("N/A"), None);
/// ```
pub fn normalize_label(cell: &str) -> Option<String> {
    let cell = only_item(trim(cell)).unwrap_or(cell);
    let folded = fold(cell);
    if MISSING.contains(&folded.as_str()) {
        return None;
    }
    match polarity(cell) {
        Some(side) => Some(side.to_owned()),
        None => number(&folded).or_else(|| Some(trim(cell).to_owned())),
    }
}

/// What is inside `["joy"]`, `['joy']` or `[]`, as annotation tools write a label.
fn only_item(cell: &str) -> Option<&str> {
    let item = cell.strip_prefix('[')?.strip_suffix(']')?;
    (!item.contains(',')).then(|| item.trim().trim_matches(['"', '\'']))
}

pub(super) fn number(folded: &str) -> Option<String> {
    // Accounting formats show -1 as (1), and right-to-left typing leaves it as 1-.
    let bracketed = folded.strip_prefix('(').and_then(|n| n.strip_suffix(')'));
    let negated = bracketed.or(folded.strip_suffix('-'));
    let (sign, digits) = negated.map_or((1.0, folded), |digits| (-1.0, digits));
    let plain = digits.len() <= 24 && digits.bytes().all(|b| b"+-.,e0123456789".contains(&b));
    let value = plain.then(|| digits.replace(',', ".").parse::<f64>().ok())??;
    let value = sign * Some(value).filter(|value| value.abs() < 1e15)?;
    // Adding zero turns -0 into 0.
    Some((value + 0.0).to_string())
}

/// Equal for all spellings of one label.
pub(crate) fn key(label: &str) -> String {
    let mut key = fold(normalize_label(label).as_deref().unwrap_or(label));
    if key.len() > 1 && key.ends_with('.') {
        key.pop();
    }
    key
}

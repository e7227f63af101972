//! The built-in word lists, all model-written.
//!
//! Words are in ordinary spelling: pass them through your [`Analyzer`](crate::Analyzer) or
//! [`Normalizer`](crate::Normalizer) before comparing them with tokens. Emoji and emoticons are
//! already as tokens spell them.
//!
//! ```
//! use arabic_text::lexicon::{self, Polarity};
//!
//! assert!(lexicon::negators().any(|word| word == "مش"));
//! assert!(lexicon::emoji(Polarity::Negative).any(|emoji| emoji == "👎"));
//! ```

use crate::chars::{LAUGH, SNICKER};
use crate::settings::choices;

/// The text of a file in `data/`.
macro_rules! data {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/", $name, ".txt"))
    };
}

pub(crate) use data;

choices! {
    /// A built-in stop list.
    pub enum StopList {
        /// Modern Standard Arabic.
        Standard,
        /// Sudanese Arabic.
        Sudanese,
        /// Egyptian Arabic.
        Egyptian,
        /// Gulf Arabic.
        Gulf,
        /// Levantine Arabic.
        Levantine,
        /// Maghrebi Arabic.
        Maghrebi,
        /// The negators, which no other list holds.
        Negators,
        /// Intensifiers and contrast words, which no other list holds.
        Modifiers,
    }
}

/// Which half of a sentiment lexicon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Polarity {
    /// Approval, affection, joy or laughter.
    Positive,
    /// Disapproval, anger, sorrow or disgust.
    Negative,
}

pub(crate) fn lines(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

pub(crate) fn words(file: &'static str) -> impl Iterator<Item = &'static str> {
    lines(file).flat_map(str::split_ascii_whitespace)
}

/// The words on the lines of `file` that begin with the polarity's sign.
fn signed(file: &'static str, polarity: Polarity) -> impl Iterator<Item = &'static str> {
    let sign = match polarity {
        Polarity::Positive => "+ ",
        Polarity::Negative => "- ",
    };
    lines(file)
        .filter_map(move |line| line.strip_prefix(sign))
        .flat_map(str::split_ascii_whitespace)
}

/// The words of a built-in stop list.
pub fn stop_words(list: StopList) -> impl Iterator<Item = &'static str> {
    let files: &[&str] = match list {
        StopList::Standard => &[data!("stop/standard")],
        StopList::Sudanese => &[data!("stop/sudanese")],
        StopList::Egyptian => &[data!("stop/egyptian")],
        StopList::Gulf => &[data!("stop/gulf")],
        StopList::Levantine => &[data!("stop/levantine")],
        StopList::Maghrebi => &[data!("stop/maghrebi")],
        StopList::Negators => &[data!("negators")],
        StopList::Modifiers => &[data!("intensifiers"), data!("contrast")],
    };
    files.iter().copied().flat_map(words)
}

/// Words that negate what follows, in standard Arabic and the dialects.
pub fn negators() -> impl Iterator<Item = &'static str> {
    words(data!("negators"))
}

/// Words such as جدا and بزاف that strengthen a neighbour.
pub fn intensifiers() -> impl Iterator<Item = &'static str> {
    words(data!("intensifiers"))
}

/// Words such as لكن and بس that turn a sentence around.
pub fn contrast_words() -> impl Iterator<Item = &'static str> {
    words(data!("contrast"))
}

/// Emoji of one polarity, without skin tones, gender signs or variation selectors.
pub fn emoji(polarity: Polarity) -> impl Iterator<Item = &'static str> {
    signed(data!("polarity/emoji"), polarity)
}

/// Emoticons of one polarity.
pub fn emoticons(polarity: Polarity) -> impl Iterator<Item = &'static str> {
    signed(data!("polarity/emoticons"), polarity)
}

/// Chat acronyms of one polarity, in Latin and Arabic letters.
pub fn acronyms(polarity: Polarity) -> impl Iterator<Item = &'static str> {
    signed(data!("polarity/acronyms"), polarity)
}

/// Interjections of one polarity. Laughter is positive.
pub fn interjections(polarity: Polarity) -> impl Iterator<Item = &'static str> {
    signed(data!("polarity/interjections"), polarity)
}

/// Khoja's root dictionary. A hamza is written أ, and a doubled root has both its letters.
pub fn roots() -> impl Iterator<Item = &'static str> {
    words(data!("roots"))
}

pub(crate) fn common_roots() -> impl Iterator<Item = &'static str> {
    words(data!("common-roots"))
}

pub(crate) fn polar(polarity: Polarity) -> impl Iterator<Item = &'static str> {
    let symbols = emoji(polarity).chain(emoticons(polarity));
    symbols
        .chain(acronyms(polarity))
        .chain(interjections(polarity))
}

pub(crate) fn all_emoticons() -> impl Iterator<Item = &'static str> {
    lines(data!("polarity/emoticons")).flat_map(|line| line.split_ascii_whitespace().skip(1))
}

pub(crate) fn doubled_words() -> impl Iterator<Item = &'static str> {
    words(data!("doubled"))
}

pub(crate) fn scope_enders() -> impl Iterator<Item = &'static str> {
    contrast_words().chain(words(data!("negation-idioms")))
}

pub(crate) fn negation_lookalikes() -> impl Iterator<Item = &'static str> {
    words(data!("negation-lookalikes"))
}

/// Khoja needs no help with the forms of الله, whose root it knows.
pub(crate) fn protected_words(for_khoja: bool) -> impl Iterator<Item = &'static str> {
    let names = if for_khoja { "" } else { data!("protected") };
    words(names).chain(negators()).chain([LAUGH, SNICKER])
}

pub(crate) fn rootless_words() -> impl Iterator<Item = &'static str> {
    words(data!("rootless"))
}

pub(crate) fn prayers() -> impl Iterator<Item = &'static str> {
    lines(data!("prayers"))
        .flat_map(|line| line.split('|'))
        .map(str::trim)
}

//! What the revised rules add to the original ones: more affixes and patterns, and knowledge of
//! which stems Arabic really has.
//!
//! A weak, doubled or hamzated root loses letters, so its stems fit many other words. The original
//! rules allow every root every pattern. These charge for a verb form that such a root is not known
//! to take, and prefer the stems that are listed.

use foldhash::HashMap;

use super::affixes::{Affixes, NONE, Slot, TENSES};
use super::patterns::{Group, IMPERFECTS, LONG_PASTS, NOUNS, PASTS, SHORT_PASTS};
use super::stems::root_letters;
use super::{IMPERFECT, NOUN, PAST, PAST_SHORT};
use crate::lexicon::{lines, words};

/// What a root adds to the cost of its unlisted stems: a common, a familiar and a rare one.
pub(super) const ROOT_COSTS: [u32; 3] = [2, 4, 8];
/// A listed stem is free, but two letters fit so many words that they cost this.
pub(super) const SHORT_LISTED_STEM: u32 = 2;
/// What a weak, doubled or hamzated root pays for a verb form that it is not known to take.
pub(super) const UNKNOWN_FORM: u32 = 7;

/// The question's أ, alone or before a conjunction.
const QUESTIONS: Slot = &[("ا", 12), ("اف", 12), ("او", 13)];
/// Written Arabic attaches these more often than the original costs suppose.
const CONJUNCTIONS: Slot = &[("", 0), ("و", 3), ("ف", 5)];
const PREPOSITIONS: Slot = &[("", 0), ("ب", 3), ("ل", 4), ("ك", 7)];
const PERSONS: Slot = &[("ي", 1), ("ت", 3), ("ن", 4), ("ا", 4)];
const EMPHASIS: Slot = &[("", 0), ("ل", 9)];

pub(super) fn affixes() -> Affixes {
    let mut all = Affixes::original();
    all.prefixes.add([CONJUNCTIONS, PREPOSITIONS, NONE], NOUN, false);
    all.prefixes.add([CONJUNCTIONS, TENSES, PERSONS], IMPERFECT, false);
    for kind in [NOUN, PAST, PAST_SHORT] {
        all.prefixes.add([QUESTIONS, NONE, NONE], kind, false);
        all.prefixes.add([CONJUNCTIONS, EMPHASIS, NONE], kind, false);
    }
    all.prefixes.add([QUESTIONS, NONE, PERSONS], IMPERFECT, false);
    all
}

/// For every three-letter root.
pub(super) const REGULAR: &[Group] = &[
    (NOUNS, &[("فعالي", 7), ("فعلي", 6), ("فعلوت", 12), ("فاعلي", 8), ("افعيل", 10), ("فوعل", 10)]),
];

pub(super) const HOLLOW: &[Group] = &[
    (NOUNS, &[("مفائل", 7), ("مفايل", 7), ("فيائل", 8)]),
    (LONG_PASTS, &[("افل", 8), ("استفل", 7), ("استفيل", 7), ("افتيل", 7)]),
    (SHORT_PASTS, &[("انفل", 6)]),
    (IMPERFECTS, &[("فتل", 8)]),
];

/// For roots that start with a hamza, which turns into ي after another.
pub(super) const FIRST_HAMZA: &[Group] = &[(NOUNS, &[("ايعال", 2)]), (PASTS, &[("اوعل", 6)])];

/// The derived verb forms by number, with the patterns of their verbs and those of their nouns.
const FORMS: [(u8, &str, &str); 7] = [
    (3, "فاعل فوعل", ""),
    (4, "افعل افال افيل افل اوعل", "مفيل افال ايعال"),
    (5, "تفعل اتفعل", "متفعل"),
    (6, "تفاعل اتفاعل", "تفاعل متفاعل"),
    (7, "انفعل نفعل انفال نفال انفل", "انفعال منفعل منفال انفيال"),
    (8, "افتعل فتعل افتال فتال افتل فتل افتيل اتعل تعل", "افتعال مفتعل مفتال افتيال اتعال متعل"),
    (10, "استفعل ستفعل استفال ستفال استفل ستفل استفيل ستفيل استفعي",
        "استفعال مستفعل استفال مستفيل مستفال استيعال"),
];

/// The derived form that a pattern belongs to, if only one has it.
pub(super) fn form_of(shape: &str, kinds: &[usize]) -> Option<u8> {
    let has_it = |&&(_, verbs, nouns): &&(u8, &str, &str)| {
        if kinds == NOUNS { nouns } else { verbs }.split(' ').any(|own| own == shape)
    };
    FORMS.iter().find(has_it).map(|&(form, ..)| form)
}

/// What the lists say of one root.
#[derive(Default)]
pub(super) struct Usage {
    /// The numbers of its derived forms.
    pub forms: Vec<u8>,
    /// Its listed stems, each with its kind.
    pub stems: Vec<(usize, &'static str)>,
}

/// The familiar roots, which are those that any list names, by the codes of their letters.
pub(super) fn usages() -> HashMap<Vec<u8>, Usage> {
    fn of<'a>(all: &'a mut HashMap<Vec<u8>, Usage>, root: &str) -> &'a mut Usage {
        all.entry(root_letters(root).unwrap_or_default()).or_default()
    }
    let headed = |file| lines(file).filter_map(|line| line.split_once(' '));
    let mut all = HashMap::default();
    for root in words(include_str!("../../../data/khoja/familiar-roots.txt")) {
        of(&mut all, root);
    }
    for (form, roots) in headed(include_str!("../../../data/khoja/forms.txt")) {
        words(roots).for_each(|root| of(&mut all, root).forms.extend(form.parse::<u8>()));
    }
    let nouns = [("noun", include_str!("../../../data/khoja/nouns.txt"))];
    for (kind, entries) in headed(include_str!("../../../data/khoja/verbs.txt")).chain(nouns) {
        let kind = match kind {
            "past" => PAST,
            "short" => PAST_SHORT,
            "imperfect" => IMPERFECT,
            _ => NOUN,
        };
        for (root, stems) in words(entries).filter_map(|entry| entry.split_once(':')) {
            of(&mut all, root).stems.extend(stems.split(',').map(|stem| (kind, stem)));
        }
    }
    all
}

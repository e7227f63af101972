//! The patterns that make stems from roots, and how unlikely each is.
//!
//! ف, ع and ل stand for the root's letters, as in the grammars, and ق for a fourth. An imperfect is
//! given without its person prefix, and a noun without its ة.

use super::{IMPERFECT, NOUN, PAST, PAST_SHORT};

/// Patterns with their costs, and the kinds of stem that they make.
pub(super) type Group = (&'static [usize], &'static [(&'static str, u32)]);

pub(super) const NOUNS: &[usize] = &[NOUN];
pub(super) const PASTS: &[usize] = &[PAST, PAST_SHORT];
pub(super) const LONG_PASTS: &[usize] = &[PAST];
pub(super) const SHORT_PASTS: &[usize] = &[PAST_SHORT];
pub(super) const IMPERFECTS: &[usize] = &[IMPERFECT];

/// For every three-letter root.
pub(super) const REGULAR: &[Group] = &[
    (NOUNS, &[
        ("فعل", 0), ("فاعل", 2), ("فعال", 2), ("فعيل", 2), ("فعول", 2), ("مفعل", 2), ("افعل", 4),
        ("مفعول", 3), ("تفعيل", 2), ("افعال", 2), ("مفاعل", 3), ("تفعل", 5), ("تفاعل", 4),
        ("مفتعل", 3), ("متفعل", 4), ("منفعل", 6), ("متفاعل", 4), ("افتعال", 2), ("انفعال", 4),
        ("استفعال", 2), ("مستفعل", 2), ("فواعل", 5), ("فعائل", 4), ("فعايل", 7), ("فعلاء", 5),
        ("افعلاء", 6), ("مفاعيل", 5), ("تفاعيل", 6), ("فواعيل", 7), ("افاعيل", 7), ("فعاعيل", 8),
        ("مفعال", 6), ("مفعيل", 8), ("فاعول", 7), ("افعول", 8), ("تفعال", 9), ("افاعل", 8),
        ("فعلان", 6), ("فعلن", 9), ("فيعل", 11),
    ]),
    (PASTS, &[
        ("فعل", 1), ("فاعل", 4), ("افعل", 3), ("تفعل", 4), ("تفاعل", 5), ("افتعل", 3), ("انفعل", 5),
        ("استفعل", 3), ("اتفعل", 7), ("اتفاعل", 8), ("فوعل", 10),
    ]),
    (IMPERFECTS, &[
        ("فعل", 0), ("فاعل", 3), ("تفعل", 3), ("تفاعل", 4), ("فتعل", 3), ("نفعل", 5), ("ستفعل", 2),
    ]),
];

/// For roots with و or ي in the middle, which turns into another long vowel or drops out.
pub(super) const HOLLOW: &[Group] = &[
    (NOUNS, &[
        ("فال", 2), ("فائل", 2), ("فايل", 4), ("فيل", 4), ("فيال", 3), ("مفال", 3), ("مفيل", 3),
        ("افال", 3), ("مفتال", 3), ("منفال", 6), ("افتيال", 2), ("انفيال", 4), ("استفال", 3),
        ("مستفيل", 2), ("مستفال", 5), ("تفييل", 4), ("فيلان", 8),
    ]),
    (LONG_PASTS, &[
        ("فال", 1), ("فيل", 5), ("افال", 3), ("افيل", 6), ("افتال", 3), ("انفال", 5), ("استفال", 3),
        ("فل", 8),
    ]),
    (SHORT_PASTS, &[("فل", 0), ("افل", 5), ("افتل", 5), ("استفل", 4)]),
    (IMPERFECTS, &[
        ("فال", 3), ("فيل", 2), ("فتال", 3), ("نفال", 6), ("ستفيل", 2), ("ستفال", 5), ("فل", 4),
        ("ستفل", 6),
    ]),
];

/// Where a root with ي has a twin with و, the verb is usually from the first: صار, طار, مال.
pub(super) const HOLLOW_YEH: &[Group] = &[(LONG_PASTS, &[("فال", 0)])];

/// For roots that start with و, which drops out, merges with a ت or turns into ي.
pub(super) const ASSIMILATED: &[Group] = &[
    (NOUNS, &[
        ("عل", 6), ("اتعال", 2), ("متعل", 3), ("ايعال", 3), ("استيعال", 3), ("ميعال", 4),
    ]),
    (PASTS, &[("اتعل", 3), ("عل", 10)]),
    (IMPERFECTS, &[("عل", 2), ("تعل", 3)]),
];

/// For roots whose last two letters are the same, beside the regular patterns with the two merged.
pub(super) const DOUBLED: &[Group] = &[(SHORT_PASTS, &[("فعي", 6), ("استفعي", 6)])];

/// For four-letter roots.
pub(super) const QUADRILITERAL: &[Group] = &[
    (NOUNS, &[
        ("فعلق", 1), ("مفعلق", 3), ("تفعلق", 4), ("متفعلق", 4), ("فعالق", 3), ("فعلاق", 3),
        ("فعلوق", 4), ("فعليق", 4), ("فعاليق", 4), ("فعلقاء", 5), ("افعلقاق", 4), ("فعلقيق", 6),
    ]),
    (PASTS, &[("فعلق", 2), ("تفعلق", 4), ("اتفعلق", 6), ("افعلق", 5)]),
    (IMPERFECTS, &[("فعلق", 1), ("تفعلق", 3)]),
];

/// Stems that no pattern gives, with their roots, under the original rules.
pub(super) const IRREGULAR: &[(usize, &str, &str)] = &[
    (NOUN, "اب", "أبو"), (NOUN, "اخ", "أخو"), (NOUN, "اخت", "أخو"), (NOUN, "ابن", "بنو"),
    (NOUN, "بنت", "بنو"), (NOUN, "اسم", "سمو"), (NOUN, "يد", "يدي"), (NOUN, "دم", "دمي"),
    (NOUN, "ماء", "موه"), (NOUN, "ناس", "أنس"), (NOUN, "امرا", "مرأ"), (NOUN, "اثن", "ثني"),
    (NOUN, "ايام", "يوم"), (NOUN, "اشياء", "شيأ"), (NOUN, "شي", "شيأ"), (NOUN, "دنيا", "دنو"),
    (NOUN, "امهات", "أمم"), (NOUN, "اتخاذ", "أخذ"), (PAST, "اتخذ", "أخذ"), (PAST, "خذ", "أخذ"),
    (IMPERFECT, "تخذ", "أخذ"), (IMPERFECT, "ري", "رأي"), (IMPERFECT, "را", "رأي"),
    (NOUN, "الله", "أله"), (NOUN, "لله", "أله"), (NOUN, "اللهم", "أله"), (NOUN, "تالله", "أله"),
];

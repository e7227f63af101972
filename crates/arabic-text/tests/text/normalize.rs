use std::borrow::Cow;

use arabic_text::{Normalizer, NormalizerConfig, Stretch, TehMarbuta, Yeh, is_arabic_letter};

use crate::{all_words, assert_tokens};

/// The normaliser alone and the analyzer must both give these.
#[track_caller]
fn assert_normal(cases: &[(&str, &str)]) {
    let normalizer = Normalizer::default();
    for (text, expected) in cases {
        let normal = normalizer.normalize(text);
        assert_eq!(
            normal.split_whitespace().collect::<Vec<_>>().join(" "),
            *expected,
            "{text:?}"
        );
    }
    assert_tokens(&all_words(), cases);
}

#[test]
fn shaped_letters_and_ligatures_become_ordinary_letters() {
    assert_normal(&[
        ("\u{FEE3}\u{FEC4}\u{FECC}\u{FEE2}", "مطعم"),
        ("\u{FEFB} ك\u{FEFC}م ا\u{FEF7}كل", "لا كلام الاكل"),
        ("و\u{FDF2} ا\u{FDF2}", "والله الله"),
        ("20\u{FDFC}", "20 ريال"),
        ("النبي\u{FDFA}قال", "النبي صلي الله عليه وسلم قال"),
        ("\u{FDFD}", "بسم الله الرحمن الرحيم"),
        ("ＧＯＯＤ 𝐧𝐢𝐜𝐞", "good nice"),
    ]);
}

#[test]
fn no_mark_or_invisible_character_cuts_a_word() {
    let marks = ('\u{64B}'..='\u{652}')
        .chain('\u{6D6}'..='\u{6DC}')
        .chain('\u{FE70}'..='\u{FE74}')
        .chain('\u{FE76}'..='\u{FE7F}')
        .chain('\u{FC5E}'..='\u{FC63}')
        .chain('\u{200C}'..='\u{200F}')
        .chain('\u{202A}'..='\u{202E}')
        .chain('\u{2066}'..='\u{2069}')
        .chain("\u{640}\u{670}\u{6E5}\u{8F0}\u{61C}\u{AD}\u{FEFF}\u{336}\u{E49}\u{FCF2}".chars());
    for mark in marks {
        assert_normal(&[(&format!("{mark}مط{mark}عم{mark} {mark}"), "مطعم")]);
    }
    assert_normal(&[("اكل\u{200B}طيب\u{A0}فعلا", "اكل طيب فعلا")]);
}

#[test]
fn letters_and_digits_are_folded() {
    assert_normal(&[
        ("کتاب جمیل ٱلیوم", "كتاب جميل اليوم"),
        ("أكل إدارة آخر مستشفى", "اكل اداره اخر مستشفي"),
        ("مسو\u{654}ول ري\u{654}يس ری\u{654}يس", "مسؤول رئيس رئيس"),
        ("٢٠٢٤ ۴۵ ٣٫٥", "2024 45 3.5"),
        ("Cafe\u{301} हिन्दी", "café हिन्दी"),
    ]);
}

#[test]
fn stretching_is_undone_and_real_doubles_survive() {
    assert_normal(&[
        ("جمييييل حلـوـوـو غاالي لاااا للللا", "جميل حلو غالي لا لا"),
        (
            "واللللله اللهههه الللليل لللله للللتوصيل",
            "والله الله الليل لله للتوصيل",
        ),
        (
            "ممممتازة ممممل ممللللل ضررررر مممشكله",
            "ممتازه ممل ممل ضرر مشكله",
        ),
        (
            "ممنوع سبب يشبهه أأكل لاأريد تتتابع",
            "ممنوع سبب يشبهه ااكل لااريد تتابع",
        ),
        ("goooood 1000000", "good 1000000"),
    ]);
}

#[test]
fn laughter_of_any_length_is_one_token() {
    assert_normal(&[
        ("ههه هههههههه هاهاها ههههخخخ", "ههه ههه ههه ههه"),
        ("خخخخخخ hahahaha HHHHH", "خخخ haha haha"),
        ("ههههههعجبني", "ههه عجبني"),
    ]);
}

#[test]
fn the_normaliser_alone_keeps_links_punctuation_and_joined_emoji() {
    let normalizer = Normalizer::default();
    assert_eq!(
        normalizer.normalize("رأي: https://www.x.org/AAAb 👨‍👩‍👧 👍🏾!!!\n"),
        "راي: https://www.x.org/AAAb 👨‍👩‍👧 👍!!!\n"
    );
    assert!(matches!(
        normalizer.normalize("نص نظيف، ok"),
        Cow::Borrowed(_)
    ));
}

#[test]
fn each_step_works_by_itself() {
    type Enable = fn(&mut NormalizerConfig);
    let words = [
        "ب\u{200F}ب",
        "\u{FEFB}",
        "ک",
        "٣",
        "A",
        "بَ",
        "بـ",
        "أ",
        "ى",
        "ة",
        "بووو",
        "البيت",
    ];
    let steps: [(Enable, &str); 12] = [
        (|c| c.remove_invisible = true, "بب"),
        (|c| c.nfkc = true, "لا"),
        (|c| c.fold_variants = true, "ك"),
        (|c| c.fold_digits = true, "3"),
        (|c| c.lowercase = true, "a"),
        (|c| c.remove_marks = true, "ب"),
        (|c| c.remove_tatweel = true, "ب"),
        (|c| c.fold_alef = true, "ا"),
        (|c| c.yeh = Yeh::Dotted, "ي"),
        (|c| c.teh_marbuta = TehMarbuta::Heh, "ه"),
        (|c| c.stretch = Stretch::Collapse, "بو"),
        (|c| c.strip_article = true, "بيت"),
    ];
    for (index, (enable, changed)) in steps.into_iter().enumerate() {
        let mut config = NormalizerConfig::none();
        enable(&mut config);
        let mut expected = words;
        expected[index] = changed;
        assert_eq!(
            Normalizer::new(&config).normalize(&words.join(" ")),
            expected.join(" ")
        );
    }
}

#[test]
fn arabic_letters_are_told_from_other_characters() {
    assert!("ءبيپ\u{FEFB}\u{FDFA}".chars().all(is_arabic_letter));
    assert!(
        !"a1٣،ـ\u{64E}\u{FE70}\u{FEFF}﴿"
            .chars()
            .any(is_arabic_letter)
    );
}

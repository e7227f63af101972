//! The normaliser's switches.

use crate::settings::{WordList, choices, settings};

settings! {
    /// The steps of normalisation, in the order that they run. Each can be switched by itself.
    pub struct NormalizerConfig {
        /// Turn the zero-width space into a space, and drop direction marks and joiners.
        pub remove_invisible: bool,
        /// Apply NFKC, which turns shaped letters and ligatures into ordinary letters.
        pub nfkc: bool,
        /// Turn Persian, Urdu and decorative letters into Arabic ones, and wasla into alef.
        pub fold_variants: bool,
        /// Turn Arabic-Indic and Persian digits into 0 to 9.
        pub fold_digits: bool,
        /// Put other scripts in lower case.
        pub lowercase: bool,
        /// Drop vowel signs, Quranic annotation and decorative marks.
        pub remove_marks: bool,
        /// Drop the tatweel.
        pub remove_tatweel: bool,
        /// Turn أ, إ and آ into ا.
        pub fold_alef: bool,
        /// What becomes of ى and ي.
        pub yeh: Yeh,
        /// What becomes of ة.
        pub teh_marbuta: TehMarbuta,
        /// What becomes of ؤ, ئ and ء.
        pub hamza: Hamza,
        /// What becomes of repeated letters.
        pub stretch: Stretch,
        /// Words whose double letter is restored when it is stretched: مممممتاز gives ممتاز.
        pub doubled_words: WordList,
        /// Drop the article ال from the start of words. Off by default.
        pub strip_article: bool,
    }
}

impl Default for NormalizerConfig {
    fn default() -> Self {
        Self {
            remove_invisible: true,
            nfkc: true,
            fold_variants: true,
            fold_digits: true,
            lowercase: true,
            remove_marks: true,
            remove_tatweel: true,
            fold_alef: true,
            yeh: Yeh::Dotted,
            teh_marbuta: TehMarbuta::Heh,
            stretch: Stretch::Collapse,
            ..Self::none()
        }
    }
}

impl NormalizerConfig {
    /// Every step off: text stays as it is.
    pub fn none() -> Self {
        Self {
            remove_invisible: false,
            nfkc: false,
            fold_variants: false,
            fold_digits: false,
            lowercase: false,
            remove_marks: false,
            remove_tatweel: false,
            fold_alef: false,
            yeh: Yeh::Keep,
            teh_marbuta: TehMarbuta::Keep,
            hamza: Hamza::Keep,
            stretch: Stretch::Keep,
            doubled_words: WordList::default(),
            strip_article: false,
        }
    }
}

choices! {
    /// What becomes of ى and ي.
    pub enum Yeh {
        /// They stay apart.
        Keep,
        /// ى becomes ي. The default.
        Dotted,
        /// ي becomes ى at the end of a word.
        FinalDotless,
    }
}

choices! {
    /// What becomes of ة.
    pub enum TehMarbuta {
        /// It stays.
        Keep,
        /// It becomes ه. The default.
        Heh,
        /// It becomes ه at the end of a word.
        FinalHeh,
    }
}

choices! {
    /// What becomes of ؤ, ئ and ء.
    pub enum Hamza {
        /// They stay. The default.
        Keep,
        /// ؤ and ئ become ء.
        Bare,
        /// ؤ becomes و, ئ becomes ي, and ء becomes ا at the start of a word.
        Seat,
    }
}

choices! {
    /// What becomes of repeated letters.
    pub enum Stretch {
        /// They stay.
        Keep,
        /// Stretching is undone, while real double letters and laughter survive. The default.
        Collapse,
        /// Every run of a letter becomes one letter, so الله becomes اله.
        Single,
    }
}

//! The steps that work a character at a time.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_compatible;

use super::{Hamza, NormalizerConfig, TehMarbuta, Yeh};
use crate::chars::{
    ALEF, ALEF_HAMZA_ABOVE, ALEF_HAMZA_BELOW, ALEF_MADDA, ALEF_MAKSURA, BASMALA, Class, HAMZA, HEH,
    SUKUN, TATWEEL, TEH_MARBUTA, WAW, WAW_HAMZA, YEH, YEH_HAMZA, class,
};

/// Unicode gives this ligature no decomposition.
const BASMALA_WORDS: &str = "بسم الله الرحمن الرحيم";

/// Each Arabic letter with the Persian, Urdu, Kurdish and Maghrebi letters typed in its place.
const VARIANTS: [(char, &str); 17] = [
    (ALEF, "ٱٲٳ"),
    ('ب', "پٻ"),
    ('ت', "ٹټٺ"),
    ('ج', "چڃڄ"),
    ('د', "ڈډ"),
    ('ر', "ڑڕړ"),
    ('ز', "ژ"),
    ('ش', "ڜ"),
    ('ف', "ڤڥڢ"),
    ('ق', "ڨڧ"),
    ('ك', "کڪګگڬڭڮڰڲڳݣػؼ"),
    ('ل', "ڵڶڷڸ"),
    ('ن', "ںڼ"),
    (HEH, "ھہەۀۂۿ"),
    (TEH_MARBUTA, "ۃ"),
    (WAW, "ۄۅۆۇۈۉۊۋۏ"),
    (YEH, "یۍێېۑے"),
];

impl NormalizerConfig {
    /// Appends `text` to `out` after every step that needs no word boundaries.
    pub(super) fn fold(&self, text: &str, out: &mut String, scratch: &mut String) {
        if text.bytes().all(|byte| byte.is_ascii_graphic()) {
            let start = out.len();
            out.push_str(text);
            if self.lowercase {
                out[start..].make_ascii_lowercase();
            }
            return;
        }
        // Folding comes between NFKC's two halves, so that a Persian yeh and a hamza make ئ.
        scratch.clear();
        for c in text.chars() {
            self.decompose(c, scratch);
        }
        let mut takes_marks = false;
        let mut finish = |c: char| match class(c) {
            Class::Mark if self.remove_marks && !takes_marks => {}
            Class::Mark => out.push(c),
            class => {
                // Indic and East Asian scripts spell with marks.
                takes_marks = class == Class::Letter
                    && matches!(c, '\u{900}'..='\u{1CFF}' | '\u{3040}'..='\u{D7FF}');
                out.push(self.fold_letter(c));
            }
        };
        if self.nfkc && !scratch.chars().all(never_composes) {
            scratch.nfc().for_each(&mut finish);
        } else {
            scratch.chars().for_each(&mut finish);
        }
    }

    fn decompose(&self, c: char, out: &mut String) {
        let class = class(c);
        match class {
            Class::Format if self.remove_invisible => {}
            Class::Space if self.remove_invisible && !c.is_whitespace() => out.push(' '),
            // A tail fragment, unlike the other isolated vowel forms, has no decomposition.
            Class::Mark if self.remove_marks && c == '\u{FE73}' => {}
            _ if !self.nfkc || c.is_ascii() || matches!(c, ALEF..=SUKUN) => {
                self.push_folded(c, out)
            }
            Class::Phrase => {
                // These words stand apart even when the ligature touches its neighbours.
                out.push(' ');
                if c == BASMALA {
                    out.push_str(BASMALA_WORDS);
                } else {
                    decompose_compatible(c, |part| self.push_folded(part, out));
                }
                out.push(' ');
            }
            // NFKC seats an isolated vowel form on a space, which would cut its word in two.
            _ => decompose_compatible(c, |part| {
                if part != ' ' || class != Class::Mark {
                    self.push_folded(part, out);
                }
            }),
        }
    }

    fn push_folded(&self, c: char, out: &mut String) {
        match c {
            TATWEEL if self.remove_tatweel => {}
            '٠'..='٩' | '۰'..='۹' if self.fold_digits => {
                out.push(char::from(b'0' + c as u8 % 16))
            }
            '٫' if self.fold_digits => out.push('.'),
            '٬' if self.fold_digits => out.push(','),
            'ػ' | 'ؼ' | '\u{671}'..='\u{77F}' if self.fold_variants => {
                let variant = VARIANTS.iter().find(|(_, variants)| variants.contains(c));
                out.push(variant.map_or(c, |&(letter, _)| letter));
            }
            '\u{600}'..='\u{6FF}' => out.push(c),
            _ if self.lowercase => out.extend(c.to_lowercase()),
            _ => out.push(c),
        }
    }

    /// Folds alef, yeh, teh marbuta and hamza, as far as their place in the word does not matter.
    pub(crate) fn fold_letter(&self, c: char) -> char {
        match c {
            ALEF_MADDA | ALEF_HAMZA_ABOVE | ALEF_HAMZA_BELOW if self.fold_alef => ALEF,
            ALEF_MAKSURA if self.yeh == Yeh::Dotted => YEH,
            TEH_MARBUTA if self.teh_marbuta == TehMarbuta::Heh => HEH,
            WAW_HAMZA | YEH_HAMZA if self.hamza == Hamza::Bare => HAMZA,
            WAW_HAMZA if self.hamza == Hamza::Seat => WAW,
            YEH_HAMZA if self.hamza == Hamza::Seat => YEH,
            _ => c,
        }
    }
}

fn never_composes(c: char) -> bool {
    c.is_ascii() || matches!(c, HAMZA..=YEH)
}

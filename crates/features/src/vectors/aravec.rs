const ALEF: char = '\u{627}';
const HEH: char = '\u{647}';
const WAW: char = '\u{648}';
const ALEF_MAKSURA: char = '\u{649}';
const YEH: char = '\u{64a}';
const TEH_MARBUTA: char = '\u{629}';
const TATWEEL: char = '\u{640}';
const COMMA: char = '\u{60c}';
const QUESTION_MARK: char = '\u{61f}';

/// Spells a text as the keys of the AraVec vectors are spelled, faults and all: any run of a
/// character is cut to two (so 1000 becomes 100), and a lone و or يا joins the next word.
///
/// ```
/// assert_eq!(mashair_features::aravec_spelling("طاووس جمييييلة"), "طاوس جميله");
/// ```
pub fn aravec_spelling(text: &str) -> String {
    let is_vowel_mark = |c: &char| matches!(c, '\u{617}'..='\u{61a}' | '\u{64b}'..='\u{652}');
    let bare: Vec<char> = text.chars().filter(|c| !is_vowel_mark(c)).collect();
    let mut spelled = String::with_capacity(text.len());
    for run in bare.chunk_by(|a, b| a == b) {
        let most = if matches!(run[0], ALEF | WAW | YEH) {
            1
        } else {
            2
        };
        for &c in run.iter().take(most) {
            match c {
                '\u{622}' | '\u{623}' | '\u{625}' => spelled.push(ALEF),
                TEH_MARBUTA => spelled.push(HEH),
                ALEF_MAKSURA => spelled.push(YEH),
                '_' | '-' | '\n' | '\t' => spelled.push(' '),
                '/' | '.' | '"' | '\'' | '\\' | COMMA | TATWEEL => {}
                '?' | '!' | QUESTION_MARK => spelled.extend([' ', c, ' ']),
                _ => spelled.push(c),
            }
        }
    }
    let joined = spelled.replace(" و ", " و").replace(" يا ", " يا");
    joined.trim().to_owned()
}

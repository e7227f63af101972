//! HTML, and the placeholders that stand where something was taken out of a text.

/// A longer tag is not looked for, which keeps a text of many `<` linear.
const LONGEST_TAG: usize = 1_000;
const LONGEST_ENTITY: usize = 10;

#[derive(Clone, Debug)]
pub(crate) struct Markup {
    placeholders: Vec<String>,
    first_bytes: [bool; 256],
}

impl Markup {
    pub fn new(placeholders: Vec<String>) -> Self {
        let mut first_bytes = [false; 256];
        let firsts = placeholders.iter().filter_map(|p| p.bytes().next());
        for byte in firsts.chain(*b"<&") {
            first_bytes[usize::from(byte)] = true;
        }
        Self {
            placeholders,
            first_bytes,
        }
    }

    /// The length of the tag, entity or placeholder that `text` starts with.
    #[inline]
    pub fn length(&self, text: &str) -> Option<usize> {
        if !self.first_bytes[usize::from(*text.as_bytes().first()?)] {
            return None;
        }
        let placeholder = |placeholder: &String| {
            let rest = text.strip_prefix(placeholder.as_str())?;
            let is_ascii_word = |c: char| c.is_ascii_alphanumeric();
            let runs_on = placeholder.ends_with(is_ascii_word) && rest.starts_with(is_ascii_word);
            (!runs_on && !placeholder.is_empty()).then_some(placeholder.len())
        };
        let html = || tag(text, "<", ">").or_else(|| tag(text, "&lt;", "&gt;"));
        (self.placeholders.iter().find_map(placeholder)).or_else(|| html().or_else(|| entity(text)))
    }
}

fn tag(text: &str, open: &str, close: &str) -> Option<usize> {
    let rest = text.strip_prefix(open)?;
    let rest = &rest[..rest.floor_char_boundary(LONGEST_TAG)];
    let rest = rest.split(open).next()?;
    let (inside, _) = rest.split_once(close)?;
    let named = inside.trim_start_matches('/').trim_end_matches(['/', ' ']);
    let attributes = named.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    // People also put angle brackets around their own words.
    let is_tag = named.starts_with(|c: char| c.is_ascii_alphabetic())
        && (attributes.is_empty() || attributes.starts_with(' ') && attributes.contains('='));
    (is_tag || inside.starts_with("!--")).then_some(open.len() + inside.len() + close.len())
}

/// An entity such as `&nbsp;`, unless it spells punctuation that the tokeniser knows.
fn entity(text: &str) -> Option<usize> {
    let name = text.strip_prefix('&')?.bytes().take(LONGEST_ENTITY);
    let length = 1 + name
        .take_while(|b| b.is_ascii_alphanumeric() || *b == b'#')
        .count();
    let is_known = super::ENTITIES.iter().any(|(e, _)| text.starts_with(e));
    (length > 2 && text[length..].starts_with(';') && !is_known).then_some(length + 1)
}

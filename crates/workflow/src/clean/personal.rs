//! Taking personal data out of texts and tables.

use std::ops::Range;

use arabic_text::{Analyzer, Handling, TokenKind, Tokens};
use foldhash::HashSet;
use mashair_corpus::internal::{letters, trim};

use super::phrases::{Phrases, analyzer};
use super::{CleanOptions, PersonalData, phone};
use crate::Result;

/// The names of columns that hold one kind of personal data, as [`letters`] spells them.
const COLUMN_NAMES: [(PersonalData, &str); 3] = [
    (
        PersonalData::Phone,
        "phone phonenumber phoneno mobile mobilenumber mobileno telephone tel msisdn whatsapp \
        هاتف الهاتف رقمالهاتف جوال الجوال رقمالجوال الموبايل رقمالموبايل",
    ),
    (
        PersonalData::Email,
        "email emailaddress mail البريد البريدالالكتروني الايميل",
    ),
    (
        PersonalData::Handle,
        "user username screenname userscreenname handle author authorname authorusername \
        displayname userid useridstr authorid inreplytoscreenname inreplytouserid inreplytouseridstr \
        mentions usermentions customername firstname lastname المستخدم اسمالمستخدم اسمالعميل الاسم",
    ),
];
/// Objects of a tweet export that describe a person.
const PEOPLE: [&str; 4] = ["user", "author", "customer", "users"];
/// The fields of such an object that say who it is, beside those above.
const IDENTITY_FIELDS: &str =
    "name fullname id idstr url description profileimageurl profileimageurlhttps profilebannerurl";
/// The preposition that is normalised to the same letters as the name علي.
const ON: &str = "على";
/// A shorter name with a letter before it is too often another word: عيد and بعيد.
const LETTERS_FOR_PREFIXES: usize = 4;

/// The kind of personal data that a column with this name, or dotted path, holds.
pub(super) fn column_kind(name: &str) -> Option<PersonalData> {
    let mut path = name.rsplit('.').map(letters);
    let field = path.next()?;
    let is_among = |names: &str| names.split(' ').any(|name| name == field);
    let of_person = path
        .next()
        .is_some_and(|parent| PEOPLE.contains(&parent.as_str()));
    let named = COLUMN_NAMES
        .iter()
        .find(|(_, names)| is_among(names))
        .map(|(kind, _)| *kind);
    named.or((of_person && is_among(IDENTITY_FIELDS)).then_some(PersonalData::Handle))
}

/// A text with pieces taken out, and what they were.
pub(super) struct Redacted {
    pub(super) text: String,
    pub(super) removed: Vec<PersonalData>,
}

pub(super) struct Redactor {
    pub(super) analyzer: Analyzer,
    pub(super) kinds: Vec<PersonalData>,
    names: Phrases,
    /// The companies' own handles, normalised.
    public_handles: HashSet<String>,
}

impl Redactor {
    pub(super) fn new(options: &CleanOptions) -> Result<Self> {
        let analyzer = analyzer(Handling::Split);
        let mut names = Phrases::default();
        for name in options.remove_names.iter().map(|name| trim(name)) {
            names.insert(&analyzer, name, 0)?;
            if name.chars().count() >= LETTERS_FOR_PREFIXES
                && name.starts_with(arabic_text::is_arabic_letter)
            {
                for prefix in ['و', 'ل', 'ب'] {
                    names.insert(&analyzer, &format!("{prefix}{name}"), 0)?;
                }
            }
        }
        let handle = |keyword: &str| {
            analyzer
                .tokens(&format!("@{}", keyword.trim_start_matches('@')))
                .to_string()
        };
        let public_handles = options
            .company_keywords()
            .map(|(_, keyword)| handle(keyword))
            .collect();
        let switches = [
            (PersonalData::Phone, options.remove_phones),
            (PersonalData::Email, options.remove_emails),
            (PersonalData::Handle, options.remove_handles),
            (PersonalData::Name, !names.is_empty()),
        ];
        let kinds = switches
            .into_iter()
            .filter_map(|(kind, is_on)| is_on.then_some(kind))
            .collect();
        Ok(Self {
            analyzer,
            kinds,
            names,
            public_handles,
        })
    }

    /// `text` without personal data, if it has any. `tokens` are its tokens.
    pub(super) fn redact(&self, text: &str, tokens: &Tokens) -> Option<Redacted> {
        self.redact_where(text, tokens, |_, _| true)
    }

    /// The same for a cell of another column, where a lone number or `@name` is an id or a company.
    pub(super) fn redact_cell(&self, cell: &str, tokens: &mut Tokens) -> Option<Redacted> {
        let is_prose = trim(cell).contains(' ') && cell.contains(char::is_alphabetic);
        if !is_prose
            && self.names.is_empty()
            && !cell.contains('@')
            && !cell.starts_with(['+', '0', '٠'])
        {
            return None;
        }
        self.analyzer.analyze(cell, tokens);
        self.redact_where(cell, tokens, |kind, piece| match kind {
            PersonalData::Phone => is_prose || piece.starts_with(['+', '0', '٠']),
            PersonalData::Handle => is_prose,
            PersonalData::Email | PersonalData::Name => true,
        })
    }

    fn redact_where(
        &self,
        text: &str,
        tokens: &Tokens,
        accept: impl Fn(PersonalData, &str) -> bool,
    ) -> Option<Redacted> {
        let mut pieces: Vec<(Range<usize>, PersonalData)> = Vec::new();
        let mut add = |span: Range<usize>, kind| {
            if self.kinds.contains(&kind) && accept(kind, &text[span.clone()]) {
                pieces.push((span, kind));
            }
        };
        for token in tokens {
            match token.kind {
                TokenKind::Mention if !self.public_handles.contains(token.text) => {
                    add(token.span, PersonalData::Handle)
                }
                TokenKind::Link if is_email(token.text) => add(token.span, PersonalData::Email),
                _ => {}
            }
        }
        phone::find(text, &mut |span| add(span, PersonalData::Phone));
        for (_, span) in self
            .names
            .find(tokens)
            .filter(|(_, span)| &text[span.clone()] != ON)
        {
            add(span, PersonalData::Name);
        }
        (!pieces.is_empty()).then(|| cut(text, pieces))
    }
}

/// Whether a link token is an e-mail address.
pub(super) fn is_email(link: &str) -> bool {
    link.split('/')
        .next()
        .is_some_and(|host| host.contains('@'))
}

/// `text` without `pieces`, and with one space where one stood between words.
fn cut(text: &str, mut pieces: Vec<(Range<usize>, PersonalData)>) -> Redacted {
    pieces.sort_by_key(|(span, _)| (span.start, usize::MAX - span.end));
    let mut redacted = Redacted {
        text: String::with_capacity(text.len()),
        removed: Vec::new(),
    };
    let mut keep = |part: &str| {
        let (part, text) = (part.trim_matches(' '), &mut redacted.text);
        if !part.is_empty()
            && !text.is_empty()
            && !text.ends_with('\n')
            && !part.starts_with(['\r', '\n'])
        {
            text.push(' ');
        }
        text.push_str(part);
    };
    let mut end = 0;
    for (span, kind) in pieces {
        // A number inside an address goes with the address.
        if span.start >= end {
            keep(&text[end..span.start]);
            redacted.removed.push(kind);
        }
        end = end.max(span.end);
    }
    keep(&text[end..]);
    redacted
}

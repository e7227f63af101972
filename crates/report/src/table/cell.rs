//! One cell of a table.

use mashair_eval::Interval;
use mashair_pipeline::Explanation;

use crate::chart::Svg;
use crate::writing::{self, MISSING};

/// A page shows this much of one text, which is all of any tweet.
const MOST_CHARACTERS: usize = 600;
/// Marking more words than this would hide the ones that matter.
const MOST_MARKS: usize = 8;
/// A word with less than this share of the greatest weight is not marked.
const FAINTEST_WORD: f32 = 0.1;

/// A cell of a [`Table`](crate::Table). Strings and counts convert into one, and so does an
/// `Option` of anything that does.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub(crate) text: String,
    pub(crate) content: Content,
    /// Its style on a page.
    pub(crate) class: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content {
    Text,
    /// Aligned to the right, with the value that CSV gets if there is one.
    Figure(Option<f64>),
    /// A figure with its value, and a smaller line in brackets under it.
    Detailed(f64),
    Missing,
    /// Shown on a page only. A column is left out elsewhere when its heading is one.
    Drawing(Svg),
    /// One of the user's texts, in pieces that a page may mark.
    Quote(Vec<Piece>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Piece {
    pub text: String,
    pub weight: f32,
    /// Empty for a piece that is not marked.
    pub class: String,
}

impl Cell {
    fn new(text: String, content: Content) -> Self {
        Self {
            text,
            content,
            class: String::new(),
        }
    }

    fn figure(text: String, value: f64) -> Self {
        if value.is_finite() {
            Self::new(text, Content::Figure(Some(value)))
        } else {
            Self::missing()
        }
    }

    fn missing() -> Self {
        Self::new(MISSING.to_owned(), Content::Missing)
    }

    /// A number, shown to `decimals` places. CSV gets all its digits.
    pub fn number(value: f64, decimals: u8) -> Self {
        Self::figure(format!("{value:.*}", usize::from(decimals)), value)
    }

    /// A fraction, shown as `87.5%`. CSV gets the fraction.
    pub fn percent(fraction: f64) -> Self {
        Self::figure(writing::percent(fraction), fraction)
    }

    /// A difference of two fractions, shown in points, as `+1.2`. CSV gets the fraction.
    pub fn gain(difference: f64) -> Self {
        Self::figure(format!("{:+.1}", 100.0 * difference), difference)
    }

    /// An interval of fractions, as `85.1 to 89.6`.
    pub fn interval(interval: Interval) -> Self {
        Self::range(writing::range(interval))
    }

    pub(crate) fn range(text: String) -> Self {
        Self::new(text, Content::Figure(None)).styled("quiet")
    }

    pub(crate) fn detailed(lead: String, value: f64, detail: &str) -> Self {
        Self::new(format!("{lead} ({detail})"), Content::Detailed(value))
    }

    pub(crate) fn lead(&self) -> &str {
        self.text
            .split_once(" (")
            .map_or(&self.text, |(lead, _)| lead)
    }

    pub(crate) fn detail(&self) -> &str {
        self.text[self.lead().len()..].trim_matches([' ', '(', ')'])
    }

    /// A fraction with its interval, as `87.5 (85.1 to 89.6)`. CSV gets the fraction.
    pub fn estimate(fraction: f64, interval: Interval) -> Self {
        let text = format!("{:.1} ({})", 100.0 * fraction, writing::range(interval));
        Self::figure(text, fraction)
    }

    /// A p-value, as `0.042` or `<0.001`. CSV gets all its digits.
    pub fn p_value(p: f64) -> Self {
        if p < 0.001 {
            Self::figure("<0.001".to_owned(), p)
        } else {
            Self::number(p, 3)
        }
    }

    pub(crate) fn styled(mut self, class: impl Into<String>) -> Self {
        self.class = class.into();
        self
    }

    /// One of the user's texts, shortened if it is very long.
    pub(crate) fn quote(text: &str) -> Self {
        Self::marked(text, std::iter::empty())
    }

    /// As [`quote`](Self::quote), with the words that moved its prediction marked.
    pub(crate) fn explained(text: &str, explanation: &Explanation) -> Self {
        let mut words = explanation.strongest(MOST_MARKS);
        let greatest = words.first().map_or(0.0, |word| word.weight.abs());
        words.sort_by_key(|word| word.span.start);
        let marks = words.into_iter().filter_map(|word| {
            let strength = word.weight.abs() / greatest;
            let side = if word.weight > 0.0 { "towards" } else { "away" };
            let class = format!("{side} strength-{}", (3.0 * strength).ceil());
            (strength >= FAINTEST_WORD).then(|| (word.span.clone(), word.weight, class))
        });
        Self::marked(text, marks)
    }

    fn marked(
        text: &str,
        marks: impl Iterator<Item = (std::ops::Range<usize>, f32, String)>,
    ) -> Self {
        let shown = writing::start(text, MOST_CHARACTERS);
        let ending = if shown.len() < text.len() { "…" } else { "" };
        let plain = |text: String| Piece {
            text,
            weight: 0.0,
            class: String::new(),
        };
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (span, weight, class) in marks {
            if let (Some(before), Some(word)) =
                (shown.get(done..span.start), shown.get(span.clone()))
            {
                pieces.extend([
                    plain(before.to_owned()),
                    Piece {
                        text: word.to_owned(),
                        weight,
                        class,
                    },
                ]);
                done = span.end;
            }
        }
        pieces.push(plain(format!("{}{ending}", &shown[done..])));
        Self::new(format!("{shown}{ending}"), Content::Quote(pieces)).styled("quote")
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::new(text, Content::Text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::figure(writing::count(count), count as f64)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(cell: Option<T>) -> Self {
        cell.map_or_else(Self::missing, Into::into)
    }
}

impl Svg {
    pub(crate) fn cell(self) -> Cell {
        Cell::new(String::new(), Content::Drawing(self)).styled("drawing")
    }
}

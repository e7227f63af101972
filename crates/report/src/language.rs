//! The languages of a page.

use mashair_eval::Interval;

use crate::writing::count;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Language {
    #[default]
    English,
    Arabic,
}

/// One of two format strings, English and then Arabic, by a [`Language`].
macro_rules! say {
    ($language:expr, $english:literal, $arabic:literal) => {
        match $language {
            $crate::language::Language::English => format!($english),
            $crate::language::Language::Arabic => format!($arabic),
        }
    };
}
pub(crate) use say;

impl Language {
    pub fn pick(self, english: &'static str, arabic: &'static str) -> &'static str {
        match self {
            Self::English => english,
            Self::Arabic => arabic,
        }
    }

    /// `85.1 to 89.6`, to this many decimals.
    pub fn range(self, interval: Interval, decimals: usize) -> String {
        let (low, high) = (100.0 * interval.low, 100.0 * interval.high);
        say!(
            self,
            "{low:.decimals$} to {high:.decimals$}",
            "{low:.decimals$} إلى {high:.decimals$}"
        )
    }

    /// Says that only the largest groups are there, if that is so.
    pub fn largest(self, shown: usize, all: usize) -> Option<String> {
        let groups = count(all);
        (shown < all).then(|| {
            say!(
                self,
                "Shown: {shown} of {groups} groups, the largest and those in the findings.",
                "المعروض {shown} من {groups} مجموعة: أكبرها وما ورد في الخلاصة."
            )
        })
    }
}

//! Reducing words to stems or roots.

mod khoja;
pub(crate) mod light10;

use std::fmt;
use std::str::FromStr;

pub(crate) use self::khoja::Batch;
pub use self::khoja::Khoja;
pub use self::light10::Light10;
use crate::Error;
use crate::error::parse_name;
use crate::settings::choices;

choices! {
    /// Which stemmer an analyzer uses.
    #[derive(Default)]
    pub enum Stemmer {
        /// Words stay whole.
        #[default]
        None,
        /// [`Light10`] strips common affixes.
        Light10,
        /// [`Khoja`] finds the root.
        Khoja,
    }
}

choices! {
    /// Which rules [`Khoja`] follows. Rules never change, so a saved model keeps its stems.
    pub enum RootRules {
        /// Every root may take every pattern.
        Original,
        /// Also knows which stems the weak, doubled and hamzated roots really have.
        Revised,
    }
}

impl Stemmer {
    /// Every choice.
    pub const ALL: [Self; 3] = [Self::None, Self::Light10, Self::Khoja];
}

impl fmt::Display for Stemmer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::None => "none",
            Self::Light10 => "light10",
            Self::Khoja => "khoja",
        })
    }
}

impl FromStr for Stemmer {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        parse_name("stemmer", name, &Self::ALL)
    }
}

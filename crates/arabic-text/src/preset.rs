//! Named settings: the default, and the preprocessing of three papers.

use std::fmt;
use std::str::FromStr;

use crate::error::parse_name;
use crate::settings::choices;
use crate::{AnalyzerConfig, Error, Hamza, Handling, StopList, Stretch, TehMarbuta, Yeh};

choices! {
    /// Named settings. A paper's preset follows the paper even where that loses meaning.
    #[derive(Default)]
    pub enum Preset {
        /// Never loses a negator, an emoji, الله or a real double letter.
        #[default]
        Default,
        /// Mhamed et al.'s Sudanese sentiment study: Arabic words only, less the stop words.
        Sudanese,
        /// Oussous et al.'s ASA framework: no double letters, and polarity tokens for emoticons.
        Asa,
        /// Almuqren and Cristea's AraCust corpus: no article, and stop words kept.
        Aracust,
    }
}

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 4] = [Self::Default, Self::Sudanese, Self::Asa, Self::Aracust];
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Default => "default",
            Self::Sudanese => "sudanese",
            Self::Asa => "asa",
            Self::Aracust => "aracust",
        })
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        parse_name("preset", name, &Self::ALL)
    }
}

impl AnalyzerConfig {
    /// The settings of a preset.
    pub fn preset(preset: Preset) -> Self {
        let mut config = Self::default();
        if preset != Preset::Default {
            config.kinds.numbers = Handling::Drop;
            config.kinds.emoji = Handling::Drop;
            config.kinds.emoticons = Handling::Drop;
            config.stop_words.names = Some(Vec::new());
            // General-purpose stop lists, which the papers used, hold these words too.
            config.stop_words.lists =
                vec![StopList::Standard, StopList::Negators, StopList::Modifiers];
        }
        match preset {
            Preset::Default => {}
            Preset::Sudanese => {
                config.normalize.hamza = Hamza::Bare;
                config.kinds.other_words = Handling::Drop;
                config.stop_words.lists.push(StopList::Sudanese);
            }
            Preset::Asa => {
                config.normalize.stretch = Stretch::Single;
                config.normalize.teh_marbuta = TehMarbuta::FinalHeh;
                config.normalize.yeh = Yeh::FinalDotless;
                config.kinds.hashtags = Handling::Drop;
                config.polarity.replace = true;
            }
            Preset::Aracust => {
                config.normalize.stretch = Stretch::Keep;
                config.normalize.teh_marbuta = TehMarbuta::FinalHeh;
                config.normalize.hamza = Hamza::Seat;
                config.normalize.strip_article = true;
                config.stop_words.remove = false;
            }
        }
        config
    }
}

//! What a text speaks of, and what it says of each thing.

mod cells;
mod detector;
mod keywords;
mod learn;
mod rows;
mod scores;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub(crate) use detector::Detector;
use mashair_core::{best_class, softmax};
use rayon::prelude::*;
pub use rows::TopicRows;
pub use scores::{TopicComparison, TopicEvaluation, TopicScore};
use serde::{Serialize, Serializer};

use crate::error::in_file;
use crate::{Classifier, Error, Result, rounded};

/// The share of an opinion's probabilities that comes from its own span; the rest is the whole
/// text's. In a mean of logarithms, a fierce complaint would drown mild praise beside it.
const SPAN_SHARE: f32 = 0.65;
/// How many texts a thread takes at a time.
const BATCH: usize = 64;

/// One topic of a text, and what the text says of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Opinion {
    /// One of [`Topics::names`].
    pub topic: String,
    /// The text's polarity toward it.
    pub label: String,
    /// The probability of that label.
    #[serde(serialize_with = "four_decimals")]
    pub confidence: f32,
    /// The bytes of the text that show it.
    pub span: Range<usize>,
}

fn four_decimals<S: Serializer>(value: &f32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(rounded(*value))
}

/// Finds the topics of texts, each with its own label. A clone costs nothing.
///
/// ```
/// # #[cfg(feature = "builtin")] {
/// let text = "الأكل حلو بس الخدمة زفت";
/// let opinions = mashair_pipeline::Topics::builtin().find(text);
/// let found: Vec<_> = opinions.iter().map(|o| (&*o.topic, &*o.label, &text[o.span.clone()])).collect();
/// assert_eq!(found, [("quality", "positive", "الأكل حلو"), ("staff", "negative", "بس الخدمة زفت")]);
/// # }
/// ```
#[derive(Clone)]
pub struct Topics {
    detector: Arc<Detector>,
    polarity: Classifier,
}

impl std::fmt::Debug for Topics {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Topics").field(&self.names()).finish()
    }
}

/// The model that judges topics which come with no labels.
fn builtin_polarity() -> Result<Classifier> {
    #[cfg(feature = "builtin")]
    return Ok(Classifier::builtin());
    #[cfg(not(feature = "builtin"))]
    Err(Error::missing_feature(
        "builtin",
        "judging topics with no labels",
    ))
}

impl Classifier {
    /// Its topics, if it has any. The built-in model has ten, and
    /// [`Recipe::fit_topics`](crate::Recipe::fit_topics) learns others.
    pub fn topics(&self) -> Option<Topics> {
        let detector = self.parts.topics.clone();
        #[cfg(feature = "builtin")]
        let detector = detector.or_else(|| {
            self.is_builtin
                .then(|| crate::classifier::builtin::TOPICS.clone())?
        });
        Some(Topics {
            detector: detector?,
            polarity: Self::from_parts(self.parts.clone()),
        })
    }

    /// The same model, with these topics in place of any of its own.
    #[must_use]
    pub fn with_topics(mut self, topics: &Topics) -> Self {
        Arc::make_mut(&mut self.parts).topics = Some(topics.detector.clone());
        self
    }
}

impl Topics {
    /// Ten topics of customers' messages, with no set-up.
    #[cfg(feature = "builtin")]
    pub fn builtin() -> Self {
        let topics = Classifier::builtin().topics();
        topics.expect("the embedded model is checked by the tests")
    }

    /// [`Topics::load`], where the name `builtin` is the built-in topics.
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        match name.as_ref() {
            name if name == "builtin" => builtin_polarity()?.topics().ok_or(Error::NoTopics),
            path => Self::load(path),
        }
    }

    /// The topics of a saved model, or of a file of [keywords](Self::from_keywords).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        in_file(path, || match Classifier::is_saved_at(path) {
            true => Classifier::from_bytes(&std::fs::read(path)?)?
                .topics()
                .ok_or(Error::NoTopics),
            false => Self::from_keywords(&std::fs::read_to_string(path)?),
        })
    }

    /// Topics that their keywords show, judged by the built-in model. Each line is
    /// `name: keyword, keyword`, or keywords under a `[name]` heading.
    pub fn from_keywords(keywords: &str) -> Result<Self> {
        Ok(Self {
            detector: Arc::new(Detector::of_keywords(keywords)?),
            polarity: builtin_polarity()?,
        })
    }

    /// The topics that it can find.
    pub fn names(&self) -> &[String] {
        &self.detector.names
    }

    /// The topics of a text, each at most once, in the order of their spans.
    pub fn find(&self, text: &str) -> Vec<Opinion> {
        self.judge(text, self.detector.find(text))
    }

    /// [`find`](Self::find) for each text, in parallel.
    pub fn find_batch(&self, texts: &[impl AsRef<str> + Sync]) -> Vec<Vec<Opinion>> {
        let texts = texts.par_iter().with_min_len(BATCH);
        texts.map(|text| self.find(text.as_ref())).collect()
    }

    /// Gives each topic the polarity of its span. A text that cannot be judged has no opinions.
    fn judge(&self, text: &str, topics: Vec<(usize, Range<usize>)>) -> Vec<Opinion> {
        let read = |text: &str| {
            let prediction = self.polarity.predict(text);
            Vec::from_iter(prediction.probabilities().map(|(_, p)| p))
        };
        let whole = topics.first().map(|_| read(text));
        let Some(whole) = whole.filter(|whole| !whole.is_empty()) else {
            return Vec::new();
        };
        let (mut opinions, labels) = (Vec::new(), self.polarity.labels());
        for same_span in topics.chunk_by(|a, b| a.1 == b.1) {
            let (span, mut scores) = (&same_span[0].1, whole.clone());
            if span.len() < text.trim().len() {
                let own = read(&text[span.clone()]);
                let pairs = scores.iter_mut().zip(own);
                pairs.for_each(|(score, own)| *score += SPAN_SHARE * (own - *score));
            }
            for &(topic, _) in same_span {
                let leanings = labels
                    .iter()
                    .map(|label| self.detector.leaning(topic, label));
                let mut shares =
                    Vec::from_iter(scores.iter().zip(leanings).map(|(s, l)| s.ln() + l));
                softmax(&mut shares);
                let best = best_class(&shares);
                opinions.push(Opinion {
                    topic: self.names()[topic].clone(),
                    label: labels[best].clone(),
                    confidence: shares[best],
                    span: span.clone(),
                });
            }
        }
        opinions
    }
}

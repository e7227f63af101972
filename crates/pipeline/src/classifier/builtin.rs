use std::sync::{Arc, LazyLock};

use super::Classifier;
use crate::store::Loading;
use crate::topics::Detector;
use crate::{LexiconChanges, Result};

const CHECKED: &str = "the embedded model is checked by the tests";

// Most runs need no topics, and start sooner without them.
static MODEL: LazyLock<Classifier> = LazyLock::new(|| unpack("", true).expect(CHECKED));
pub(crate) static TOPICS: LazyLock<Option<Arc<Detector>>> =
    LazyLock::new(|| unpack("", false).expect(CHECKED).parts.topics.clone());

fn unpack(lexicon_changes: &str, skips_topics: bool) -> Result<Classifier> {
    let loading = Loading {
        lexicon_changes,
        skips_topics,
        ..Loading::default()
    };
    Ok(Classifier {
        is_builtin: true,
        ..loading.read(include_bytes!("../../data/builtin.mashair"))?
    })
}

impl Classifier {
    /// The embedded model: `positive`, `negative` or `neutral`, with no set-up. The first call
    /// unpacks it; later ones share it.
    pub fn builtin() -> Self {
        MODEL.clone()
    }

    /// The embedded model, with entries added to its lexicon or overridden.
    ///
    /// ```
    /// use mashair_pipeline::{Classifier, LexiconChanges};
    ///
    /// let model = Classifier::builtin_with(&LexiconChanges::words([("زنخروف", -9)]))?;
    /// assert_eq!(model.predict("الخدمة زنخروف").label(), Some("negative"));
    /// # Ok::<(), mashair_pipeline::Error>(())
    /// ```
    pub fn builtin_with(changes: &LexiconChanges) -> Result<Self> {
        match changes.source()?.as_str() {
            "" => Ok(Self::builtin()),
            source => unpack(source, true),
        }
    }
}

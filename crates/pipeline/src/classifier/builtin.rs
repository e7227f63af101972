use std::sync::LazyLock;

use super::Classifier;
use crate::store::Loading;
use crate::{LexiconChanges, Result};

static MODEL: LazyLock<Classifier> =
    LazyLock::new(|| unpack("").expect("the embedded model is checked by the tests"));

fn unpack(lexicon_changes: &str) -> Result<Classifier> {
    let loading = Loading {
        lexicon_changes,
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
            source => unpack(source),
        }
    }
}

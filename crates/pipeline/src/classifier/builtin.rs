use std::sync::LazyLock;

use super::Classifier;

static MODEL: LazyLock<Classifier> = LazyLock::new(|| {
    Classifier::from_bytes(include_bytes!("../../data/builtin.mashair"))
        .expect("the embedded model is checked by the tests")
});

impl Classifier {
    /// The embedded model: `positive`, `negative` or `neutral`, with no set-up. The first call
    /// unpacks it; later ones share it.
    pub fn builtin() -> Self {
        MODEL.clone()
    }
}

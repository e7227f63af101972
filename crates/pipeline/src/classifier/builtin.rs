use std::sync::LazyLock;

use super::Classifier;

static MODEL: LazyLock<Classifier> = LazyLock::new(|| {
    let unpacked = Classifier::from_bytes(include_bytes!("../../data/builtin.mashair"));
    Classifier {
        is_builtin: true,
        ..unpacked.expect("the embedded model is checked by the tests")
    }
});

impl Classifier {
    /// The embedded model: `positive`, `negative` or `neutral`, with no set-up. The first call
    /// unpacks it; later ones share it.
    pub fn builtin() -> Self {
        MODEL.clone()
    }
}

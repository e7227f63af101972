//! Word vectors, as text or in word2vec's binary form.
#![cfg_attr(feature = "libfuzzer", no_main)]

use mashair_features::WordVectors;

fn check(data: &[u8]) {
    if let Ok(vectors) = WordVectors::read(data) {
        assert_eq!(
            vectors.values().len(),
            vectors.interner().words().len() * vectors.dimensions()
        );
        assert!(vectors.values().iter().all(|value| value.is_finite()));
    }
}

mashair_fuzz::target!(check);

//! Published encoders against what `record_published.py` recorded of transformers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mashair_encoder::{Checkpoint, Encoder, Hub, Precision, no_progress};
use rayon::prelude::*;

use crate::{assert_close, on_cpu, recorded, recorded_texts};

#[derive(serde::Deserialize)]
struct Answers {
    /// For a file, the sum over its lines' tokens of the place times the id.
    ids: BTreeMap<String, u64>,
    /// The first eight numbers of each text's vector.
    means: Vec<f32>,
}

#[test]
#[ignore = "downloads 2.3 GB of models, and needs the corpora"]
fn published_encoders_answer_as_in_transformers() {
    let corpora = PathBuf::from(std::env::var_os("MASHAIR_DATA").unwrap());
    let all = std::fs::read(recorded("published.json")).unwrap();
    for (name, answers) in serde_json::from_slice::<BTreeMap<String, Answers>>(&all).unwrap() {
        let folder = Hub::from_env()
            .find(&name)
            .unwrap()
            .download(&no_progress)
            .unwrap();
        let checkpoint = Checkpoint::open(folder).unwrap();
        let encoder = on_cpu(&checkpoint, Precision::F32);
        for (file, expected) in answers.ids {
            let lines = std::fs::read_to_string(corpora.join(&file)).unwrap();
            let sum = |line| -> u64 {
                let ids = encoder.tokenizer().ids(line).unwrap();
                (1..).zip(ids).map(|(at, id)| at * u64::from(id)).sum()
            };
            assert_eq!(
                lines.par_split('\n').map(sum).sum::<u64>(),
                expected,
                "{name} on {file}"
            );
        }
        let means = |encoder: Encoder| {
            let vectors = encoder.embed(&recorded_texts()).unwrap();
            let firsts = vectors.chunks(checkpoint.width());
            Vec::from_iter(firsts.flat_map(|vector| &vector[..8]).copied())
        };
        assert_close(&means(encoder), &answers.means, 1e-5);
        // The models' vectors differ tenfold in size, so int8 is judged by direction.
        let (found, expected) = (means(on_cpu(&checkpoint, Precision::Int8)), &answers.means);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let cosine = dot(&found, expected) / (dot(&found, &found) * dot(expected, expected)).sqrt();
        assert!(cosine > 0.99, "{name}: {cosine}");
    }
}

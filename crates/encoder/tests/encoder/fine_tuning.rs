//! Fine-tuning. Gradients are tested beside the code.

use std::ops::ControlFlow;

use mashair_encoder::{
    Checkpoint, Device, Encoder, Examples, Family, FineTuned, FineTuning, Result, Seeded,
    no_progress,
};

use crate::devices;

const WORDS: [&str; 8] = [
    "سيئة",
    "ممتازة",
    "الخدمة",
    "اليوم",
    "في",
    "الفرع",
    "كانت",
    "والله",
];

/// Texts whose class is told by their one word of the first two.
fn task(count: usize, seed: u64) -> (Vec<String>, Vec<u32>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let example = |at: usize| {
        let mut words = Vec::from_iter((0..random.usize(2..7)).map(|_| WORDS[random.usize(2..8)]));
        words.insert(random.usize(..words.len()), WORDS[at % 2]);
        (words.join(" "), at as u32 % 2)
    };
    (0..count).map(example).unzip()
}

fn tune(
    family: Family,
    device: Device,
    seed: u64,
    (texts, labels): &(Vec<String>, Vec<u32>),
    settings: &FineTuning,
) -> Result<FineTuned> {
    let shape = Seeded {
        family,
        ..Seeded::default()
    };
    let examples = Examples {
        texts: &Vec::from_iter(texts.iter().map(String::as_str)),
        labels,
        classes: &["سلبي".into(), "إيجابي".into()],
        groups: None,
    };
    settings.fit(
        &shape.checkpoint(&WORDS)?,
        &examples,
        device,
        seed,
        &no_progress,
    )
}

fn quick(epochs: usize) -> FineTuning {
    let mut settings = FineTuning::default();
    (settings.epochs, settings.batch_size) = (Some(epochs), 16);
    settings.learning_rate = Some(0.005);
    settings
}

#[test]
fn a_tuned_model_has_learned_and_survives_being_saved() {
    let (mut training, (unseen, labels)) = (task(200, 1), task(50, 2));
    training.0[0] = format!("{} ", training.0[0]).repeat(40);
    for (family, device) in
        devices().flat_map(|device| [(Family::Bert, device), (Family::XlmRoberta, device)])
    {
        let tuned = tune(family, device, 1, &training, &quick(5)).unwrap();
        let folder = tempfile::tempdir().unwrap();
        tuned.checkpoint.save(&folder).unwrap();
        let saved = Checkpoint::open(&folder).unwrap();
        assert_eq!(saved.labels().unwrap(), ["سلبي", "إيجابي"]);
        let encoder = Encoder::new(&saved, device, None).unwrap();
        let logits = encoder.logits(&unseen).unwrap();
        let found = Vec::from_iter(logits.chunks(2).map(|pair| u32::from(pair[1] > pair[0])));
        assert_eq!(found, labels, "{family:?} {:?}", tuned.history);
        assert_eq!(tuned.held_out.len(), 20);
        let ids = |text| encoder.tokenizer().ids(text).unwrap();
        assert_eq!(ids("مُمْتـــازَة"), ids("ممتازة"));
    }
}

#[test]
fn a_seed_gives_the_same_weights_on_any_threads() {
    let weights = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        // A batch too large for one piece.
        let mut settings = quick(2);
        settings.batch_size = 300;
        let tuned = pool
            .install(|| tune(Family::Bert, Device::Cpu, seed, &task(300, 1), &settings))
            .unwrap();
        Vec::from_iter(
            tuned
                .checkpoint
                .weights()
                .values()
                .map(|array| array.values().to_vec()),
        )
    };
    assert!(weights(1, 5) == weights(3, 5) && weights(1, 5) != weights(1, 6));
}

#[test]
fn bad_settings_and_examples_are_errors_and_progress_can_cancel() {
    let error = |settings, labels: &[u32]| {
        let task = (task(4, 1).0, labels.to_vec());
        tune(Family::Bert, Device::Cpu, 0, &task, &settings)
            .unwrap_err()
            .to_string()
    };
    assert!(error(quick(0), &[0, 1, 0, 1]).contains("`epochs` is 0"));
    let mut late = quick(1);
    late.warm_up = 2.0;
    assert!(error(late, &[0, 1, 0, 1]).contains("warm_up"));
    assert!(error(quick(1), &[0, 1]).contains("expected 4 labels"));
    assert!(error(quick(1), &[0, 1, 0, 2]).contains("label 2"));

    let examples = Examples {
        texts: &WORDS[..2],
        labels: &[0, 1],
        classes: &["a".into(), "b".into()],
        groups: None,
    };
    let base = Seeded::default().checkpoint(&WORDS).unwrap();
    let stopped = quick(1).fit(
        &base,
        &examples,
        Device::Cpu,
        0,
        &|_| ControlFlow::Break(()),
    );
    assert!(stopped.unwrap_err().to_string().contains("cancelled"));
}

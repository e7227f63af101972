//! Batches, windows and int8.

use mashair_encoder::{Checkpoint, Device, Encoder, Family, Precision, Seeded};

use crate::{assert_close, on_cpu};

const WORDS: [&str; 6] = ["الخدمة", "ممتازة", "سيئة", "ما", "يفتح", "التطبيق"];

fn model(family: Family) -> Checkpoint {
    let shape = Seeded {
        family,
        width: 70,
        ..Seeded::default()
    };
    let base = shape.checkpoint(&WORDS).unwrap();
    base.with_head(&["a", "b", "c"], 1).unwrap()
}

/// Up to three windows long.
fn texts() -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(3);
    let mut text = |length| Vec::from_iter((0..length).map(|_| WORDS[random.usize(..6)])).join(" ");
    (0..40).map(|at| text(at * at / 10)).collect()
}

#[test]
fn a_texts_result_does_not_depend_on_its_neighbours_or_the_threads() {
    let (texts, pool) = (
        texts(),
        rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build()
            .unwrap(),
    );
    for precision in [Precision::F32, Precision::Int8] {
        let encoder = on_cpu(&model(Family::Bert), precision);
        for run in [Encoder::logits, Encoder::embed].map(|run: fn(&Encoder, &[String]) -> _| run) {
            let one = |text| run(&encoder, text).unwrap();
            let alone: Vec<f32> = pool.install(|| texts.chunks(1).flat_map(one).collect());
            assert_eq!(run(&encoder, &texts).unwrap(), alone);
            assert!(run(&encoder, &[]).unwrap().is_empty());
        }
    }
}

#[test]
fn a_long_text_is_the_mean_of_its_windows() {
    for family in [Family::Bert, Family::XlmRoberta] {
        let encoder = on_cpu(&model(family), Precision::F32);
        let halves = ["الخدمة ممتازة ".repeat(30), "ما يفتح ".repeat(30)];
        let apart = encoder.logits(&halves).unwrap();
        assert_ne!(apart[..3], apart[3..]);
        let mean: Vec<f32> = (0..3).map(|at| (apart[at] + apart[at + 3]) / 2.0).collect();
        assert_close(&encoder.logits(&[halves.concat()]).unwrap(), &mean, 1e-6);
    }
}

#[test]
fn int8_is_close_to_f32() {
    let [floats, bytes] = [Precision::F32, Precision::Int8].map(|precision| {
        on_cpu(&model(Family::Bert), precision)
            .embed(&texts())
            .unwrap()
    });
    assert_ne!(floats, bytes);
    // The numbers have unit variance.
    assert_close(&bytes, &floats, 0.02);
}

#[test]
fn a_device_never_falls_back() {
    let on = |device, precision| Encoder::new(&model(Family::Bert), device, precision);
    let error = on(Device::Cuda, Some(Precision::Int8)).unwrap_err();
    assert_eq!(error.to_string(), "int8 runs only on the CPU, not on cuda");
    assert!(on(Device::Cuda, None).is_err() || on(Device::Metal, None).is_err());
}

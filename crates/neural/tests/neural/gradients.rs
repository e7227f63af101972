//! The packed kernels against the padded tensor form and against finite differences.
//!
//! An `f32` network runs the kernels; an `f64` one runs plain tensor operations.

use mashair_neural::candle_core::{DType, Device, Tensor};
use mashair_neural::{CandleNetwork, Mode, Network, Sequences};

use crate::common::{assert_close, config, numbers, random_network, recipes, small_configs, texts};

const MODES: [Mode; 2] = [Mode::Predict, Mode::Train { seed: 5 }];
/// Empty, shorter than a kernel, odd, nearly full, full and too long.
const LENGTHS: [usize; 8] = [3, 0, 1, 7, 10, 11, 14, 2];

fn in_candle(network: &Network, dtype: DType) -> CandleNetwork {
    CandleNetwork::new(network, &Device::Cpu, dtype).unwrap()
}

/// A different multiple of each logit, summed.
fn loss(logits: &Tensor) -> Tensor {
    let multiples = (0..logits.elem_count()).map(|index| (index as f64 * 1.7).sin());
    let multiples = Tensor::from_iter(multiples, &Device::Cpu).unwrap();
    let multiples = multiples.to_dtype(logits.dtype()).unwrap();
    (logits.flatten_all().unwrap() * multiples)
        .unwrap()
        .sum_all()
        .unwrap()
}

/// The logits, then each weight's gradient.
fn results(network: &CandleNetwork, texts: &Sequences, mode: Mode) -> Vec<(String, Vec<f64>)> {
    let logits = network.forward(texts, mode).unwrap();
    let gradients = loss(&logits).backward().unwrap();
    let each = network.variables().iter().map(|(name, weight)| {
        (
            name.clone(),
            gradients
                .get(weight)
                .map_or(vec![0.0; weight.elem_count()], numbers),
        )
    });
    [("logits".into(), numbers(&logits))]
        .into_iter()
        .chain(each)
        .collect()
}

fn assert_forms_agree(network: &Network, texts: &Sequences, mode: Mode) {
    let packed = results(&in_candle(network, DType::F32), texts, mode);
    let padded = results(&in_candle(network, DType::F64), texts, mode);
    for ((name, packed), (_, padded)) in packed.iter().zip(&padded) {
        let size = padded
            .iter()
            .fold(1.0, |size: f64, value| size.max(value.abs()));
        assert_close(
            packed,
            padded,
            1e-4 * size,
            &format!("{:?} {mode:?} {name}", network.config()),
        );
    }
}

#[test]
fn leaving_padding_out_equals_the_padded_computation() {
    for (seed, mut config) in (0..).zip(small_configs()) {
        config.embedding_dropout = 0.2;
        let network = random_network(&config, seed);
        // More texts than a recurrent group; one text; and nothing but padding.
        let many: Vec<usize> = (0..70).map(|text| text * 5 % 13).collect();
        for lengths in [&LENGTHS[..], &many, &[5], &[0, 0]] {
            for mode in MODES {
                assert_forms_agree(&network, &texts(lengths.iter().copied(), seed), mode);
            }
        }
    }
}

#[test]
fn the_forms_agree_at_full_size() {
    let uneven = config("embedding_size = 100\narchitecture = { kind = 'cnn', filters = 37 }");
    for mut config in recipes().into_iter().chain([uneven]) {
        config.length = 13;
        assert_forms_agree(&random_network(&config, 1), &texts(LENGTHS, 1), MODES[1]);
    }
}

#[test]
fn the_forms_agree_where_zero_biases_make_ties_everywhere() {
    for config in small_configs() {
        let network = Network::untrained(&config, 3, crate::common::ROWS, 2).unwrap();
        assert_forms_agree(&network, &texts(LENGTHS, 2), MODES[1]);
    }
}

#[test]
fn the_kernels_gradients_match_finite_differences() {
    const STEP: f64 = 1e-6;
    let mut random = fastrand::Rng::with_seed(3);
    let texts = texts(LENGTHS, 3);
    for config in small_configs() {
        let network = random_network(&config, 3);
        for mode in MODES {
            let exact = in_candle(&network, DType::F64);
            let kernels = results(&in_candle(&network, DType::F32), &texts, mode);
            for ((name, weight), (_, gradient)) in exact.variables().iter().zip(&kernels[1..]) {
                if name == "norm.mean" || name == "norm.variance" {
                    assert!(gradient.iter().all(|&value| value == 0.0));
                    continue;
                }
                // A random direction checks all of a weight's values at once.
                let direction: Vec<f64> = gradient.iter().map(|_| random.f64() - 0.5).collect();
                let slope: f64 = direction.iter().zip(gradient).map(|(a, b)| a * b).sum();
                let direction = Tensor::from_vec(direction, weight.shape(), &Device::Cpu).unwrap();
                let start = weight.copy().unwrap();
                let loss_at = |step: f64| {
                    weight
                        .set(&(&start + (&direction * step).unwrap()).unwrap())
                        .unwrap();
                    numbers(&loss(&exact.forward(&texts, mode).unwrap()))[0]
                };
                let measured = (loss_at(STEP) - loss_at(-STEP)) / (2.0 * STEP);
                weight.set(&start).unwrap();
                let what = format!("{:?} {mode:?} {name}", config.architecture);
                assert_close(&[slope], &[measured], 1e-4 * measured.abs().max(1.0), &what);
            }
        }
    }
}

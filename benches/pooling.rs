//! MMA against max, average and min pooling: alone, and inside SCM.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput};
use mashair::neural::candle_core::{DType, Device, Module, Tensor, Var};
use mashair::neural::{
    Architecture, CandleNetwork, Mode, Network, NetworkConfig, Pool, Pooling, Scm, Sequences,
};

const BATCH: usize = 64;
const WORDS: u32 = 2000;
/// The Sudanese paper's.
const WINDOWS: [usize; 5] = [2, 4, 6, 8, 16];

/// Times what `prepare` gives, for each pooling and window.
fn compare<W: FnMut() -> T, T>(
    c: &mut Criterion,
    name: &str,
    prepare: impl Fn(Pooling, usize) -> W,
) {
    let mut group = c.benchmark_group(name);
    group.throughput(Throughput::Elements(BATCH as u64));
    for window in WINDOWS {
        for pooling in Pooling::ALL {
            let id = BenchmarkId::new(format!("{pooling:?}").to_lowercase(), window);
            group.bench_function(id, |bencher| bencher.iter(prepare(pooling, window)));
        }
    }
}

fn alone(c: &mut Criterion) {
    // About what SCM's last convolution gives, in a length that every window divides.
    let (length, channels) = (48, 64);
    let mut random = fastrand::Rng::with_seed(1);
    let values = (0..BATCH * length * channels)
        .map(|_| random.f32())
        .collect();
    let input = &Var::from_vec(values, (BATCH, length, channels), &Device::Cpu).unwrap();
    let pool = |pooling, window| -> Tensor { Pool::new(pooling, window).forward(input).unwrap() };

    compare(c, "pool/forward", |pooling, window| {
        move || pool(pooling, window)
    });
    compare(c, "pool/backward", |pooling, window| {
        let output = pool(pooling, window);
        move || output.backward().unwrap()
    });
}

fn inside_scm(c: &mut Criterion) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut texts = Sequences::new();
    for _ in 0..BATCH {
        texts.push_ids((0..random.usize(2..=20)).map(|_| random.u32(..WORDS)));
    }
    let texts = &texts;
    let scm = |pooling, pool_size| {
        let mut scm = Scm::default();
        (scm.pooling, scm.pool_size) = (pooling, pool_size);
        Network::untrained(
            &NetworkConfig::new(Architecture::Scm(scm)),
            2,
            WORDS as usize,
            1,
        )
        .unwrap()
    };

    compare(c, "scm/forward", |pooling, window| {
        let network = scm(pooling, window);
        move || network.logits(texts).unwrap()
    });
    // The custom op's backward step runs the forward pass again, so this times both.
    compare(c, "scm/forward-and-backward", |pooling, window| {
        let network = CandleNetwork::new(&scm(pooling, window), &Device::Cpu, DType::F32).unwrap();
        let logits = network.forward(texts, Mode::Train { seed: 1 }).unwrap();
        move || logits.backward().unwrap()
    });
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(300))
        .nresamples(5000)
        .configure_from_args();
    alone(&mut criterion);
    inside_scm(&mut criterion);
    criterion.final_summary();
}

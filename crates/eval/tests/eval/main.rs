//! The crate against independent references, and its properties on seeded random input.

mod agreement;
mod intervals;
mod metrics;
mod out_of_fold;
mod resampling;
mod significance;
mod splits;

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "found {found}, expected {expected}"
    );
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert_near(found, expected, 1e-9);
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

/// Labels with the given number of rows in each class, class after class.
fn labels_of(sizes: &[usize]) -> Vec<u32> {
    (0..)
        .zip(sizes)
        .flat_map(|(class, &size)| vec![class; size])
        .collect()
}

fn count(labels: &[u32], rows: &[usize], class: u32) -> usize {
    rows.iter().filter(|&&row| labels[row] == class).count()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
        .install(work)
}

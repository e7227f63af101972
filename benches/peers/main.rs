//! mashair beside its peers, in one run. `benches/run` installs the peers and starts this.

mod classical;
mod encoder;
mod latency;
mod neural;
mod parity;
mod python;
mod text;

use std::ffi::OsStr;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

type Part = fn() -> Result<()>;

fn main() -> Result<()> {
    let asked: Vec<String> = std::env::args()
        .skip(1)
        .filter(|a| !a.starts_with('-'))
        .collect();
    let parts: [(&str, Part); 8] = [
        // First, while the built-in model is still packed.
        ("latency", latency::run),
        ("text", text::run),
        ("classical", classical::run),
        ("parity", parity::run),
        ("neural", neural::run),
        ("encoder", encoder::run),
        ("layouts", encoder::layouts),
        ("python", python::run),
    ];
    for (name, run) in parts {
        if asked.is_empty() || asked.iter().any(|part| part == name) {
            println!("\n{name}");
            run()?;
        }
    }
    Ok(())
}

/// The best time of `runs`, in seconds, and the last result.
fn best_of<T>(runs: usize, mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let (mut best, mut result) = (f64::INFINITY, None);
    for _ in 0..runs {
        let start = Instant::now();
        let done = black_box(work()?);
        best = best.min(start.elapsed().as_secs_f64());
        result = Some(done);
    }
    Ok((best, result.context("no runs")?))
}

fn on_one_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()?
        .install(work)
}

fn print_ratio(work: &str, ours: String, peer: String, ratio: f64, target: f64) {
    let verdict = if ratio >= target { "met" } else { "MISSED" };
    println!("  {work:<34}{ours:>12}   {peer:<28}{ratio:>6.1}x   target {target}x {verdict}");
}

fn compare_seconds(work: &str, ours: f64, (peer, theirs): (&str, f64), target: f64) {
    print_ratio(
        work,
        format!("{ours:.3} s"),
        format!("{peer} {theirs:.3} s"),
        theirs / ours,
        target,
    );
}

fn compare_rates(work: &str, unit: &str, ours: f64, (peer, theirs): (&str, f64), target: f64) {
    print_ratio(
        work,
        format!("{ours:.0}{unit}"),
        format!("{peer} {theirs:.0}{unit}"),
        ours / theirs,
        target,
    );
}

fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("peers")
        .join(name)
}

/// Runs a peer on a file that holds `input`, and reads the JSON that it prints.
fn ask(program: &OsStr, arguments: &[&OsStr], input: &str) -> Result<Value> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, input)?;
    let mut command = Command::new(program);
    // These pin OpenBLAS to old kernels, which would slow the peer.
    command
        .env_remove("OPENBLAS_CORETYPE")
        .env_remove("OPENBLAS_L2_SIZE");
    command
        .args(arguments)
        .arg(file.path())
        .stderr(Stdio::inherit());
    let output = command
        .output()
        .with_context(|| format!("cannot start {program:?}"))?;
    ensure!(output.status.success(), "{arguments:?} failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn ask_python(name: &str, input: &Value) -> Result<Value> {
    let python = std::env::var_os("PEERS_PYTHON").unwrap_or_else(|| "python3".into());
    ask(&python, &[script(name).as_ref()], &input.to_string())
}

fn number(value: &Value) -> Result<f64> {
    value
        .as_f64()
        .with_context(|| format!("a peer gave {value} for a number"))
}

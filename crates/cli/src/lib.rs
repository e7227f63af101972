//! The `mashair` command: arguments and printing.

#[cfg(feature = "llm")]
mod chat;
mod commands;
mod input;
mod model;
mod recipes;
mod remedy;
mod runtime;
mod topics;
mod ui;
mod workflow;

use std::ffi::OsString;
use std::io::Write;

use clap::Parser;

/// Arabic sentiment analysis.
///
/// FILE is a path, - for standard input, or the name of a data set (see `mashair datasets list`).
/// Results go to standard output; progress and notes go to standard error.
#[derive(Parser)]
#[command(name = "mashair", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Seed every random choice [default: 0]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// Use this many threads [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    runtime: runtime::RuntimeArgs,
}

fn execute(cli: Cli) -> anyhow::Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()?;
    }
    cli.runtime.choose()?;
    cli.command.run(cli.seed)
}

/// Runs the command on `arguments`, the first of which is its name, and gives its exit status.
///
/// It takes over the process: it may set the pool of threads, and exits after help or a wrong flag.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let result = execute(Cli::parse_from(arguments));
    // Where the program is not Rust's, nothing else flushes it at the end.
    let _ = std::io::stdout().flush();
    match result {
        Err(error) if !ui::is_output_closed(&error) => {
            ui::error(error);
            1
        }
        _ => 0,
    }
}

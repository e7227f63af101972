//! The `mashair` command: arguments and printing.

mod commands;
mod input;
mod model;
mod recipes;
mod ui;
mod workflow;

use std::io;
use std::process::ExitCode;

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
}

fn run(cli: Cli) -> anyhow::Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()?;
    }
    cli.command.run(cli.seed)
}

/// Whether the reader of our output went away, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let of_rows = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(mashair::Error::Corpus(error)), _)
        | (_, Some(mashair::workflow::Error::Corpus(error))) => Some(error),
        _ => error.downcast_ref::<mashair::corpus::Error>(),
    };
    let of_stream = error.downcast_ref::<io::Error>().map(io::Error::kind);
    of_rows.is_some_and(|error| error.is_broken_pipe())
        || of_stream == Some(io::ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Err(error) if !is_closed_pipe(&error) => {
            ui::error(error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

//! Results on standard output; notes, errors and progress on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use mashair::Progress;
use mashair::corpus::{Note, printable};

use crate::remedy;

const BAR_STEPS: f64 = 100_000.0;
/// Where there is no terminal for a bar, long work says this often how far it is.
const SECONDS_A_LINE: u64 = 30;

/// Writes lines that may hold users' text, so that it cannot drive the terminal.
fn write_lines(out: &mut impl Write, text: impl Display) -> io::Result<()> {
    let text = text.to_string();
    text.lines()
        .try_for_each(|line| writeln!(out, "{}", printable(line)))
}

pub fn print(result: impl Display) -> io::Result<()> {
    write_lines(&mut io::stdout().lock(), result).map_err(of_stdout)
}

#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
struct OutputClosed;

/// Tells a broken pipe on standard output from any other, such as a server's.
pub fn of_stdout(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => io::Error::other(OutputClosed),
        _ => error,
    }
}

/// Whether the reader of our output went away, as `head` does.
pub fn is_output_closed(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref().and_then(io::Error::get_ref);
    cause.is_some_and(|cause| cause.is::<OutputClosed>())
        || remedy::rows_error(error).is_some_and(|error| error.is_broken_pipe())
}

pub fn print_json(result: &impl serde::Serialize) -> io::Result<()> {
    // JSON escapes control characters in the same way, so this stays valid.
    print(serde_json::to_string_pretty(result)?)
}

pub fn note(note: impl Display) {
    // With standard error closed there is nowhere left to complain.
    let _ = write_lines(&mut io::stderr().lock(), format_args!("note: {note}"));
}

pub fn notes(notes: impl IntoIterator<Item: Display>) {
    notes.into_iter().for_each(note);
}

/// Prints the notes of reading, each with the option that overrules it.
pub fn read_notes<'a>(notes: impl IntoIterator<Item = &'a Note>) {
    for read in notes {
        match remedy::for_note(read) {
            Some(remedy) => note(format_args!("{read}; {remedy}")),
            None => note(read),
        }
    }
}

/// Prints those of a result's own notes that an option can answer.
pub fn job_notes(notes: &[mashair::workflow::Note]) {
    for own in notes {
        remedy::for_job_note(own).inspect(|remedy| note(format_args!("{own}; {remedy}")));
    }
}

/// Says how many cells of a file were kept from becoming formulas.
pub fn guarded(cells: usize) {
    if cells > 0 {
        let plural = if cells == 1 { "" } else { "s" };
        note(format_args!(
            "guarded {cells} cell{plural} with an apostrophe, so that a spreadsheet runs no formula"
        ));
    }
}

pub fn error(error: anyhow::Error) {
    let remedy = remedy::rows_error(&error).and_then(remedy::for_error);
    let remedy = remedy.or_else(|| remedy::for_model(error.downcast_ref()?));
    let remedy = remedy.or_else(|| remedy::for_job(error.downcast_ref()?));
    let lines = format!("error: {error}\n{}", remedy.unwrap_or_default());
    #[cfg(feature = "llm")]
    let lines = lines + &crate::chat::remedy(&error).unwrap_or_default();
    let _ = write_lines(&mut io::stderr().lock(), lines);
}

/// A bar that shows only on a terminal, and clears itself when dropped.
pub fn bar(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are fixed");
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Runs `work` under a progress bar.
pub fn with_progress<T>(doing: &str, work: impl FnOnce(Progress) -> T) -> T {
    let template = format!("{doing} {{wide_bar}} {{percent}}% {{elapsed}}, about {{eta}} left");
    let bar = bar(ProgressBar::new(BAR_STEPS as u64), &template);
    let lines = AtomicU64::new(0);
    work(&|done| {
        bar.set_position((done * BAR_STEPS) as u64);
        let seconds = bar.elapsed().as_secs();
        if seconds < 2 {
            // Quick preparations would flatter the estimate.
            bar.reset_eta();
        }
        let due = seconds / SECONDS_A_LINE;
        if bar.is_hidden() && lines.fetch_max(due, Ordering::Relaxed) < due {
            let (percent, left) = (100.0 * done, HumanDuration(bar.eta()));
            note(format_args!("{doing}: {percent:.0}%, about {left} left"));
        }
        ControlFlow::Continue(())
    })
}

/// Shows a count of rows, for a stream whose length is unknown.
pub fn row_counter() -> impl Fn(usize) -> ControlFlow<()> {
    let bar = bar(ProgressBar::no_length(), "{human_pos} rows {elapsed}");
    move |rows| {
        bar.set_position(rows as u64);
        ControlFlow::Continue(())
    }
}

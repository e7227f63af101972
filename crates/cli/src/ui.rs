//! Results on standard output; notes, errors and progress on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mashair::Progress;
use mashair::corpus::printable;

const BAR_STEPS: f64 = 1_000.0;

/// Writes lines that may hold users' text, so that it cannot drive the terminal.
fn write_lines(out: &mut impl Write, text: impl Display) -> io::Result<()> {
    let text = text.to_string();
    text.lines()
        .try_for_each(|line| writeln!(out, "{}", printable(line)))
}

pub fn print(result: impl Display) -> io::Result<()> {
    write_lines(&mut io::stdout().lock(), result)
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

pub fn error(error: anyhow::Error) {
    let _ = write_lines(&mut io::stderr().lock(), format_args!("error: {error}"));
}

/// A bar that shows only on a terminal, and clears itself when dropped.
fn bar(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are fixed");
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Runs `work` under a progress bar.
pub fn with_progress<T>(doing: &str, work: impl FnOnce(Progress) -> T) -> T {
    let template = format!("{doing} {{wide_bar}} {{percent}}% {{elapsed}}");
    let bar = bar(ProgressBar::new(BAR_STEPS as u64), &template);
    work(&|done| {
        bar.set_position((done * BAR_STEPS) as u64);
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

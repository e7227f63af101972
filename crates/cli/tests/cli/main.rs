//! The command, run as a user runs it.

mod correction;
mod workflow;

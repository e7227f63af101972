#![doc = include_str!("../README.md")]

mod chart;
mod html;
mod language;
mod page;
mod plain;
mod reports;
mod table;
mod writing;

pub use page::{Page, Report, html};
pub use plain::{Markdown, Text};
pub use reports::{InArabic, scores};
pub use table::{Cell, Table};

//! The workbook in which raters label texts.
//!
//! Give each rater a copy, and pass the filled copies to
//! [`RatedRows::from_copies`](crate::agreement::RatedRows::from_copies).

use std::path::Path;

use arabic_text::spelling::is_blank;
use mashair_core::output::write_atomically;
use mashair_corpus::internal::UniqueNames;
use mashair_corpus::{Format, Place, ReadOptions, Table, check_destination, limits};
use rust_xlsxwriter::{
    DataValidation, Format as Style, FormatAlign, Formula, Workbook, Worksheet, XlsxError,
};
use serde::{Deserialize, Serialize};

use crate::agreement::column;
use crate::{Error, Result};

/// One guideline a line: Arabic, a tab, English.
const GUIDELINES: &str = include_str!("../data/guidelines.tsv");
const FIVE_LABELS: [&str; 5] = [
    "strongly positive",
    "positive",
    "neutral",
    "negative",
    "strongly negative",
];
/// The sheet behind the drop-downs, since a list written into a cell's rule is limited to 255 characters.
const LISTS: &str = "Lists";
/// Excel's limit, less the header.
const MAX_ROWS: usize = 1_048_575;

/// What the workbook holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AnnotateOptions {
    /// The labels to choose from. By default five, from `strongly positive` to `strongly negative`.
    pub choices: Vec<String>,
    /// Services to suggest. Raters can also type their own.
    pub services: Vec<String>,
    /// Columns to show beside the text. No others are, so that an existing label sways nobody.
    pub show: Vec<String>,
    /// Guidelines to use in place of the built-in ones, one a row.
    pub guidelines: Vec<String>,
}

impl Default for AnnotateOptions {
    fn default() -> Self {
        Self {
            choices: FIVE_LABELS.map(str::to_owned).into(),
            services: Vec::new(),
            show: Vec::new(),
            guidelines: Vec::new(),
        }
    }
}

/// Writes a workbook with one row for each row of `table`. Its id is its position, counted from 1.
///
/// # Errors
///
/// If `destination` is not an `.xlsx` file, is the input, or is a workbook that a rater has begun.
pub fn write_workbook(
    table: &Table,
    destination: impl AsRef<Path>,
    options: &AnnotateOptions,
) -> Result<()> {
    let path = destination.as_ref();
    let place = Place::of(path);
    if Format::from_path(path) != Some(Format::Xlsx) {
        return Err(place
            .malformed("the raters' workbook must be an .xlsx file")
            .into());
    }
    if !(2..=limits::LABELS).contains(&options.choices.len())
        || options.choices.iter().any(|label| is_blank(label))
    {
        let limit = limits::LABELS;
        return Err(Error::InvalidOption(format!(
            "raters need from 2 to {limit} labels, none of them blank"
        )));
    }
    if table.len() > MAX_ROWS {
        return Err(place.too_large("rows for Excel", MAX_ROWS as u64).into());
    }
    let shown = options.show.iter().map(|name| table.column(name));
    let shown = [table.text_column()]
        .into_iter()
        .chain(shown)
        .collect::<Result<Vec<_>, _>>()?;
    check_destination(path, table.inputs())?;
    if holds_ratings(path) {
        return Err(place
            .malformed("this workbook holds a rater's labels. Choose another path")
            .into());
    }
    let mut workbook = Workbook::new();
    let sheet = workbook
        .add_worksheet_with_constant_memory()
        .map_err(|error| place.malformed(error))?;
    lay_out(sheet, table, &shown, options).map_err(|error| place.malformed(error))?;
    let styles = CellStyles::new();
    for row in 0..table.len() {
        let written = write_row(sheet, table, row, &shown, &styles);
        written.map_err(|error| table.place().at(table.line(row)).malformed(error))?;
    }
    let bytes = add_guidance(&mut workbook, options).and_then(|()| workbook.save_to_buffer());
    Ok(write_atomically(
        path,
        &bytes.map_err(|error| place.malformed(error))?,
    )?)
}

fn holds_ratings(path: &Path) -> bool {
    let is_begun = |table: Table| {
        let is_filled = |label| table.cells(label).any(|cell| !is_blank(cell));
        table.column(column::WORDS).is_ok() && table.column(column::LABEL).is_ok_and(is_filled)
    };
    path.is_file() && Table::read(path, &ReadOptions::default()).is_ok_and(is_begun)
}

struct CellStyles {
    header: Style,
    wrapped: Style,
}

impl CellStyles {
    fn new() -> Self {
        Self {
            header: Style::new().set_bold().set_background_color(0xDD_E7_F0),
            // The text format keeps a cell from becoming a formula when a rater re-enters it.
            wrapped: Style::new()
                .set_text_wrap()
                .set_align(FormatAlign::Top)
                .set_num_format("@"),
        }
    }
}

/// The header, the widths and the drop-downs.
fn lay_out(
    sheet: &mut Worksheet,
    table: &Table,
    shown: &[usize],
    options: &AnnotateOptions,
) -> Result<(), XlsxError> {
    let to_fill = [
        (column::LABEL, 20),
        (column::WORDS, 30),
        (column::SERVICE, 22),
        (column::SARCASM, 12),
    ];
    let fixed = [(column::ID, 8), (column::TEXT, 80)];
    let owned = |(name, width): (&str, u8)| (name.to_owned(), width);
    let mut names = UniqueNames::beside(&Vec::from_iter(
        fixed
            .iter()
            .chain(&to_fill)
            .map(|(name, _)| (*name).to_owned()),
    ));
    let context = shown[1..]
        .iter()
        .map(|&column| (names.claim(&table.columns()[column]), 18));
    let columns: Vec<_> = fixed
        .map(owned)
        .into_iter()
        .chain(context)
        .chain(to_fill.map(owned))
        .collect();

    sheet
        .set_name("Texts")?
        .set_right_to_left(true)
        .set_freeze_panes(1, 0)?;
    let header = CellStyles::new().header;
    for ((name, width), column) in columns.iter().zip(0..=u16::MAX) {
        sheet
            .set_column_width(column, *width)?
            .write_string_with_format(0, column, name, &header)?;
    }
    let (last_row, label) = (table.len().max(1) as u32, shown.len() as u16 + 1);
    sheet.autofilter(0, 0, last_row, label + 3)?;
    let list = |letter: char, length: usize| {
        DataValidation::new().allow_list_formula(Formula::new(format!(
            "={LISTS}!${letter}$1:${letter}${length}"
        )))
    };
    sheet.add_data_validation(1, label, last_row, label, &list('A', options.choices.len()))?;
    if !options.services.is_empty() {
        let services = list('B', options.services.len()).show_error_message(false);
        sheet.add_data_validation(1, label + 2, last_row, label + 2, &services)?;
    }
    let yes_or_no = DataValidation::new().allow_list_strings(&["yes", "no"])?;
    sheet
        .add_data_validation(1, label + 3, last_row, label + 3, &yes_or_no)
        .map(drop)
}

fn write_row(
    sheet: &mut Worksheet,
    table: &Table,
    row: usize,
    shown: &[usize],
    styles: &CellStyles,
) -> Result<(), XlsxError> {
    let id = row as u32 + 1;
    sheet.write_number(id, 0, id)?;
    for (&source, column) in shown.iter().zip(1..) {
        sheet.write_string_with_format(id, column, table.cell(row, source), &styles.wrapped)?;
    }
    Ok(())
}

fn add_guidance(workbook: &mut Workbook, options: &AnnotateOptions) -> Result<(), XlsxError> {
    let styles = CellStyles::new();
    let sheet = workbook
        .add_worksheet()
        .set_name("Guidelines")?
        .set_right_to_left(true);
    sheet.set_column_width(0, 80)?.set_column_width(1, 80)?;
    sheet.write_row_with_format(0, 0, ["الإرشادات", "Guidelines"], &styles.header)?;
    // A built-in line about a label starts with it, and is shown only if that label is a choice.
    let applies = |line: &&str| {
        let label = line
            .split_once('\t')
            .and_then(|(_, english)| english.split_once(':'))
            .map(|(label, _)| label);
        let is_choice = |label| {
            options
                .choices
                .iter()
                .any(|choice| mashair_corpus::normalize_label(choice).as_deref() == Some(label))
        };
        label
            .filter(|label| FIVE_LABELS.contains(label))
            .is_none_or(is_choice)
    };
    let builtin = GUIDELINES
        .lines()
        .filter(|_| options.guidelines.is_empty())
        .filter(applies);
    for (line, row) in builtin
        .chain(options.guidelines.iter().map(String::as_str))
        .zip(1..)
    {
        sheet.write_row_with_format(row, 0, line.splitn(2, '\t'), &styles.wrapped)?;
    }
    let lists = workbook.add_worksheet().set_name(LISTS)?.set_hidden(true);
    lists
        .write_column(0, 0, &options.choices)?
        .write_column(0, 1, &options.services)
        .map(drop)
}

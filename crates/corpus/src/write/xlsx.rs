//! Rows as a right-to-left worksheet.

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::read::is_name_for;
use crate::row::Kind;
use crate::{Place, Result, Role};

const EXCEL_ROWS: u32 = 1_048_576;
/// Characters in a cell.
const EXCEL_CELL: usize = 32_767;
/// Excel keeps 15 digits, and shows more than 11 as `1.2E+11`.
const EXCEL_WHOLE_DIGITS: usize = 11;
const EXCEL_DIGITS: usize = 15;

pub(super) struct Sheet {
    workbook: Workbook,
    place: Place,
    next_row: u32,
}

/// The number that `text` spells, if Excel would show it the same: not `007`, `+966…` or a long id.
fn exact_number(text: &str) -> Option<f64> {
    let whole = text.split('.').next()?.trim_start_matches('-');
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let fits = whole.len() <= EXCEL_WHOLE_DIGITS && digits <= EXCEL_DIGITS;
    let number: f64 = fits.then(|| text.parse().ok())??;
    (number.is_finite() && text != "-0" && number.to_string() == text).then_some(number)
}

impl Sheet {
    pub(super) fn new(columns: &[String], place: &Place) -> Result<Self> {
        let mut workbook = Workbook::new();
        let mut start = || -> Result<(), XlsxError> {
            let sheet = workbook.add_worksheet_with_constant_memory()?;
            sheet.set_right_to_left(true).set_freeze_panes(1, 0)?;
            let bold = Format::new().set_bold();
            for (name, column) in columns.iter().zip(0..) {
                sheet.write_string_with_format(0, column, name, &bold)?;
                let is_text = is_name_for(Role::Text, name);
                sheet.set_column_width(column, if is_text { 70 } else { 20 })?;
            }
            Ok(())
        };
        start().map_err(|error| place.malformed(error))?;
        Ok(Self {
            workbook,
            place: place.clone(),
            next_row: 1,
        })
    }

    pub(super) fn write<'a>(
        &mut self,
        values: impl Iterator<Item = (&'a str, Kind)>,
    ) -> Result<()> {
        let (row, place) = (self.next_row, &self.place);
        if row == EXCEL_ROWS {
            return Err(place.too_large("rows for Excel (CSV has room for more)", row.into()));
        }
        let sheet = &mut self.workbook.worksheets_mut()[0];
        for (value, column) in values.zip(0..) {
            write_cell(sheet, row, column, value).map_err(|error| {
                let place = place.at(u64::from(row) + 1);
                let what = "characters in a cell for Excel (CSV has room for more)";
                match error {
                    XlsxError::MaxStringLengthExceeded => place.too_large(what, EXCEL_CELL as u64),
                    other => place.malformed(other),
                }
            })?;
        }
        self.next_row += 1;
        Ok(())
    }

    pub(super) fn into_bytes(mut self) -> Result<Vec<u8>> {
        let bytes = self.workbook.save_to_buffer();
        bytes.map_err(|error| self.place.malformed(error))
    }
}

fn write_cell(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    (text, kind): (&str, Kind),
) -> Result<(), XlsxError> {
    let number = match kind {
        Kind::Unknown => exact_number(text),
        // Excel would round a long id.
        Kind::Number => text.parse().ok().filter(|number: &f64| number.abs() < 1e15),
        _ => None,
    };
    let date = (kind == Kind::Date).then(|| ExcelDateTime::parse_from_str(text).ok());
    match (number, date.flatten()) {
        _ if text.is_empty() => return Ok(()),
        (Some(number), _) => sheet.write_number(row, column, number),
        (_, Some(date)) => {
            let shape = match (text.contains('-'), text.contains(':')) {
                (true, true) => "yyyy-mm-dd hh:mm:ss",
                (true, false) => "yyyy-mm-dd",
                (false, _) => "hh:mm:ss",
            };
            sheet.write_with_format(row, column, &date, &Format::new().set_num_format(shape))
        }
        _ if kind == Kind::Boolean => {
            sheet.write_boolean(row, column, text.eq_ignore_ascii_case("true"))
        }
        // Excel counts an emoji as two characters.
        _ if text.encode_utf16().count() > EXCEL_CELL => Err(XlsxError::MaxStringLengthExceeded),
        _ => sheet.write_string(row, column, text),
    }
    .map(drop)
}

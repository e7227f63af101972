//! Rows as a right-to-left worksheet.

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::Value;
use crate::{Place, Result};

const EXCEL_ROWS: u32 = 1_048_576;
const EXCEL_CELL_CHARACTERS: usize = 32_767;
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
    if whole.len() > EXCEL_WHOLE_DIGITS
        || text.bytes().filter(u8::is_ascii_digit).count() > EXCEL_DIGITS
    {
        return None;
    }
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && text != "-0" && number.to_string() == text)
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
                let is_text = crate::read::is_text_name(name);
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

    pub(super) fn write<'a>(&mut self, values: impl Iterator<Item = Value<'a>>) -> Result<()> {
        let (row, place) = (self.next_row, &self.place);
        if row == EXCEL_ROWS {
            return Err(
                place.too_large("rows for Excel (CSV has room for more)", EXCEL_ROWS.into())
            );
        }
        let sheet = self
            .workbook
            .worksheet_from_index(0)
            .map_err(|error| place.malformed(error))?;
        for (value, column) in values.zip(0..) {
            write_cell(sheet, row, column, value).map_err(|error| {
                let place = place.at(u64::from(row) + 1);
                match error {
                    XlsxError::MaxStringLengthExceeded => place.too_large(
                        "characters in a cell for Excel (CSV has room for more)",
                        EXCEL_CELL_CHARACTERS as u64,
                    ),
                    other => place.malformed(other),
                }
            })?;
        }
        self.next_row += 1;
        Ok(())
    }

    pub(super) fn into_bytes(mut self) -> Result<Vec<u8>> {
        self.workbook
            .save_to_buffer()
            .map_err(|error| self.place.malformed(error))
    }
}

fn write_cell(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    value: Value<'_>,
) -> Result<(), XlsxError> {
    match value {
        Value::Number(number) if number.is_finite() => {
            sheet.write_number(row, column, number).map(drop)
        }
        Value::Text("") | Value::Number(_) | Value::Null => Ok(()),
        // Excel counts an emoji as two characters.
        Value::Text(text)
            if text.len() > EXCEL_CELL_CHARACTERS
                && text.encode_utf16().count() > EXCEL_CELL_CHARACTERS =>
        {
            Err(XlsxError::MaxStringLengthExceeded)
        }
        Value::Text(text) => match exact_number(text) {
            Some(number) => sheet.write_number(row, column, number).map(drop),
            None => sheet.write_string(row, column, text).map(drop),
        },
        Value::Json(json) => write_cell(sheet, row, column, Value::Text(json.get())),
    }
}

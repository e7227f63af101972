//! Excel workbooks.

use std::fmt::Write;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::header::Start;
use super::long_integers::LongIntegers;
use super::window::Stream;
use super::{Records, SAMPLE_ROWS};
use crate::limits::{COLUMNS, WORKBOOK_BYTES};
use crate::spelling::find;
use crate::terminal::{list, quote};
use crate::{Error, Note, Place, ReadOptions, Result, Row};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) struct Sheet {
    columns: Vec<String>,
    rows: std::vec::IntoIter<Row>,
    notes: Vec<Note>,
}

fn too_large(place: &Place) -> Error {
    place.too_large("bytes in the unpacked workbook", WORKBOOK_BYTES)
}

fn damaged(place: &Place, error: impl std::fmt::Display) -> Error {
    place.malformed(format!("this is not a readable xlsx workbook: {error}"))
}

impl Sheet {
    pub(super) fn open(stream: Stream, place: &Place, options: &ReadOptions) -> Result<Self> {
        let mut bytes = Vec::new();
        stream
            .take(WORKBOOK_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| place.io(error))?;
        let long_integers = survey(&bytes, place)?;
        let mut workbook =
            Xlsx::new(Cursor::new(bytes.as_slice())).map_err(|error| damaged(place, error))?;
        let name = choose_sheet(&mut workbook, place, options)?;
        let mut rows = load(&mut workbook, &name, usize::MAX, &long_integers, place)?;
        if rows.iter().all(Row::is_blank) {
            return Err(Error::Empty {
                place: place.clone(),
                what: "rows",
            });
        }

        // Every row of a sheet is as wide as the sheet, whichever cells it stores.
        let sample = padded(&rows[..rows.len().min(SAMPLE_ROWS)]);
        let start = Start::find(&sample, options);
        let width = rows
            .iter()
            .skip(start.row)
            .map(|row| row.cells.used())
            .max()
            .unwrap_or(1);
        let columns = start.names(&sample, width);
        let others: Vec<_> = visible_sheets(&workbook)
            .into_iter()
            .filter(|other| *other != name)
            .collect();
        let sheet_note =
            (options.sheet.is_none() && !others.is_empty()).then_some(Note::Sheet(name, others));
        let notes = sheet_note
            .into_iter()
            .chain(start.notes(&sample, options))
            .collect();
        rows.drain(..start.first_data_row().min(rows.len()));
        if (rows.len() * width * size_of::<usize>()) as u64 > WORKBOOK_BYTES {
            return Err(too_large(place));
        }
        Ok(Self {
            columns,
            rows: rows.into_iter(),
            notes,
        })
    }
}

fn padded(rows: &[Row]) -> Vec<Row> {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let mut rows = rows.to_vec();
    rows.iter_mut().for_each(|row| row.cells.resize(width));
    rows
}

/// Refuses by the declared sizes at once, then by the real ones, since an archive can lie.
fn survey(bytes: &[u8], place: &Place) -> Result<LongIntegers> {
    if bytes.len() as u64 > WORKBOOK_BYTES {
        return Err(too_large(place));
    }
    let mut archive =
        zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(place, error))?;
    let declared =
        (0..archive.len()).map(|index| archive.by_index_raw(index).map_or(0, |part| part.size()));
    if declared.fold(0, u64::saturating_add) > WORKBOOK_BYTES {
        return Err(too_large(place));
    }
    let (mut left, mut long_integers) = (WORKBOOK_BYTES, LongIntegers::default());
    for index in 0..archive.len() {
        let part = archive
            .by_index(index)
            .map_err(|error| damaged(place, error))?;
        let is_sheet = part.name_raw().starts_with(b"xl/worksheets/");
        let mut part = part.take(left + 1);
        let read = if is_sheet {
            long_integers.scan(&mut part)
        } else {
            io::copy(&mut part, &mut io::sink()).map(drop)
        };
        read.map_err(|error| damaged(place, error))?;
        left = part
            .limit()
            .checked_sub(1)
            .ok_or_else(|| too_large(place))?;
    }
    Ok(long_integers)
}

fn visible_sheets(workbook: &Workbook<'_>) -> Vec<String> {
    let sheets = workbook.sheets_metadata().iter();
    let visible = sheets.filter(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    });
    visible.map(|sheet| sheet.name.clone()).collect()
}

/// The sheet that was asked for, or else the first that looks most like data and not like a cover.
fn choose_sheet(
    workbook: &mut Workbook<'_>,
    place: &Place,
    options: &ReadOptions,
) -> Result<String> {
    if let Some(wanted) = &options.sheet {
        let names = workbook.sheet_names();
        let missing = || {
            place.malformed(format!(
                "there is no sheet {}. The sheets are {}",
                quote(wanted),
                list(&names)
            ))
        };
        return Ok(names[find(&names, wanted).ok_or_else(missing)?].clone());
    }
    let mut names = visible_sheets(workbook);
    if names.len() == 1 {
        return Ok(names.remove(0));
    }
    let mut best = None;
    for name in names {
        let rows = padded(&load(
            workbook,
            &name,
            100,
            &LongIntegers::default(),
            place,
        )?);
        let start = Start::find(&rows, options);
        let header = start.names(&rows, start.width);
        let is_text = |name: &String| match &options.text_column {
            Some(wanted) => find(std::slice::from_ref(name), wanted).is_some(),
            None => super::schema::is_name_for(super::Role::Text, name),
        };
        let has_rows = start.data(&rows).next().is_some();
        let score = (
            has_rows,
            start.is_named && header.iter().any(is_text),
            start.has_header,
            start.width > 1,
        );
        if best.as_ref().is_none_or(|(_, best)| score > *best) {
            best = Some((name, score));
        }
    }
    best.map(|(name, _)| name).ok_or_else(|| Error::Empty {
        place: place.clone(),
        what: "visible sheets",
    })
}

/// The first `limit` rows of a sheet, with one blank row for each gap.
fn load(
    workbook: &mut Workbook<'_>,
    name: &str,
    limit: usize,
    long_integers: &LongIntegers,
    place: &Place,
) -> Result<Vec<Row>> {
    let mut cells = workbook
        .worksheet_cells_reader(name)
        .map_err(|error| damaged(place, error))?;
    let mut rows: Vec<Row> = Vec::new();
    let (mut row, mut scratch, mut bytes) = (Row::new(), String::new(), 0);
    while let Some(cell) = cells.next_cell().map_err(|error| damaged(place, error))? {
        let exact = match cell.get_value() {
            DataRef::Float(number) => long_integers.get(cell.get_position(), *number),
            _ => None,
        };
        let text = exact.unwrap_or_else(|| show(cell.get_value(), &mut scratch));
        if text.is_empty() {
            continue;
        }
        let (line, column) = (
            u64::from(cell.get_position().0) + 1,
            cell.get_position().1 as usize,
        );
        if line > row.line {
            rows.push(row.clone());
            if line > row.line + 1 {
                rows.push(Row::new());
            }
            row.start(line);
        }
        if rows.len() > limit {
            return Ok(rows);
        }
        if column >= COLUMNS {
            return Err(place.at(line).too_many_columns());
        }
        if line < row.line || column < row.cells.len() {
            return Err(damaged(&place.at(line), "its cells are out of order"));
        }
        // One shared string can be used by any number of cells.
        bytes += (text.len() + (column + 1 - row.cells.len()) * size_of::<usize>()) as u64;
        if bytes > WORKBOOK_BYTES {
            return Err(too_large(place));
        }
        row.cells.resize(column);
        row.cells.push(text);
    }
    rows.push(row);
    Ok(rows)
}

/// A cell as text, with dates in ISO 8601.
fn show<'a>(value: &'a DataRef<'_>, scratch: &'a mut String) -> &'a str {
    scratch.clear();
    let _ = match value {
        DataRef::Empty => Ok(()),
        DataRef::SharedString(text) => return text,
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            return text;
        }
        DataRef::Bool(true) => return "TRUE",
        DataRef::Bool(false) => return "FALSE",
        DataRef::Int(number) => write!(scratch, "{number}"),
        DataRef::Float(number) => write!(scratch, "{number}"),
        DataRef::Error(error) => write!(scratch, "{error}"),
        // The last day that Excel can show is 9999-12-31.
        DataRef::DateTime(time)
            if time.is_duration() || !(0.0..2_958_466.0).contains(&time.as_f64()) =>
        {
            write!(scratch, "{}", time.as_f64())
        }
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (.., hour, minute, second, _) if time.as_f64() < 1.0 => {
                write!(scratch, "{hour:02}:{minute:02}:{second:02}")
            }
            (year, month, day, 0, 0, 0, _) => write!(scratch, "{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                write!(
                    scratch,
                    "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"
                )
            }
        },
    };
    scratch
}

impl Records for Sheet {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        let Some(next) = self.rows.find(|row| !row.is_blank()) else {
            return Ok(false);
        };
        *row = next;
        row.cells.resize(self.columns.len());
        Ok(true)
    }

    fn notes(&self) -> Vec<Note> {
        self.notes.clone()
    }
}

//! Workbooks: xlsx, xls and ods.

mod survey;

use std::io::{Cursor, Read};

use calamine::{Data, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx};
use survey::Survey;

use super::header::Start;
use super::schema::is_name_for;
use super::window::Stream;
use super::{Loaded, Role, SAMPLE_ROWS};
use crate::limits::{COLUMNS, WORKBOOK_BYTES};
use crate::row::Kind;
use crate::spelling::find;
use crate::terminal::{list, quote};
use crate::{Error, Note, Place, ReadOptions, Result, Row};

struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    survey: Survey,
    place: &'a Place,
}

fn too_large(place: &Place) -> Error {
    place.too_large("bytes in the unpacked workbook", WORKBOOK_BYTES)
}

fn damaged(place: &Place, error: impl std::fmt::Display) -> Error {
    place.malformed(format!(
        "this is not a readable workbook ({error}). If it is an archive, unpack it; if it has a \
         password, save it without"
    ))
}

pub(super) fn read(stream: Stream, place: &Place, options: &ReadOptions) -> Result<Loaded> {
    let mut bytes = Vec::new();
    let read = stream.take(WORKBOOK_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|error| place.io(error))? as u64 > WORKBOOK_BYTES {
        return Err(too_large(place));
    }
    let is_archive = bytes.starts_with(b"PK");
    let survey = if is_archive {
        Survey::of(&bytes, place)?
    } else {
        Survey::default()
    };
    let file = Cursor::new(bytes.as_slice());
    let sheets = match (is_archive, survey.is_ods) {
        (false, _) => Sheets::Xls(Xls::new(file).map_err(|error| damaged(place, error))?),
        (_, true) => Sheets::Ods(Ods::new(file).map_err(|error| damaged(place, error))?),
        (_, false) => Sheets::Xlsx(Xlsx::new(file).map_err(|error| damaged(place, error))?),
    };
    let mut workbook = Workbook {
        sheets,
        survey,
        place,
    };
    let (name, others) = workbook.choose_sheet(options)?;
    let mut rows = workbook.load(&name, usize::MAX)?;
    if rows.iter().all(Row::is_blank) {
        return Err(place.empty("rows"));
    }
    let start = Start::find(&rows[..rows.len().min(SAMPLE_ROWS)], options);
    workbook.fill_merged(&name, &mut rows[start.first_data_row()..])?;
    let width = rows[start.row..].iter().map(|row| row.cells.used()).max();
    let columns = start.names(&rows, width.unwrap_or(1));
    let notes = (!others.is_empty()).then_some(Note::Sheet(name, others));
    let notes = notes
        .into_iter()
        .chain(start.notes(&rows, options))
        .collect();
    let rows = rows.into_iter().skip(start.first_data_row());
    let rows = rows.filter(|row| !row.is_blank()).collect();
    Ok(Loaded {
        notes,
        ..Loaded::new(columns, rows)
    })
}

impl Workbook<'_> {
    /// The sheet that was asked for, or else the first that looks most like data and not like a
    /// cover, with those that were passed over.
    fn choose_sheet(&mut self, options: &ReadOptions) -> Result<(String, Vec<String>)> {
        if let Some(wanted) = &options.sheet {
            let mut names = self.sheets.sheet_names();
            let missing = format!(
                "there is no sheet {}. The sheets are {}",
                quote(wanted),
                list(&names)
            );
            let found = find(&names, wanted).ok_or_else(|| self.place.malformed(missing))?;
            return Ok((names.remove(found), Vec::new()));
        }
        let sheets = self.sheets.sheets_metadata().iter();
        let visible = sheets.filter(|sheet| {
            (sheet.visible, sheet.typ) == (SheetVisible::Visible, SheetType::WorkSheet)
        });
        let mut names = Vec::from_iter(visible.map(|sheet| sheet.name.clone()));
        let mut scores = Vec::new();
        for name in &names {
            let rows = self.load(name, 100)?;
            let start = Start::find(&rows, options);
            let header = start.names(&rows, start.width);
            let has_text = match &options.text_column {
                Some(wanted) => find(&header, wanted).is_some(),
                None => header.iter().any(|name| is_name_for(Role::Text, name)),
            };
            let has_rows = start.data(&rows).next().is_some();
            scores.push((
                has_rows,
                start.is_named && has_text,
                start.has_header,
                start.width > 1,
            ));
        }
        let best = (0..names.len()).rev().max_by_key(|&sheet| scores[sheet]);
        let best = best.ok_or_else(|| self.place.empty("visible sheets"))?;
        Ok((names.remove(best), names))
    }

    /// The first `limit` rows of a sheet, all as wide as the widest, with a blank one for each gap.
    fn load(&mut self, name: &str, limit: usize) -> Result<Vec<Row>> {
        let (place, mut rows, mut bytes) = (self.place, vec![Row::new()], 0);
        let mut put = |position: (u32, u32), value: &Data| {
            let (line, column) = (u64::from(position.0) + 1, position.1 as usize);
            let (text, kind) = self
                .survey
                .long_integer(position, value)
                .unwrap_or_else(|| show(value));
            if text.is_empty() {
                return Ok(true);
            }
            let last = rows[rows.len() - 1].line;
            rows.extend((line > last + 1).then(Row::new));
            rows.extend((line > last).then(|| Row::on_line(line, [""; 0])));
            let (count, cells) = (
                rows.len(),
                &mut rows.last_mut().expect("it has a row").cells,
            );
            // One shared string can be used by any number of cells.
            bytes += text.len() as u64;
            match () {
                _ if column >= COLUMNS => Err(place.at(line).too_many_columns()),
                _ if line < last || column < cells.len() => {
                    Err(damaged(&place.at(line), "its cells are out of order"))
                }
                _ if bytes > WORKBOOK_BYTES => Err(too_large(place)),
                _ => {
                    cells.put(column, (&text, kind));
                    Ok(count < limit)
                }
            }
        };
        if let Sheets::Xlsx(xlsx) = &mut self.sheets {
            // A range would take memory for every empty cell.
            let mut cells = xlsx
                .worksheet_cells_reader(name)
                .map_err(|error| damaged(place, error))?;
            while let Some(cell) = cells.next_cell().map_err(|error| damaged(place, error))?
                && put(cell.get_position(), &cell.get_value().clone().into())?
            {}
        } else {
            let range = self
                .sheets
                .worksheet_range(name)
                .map_err(|error| damaged(place, error))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                put((top + row as u32, left + column as u32), value)?;
            }
        }
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        rows.iter_mut().for_each(|row| row.cells.resize(width));
        Ok(rows)
    }

    /// Gives each of `rows` the value of a cell that is merged down over it.
    fn fill_merged(&mut self, name: &str, rows: &mut [Row]) -> Result<()> {
        let merged: Vec<Dimensions> = match &mut self.sheets {
            Sheets::Xlsx(xlsx) if self.survey.has_merged_cells => xlsx
                .merge_cells_by_sheet_name(name)
                .map_err(|error| damaged(self.place, error))?,
            Sheets::Xls(xls) => xls.merge_cells_by_sheet_name(name).unwrap_or_default(),
            _ => self.survey.merged.remove(name).unwrap_or_default(),
        };
        let filled = Vec::from_iter((0..rows.len()).filter(|&row| !rows[row].is_blank()));
        for Dimensions { start, end } in merged {
            let below = |line: u32| filled.partition_point(|&row| rows[row].line <= line.into());
            let covered = filled.get(below(start.0)..below(end.0.saturating_add(1)));
            if let Some([first, rest @ ..]) = covered {
                let (top, column) = (rows[*first].clone(), start.1 as usize);
                rest.iter()
                    .for_each(|&row| rows[row].cells.replace(column, top.cells.typed(column)));
            }
        }
        Ok(())
    }
}

/// A cell as text, with dates in ISO 8601.
fn show(value: &Data) -> (String, Kind) {
    match value {
        Data::Bool(truth) => (truth.to_string().to_uppercase(), Kind::Boolean),
        Data::Int(_) | Data::Float(_) => (value.to_string(), Kind::Number),
        Data::DateTimeIso(time) => (time.replacen('T', " ", 1), Kind::Date),
        // The last day that Excel can show is 9999-12-31.
        Data::DateTime(time)
            if time.is_duration() || !(0.0..2_958_466.0).contains(&time.as_f64()) =>
        {
            (time.as_f64().to_string(), Kind::Number)
        }
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            let shown = match format!("{hour:02}:{minute:02}:{second:02}") {
                clock if time.as_f64() < 1.0 => clock,
                clock if clock == "00:00:00" => date,
                clock => format!("{date} {clock}"),
            };
            (shown, Kind::Date)
        }
        _ => (value.to_string(), Kind::Text),
    }
}

//! Workbooks: xlsx, xls and ods.

mod survey;

use std::io::{Cursor, Read};

use calamine::{Data, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx};
use mashair_core::terminal::{list, quote};
use survey::Survey;

use super::header::Start;
use super::schema::is_name_for;
use super::window::Stream;
use super::{Opened, Role, SAMPLE_ROWS};
use crate::limits::{COLUMNS, WORKBOOK_BYTES};
use crate::names::find;
use crate::row::Kind;
use crate::{Error, Note, Place, ReadOptions, Result, Row};

/// What each cell of an xls or ods sheet takes, even an empty one.
const CELL_BYTES: u64 = size_of::<Data>() as u64;

struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    survey: Survey,
    place: &'a Place,
}

fn too_large(place: &Place) -> Error {
    place.too_large("bytes in the unpacked workbook", WORKBOOK_BYTES)
}

fn damaged<E: std::fmt::Display>(place: &Place) -> impl Fn(E) -> Error {
    move |error| {
        place.malformed(format!(
            "this is not a readable workbook ({error}). If it is an archive, unpack it; if it has a \
             password, save it without"
))
    }
}

pub(super) fn read(stream: Stream, place: &Place, options: &ReadOptions) -> Result<Opened> {
    let mut bytes = Vec::new();
    let read = stream.take(WORKBOOK_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|error| place.io(error))? as u64 > WORKBOOK_BYTES {
        return Err(too_large(place));
    }
    let survey = bytes.starts_with(b"PK").then(|| Survey::of(&bytes, place));
    let (survey, file) = (survey.transpose()?, Cursor::new(bytes.as_slice()));
    let mut limited = calamine::XlsOptions::default();
    limited.max_cells = (WORKBOOK_BYTES / CELL_BYTES) as usize;
    let sheets = match survey.as_ref().map(|survey| survey.is_ods) {
        None => Sheets::Xls(Xls::new_with_options(file, limited).map_err(damaged(place))?),
        Some(true) => Sheets::Ods(Ods::new(file).map_err(damaged(place))?),
        Some(false) => Sheets::Xlsx(Xlsx::new(file).map_err(damaged(place))?),
    };
    let mut workbook = Workbook {
        sheets,
        survey: survey.unwrap_or_default(),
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
    let mut notes = Vec::from_iter((!others.is_empty()).then_some(Note::Sheet(name, others)));
    notes.extend(start.notes(&rows, options));
    rows.drain(..start.first_data_row());
    rows.retain(|row| !row.is_blank());
    for row in &mut rows {
        row.cells.resize(columns.len());
    }
    let sheet = Opened::loaded(&columns, rows);
    Ok(Opened { notes, ..sheet })
}

impl Workbook<'_> {
    /// The sheet that was asked for, or else the first that looks most like data and not like a
    /// cover, with those that were passed over.
    fn choose_sheet(&mut self, options: &ReadOptions) -> Result<(String, Vec<String>)> {
        if let Some(wanted) = &options.sheet {
            let mut names = self.sheets.sheet_names();
            let (asked, all) = (quote(wanted), list(&names));
            let missing = format!("there is no sheet {asked}. The sheets are {all}");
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
            let names_text = start.is_named && has_text;
            scores.push((has_rows, names_text, start.has_header, start.width > 1));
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
            let digits = self.survey.long_integer(position, value);
            let (text, kind) = digits.unwrap_or_else(|| show(value));
            if text.is_empty() {
                return Ok(true);
            }
            let last = rows[rows.len() - 1].line;
            rows.extend((line > last + 1).then(Row::new));
            rows.extend((line > last).then(|| Row::on_line(line, [""; 0])));
            let count = rows.len();
            let cells = &mut rows[count - 1].cells;
            // One shared string can be used by any number of cells.
            bytes += text.len() as u64;
            match () {
                _ if column >= COLUMNS => Err(place.at(line).too_many_columns()),
                _ if line < last || column < cells.len() => {
                    Err(damaged(&place.at(line))("its cells are out of order"))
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
            let mut cells = xlsx.worksheet_cells_reader(name).map_err(damaged(place))?;
            while let Some(cell) = cells.next_cell().map_err(damaged(place))?
                && put(cell.get_position(), &cell.get_value().clone().into())?
            {}
        } else {
            let range = self.sheets.worksheet_range(name).map_err(damaged(place))?;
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
        let mut merged: Vec<Dimensions> = match &mut self.sheets {
            Sheets::Xlsx(xlsx) if self.survey.has_merged_cells => xlsx
                .merge_cells_by_sheet_name(name)
                .map_err(damaged(self.place))?,
            Sheets::Xls(xls) => xls.merge_cells_by_sheet_name(name).unwrap_or_default(),
            _ => self.survey.merged.remove(name).unwrap_or_default(),
        };
        // In a damaged file they may overlap, and the work would be squared.
        merged.sort_by_key(|cells| (cells.start.1, cells.start.0));
        merged.dedup_by(|next, kept| next.start.1 == kept.start.1 && next.start.0 <= kept.end.0);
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

/// A time as ods files have it, such as `PT09H05M00S`.
fn in_days(span: &str) -> Option<f64> {
    let parts = span
        .strip_prefix("PT")?
        .strip_suffix('S')?
        .split(['H', 'M']);
    let [hours, minutes, seconds] = Vec::from_iter(parts.map(|part| part.parse::<f64>().ok()))
        .try_into()
        .ok()?;
    Some((hours? * 3_600.0 + minutes? * 60.0 + seconds?) / 86_400.0)
}

/// A cell as text, with dates in ISO 8601.
fn show(value: &Data) -> (String, Kind) {
    match value {
        Data::Bool(truth) => (truth.to_string().to_uppercase(), Kind::Boolean),
        Data::Int(_) | Data::Float(_) => (value.to_string(), Kind::Number),
        Data::DateTimeIso(time) => (time.replacen('T', " ", 1), Kind::Date),
        Data::DurationIso(span) if let Some(days) = in_days(span) => {
            let time =
                calamine::ExcelDateTime::new(days, calamine::ExcelDateTimeType::DateTime, false);
            show(&if days < 1.0 {
                Data::DateTime(time)
            } else {
                Data::Float(days)
            })
        }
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

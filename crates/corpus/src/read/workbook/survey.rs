//! What calamine does not tell of a zipped workbook: its real size, the digits of long ids, which it
//! rounds to floats, and the merged cells of an ods file.

use std::io::{self, Cursor, Read};

use calamine::{Data, DataType, Dimensions};
use foldhash::HashMap;
use memchr::memmem;
use quick_xml::{Reader, events::Event};

use super::{CELL_BYTES, damaged, too_large};
use crate::limits::WORKBOOK_BYTES;
use crate::row::Kind;
use crate::{Place, Result};

/// A float holds every whole number with fewer digits than this.
const LONG: usize = 16;

#[derive(Default)]
pub(super) struct Survey {
    pub(super) is_ods: bool,
    pub(super) has_merged_cells: bool,
    /// The merged cells of each sheet of an ods file.
    pub(super) merged: HashMap<String, Vec<Dimensions>>,
    /// Digits by cell reference and by rounded value, which tells the sheets apart.
    long_integers: HashMap<(String, u64), String>,
}

impl Survey {
    /// Refuses by the declared sizes at once, then by the real ones, since an archive can lie.
    pub(super) fn of(bytes: &[u8], place: &Place) -> Result<Self> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged(place))?;
        let sizes = (0..archive.len())
            .map(|index| archive.by_index_raw(index).map_or(0, |part| part.size()));
        if sizes.fold(0, u64::saturating_add) > WORKBOOK_BYTES {
            return Err(too_large(place));
        }
        let (mut survey, mut left) = (Self::default(), WORKBOOK_BYTES);
        for index in 0..archive.len() {
            let part = archive.by_index(index).map_err(damaged(place))?;
            let name = part.name_raw().to_owned();
            let mut part = part.take(left + 1);
            let added = match name.as_slice() {
                b"content.xml" => survey.scan_ods(&mut part).map_err(damaged(place))?,
                _ => survey.scan(&mut part).map(|()| 0).map_err(damaged(place))?,
            };
            left = match part.limit().saturating_sub(added) {
                0 => return Err(too_large(place)),
                unread => unread - 1,
            };
        }
        Ok(survey)
    }

    fn scan(&mut self, mut xml: impl Read) -> io::Result<()> {
        let mut block = Vec::new();
        // Blocks overlap, so that every cell is whole in one of them.
        while xml.by_ref().take(1 << 16).read_to_end(&mut block)? > 0 {
            self.has_merged_cells |= memmem::find(&block, b"mergeCell").is_some();
            for at in memmem::find_iter(&block, "<v>") {
                self.note(&block[at.saturating_sub(128)..at], &block[at + 3..]);
            }
            block.drain(..block.len().saturating_sub(256));
        }
        Ok(())
    }

    /// Takes `<c r="B12">` from the end of `before`, and the digits from the start of `after`.
    fn note(&mut self, before: &[u8], after: &[u8]) -> Option<()> {
        let length = after.iter().take(40).position(|&byte| byte == b'<')?;
        let digits = (length >= LONG).then(|| str::from_utf8(&after[..length]).ok())??;
        let rounded = digits.parse::<i128>().ok()? as f64;
        let before = String::from_utf8_lossy(before);
        let reference = before.rsplit_once(" r=\"")?.1.split('"').next()?;
        let key = (reference.to_owned(), rounded.to_bits());
        self.long_integers.entry(key).or_insert(digits.into());
        Some(())
    }

    /// The digits that were rounded to `value` in the cell `at` a row and a column.
    pub(super) fn long_integer(&self, at: (u32, u32), value: &Data) -> Option<(String, Kind)> {
        let number = value.get_float().filter(|number| number.abs() >= 1e14)?;
        let reference = rust_xlsxwriter::row_col_to_cell(at.0, at.1 as u16);
        let digits = self.long_integers.get(&(reference, number.to_bits()))?;
        Some((digits.clone(), Kind::Number))
    }

    /// Gives the bytes that calamine will add to the file's own: it writes out every repeated cell,
    /// and every empty one up to a sheet's last row and column.
    fn scan_ods(&mut self, xml: impl Read) -> quick_xml::Result<u64> {
        self.is_ods = true;
        let (mut xml, mut buffer) = (Reader::from_reader(io::BufReader::new(xml)), Vec::new());
        xml.config_mut().check_end_names = false;
        let (mut sheet, mut next_row, mut at) = (String::new(), 0_u32, (0, 0_u32));
        let (mut added, mut corner, mut copies) = (0_u64, (0, 0), 0);
        let area = |(rows, columns)| u64::from(rows) * u64::from(columns);
        loop {
            buffer.clear();
            let event = xml.read_event_into(&mut buffer)?;
            let tag = match &event {
                Event::Eof => return Ok(added),
                Event::Start(tag) | Event::Empty(tag) => Some(tag),
                _ => None,
            };
            let value = |name| {
                tag?.try_get_attribute(name)
                    .ok()??
                    .normalized_value(Default::default())
                    .ok()
            };
            let count = |name| {
                value(name)
                    .and_then(|count| count.parse().ok())
                    .unwrap_or(1_u32)
            };
            match tag.map_or("", |tag| tag.name().0) {
                "table:table" => {
                    sheet = value("table:name").unwrap_or_default().into_owned();
                    (next_row, at, corner) = (0, (0, 0), (0, 0));
                }
                "table:table-row" => {
                    at = (next_row, 0);
                    next_row = next_row.saturating_add(count("table:number-rows-repeated"));
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    if let rows @ 2.. = count("table:number-rows-spanned") {
                        let end = (at.0.saturating_add(rows - 1), at.1);
                        let merged = self.merged.entry(sheet.clone()).or_default();
                        merged.push(Dimensions { start: at, end });
                    }
                    let columns = count("table:number-columns-repeated");
                    (at.1, copies) = (at.1.saturating_add(columns), 0);
                    if event.contains("office:") || event.contains("table:formula") {
                        let before = area(corner);
                        corner = (next_row, at.1.max(corner.1));
                        added = added
                            .saturating_add((area(corner) - before).saturating_mul(CELL_BYTES));
                        copies = area((next_row - at.0, columns)).saturating_sub(1);
                    }
                }
                // A run of spaces.
                "text:s" => {
                    added = added.saturating_add(
                        copies
                            .saturating_add(1)
                            .saturating_mul(count("text:c").into()),
                    )
                }
                _ => {}
            }
            added = added.saturating_add(copies.saturating_mul(event.len() as u64));
            if matches!(event, Event::End(tag) if tag.name().0 == "table:table-row") {
                copies = 0;
            }
        }
    }
}

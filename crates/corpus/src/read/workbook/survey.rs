//! What calamine does not tell of a zipped workbook: its real size, the digits of long ids, which it
//! rounds to floats, and the merged cells of an ods file.

use std::io::{self, Cursor, Read};

use calamine::{Data, DataType, Dimensions};
use foldhash::HashMap;
use memchr::memmem;
use roxmltree::{Document, Node};

use super::{damaged, too_large};
use crate::limits::WORKBOOK_BYTES;
use crate::row::Kind;
use crate::{Place, Result};

/// A float holds every whole number with fewer digits than this.
const LONG: usize = 16;
const ODS_TABLE: &str = "urn:oasis:names:tc:opendocument:xmlns:table:1.0";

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
            let read = match name.as_slice() {
                b"content.xml" => io::read_to_string(&mut part).map(|xml| survey.scan_ods(&xml)),
                _ => survey.scan(&mut part),
            };
            read.map_err(damaged(place))?;
            left = match part.limit() {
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

    fn scan_ods(&mut self, xml: &str) {
        self.is_ods = true;
        let Some(Ok(document)) = xml.contains("rows-spanned").then(|| Document::parse(xml)) else {
            return;
        };
        let count = |node: Node, name| {
            let count = node.attribute((ODS_TABLE, name));
            count.and_then(|count| count.parse().ok()).unwrap_or(1_u32)
        };
        let (mut sheet, mut next_row, mut at) = ("", 0_u32, (0, 0_u32));
        for node in document.descendants() {
            match node.tag_name().name() {
                "table" => {
                    (sheet, next_row) = (node.attribute((ODS_TABLE, "name")).unwrap_or(""), 0)
                }
                "table-row" => {
                    at = (next_row, 0);
                    next_row = next_row.saturating_add(count(node, "number-rows-repeated"));
                }
                "table-cell" | "covered-table-cell" => {
                    if let rows @ 2.. = count(node, "number-rows-spanned") {
                        let end = (at.0.saturating_add(rows - 1), at.1);
                        let merged = self.merged.entry(sheet.into()).or_default();
                        merged.push(Dimensions { start: at, end });
                    }
                    at.1 = at.1.saturating_add(count(node, "number-columns-repeated"));
                }
                _ => {}
            }
        }
    }
}

//! The sizes past which input is refused.

/// Bytes in one record: a row of delimited text, a line or a JSON value.
pub const RECORD_BYTES: usize = 4 << 20;

/// Bytes in a workbook, once unpacked.
pub const WORKBOOK_BYTES: u64 = 1 << 30;

/// Columns in a table. This is also Excel's limit.
pub const COLUMNS: usize = 16_384;

/// Distinct labels in a column.
pub const LABELS: usize = 1_000;

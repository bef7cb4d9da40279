//! Parquet files.

use std::borrow::Cow;

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use strictest_base::{Error, Result};

use crate::sheet::too_many_cells;
use crate::{MAX_CELLS, Sheet};

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("is not a readable Parquet file: {cause}"))
}

pub(crate) fn read(bytes: &[u8]) -> Result<Sheet> {
    // The library panics on some damaged files, and on types that it does not know.
    std::panic::catch_unwind(|| read_rows(bytes))
        .unwrap_or_else(|_| Err(unreadable("its contents are damaged, or of an unknown type")))
}

/// Errors count the first row as line 2, as in the same table saved as CSV.
fn read_rows(bytes: &[u8]) -> Result<Sheet> {
    let reader =
        SerializedFileReader::new(bytes::Bytes::copy_from_slice(bytes)).map_err(unreadable)?;
    let columns = reader.metadata().file_metadata().schema().get_fields();
    if let Some(nested) = columns.iter().find(|column| column.is_group()) {
        return Err(Error::input(format!(
            "column {:?} holds lists or records, not labels",
            nested.name()
        )));
    }
    let rows = reader.metadata().file_metadata().num_rows();
    if rows as f64 * columns.len() as f64 > MAX_CELLS as f64 {
        return Err(too_many_cells());
    }
    let mut sheet = Sheet::new(columns.iter().map(|column| column.name()))?;
    for (row, line) in reader.get_row_iter(None).map_err(unreadable)?.zip(2..) {
        sheet.push_row(
            line,
            row.map_err(unreadable)?.get_column_iter().map(|(_, field)| text(field)),
        )?;
    }
    Ok(sheet)
}

fn text(field: &Field) -> Cow<'_, str> {
    match field {
        Field::Null => "".into(),
        Field::Float(number) if number.is_nan() => "".into(),
        Field::Double(number) if number.is_nan() => "".into(),
        Field::Float(number) => number.to_string().into(),
        Field::Double(number) => number.to_string().into(),
        Field::Str(text) => text.into(),
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()),
        other => other.to_string().into(),
    }
}

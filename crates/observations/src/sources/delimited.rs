//! Text with a separator between cells: CSV, TSV and the like.

use strictest_base::Result;
use strictest_base::delimited::{Rows, separator};

use crate::Sheet;

pub(crate) fn read(text: &str) -> Result<Sheet> {
    let (mut rows, mut sheet) = (Rows::new(text, separator(text))?, Sheet::unlabelled());
    while let Some((line, cells)) = rows.read()? {
        sheet.push_row(line, cells)?;
    }
    Ok(sheet)
}

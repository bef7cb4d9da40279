//! Cells of text tables, as spreadsheets read them.

use std::borrow::Cow;

/// A spreadsheet runs a cell that begins with one of these as a formula.
pub const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// The value of a plain number, with a point or a comma for decimals.
pub fn number(text: &str) -> Option<f64> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.' | '\u{2212}'))
    {
        return None;
    }
    text.replacen(',', ".", 1)
        .replace('\u{2212}', "-")
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
}

/// A label as a spreadsheet must see it to keep it text. Reading undoes this.
pub fn spreadsheet_text(label: &str) -> Cow<'_, str> {
    let could_run = label.trim_start().starts_with(FORMULA_STARTS) && number(label).is_none();
    if could_run { format!("'{}", label.trim_start()).into() } else { label.into() }
}

/// Keeps the kind of an I/O error, which `csv`'s own conversion hides.
pub fn io_error(error: csv::Error) -> std::io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => std::io::Error::other(format!("{other:?}")),
    }
}

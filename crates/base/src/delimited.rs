//! Text with a separator between cells: CSV, TSV and the like.

use crate::{Error, Result};

/// Reads one row after another, without holding more than one.
pub struct Rows<'t> {
    reader: csv::Reader<&'t [u8]>,
    record: csv::StringRecord,
    lines: LineCounter<'t>,
}

impl<'t> Rows<'t> {
    pub fn new(text: &'t str, separator: u8) -> Result<Self> {
        check_text(text)?;
        let lines = LineCounter { bytes: text.as_bytes(), counted: 0, line: 1 };
        Ok(Self { reader: reader(text, separator), record: csv::StringRecord::new(), lines })
    }

    /// The next row's line and cells.
    #[inline]
    pub fn read(&mut self) -> Result<Option<(usize, impl Iterator<Item = &str>)>> {
        let found = self.reader.read_record(&mut self.record).map_err(Error::input)?;
        let offset = self.record.position().map_or(0, |position| position.byte() as usize);
        Ok(found.then(|| {
            (self.lines.line_of_record(offset), self.record.iter().map(unquote_after_space))
        }))
    }
}

pub fn check_text(text: &str) -> Result<()> {
    let cause = "holds a NUL byte, so it is not a text table";
    text.find('\0').map_or(Ok(()), |at| Err(Error::input(cause).at_slice(text, &text[at..])))
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes())
}

/// In `a, "b"` the quotes follow a space, so the `csv` crate leaves them in the cell.
#[inline]
fn unquote_after_space(cell: &str) -> &str {
    cell.strip_prefix(" \"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// The separator that splits the most of the first rows into equally many cells.
pub fn separator(text: &str) -> u8 {
    let agreement = |separator: u8| {
        let records = reader(text, separator).into_byte_records().take(50).flatten();
        let widths: Vec<usize> = records.map(|record| record.len()).collect();
        let alike = |width: &usize| widths.iter().filter(|&other| other == width).count();
        let agreeing = widths.iter().filter(|&&width| width > 1).map(alike).max().unwrap_or(0);
        // Labels hold spaces more often than spaces separate them.
        if separator == b' ' && agreeing < widths.len() { 0 } else { agreeing }
    };
    // The last of equals wins.
    let best = [b' ', b'|', b',', b';', b'\t']
        .map(|separator| (separator, agreement(separator)))
        .into_iter()
        .max_by_key(|&(_, rows)| rows);
    best.filter(|&(_, rows)| rows > 0).map_or(b',', |(separator, _)| separator)
}

/// The `csv` crate places a record before any empty lines that lead it, and does not count a lone CR.
struct LineCounter<'a> {
    bytes: &'a [u8],
    counted: usize,
    line: usize,
}

impl LineCounter<'_> {
    fn line_of_record(&mut self, offset: usize) -> usize {
        let start = offset
            + self.bytes[offset..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let passed = &self.bytes[self.counted..start];
        let count = |end: u8| passed.iter().filter(|&&byte| byte == end).count();
        self.line += count(b'\n').max(count(b'\r'));
        self.counted = start;
        self.line
    }
}

//! Text with a separator between cells: CSV, TSV and the like.

use itertools::Itertools;
use rayon::prelude::*;
use strictest_base::Result;
use strictest_base::delimited::{Rows, check_text, separator};

use crate::Sheet;

/// Long texts are read in parts of about this many bytes, on all threads.
const PART: usize = 1 << 18;
const PARTS_AT_ONCE: usize = 32;

pub(crate) fn read(text: &str) -> Result<Sheet> {
    read_in_parts(text, PART)
}

fn read_in_parts(text: &str, size: usize) -> Result<Sheet> {
    check_text(text)?;
    let (separator, mut sheet) = (separator(text), Sheet::unlabelled());
    let (mut rest, mut lines) = (text, 0);
    while !rest.is_empty() {
        let parts = parts(rest, size).take(PARTS_AT_ONCE).collect_vec();
        let read: Vec<_> =
            parts.par_iter().map(|part| (read_part(part, separator), line_count(part))).collect();
        for (part, (read, line_count)) in parts.into_iter().zip(read) {
            let read = read?;
            // A quoted cell that runs past the part's end has taken in its last line break.
            if read.ends_in_quotes {
                return sheet.append(read_part(rest, separator)?.sheet, lines).map(|()| sheet);
            }
            sheet.append(read.sheet, lines)?;
            (rest, lines) = (&rest[part.len()..], lines + line_count);
        }
    }
    Ok(sheet)
}

/// Each ends with a line.
fn parts(mut text: &str, size: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let line_end = text.bytes().skip(size).position(|byte| byte == b'\n');
        let part;
        (part, text) = text.split_at(line_end.map_or(text.len(), |end| size + end + 1));
        Some(part).filter(|part| !part.is_empty())
    })
}

fn line_count(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b'\n').count()
}

struct Part {
    sheet: Sheet,
    ends_in_quotes: bool,
}

fn read_part(text: &str, separator: u8) -> Result<Part> {
    let (mut rows, mut sheet) = (Rows::new(text, separator)?, Sheet::unlabelled());
    let mut last_cell_ends_a_line = false;
    while let Some((line, cells)) = rows.read()? {
        sheet.push_row(line, cells.inspect(|cell| last_cell_ends_a_line = cell.ends_with('\n')))?;
    }
    Ok(Part { sheet, ends_in_quotes: last_cell_ends_a_line })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_of_any_size_give_the_same_cells_and_lines() {
        let text = "a,b\r\n\n1,5\" x\n\"two\n\nlines\",é\n3,\"4\n\"\n\n5,6";
        let cells = |size: usize| {
            let sheet = read_in_parts(text, size).unwrap();
            let body = sheet.body(false, &mut Vec::new()).unwrap();
            let row =
                |row| (body.line(row), [0, 1].map(|column| body.text(row, column).to_owned()));
            (0..body.row_count()).map(row).collect_vec()
        };
        assert_eq!(cells(PART).iter().map(|(line, _)| *line).collect_vec(), [3, 4, 7, 10]);
        (0..text.len()).for_each(|size| assert_eq!(cells(size), cells(PART), "{size}"));
    }
}

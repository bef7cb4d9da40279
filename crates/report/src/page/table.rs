//! A table on the page, and its copies for a spreadsheet and for a paper.

use itertools::Itertools;
use maud::{Html, html};
use strictest_base::spreadsheet::{number, spreadsheet_text};
use strictest_base::{Error, Result};

/// On the page, a cell of up to this length stays on one line.
const LONGEST_BRIEF: usize = 16;

#[derive(Clone, Debug)]
pub struct Table {
    /// It names the table's files.
    pub name: String,
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Row>,
    /// How to read its columns.
    pub legend: String,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// One value each, so that the table can be copied. The first names the row.
    pub cells: Vec<String>,
    /// Lines that are set beneath it.
    pub notes: Vec<String>,
}

impl From<Vec<String>> for Row {
    fn from(cells: Vec<String>) -> Self {
        Self { cells, notes: Vec::new() }
    }
}

impl Table {
    /// Columns in which every cell is empty are left out.
    pub fn new(
        name: impl Into<String>,
        title: impl Into<String>,
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = impl Into<Row>>,
    ) -> Self {
        let header: Vec<String> = header.into_iter().map_into().collect();
        let mut rows: Vec<Row> = rows.into_iter().map_into().collect();
        rows.iter_mut().for_each(|row| row.cells.resize(header.len(), String::new()));
        let is_used = |&column: &usize| rows.iter().any(|row| !row.cells[column].is_empty());
        let used = (0..header.len()).filter(is_used).collect_vec();
        let kept = |cells: &[String]| used.iter().map(|&column| cells[column].clone()).collect();
        rows.iter_mut().for_each(|row| row.cells = kept(&row.cells));
        Self {
            name: name.into(),
            title: title.into(),
            header: kept(&header),
            rows,
            legend: String::new(),
        }
    }

    pub fn with_legend(self, legend: impl Into<String>) -> Self {
        Self { legend: legend.into(), ..self }
    }

    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = &String> {
        self.rows.iter().map(move |row| &row.cells[column])
    }

    pub(super) fn is_numeric(&self, column: usize) -> bool {
        let is_number = |cell: &String| number(cell.trim_matches(['%', '<', '>'])).is_some();
        column > 0 && self.column(column).all(|cell| cell.is_empty() || is_number(cell))
    }

    pub(super) fn markup(&self) -> Result<Html> {
        let is_numeric = (0..self.header.len()).map(|column| self.is_numeric(column)).collect_vec();
        Ok(html! {
            div.table id=(self.name) data-csv=(self.csv()?) data-tex=(self.latex()) {
                div.heading {
                    h3 { (self.title) }
                    (super::save_buttons(&self.title, [("csv", "CSV"), ("tex", "LaTeX")]))
                }
                div.scroller role="region" aria-label=(self.title) tabindex="0" {
                    table {
                        thead {
                            tr {
                                @for (name, &is_numeric) in self.header.iter().zip(&is_numeric) {
                                    th.number[is_numeric] scope="col" { (name) }
                                }
                            }
                        }
                        @for Row { cells, notes } in &self.rows {
                            tbody {
                                tr {
                                    th scope="row" { (cells[0]) }
                                    @for (cell, &is_numeric) in cells.iter().zip(&is_numeric).skip(1) {
                                        td.number[is_numeric].brief[cell.len() <= LONGEST_BRIEF] { (cell) }
                                    }
                                }
                                @if !notes.is_empty() {
                                    tr { td.notes colspan=(cells.len()) { @for note in notes { div { (note) } } } }
                                }
                            }
                        }
                    }
                }
                @if !self.legend.is_empty() { p.legend { (self.legend) } }
            }
        })
    }

    /// Notes get a last column.
    pub fn csv(&self) -> Result<String> {
        let has_notes = self.rows.iter().any(|row| !row.notes.is_empty());
        let rows = self.rows.iter().map(|row| (&row.cells, row.notes.join("\n")));
        let mut writer = csv::Writer::from_writer(Vec::new());
        for (cells, notes) in std::iter::once((&self.header, "Notes".into())).chain(rows) {
            let cells = cells.iter().chain(has_notes.then_some(&notes));
            let cells = cells.map(|cell| spreadsheet_text(cell).into_owned());
            writer.write_record(cells).map_err(Error::input)?;
        }
        String::from_utf8(writer.into_inner().map_err(Error::input)?).map_err(Error::input)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_in_both_files() {
        let rows = [["=cmd|x", "", "-0.5"], ["\\input{x} 5% & ^^5c\n\n", "", "7%"]];
        let rows = rows.map(|row| row.map(String::from).to_vec());
        let table = Table::new("links", "A_b", ["@who", "unused", "weight"], rows);
        let csv = table.csv().unwrap();
        assert!(csv.starts_with("'@who,weight\n'=cmd|x,-0.5\n\"\\input"), "{csv}");
        let latex = table.latex();
        let row = r"{}\textbackslash{}input\{x\} 5\% \& \textasciicircum{}\textasciicircum{}5c   & 7\% \\";
        assert!(latex.contains(row) && latex.contains(r"\caption{A\_b}"), "{latex}");
        assert!(latex.contains(r"\begin{tabular}{lr}"), "{latex}");
    }

    #[test]
    fn a_wide_table_is_wrapped_to_the_page_in_latex() {
        let row = vec!["many short words ".repeat(9), "0.5".into(), "brief".into()];
        let latex = Table::new("wide", "Wide", ["text", "number", "word"], [row]).latex();
        assert!(latex.contains(r"\begin{tabular}{p{0.80\linewidth}rl}"), "{latex}");
    }
}

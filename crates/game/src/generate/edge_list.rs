//! Reads a graph with two players' names on each line.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use strictest_base::delimited::Rows;
use strictest_base::spreadsheet::tidy;
use strictest_base::{Error, Result, read_text};

use super::graph::{Graph, check_ties};

const COMMENT: [char; 2] = ['#', '%'];

/// A first line with one of these pairs is a header, which says where the names are.
const HEADERS: [[&str; 2]; 5] = [
    ["source", "target"],
    ["from", "to"],
    ["parent", "child"],
    ["parent", "player"],
    ["node1", "node2"],
];

pub(super) fn read(path: &Path, directed: bool) -> Result<Graph> {
    parse(&read_text(path)?, directed).map_err(|error| error.in_file(path))
}

fn parse(text: &str, directed: bool) -> Result<Graph> {
    // Comments are blanked here, where a quoted name that begins alike still differs from one.
    let lines = text.split_inclusive(['\n', '\r']).map(|line| {
        let is_comment = line.trim_start().starts_with(COMMENT);
        if is_comment { &line[line.trim_end_matches(['\n', '\r']).len()..] } else { line }
    });
    let text = &lines.collect::<String>();
    let separator = separator(text);
    let (mut rows, mut columns) = (Rows::new(text, separator)?, [0, 1]);
    let (mut names, mut numbers, mut ties) = (Vec::new(), FxHashMap::default(), Vec::new());
    while let Some((line, cells)) = rows.read()? {
        let cells =
            cells.map(tidy).filter(|cell| separator != b' ' || !cell.is_empty()).collect_vec();
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_title = filled == 1 && ties.is_empty();
        if filled == 0 || is_title {
            continue;
        }
        let find = |title| cells.iter().position(|cell| cell.eq_ignore_ascii_case(title));
        if ties.is_empty()
            && let Some(found) = HEADERS.iter().find_map(|[a, b]| Some([find(a)?, find(b)?]))
        {
            columns = found;
            continue;
        }
        let [Some(&from), Some(&to)] =
            columns.map(|at| cells.get(at).filter(|cell| !cell.is_empty()))
        else {
            return Err(Error::input("expected two players' names").at_line(line));
        };
        if from == to {
            return Err(Error::input(format!("{from:?} is tied to itself")).at_line(line));
        }
        let [from, to] = [from, to].map(|name| {
            *numbers.entry(name.to_owned()).or_insert_with(|| {
                names.push(name.to_owned());
                names.len() - 1
            })
        });
        ties.push((from, to));
        check_ties(ties.len())?;
    }
    if ties.is_empty() {
        return Err(Error::input("has no edges"));
    }
    Ok(Graph::from_ties(names, ties, !directed))
}

/// The first of tab, semicolon and comma that is on most lines, or else a space.
fn separator(text: &str) -> u8 {
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    // Attributes in braces, as NetworkX writes them, may hold commas.
    let lines = lines.filter_map(|line| line.split('{').next()).take(100).collect_vec();
    let on_most = |&mark: &u8| {
        2 * lines.iter().filter(|line| line.contains(char::from(mark))).count() > lines.len()
    };
    [b'\t', b';', b','].into_iter().find(on_most).unwrap_or(b' ')
}

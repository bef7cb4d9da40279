//! Reads a graph with two players' names on each line.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use strictest_base::{Error, Result, read_text};

use super::graph::{Graph, check_ties};

const COMMENT: [char; 2] = ['#', '%'];

/// A first line that begins with one of these pairs is a header.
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
    let separator = separator(text);
    let mut format = csv::ReaderBuilder::new();
    format.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut names, mut numbers, mut ties) = (Vec::new(), FxHashMap::default(), Vec::new());
    for record in format.from_reader(text.as_bytes()).records() {
        let record = record.map_err(Error::input)?;
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let at_line = |cause| Error::input(cause).at_slice(text, text[start..].trim_start());
        let (from, to) = match record
            .iter()
            .filter(|cell| separator != b' ' || !cell.is_empty())
            .collect_vec()[..]
        {
            [first, ..] if first.starts_with(COMMENT) => continue,
            [from, to, ..] if !from.is_empty() && !to.is_empty() => (from, to),
            _ if record.iter().all(str::is_empty) => continue,
            _ => return Err(at_line("expected two players' names".into())),
        };
        if from == to {
            return Err(at_line(format!("{from:?} is tied to itself")));
        }
        if names.is_empty()
            && HEADERS
                .iter()
                .any(|[a, b]| from.eq_ignore_ascii_case(a) && to.eq_ignore_ascii_case(b))
        {
            continue;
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
    let lines = text
        .split(['\n', '\r'])
        .filter(|line| !line.trim().is_empty() && !line.starts_with(COMMENT));
    // Attributes in braces, as NetworkX writes them, may hold commas.
    let lines = lines.filter_map(|line| line.split('{').next()).take(100).collect_vec();
    let on_most = |&mark: &u8| {
        2 * lines.iter().filter(|line| line.contains(char::from(mark))).count() > lines.len()
    };
    [b'\t', b';', b','].into_iter().find(on_most).unwrap_or(b' ')
}

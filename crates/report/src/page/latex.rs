//! A table as LaTeX that fits the width of a page.

use itertools::Itertools;

use super::table::{Row, Table};

/// A longer table is a `longtable`, which breaks across pages.
const MOST_ROWS_ON_A_PAGE: usize = 35;
/// Sizes of type, each with about how many letters of it fill a line of the article class.
const SIZES: [(&str, f64); 3] = [("small", 74.0), ("scriptsize", 86.0), ("tiny", 100.0)];
/// In letters: the width of a capital, and the space between columns.
const CAPITAL: f64 = 1.5;
const GUTTER: f64 = 1.3;

fn width(text: &str) -> f64 {
    text.chars().map(|letter| if letter.is_uppercase() { CAPITAL } else { 1.0 }).sum()
}

impl Table {
    /// It needs no package, unless it is long.
    pub fn latex(&self) -> String {
        let (size, shares) = self.fit_to_page();
        let alignment = shares.iter().enumerate().map(|(column, share)| match share {
            Some(share) => format!("p{{{share:.2}\\linewidth}}"),
            None if self.is_numeric(column) => "r".into(),
            None => "l".into(),
        });
        let line = |cells: &[String]| {
            // After a line break, a bare bracket or star would be taken for its argument.
            format!("{{}}{} \\\\\n", cells.iter().map(|cell| latex_text(cell)).join(" & "))
        };
        let rows = self.rows.iter().map(|Row { cells, notes }| {
            let notes = notes.iter().map(|note| {
                let (span, note) = (cells.len(), latex_text(note));
                format!("\\multicolumn{{{span}}}{{p{{0.9\\linewidth}}}}{{\\quad {note}}} \\\\\n")
            });
            line(cells) + &{ notes }.join("")
        });
        let (alignment, caption) = ({ alignment }.join(""), latex_text(&self.title));
        let body =
            format!("\\hline\n{}\\hline\n{}\\hline\n", line(&self.header), { rows }.join(""));
        let style = format!("\\{size}\\setlength{{\\tabcolsep}}{{0.3em}}");
        if self.rows.len() > MOST_ROWS_ON_A_PAGE {
            return format!(
                "% This needs \\usepackage{{longtable}}.\n{{{style}\n\\begin{{longtable}}{{{alignment}}}\n\
                 \\caption{{{caption}}} \\\\\n{body}\\end{{longtable}}}}\n"
            );
        }
        format!(
            "\\begin{{table}}\n\\centering{style}\n\\caption{{{caption}}}\n\
             \\begin{{tabular}}{{{alignment}}}\n{body}\\end{{tabular}}\n\\end{{table}}\n"
        )
    }

    /// The largest size of type at which the words fit, and the share of the line that each column gets
    /// if it must wrap. The widest columns wrap first.
    fn fit_to_page(&self) -> (&'static str, Vec<Option<f64>>) {
        let extents = self.header.iter().enumerate().map(|(column, name)| {
            let cells = || self.column(column).chain([name]);
            let words = cells().flat_map(|cell| cell.split_whitespace());
            (
                words.map(width).fold(0.0, f64::max),
                cells().map(|own| width(own)).fold(0.0, f64::max),
            )
        });
        let extents = extents.collect_vec();
        let capped = |cap: f64| extents.iter().map(move |&(word, cell)| cell.min(cap).max(word));
        let fits = |cap: f64, line: f64| capped(cap).map(|own| own + GUTTER).sum::<f64>() <= line;
        let (size, line) =
            SIZES.into_iter().find(|&(_, line)| fits(0.0, line)).unwrap_or(SIZES[SIZES.len() - 1]);
        let cap = (0..=line as u8).rev().map(f64::from).find(|&cap| fits(cap, line)).unwrap_or(0.0);
        let shares = capped(cap).zip(&extents);
        (size, shares.map(|(given, &(_, cell))| (given < cell).then(|| given / line)).collect())
    }
}

/// Text that LaTeX prints, and never obeys.
fn latex_text(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => r"\textbackslash{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(escaped).collect()
}

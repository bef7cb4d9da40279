//! The `--figure` flag.

use std::path::PathBuf;

use strictest::Result;

use strictest::report::{FIGURES, Figure, Illustrated};

use crate::context::Context;

#[derive(clap::Args)]
pub struct FigureArguments {
    /// Draw a figure as .svg or .png: the one named, or that FILE is named after, or the main one (repeatable)
    #[arg(long, value_name = "[NAME=]FILE", value_parser = parse, help_heading = "Figures")]
    figure: Vec<Wanted>,
}

#[derive(Clone)]
struct Wanted {
    name: Option<&'static str>,
    path: PathBuf,
}

fn parse(text: &str) -> Result<Wanted> {
    let (name, path) = match text.split_once('=') {
        Some((name, path)) if name.chars().all(char::is_alphabetic) => {
            let known = FIGURES.into_iter().find(|known| known.eq_ignore_ascii_case(name));
            let unknown =
                || strictest::Error::usage(format!("the figures are {}", FIGURES.join(", ")));
            (Some(known.ok_or_else(unknown)?), path)
        }
        _ => (None, text),
    };
    Figure::check_name(path.as_ref()).map(|()| Wanted { name, path: path.into() })
}

impl FigureArguments {
    pub fn is_empty(&self) -> bool {
        self.figure.is_empty()
    }

    /// Call it after the result is shown, which a figure that cannot be drawn must not cost.
    pub fn save(&self, result: &impl Illustrated, context: &Context) -> Result<()> {
        self.figure.iter().try_for_each(|Wanted { name, path }| {
            let stem = path.file_stem().unwrap_or_default();
            let name = name.or(result.figure_names().into_iter().find(|&name| stem == name));
            result.figure(name.unwrap_or_default(), &context.progress)?.save(path)
        })
    }
}

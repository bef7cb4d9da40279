//! Game files.

pub mod gam;
pub mod graph;
pub mod json;
pub mod nfg;
mod tokens;

use std::io::Write;
use std::path::Path;

use strictest_base::{Error, Result, extension, read_text, write_atomically};

use crate::{CLASSICS, Game, classic};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Format {
    /// The game file
    Json,
    /// Gambit's normal form
    Nfg,
    /// GameTracer's normal form, without names
    Gam,
    /// The graph alone, for Gephi, NetworkX or igraph
    Graphml,
    /// The graph alone, for Graphviz
    Dot,
}

impl Format {
    /// The format that a text is in, going by how it begins.
    pub fn of_text(text: &str) -> Option<Self> {
        let text = text.trim_start();
        if text.starts_with('{') {
            Some(Self::Json)
        } else if gam::has_header(text) {
            Some(Self::Gam)
        } else {
            text.split_whitespace().next()?.eq_ignore_ascii_case("NFG").then_some(Self::Nfg)
        }
    }

    /// The format that a file's name stands for.
    pub fn of_path(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "json" => Some(Self::Json),
            "nfg" => Some(Self::Nfg),
            "gam" => Some(Self::Gam),
            "graphml" => Some(Self::Graphml),
            "dot" | "gv" => Some(Self::Dot),
            _ => None,
        }
    }

    /// What of the game this format cannot hold, if that may come as a surprise.
    pub fn loss(self, game: &Game) -> Option<&'static str> {
        (self == Self::Gam && gam::rounds(game)).then_some(
            "a .gam file holds no fractions, so some payoffs are rounded, which can break ties",
        )
    }

    pub fn read(self, text: &str) -> Result<Game> {
        match self {
            Self::Json => json::read(text),
            Self::Nfg => nfg::read(text),
            Self::Gam => gam::read(text),
            Self::Graphml | Self::Dot => {
                Err(Error::input("is a graph without payoffs, so it cannot be read as a game"))
            }
        }
    }

    pub fn write(self, game: &Game, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Json => json::write(game, out),
            Self::Nfg => nfg::write(game, out),
            Self::Gam => gam::write(game, out),
            Self::Graphml => graph::write_graphml(game, out),
            Self::Dot => graph::write_dot(game, out),
        }
    }
}

impl Game {
    /// Reads a file, standard input (`-`), or a built-in game where no file has that name.
    pub fn load(source: impl AsRef<Path>) -> Result<Self> {
        let path = source.as_ref();
        if let Some(game) = Self::built_in(path)? {
            return Ok(game);
        }
        let text = read_text(path)?;
        let format = Format::of_text(&text).or_else(|| Format::of_path(path));
        let format = format.ok_or_else(|| {
            Error::input("is not a game: expected a JSON game file, a Gambit .nfg file or a GameTracer .gam file")
        });
        format.and_then(|format| format.read(&text)).map_err(|error| error.in_file(path))
    }

    /// The built-in game that a bare word names, unless there is such a file.
    pub fn built_in(source: &Path) -> Result<Option<Self>> {
        let name = source.to_string_lossy();
        if name == "-" || name.contains(['.', '/', '\\']) || source.is_file() {
            return Ok(None);
        }
        let unknown = || {
            Error::input(format!(
                "{name:?} is neither a file nor a built-in game ({})",
                CLASSICS.join(", ")
            ))
        };
        classic(&name).map(Some).ok_or_else(unknown)
    }

    /// Writes the format that the file's name stands for, and JSON for any other name.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let format = Format::of_path(path.as_ref()).unwrap_or(Format::Json);
        write_atomically(path.as_ref(), |out| format.write(self, out))
    }
}

//! What an analysis starts from.

use std::path::Path;

use crate::base::{decode, read_bytes};
use crate::game::formats::Format;
use crate::observations::{Observations, ReadOptions};
use crate::{Error, Game, Result};

#[derive(Clone, Debug)]
pub enum Input {
    Game(Game),
    Observations(Observations),
}

impl Input {
    /// Reads a built-in game, a game file or observations, whichever `source` is.
    pub fn load(source: impl AsRef<Path>, reading: &ReadOptions) -> Result<Self> {
        let source = source.as_ref();
        let game = match Game::built_in(source)? {
            Some(game) => game,
            None => {
                let bytes = read_bytes(source)?;
                let text = decode(&bytes);
                let Some(format) = Format::of_text(&text).or(Format::of_path(source)) else {
                    return Ok(Observations::from_file_bytes(&bytes, source, reading)?.into());
                };
                format.read(&text).map_err(|error| error.in_file(source))?
            }
        };
        if *reading != ReadOptions::default() {
            return Err(Error::usage(
                "the input is a game, so the flags for observations don't apply",
            ));
        }
        Ok(game.into())
    }
}

impl From<Game> for Input {
    fn from(game: Game) -> Self {
        Self::Game(game)
    }
}

impl From<Observations> for Input {
    fn from(observations: Observations) -> Self {
        Self::Observations(observations)
    }
}

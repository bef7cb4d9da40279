//! The profiles that learners are measured against, from text.

use crate::dynamics::{parse_strategies, pure_strategies};
use crate::equilibria::parse_profile;
use crate::game::Action;
use crate::{Error, Game, Progress, Result};

/// Reads a profile that may be mixed, or may be `@N`.
pub fn mixed_profile(game: &Game, text: &str, progress: &Progress) -> Result<Vec<Vec<f64>>> {
    if text.starts_with('@') {
        return Ok(pure_strategies(game, &parse_profile(game, text, progress)?));
    }
    parse_strategies(game, text)
}

/// Reads the profile to certify, which must be pure.
pub fn profile_to_certify(game: &Game, text: &str, progress: &Progress) -> Result<Vec<Action>> {
    parse_profile(game, text, progress).map_err(|error| match parse_strategies(game, text) {
        Ok(_) => Error::input(
            "only a strict equilibrium, named by its actions, can be certified; \
             `stability` measures a mixed one",
        ),
        Err(_) => error,
    })
}

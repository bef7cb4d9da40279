//! The main job: from observations or a game to the outcomes that survive learning.

mod answer;
pub(crate) mod input;
mod kinds;
mod observed;
mod outcomes;
mod resampling;
mod words;

use serde::{Deserialize, Serialize};

use crate::dynamics::{Basins, BasinsOptions, basins};
use crate::equilibria::{
    CountKind, Equilibria, EquilibriaOptions, MixedEquilibrium, closed_sets, equilibria,
    mixed_are_cheap,
};
use crate::inference::causes::{LockIn, Network, Split};
use crate::inference::{Coverage, Fit, FitOptions};
use crate::report::Origin;
use crate::{Error, Game, Progress, Result};
pub use input::Input;
pub use kinds::OUT_OF_OFFICE;
pub use observed::analyze_observations;
pub use outcomes::{KindOfOccasion, Observed, Outcome};
pub use words::describe;

/// The budget for counting equilibria, and again for mixed ones.
const SECONDS: f64 = 4.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(about = None, long_about = None)]
pub struct AnalyzeOptions {
    /// In a given game, hold a player to an action.
    #[arg(skip)]
    #[serde(skip)]
    pub fix: Vec<String>,
    #[command(flatten)]
    pub fit: FitOptions,
    /// The share of the votes cast that wins [default: the commonest action wins]
    #[arg(long, value_name = "SHARE")]
    pub quota: Option<f64>,
    /// Divide the players into this many blocs [default: as many as stand out]
    #[arg(long, value_name = "N")]
    pub blocs: Option<usize>,
    #[command(flatten)]
    pub basins: BasinsOptions,
    /// It replaces the seeds of the parts.
    #[arg(skip)]
    pub seed: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    /// The game of `equilibria` and `basins`. If the fitted game shifts with the occasion, this is that
    /// of the commonest kind of occasion, and `fit` holds the whole.
    #[serde(skip)]
    pub game: Game,
    #[serde(skip)]
    pub options: AnalyzeOptions,
    /// The files that its report names.
    #[serde(skip)]
    pub origin: Origin,
    /// Present for observations, unless the game was fitted only to predict them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock_in: Option<LockIn>,
    /// The commonest rows of a small group.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub splits: Vec<Split>,
    /// Present, like `coverage`, when the input was observations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    /// What remains of the edges beside common causes, and the blocs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<Network>,
    /// With the mixed ones where they are cheap, and closed sets where none is strict.
    pub equilibria: Equilibria,
    pub basins: Basins,
    /// What the intervals of `basins` and `outcomes` allow for.
    pub intervals: Intervals,
    /// The pure equilibria that rows are nearest to or, in a given game, that learners reach most often.
    pub outcomes: Vec<Outcome>,
    /// Of how many pure equilibria those are the main ones.
    pub outcomes_found: usize,
    /// Two players who were never present together, though every outcome includes both.
    pub never_together: Option<[String; 2]>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Intervals {
    /// The chance in the learners' runs alone.
    Simulation,
    /// That, and the fit's own uncertainty.
    Bootstrap,
}

/// Fits a game if it is given observations, finds the equilibria, and runs learners.
pub fn analyze(input: &Input, options: &AnalyzeOptions, progress: &Progress) -> Result<Analysis> {
    match input {
        Input::Game(game) => analyze_game(game, options, progress),
        Input::Observations(observations) => analyze_observations(observations, options, progress),
    }
}

impl AnalyzeOptions {
    fn seeded(&self) -> Self {
        let mut options = self.clone();
        (options.fit.seed, options.basins.learning.seed) = (self.seed, self.seed);
        options
    }
}

pub fn analyze_game(
    game: &Game,
    options: &AnalyzeOptions,
    progress: &Progress,
) -> Result<Analysis> {
    let options = &options.seeded();
    if !options.fit.are_defaults() || options.quota.is_some() || options.blocs.is_some() {
        return Err(Error::usage("the input is a game, so the flags for fitting don't apply"));
    }
    let (mut typical, _) = game.clone().choose_occasion(&Default::default())?;
    // The analysis of a game is of the learners that the theorems cover.
    typical.learners = None;
    let mut analysis = of_game(typical.fix_named(&options.fix)?, options, progress)?;
    analysis.rank_outcomes(None);
    let has_fixed = (0..analysis.game.player_count()).any(|player| analysis.game.is_fixed(player));
    analysis.notes.extend(game.intervention_caveat().filter(|_| has_fixed));
    Ok(analysis)
}

fn of_game(game: Game, options: &AnalyzeOptions, progress: &Progress) -> Result<Analysis> {
    // Learners come first, as bad settings of theirs should be refused at once.
    let basins = basins(&game, &options.basins, progress)?;
    let wanted = EquilibriaOptions {
        mixed: mixed_are_cheap(&game),
        seconds: SECONDS,
        seed: options.seed,
        ..Default::default()
    };
    let mut equilibria = equilibria(&game, &wanted, progress)?;
    if equilibria.pure.strict_count.as_ref().is_some_and(|strict| strict.is_zero()) {
        equilibria.closed_sets = match closed_sets(&game, progress) {
            Err(Error::Input { .. }) => None,
            sets => Some(sets?),
        };
    }
    Ok(Analysis {
        game,
        options: options.clone(),
        origin: Origin::default(),
        lock_in: None,
        splits: Vec::new(),
        fit: None,
        coverage: None,
        network: None,
        equilibria,
        basins,
        intervals: Intervals::Simulation,
        outcomes: Vec::new(),
        outcomes_found: 0,
        never_together: None,
        notes: Vec::new(),
    })
}

impl Analysis {
    /// The game with all of its occasions, if it has any, and all of its players.
    pub fn whole_game(&self) -> &Game {
        self.fit.as_ref().map_or(&self.game, |fit| &fit.game)
    }

    /// The equilibria found in which some player mixes.
    pub fn properly_mixed(&self) -> impl Iterator<Item = &MixedEquilibrium> {
        let listed = self.equilibria.mixed.iter().flat_map(|mixed| &mixed.listed);
        listed.filter(|equilibrium| !equilibrium.is_pure())
    }

    /// Where the count ran out of time, learners and rows may have led to more equilibria than it saw.
    fn raise_count_to(&mut self, found: usize) {
        let pure = &mut self.equilibria.pure;
        if let (CountKind::AtLeast, Some([least, _])) = (pure.kind, &mut pure.interval) {
            pure.count = pure.count.clone().max(found.into());
            least.clone_from(&pure.count);
        }
    }
}

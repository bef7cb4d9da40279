//! A small game with every profile written out, and numbered in lexicographic order.

use itertools::Itertools;
use strictest_base::{Error, Result};
use strictest_game::{Action, Game, Payoff};

/// The most profiles times players.
const MAX_PAYOFFS: usize = 1 << 24;

pub(crate) struct FlatGame {
    /// By player, then profile.
    pub payoffs: Vec<Vec<Payoff>>,
    pub sizes: Vec<usize>,
    pub strides: Vec<usize>,
}

impl FlatGame {
    /// A refusal says that `what` needs every profile, and goes on with `instead`.
    pub fn count_profiles(game: &Game, what: &str, instead: &str) -> Result<usize> {
        let most = MAX_PAYOFFS / game.player_count();
        let count = game
            .sizes()
            .iter()
            .try_fold(1, |count, size| Some(count * size).filter(|&c| c <= most));
        count.ok_or_else(|| {
            Error::input(format!("{what} every profile, and this game has over {most}; {instead}"))
        })
    }

    pub fn new(game: &Game, what: &str, instead: &str) -> Result<Self> {
        let (count, sizes) = (Self::count_profiles(game, what, instead)?, game.sizes().to_vec());
        let strides = sizes.iter().scan(count, |stride, size| {
            *stride /= size;
            Some(*stride)
        });
        Ok(Self { payoffs: game.to_normal_form()?, strides: strides.collect(), sizes })
    }

    pub fn profiles(&self) -> usize {
        self.payoffs[0].len()
    }

    #[inline]
    pub fn action(&self, number: usize, player: usize) -> usize {
        number / self.strides[player] % self.sizes[player]
    }

    pub fn profile(&self, number: usize) -> Vec<Action> {
        (0..self.sizes.len()).map(|player| self.action(number, player) as Action).collect()
    }

    pub fn number(&self, profile: &[Action]) -> usize {
        profile
            .iter()
            .zip(&self.strides)
            .map(|(&action, stride)| usize::from(action) * stride)
            .sum()
    }

    /// The profile in which the player plays `action` instead.
    #[inline]
    pub fn deviation(&self, number: usize, player: usize, action: usize) -> usize {
        number + action * self.strides[player] - self.action(number, player) * self.strides[player]
    }

    /// The profiles in which each player keeps to its set.
    pub fn within<'s>(&'s self, sets: &'s [Vec<Action>]) -> impl Iterator<Item = usize> + 's {
        let steps = sets.iter().zip(&self.strides);
        let steps =
            steps.map(|(set, stride)| set.iter().map(move |&action| usize::from(action) * stride));
        steps.multi_cartesian_product().map(|steps| steps.into_iter().sum())
    }

    /// The sum of the players' payoffs at each profile, rounded only at the end.
    pub fn welfare(&self) -> Vec<f64> {
        let total = |number| self.payoffs.iter().map(|own| &own[number]).sum::<Payoff>().to_f64();
        (0..self.profiles()).map(total).collect()
    }
}

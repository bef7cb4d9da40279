//! Sixteen runs of one group of fitted learners.

use fearless_simd::{Level, dispatch};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use strictest_base::Result;
use strictest_base::random::Stream;
use strictest_game::Action;
use strictest_vectors::blocks::{Block, WIDTH};

use super::cues::Memory;
use super::mixture::Beliefs;
use super::{Model, Window};

#[derive(Clone)]
pub struct Runs {
    mixture: usize,
    subjects: Vec<SeatedLearners>,
    /// If the group is rematched: for each kind of player, its players and its subjects.
    pools: Vec<[Vec<usize>; 2]>,
    /// By match and player, the subject who sits there.
    seats: Vec<usize>,
    /// By lane, match and player, the actions of the last round.
    played: Vec<Action>,
    room: Vec<f32>,
}

#[derive(Clone)]
struct SeatedLearners {
    memory: Memory,
    beliefs: Beliefs,
    chosen: Block,
    payoffs: Vec<Block>,
}

impl Runs {
    /// A group with a subject for each player.
    pub fn new(model: &Model, mixture: usize) -> Self {
        Self::of_subjects(model, mixture, &(0..model.stage.stations.len()).collect_vec())
    }

    /// A group whose subjects are of these players' kinds, and meet at random in each round. Every
    /// kind must have a subject. Where they make no whole number of matches, some sit in two.
    pub fn rematched(model: &Model, mixture: usize, players: &[usize]) -> Self {
        let kinds = model.stage.game.kinds_of_players();
        let pool = |&kind: &usize| {
            let subjects = players.iter().positions(|&player| kinds[player] == kind);
            [kinds.iter().positions(|&own| own == kind).collect_vec(), subjects.collect()]
        };
        let pools = kinds.iter().unique().map(pool).collect_vec();
        let matches =
            pools.iter().map(|[players, subjects]| subjects.len().div_ceil(players.len()));
        let seats = matches.max().unwrap_or(1) * kinds.len();
        let (seats, played) = (vec![0; seats], vec![0; WIDTH * seats]);
        Self { pools, seats, played, ..Self::of_subjects(model, mixture, players) }
    }

    fn of_subjects(model: &Model, mixture: usize, players: &[usize]) -> Self {
        let subject = |&player: &usize| {
            let station = &model.stage.stations[player];
            SeatedLearners {
                memory: Memory::new(model.bandit, |_| &station.positions),
                beliefs: Beliefs::new(&model.mixtures[mixture], |_| &station.slots),
                chosen: Block::default(),
                payoffs: vec![Block::default(); station.slots.len()],
            }
        };
        let mut runs = Self {
            mixture,
            subjects: players.iter().map(subject).collect(),
            pools: Vec::new(),
            seats: (0..players.len()).collect(),
            played: vec![0; WIDTH * players.len()],
            room: vec![0.0; model.stage.actions()],
        };
        let mixture = &model.mixtures[mixture];
        dispatch!(Level::new(), simd => {
            for SeatedLearners { memory, beliefs, .. } in &mut runs.subjects {
                beliefs.choose(simd, mixture, &memory.cues);
            }
        });
        runs
    }

    /// Takes a subject through a round that was observed, the same in every run.
    pub fn observe(&mut self, model: &Model, subject: usize, action: Action, payoffs: &[f32]) {
        let own = &mut self.subjects[subject];
        own.chosen = Block([action.into(); WIDTH]);
        own.payoffs.iter_mut().zip(payoffs).for_each(|(own, &paid)| *own = Block([paid; WIDTH]));
        self.learn(model, subject..subject + 1);
    }

    /// Plays a round of every run.
    pub fn play(&mut self, model: &Model, source: &mut Stream) {
        for SeatedLearners { beliefs, chosen, .. } in &mut self.subjects {
            let mut left: [f32; WIDTH] = std::array::from_fn(|_| source.random());
            *chosen = Block::default();
            for chance in &beliefs.chances[..beliefs.chances.len() - 1] {
                for ((left, chosen), chance) in left.iter_mut().zip(&mut chosen.0).zip(chance.0) {
                    *left -= chance;
                    *chosen += f32::from(*left >= 0.0);
                }
            }
        }
        let (stage, players) = (&model.stage, model.stage.stations.len());
        for (lane, played) in self.played.chunks_exact_mut(self.seats.len()).enumerate() {
            for [own, subjects] in &mut self.pools {
                subjects.shuffle(source);
                let seats = (0..played.len()).step_by(players).cartesian_product(own.iter());
                for ((first, player), &subject) in seats.zip(subjects.iter().cycle()) {
                    self.seats[first + player] = subject;
                }
            }
            for (profile, seats) in played.chunks_mut(players).zip(self.seats.chunks(players)) {
                for (action, &subject) in profile.iter_mut().zip(seats) {
                    *action = self.subjects[subject].chosen.0[lane] as Action;
                }
                let mut payoffs = stage.payoffs(profile, &mut self.room).iter();
                for &subject in seats {
                    for (own, &paid) in self.subjects[subject].payoffs.iter_mut().zip(&mut payoffs)
                    {
                        own.0[lane] = paid;
                    }
                }
            }
        }
        self.learn(model, 0..self.subjects.len());
    }

    /// Plays so many rounds, and adds the last so many to each run's window. `watch` is shown the
    /// runs after each round, with how many came before it.
    pub fn play_out(
        &mut self,
        model: &Model,
        [rounds, last]: [usize; 2],
        windows: &mut [Window],
        source: &mut Stream,
        mut watch: impl FnMut(usize, &Self) -> Result<()>,
    ) -> Result<()> {
        (0..rounds).try_for_each(|round| {
            self.play(model, source);
            for (lane, window) in windows.iter_mut().enumerate().filter(|_| round + last >= rounds)
            {
                window.0.extend_from_slice(self.played(lane));
            }
            watch(round, self)
        })
    }

    fn learn(&mut self, model: &Model, subjects: std::ops::Range<usize>) {
        let mixture = &model.mixtures[self.mixture];
        dispatch!(Level::new(), simd => {
            for SeatedLearners { memory, beliefs, chosen, payoffs } in &mut self.subjects[subjects] {
                memory.record(simd, chosen, payoffs);
                beliefs.learn(simd, mixture, chosen, &memory.cues);
                beliefs.choose(simd, mixture, &memory.cues);
            }
        })
    }

    /// The profiles of a run's matches in the last round, end to end.
    pub fn played(&self, lane: usize) -> &[Action] {
        &self.played[lane * self.seats.len()..][..self.seats.len()]
    }

    /// Each subject's chance of each action in a run's coming round, end to end.
    pub fn strategies(&self, lane: usize) -> impl Iterator<Item = f64> {
        let chances = self.subjects.iter().flat_map(|subject| &subject.beliefs.chances);
        chances.map(move |chance| chance.0[lane].into())
    }
}

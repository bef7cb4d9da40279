//! The observed rounds again, with some players' actions set and the rest responding along the arrows.
//!
//! A player keeps the action that it took unless that has become less likely, and then changes it just
//! often enough to have its new chances. So a player whom no arrow reaches does not move at all.

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;
use strictest_base::Action;
use strictest_base::random::Stream;

use super::estimates::{Channel, Estimates};
use crate::numerics::{drawn, normalise, softmax};
use crate::occasion_fit::algebra::Vector;
use crate::patterns::{Row, offsets};

/// A change in a trace that is smaller than this is forgotten.
const FADED: f64 = 1e-6;

/// How far a trace of one contrast of one player's actions has moved from what it was.
struct TraceChange {
    /// The contrast's place among those of all players.
    contrast: usize,
    keep: f64,
    difference: f64,
}

pub struct Replayer<'e> {
    estimates: &'e Estimates<'e>,
    /// Where each player's contrasts begin, and where the last one's end.
    starts: Vec<usize>,
    /// By the player who responds to them.
    changes: Vec<Vec<TraceChange>>,
    /// By player, output and trace.
    slopes: Vec<Vec<Vec<f64>>>,
}

impl<'e> Replayer<'e> {
    /// With the model's slopes or, given a random stream, with slopes drawn from their errors.
    pub fn new(estimates: &'e Estimates<'e>, mut random: Option<&mut Stream>) -> Self {
        let (timeline, is_drawn) = (estimates.model.timeline, random.is_some());
        let outputs = timeline.table.choices.iter().map(|own| own.outputs()).collect_vec();
        let starts = offsets(&outputs);
        let mut noise = |size: usize| {
            Vector::from_fn(size, |_, _| {
                random.as_mut().map_or(0.0, |own| own.sample(StandardNormal))
            })
        };
        let of_player = |(channels, &outputs): (&Vec<Channel>, &usize)| {
            let shared = noise(channels.first().map_or(0, |own| own.root.ncols()));
            let (mut changes, mut by_output) = (Vec::new(), vec![Vec::new(); outputs]);
            for own in channels.iter().filter(|own| own.is_in_model || is_drawn) {
                let noise = if own.is_in_model { &shared } else { &noise(own.root.ncols()) };
                let slopes =
                    (&own.slopes + &own.root * noise) * f64::from(timeline.scale(own.keep));
                for (slopes, contrast) in
                    slopes.as_slice().chunks(outputs).zip(starts[own.source]..)
                {
                    changes.push(TraceChange { contrast, keep: own.keep.into(), difference: 0.0 });
                    by_output.iter_mut().zip(slopes).for_each(|(all, &slope)| all.push(slope));
                }
            }
            (changes, by_output)
        };
        let (changes, slopes) = estimates.channels.iter().zip(&outputs).map(of_player).unzip();
        Self { estimates, starts, changes, slopes }
    }

    /// Plays one history. `set` puts the set actions into a row, and `visit` gets the row as it ends.
    pub fn play(
        &mut self,
        rows: std::ops::Range<usize>,
        random: &mut Stream,
        set: impl Fn(usize, &mut Row),
        mut visit: impl FnMut(usize, &Row),
    ) {
        let choices = &self.estimates.model.timeline.table.choices;
        self.changes.iter_mut().flatten().for_each(|own| own.difference = 0.0);
        let (mut profile, mut shifts, mut buffers) = (Vec::new(), Vec::new(), Default::default());
        let mut steps = vec![0.0; self.starts[choices.len()]];
        for row in rows {
            profile.clear();
            for (player, (choice, changes)) in choices.iter().zip(&self.changes).enumerate() {
                let shift = |slopes: &Vec<f64>| {
                    slopes
                        .iter()
                        .zip(changes)
                        .map(|(slope, own)| slope * own.difference)
                        .sum::<f64>()
                };
                shifts.clear();
                shifts.extend(self.slopes[player].iter().map(shift));
                profile.push(choice.actions[row].map(|played| {
                    match shifts.iter().any(|&own| own != 0.0) {
                        true => self.respond(player, row, played, &shifts, random, &mut buffers),
                        false => played,
                    }
                }));
            }
            set(row, &mut profile);
            steps.fill(0.0);
            for ((choice, new), &start) in choices.iter().zip(&profile).zip(&self.starts) {
                if let Some((new, old)) = new.zip(choice.actions[row]).filter(|own| own.0 != own.1)
                {
                    for (step, contrast) in steps[start..].iter_mut().zip(&choice.contrasts) {
                        *step = f64::from(contrast[usize::from(new)] - contrast[usize::from(old)]);
                    }
                }
            }
            for changes in &mut self.changes {
                for TraceChange { contrast, keep, difference } in changes {
                    let kept = if difference.abs() < FADED { 0.0 } else { *keep * *difference };
                    *difference = kept + steps[*contrast];
                }
            }
            visit(row, &profile);
        }
    }

    /// A maximal coupling of the player's old chances and its new ones.
    fn respond(
        &self,
        player: usize,
        row: usize,
        played: Action,
        shifts: &[f64],
        random: &mut Stream,
        [old, new]: &mut [Vec<f64>; 2],
    ) -> Action {
        let choice = &self.estimates.model.timeline.table.choices[player];
        let shift = |action: usize| {
            choice
                .contrasts
                .iter()
                .zip(shifts)
                .map(|(own, by)| f64::from(own[action]) * by)
                .sum::<f64>()
        };
        let (at, shift_played) = (usize::from(played), shift(played.into()));
        if (0..choice.size()).all(|action| shift(action) <= shift_played) {
            return played;
        }
        choice.logits_in_row(&self.estimates.linear_predictors[player], row, old);
        new.clear();
        new.extend(old.iter().enumerate().map(|(action, logit)| logit + shift(action)));
        softmax(old);
        softmax(new);
        if random.random::<f64>() * old[at] <= new[at] {
            return played;
        }
        new.iter_mut().zip(&*old).for_each(|(new, old)| *new = (*new - old).max(0.0));
        normalise(new);
        drawn(new, random.random())
    }
}

//! Bucket elimination (Dechter 1999): sums the players out one at a time.

use dashu_int::UBig;
use itertools::Itertools;
use rand::Rng;
use strictest_game::Action;

use super::counts::{Counts, Natural, choose, ln};
use super::plan::EliminationPlan;
use crate::budget::{Budget, Exhausted};
use crate::pure::rules::{Reply, UNSET};
use crate::pure::search::Search;

/// A table over some variables, the first varying fastest.
struct CountTable<T> {
    variables: Vec<usize>,
    values: Vec<T>,
}

/// The factors whose first variable to be eliminated is the same.
struct Bucket<T> {
    rules: Vec<CountTable<Reply>>,
    sums: Vec<CountTable<T>>,
}

impl<T> CountTable<T> {
    fn stride(&self, variable: usize, plan: &EliminationPlan) -> usize {
        let position = self.variables.iter().position(|&own| own == variable);
        position
            .map_or(0, |at| self.variables[..at].iter().map(|&v| plan.actions[v].len()).product())
    }

    fn at(&self, choices: &[usize], plan: &EliminationPlan) -> &T {
        let axes = self.variables.iter().rev();
        &self.values[axes.fold(0, |cell, &v| cell * plan.actions[v].len() + choices[v])]
    }
}

pub(super) fn counts(
    plan: &EliminationPlan,
    search: &mut Search,
    budget: &mut Budget,
) -> Result<Counts, Exhausted> {
    if !fits_a_word(plan) {
        return eliminate(plan, search, budget, drop);
    }
    let Counts { all, strict } = eliminate::<u64>(plan, search, budget, drop)?;
    Ok(Counts { all: all.into(), strict: strict.into() })
}

/// Whether the number of the part's profiles does, which no count exceeds.
fn fits_a_word(plan: &EliminationPlan) -> bool {
    plan.actions.iter().try_fold(1u64, |all, own| all.checked_mul(own.len() as u64)).is_some()
}

/// The buckets in order, with the logarithms of their counts.
fn log_buckets<N: Natural>(
    plan: &EliminationPlan,
    search: &mut Search,
    budget: &mut Budget,
) -> Result<Vec<Bucket<f64>>, Exhausted> {
    let mut buckets = Vec::new();
    eliminate(plan, search, budget, |Bucket { rules, sums }| {
        let to_logs = |CountTable { variables, values }: CountTable<Counts<N>>| CountTable {
            variables,
            values: values.into_iter().map(|counts| ln(&counts.all.into())).collect(),
        };
        buckets.push(Bucket { rules, sums: sums.into_iter().map(to_logs).collect() });
    })?;
    Ok(buckets)
}

/// Fills in the plan's players in each of the rows. The part must have an equilibrium.
pub(super) fn sample(
    plan: &EliminationPlan,
    search: &mut Search,
    rows: &mut [&mut [Action]],
    rng: &mut impl Rng,
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    let buckets = match fits_a_word(plan) {
        true => log_buckets::<u64>(plan, search, budget)?,
        false => log_buckets::<UBig>(plan, search, budget)?,
    };
    let mut choices = vec![0; plan.players.len()];
    let mut weights = Vec::new();
    for row in rows {
        for (&(variable, _), bucket) in plan.order.iter().zip(&buckets).rev() {
            weights.clear();
            for choice in 0..plan.actions[variable].len() {
                choices[variable] = choice;
                let fails =
                    bucket.rules.iter().any(|rule| *rule.at(&choices, plan) == Reply::Worse);
                let logs = bucket.sums.iter().map(|sum| sum.at(&choices, plan));
                weights.push(if fails { f64::NEG_INFINITY } else { logs.sum() });
            }
            choices[variable] = choose(&weights, rng);
            row[plan.players[variable]] = plan.actions[variable][choices[variable]];
        }
        budget.spend(30 * plan.players.len() as u64)?;
    }
    Ok(())
}

/// Hands each bucket to `retire` once its variable is summed out.
fn eliminate<N: Natural>(
    plan: &EliminationPlan,
    search: &mut Search,
    budget: &mut Budget,
    mut retire: impl FnMut(Bucket<Counts<N>>),
) -> Result<Counts<N>, Exhausted> {
    let mut turns = vec![0; plan.players.len()];
    plan.order.iter().zip(0..).for_each(|(&(variable, _), turn)| turns[variable] = turn);
    let first_turn = |variables: &[usize]| variables.iter().map(|&v| turns[v]).min();
    let mut rules_by_turn = vec![Vec::new(); turns.len()];
    for rule in &plan.rules {
        rules_by_turn[first_turn(&rule.1).expect("an open rule has a player")].push(rule);
    }
    let mut sums_by_turn = turns.iter().map(|_| Vec::new()).collect_vec();
    let mut product = Counts::of(1, true);
    for (turn, (variable, neighbours)) in plan.order.iter().enumerate() {
        let rules =
            rules_by_turn[turn].iter().map(|(owner, scope)| tabulate(plan, search, *owner, scope));
        let bucket =
            Bucket { rules: rules.collect(), sums: std::mem::take(&mut sums_by_turn[turn]) };
        let sum = sum_out(plan, &bucket, *variable, neighbours);
        retire(bucket);
        match first_turn(neighbours) {
            Some(later) => sums_by_turn[later].push(sum),
            None => product.multiply(&sum.values[0]),
        }
        budget.spend(plan.steps / plan.order.len() as u64)?;
    }
    Ok(product)
}

fn tabulate(
    plan: &EliminationPlan,
    search: &mut Search,
    owner: usize,
    variables: &[usize],
) -> CountTable<Reply> {
    let profile = &mut search.state.profile;
    variables.iter().for_each(|&v| profile[plan.players[v]] = plan.actions[v][0]);
    let mut choices = vec![0; variables.len()];
    let mut values = Vec::new();
    loop {
        values.push(search.rules.reply(owner, profile, &mut search.judge));
        let Some(last) = advance(&mut choices, |axis| plan.actions[variables[axis]].len()) else {
            break;
        };
        for (&v, &choice) in variables.iter().zip(&choices).take(last + 1) {
            profile[plan.players[v]] = plan.actions[v][choice];
        }
    }
    variables.iter().for_each(|&v| profile[plan.players[v]] = UNSET);
    CountTable { variables: variables.to_vec(), values }
}

/// Steps an odometer, the first axis fastest, and returns the axis that rose.
#[inline]
fn advance(choices: &mut [usize], size: impl Fn(usize) -> usize) -> Option<usize> {
    choices.iter_mut().enumerate().position(|(axis, choice)| {
        *choice += 1;
        if *choice == size(axis) {
            *choice = 0;
        }
        *choice > 0
    })
}

fn sum_out<N: Natural>(
    plan: &EliminationPlan,
    bucket: &Bucket<Counts<N>>,
    variable: usize,
    neighbours: &[usize],
) -> CountTable<Counts<N>> {
    let strides = |v| {
        let of_rules = bucket.rules.iter().map(move |rule| rule.stride(v, plan));
        of_rules.chain(bucket.sums.iter().map(move |sum| sum.stride(v, plan))).collect_vec()
    };
    let own_strides = strides(variable);
    let sizes = neighbours.iter().map(|&v| plan.actions[v].len()).collect_vec();
    // How each factor's cell moves when an axis rises and all faster ones return to 0.
    let mut returned = vec![0; own_strides.len()];
    let mut moves = Vec::new();
    for (&neighbour, size) in neighbours.iter().zip(&sizes) {
        let strides = strides(neighbour);
        moves.push(
            strides.iter().zip(&returned).map(|(&s, &r)| s as isize - r as isize).collect_vec(),
        );
        returned.iter_mut().zip(strides).for_each(|(back, stride)| *back += stride * (size - 1));
    }
    let mut cells = vec![0usize; own_strides.len()];
    let mut choices = vec![0; neighbours.len()];
    let mut values = Vec::with_capacity(sizes.iter().product());
    loop {
        let mut total = Counts::<N>::of(0, false);
        for choice in 0..plan.actions[variable].len() {
            let mut at =
                cells.iter().zip(&own_strides).map(|(cell, stride)| cell + choice * stride);
            let worst =
                bucket.rules.iter().zip(&mut at).map(|(rule, cell)| rule.values[cell]).min();
            if worst == Some(Reply::Worse) {
                continue;
            }
            let mut sums = bucket.sums.iter().zip(at).map(|(sum, cell)| &sum.values[cell]);
            let mut product = sums.next().map_or(Counts::of(1, true), Counts::clone);
            sums.for_each(|sum| product.multiply(sum));
            if worst == Some(Reply::Tied) {
                total.all += &product.all;
            } else {
                total.add(&product);
            }
        }
        values.push(total);
        let Some(axis) = advance(&mut choices, |axis| sizes[axis]) else { break };
        cells
            .iter_mut()
            .zip(&moves[axis])
            .for_each(|(cell, &by)| *cell = cell.wrapping_add_signed(by));
    }
    CountTable { variables: neighbours.to_vec(), values }
}

//! Figures of learners.

use itertools::Itertools;
use strictest_report::{Axis, Scale};

use super::analysis::OUTCOMES_SHOWN;
use super::charts::{Bar, Bars, Curves, Sample, Series};
use super::{Chart, Illustrated, those};
use crate::analysis::describe;
use crate::base::counted;
use crate::base::spreadsheet::number;
use crate::dynamics::{
    Basin, Basins, BasinsOptions, Measure, Share, SimulateOptions, Simulation, Start,
    simulate_observed,
};
use crate::{Game, Progress, Result};

impl Illustrated for Basins {
    fn figure_names(&self) -> Vec<&'static str> {
        vec!["basins"]
    }

    fn chart(&self, _: &str, _: &Progress) -> Result<Option<Chart>> {
        let largest = self.basins.iter().take(OUTCOMES_SHOWN);
        Ok(Some(basin_bars(self, largest.map(|basin| (describe(&basin.actions), basin)).collect())))
    }
}

/// A bar for each named basin, one for the other basins, and one for each way of not settling.
pub(super) fn basin_bars(found: &Basins, named: Vec<(String, &Basin)>) -> Chart {
    let others = found.basins.len() - named.len();
    let other_runs = found.basins.iter().map(|basin| basin.runs).sum::<usize>()
        - named.iter().map(|(_, basin)| basin.runs).sum::<usize>();
    let named = named
        .into_iter()
        .map(|(label, basin)| (label, Share { share: basin.share, interval: basin.interval }));
    let others = (others > 0)
        .then(|| (counted(others, "other stable outcome"), Share::of(other_runs, found.runs)));
    let settled = named.chain(others).map(|(label, share)| Bar { label, share, is_settled: true });
    let kinds = &found.unsettled_kinds;
    let unsettled = [
        ("at a tied equilibrium", kinds.tied.share),
        ("at a profile that is no equilibrium", kinds.vertex.share),
        ("still mixing", kinds.interior.share),
    ];
    let none = (found.unsettled == 0.0)
        .then_some(("unsettled", Share { share: 0.0, interval: found.unsettled_interval }));
    let unsettled = unsettled.into_iter().filter(|(_, share)| share.share > 0.0).chain(none);
    let unsettled =
        unsettled.map(|(label, share)| Bar { label: label.into(), share, is_settled: false });
    Chart::Bars(Bars(settled.chain(unsettled).collect()))
}

/// How the first runs of a survey of basins went.
pub(super) struct Settling {
    pub convergence: Chart,
    pub regret: Chart,
    pub runs: usize,
}

impl Settling {
    pub fn new(
        game: &Game,
        options: &BasinsOptions,
        found: &Basins,
        progress: &Progress,
    ) -> Result<Self> {
        // Measuring every round is slow, so a long survey is followed for a tenth of its length.
        let rounds = (found.rounds / 10).max(10_000);
        let (mut runs, count) =
            (options.runs.clone(), (found.runs / 8).clamp(32, 128).min(found.runs));
        (runs.runs, runs.rounds) = (Some(count), Some(found.rounds.min(rounds)));
        if runs.start_scores.is_none() {
            runs.start.get_or_insert(Start::Random);
        }
        let measure = vec![Measure::NashGap, Measure::CceGap];
        let options = SimulateOptions {
            learning: options.learning.clone(),
            runs,
            measure,
            ..Default::default()
        };
        let mut seen = Vec::new();
        simulate_observed(game, &options, progress, |snapshot| {
            seen.push((snapshot.round, [snapshot.values[0], snapshot.values[1]]));
            Ok(())
        })?;
        let by_round = seen
            .into_iter()
            .into_group_map()
            .into_iter()
            .sorted_by_key(|&(round, _)| round)
            .collect_vec();
        let chart = |measure: usize, title: &str| {
            let sample = |(round, values): &(u64, Vec<[f64; 2]>)| {
                let sorted = values
                    .iter()
                    .map(|values| values[measure])
                    .sorted_by(f64::total_cmp)
                    .collect_vec();
                let at = |share: f64| sorted[(share * (sorted.len() - 1) as f64).round() as usize];
                Sample { x: *round as f64, y: at(0.5), band: Some([at(0.1), at(0.9)]) }
            };
            let median =
                Series { name: "median".into(), samples: by_round.iter().map(sample).collect() };
            let curves = Curves::new(
                Axis::new("round", Scale::Log),
                Axis::new(title, Scale::Linear),
                vec![median],
            );
            Chart::Curves(curves.with_band(format!("middle 80% of {}", counted(count, "run"))))
        };
        Ok(Self {
            convergence: chart(0, "Nash gap"),
            regret: chart(1, "regret per round"),
            runs: count,
        })
    }
}

impl Illustrated for Simulation {
    fn figure_names(&self) -> Vec<&'static str> {
        those([("curves", self.curves.is_some()), ("strategies", true)])
    }

    fn chart(&self, name: &str, _: &Progress) -> Result<Option<Chart>> {
        let curves =
            if name == "curves" { measurements(self) } else { Some(last_strategies(self)) };
        Ok(curves.map(Chart::Curves))
    }
}

fn measurements(simulation: &Simulation) -> Option<Curves> {
    let curves = simulation.curves.as_ref()?;
    let series = curves.columns.iter().enumerate().map(|(column, name)| {
        let sample = |(point, &round): (usize, &u64)| {
            let (y, deviation) = (curves.mean[point][column], curves.deviation[point][column]);
            Sample { x: round as f64, y, band: Some([y - deviation, y + deviation]) }
        };
        Series {
            name: name.clone(),
            samples: curves.rounds.iter().enumerate().map(sample).collect(),
        }
    });
    // A logarithmic axis does without round 0.
    let rounds =
        curves.rounds.iter().filter(|&&round| round > 0).map(|&round| round as f64).collect_vec();
    let axes =
        (Axis::new("round", Scale::suiting(&rounds)), Axis::new("mean over runs", Scale::Linear));
    Some(Curves::new(axes.0, axes.1, series.collect()).with_band("one standard deviation"))
}

/// Actions that are numbers, such as bids, lie on a line.
fn last_strategies(simulation: &Simulation) -> Curves {
    let labels =
        simulation.players.iter().flat_map(|player| &player.actions).unique().collect_vec();
    let are_numbers = labels.iter().all(|label| number(label).is_some());
    let place = |label: &String| match number(label) {
        Some(value) if are_numbers => value,
        _ => labels.iter().position(|own| *own == label).unwrap_or(0) as f64,
    };
    let series = simulation.players.iter().zip(&simulation.mean_final).map(|(player, weights)| {
        let samples = player.actions.iter().zip(weights).map(|(label, &y)| Sample {
            x: place(label),
            y,
            band: None,
        });
        Series {
            name: player.name.clone(),
            samples: samples.sorted_by(|a, b| a.x.total_cmp(&b.x)).collect(),
        }
    });
    let scale = if are_numbers {
        Scale::Linear
    } else {
        Scale::Named(labels.iter().copied().cloned().collect())
    };
    Curves::new(
        Axis::new("action", scale),
        Axis::new("mean last weight", Scale::Share),
        series.collect(),
    )
}

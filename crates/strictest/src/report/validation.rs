//! Figures of how well estimators do: on held-out rows, and on rows from a known game.

use itertools::Itertools;
use strictest_report::{Axis, Scale};

use super::charts::{Curves, Sample, Series};
use super::network::Graph;
use super::{Chart, Illustrated, those};
use crate::inference::Fit;
use crate::inference::causes::Network;
use crate::power::{Power, Recovery};
use crate::{Progress, Result};

fn loss_axis() -> Axis {
    Axis::new("held-out log loss", Scale::Linear)
}

impl Illustrated for Fit {
    fn figure_names(&self) -> Vec<&'static str> {
        let graph = Graph { game: Some(&self.game), ..Default::default() };
        those([("validation", self.penalty_trials.len() > 1), ("network", graph.applies())])
    }

    fn chart(&self, name: &str, _: &Progress) -> Result<Option<Chart>> {
        if name == "network" {
            return Ok(Some(
                Graph { game: Some(&self.game), fit: Some(self), network: None }.chart(),
            ));
        }
        let trials = &self.penalty_trials;
        let best = trials.iter().min_by(|a, b| a.log_loss.total_cmp(&b.log_loss));
        let best = trials.iter().find(|trial| Some(trial.penalty) == self.penalty).or(best);
        // The ridge of the first path, and the one that was chosen.
        let ridges =
            trials.first().into_iter().chain(best).map(|trial| trial.penalty.ridge).dedup();
        let series = ridges.map(|ridge| {
            let trials = trials.iter().filter(|trial| trial.penalty.ridge == ridge);
            let samples = trials.map(|trial| Sample {
                x: trial.penalty.lasso,
                y: trial.log_loss,
                band: None,
            });
            Series {
                name: format!("ridge {ridge}"),
                samples: samples.sorted_by(|a, b| a.x.total_cmp(&b.x)).collect(),
            }
        });
        let mut curves =
            Curves::new(Axis::new("lasso penalty", Scale::Log), loss_axis(), series.collect());
        curves.chosen = best.map(|best| ([best.penalty.lasso, best.log_loss], "chosen".into()));
        Ok(Some(Chart::Curves(curves)))
    }
}

impl Illustrated for Network {
    fn figure_names(&self) -> Vec<&'static str> {
        let graph = Graph { network: Some(self), ..Default::default() };
        those([("network", graph.applies()), ("factors", self.factor_trials.len() > 1)])
    }

    fn chart(&self, name: &str, _: &Progress) -> Result<Option<Chart>> {
        if name == "network" {
            return Ok(Some(Graph { network: Some(self), ..Default::default() }.chart()));
        }
        let samples = self.factor_trials.iter().map(|trial| Sample {
            x: trial.factors as f64,
            y: trial.log_loss,
            band: None,
        });
        let fitted = self.players.first().map_or(0, |player| player.ideal_point.len()) as f64;
        let chosen = samples.clone().find(|sample| sample.x == fitted);
        let series = vec![Series { name: String::new(), samples: samples.collect() }];
        let mut curves =
            Curves::new(Axis::new("hidden factors", Scale::Count), loss_axis(), series);
        curves.chosen = chosen.map(|sample| ([sample.x, sample.y], "chosen".into()));
        Ok(Some(Chart::Curves(curves)))
    }
}

impl Illustrated for Power {
    fn figure_names(&self) -> Vec<&'static str> {
        those([("recovery", !self.curve.is_empty())])
    }

    fn chart(&self, _: &str, _: &Progress) -> Result<Option<Chart>> {
        let series = |name: &str, measure: fn(&Recovery) -> (f64, Option<[f64; 2]>)| {
            let sample = |point: &Recovery| Sample {
                x: point.rows as f64,
                y: measure(point).0,
                band: measure(point).1,
            };
            Series { name: name.into(), samples: self.curve.iter().map(sample).collect() }
        };
        let series = vec![
            series("recovered exactly", |point| {
                (point.recovered.share, Some(point.recovered.interval))
            }),
            series("mean precision", |point| (point.precision, None)),
            series("mean recall", |point| (point.recall, None)),
        ];
        let curves =
            Curves::new(Axis::new("rows", Scale::Log), Axis::new("share", Scale::Share), series);
        Ok(Some(Chart::Curves(curves.with_band(format!("95% interval, {} trials", self.trials)))))
    }
}

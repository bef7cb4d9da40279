//! The figures of each result, and an analysis as one page.

mod analysis;
mod learning;
mod network;
mod page;
mod sweep;
mod validation;

pub use strictest_report::{Chart, Figure, charts};

use crate::operation::Answer;
use crate::{Error, Progress, Result};

/// Every figure's name.
pub const FIGURES: [&str; 12] = [
    "portrait",
    "outcomes",
    "basins",
    "network",
    "convergence",
    "regret",
    "validation",
    "factors",
    "curves",
    "strategies",
    "recovery",
    "sweep",
];

/// A result that has pictures.
pub trait Illustrated {
    /// The figures that apply, the main one first.
    fn figure_names(&self) -> Vec<&'static str>;

    /// What one of those shows, or `None` for another name.
    fn chart(&self, name: &str, progress: &Progress) -> Result<Option<Chart>>;

    /// An empty name stands for the main figure.
    fn figure(&self, name: &str, progress: &Progress) -> Result<Figure> {
        let names = self.figure_names();
        let name = names.first().copied().filter(|_| name.is_empty()).unwrap_or(name);
        let chart = if names.contains(&name) { self.chart(name, progress)? } else { None };
        let missing = || match &names[..] {
            [] => Error::input("this result has no figure"),
            _ => Error::input(format!(
                "this result has no figure {name:?}, only {}",
                names.join(", ")
            )),
        };
        chart.ok_or_else(missing)?.draw(charts::WIDE)
    }
}

impl Answer {
    fn illustrated(&self) -> Option<&dyn Illustrated> {
        Some(match self {
            Self::Analysis(analysis) => &**analysis,
            Self::Fit(fit) => fit,
            Self::Network(network) => network,
            Self::Power(power) => power,
            Self::Simulation(simulation) => simulation,
            Self::Basins(basins) => basins,
            _ => return None,
        })
    }
}

impl Illustrated for Answer {
    fn figure_names(&self) -> Vec<&'static str> {
        self.illustrated().map(Illustrated::figure_names).unwrap_or_default()
    }

    fn chart(&self, name: &str, progress: &Progress) -> Result<Option<Chart>> {
        self.illustrated().map_or(Ok(None), |result| result.chart(name, progress))
    }
}

/// The names whose conditions hold.
fn those<const N: usize>(names: [(&'static str, bool); N]) -> Vec<&'static str> {
    names.into_iter().filter_map(|(name, applies)| applies.then_some(name)).collect()
}

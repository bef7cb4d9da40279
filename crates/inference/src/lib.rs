//! Learning graphical games from observed play.

mod bootstrap;
mod bounds;
pub mod causes;
mod compare;
mod coverage;
mod edges;
mod estimator;
mod exact;
mod fit;
mod likelihood;
mod logistic;
mod model;
mod outcomes;
mod patterns;
mod sample;
mod score;
mod search;
mod selection;
mod tally;
mod thin_evidence;

pub use bootstrap::{Bootstrap, MAX_RESAMPLES, Support, bootstrap};
pub use bounds::{Necessary, SampleBounds, Sufficient, sample_bounds};
pub use compare::{CompareOptions, Comparison, Measured, compare, precision_and_recall};
pub use coverage::Coverage;
pub use edges::{Edge, Leaning, edges};
pub use fit::{Fit, FitOptions, Method, fit};
pub use likelihood::{Likelihood, likelihood};
pub use logistic::{Penalty, PenaltyTrial};
pub use model::{NoiseModel, NoiseOptions, align, observed_players};
pub use outcomes::{ObservedOutcome, observed_outcomes};
pub use sample::{SampleOptions, sample};
pub use score::{Score, ScoreOptions, predict, score};
pub use selection::Contender;
pub use tally::Prediction;

/// Reads a flag's value by the names that `serde` gives it.
#[cfg(feature = "clap")]
fn parse_name<T: serde::de::DeserializeOwned>(name: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(serde::de::value::StrDeserializer::new(name))
}

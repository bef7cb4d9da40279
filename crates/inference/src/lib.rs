//! Learning graphical games from observed play.

mod compare;
mod coverage;
mod edges;
mod fit;
mod likelihood;
mod logistic;
mod model;
mod patterns;
mod sample;
mod score;
mod tally;

pub use compare::{CompareOptions, Comparison, Measured, compare};
pub use coverage::Coverage;
pub use edges::{Edge, Leaning, edges};
pub use fit::{Fit, FitOptions, Method, fit};
pub use likelihood::{Likelihood, likelihood};
pub use logistic::{Penalty, PenaltyTrial};
pub use model::{NoiseModel, NoiseOptions, align, observed_players};
pub use sample::{SampleOptions, sample};
pub use score::{Score, ScoreOptions, predict, score};
pub use tally::Prediction;

/// Reads a flag's value by the names that `serde` gives it.
#[cfg(feature = "clap")]
fn parse_name<T: serde::de::DeserializeOwned>(name: &str) -> Result<T, serde::de::value::Error> {
    T::deserialize(serde::de::value::StrDeserializer::new(name))
}

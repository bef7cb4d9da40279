//! The options of a fit.

use serde::{Deserialize, Serialize};
use strictest_base::{Error, Result};
use strictest_game::Noise;

use crate::estimator::Method;

pub const MAX_RESAMPLES: usize = 10_000;
const MAX_FACTORS: usize = 32;
pub(crate) const FALSE_DISCOVERY_RATE: f64 = 0.02;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Fitting", about = None, long_about = None))]
pub struct FitOptions {
    /// The estimator
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub method: Method,
    /// The noise model, if it is known: global, local or logit
    #[cfg_attr(feature = "clap", arg(id = "noise_model", long = "noise", value_name = "NOISE", value_parser = crate::parse_name::<Noise>))]
    pub noise: Option<Noise>,
    /// The most parents that a player may have [default: 6 for search, 3 for exact, otherwise any]
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub max_parents: Option<usize>,
    /// Assume this many hidden factors [default: chosen by cross-validation]
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub factors: Option<usize>,
    /// The share of false edges to allow beside the common causes, on average
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE", default_value_t = FALSE_DISCOVERY_RATE))]
    pub false_discovery_rate: f64,
    /// Refit this many resamples of the rows, to give each edge and main equilibrium its support
    #[cfg_attr(feature = "clap", arg(long, value_name = "B", default_value_t = 0))]
    pub bootstrap: usize,
    #[cfg_attr(feature = "clap", arg(skip))]
    pub seed: u64,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            noise: None,
            max_parents: None,
            factors: None,
            false_discovery_rate: FALSE_DISCOVERY_RATE,
            bootstrap: 0,
            seed: 0,
        }
    }
}

impl FitOptions {
    pub fn validate(&self) -> Result<()> {
        let rate = self.false_discovery_rate;
        Err(Error::usage(if self.bootstrap > MAX_RESAMPLES {
            format!("`bootstrap` is limited to {MAX_RESAMPLES}")
        } else if !(rate > 0.0 && rate <= 0.5) {
            format!("`false_discovery_rate` is above 0 and at most 0.5, not {rate}")
        } else if self.factors > Some(MAX_FACTORS) {
            format!("`factors` is limited to {MAX_FACTORS}")
        } else if !self.allows_occasions()
            && (self.factors.is_some() || rate != FALSE_DISCOVERY_RATE)
        {
            "`factors` and `false_discovery_rate` need `method=occasions`, whose noise is logit"
                .into()
        } else {
            return self.noises().map(drop);
        }))
    }

    /// Whether nothing but the seed was set.
    pub fn are_defaults(&self) -> bool {
        *self == Self { seed: self.seed, ..Self::default() }
    }

    pub(crate) fn allows_occasions(&self) -> bool {
        matches!(self.method, Method::Auto | Method::Occasions)
            && self.noise.is_none_or(|noise| noise == Noise::Logit)
    }

    /// The noise models that the options leave open.
    pub(crate) fn noises(&self) -> Result<Vec<Noise>> {
        let offered: &[Noise] = match self.method {
            Method::Auto if self.factors.is_some() => &[Noise::Logit],
            Method::Auto => &[Noise::Logit, Noise::Global, Noise::Local],
            Method::Occasions | Method::Logistic => &[Noise::Logit],
            Method::Search => &[Noise::Global, Noise::Local],
            Method::Exact => &[Noise::Global],
        };
        match self.noise {
            None => Ok(offered.to_vec()),
            Some(noise) if offered.contains(&noise) => Ok(vec![noise]),
            Some(noise) => {
                Err(Error::usage(format!("`method={}` does not fit {noise} noise", self.method)))
            }
        }
    }
}

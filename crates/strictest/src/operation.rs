//! Each operation by its command's name, for callers that choose one at run time.

use serde::Serialize;

use crate::analysis::{Analysis, AnalyzeOptions, analyze_game, analyze_observations};
use crate::dynamics::{
    Basins, BasinsOptions, Certified, CertifyOptions, SimulateOptions, Simulation, Stability,
    StabilityOptions, basins, certify, simulate, stability,
};
use crate::equilibria::{
    Equilibria, EquilibriaOptions, Influence, InfluenceOptions, equilibria, influence,
};
use crate::game::generate::GenerateOptions;
use crate::inference::causes::{Network, NetworkOptions, WhatIf, WhatIfOptions, network, whatif};
use crate::inference::{
    CompareOptions, Comparison, Fit, FitOptions, Score, ScoreOptions, compare, fit, score,
};
use crate::observations::Observations;
use crate::power::{Power, PowerOptions, Truth, power};
use crate::profiles::{mixed_profile, profile_to_certify};
use crate::settings::Settings;
use crate::tipping::{Tipping, TippingOptions, tipping};
use crate::{Error, Game, Progress, Result};

#[derive(Clone, Debug)]
pub enum Operation {
    Analyze(AnalyzeOptions),
    Fit(FitOptions),
    Score(ScoreOptions),
    Compare(CompareOptions),
    Network(NetworkOptions),
    WhatIf(WhatIfOptions),
    Power { family: Option<GenerateOptions>, options: PowerOptions },
    Equilibria(EquilibriaOptions),
    Influence(InfluenceOptions),
    Tipping(TippingOptions),
    Simulate { reference: Option<String>, options: SimulateOptions },
    Basins(BasinsOptions),
    Stability { equilibrium: String, options: StabilityOptions },
    Certify { equilibrium: String, options: CertifyOptions },
}

/// What an operation works on. Each uses the parts that its command takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inputs<'a> {
    pub game: Option<&'a Game>,
    pub observations: Option<&'a Observations>,
    pub truth: Option<&'a Game>,
}

/// It serialises as the command's JSON.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "a call makes one")]
pub enum Answer {
    Analysis(Box<Analysis>),
    Fit(Fit),
    Score(Score),
    Comparison(Comparison),
    Network(Network),
    WhatIf(WhatIf),
    Power(Power),
    Equilibria(Equilibria),
    Influence(Influence),
    Tipping(Tipping),
    Simulation(Simulation),
    Basins(Basins),
    Stability(Stability),
    Certified(Certified),
}

impl Operation {
    /// Takes the settings that the operation knows, and leaves the rest.
    pub fn new(name: &str, settings: &mut Settings) -> Result<Self> {
        Ok(match name {
            "analyze" => Self::Analyze(settings.options()?),
            "fit" => Self::Fit(settings.options()?),
            "score" => Self::Score(settings.options()?),
            "compare" => Self::Compare(settings.options()?),
            "network" => Self::Network(settings.options()?),
            "whatif" => Self::WhatIf(settings.options()?),
            "power" => Self::Power {
                family: settings.has("family").then(|| settings.options()).transpose()?,
                options: settings.options()?,
            },
            "equilibria" => Self::Equilibria(settings.options()?),
            "influence" => match settings.value("tip")? {
                Some(probability) => {
                    Self::Tipping(TippingOptions { probability, ..settings.options()? })
                }
                None => Self::Influence(settings.options()?),
            },
            "simulate" => Self::Simulate {
                reference: settings.value("reference")?,
                options: settings.options()?,
            },
            "basins" => Self::Basins(settings.options()?),
            "stability" => Self::Stability {
                options: settings.options()?,
                equilibrium: settings.required("equilibrium")?,
            },
            "certify" => Self::Certify {
                options: settings.options()?,
                equilibrium: settings.required("equilibrium")?,
            },
            _ => return Err(Error::usage(format!("there is no operation {name:?}"))),
        })
    }

    pub fn run(&self, inputs: Inputs, progress: &Progress) -> Result<Answer> {
        let needs = |what: &str| Error::usage(format!("this operation needs {what}"));
        let game = || inputs.game.ok_or_else(|| needs("a game"));
        let data = || inputs.observations.ok_or_else(|| needs("observations"));
        Ok(match self {
            Self::Analyze(options) => Answer::Analysis(Box::new(match inputs.observations {
                Some(observations) => analyze_observations(observations, options, progress)?,
                None => analyze_game(game()?, options, progress)?,
            })),
            Self::Fit(options) => Answer::Fit(fit(data()?, options, progress)?),
            Self::Score(options) => Answer::Score(score(game()?, data()?, options, progress)?),
            Self::Compare(options) => {
                let truth = inputs.truth.ok_or_else(|| needs("a true game"))?;
                Answer::Comparison(compare(game()?, truth, options, progress)?)
            }
            Self::Network(options) => Answer::Network(network(data()?, options, progress)?),
            Self::WhatIf(options) => Answer::WhatIf(whatif(data()?, options, progress)?),
            Self::Power { family, options } => {
                let truth = match family {
                    Some(family) => Truth::Family(family.clone()),
                    None => Truth::Game(game()?.clone()),
                };
                Answer::Power(power(&truth, options, progress)?)
            }
            Self::Equilibria(options) => {
                Answer::Equilibria(equilibria(game()?, options, progress)?)
            }
            Self::Influence(options) => Answer::Influence(influence(game()?, options, progress)?),
            Self::Tipping(options) => Answer::Tipping(tipping(game()?, options, progress)?),
            Self::Simulate { reference, options } => {
                let mut options = std::borrow::Cow::Borrowed(options);
                if let Some(text) = reference {
                    options.to_mut().reference = Some(mixed_profile(game()?, text, progress)?);
                }
                Answer::Simulation(simulate(game()?, &options, progress)?)
            }
            Self::Basins(options) => Answer::Basins(basins(game()?, options, progress)?),
            Self::Stability { equilibrium, options } => {
                let equilibrium = mixed_profile(game()?, equilibrium, progress)?;
                Answer::Stability(stability(game()?, &equilibrium, options, progress)?)
            }
            Self::Certify { equilibrium, options } => {
                let equilibrium = profile_to_certify(game()?, equilibrium, progress)?;
                Answer::Certified(certify(game()?, &equilibrium, options, progress)?)
            }
        })
    }
}

//! The `certify` command.

use strictest::Result;
use strictest::dynamics::{Certified, CertifyOptions, Sufficient, certify};
use strictest::profiles::profile_to_certify;

use super::basins::profile;
use super::text::{footer, number, weight};
use crate::context::{Context, GameArguments};

pub const EXAMPLES: &str = "Examples:
  strictest certify stag-hunt --equilibrium stag,stag --mass 0.99
  strictest certify stag-hunt --equilibrium @1 --mass 0.99 --round 1000 --feedback bandit --step 0.5";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    /// A strict equilibrium: a comma list of actions, all:ACTION or @N
    #[arg(long, value_name = "PROFILE", allow_hyphen_values = true)]
    equilibrium: String,
    #[command(flatten)]
    options: CertifyOptions,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<()> {
        let game = self.game.load(context)?;
        let equilibrium = profile_to_certify(&game, &self.equilibrium, &context.progress)?;
        let found = certify(&game, &equilibrium, &self.options, &context.progress)?;
        context.show(&found, || text(&found))
    }
}

pub fn text(found: &Certified) -> String {
    let (place, round) = (profile(&found.actions), found.round);
    let kept = weight(found.neighbourhood.iter().copied().fold(1.0, f64::min));
    let mut text = if found.escape_bound < 1.0 {
        format!(
            "From round {round} on, the chance of ever leaving ({place}) is at most {}.\n\
             Until then every player keeps a weight of at least {kept} on its action{}.\n",
            number(found.escape_bound),
            if found.converges { ", and play that never leaves converges" } else { "" },
        )
    } else {
        format!(
            "At round {round}, nothing certifies that these learners stay at ({place}): the bound is 1.\n"
        )
    };
    text += &match (found.doob.bound, found.doob.variance_tail.and(found.doob.bias_tail)) {
        (Some(bound), _) => {
            format!("The paper's bound, by Doob's inequality, is {}.\n", number(bound))
        }
        (None, Some(_)) => {
            "The paper's bound, by Doob's inequality, needs learners who are nearer.\n".into()
        }
        (None, None) => {
            "The paper's bound, by Doob's inequality, is infinite for this schedule.\n".into()
        }
    };
    text + &sufficient(&found.sufficient) + &footer(&found.assumptions, &found.settings)
}

fn sufficient(enough: &Sufficient) -> String {
    let near = match (enough.lead, enough.mass) {
        (Some(lead), Some(mass @ ..1.0)) => {
            format!("a weight of {} is enough (a lead of {} in score)", weight(mass), number(lead))
        }
        (Some(lead), Some(_)) => {
            format!("it takes a lead of {} in score, where the weight rounds to 1", number(lead))
        }
        (Some(lead), None) => {
            format!("no weight is enough, not even 1; it takes a lead of {} in score", number(lead))
        }
        (None, _) => {
            "no distance is enough, as exploration or bias could let another action win".into()
        }
    };
    let step = match enough.step_factor {
        Some(f64::MAX) => "any step is small enough".into(),
        Some(factor) => format!("steps up to {} times these are small enough", number(factor)),
        None => "no step is small enough".into(),
    };
    let confidence = (100.0 * enough.confidence) as f32;
    format!(
        "\nTo be {confidence}% sure of staying:\n  with these steps, {near};\n  from where the learners are, {step}.\n"
    )
}

//! The commands, in groups.

mod analyze;
pub mod causes;
mod data;
mod equilibria;
mod learning;

use strictest::Result;

use crate::context::Context;

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "a run parses one command")]
pub enum Command {
    /// From observations or a game to the outcomes that survive learning
    #[command(after_help = analyze::EXAMPLES)]
    Analyze(analyze::Arguments),
    #[command(flatten)]
    Data(data::Command),
    #[command(flatten)]
    Causes(causes::Command),
    #[command(flatten)]
    Equilibria(equilibria::Command),
    #[command(flatten)]
    Learning(learning::Command),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Analyze(arguments) => arguments.run(context),
            Self::Data(command) => command.run(context),
            Self::Causes(command) => command.run(context),
            Self::Equilibria(command) => command.run(context),
            Self::Learning(command) => command.run(context),
        }
    }
}

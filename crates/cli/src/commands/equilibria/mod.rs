//! Commands about equilibria, and about making and converting games.

mod files;
pub mod find;
pub mod influence;
mod mixed_text;
mod pure_text;
pub mod structure_text;
mod welfare_text;

use strictest::Result;

use crate::context::Context;

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "a run parses one command")]
pub enum Command {
    /// Count and list a game's equilibria: pure, mixed or correlated
    #[command(after_help = find::EXAMPLES)]
    Equilibria(find::Arguments),
    /// Find the fewest players whose fixed actions decide an outcome
    #[command(after_help = influence::EXAMPLES)]
    Influence(influence::Arguments),
    /// Write a game from a family
    #[command(after_help = files::GENERATE_EXAMPLES)]
    Generate(files::Generate),
    /// Write a game in another format, or its graph
    #[command(after_help = files::CONVERT_EXAMPLES)]
    Convert(files::Convert),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Equilibria(arguments) => arguments.run(context),
            Self::Influence(arguments) => arguments.run(context),
            Self::Generate(arguments) => arguments.run(context),
            Self::Convert(arguments) => arguments.run(context),
        }
    }
}

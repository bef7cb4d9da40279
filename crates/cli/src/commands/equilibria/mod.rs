//! Commands about equilibria.

mod find;
mod pure_text;

use strictest::Result;

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Count and list a game's equilibria
    #[command(after_help = find::EXAMPLES)]
    Equilibria(find::Arguments),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Equilibria(arguments) => arguments.run(context),
        }
    }
}

//! Runs one operation through the library, and prints the seconds that it took, reading included.
//!
//!     timed OPERATION SETTINGS_JSON [FILE ...]

use std::time::Instant;

use strictest::analysis::Input;
use strictest::game::generate::generate;
use strictest::inference::sample;
use strictest::operation::{Answer, Inputs, Operation};
use strictest::settings::Settings;
use strictest::sweep::{Plan, sweep};
use strictest::{Error, Game, Progress, Result};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, settings, files @ ..] = &arguments[..] else {
        return Err(Error::usage("timed OPERATION SETTINGS_JSON [FILE ...]"));
    };
    let began = Instant::now();
    run(name, &mut Settings::from_json(settings)?, files, &Progress::default())?;
    println!("{}", began.elapsed().as_secs_f64());
    Ok(())
}

fn run(name: &str, settings: &mut Settings, files: &[String], progress: &Progress) -> Result<()> {
    match (name, files) {
        ("generate", _) => generate(&settings.options()?, progress).map(drop),
        ("sample", [game]) => sample(&Game::load(game)?, &settings.options()?, progress).map(drop),
        ("convert", [game, out]) => Game::load(game)?.save(out),
        ("sweep", [plan, out]) => {
            sweep(&Plan::load(plan)?, out.as_ref(), &settings.options()?, progress).map(drop)
        }
        _ => {
            let read = files.iter().map(|file| Input::load(file, &Default::default()));
            let (read, mut inputs) = (read.collect::<Result<Vec<_>>>()?, Inputs::default());
            for input in &read {
                match input {
                    Input::Observations(observations) => inputs.observations = Some(observations),
                    Input::Game(game) if inputs.game.is_none() => inputs.game = Some(game),
                    Input::Game(truth) => inputs.truth = Some(truth),
                }
            }
            if name == "observations" {
                return Ok(());
            }
            match Operation::new(name, settings)?.run(inputs, progress)? {
                Answer::Analysis(analysis) if settings.has("report") => {
                    analysis.report("", progress).map(drop)
                }
                _ => Ok(()),
            }
        }
    }
}

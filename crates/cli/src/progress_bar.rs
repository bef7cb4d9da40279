//! Shows a progress handle on standard error, when that is a terminal.

use std::io::IsTerminal;
use std::thread;
use std::time::Duration;

use indicatif::ProgressStyle;
use strictest::Progress;

const REFRESH: Duration = Duration::from_millis(200);

pub struct ProgressBar(indicatif::ProgressBar);

impl ProgressBar {
    pub fn follow(progress: Progress) -> Self {
        if !std::io::stderr().is_terminal() {
            return Self(indicatif::ProgressBar::hidden());
        }
        let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})")
            .expect("the template is valid");
        let bar = indicatif::ProgressBar::new_spinner().with_style(style);
        let shown = bar.clone();
        thread::spawn(move || {
            thread::sleep(REFRESH);
            while !shown.is_finished() {
                let stage = progress.stage();
                shown.set_message(
                    match (100 * u128::from(stage.done)).checked_div(stage.total.into()) {
                        Some(percent) => format!("{}: {}%", stage.name, percent.min(100)),
                        None => stage.name.to_owned(),
                    },
                );
                shown.tick();
                thread::sleep(REFRESH);
            }
        });
        Self(bar)
    }

    pub fn above(&self, print: impl FnOnce()) {
        self.0.suspend(print);
    }

    pub fn hide(&self) {
        self.0.finish_and_clear();
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        self.hide();
    }
}

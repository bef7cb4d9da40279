//! Curves, files of measurements, and files of starts.

use serde_json::json;
use strictest_base::Progress;
use strictest_dynamics::simulate;

use crate::support::*;

#[test]
fn regret_is_sublinear_and_play_nears_a_coarse_correlated_equilibrium() {
    let runs = json!({"step": 1, "step_power": 0.5, "runs": 64, "rounds": 10_000, "at": "log:5",
        "measure": ["cce-gap", "averages"], "start": "random"});
    let found = simulate(&classic("rock-paper-scissors"), &options(&[&runs]), &Progress::default());
    let curves = found.unwrap().curves.unwrap();
    assert_eq!(curves.rounds, [0, 1, 10, 100, 1000, 10_000]);
    let gaps = curves.mean_of("cce_gap").unwrap();
    assert!(gaps[2..].is_sorted_by(|a, b| *a > 2.0 * b), "{gaps:?}");
    assert_close(&curves.mean[5][1..], &[1.0 / 3.0; 6], 0.01, "averages");
}

#[test]
fn curves_and_the_file_hold_what_an_observer_sees() {
    let (game, folder) = (classic("stag-hunt"), tempfile::tempdir().unwrap());
    let path = folder.path().join("runs.csv");
    let runs = json!({"runs": 3, "rounds": 9, "at": [9]});
    let seen = snapshots(&game, &[&runs]);
    let found = simulate(&game, &options(&[&runs, &json!({"out": path})]), &Progress::default());
    let mut file = csv::Reader::from_path(&path).unwrap();
    let header = ["run", "round", "Row:stag", "Row:hare", "Column:stag", "Column:hare"];
    assert_eq!(file.headers().unwrap(), header.as_slice());
    let rows: Vec<(usize, u64, Vec<f64>)> = file.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows, [0, 1, 2].map(|run| (run, 9, seen[run].clone())));

    let curves = found.unwrap().curves.unwrap();
    let mean = seen.iter().map(|values| values[0]).sum::<f64>() / 3.0;
    let variance = seen.iter().map(|values| (values[0] - mean).powi(2)).sum::<f64>() / 2.0;
    assert_close(&[curves.mean[0][0], curves.deviation[0][0]], &[mean, variance.sqrt()], 1e-14, "");

    // The file's columns are those of a file of starts.
    let resumed = ends(&game, &[&json!({"start": path, "rounds": 0})]);
    assert_close(&resumed.concat(), &seen.concat(), 1e-14, "resumed");
}

#[test]
fn a_file_of_starts_is_read_as_people_save_it() {
    let (game, folder) = (classic("stag-hunt"), tempfile::tempdir().unwrap());
    let path = folder.path().join("starts.csv");
    let start = |text: &str| {
        std::fs::write(&path, text).unwrap();
        let options = options(&[&json!({"start": path, "rounds": 0})]);
        simulate(&game, &options, &Progress::default()).map(|found| found.mean_final.concat())
    };
    for text in [
        "0.25,0.75,1,0",
        "\u{feff}Column:hare;column:STAG;Row:stag;Row:hare\r\n\r\n0;1;0,25;0,75\r\n;;;\r\n",
        "id\tRow:stag\tRow:hare\tColumn:stag\tColumn:hare\nfirst\t1/4\t3/4\t1\t0\n",
        "My starts\n\nRow:stag;Row:hare;Column:stag;Column:hare\n0.25;0.75;1;0\n",
        "Starts: first try,,,\nRow:stag,Row:hare,Column:stag,Column:hare\n0.25,0.75,1,0\n",
    ] {
        assert_close(&start(text).unwrap(), &[0.25, 0.75, 1.0, 0.0], 1e-15, text);
    }
    let error = start("1,0,1,0\n\n1,0,x,0\n").unwrap_err().to_string();
    assert!(error.contains("starts.csv, line 3") && error.contains("\"x\""), "{error}");
    let error = start("Row:stag,Row:hare,Column:stag,Column:deer\n1,0,1,0").unwrap_err();
    assert!(error.to_string().contains("no column \"Column:hare\""), "{error}");
}

#[test]
fn a_fixed_player_keeps_its_declared_actions() {
    let game = classic("stag-hunt").fix(&[(0, 1)]).unwrap();
    let found = simulate(&game, &Default::default(), &Progress::default()).unwrap();
    assert_close(&found.mean_final.concat(), &[0.0, 1.0, 0.0, 1.0], 1e-9, "fixed");
    assert!(found.settings.starts_with("--fix Row=hare"));
}

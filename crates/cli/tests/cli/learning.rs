use serde_json::{Value, json};

use crate::support::{Folder, outside_data};

#[test]
fn the_settings_that_are_printed_repeat_the_result() {
    let folder = Folder::new();
    for (command, flags) in [
        ("simulate shapley", "--feedback noisy --bias 0.1 --delay 2 --rounds 300 --seed 5"),
        ("simulate jordan", "--regularizer entropic,euclidean,tsallis:0.3 --step 1,2,3 --runs 9"),
        ("basins stag-hunt", "--feedback bandit --precision 0.05 --seed 2"),
        ("basins battle-of-the-sexes", "--fix Row=opera --optimistic --runs 20"),
        ("stability stag-hunt --equilibrium all:7/11:4/11", "--drop 0.5 --runs 50"),
        ("certify stag-hunt --equilibrium @1", "--mass 0.99 --feedback bandit --round 500"),
    ] {
        let without_time = |flags: &str| {
            let mut result = folder.json(&format!("{command} {flags}"));
            result.as_object_mut().unwrap().remove("seconds");
            result
        };
        let first = without_time(&format!("{flags} --threads 1"));
        assert_eq!(without_time(first["settings"].as_str().unwrap()), first, "{command}");
        assert!(folder.text(&format!("{command} {flags}")).contains("Settings: --"));
    }
}

#[test]
fn results_have_their_fields() {
    let folder = Folder::new();
    let simulated = folder.json("simulate prisoners-dilemma --runs 7 --rounds 9000");
    assert_eq!((&simulated["runs"], &simulated["rounds"]), (&json!(7), &json!(9000)));
    assert!(simulated["seconds"].is_f64() && simulated["mean_final"][1][1] == 1.0);

    let found = folder.json("basins prisoners-dilemma");
    let basin = &found["basins"][0];
    assert_eq!(basin["actions"], json!(["defect", "defect"]));
    assert!(basin["share"] == 1.0 && basin["certified_share"] == 1.0 && found["unsettled"] == 0.0);
    assert!(basin["interval"][0].as_f64().unwrap() > 0.99);

    let certified = folder.json("certify stag-hunt --equilibrium stag,stag --mass 0.99 --step 0.5");
    assert!(certified["escape_bound"].as_f64().unwrap() < 3.7e-4);
    assert!(certified["neighbourhood"][1].as_f64().unwrap() > 7.0 / 11.0);
}

#[test]
fn measurements_and_play_go_to_files() {
    let folder = Folder::new();
    let line = "simulate stag-hunt --start random --runs 300 --rounds 20";
    folder.text(&format!("{line} --measure regret --at every:10 --out runs.csv"));
    let written = folder.read("runs.csv");
    assert!(written.starts_with("run,round,regret:Row,regret:Column\n0,0,0.0,0.0\n"));
    assert_eq!(written.lines().count(), 1 + 3 * 300);

    folder.text(&format!("{line} --out runs.parquet --observations play.csv"));
    assert!(std::fs::read(folder.path("runs.parquet")).unwrap().ends_with(b"PAR1"));
    let fitted = folder.json("fit play.csv --method logistic -o game.json");
    assert_eq!(fitted["observations"], 300);

    let refused = folder.failure("simulate stag-hunt --start runs.csv --out runs.csv", 1);
    assert!(refused.contains("also an input") && folder.read("runs.csv") == written);
}

#[test]
fn bad_input_and_bad_usage_have_their_statuses() {
    let folder = Folder::new();
    for (line, status, cause) in [
        ("simulate stag-hunt --regularizer tsallis:2", 2, "0.999"),
        ("basins stag-hunt --step -1", 2, "--step"),
        ("certify stag-hunt --equilibrium stag,stag", 2, "--mass"),
        ("certify stag-hunt --equilibrium stag,hare --mass 0.9", 1, "would rather"),
        ("certify matching-pennies --equilibrium uniform --mass 0.9", 1, "mixed"),
        ("certify stag-hunt --equilibrium @1 --mass 0.9 --optimistic", 1, "does not cover"),
        ("influence stag-hunt --target all:stag --tip 1.5", 2, "--tip"),
        ("influence stag-hunt --target all:stag --feedback bandit", 2, "--tip"),
    ] {
        assert!(folder.failure(line, status).contains(cause), "{line}");
    }
}

#[test]
fn one_committed_hunter_tips_the_stag_hunt() {
    let folder = Folder::new();
    let line = "influence stag-hunt --target all:stag --tip 0.9 --feedback bandit";
    let found = folder.json(line);
    assert_eq!((&found["size"], &found["fixed"][0]["action"]), (&json!(1), &json!("stag")));
    let again = folder.json(&format!("basins stag-hunt {}", found["settings"].as_str().unwrap()));
    assert_eq!(again["basins"][0]["share"], found["reached"]["share"]);
    assert!(folder.text(line).starts_with("With 1 of 2 players committed"));
}

#[test]
fn most_runs_settle_in_the_game_fitted_to_the_senate() {
    let Some(votes) = outside_data("data/voteview/S110_votes.csv") else { return };
    let folder = Folder::new();
    folder.text(&format!("fit {} --method logistic -o senate.json", votes.display()));
    let unsettled: &Value = &folder.json("basins senate.json --runs 256")["unsettled"];
    assert!(unsettled.as_f64().unwrap() < 0.3);
}

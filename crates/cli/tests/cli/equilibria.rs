use serde_json::{Value, json};

use crate::support::{Folder, outside_data};

#[test]
fn the_stag_hunt_has_two_strict_equilibria() {
    let folder = Folder::new();
    let pure = &folder.json("equilibria stag-hunt")["pure"];
    assert_eq!((&pure["count"], &pure["exact"]), (&json!("2"), &json!(true)));
    let second = json!({"actions": ["hare", "hare"], "strict": true, "verdict": "stable"});
    assert_eq!(pure["listed"][1], second);
    assert!(folder.text("equilibria stag-hunt").starts_with("2 pure equilibria, all strict\n"));
}

#[test]
fn given_filters_where_fix_changes_the_game() {
    let folder = Folder::new();
    let players = folder.json("equilibria prisoners-dilemma")["players"].clone();
    let choice = format!("{}=cooperate", players[0].as_str().unwrap());
    let count = |flag| {
        folder.json(&format!("equilibria prisoners-dilemma {flag} {choice}"))["pure"]["count"]
            .clone()
    };
    assert_eq!((count("--given"), count("--fix")), (json!("0"), json!("1")));
    assert!(folder.failure("equilibria stag-hunt --epsilon -1", 2).contains("--epsilon"));
}

#[test]
fn an_estimate_says_that_it_is_one() {
    let pure = &Folder::new().json("equilibria stag-hunt --estimate --count")["pure"];
    assert_eq!((&pure["exact"], &pure["interval"]), (&json!(false), &json!([2.0, 2.0])));
}

#[test]
fn known_counts_are_met() {
    let Some(data) = outside_data("") else { return };
    let count = |file: &str| {
        let line = format!("equilibria {} --count --seconds 100", data.join(file).display());
        Folder::new().json(&line)["pure"]["count"].as_str().unwrap().to_owned()
    };
    let answers = std::fs::read_to_string(data.join("nfg/answers.json")).unwrap();
    for (file, answer) in serde_json::from_str::<Value>(&answers).unwrap().as_object().unwrap() {
        assert_eq!(count(&format!("nfg/{file}")), answer["pure_count"].to_string(), "{file}");
    }
    assert_eq!(count("games/senate-sparse.json"), "1461132");
    assert_eq!(count("games/senate-dense-75.json"), "38564");
    assert_eq!(count("games/mutual-56.json"), "457026");
    let ring = count("games/ring-1000.json");
    assert!(ring.len() == 186 && ring.starts_with("12895585441347") && ring.ends_with("15347312"));
}

//! `generate` and `convert`.

use serde_json::json;

use crate::support::Folder;

#[test]
fn a_generated_game_depends_on_its_seed_and_survives_each_format() {
    let folder = Folder::new();
    let generate = |seed| folder.text(&format!("generate random --actions 4 --seed {seed}"));
    assert!(generate(1) == generate(1) && generate(1) != generate(2));
    folder.write("game.json", generate(1));
    let mixed = |file: &str| folder.json(&format!("equilibria {file} --mixed"))["mixed"].take();
    for file in ["game.nfg", "game.gam", "game.csv", "game.json.gz"] {
        folder.text(&format!("convert game.json {file}"));
        assert_eq!(mixed(file), mixed("game.json"), "{file}");
    }
    assert!(folder.failure("convert game.json game.json", 1).contains("is also an input"));
    assert!(folder.failure("convert game.json game.doc", 2).contains("--to"));
}

#[test]
fn a_supplied_graph_keeps_its_names_as_text() {
    let folder = Folder::new();
    folder.write("friends.csv", "Friends\nTarget,Source\n<Bo>,Ann\n\"C \"\"D\"\"\",<Bo>\n");
    folder.text("generate coordination --edges friends.csv -o game.json");
    assert_eq!(folder.json("equilibria game.json")["players"], json!(["Ann", "<Bo>", "C \"D\""]));
    folder.text("convert game.json graph.graphml");
    let graph = folder.read("graph.graphml");
    assert!(graph.contains("&lt;Bo&gt;") && graph.matches("<edge ").count() == 4);
    assert!(folder.text("convert game.json - --to dot").contains(r#"[label="C \"D\""]"#));
}

#[test]
fn flags_of_another_family_and_oversized_tables_are_refused() {
    let folder = Folder::new();
    assert!(folder.failure("generate random --parents 1", 2).contains("does not apply"));
    assert!(folder.failure("generate random --players 12 --actions 10", 1).contains("limit"));
}

//! Games in tables, as people save and type them.

use strictest_game::formats::Format;
use strictest_game::{Game, Payoff};

pub const MATRIX: &str = ",left,right\nup,\"3,1\",\"0,-0.5\"\ndown,\"1/2,0\",\"2,1e1\"\n";
pub const PROFILES: &str = "Ann,Bo,Ann payoff,Bo payoff\nup,left,3,1\nup,right,0,-0.5\ndown,left,1/2,0\ndown,right,2,1e1\n";

/// Checks that the text is the game above, and gives its players' names.
fn names(text: &str) -> String {
    let game: Game = Format::Csv.read(text).unwrap_or_else(|error| panic!("{text}\n{error}"));
    let payoffs = |texts: [&str; 4]| texts.map(|text| text.parse::<Payoff>().unwrap()).to_vec();
    let expected = [payoffs(["3", "0", "0.5", "2"]), payoffs(["1", "-0.5", "0", "10"])];
    assert_eq!(game.to_normal_form().unwrap(), expected, "{text}");
    let named = game.players().iter().map(|own| format!("{}: {}", own.name, own.actions.join(" ")));
    named.collect::<Vec<_>>().join("; ")
}

#[test]
fn a_payoff_table_is_read_in_each_of_its_forms() {
    for text in [
        MATRIX,
        ",left,right\nup,3,1,0,-0.5\ndown,.5,0,2,10",
        ",left,right\nup,(3,1),(0,-0.5)\ndown,(.5, 0),(2, 10)",
        ",left,,right,\nup,3,1,0,-0.5\ndown,.5,0,2,10",
        "A game;;\r\n\r\n;left;right\r\nup;3,1;0,-0.5\r\n;;\r\ndown;.5,0;2,10\r\n",
        "left\tright\nup\t(3; 1)\t(0; -0,5)\ndown\t(0,5; 0)\t(2; 10)",
        "      left  right\nup    3,1   0,\u{2212}0.5\ndown  .5,0  2,10",
        "| | left | right |\n|---|---|---|\n| up | 3, 1 | 0, -.5 |\n| down | .5, 0 | 2, 10 |",
    ] {
        assert_eq!(names(text), "Row: up down; Column: left right", "{text}");
        assert_eq!(Format::of_text(text), Some(Format::Csv), "{text}");
    }
    let textbook = ";;Bo;\n;;left;right\nAnn;up;3,1;0,-0.5\n;down;.5,0;2,10";
    for text in [textbook, &format!("Ann \\ Bo{MATRIX}")] {
        assert_eq!(names(text), "Ann: up down; Bo: left right");
    }
    assert_eq!(names("3,1;0,-.5\n.5,0;2,10"), "Row: 1 2; Column: 1 2");
}

#[test]
fn a_row_for_each_profile_is_read_in_each_of_its_forms() {
    for text in [
        PROFILES,
        "id,Ann,Bo,Ann payoff,Bo payoff,note\n1,up,left,3,1,ok\n2,up,right,0,-.5\n3,down,left,.5,0\n4,down,right,2,10",
        "Ann;Bo;x;y\nup;left;3;1\n UP;right;0;-0,5\n\ndown;Right;2;10\ndown;left;0,5;0",
        "Title\nAnn,Bo,u_bo,u_ann\nup,left,1,3\nup,right,-.5,0\ndown,left,0,.5\ndown,right,10,2",
        ",Ann,x,Bo,y\n0,up,3,left,1\n1,up,0,right,-.5\n2,down,.5,left,0\n3,down,2,right,10",
    ] {
        assert_eq!(names(text), "Ann: up down; Bo: left right", "{text}");
    }
    assert_eq!(names("0,0,3,1\n0,1,0,-.5\n1,0,.5,0\n1.0,1,2,10"), "Player 1: 0 1; Player 2: 0 1");
}

#[test]
fn observations_are_not_taken_for_a_game() {
    let repeated = format!("{PROFILES}up,left,3,1\n");
    for text in ["a,b\nyea,nay\nnay,nay", "id;a;b\nr1;0,5;1,5\nr2;0,5;0,5", &repeated] {
        assert_eq!(Format::of_text(text), None, "{text}");
    }
    assert_eq!(Format::of_text(PROFILES), Some(Format::Csv));
}

#[test]
fn errors_in_tables_name_the_place_and_the_cause() {
    for (good, from, to, expected) in [
        (MATRIX, "\"2,1e1\"", "2", "line 3, column 3: expected two payoffs"),
        (MATRIX, "2,1e1", "2,NaN", "line 3, column 3: the payoff \"NaN\" is not a finite number"),
        (MATRIX, ",\"2,1e1\"", "", "line 3: has 1 cells of payoffs, but needs 2"),
        (MATRIX, "1e1\"", "1\",\"1,1\"", "line 3: has 3 cells of payoffs, but needs 2"),
        (MATRIX, "\"3,1\",\"0,-0.5\"", "3.1,0.5", "line 2, column 2: expected two payoffs"),
        (MATRIX, "down", "up", "two actions called \"up\""),
        (PROFILES, "down,left", "up,left", "line 4: (up, left) is on line 2 already"),
        (PROFILES, "up,right,0,-0.5\n", "", "line 4: the table ends with no row for (up, right)"),
        (PROFILES, "2,1e1", "2,", "line 5, column 4: the payoff of \"Bo\" is missing"),
        (PROFILES, "2,1e1", "2,1,1", "line 5: has more cells than the table has columns"),
        (PROFILES, "1e1", "inf", "line 5, column 4: the payoff \"inf\" is not a finite number"),
        (PROFILES, "1e1", "\"1,000\"", "line 5, column 4: the mark in \"1,000\" could be"),
        (",L,R\nU,1,-1\nD,-1,1", "", "", "cells such as `3,1`"),
        ("", "", "", "is not a game"),
    ] {
        let message = Format::Csv.read(&good.replace(from, to)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}, not {expected}");
    }
}

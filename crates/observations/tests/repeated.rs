//! Play in time order.

use strictest_observations::{Observations, ReadOptions};

fn read(text: &str, settings: &[(&str, &str)]) -> Result<Observations, String> {
    let mut options = ReadOptions::default();
    for &(name, value) in settings {
        let list = value.split(',').map(String::from).collect();
        match name {
            "round" => options.round = Some(value.into()),
            "match" => options.r#match = Some(value.into()),
            "group" => options.group = list,
            _ => options.long = list,
        }
    }
    Observations::from_text(text, &options).map_err(|error| error.to_string())
}

fn labels(play: &Observations) -> Vec<String> {
    let label = |(action, player): (&Option<u16>, &strictest_observations::ObservedPlayer)| {
        action.map_or("-".into(), |action| player.actions[usize::from(action)].clone())
    };
    play.rows().map(|row| row.iter().zip(play.players()).map(label).collect()).collect()
}

const KEYS: [(&str, &str); 2] = [("group", "pair"), ("round", "t")];

#[test]
fn wide_and_long_tables_give_the_same_play_in_any_order() {
    let wide = "pair,t,Ann,Bo\nx,10,u,d\ny,1,d,d\nx,2,d,u\nx,1,u,\n";
    let long = "pair,t,who,act\nx,10,Ann,u\ny,1,Bo,d\nx,2,Bo,u\nx,1,Ann,u\nx,2,Ann,d\ny,1,Ann,d\nx,10,Bo,d\n";
    let long = read(long, &[KEYS[0], KEYS[1], ("long", "t,who,act")]).unwrap();
    for play in [read(wide, &KEYS).unwrap(), long] {
        let order = play.order().unwrap();
        assert_eq!(labels(&play), ["u-", "du", "ud", "dd"]);
        assert_eq!((&order.rounds[..], &order.groups[1].rows), (&[1, 2, 10, 1][..], &(3..4)));
        assert_eq!(order.roles, ["Ann", "Bo"]);
    }
}

#[test]
fn an_otree_export_is_seated_by_id_in_group() {
    let text = "participant.code,player.id_in_group,player.role,player.move,group.id_in_subsession,subsession.round_number,session.code
k,1,,u,1,1,s\nl,2,,d,1,1,s\nm,1,,d,2,1,s\nn,2,,d,2,1,s\nk,2,,u,2,2,s\nl,2,,u,1,2,s\nm,1,,d,1,2,s\nn,1,,d,2,2,s\n";
    let settings = [
        ("long", "subsession.round_number,participant.code,player.move"),
        ("group", "session.code"),
        ("round", "subsession.round_number"),
        ("match", "group.id_in_subsession"),
    ];
    let play = read(text, &settings).unwrap();
    let order = play.order().unwrap();
    let who = |row, seat| &*order.groups[0].subjects[order.subject(row, seat).unwrap()];
    assert_eq!(labels(&play), ["ud", "dd", "du", "du"]);
    assert_eq!([who(2, 0), who(2, 1), who(3, 0), who(3, 1)], ["m", "l", "n", "k"]);
}

#[test]
fn subjects_with_names_of_their_own_keep_a_seat_in_their_group() {
    let text = "pair,t,id,act\nx,1,8,u\nx,1,7,d\nx,2,8,d\ny,1,21,u\ny,1,22,u\ny,2,22,d\n";
    let play = read(text, &[KEYS[0], KEYS[1], ("long", "pair+t,id,act")]).unwrap();
    assert_eq!(labels(&play), ["du", "-d", "uu", "-d"]);
    assert_eq!(play.order().unwrap().groups[1].subjects, ["21", "22"]);
}

#[test]
fn dates_are_numbered_in_order() {
    let play = read("t,A,B\n2021-03-01,u,d\n2020-12-31,d,u\n", &[KEYS[1]]).unwrap();
    assert_eq!(
        (labels(&play), &play.order().unwrap().rounds),
        (vec!["du".into(), "ud".into()], &vec![1, 2])
    );
}

#[test]
fn faults_in_the_order_are_placed() {
    let fault = |rows: &str| read(&format!("pair,t,A,B\nx,1,u,d\n{rows}"), &KEYS).unwrap_err();
    assert!(
        fault("x,2,u,u\nx,1.0,d,d\n")
            .starts_with(r#"line 4, column 2: round 1.0 of group "x" is on line 2"#)
    );
    assert!(fault("x,last,d,u\n").starts_with(r#"line 3, column 2: "last" is no round"#));
    assert!(fault(",2,d,u\n").starts_with(r#"line 3, column 1: "pair" is empty"#));
    let pairs = |first: &str| read(&format!("pair,t,A,B\n{first},1,u,d\nNA,1,d,u\n"), &KEYS);
    assert!(pairs("7").unwrap_err().starts_with(r#"line 3, column 1: "pair" is empty"#));
    assert_eq!(pairs("EU").unwrap().order().unwrap().groups[1].name, "NA");
    let single = read("pair,t,A,B\nx,1,u,d\ny,1,d,u\n", &KEYS).unwrap();
    let cause = single.order_of_several_rounds().unwrap_err().to_string();
    assert!(cause.starts_with("line 2: each group has a single round"), "{cause}");
}

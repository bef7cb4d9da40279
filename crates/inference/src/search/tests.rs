//! The parts of the search, each on rows whose game is known.

use itertools::Itertools;
use rand::RngExt;
use strictest_base::random::stream;
use strictest_base::{Action, Progress};
use strictest_game::{Noise, Verdict};

use super::candidates::Contingency;
use super::centres;
use super::climber::{ClimbGoal, Climber, RuleSet};
use super::code::Code;
use super::columns::BitColumns;
use super::data::Data;
use super::objective::Objective;
use super::ranking::Barred;
use super::restarts::Restart;
use super::rule::{PayoffRule, RuleKind, RuleShape, vocabulary};
use super::screen::Screen;

type Rows = Vec<Vec<Option<Action>>>;

const PLAYERS: usize = 12;
const SIZES: [usize; PLAYERS] = [2; PLAYERS];

/// Random rows, each changed by `impose`, which is told its number.
fn rows(count: usize, impose: impl Fn(usize, &mut [Action])) -> Rows {
    let random = &mut stream(1, 0);
    let row = |number| {
        let mut row = [0; PLAYERS].map(|_| random.random_range(0..2));
        impose(number, &mut row);
        row.map(Some).to_vec()
    };
    (0..count).map(row).collect()
}

/// Each of the last six players takes the majority of three of the first six, one of them reversed.
fn hierarchy(_: usize, row: &mut [Action]) {
    for at in 0..6 {
        row[6 + at] = (row[at] + row[(at + 1) % 6] + 1 - row[(at + 3) % 6]) / 2;
    }
}

/// Every fourth row is noise.
fn noisy_hierarchy(number: usize, row: &mut [Action]) {
    if !number.is_multiple_of(4) {
        hierarchy(number, row);
    }
}

fn with_climber(rows: &Rows, work: impl FnOnce(Climber)) {
    let (data, progress) =
        (&Data::of_rows(&SIZES, rows.iter().map(Vec::as_slice).collect()), &Progress::default());
    let (goal, vocabulary, random) =
        (ClimbGoal::Global, vocabulary(4, RuleKind::Table), stream(2, 0));
    work(Climber { data, goal, vocabulary, random, spent: 0, limit: 1 << 27, progress });
}

fn equilibria(data: &Data, rules: &[PayoffRule]) -> Vec<Vec<Action>> {
    let (game, all) = (data.game(rules), SIZES.map(|_| 0..2).into_iter().multi_cartesian_product());
    all.filter(|profile| game.verdict(profile).is_some()).collect()
}

#[test]
fn bit_columns_count_as_a_plain_loop_does() {
    let mut rows = rows(150, hierarchy);
    (0..150).step_by(7).for_each(|row| rows[row][5] = None);
    let columns = BitColumns::new(&SIZES, rows.iter());
    let cells = [[Some(0), Some(1)]; 3].into_iter().multi_cartesian_product();
    let matching =
        |cell: Vec<_>| rows.iter().filter(|row| cell == [row[1], row[5], row[9]]).count() as f64;
    assert_eq!(columns.table(&[1, 5, 9], &columns.all), cells.map(matching).collect_vec());
}

#[test]
fn the_screen_finds_parents_who_tell_nothing_one_at_a_time() {
    let columns =
        BitColumns::new(&SIZES, rows(300, |_, row| row[0] = row[3] ^ row[7] ^ row[10]).iter());
    let (profiles, prices) = (columns.with_every_action(0), Objective::Noisy.prices());
    let shortlist = |excluded: &[usize]| {
        Screen::new(&SIZES, 0, (&columns, &columns.all), &profiles, prices).shortlist(
            4,
            &[],
            excluded,
        )
    };
    assert!(shortlist(&[]).contains(&vec![3, 7, 10]));
    assert!(!shortlist(&[7]).concat().contains(&7));
}

#[test]
fn the_screen_finds_parents_among_hundreds_with_or_without_holes() {
    let (sizes, mut random) = ([2; 200], stream(5, 0));
    for holes in [0.0, 0.05] {
        let mut row = |_| {
            let mut row = sizes.map(|_| random.random_range(0..2));
            row[0] = (row[31] + row[99] + row[180]) / 2;
            row.map(|action: Action| (!random.random_bool(holes)).then_some(action))
        };
        let columns = BitColumns::new(&sizes, (0..400).map(&mut row));
        let (profiles, prices) = (columns.with_every_action(0), Objective::Noisy.prices());
        let mut screen = Screen::new(&sizes, 0, (&columns, &columns.all), &profiles, prices);
        assert!(screen.shortlist(4, &[], &[]).contains(&vec![31, 99, 180]));
    }
}

#[test]
fn each_kind_of_rule_is_found_from_its_table() {
    let contingency = |reply: fn(usize) -> usize| {
        let rows =
            (0..16).map(|cell| if cell % 2 == reply(cell / 2) { 20.0 } else { 0.0 }).collect_vec();
        let (counts, objective) =
            ([rows.clone(), vec![10.0; 16], rows.clone()], Objective::Cleaned { change: 8.0 });
        let table = Contingency::new(
            RuleShape::new(&SIZES, 0, &[1, 2, 3]),
            vec![1, 2, 3],
            counts,
            objective,
        );
        (table, rows.iter().map(|&rows| rows > 0.0).collect_vec())
    };
    let (majority, wanted) = contingency(|context| (context ^ 2).count_ones() as usize / 2);
    assert_eq!((majority.agreement().allowed, majority.agreement().avoided), (wanted, 1));
    let (unanimity, wanted) = contingency(|context| usize::from(context == 7));
    assert_eq!(unanimity.polymatrix(&unanimity.table()).allowed, wanted);
    assert_ne!(unanimity.agreement().allowed, wanted);
    let (parity, wanted) = contingency(|context| context.count_ones() as usize % 2);
    assert_eq!(parity.table().allowed, wanted);
    assert_ne!(parity.polymatrix(&parity.table()).allowed, wanted);
}

#[test]
fn the_code_is_the_same_in_any_order_and_favours_mutual_edges() {
    let ring = |steps: [usize; 2]| {
        let parents = |player| steps.map(|step| (player + step) % PLAYERS).to_vec();
        let rule = |player| PayoffRule {
            kind: RuleKind::Agreement,
            parents: parents(player),
            ..PayoffRule::free(2)
        };
        (0..PLAYERS).map(rule).collect_vec()
    };
    let (mutual, one_way) = (ring([1, PLAYERS - 1]), ring([1, 2]));
    assert!(Code::of(&mutual).length() + 10.0 < Code::of(&one_way).length());
    for rules in [mutual, one_way] {
        let (whole, set) = (Code::of(&rules).length(), RuleSet { rules, breaking: Vec::new() });
        let with_its_own = |player| set.length_with(player)(&set.rules[player]);
        assert!((0..PLAYERS).all(|player| (with_its_own(player) - whole).abs() < 1e-9));
    }
}

#[test]
fn a_move_improves_the_score_by_what_it_claims() {
    with_climber(&rows(400, noisy_hierarchy), |mut climber| {
        let mut set = climber.sketch().unwrap().set;
        let player = set.rules.iter().position(|rule| !rule.is_free()).unwrap();
        set.set(climber.data, player, PayoffRule::free(2));
        let before = climber.score(&set).unwrap().unwrap().nats;
        let proposal = climber.refit(&set, player, Barred::Nobody).unwrap();
        set.set(climber.data, player, proposal.rule);
        let gained = climber.score(&set).unwrap().unwrap().nats - before;
        assert!(gained > 1.0 && (gained - proposal.improvement).abs() < 1e-6, "{gained}");
    });
}

#[test]
fn a_round_of_restarts_recovers_a_hierarchy_and_cleaning_then_drops_the_noise() {
    let truth =
        rows(2000, hierarchy).into_iter().map(|row| row.into_iter().flatten().collect_vec());
    with_climber(&rows(400, noisy_hierarchy), |mut climber| {
        let sketch = climber.sketch().unwrap();
        let restarts = [Restart::Layered, Restart::EachAlone];
        let set = climber.fork(0).restart(sketch, &restarts, true).unwrap().set;
        assert_eq!(equilibria(climber.data, &set.rules), truth.sorted().dedup().collect_vec());
        let cleaned = climber.cleaned_rows(&set).unwrap().len();
        assert!((300..325).contains(&cleaned), "{cleaned}");
    });
}

#[test]
fn a_list_of_centres_is_found_under_either_noise_and_realised_strictly() {
    let centre =
        |number: usize| (0..PLAYERS).map(|at| (at * (number % 3) / 2 % 2) as Action).collect_vec();
    let truth = (0..3).map(centre).sorted().collect_vec();
    let global = rows(90, |number, row| {
        if number % 5 > 1 {
            row.copy_from_slice(&centre(number));
        }
    });
    let local = rows(90, |number, row| {
        row.copy_from_slice(&centre(number));
        row[number / 3 % PLAYERS] ^= 1;
    });
    for (rows, noise) in [(global, Noise::Global), (local, Noise::Local)] {
        with_climber(&rows, |mut climber| {
            let found =
                centres::find(climber.data, noise, 1 << 24, &mut stream(3, 0), climber.progress)
                    .unwrap();
            assert_eq!(found.profiles.iter().cloned().sorted().collect_vec(), truth);
            let (rules, _) = climber.realise(&found.profiles).unwrap();
            let rules = climber.simplify(rules).unwrap();
            let rules = climber.make_strict(rules, true).unwrap();
            assert_eq!(equilibria(climber.data, &rules), truth);
            let game = climber.data.game(&rules);
            assert!(truth.iter().all(|profile| game.verdict(profile) == Some(Verdict::Stable)));
        });
    }
}

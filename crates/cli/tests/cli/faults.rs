//! Full disks, kills, closed pipes and input past the limits.
#![cfg(target_os = "linux")]

use std::io::Read;
use std::process::{Command, Stdio};

use crate::support::Folder;

/// The command in a shell that has first run `limits`.
fn limited(folder: &Folder, limits: &str, line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{limits}; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_strictest")]);
    shell.current_dir(folder.path("")).stdout(Stdio::piped()).stderr(Stdio::piped());
    shell
}

fn file_count(folder: &Folder) -> usize {
    std::fs::read_dir(folder.path("")).unwrap().count()
}

#[test]
fn a_write_that_runs_out_of_room_keeps_the_old_file() {
    for (line, name) in [
        ("generate polymatrix --players 500 -o", "game.json"),
        ("sample stag-hunt -n 50000 --flip 0.1 -o", "play.parquet"),
        ("simulate shapley --rounds 100 --out", "runs.csv.gz"),
        ("analyze stag-hunt --report", "report.html"),
        ("analyze stag-hunt --figure", "portrait.png"),
    ] {
        let folder = Folder::new();
        folder.write(name, "good");
        let output = limited(&folder, "trap '' XFSZ; ulimit -f 4", &format!("{line} {name}"))
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(name), "{line}: {message}");
        assert_eq!((folder.read(name), file_count(&folder)), ("good".into(), 1));
    }
}

#[test]
fn a_kill_in_the_middle_of_a_write_keeps_the_old_file() {
    let folder = Folder::new();
    folder.write("runs.csv", "good");
    // The signal for a file that is too large kills the command while it writes.
    let line = "simulate shapley --at every:1 --out runs.csv";
    let output = limited(&folder, "ulimit -c 0; ulimit -f 1000", line).output().unwrap();
    assert!(!output.status.success());
    assert_eq!(folder.read("runs.csv"), "good");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    for line in [
        "sample stag-hunt -n 500000 --flip 0.1",
        "generate polymatrix --players 5000",
        "simulate shapley --at every:1 --out -",
        "completions zsh",
    ] {
        let mut child = limited(&folder, ":", line).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}

#[test]
fn an_output_may_not_replace_an_input() {
    let folder = Folder::new();
    folder.text("convert stag-hunt game.json");
    folder.text("sample game.json -n 30 --flip 0.1 -o play.csv");
    std::os::unix::fs::symlink("play.csv", folder.path("link.csv")).unwrap();
    let before = [folder.read("game.json"), folder.read("play.csv")];
    for line in [
        "convert game.json ./game.json",
        "fit play.csv -o link.csv",
        "observations link.csv -o play.csv",
        "analyze play.csv --report play.csv",
        "sample game.json -n 5 --flip 0.1 -o game.json",
        "simulate game.json --observations game.json",
        "equilibria game.json --out game.json",
    ] {
        assert!(folder.failure(line, 1).contains("also an input"), "{line}");
    }
    assert_eq!([folder.read("game.json"), folder.read("play.csv")], before);
    assert!(folder.failure("fit play.csv -o gone/game.json", 1).contains("there is no folder"));
}

#[test]
fn a_vast_claim_is_refused_under_a_memory_cap() {
    let folder = Folder::new();
    folder.write("vast.nfg", r#"NFG 1 R "" { "a" "b" "c" } { 10000 10000 10000 } 1 2 3"#);
    folder.write("vast.gam", "3\n10000 10000 10000\n1 2 3");
    folder.write("wide.nfg", r#"NFG 1 R "" { "a" } { 1000000000000 } 1"#);
    folder.write("number.gam", "1\n1\n1e1000000000");
    let cells = (0..20_000).map(|row| format!("{row},p{row},yea\n"));
    folder.write("sparse.csv", format!("day,who,vote\n{}", cells.collect::<String>()));
    for line in [
        "equilibria vast.nfg",
        "equilibria vast.gam",
        "equilibria wide.nfg",
        "equilibria number.gam",
        "observations sparse.csv --long day,who,vote",
        "generate random --players 12 --actions 10",
        "sample stag-hunt -n 1000000000000 --flip 0.1",
        "simulate stag-hunt --rounds 1000000000 --at every:1",
    ] {
        let output =
            limited(&folder, "ulimit -v 1000000", &format!("{line} --threads 2")).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(1 | 2)) && message.starts_with("error: "),
            "{line}: {message}"
        );
    }
}

#[test]
fn formulas_stay_text_and_read_back() {
    let folder = Folder::new();
    folder.write("votes.csv", "=Ann(),@Bo\n=1+1,-x\n+y,=1+1\n");
    folder.text("observations votes.csv -o copy.csv");
    assert_eq!(folder.read("copy.csv"), "'=Ann(),'@Bo\n'=1+1,'-x\n'+y,'=1+1\n");
    assert_eq!(folder.json("observations copy.csv"), folder.json("observations votes.csv"));
    folder.text("fit votes.csv -o game.json");
    for line in [
        "convert game.json -  --to csv",
        "equilibria game.json --out -",
        "simulate game.json --runs 1 --out -",
    ] {
        let text = folder.text(line);
        assert!(
            !text.split([',', '\n']).any(|cell| cell.trim_matches('"').starts_with(['=', '@'])),
            "{text}"
        );
    }
}

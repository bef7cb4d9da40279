#!/usr/bin/env python3
"""Times and checks `strictest equilibria` and `strictest influence`.

    equilibria.py [counts] [fresh] [estimates] [large] [mixed] [gambit]

The games of `counts`, `estimates` and `large` come from the folder STRICTEST_DATA. The command
is timed whole, with its start and the reading of the file; a peer's time is its solver's alone.
Answers must agree, or the script fails.
Needs numpy, clingo, ortools, pyganak, quantecon, pygambit and a release build.
"""

import argparse
import json
import multiprocessing
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from peers import games
from peers.counting import COUNTERS
from product import answer

KNOWN = ["senate-sparse", "senate-dense-75", "mutual-56", "ring-1000"]
SIZES = [10, 11, 12, 13, 14]
GAMES_PER_SIZE = 5
SEEDS = 20
PEER_SECONDS = 30.0
SECONDS_TO_ENCODE = 3.0
GAMBIT_SECONDS = 20.0
# Ganak needs a clause for each joint action of a player's parents. The others list every solution.
MOST_PARENTS_FOR_GANAK = 6
MOST_LISTED = 10**9


def data(name: str) -> Path:
    return Path(os.environ["STRICTEST_DATA"]) / name


def run(*arguments: object, repeats: int = 1) -> tuple[Any, float]:
    """The command's JSON, and its best time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        found = answer(*arguments)
        times.append(time.perf_counter() - start)
    return found, min(times)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def peer_count(path: Path, peer: str, seconds: float) -> tuple[int, float] | None:
    with multiprocessing.Pool(1) as pool:
        counting = pool.apply_async(COUNTERS[peer], [games.load(path)])
        try:
            return counting.get(seconds + SECONDS_TO_ENCODE)
        except multiprocessing.TimeoutError:
            return None


def race_count(path: Path) -> None:
    """Each peer gets as long as the fastest before it took."""
    found, ours = run("equilibria", path, "--count", repeats=3)
    count = int(found["pure"]["count"])
    assert found["pure"]["exact"]
    terms = json.loads(path.read_text())["terms"]
    parents = Counter(term["player"] for term in terms for _ in term.get("parents", []))
    peers = ["clingo", "CP-SAT"] if count < MOST_LISTED else []
    peers += ["Ganak"] if max(parents.values()) <= MOST_PARENTS_FOR_GANAK else []
    fastest, best = "none finished", PEER_SECONDS
    for peer in peers:
        if result := peer_count(path, peer, best):
            assert result[0] == count, (peer, result[0], count)
            fastest, best = (peer, result[1]) if result[1] < best else (fastest, best)
    row(path.stem, f"{count:.7g}", f"{ours:.3f} s", fastest, f"{best:.2f} s", f"{best / ours:.0f}")


def counts(_: Path) -> None:
    row("Game", "Equilibria", "strictest", "Fastest peer", "Its time", "Ratio")
    for name in KNOWN:
        race_count(data(f"games/{name}.json"))


def fresh(folder: Path) -> None:
    """Counts random games of mutual weights, with two actions and with three."""
    row("Game", "Equilibria", "strictest", "Fastest peer", "Its time", "Ratio")
    random = np.random.default_rng(0)

    def race(name: str, players: int, actions: int, pairs: Iterable[Any]) -> None:
        terms: list[games.Term] = []
        for i, j in pairs:
            table = np.eye(actions) * random.integers(-999, 1000)
            terms += [(i, [j], table), (j, [i], table)]
        games.save(path := folder / f"{name}.json", [actions] * players, terms)
        race_count(path)

    for players, actions, degree in [(64, 2, 8), (46, 2, 30), (34, 3, 5)]:
        pairs = (random.choice(players, 2, replace=False) for _ in range(players * degree // 2))
        race(f"{players}-players-{actions}-actions-{degree}-parents", players, actions, pairs)
    ring = [(i, (i + gap) % 1000) for i in range(1000) for gap in (1, 2)]
    race("ring-of-1000-players-2-actions-4-parents", 1000, 2, ring)


def estimates(_: Path) -> None:
    row("Game", "Intervals that hold the count", "Widest, as a factor", "Mean time")
    for name in KNOWN:
        path = data(f"games/{name}.json")
        truth = int(run("equilibria", path, "--count")[0]["pure"]["count"])
        runs = [run("equilibria", path, "--count", "--estimate", "--seed", s) for s in range(SEEDS)]
        intervals = [found["pure"]["interval"] for found, _ in runs]
        held = sum(low <= truth <= high for low, high in intervals)
        widest = max(high / low for low, high in intervals)
        row(name, f"{held} of {SEEDS}", f"{widest:.2f}", f"{np.mean([t for _, t in runs]):.2f} s")


def large(_: Path) -> None:
    row("Command", "Answer", "Time")
    found, seconds = run("equilibria", data("games/senate-dense.json"))
    told = {field: found["pure"][field] for field in ("count", "exact", "interval")}
    row("equilibria senate-dense.json", told, f"{seconds:.2f} s")
    for target in ["@1", "all:a0", "all:a1", "majority:a0", "majority:a1"]:
        found, seconds = run("influence", data("games/senate-sparse.json"), "--target", target)
        told = {field: found[field] for field in ("size", "smallest", "lower_bound")}
        row(f"influence senate-sparse.json --target {target}", told, f"{seconds:.2f} s")


def random_bimatrix(folder: Path, size: int, seed: int) -> tuple[Path, Any]:
    payoffs = np.random.default_rng([size, seed]).integers(0, 10**6, (2, size, size))
    path, numbers = folder / "game.nfg", " ".join(map(str, payoffs.T.ravel()))
    path.write_text(f'NFG 1 R "" {{ "a" "b" }} {{ {size} {size} }} {numbers}')
    return path, payoffs


def extreme(path: Path) -> tuple[list[list[Fraction]], float]:
    found, seconds = run("equilibria", path, "--mixed", repeats=5)
    assert found["mixed"]["complete"]
    listed = found["mixed"]["listed"]
    return sorted([Fraction(p) for own in e["strategies"] for p in own] for e in listed), seconds


def mixed(folder: Path) -> None:
    from quantecon import game_theory

    row("Size", "strictest, exact", "QuantEcon, floats", "Ratio")
    for size in SIZES:
        ours = theirs = 0.0
        for seed in range(GAMES_PER_SIZE):
            path, (first, second) = random_bimatrix(folder, size, seed)
            found, seconds = extreme(path)
            game = game_theory.NormalFormGame(
                [game_theory.Player(a / 1e6) for a in (first, second.T)]
            )
            times = []
            for _ in range(3):
                start = time.perf_counter()
                peer = game_theory.vertex_enumeration(game)
                times.append(time.perf_counter() - start)
            assert len(peer) == len(found)
            for point in peer:
                assert np.abs(np.array(found, float) - np.concatenate(point)).max(1).min() < 1e-7
            ours, theirs = ours + seconds, theirs + min(times)
        means = [f"{1e3 * total / GAMES_PER_SIZE:.1f} ms" for total in (ours, theirs)]
        row(f"{size}x{size}", *means, f"{theirs / ours:.1f}")


def with_gambit(path: Path) -> tuple[list[list[Fraction]], float]:
    import pygambit

    game = pygambit.read_nfg(str(path))
    start = time.perf_counter()
    found = pygambit.nash.enummixed_solve(game, rational=True).equilibria
    seconds = time.perf_counter() - start
    listed = ([Fraction(str(p)) for own in game.players for _, p in e[own]] for e in found)
    return sorted(listed), seconds


def gambit(folder: Path) -> None:
    """Gambit's time grows several times over with each action, so it stops at its first timeout."""
    row("Size", "strictest", "pygambit", "Ratio")
    for size in [7, 8, *SIZES]:
        path, _ = random_bimatrix(folder, size, 0)
        found, ours = extreme(path)
        with multiprocessing.Pool(1) as pool:
            try:
                peer, theirs = pool.apply_async(with_gambit, [path]).get(GAMBIT_SECONDS)
            except multiprocessing.TimeoutError:
                over = [f"over {GAMBIT_SECONDS:.0f} s", f"over {GAMBIT_SECONDS / ours:.0f}"]
                return row(f"{size}x{size}", f"{1e3 * ours:.1f} ms", *over)
        assert peer == found
        row(f"{size}x{size}", f"{1e3 * ours:.1f} ms", f"{theirs:.2f} s", f"{theirs / ours:.0f}")


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part for part in (counts, fresh, estimates, large, mixed, gambit)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    with tempfile.TemporaryDirectory() as scratch:
        for part in parser.parse_args().parts:
            if part in ("counts", "estimates", "large") and "STRICTEST_DATA" not in os.environ:
                print(f"Skipped {part}: STRICTEST_DATA is unset.")
            else:
                PARTS[part](Path(scratch))
            print()

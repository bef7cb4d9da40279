#!/usr/bin/env python3
"""How often plain `fit` recovers a game's pure equilibria exactly, and how long it takes.

    recovery.py [--games 10] [--seed 0] [--rows 200,400] [FAMILY ...]

Each family draws random games with at least two equilibria, and rows under its noise. A miss is
shown with its precision and recall. Needs: numpy.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from peers.games import Game, Term, save
from product import answer

SAME = np.array([[1, -1], [-1, 1]])


def parents_of(rng: Generator, player: int, players: int, count: int) -> list[int]:
    return [int(j) for j in rng.permutation(players) if j != player][:count]


def random_edges(rng: Generator, players: int, degree: int) -> list[tuple[int, int]]:
    """A random graph in which nobody has more than `degree` neighbours."""
    room, edges = [degree] * players, []
    pairs = [(i, j) for i in range(players) for j in range(i)]
    for i, j in rng.permutation(pairs):
        if room[i] and room[j]:
            room[i], room[j] = room[i] - 1, room[j] - 1
            edges.append((int(i), int(j)))
    return edges


def cubic_edges(rng: Generator, players: int) -> list[tuple[int, int]]:
    """A random graph in which everybody has three neighbours."""
    while len(edges := random_edges(rng, players, 3)) < 3 * players // 2:
        pass
    return edges


def differing(rng: Generator, players: int = 20) -> Game:
    """Each player wants to differ from most of three others."""
    parents = [parents_of(rng, i, players, 3) for i in range(players)]
    return [2] * players, [(i, [j], -SAME) for i in range(players) for j in parents[i]]


def signed_mutual(rng: Generator, players: int = 20) -> Game:
    """Both ends of an edge want to match, or both to differ."""
    terms: list[Term] = []
    for i, j in cubic_edges(rng, players):
        table = rng.choice([-1, 1]) * SAME
        terms += [(i, [j], table), (j, [i], table)]
    return [2] * players, terms


def three_colours(rng: Generator, players: int = 12) -> Game:
    """Each player wants a colour that as few neighbours as possible have."""
    pairs = [pair for edge in cubic_edges(rng, players) for pair in (edge, edge[::-1])]
    return [3] * players, [(i, [j], -np.eye(3)) for i, j in pairs]


def weighted_mutual(rng: Generator, players: int = 20, degree: int = 3) -> Game:
    """Symmetric real weights, and a real bias for each player."""
    terms: list[Term] = [(i, [], rng.normal(0, 0.3, 2)) for i in range(players)]
    for i, j in random_edges(rng, players, degree):
        table = rng.choice([-1, 1]) * rng.uniform(0.5, 1.5) * SAME
        terms += [(i, [j], table), (j, [i], table)]
    return [2] * players, terms


def potential(rng: Generator, choices: Sequence[int], players: int = 12) -> Game:
    """Both ends of an edge share one table of real payoffs, which favours some matching."""
    sizes = [int(size) for size in rng.choice(choices, players)]
    terms: list[Term] = []
    for i, j in random_edges(rng, players, 3):
        table = rng.normal(0, 0.4, (sizes[i], sizes[j]))
        table += rng.choice([-1, 1]) * np.eye(sizes[i], sizes[j])[rng.permutation(sizes[i])]
        terms += [(i, [j], table), (j, [i], table.T)]
    return sizes, terms


def layered(rng: Generator, choices: Sequence[int], players: int, leaders: int) -> Game:
    """Indifferent leaders, and followers with real payoffs against up to three earlier players."""
    sizes, order = [int(size) for size in rng.choice(choices, players)], rng.permutation(players)
    return sizes, [
        (int(i), [int(j)], rng.normal(0, 1, (sizes[i], sizes[j])))
        for place, i in enumerate(order[leaders:], leaders)
        for j in rng.choice(order[:place], rng.integers(1, 4), replace=False)
    ]


def majorities(rng: Generator, players: int, leaders: int) -> Game:
    """Indifferent leaders, and followers who take a signed majority of earlier players."""
    order = rng.permutation(players)
    return [2] * players, [
        (int(i), [int(j)], rng.choice([-1, 1]) * SAME)
        for place, i in enumerate(order[leaders:], leaders)
        for j in rng.choice(order[:place], rng.choice([1, 3], p=[0.25, 0.75]), replace=False)
    ]


def directed(rng: Generator, choices: Sequence[int], players: int) -> Game:
    sizes = [int(size) for size in rng.choice(choices, players)]
    return sizes, [
        (i, [j], rng.normal(0, 1, (sizes[i], sizes[j])))
        for i in range(players)
        for j in parents_of(rng, i, players, 3)
    ]


def volunteers(rng: Generator, players: int = 22) -> Game:
    """A player provides a public good only if no neighbour does."""
    terms: list[Term] = [(i, [], np.array([0, 1])) for i in range(players)]
    for i, j in random_edges(rng, players, 4):
        terms += [(a, [b], np.array([[0, 0], [0, -2]])) for a, b in ((i, j), (j, i))]
    return [2] * players, terms


@dataclass
class Family:
    draw: Callable[[Generator], Game]
    noise: str
    rows: int


@dataclass
class Trial:
    equilibria: int
    noise: str
    precision: float
    recall: float
    seconds: float


FAMILIES = {
    "few-binary": Family(differing, "--signal 0.7", 50),
    "few-ternary-local": Family(partial(directed, choices=(3,), players=11), "--flip 0.15", 50),
    "many-mutual": Family(signed_mutual, "--signal 0.7", 400),
    "many-hierarchy": Family(partial(majorities, players=20, leaders=9), "--signal 0.7", 200),
    "many-ternary": Family(three_colours, "--signal 0.7", 1600),
    "many-mutual-local": Family(signed_mutual, "--flip 0.05", 1600),
    "weighted-mutual": Family(weighted_mutual, "--signal 0.7", 400),
    "weighted-mutual-faint": Family(weighted_mutual, "--signal 0.3", 800),
    "weighted-mutual-holes": Family(weighted_mutual, "--signal 0.7 --blank 0.1", 800),
    "weighted-mutual-local": Family(weighted_mutual, "--flip 0.1", 1600),
    "weighted-degree-4": Family(partial(weighted_mutual, degree=4), "--signal 0.8", 800),
    "unequal-potential": Family(partial(potential, choices=(2, 3, 4)), "--signal 0.6", 400),
    "unequal-potential-local": Family(partial(potential, choices=(2, 3, 4)), "--flip 0.08", 800),
    "unequal-layered": Family(
        partial(layered, choices=(2, 3), players=14, leaders=6), "--signal 0.8", 800
    ),
    "unequal-few": Family(partial(directed, choices=(2, 3, 4), players=12), "--signal 0.5", 50),
    "unequal-few-holes": Family(
        partial(directed, choices=(2, 3, 4), players=12), "--flip 0.1 --blank 0.15", 100
    ),
    "volunteers": Family(volunteers, "--signal 0.7", 400),
    "hierarchy-local": Family(partial(majorities, players=20, leaders=9), "--flip 0.08", 1600),
    "hierarchy-holes": Family(
        partial(majorities, players=20, leaders=9), "--signal 0.7 --blank 0.2", 800
    ),
    "weighted-mutual-50": Family(partial(weighted_mutual, players=50), "--signal 0.7", 2000),
    "hierarchy-100": Family(partial(majorities, players=100, leaders=40), "--signal 0.7", 2000),
    "hierarchy-60-local": Family(partial(majorities, players=60, leaders=24), "--flip 0.03", 2000),
}
# The families on which `rows_needed.py` runs the baselines too.
COMPARED = list(FAMILIES)[:6]


def run(line: str) -> Any:
    return answer(*line.split())


def trial(family: Family, rows: int, stem: str, rng: Generator) -> Trial:
    count = 0
    while count < 2:
        save(Path(f"{stem}.json"), *family.draw(rng))
        count = int(run(f"equilibria {stem}.json --count")["pure"]["count"])
    run(f"sample {stem}.json -n {rows} {family.noise} --seed {rng.integers(2**32)} -o {stem}.csv")
    start = time.perf_counter()
    noise = run(f"fit {stem}.csv -o {stem}-fit.json")["noise"]
    seconds = time.perf_counter() - start
    found = run(f"compare {stem}-fit.json {stem}.json")
    return Trial(count, noise, found["precision"]["value"], found["recall"]["value"], seconds)


def summary(trials: list[Trial]) -> str:
    seconds = [one.seconds for one in trials]
    missed = [
        f"{number}: {one.noise}, {one.precision:.3f}/{one.recall:.3f}"
        for number, one in enumerate(trials)
        if min(one.precision, one.recall) < 1
    ]
    return (
        f"{np.median([one.equilibria for one in trials]):6.4g} equilibria  "
        f"recovered {len(trials) - len(missed)}/{len(trials)}  "
        f"{np.median(seconds):.2f} s median, {max(seconds):.2f} s most  {'; '.join(missed[:6])}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("families", nargs="*")
    parser.add_argument("--games", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", help="a comma list, in place of each family's own size")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the games and rows")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        for name in args.families or FAMILIES:
            family = FAMILIES[name]
            for rows in map(int, (args.rows or str(family.rows)).split(",")):
                rng, stem = np.random.default_rng(args.seed), f"{args.keep or scratch}/{name}"
                trials = [trial(family, rows, f"{stem}-{n}", rng) for n in range(args.games)]
                print(f"{name:24} {family.noise:24} {rows:5} rows  {summary(trials)}", flush=True)


if __name__ == "__main__":
    main()

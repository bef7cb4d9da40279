#!/usr/bin/env python3
"""The fewest rows from which `fit`, and two baselines, recover a game's pure equilibria exactly.

    rows_needed.py [--seed 0] [--methods strictest frequency logistic] [FAMILY ...]

Rows double from 25 until a method recovers 8 of a family's 10 games. All methods see the same rows.
Needs: numpy and a release build.
"""

import argparse
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from peers import games, recovery
from recovery import COMPARED, FAMILIES, Family, run

GAMES, MOST_MISSED = 10, 2
SIZES = [25 << doublings for doublings in range(11)]


@dataclass
class Case:
    stem: Path
    actions: int
    truth: np.ndarray
    # The header, and then a line for each row.
    lines: list[str]

    def rows(self, count: int) -> np.ndarray:
        lines = [line.replace("a", "") for line in self.lines[1 : count + 1]]
        return np.loadtxt(lines, np.uint8, delimiter=",")


def draw_case(family: Family, stem: Path, source: np.random.Generator) -> Case:
    while True:
        games.save(path := stem.with_suffix(".json"), *family.draw(source))
        game = games.load(path)
        if len(truth := games.equilibria(game)) >= 2:
            break
    run(
        f"sample {path} -n {SIZES[-1]} {family.noise} --seed {source.integers(2**32)} -o {stem}.csv"
    )
    return Case(stem, game[0][0], truth, stem.with_suffix(".csv").read_text().splitlines())


def by_fit(case: Case, count: int) -> bool:
    Path(f"{case.stem}-rows.csv").write_text("\n".join(case.lines[: count + 1]))
    run(f"fit {case.stem}-rows.csv -o {case.stem}-fit.json")
    found = run(f"compare {case.stem}-fit.json {case.stem}.json")
    return bool(found["precision"]["value"] == found["recall"]["value"] == 1)


def by_peer(peer: Callable[[np.ndarray, int, np.ndarray], bool], case: Case, count: int) -> bool:
    return peer(case.rows(count), case.actions, case.truth)


def needed(recovers: Callable[[Case, int], bool], cases: list[Case]) -> str:
    for count in SIZES:
        misses = (case for case in cases if not recovers(case, count))
        if next(islice(misses, MOST_MISSED, None), None) is None:
            return f"{count:,}"
    return f"over {SIZES[-1]:,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("families", nargs="*", default=COMPARED)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--methods", nargs="+", default=["strictest", "frequency", "logistic"])
    args = parser.parse_args()

    methods: dict[str, Callable[[Case, int], bool]] = {
        "strictest": by_fit,
        "frequency": partial(by_peer, recovery.by_frequency),
        "logistic": partial(by_peer, recovery.by_regression),
    }
    print("| Family | Median equilibria |", " | ".join(args.methods), "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in args.families:
            source, family = np.random.default_rng(args.seed), FAMILIES[name]
            cases = [draw_case(family, Path(folder, str(n)), source) for n in range(GAMES)]
            cells = [f"{np.median([len(case.truth) for case in cases]):,.0f}"]
            cells += [needed(methods[method], cases) for method in args.methods]
            print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()

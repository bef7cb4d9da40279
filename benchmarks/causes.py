#!/usr/bin/env python3
"""Checks `strictest network` and `strictest whatif` on simulated play with a known truth.

    causes.py [SCENARIO ...] [--seeds 10] [--first-seed 0] [--plain] [--no-whatif]
    STRICTEST_DATA=FOLDER causes.py --real

Each seed draws a new world and new rows. The truth of an intervention comes from replaying the
same occasions in that world. With --real, the public data in FOLDER/data are timed instead.
Needs numpy, numba and a release build.
"""

import argparse
import csv
import os
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numba
import numpy as np
from product import answer

SWEEPS = 40
TRUTH_ROWS = 24_000


@dataclass(frozen=True)
class Scenario:
    players: int = 60
    rows: int = 2000
    actions: int = 2
    factors: int = 2
    loading: float = 0.7  # standard deviation, on actions of ±1
    mean_loading: float = 0.0  # of the first factor
    pairs: int = 0  # -1 links every pair
    weight: float = 0.5
    negative: float = 0.3  # the share of edges
    unequal: bool = False
    one_way: bool = False
    cyclic: bool = False  # one-way edges may also point from later players to earlier ones
    missing: float = 0.0
    scores: str = "normal"  # or "binary", "skewed"
    noise: str = "logit"  # or "probit"; or "entry", for best responses to shocks
    covariate: str = ""  # the first factor is recorded: "linear", "exponential" or "levels"


NONE, EDGES = Scenario(), Scenario(pairs=50)
FIRMS = Scenario(6, factors=1, loading=0.15, mean_loading=1.0, pairs=-1, weight=0.3, negative=1)
COURT = Scenario(9, 500, factors=2, loading=1.2, mean_loading=1.2)
SCENARIOS = {
    "2-factors": NONE,
    "3-factors": replace(NONE, factors=3),
    "weak": replace(NONE, loading=0.25),
    "steep": replace(NONE, factors=3, loading=1.5),
    "binary-scores": replace(NONE, scores="binary"),
    "skewed-scores": replace(NONE, scores="skewed"),
    "probit": replace(NONE, noise="probit", loading=1.0),
    "20000-rows": replace(NONE, rows=20_000),
    "senate-like": replace(NONE, players=100, rows=650, loading=2.0, mean_loading=2.0),
    "edges-2-factors": EDGES,
    "edges-3-factors": replace(EDGES, factors=3),
    "edges-unequal": replace(EDGES, unequal=True),
    "edges-positive": replace(EDGES, negative=0, mean_loading=0.5),
    "edges-weak": replace(EDGES, loading=0.25),
    "edges-strong": replace(EDGES, factors=3, loading=1.0),
    "edges-steep": replace(EDGES, factors=3, loading=1.5),
    "edges-half-weight": replace(EDGES, loading=0.5, weight=0.25),
    "edges-one-way": replace(EDGES, one_way=True),
    "edges-one-way-cyclic": replace(EDGES, one_way=True, cyclic=True),
    "edges-3-actions": replace(EDGES, actions=3),
    "edges-missing": replace(EDGES, missing=0.2),
    "edges-levels": replace(EDGES, covariate="levels"),
    "edges-20-players": replace(EDGES, players=20, pairs=15),
    "no-factor": replace(EDGES, factors=0),
    "no-factor-dense": replace(EDGES, factors=0, pairs=150, weight=0.3, negative=0),
    "no-factor-one-way": replace(EDGES, factors=0, one_way=True),
    "no-factor-8-players": replace(EDGES, factors=0, players=8, pairs=7),
    "no-factor-10-players": replace(EDGES, factors=0, players=10, pairs=12, negative=0),
    "nothing": replace(NONE, factors=0),
    "firms": replace(FIRMS, covariate="linear"),
    "firms-faint": replace(FIRMS, covariate="linear", weight=0.12),
    "firms-fierce": replace(FIRMS, covariate="linear", weight=0.7),
    "firms-curved": replace(FIRMS, covariate="exponential"),
    "firms-levels": replace(FIRMS, covariate="levels"),
    "firms-entry": replace(FIRMS, covariate="linear", noise="entry"),
    "firms-size-hidden": replace(FIRMS, weight=0.15),
    "court": COURT,
    "court-1-factor": replace(COURT, factors=1, loading=0.4, rows=2000),
    "court-edges": replace(COURT, factors=1, loading=0.3, mean_loading=0.6, rows=2000, pairs=3),
    "all-interact": Scenario(8, factors=0, pairs=-1, weight=0.15, negative=0),
}


@numba.njit(cache=False)
def play(fields: Any, pulls: Any, shocks: Any, fixed: int, action: int, seed: int) -> Any:
    """Gibbs sampling, or best responses where shocks are given. Agreeing pays twice a weight."""
    np.random.seed(seed)
    rows, players, actions = fields.shape
    played = np.random.randint(0, actions, (rows, players))
    parents = [np.nonzero(pulls[player])[0] for player in range(players)]
    logits = np.empty(actions)
    for row in range(rows):
        for _ in range(SWEEPS if pulls.any() else 1):
            for player in range(players):
                logits[:] = fields[row, player]
                for parent in parents[player]:
                    logits[played[row, parent]] += 2 * pulls[player, parent]
                for own in range(actions):
                    logits[own] += (
                        shocks[row, player, own] if shocks.size else np.random.gumbel(0, 1)
                    )
                played[row, player] = action if player == fixed else logits.argmax()
    return played


class World:
    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.random = scenario, np.random.default_rng(seed)
        s, random = scenario, self.random
        self.scores = {
            "normal": lambda shape: random.normal(size=shape),
            "binary": lambda shape: random.choice([-1.0, 1.0], shape),
            "skewed": lambda shape: random.exponential(size=shape) - 1,
        }[s.scores]((s.rows, s.factors))
        if s.covariate == "levels":
            self.scores[:, 0] = random.choice([-1.5, -0.9, -0.2, 0.3, 0.8, 1.5], s.rows)
        loadings = random.normal(0, s.loading, (s.factors + 1, s.players, s.actions)) * 2**0.5
        loadings[-1] *= 0.3 / s.loading
        if s.factors and s.mean_loading:
            loadings[0, :, 1] += 2 * s.mean_loading
        self.fields = np.einsum("rf,fpa->rpa", self.scores, loadings[:-1]) + loadings[-1]
        every = list(combinations(range(s.players), 2))
        self.pairs = set(every if s.pairs < 0 else map(tuple, random.permutation(every)[: s.pairs]))
        self.pulls = np.zeros((s.players, s.players))
        for first, second in sorted(self.pairs):
            weight = -s.weight if random.random() < s.negative else s.weight
            weight *= random.uniform(0.5, 1.5) if s.unequal else 1
            if s.cyclic and random.random() < 0.5:
                first, second = second, first
            self.pulls[second, first] = weight
            self.pulls[first, second] = 0 if s.one_way else weight

    def play(self, seed: int, repeats: int = 1, fixed: int = -1, action: int = 0) -> Any:
        fields = np.tile(self.fields, (repeats, 1, 1))
        shape = (0, 0, 0) if self.scenario.noise == "logit" else fields.shape
        shocks = np.random.default_rng(seed).normal(0, 1.25, shape)
        return play(fields, self.pulls, shocks, fixed, action, seed)

    def write(self, path: Path) -> list[str]:
        """Saves one play of each occasion, and returns the arguments that read it."""
        s = self.scenario
        cells = np.char.add("a", self.play(int(self.random.integers(1 << 30))).astype(str))
        cells[self.random.random(cells.shape) < s.missing] = ""
        header, rows = [f"p{player}" for player in range(s.players)], cells.tolist()
        if s.covariate:
            header.append("size")
            for row, score in zip(rows, self.scores[:, 0], strict=True):
                values = {"linear": score, "exponential": np.exp(score), "levels": f"kind {score}"}
                row.append(values[s.covariate])
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return [str(path), *(["--covariates", "size"] if s.covariate else [])]


def linked(edges: list[dict[str, Any]]) -> dict[tuple[int, ...], dict[str, Any]]:
    return {
        tuple(sorted(int(edge[end][1:]) for end in ("player", "parent"))): edge for edge in edges
    }


def whatif_error(world: World, data: list[str]) -> float:
    """The worst error in how far another player's share moves when the best-linked one is fixed."""
    fixed = int(np.abs(world.pulls).sum(axis=0).argmax())
    players = answer("whatif", *data, "--bootstrap", "0", "--fix", f"p{fixed}=a1")["players"]
    errors = np.array([player["predicted"]["a1"] - player["observed"]["a1"] for player in players])
    if world.pairs:
        repeats, seed = -(-TRUTH_ROWS // world.scenario.rows), world.random.integers(1 << 30)
        after, before = (world.play(int(seed), repeats, held, 1) == 1 for held in (fixed, -1))
        errors -= after.mean(axis=0) - before.mean(axis=0)
    return float(np.delete(np.abs(errors), fixed).max())


def trial(
    scenario: Scenario, seed: int, folder: Path, options: argparse.Namespace
) -> dict[str, Any]:
    world = World(scenario, seed)
    data = world.write(folder / "play.csv")
    network = answer("network", *data, "--bootstrap", "0")
    plain = answer("fit", *data, "--method", "logistic") if options.plain else {"edges": []}
    found = linked(network["edges"])
    right = sum(
        (world.pulls + world.pulls.T)[pair] * edge["weight"] > 0 for pair, edge in found.items()
    )
    return {
        "conclusion": network["conclusion"],
        "factors": network["factors"],
        "false": len(found) - right,
        "precision": right / len(found) if found else 1.0,
        "recall": right / len(world.pairs) if world.pairs else 1.0,
        "whatif": whatif_error(world, data) if options.whatif else np.nan,
        "plain": len(linked(plain["edges"])),
    }


def summary(name: str, trials: list[dict[str, Any]], plain: bool) -> str:
    def spread(field: str, worst: Any, places: int) -> str:
        values = [trial[field] for trial in trials]
        return f"{np.mean(values):.{max(places, 1)}f} ({worst(values):.{places}f})"

    def tally(field: str) -> str:
        counts = Counter(trial[field] for trial in trials).most_common()
        return ", ".join(f"{value} x{count}" for value, count in counts)

    cells = [name, tally("factors"), spread("false", max, 0), spread("precision", min, 2)]
    cells += [spread("recall", min, 2), spread("whatif", max, 3), tally("conclusion")]
    return "| " + " | ".join(cells + [spread("plain", max, 0)] * plain) + " |"


def real() -> None:
    folder = Path(os.environ["STRICTEST_DATA"]) / "data"
    airlines = ["--skip", "market", "--players", "airline*", "--covariates", "8-27"]
    print("| Data | Seconds | Factors | Linked pairs | Blocs | Conclusion |")
    print("|---|---|---|---|---|---|")
    for name, *flags in [
        ["voteview/S110_votes.csv"],
        ["voteview/hou111kh.ord"],
        ["wide/un_sessions60plus.csv"],
        ["wide/scotus_rehnquist_1994_2004.csv"],
        ["other/entry_airlines_with_covariates.csv", *airlines],
    ]:
        start = time.perf_counter()
        network = answer("network", str(folder / name), *flags)
        cells = [name, f"{time.perf_counter() - start:.1f}", network["factors"]]
        cells += [len(network["edges"]) // 2, [len(bloc) for bloc in network["blocs"]]]
        print("|", " | ".join(map(str, [*cells, network["conclusion"]])), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=", ".join(SCENARIOS))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument(
        "--plain", action="store_true", help="also count the pairs that `fit` links"
    )
    parser.add_argument("--no-whatif", dest="whatif", action="store_false")
    parser.add_argument("--real", action="store_true")
    options = parser.parse_args()
    if options.real:
        return real()
    titles = ["Scenario", "Factors", "False pairs", "Precision", "Recall", "whatif error"]
    titles += ["Conclusion"] + ["Pairs of a plain fit"] * options.plain
    print("Each figure is the mean over the seeds, and then the worst.\n")
    print("| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with tempfile.TemporaryDirectory() as folder:
        for name in options.scenarios or SCENARIOS:
            trials = [trial(SCENARIOS[name], seed, Path(folder), options) for seed in seeds]
            print(summary(name, trials, options.plain), flush=True)


if __name__ == "__main__":
    main()

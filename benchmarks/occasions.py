#!/usr/bin/env python3
"""Checks what `analyze` and `whatif` claim about lock-in, against worlds whose truth is known.

    occasions.py worlds [WORLD ...] [--seeds 10]    lock-in, and false and missed pairs
    occasions.py courts [--seeds 100]               false claims, and the intervals for a majority
    occasions.py weak-edge [--seeds 60]             intervals, where the edge is seldom found
    STRICTEST_DATA=FOLDER occasions.py real         public votes, against k-means and a dense fit

A player who takes x = +1 or -1 earns x times the sum of its field on that occasion and of each
neighbour's x times their weight. Rows are drawn from the logit distribution of that game.
Needs numpy, pandas, scikit-learn and a release build.
"""

import argparse
import os
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from product import answer

Random = np.random.Generator


@dataclass
class World:
    play: Any
    lock_in: float = 0.0
    pairs: set[tuple[int, ...]] = field(default_factory=set)
    covariates: dict[str, Any] = field(default_factory=dict)

    def ask(self, command: str, *flags: str) -> Any:
        table = pd.DataFrame(np.where(self.play > 0, "yes", "no")).add_prefix("p")
        named = ["--covariates", ",".join(self.covariates)] if self.covariates else []
        return ask(command, table.assign(**self.covariates), *named, *flags)


def ask(command: str, table: pd.DataFrame, *flags: str, game: tuple[str, ...] = ()) -> Any:
    return answer(command, *game, "-", *flags, stdin=table.to_csv(index=False))


def cliques(random: Random, fields: Any, size: int, weight: float) -> World:
    """Each run of `size` players is linked all round, and to nobody else."""
    profiles = np.array(list(product([-1, 1], repeat=size)))
    pulls = weight * (profiles.sum(1, keepdims=True) - profiles)
    play, free, pairs = [], [], set()
    for first in range(0, fields.shape[1], size):
        own = fields[:, first : first + size]
        logits = own @ profiles.T + (pulls * profiles).sum(1) / 2
        play.append(profiles[(logits + random.gumbel(size=logits.shape)).argmax(1)])
        strict = (profiles * (own[:, None] + pulls) > 0).all(2)
        free.append((strict @ (profiles > 0)) & (strict @ (profiles < 0)))
        pairs |= set(combinations(range(first, first + size), 2))
    return World(np.hstack(play), float(np.hstack(free).mean()), set(pairs))


def court(random: Random, rows: int, players: int = 9, tails: float = 1e6) -> World:
    """Ideal points on a line, and cases that divide more or less sharply. Nobody interacts."""
    points = np.sort(random.normal(0, 0.15, players) + np.linspace(-1.3, 1.3, players))
    fields = 3 * random.standard_t(tails, (rows, 1)) + random.normal(1.5, 1.5, (rows, 1)) * points
    return World(np.sign(fields + random.normal(size=fields.shape)))


def factors(random: Random, rows: int, players: int, count: int) -> Any:
    loadings = random.normal(size=(count, players))
    return random.normal(size=(rows, count)) @ loadings + random.normal(0, 0.3, players)


def firms(random: Random) -> World:
    size, distance = random.normal(size=(3000, 1)), random.normal(size=(3000, 4))
    world = cliques(random, 1.2 * size - 0.5 * distance, 4, -0.5)
    world.covariates = {"size": size[:, 0]} | {f"distance{i}": distance[:, i] for i in range(4)}
    return world


def habits(random: Random) -> World:
    """Independent players, each of whom repeats its last action nine times in ten."""
    switches = np.where(random.random((600, 20)) < 0.9, 1, -1)
    return World(np.cumprod(switches, 0) * random.choice([-1, 1], 20))


WORLDS: dict[str, Callable[[Random], World]] = {
    "court-120": lambda random: court(random, 120),
    "court-400": lambda random: court(random, 400),
    "court-2000-heavy": lambda random: court(random, 2000, tails=2),
    "court-of-15": lambda random: court(random, 600, 15, tails=3),
    "senate": lambda random: cliques(random, factors(random, 1500, 60, 2), 1, 0.0),
    "habits": habits,
    "caucuses": lambda random: cliques(random, factors(random, 2000, 40, 1), 4, 0.4),
    "firms": firms,
    "two-pairs": lambda random: cliques(random, np.zeros((500, 4)), 2, 0.5),
}


def worlds(randoms: list[Random], names: list[str]) -> None:
    for name in names or WORLDS:
        rows = []
        for random in randoms:
            world = WORLDS[name](random)
            found = world.ask("analyze", "--runs", "64")
            ends = [(edge["player"], edge["parent"]) for edge in found["network"]["edges"]]
            linked = {tuple(sorted(int(end[1:]) for end in pair)) for pair in ends}
            low, high = found["lock_in"]["interval"]
            rows.append(
                {
                    "said": f"{found['network']['conclusion']}/{found['fit']['method']}",
                    "false": len(linked - world.pairs),
                    "missed": len(world.pairs - linked),
                    "truth": world.lock_in,
                    "bias": found["lock_in"]["players"] - world.lock_in,
                    "error": abs(found["lock_in"]["players"] - world.lock_in),
                    "held": low <= world.lock_in <= high,
                }
            )
        table = pd.DataFrame(rows)
        said = dict(Counter(table.pop("said")))
        figures = [f"{key} {table[key].mean():.3f} ({table[key].max():.3g})" for key in table]
        print(name, *figures, said, sep="  ", flush=True)


def courts(randoms: list[Random], _: list[str]) -> None:
    claims = levels = changes = 0
    for seed, random in enumerate(randoms):
        rows = [400, 120][seed % 2]
        everything = court(random, 200_000).play
        found = World(everything[:rows]).ask("whatif", "--fix", "p4=yes")
        before = (everything.sum(1) > 0).mean()
        after = (everything.sum(1) - everything[:, 4] + 1 > 0).mean()
        majority = found["majority"]
        claims += found["conclusion"] in ("interaction", "both", "mostly_common_causes") or any(
            player["change"]["yes"] for player in found["players"] if not player["fixed"]
        )
        levels += holds(majority["interval"]["yes"], after)
        changes += holds(majority["change_interval"]["yes"], after - before)
    print(f"of {len(randoms)}: {claims} claim interaction; {levels} intervals hold the majority's")
    print(f"share, and {changes} its change")


def weak_edge(randoms: list[Random], _: list[str]) -> None:
    levels = changes = 0
    for random in randoms:
        play = random.choice([-1, 1], (600, 14))
        play[:, :2] = cliques(random, np.zeros((600, 2)), 2, 0.11).play
        other = World(play).ask("whatif", "--fix", "p0=yes")["players"][1]
        levels += holds(other["interval"]["yes"], 0.5 + np.tanh(0.11) / 2)
        changes += holds(other["change_interval"]["yes"], np.tanh(0.11) / 2)
    print(f"of {len(randoms)}: {levels} intervals hold the share, and {changes} the change")


def holds(interval: list[float], truth: float) -> bool:
    return interval[0] <= truth <= interval[1]


def outcomes_against_k_means(table: pd.DataFrame) -> str:
    from sklearn.cluster import KMeans

    past, future = table.iloc[::2], table.iloc[1::2]
    found = ask("analyze", past)
    code = {"yea": 1.0, "nay": -1.0}
    past, future = (own.map(lambda cell: code.get(cell, 0.0)).to_numpy() for own in (past, future))
    names = [player["name"] for player in found["network"]["players"]]
    listed = pd.DataFrame([own["actions"] for own in found["outcomes"][:8]], columns=names)
    outcomes = (
        listed.reindex(columns=table.columns).map(lambda cell: code.get(cell, 0.0)).to_numpy()
    )
    centres = np.sign(KMeans(8, n_init=10, random_state=0).fit(past).cluster_centers_)

    def distances(rows: Any, profiles: Any) -> Any:
        """A player who has no action in a profile counts as half wrong."""
        return (np.abs(rows).sum(1, keepdims=True) - rows @ profiles.T) / 2

    def shares(rows: Any) -> Any:
        return np.bincount(distances(rows, outcomes).argmin(1), minlength=len(outcomes)) / len(rows)

    ratio = distances(future, outcomes).min(1).mean() / distances(future, centres).min(1).mean()
    learners = np.array([own["learners"]["share"] for own in found["outcomes"][:8]])
    gaps = [np.abs(own - shares(future)).sum() / 2 for own in (learners, shares(past))]
    return f"distance {ratio:.3f} of k-means'; variation {gaps[0]:.3f}, past shares {gaps[1]:.3f}"


def loss_against_dense(table: pd.DataFrame) -> str:
    held, losses = np.arange(len(table)) % 5 == 4, []
    with tempfile.NamedTemporaryFile(suffix=".json") as game:
        for method in ("auto", "logistic"):
            ask("fit", table[~held], "--method", method, "-o", game.name)
            losses.append(ask("score", table[held], game=(game.name,))["log_loss"])
    return f"log loss {losses[0]:.4f}, {losses[0] / losses[1]:.3f} of the dense fit's"


def real(_: list[Random], names: list[str]) -> None:
    if "STRICTEST_DATA" not in os.environ:
        print("skipped, as STRICTEST_DATA is not set")
        return
    data = Path(os.environ["STRICTEST_DATA"], "data")
    for name in names or ["senate_110", "S111", "senate_114", "un_1975_1984", "un_sessions60plus"]:
        if name == "un_1975_1984":
            votes = pd.read_csv(data / "other" / f"{name}.csv.gz")
            table = votes.pivot(index="rcid", columns="country", values="vote")
        elif name == "S111":
            votes = pd.read_csv(data / "voteview" / "S111_votes.csv")
            votes["vote"] = votes.cast_code.map({1: "yea", 6: "nay"})
            table = votes.pivot(index="rollnumber", columns="icpsr", values="vote").add_prefix("p")
            table = table.dropna(axis=1, thresh=20)
        else:
            table = pd.read_csv(data / "wide" / f"{name}.csv")
        outcomes = "" if name.startswith("un") else outcomes_against_k_means(table)
        print(name, loss_against_dense(table), outcomes, sep="  ", flush=True)


CHECKS = {
    "worlds": (worlds, 10),
    "courts": (courts, 100),
    "weak-edge": (weak_edge, 60),
    "real": (real, 0),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("check", choices=CHECKS, nargs="?", help="all of them by default")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_intermixed_args()
    for name in [options.check] if options.check else CHECKS:
        check, usual = CHECKS[name]
        seeds = range(options.first_seed, options.first_seed + (options.seeds or usual))
        check([np.random.default_rng(seed) for seed in seeds], options.names)

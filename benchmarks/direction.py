#!/usr/bin/env python3
"""Checks `network --round` and `whatif --round` on learners whose influence runs one way.

    direction.py [WORLD ...] [--seeds 5] [--first-seed 0]

Players learn by entropic FTRL, and forget. Precision and recall count directed edges of all seeds.
The last figures are for fixing the player with the most followers: the worst error in another
player's share, and how often its followers' 95% intervals hold the truth. Needs numpy and pandas.
"""

import argparse
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from product import answer

TRUTH_ROUNDS = 30_000


@dataclass(frozen=True)
class Scenario:
    players: int = 30
    rounds: int = 3000
    parents: int = 2
    keeps: tuple[float, ...] = (0.8,)  # dealt to the players in turn
    habit: float = 0.0
    persistences: tuple[float, ...] = ()  # one for each hidden cause
    is_divisive: bool = False  # whether the causes pull some players each way
    missing: float = 0.0


TIDE = Scenario(habit=0.5, persistences=(0.95,))
SCENARIOS = {
    "short-memory": Scenario(keeps=(0.0,)),
    "long-memory": Scenario(keeps=(0.9,)),
    "mixed-memory": Scenario(keeps=(0.0, 0.6, 0.9)),
    "habits": Scenario(habit=1.0),
    "tide": TIDE,
    "two-tides": replace(TIDE, persistences=(0.99, 0.7), is_divisive=True),
    "tide-8-players": replace(TIDE, players=8),
    "tide-missing": replace(TIDE, missing=0.15),
    "habits-only": Scenario(parents=0, habit=2.0),
    "tide-only": replace(TIDE, parents=0),
}


class World:
    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.random = scenario, np.random.default_rng(seed)
        random, size = self.random, scenario.players
        ranks = (random.random((size, size)) + np.eye(size)).argsort(1).argsort(1)
        sizes = random.uniform(0.8, 1.4, (size, size)) * random.choice([-1, 1], (size, size))
        self.weights = sizes * (ranks < scenario.parents)
        self.biases = random.normal(0, 0.2, size)
        self.loadings = random.normal(1, 0.3, (size, len(scenario.persistences)))
        if scenario.is_divisive:
            self.loadings *= random.choice([-1, 1], self.loadings.shape)

    def play(self, rounds: int, seed: int, fixed: int | None = None) -> Any:
        """Actions of ±1, by round and player."""
        scenario, random = self.scenario, np.random.default_rng(seed)
        keeps, kept = np.resize(scenario.keeps, scenario.players), np.array(scenario.persistences)
        shocks = random.normal(size=(rounds, len(kept))) * np.sqrt(1 - kept**2)
        rows = random.logistic(self.biases, size=(rounds, scenario.players))
        scores, last, causes = 0 * keeps, 0 * keeps, random.normal(size=len(kept))
        for row, shock in zip(rows, shocks, strict=True):
            causes = kept * causes + shock
            row[:] = np.sign(row + scores + scenario.habit * last + self.loadings @ causes)
            if fixed is not None:
                row[fixed] = 1
            scores, last = keeps * scores + (1 - keeps) * (self.weights @ row), row
        return rows


def ask(command: str, table: pd.DataFrame, *flags: str) -> Any:
    text = table.to_csv(index_label="round")
    return answer(command, "-", "--round", "round", *flags, stdin=text)


def measure(scenario: Scenario, seeds: range, with_whatif: bool) -> str:
    right = found = true = 0
    errors, held = [], []
    for seed in seeds:
        world = World(scenario, seed)
        rows = world.play(scenario.rounds, seed + 1000)
        table = pd.DataFrame(np.where(rows > 0, "up", "down")).add_prefix("p")
        table = table.mask(world.random.random(rows.shape) < scenario.missing)
        edges = ask("network", table)["edges"]
        right += sum(world.weights[int(e["player"][1:]), int(e["parent"][1:])] != 0 for e in edges)
        found, true = found + len(edges), true + int(np.count_nonzero(world.weights))
        if with_whatif and scenario.parents:
            leader = int(np.count_nonzero(world.weights, axis=0).argmax())
            before, after = (world.play(TRUTH_ROUNDS, seed, fixed) for fixed in (None, leader))
            changes = (after - before).mean(0) / 2
            players = ask("whatif", table, f"--fix=p{leader}=up", "--bootstrap=30")["players"]
            pairs = zip(players, changes, strict=True)
            errors += [max(abs(own["change"]["up"] - it) for own, it in pairs if not own["fixed"])]
            for follower in np.flatnonzero(world.weights[:, leader]):
                low, high = players[follower]["change_interval"]["up"]
                held.append(low <= changes[follower] <= high)
    if not true:
        return f"{found / len(seeds):.1f} false edges"
    whatif = f"  error {np.mean(errors):.3f}  held {sum(held)} of {len(held)}" if held else ""
    return f"precision {right / max(found, 1):.3f}  recall {right / true:.3f}{whatif}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("worlds", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--no-whatif", action="store_true")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for name in options.worlds:
        print(f"{name:16}", measure(SCENARIOS[name], seeds, not options.no_whatif), flush=True)

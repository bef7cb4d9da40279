#!/usr/bin/env python3
"""Times `strictest simulate` across learners, shapes and sizes, with no peer.

    learning_scale.py [learners] [sparse]

`learners` runs every regularizer under every feedback on a 2x7x3 game. `sparse` runs polymatrix
games of growing size with four parents each. Needs numpy and a release build.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from learning import simulate
from product import COMMAND

REGULARIZERS = ["entropic", "euclidean", "tsallis:0.5", "tsallis:0.3"]
FEEDBACKS = ["exact", "oracle", "noisy", "bandit", "bandit --optimistic", "oracle --delay 3"]
PARENTS, RUNS, ROUNDS = 4, 64, 100


def write_game(path: Path, sizes: list[int], terms: list[tuple[int, list[int]]]) -> None:
    source = np.random.default_rng(0)
    players = [
        {"name": f"p{own}", "actions": [f"a{action}" for action in range(size)]}
        for own, size in enumerate(sizes)
    ]
    tables = [
        {
            "player": f"p{own}",
            "parents": [f"p{parent}" for parent in parents],
            "payoffs": source.random([sizes[axis] for axis in [own, *parents]]).round(3).tolist(),
        }
        for own, parents in terms
    ]
    path.write_text(json.dumps({"strictest": 1, "players": players, "terms": tables}))


def learners(game: Path) -> None:
    write_game(game, [2, 7, 3], [(0, [1, 2]), (1, [0, 2]), (2, [0, 1])])
    print("Millions of rounds per second:", ", ".join(FEEDBACKS))
    for regularizer in REGULARIZERS:
        flags = f"--runs 2048 --rounds 1000 --start random --regularizer {regularizer} --feedback"
        speeds = [simulate([str(game), *f"{flags} {kind}".split()], 3)[0] for kind in FEEDBACKS]
        print(f"{regularizer:12}", *(f"{speed / 1e6:6.0f}" for speed in speeds), flush=True)


def sparse(game: Path) -> None:
    source = np.random.default_rng(0)
    for players in [1_000, 10_000, 100_000]:
        ahead = source.integers(1, players, (players, PARENTS)).tolist()
        terms = [(own, [(own + gap) % players]) for own in range(players) for gap in ahead[own]]
        write_game(game, [2] * players, terms)
        flags = f"--json --feedback bandit --runs {RUNS} --rounds {ROUNDS}".split()
        # GNU time is a small parent, so the peak is the command's own.
        line = ["/usr/bin/time", "--format=%M", str(COMMAND), "simulate", str(game), *flags]
        began = time.perf_counter()
        done = subprocess.run(line, capture_output=True, check=True)
        whole, seconds = time.perf_counter() - began, json.loads(done.stdout)["seconds"]
        each = 1e9 * seconds / (players * PARENTS * RUNS * ROUNDS)
        print(
            f"{players:7} players: {whole:.2f} s in all, {seconds:.3f} s simulating, "
            f"{each:.2f} ns per edge and round, {int(done.stderr) / 1024:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in [learners, sparse]:
            if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                part(Path(folder) / "game.json")

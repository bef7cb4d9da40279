#!/usr/bin/env python3
"""How long each budgeted solver takes when its budget runs out, as a multiple of --seconds.

    budgets.py [--seconds 1] [CASE ...]

The time is one thread's processor time, less that of reading the game. It should be from 0.7 to 2
for work that threads share, and from 0.35 to 2 for the rest. Needs: nothing.
"""

import argparse
import json
import math
import os
import resource
import subprocess
import tempfile
from pathlib import Path
from random import Random

from product import COMMAND

# The family of `generate`, or the rows and columns of a frontier game; and the command.
CASES = {
    "count-dense": ("coordination --players 150 --parents 12", "equilibria --count"),
    "count-grid": ("coordination --players 2500 --graph grid", "equilibria --count"),
    "count-ternary": ("coordination --players 200 --actions 3 --parents 5", "equilibria --count"),
    "count-none": ("polymatrix --players 120 --parents 40", "equilibria --count"),
    "count-tables": ("graphical --players 150 --parents 7 --actions 2", "equilibria --count"),
    "count-wide": ("polymatrix --players 30 --parents 10 --actions 8", "equilibria --count"),
    "count-large": ("congestion --players 3000 --parents 4 --actions 3", "equilibria --count"),
    "list": ("coordination --players 400 --graph ring", "equilibria --limit 100000000"),
    "vertices-22": ("random --actions 22", "equilibria --mixed"),
    "vertices-30": ("random --actions 30", "equilibria --mixed"),
    "vertices-120": ("random --actions 120", "equilibria --mixed"),
    "vertices-ties": ("first-price --actions 22 --values 1,0.9", "equilibria --mixed"),
    "vertices-all-ties": ("first-price --actions 40", "equilibria --mixed"),
    "vertices-thin": ("1500,4", "equilibria --mixed"),
    "supports-3": ("random --players 3 --actions 6", "equilibria --mixed"),
    "supports-8": ("random --players 8", "equilibria --mixed"),
    "supports-ties": ("first-price --players 3 --actions 6", "equilibria --mixed"),
    "logit-600": ("random --actions 600", "equilibria --logit"),
    "logit-players": ("polymatrix --players 900", "equilibria --logit"),
    "logit-tables": ("random --players 5 --actions 12", "equilibria --logit"),
    "precision": ("random --actions 400", "equilibria --precision 100000"),
    "zero-sum": ("zero-sum --actions 1000", "equilibria --mixed"),
    "correlated-50": ("random --actions 50", "equilibria --correlated"),
    "correlated-4": ("random --players 4 --actions 14", "equilibria --correlated"),
    "correlated-3": ("random --players 3 --actions 22", "equilibria --correlated"),
    "dominance-10000": ("10000,2", "equilibria --dominance"),
    "dominance-thin": ("3000,8", "equilibria --dominance"),
    "dominance-400": ("random --actions 400", "equilibria --dominance"),
    "dominance-rounds": ("bertrand --actions 300", "equilibria --dominance"),
    "dominance-ties": ("first-price --actions 500 --values 1,0.7", "equilibria --dominance"),
    "classes-ties": ("first-price --players 30", "equilibria --count"),
    "classes-wide": ("cournot --players 1000", "equilibria --count"),
    "classes-median": ("median --players 3000 --actions 9", "equilibria --count"),
    "symmetric": ("median --players 500 --actions 20", "equilibria --count --mixed"),
    "critical-mass": ("median --players 2000", "influence --target all:7"),
    "influence-1000": ("coordination --players 1000", "influence --target all:1"),
    "influence-dense": ("coordination --players 100 --parents 20", "influence --target all:1"),
    "influence-grid": ("coordination --players 200 --graph grid", "influence --target all:1"),
    "influence-actions": ("coordination --players 80 --actions 5", "influence --target all:1"),
    "influence-majority": ("coordination --players 150", "influence --target majority:1"),
    "influence-large": ("coordination --players 20000", "influence --target all:1"),
}


def write_frontier(path: Path, rows: int, columns: int) -> None:
    """The row player's payoffs lie on a sphere, so no pure action dominates another."""
    random = Random(0)
    own = []
    for _ in range(rows):
        direction = [abs(random.gauss(0, 1)) for _ in range(columns)]
        own.append([round(part / math.hypot(*direction), 9) for part in direction])
    other = [[round(random.random(), 6) for _ in range(rows)] for _ in range(columns)]
    sizes = {"Row": rows, "Column": columns}
    players = [{"name": name, "actions": list(map(str, range(n)))} for name, n in sizes.items()]
    terms = [
        {"player": "Row", "parents": ["Column"], "payoffs": own},
        {"player": "Column", "parents": ["Row"], "payoffs": other},
    ]
    path.write_text(json.dumps({"strictest": 1, "players": players, "terms": terms}))


def timed(command: list[str]) -> tuple[float, str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"RAYON_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), done.stdout + done.stderr


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("cases", nargs="*", help="the beginnings of their names")
    parser.add_argument("--seconds", type=float, default=1.0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        game = Path(folder, "game.json")
        for name, (family, line) in CASES.items():
            if not name.startswith(tuple(args.cases or [""])):
                continue
            if family[0].isdigit():
                write_frontier(game, *map(int, family.split(",")))
            else:
                timed([str(COMMAND), "generate", *family.split(), "-o", str(game)])
            command = [str(COMMAND), *line.split(), str(game), "--seconds"]
            reading, _ = timed([*command, "1e-9"])
            whole, text = timed([*command, str(args.seconds)])
            signs = ("estimate", "time", "may be others", "fewer may do", "are shown")
            said = [line for line in text.splitlines() if any(sign in line for sign in signs)]
            ending = said[0][:90] if said else "finished"
            ratio = (whole - reading) / args.seconds
            print(f"{name:20} {ratio:5.2f}  (reading {reading:.2f} s)  {ending}", flush=True)


if __name__ == "__main__":
    main()

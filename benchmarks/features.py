#!/usr/bin/env python3
"""Times every feature through the library, the command and Python, at two sizes.

    features.py [--seed S] [FEATURE ...]

Inputs are drawn afresh from the seed, which is random unless given. Each time is the best of up to
three, in a process of its own, and includes reading the input. The command's also holds its start
and its JSON. Peak memory is the command's. A peer's time is its own work alone, once warm.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from product import COMMAND, ROOT, answer

LIBRARY = COMMAND.parent / "examples" / "timed"
WORKER = [sys.executable, str(ROOT / "benchmarks" / "feature_worker.py")]
LEARNERS = str(ROOT / "examples" / "chicken-learners.json")
ORDER = {"group": "group", "round": "round"}
REPEATED_UNDER_SECONDS = 2.0
PEER_SECONDS = 60


@dataclass
class Job:
    size: str
    operation: str
    files: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    peer: str = ""


class Inputs:
    """Makes each file once."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def make(self, ending: str, *words: Any) -> str:
        name = "_".join(str(word).strip("-") for word in words) + ending
        if not os.path.exists(name):
            line = [str(COMMAND), *map(str, words), "--seed", str(self.seed), "-o", name]
            subprocess.run(line, check=True, capture_output=True)
        return name

    def game(self, family: str, players: int, actions: int = 2, ending: str = ".json") -> str:
        return self.make(ending, "generate", family, "--players", players, "--actions", actions)

    def ring(self, players: int) -> str:
        return self.make(
            ".json", "generate", "coordination", "--players", players, "--graph", "ring"
        )

    def play(self, players: int, rows: int, ending: str = ".csv") -> str:
        return self.make(ending, "sample", self.ring(players), "-n", rows, "--flip", 0.1)

    def drawn(self, kind: str, players: int, rows: int) -> str:
        """Rows from one of the worker's writers."""
        name = f"{kind}_{players}_{rows}.csv"
        if not os.path.exists(name):
            sizes = map(str, [players, rows, self.seed])
            subprocess.run([*WORKER, "write", kind, name, *sizes], check=True)
        return name

    def experiment(self, pairs: int) -> str:
        name = f"pairs_{pairs}.csv"
        answer("forecast", LEARNERS, "--runs", pairs, "--seed", self.seed, "--observations", name)
        return name

    def plan(self, games: int) -> str:
        Path(f"{games}.toml").write_text(
            f"operation = 'simulate'\nseeds = {list(range(self.seed, self.seed + games))}\n"
            "games = { family = 'random', actions = 3 }\n"
            "settings = { feedback = 'bandit', runs = 100, rounds = 1000 }\n"
        )
        return f"{games}.toml"


def features(make: Inputs, scale: int) -> dict[str, Callable[[], Job]]:
    """`scale` is 1 or 10."""
    side = round(scale**0.5 * 100) / 100
    rows, players, runs = 2000 * scale, 1000 * scale, 1000 * scale
    wide, narrow, bimatrix = round(150 * side), round(10 * side), 12 if scale == 1 else 15

    def on_votes(operation: str, peer: str = "", **settings: Any) -> Callable[[], Job]:
        return lambda: Job(
            f"60 x {rows // 2} votes",
            operation,
            [make.drawn("votes", 60, rows // 2)],
            settings,
            peer,
        )

    def on_play(count: int, **settings: Any) -> Callable[[], Job]:
        return lambda: Job(
            f"{count} x {rows // 4} rows", "fit", [make.play(count, rows // 4)], settings
        )

    def on_ring(operation: str, size: int, **settings: Any) -> Callable[[], Job]:
        return lambda: Job(f"ring of {size}", operation, [make.ring(size)], settings)

    def on_square(size: int, peer: str = "", **settings: Any) -> Callable[[], Job]:
        return lambda: Job(
            f"{size} x {size}", "equilibria", [make.game("random", 2, size)], settings, peer
        )

    def on_pairs(operation: str, *model: str, **settings: Any) -> Callable[[], Job]:
        size = f"{60 * scale} pairs x 40 rounds"
        return lambda: Job(size, operation, [*model, make.experiment(60 * scale)], ORDER | settings)

    def on_followers(operation: str, **settings: Any) -> Callable[[], Job]:
        size, settings = f"20 x {rows // 4} rounds", {"round": "round", **settings}
        return lambda: Job(size, operation, [make.drawn("followers", 20, rows // 4)], settings)

    def on_crowd(operation: str, family: str, size: int, **settings: Any) -> Callable[[], Job]:
        return lambda: Job(
            f"{family} of {size}",
            operation,
            [make.make(".json", "generate", family, "--players", size)],
            settings,
        )

    def reading(ending: str) -> Callable[[], Job]:
        return lambda: Job(
            f"100 x {5 * rows} rows",
            "observations",
            [make.play(100, 5 * rows, ending)],
            {},
            "pandas",
        )

    few = {"runs": 64, "rounds": 1000}
    return {
        "read-csv": reading(".csv"),
        "read-parquet": reading(".parquet"),
        "generate": lambda: Job(
            f"{10 * players} players",
            "generate",
            [],
            {"family": "polymatrix", "players": 10 * players},
        ),
        "convert": lambda: Job(
            f"{wide} x {wide} .nfg",
            "convert",
            [make.game("random", 2, wide, ".nfg")],
            {"out": "out.nfg"},
            "gambit",
        ),
        "pure": on_square(wide, "quantecon_pure"),
        "count": on_ring("equilibria", players, count=True),
        "estimate": on_ring("equilibria", players // 10, count=True, estimate=True),
        "mixed": on_square(bimatrix, "quantecon_mixed", mixed=True),
        "logit": on_square(narrow, "gambit_logit", logit=True),
        "zero-sum": lambda: Job(
            f"{wide} x {wide}", "equilibria", [make.game("zero-sum", 2, wide)], {"mixed": True}
        ),
        "correlated": on_square(narrow, "highs", correlated=True),
        "dominance": on_square(3 * narrow, dominance=True),
        "closed-sets": on_square(wide, closed_sets=True),
        "sinks": on_square(wide, sinks=True),
        "classes": on_crowd("equilibria", "market-entry", players, mixed=True, welfare=True),
        "influence": on_ring("influence", players // 20, target="@1"),
        "tipping": on_ring("influence", 6 * scale, target="@1", tip=0.9),
        "simulate": lambda: Job(
            f"{runs} runs",
            "simulate",
            [make.game("random", 2, 3)],
            {"feedback": "bandit", "runs": runs},
            "numba",
        ),
        "simulate-wide": on_ring("simulate", players, **few),
        "measure": on_ring(
            "simulate", 10 * scale, measure="regret", out="runs.parquet", rounds=1000
        ),
        "basins": on_ring("basins", 20 * scale, rounds=10_000),
        "simulate-crowd": on_crowd("simulate", "el-farol", players, **few),
        "basins-crowd": on_crowd("basins", "el-farol", 30 * scale, runs=100),
        "stability": on_ring("stability", 10 * scale, equilibrium="@1", rounds=1000),
        "certify": on_ring("certify", players, equilibrium="@1", mass=0.999),
        "sample": on_ring("sample", 10 * scale, rows=10_000, flip=0.1),
        "fit-logistic": on_votes("fit", "sklearn", method="logistic"),
        "fit-search": on_play(12, method="search"),
        "fit-exact": on_play(4, method="exact"),
        "fit": on_votes("fit", "sklearn"),
        "score": lambda: Job(
            f"100 x {rows} rows", "score", [make.ring(100), make.play(100, rows)], {"flip": 0.1}
        ),
        "compare": lambda: Job(
            f"ring of {10 * scale}", "compare", [make.ring(10 * scale)] * 2, {"signal": 0.9}
        ),
        "power": lambda: Job(
            f"{4 * scale} trials",
            "power",
            [make.ring(6)],
            {"flip": 0.05, "rows": 100, "trials": 4 * scale},
        ),
        "network": on_votes("network"),
        "whatif": on_votes("whatif", fix="p0=yea"),
        "analyze": on_votes("analyze"),
        "report": on_votes("analyze", report="out.html"),
        "analyze-markets": lambda: Job(
            f"3 x {rows // 2} markets",
            "analyze",
            [make.drawn("markets", 3, rows // 2)],
            {"covariates": "size"},
        ),
        "network-directed": on_followers("network"),
        "whatif-directed": on_followers("whatif", fix="p0=yes"),
        "fit-learners": on_pairs("fit", game=LEARNERS),
        "score-learners": on_pairs("score", LEARNERS),
        "forecast": on_pairs("forecast", LEARNERS, until=80),
        "analyze-play": on_pairs("analyze", game=LEARNERS),
        "sweep": lambda: Job(f"{runs} games", "sweep", [make.plan(runs), "out"]),
    }


def command_line(job: Job) -> list[str]:
    words = [job.operation, *job.files]
    if job.operation == "sweep":
        words.insert(2, "-o")
    for name, value in job.settings.items():
        flag = (
            "-n" if (job.operation, name) == ("sample", "rows") else "--" + name.replace("_", "-")
        )
        is_positional = name == "family" or (job.operation, name) == ("convert", "out")
        words += [value] if is_positional else [flag] if value is True else [flag, str(value)]
    return words if job.operation == "sample" else [*words, "--json"]


def measure(line: list[Any], is_self_timed: bool) -> tuple[float, float]:
    """The least seconds, and the peak in megabytes."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < REPEATED_UNDER_SECONDS:
        shutil.rmtree("out", ignore_errors=True)
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
            began = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(line, stdout=out, stderr=errors).pid, 0)
            whole = time.perf_counter() - began
            out.seek(0)
            errors.seek(0)
            if status:
                raise SystemExit(f"{line} failed: {errors.read().decode()}")
            times.append(float(out.read()) if is_self_timed else whole)
    return min(times), usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def peer_time(job: Job, ours: float) -> str:
    if not job.peer:
        return "| |"
    line = [*WORKER, "peer", job.peer, json.dumps(job.settings), job.files[0]]
    try:
        done = subprocess.run(line, capture_output=True, timeout=PEER_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        return f"| {job.peer.title()} | over {PEER_SECONDS / ours:.0f}"
    name, seconds = json.loads(done.stdout)
    return f"| {name} | {seconds / ours:.1f}" if seconds else f"| {name} is not installed |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}. Times are in milliseconds.\n")
    print("| Feature | Size | Library | Command | Python | Peak MB | Peer | Peer / Python |")
    print("|---|---|--:|--:|--:|--:|---|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sizes = [features(Inputs(options.seed), scale) for scale in (1, 10)]
        for name in options.features or sizes[0]:
            for job in (size[name]() for size in sizes):
                call = [job.operation, json.dumps(job.settings), *job.files]
                library, _ = measure([LIBRARY, *call], True)
                command, peak = measure([COMMAND, *command_line(job)], False)
                python, _ = measure([*WORKER, "ours", *call], True)
                times = " | ".join(
                    f"{1000 * s:,.{int(s < 0.01)}f}" for s in (library, command, python)
                )
                print(
                    f"| {name} | {job.size} | {times} | {peak:.0f} {peer_time(job, python)} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()

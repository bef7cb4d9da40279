#!/usr/bin/env python3
"""Times `strictest simulate` against FTRL written in JAX and in Numba.

    learning.py [WORKLOAD ...] [--peers jax numba] [--simd avx2|auto] [--share 1] [--seed 0]

Everything runs on all cores, by default with AVX2 at most.
The contenders take turns, and each time is the best of several,
without compilation or the reading of files. Where actions are drawn a peer runs in both precisions,
and the faster counts. The mean final probabilities of action 0 must agree, or the script fails.
Needs numpy, jax, numba and a release build.
"""

import argparse
import json
import math
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from peers import ftrl
from peers.ftrl import Job
from product import COMMAND

REPEATS = 5
# Rounds per second, and the mean final probability of action 0.
Timing = tuple[float, float]


def normal_form(payoffs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gives each player one table, whose parents are all the others."""
    players = range(len(payoffs))
    return np.array([[[j for j in players if j != i]] for i in players]), payoffs[:, None]


def workloads(seed: int) -> dict[str, Job]:
    source = np.random.default_rng(seed)

    def random_game(players: int, actions: int) -> tuple[np.ndarray, np.ndarray]:
        return normal_form(source.random((players, *[actions] * players)))

    stag_hunt = normal_form(np.array([[[1, 0], [0.6, 0.7]]] * 2))
    parents = [(own + 1 + source.permutation(99)[:5]) % 100 for own in range(100)]
    network = np.array(parents)[..., None], source.random((100, 5, 3, 3)) / 5
    return {
        "stag-bandit": Job(*stag_hunt, "bandit", "entropic", 16384, 1000),
        "network-bandit": Job(*network, "bandit", "entropic", 512, 500),
        "3x4-oracle-euclidean": Job(*random_game(3, 4), "oracle", "euclidean", 4096, 1000),
        "4x5-exact": Job(*random_game(4, 5), "exact", "entropic", 1024, 500),
        "2x100-exact": Job(*random_game(2, 100), "exact", "entropic", 512, 500),
        "stag-single-run": Job(*stag_hunt, "bandit", "entropic", 1, 2_000_000),
    }


def game_of(job: Job) -> dict[str, Any]:
    labels = [f"a{action}" for action in range(job.actions)]
    return {
        "strictest": 1,
        "players": [{"name": f"p{own}", "actions": labels} for own in range(job.players)],
        "terms": [
            {"player": f"p{own}", "parents": [f"p{p}" for p in parents], "payoffs": table.tolist()}
            for own in range(job.players)
            for parents, table in zip(job.parents[own], job.payoffs[own], strict=True)
        ],
    }


def arguments_of(job: Job, folder: Path) -> list[str]:
    """Writes the job's files, and returns the command's arguments."""
    game, starts = folder / "game.json", folder / "starts.csv"
    game.write_text(json.dumps(game_of(job)))
    flags = (
        f"{ftrl.STEPS} --feedback {job.feedback} "
        f"--regularizer {job.regularizer} --runs {job.runs} --rounds {job.rounds}"
    )
    if job.feedback == "bandit":
        flags += f" {ftrl.EXPLORATION}"
    arguments = [str(game), *flags.split()]
    if job.feedback == "exact":
        np.savetxt(starts, job.first_scores().reshape(job.runs, -1), delimiter=",")
        arguments += ["--start-scores", str(starts)]
    return arguments


def simulate(arguments: list[str], repeats: int = REPEATS, command: Path = COMMAND) -> Timing:
    line = [str(command), "simulate", "--json", *arguments]
    results = [json.loads(subprocess.check_output(line)) for _ in range(repeats)]
    best = min(results, key=lambda result: result["seconds"])
    first = np.mean([strategy[0] for strategy in best["mean_final"]])
    return best["runs"] * best["rounds"] / best["seconds"], float(first)


def timed(simulator: ftrl.Simulator, job: Job) -> Timing:
    start = time.perf_counter()
    mean = simulator()
    return job.runs * job.rounds / (time.perf_counter() - start), mean


def keep_peers_to_avx2() -> None:
    """Their compilers would use AVX-512 where it is. This must come before they are imported."""
    if platform.machine() in ("x86_64", "AMD64"):
        os.environ.update(
            NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="", XLA_FLAGS="--xla_cpu_max_isa=AVX2"
        )


def race(name: str, job: Job, options: argparse.Namespace, folder: Path) -> None:
    precisions = [np.float64] if job.feedback == "exact" else [np.float64, np.float32]
    peers: dict[str, Callable[[], Timing]] = {
        f"{peer} {real.__name__}": partial(timed, ftrl.SIMULATORS[peer](job, real), job)
        for peer in options.peers
        for real in precisions
    }
    arguments = arguments_of(job, folder)
    ours = {
        str(command): partial(simulate, [*arguments, "--simd", options.simd], 1, command)
        for command in options.products
    }
    # A peer's first turn includes its compilation, and so is never its best.
    turns = [{who: run() for who, run in (peers | ours).items()} for _ in range(options.repeats)]
    speeds = {who: max(turn[who][0] for turn in turns) for who in turns[0]}
    fastest = max((speeds[peer] for peer in peers), default=math.nan)
    cells = [f"{peer} {speeds[peer] / 1e6:.3g}" for peer in peers]
    cells += [f"strictest {speeds[own] / 1e6:.4g} ({speeds[own] / fastest:.1f}x)" for own in ours]
    means = [mean for _, mean in turns[0].values()]
    gap = max(abs(mean - means[-1]) for mean in means)
    print(f"{name:21} {', '.join(cells)}; mean {means[-1]:.4f}, off by {gap:.1e}", flush=True)
    # Exact runs share their starts. Others differ by chance: this is four standard errors at most.
    tolerance = 1e-9 if job.feedback == "exact" else 2 * math.sqrt(2 / job.runs)
    if gap > tolerance:
        sys.exit(f"{name}: the means differ by more than {tolerance:.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workloads", nargs="*")
    parser.add_argument("--peers", nargs="*", default=list(ftrl.SIMULATORS))
    parser.add_argument("--simd", choices=["avx2", "auto"], default="avx2")
    parser.add_argument("--share", type=float, default=1, help="of the rounds, for a quick look")
    parser.add_argument("--repeats", type=int, default=REPEATS)
    parser.add_argument("--seed", type=int, default=0, help="of the random games")
    parser.add_argument(
        "--products", nargs="+", type=Path, default=[COMMAND], help="to compare builds"
    )
    options = parser.parse_args()
    if options.simd == "avx2":
        keep_peers_to_avx2()
    jobs = workloads(options.seed)
    print("Millions of rounds per second, and the ratio to the fastest peer")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.workloads or jobs:
            job = replace(jobs[name], rounds=math.ceil(jobs[name].rounds * options.share))
            race(name, job, options, Path(folder))


if __name__ == "__main__":
    main()

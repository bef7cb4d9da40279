#!/usr/bin/env python3
"""Times learners in crowds: against Numba on Braess's network, and up to a million players.

The command is timed whole, and Numba in the faster precision, without its compilation.
Needs numpy, numba and a release build.
"""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from peers import braess, ftrl
from product import answer

DRIVERS, RUNS, ROUNDS, REPEATS = 4000, 64, 300, 3


def simulate(game: Path, flags: str) -> tuple[float, Any]:
    start = time.perf_counter()
    found = answer("simulate", game, *flags.split())
    return time.perf_counter() - start, found


def in_numba(real: type) -> tuple[float, float]:
    start = time.perf_counter()
    share = braess.share_on_bridge(DRIVERS, RUNS, ftrl.rates(ROUNDS, real))
    return time.perf_counter() - start, share


def main() -> None:
    theirs, share = min(in_numba(real) for real in [np.float64, np.float32] * REPEATS)
    print(f"numba {theirs:.3f} s, {share:.4f} on the bridge")
    flags = f"--feedback bandit --runs {RUNS} --rounds {ROUNDS} {ftrl.STEPS} {ftrl.EXPLORATION}"
    with tempfile.TemporaryDirectory() as folder:
        game = Path(folder) / "braess.json"
        game.write_text(json.dumps(braess.game(DRIVERS)))
        for simd in ["avx2", "auto"]:
            timed = [simulate(game, f"{flags} --simd {simd}") for _ in range(REPEATS)]
            seconds = min(seconds for seconds, _ in timed)
            bridge = sum(timed[0][1]["tallies"].values()) / DRIVERS - 1
            print(f"{simd} {seconds:.3f} s ({theirs / seconds:.1f}x), {bridge:.4f}")
        for drivers in [10**4, 10**5, 10**6]:
            game.write_text(json.dumps(braess.game(drivers)))
            _, found = simulate(game, "--feedback bandit --runs 1 --rounds 500 --simd avx2")
            print(
                f"{drivers} drivers, one run: {found['seconds'] / 500 / drivers * 1e9:.1f} ns each"
            )


if __name__ == "__main__":
    main()

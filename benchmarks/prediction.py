#!/usr/bin/env python3
"""Held-out log loss and time of `fit`, beside node-wise regressions in scikit-learn.

    STRICTEST_DATA=DIR prediction.py [WIDE.csv ...]

Every fifth row is held out. Files that are not named come from STRICTEST_DATA.
Needs: numpy, pandas, scikit-learn.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from peers.regressions import coded, held_out_loss
from product import answer

FILES = ["senate_110", "senate_114", "scotus_rehnquist_1994_2004", "entry_airlines", "un_p5"]


def ours(folder: str, method: str) -> dict[str, float]:
    start = time.perf_counter()
    answer("fit", f"{folder}/train.csv", "-o", f"{folder}/game.json", "--method", method)
    seconds = time.perf_counter() - start
    loss = answer("score", f"{folder}/game.json", f"{folder}/test.csv")["log_loss"]
    return {"log_loss": loss, "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path)
    args = parser.parse_args()
    if not args.files and "STRICTEST_DATA" not in os.environ:
        print("Skipped: STRICTEST_DATA is unset.")
        return
    wide = Path(os.environ.get("STRICTEST_DATA", ""), "data", "wide")
    for path in args.files or [wide / f"{name}.csv" for name in FILES]:
        table = pd.read_csv(path, dtype=str, na_filter=False)
        is_held_out = np.arange(1, len(table) + 1) % 5 == 0
        with tempfile.TemporaryDirectory() as folder:
            table[~is_held_out].to_csv(f"{folder}/train.csv", index=False)
            table[is_held_out].to_csv(f"{folder}/test.csv", index=False)
            results = {method: ours(folder, method) for method in ["auto", "logistic"]}
        # The first call starts the worker processes, which is not counted.
        held_out_loss(table.iloc[:50, :2], is_held_out[:50], "ridge")
        for kind in ["ridge"] + ["lasso"] * bool(coded(table)[0].max() == 1):
            start = time.perf_counter()
            loss = held_out_loss(table, is_held_out, kind)
            results[kind] = {"log_loss": loss, "seconds": time.perf_counter() - start}
        cells = (
            f"{kind} {one['log_loss']:.4f} in {one['seconds']:.2f} s"
            for kind, one in results.items()
        )
        print(f"{path.stem:28}", "  ".join(cells), flush=True)


if __name__ == "__main__":
    main()

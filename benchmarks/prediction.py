#!/usr/bin/env python3
"""Held-out log loss and time of `fit`, beside node-wise regressions in scikit-learn.

    STRICTEST_DATA=DIR prediction.py [WIDE.csv ...]

Every fifth row is held out, as in the peers' script, which is run from STRICTEST_DATA.
Needs: numpy, pandas, scikit-learn.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES = ["senate_110", "senate_114", "scotus_rehnquist_1994_2004", "entry_airlines", "un_p5"]


def ours(product: str, folder: str, method: str) -> dict[str, float]:
    def run(line: str) -> bytes:
        return subprocess.check_output([product, *line.split()], cwd=folder, stderr=subprocess.PIPE)

    start = time.perf_counter()
    run(f"fit train.csv -o game.json --method {method}")
    seconds = time.perf_counter() - start
    loss = json.loads(run("score game.json test.csv --json"))["log_loss"]
    return {"log_loss": loss, "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--product", default=Path(__file__).parents[1] / "target/release/strictest")
    args = parser.parse_args()
    shared = Path(os.environ["STRICTEST_DATA"]).resolve()
    sys.path.insert(0, str(shared / "peers"))
    peers = importlib.import_module("prediction")
    for path in args.files or [shared / f"data/wide/{name}.csv" for name in FILES]:
        train, test = peers.split(path)
        with tempfile.TemporaryDirectory() as folder:
            train.to_csv(f"{folder}/train.csv", index=False)
            test.to_csv(f"{folder}/test.csv", index=False)
            results = {
                method: ours(args.product, folder, method) for method in ["auto", "logistic"]
            }
        encoded = peers.encode(train, test)
        # The first call starts the peers' worker processes, which is not counted.
        peers.measure(*encoded, "independent")
        for kind in ["ridge"] + ["lasso"] * (encoded[0].shape[2] == 2):
            results[kind] = peers.measure(*encoded, kind)
        cells = (
            f"{kind} {one['log_loss']:.4f} in {one['seconds']:.2f} s"
            for kind, one in results.items()
        )
        print(f"{path.stem:28}", "  ".join(cells), flush=True)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Forecasts of repeated play: on real experiments, on known learners, and at scale.

    forecasts.py [real] [feedback] [coverage] [scale]

`real` and `feedback` read the experiments in STRICTEST_DATA/data/repeated. The command is timed
whole, in processor time and on the clock. Needs numpy, pandas and a release build.
"""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from product import ROOT, answer

ORDER = ["--group", "group", "--round", "round"]
FOLDS = 3
DRAWS = 100


def clocks() -> Any:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([used.ru_utime + used.ru_stime, time.perf_counter()])


def experiments() -> list[Path]:
    if "STRICTEST_DATA" not in os.environ:
        print("skipped: STRICTEST_DATA is unset")
        return []
    return sorted(Path(os.environ["STRICTEST_DATA"], "data", "repeated").glob("*.csv"))


def endings(play: pd.DataFrame, game: Path, last: int) -> dict[str, Any]:
    """Each group's equilibrium, or None. The profiles are counted here, not by the command."""
    equilibria = [tuple(own["actions"]) for own in answer("equilibria", game)["pure"]["listed"]]
    found = {}
    for group, rows in play.groupby("group"):
        counts = rows.tail(last).drop(columns=["group", "round"]).value_counts()
        is_held = counts.iloc[0] >= 0.8 * last - 1e-9 and counts.index[0] in equilibria
        found[str(group)] = counts.index[0] if is_held else None
    return found


def real(folder: Path) -> None:
    rows, pairs = [], []
    for path in experiments():
        play, game = pd.read_csv(path, dtype=str), path.with_suffix(".json")
        rounds, fold = play["round"].astype(int), pd.factorize(play.group)[0] % FOLDS
        quarter, model = rounds.max() // 4, folder / "model.json"
        truth, chances, loss, spent = endings(play, game, quarter), {}, 0.0, np.zeros(2)
        for held in (fold == number for number in range(FOLDS)):
            parts = {"kept": ~held, "held": held, "opening": held & (rounds <= quarter)}
            for name, part in parts.items():
                play[part].to_csv(folder / f"{name}.csv", index=False)
            spent -= clocks()
            answer("fit", folder / "kept.csv", *ORDER, "--game", game, "-o", model)
            loss += held.mean() * answer("score", model, folder / "held.csv", *ORDER)["log_loss"]
            horizon = ["--until", rounds.max(), "--last", quarter]
            found = answer("forecast", model, folder / "opening.csv", *ORDER, *horizon)
            spent += clocks()
            for group in found["groups"]:
                own: Any = {tuple(end["actions"]): end["chance"] for end in group["endings"]}
                chances[group["group"]] = {**own, None: 1 - sum(own.values())}
        ends = {end for own in chances.values() for end in own} | set(truth.values())
        own = [(chances[g].get(end, 0.0), truth[g] == end) for g in truth for end in ends]
        brier = sum((chance - came) ** 2 for chance, came in own) / len(truth)
        pairs += own
        rows.append([path.stem, loss, brier, *spent])
    if rows:
        table = pd.DataFrame(rows, columns=["name", "next", "ending", "processor", "clock"])
        table = table.set_index("name")
        print(table.round(3), table.mean().round(4), fifths(pairs).round(3), sep="\n\n")


def fifths(pairs: list[tuple[float, bool]]) -> pd.DataFrame:
    table = pd.DataFrame(pairs, columns=["chance", "came"])
    pooled = table.groupby((5 * table.chance).clip(0, 4).astype(int))
    found = pooled.mean().assign(forecasts=pooled.size())
    return found.assign(band=1.96 * np.sqrt(found.came * (1 - found.came) / found.forecasts))


def feedback(folder: Path) -> None:
    """Fits each Chicken as it was shown, and forecasts a new group under either feedback."""
    shown = {"chicken-all-payoffs": "oracle", "chicken-own-payoff": "bandit"}
    for path in (path for path in experiments() if path.stem in shown):
        game, model = path.with_suffix(".json"), folder / "model.json"
        answer("fit", path, *ORDER, "--game", game, "--feedback", shown[path.stem], "-o", model)
        ends = endings(pd.read_csv(path, dtype=str), game, 10).values()
        print(f"{path.stem}: {np.mean([end is not None for end in ends]):.3f} at an equilibrium")
        for kind in shown.values():
            found = answer("forecast", model, "--last", 10, "--feedback", kind)
            print(f"  forecast under {kind} feedback: {found['overall']['strict']:.3f}")


def known_play(seed: int, truth: dict[str, float], path: Path) -> None:
    """Sixty pairs play Chicken for forty rounds. The update is written out afresh here."""
    source, payoffs = np.random.default_rng(seed), np.array([[0, 1], [0.4, 0.7]])
    scores, habits, last = np.zeros((3, 60, 2, 2))
    rows = []
    for number in range(1, 41):
        lead = np.diff(scores + truth["habit"] * habits + truth["repeat"] * last)[..., 0]
        chance = (1 - truth["tremble"]) / (1 + np.exp(-lead)) + truth["tremble"] / 2
        chosen = (source.random(chance.shape) < chance).astype(int)
        last, paid = np.eye(2)[chosen], payoffs.T[chosen[:, ::-1]]
        steps = truth["step"] * last + truth["forgone_step"] * (1 - last)
        scores = (1 - truth["forget"]) * scores + steps * paid
        habits += truth["habit_fade"] * (last - habits)
        labels = np.array(["dare", "yield"])[chosen]
        rows += [(group, number, *pair) for group, pair in enumerate(labels)]
    pd.DataFrame(rows, columns=["group", "round", "Row", "Column"]).to_csv(path, index=False)


def coverage(folder: Path) -> None:
    truth = {"forget": 0.25, "step": 1.6, "forgone_step": 1.0, "tremble": 0.03}
    truth |= {"habit": 0.6, "habit_fade": 0.15, "repeat": 0.3}
    held, types, play = [], [], folder / "known.csv"
    for seed in range(DRAWS):
        known_play(seed, truth, play)
        fit = answer("fit", play, *ORDER, "--game", ROOT / "examples" / "chicken.json")
        ends = {own["name"]: own["interval"] for own in fit["types"][0]["parameters"]}
        nulls = {name: 0.0 for name in ends if name not in ("share", "stays")}
        held.append({k: ends[k][0] <= v <= ends[k][1] for k, v in (nulls | truth).items()})
        types.append(len(fit["types"]))
    print(f"One type in {types.count(1)} of {DRAWS}. Intervals that hold the truth:")
    print(pd.DataFrame(held).sum().to_string())


def scale(folder: Path) -> None:
    play, model, examples = folder / "large.csv", folder / "model.json", ROOT / "examples"
    size = ["--runs", 10_000, "--until", 100]
    answer("forecast", examples / "chicken-learners.json", *size, "--observations", play)
    for line in [
        ["fit", play, *ORDER, "--game", examples / "chicken.json", "-o", model],
        ["score", model, play, *ORDER],
        ["forecast", model, play, *ORDER, "--where", "round=1..25", "--until", 100],
        ["analyze", play, *ORDER, "--game", examples / "chicken.json"],
    ]:
        began = clocks()
        answer(*line)
        processor, clock = clocks() - began
        most = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"{line[0]}: {processor:.1f} s of processor, {clock:.1f} s, at most {most:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in [real, feedback, coverage, scale]}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))

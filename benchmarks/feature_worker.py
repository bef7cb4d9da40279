"""The Python side of features.py: our own calls, the peers', and rows to fit."""

import json
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

import strictest as st

Work = Callable[[], object]


def ours(operation: str, settings: dict[str, Any], files: list[str]) -> Work:
    call = getattr(st, operation)
    if operation == "sample":
        settings["n"] = settings.pop("rows")
    return lambda: call(*files, **settings)


def pandas(path: str, _: Any) -> tuple[str, Work]:
    library = import_module("pandas")
    if path.endswith(".csv"):
        return "pandas", lambda: library.read_csv(path, dtype="category")
    return "pandas", lambda: library.read_parquet(path).astype("category")


def gambit(path: str, _: Any) -> tuple[str, Work]:
    library = import_module("pygambit")
    return "Gambit", lambda: library.read_nfg(path).to_nfg("peer.nfg")


def gambit_logit(path: str, _: Any) -> tuple[str, Work]:
    solve, game = import_module("pygambit").nash.logit_solve, st.load(path).to_gambit()
    return "Gambit", lambda: solve(game)


def quantecon_pure(path: str, _: Any) -> tuple[str, Work]:
    solve = import_module("quantecon.game_theory").pure_nash_brute
    game = st.load(path).to_quantecon()
    return "QuantEcon", lambda: solve(game)


def quantecon_mixed(path: str, _: Any) -> tuple[str, Work]:
    solve = import_module("quantecon.game_theory").vertex_enumeration
    game = st.load(path).to_quantecon()
    return "QuantEcon, in floats", lambda: solve(game)


def highs(path: str, _: Any) -> tuple[str, Work]:
    """The best and worst correlated and coarse correlated equilibria."""
    linprog, (first, second) = import_module("scipy.optimize").linprog, st.load(path).to_arrays()
    size = len(first)
    # By the action told, the action taken instead, and the profile.
    gains = np.zeros((2, size, size, size, size))
    for told in range(size):
        gains[0, told, :, told, :] = first - first[told]
        gains[1, told, :, :, told] = (second - second[:, [told]]).T
    welfare, ones = (first + second).ravel(), np.ones((1, size * size))
    systems = [rows.reshape(-1, size * size) for rows in (gains, gains.sum(axis=1))]
    return "SciPy's HiGHS", lambda: [
        linprog(sign * welfare, rows, np.zeros(len(rows)), ones, [1])
        for rows in systems
        for sign in (1, -1)
    ]


def sklearn(path: str, _: Any) -> tuple[str, Work]:
    model = import_module("sklearn.linear_model").LogisticRegressionCV
    votes = st.observations(path).codes * 2.0 - 1
    return "scikit-learn's ridge", lambda: [
        model(Cs=5, cv=3).fit(np.delete(votes, player, axis=1), votes[:, player])
        for player in range(votes.shape[1])
    ]


def numba(path: str, settings: dict[str, Any]) -> tuple[str, Work]:
    """Bandit learners with the entropic regularizer, a run to a thread."""
    library, payoffs = import_module("numba"), np.array(st.load(path).to_arrays())
    parallel_range = library.prange

    def learn(payoffs: Any, runs: int, steps: Any, explorations: Any) -> Any:
        scores = np.zeros((runs, 2, 3))
        for run in parallel_range(runs):
            own, played, chances, weights = (
                scores[run],
                np.zeros(2, np.int64),
                np.zeros(2),
                np.zeros(3),
            )
            for turn in range(len(steps)):
                for player in range(2):
                    top, total = own[player].max(), 0.0
                    for action in range(3):
                        weights[action] = np.exp(own[player, action] - top)
                        total += weights[action]
                    left, explore = np.random.random(), explorations[turn]
                    for action in range(3):
                        played[player] = action
                        chances[player] = (1 - explore) * weights[action] / total + explore / 3
                        left -= chances[player]
                        if left < 0:
                            break
                for player in range(2):
                    payoff = payoffs[player, played[0], played[1]]
                    own[player, played[player]] += steps[turn] * payoff / chances[player]
        return scores

    compiled, clock = library.njit(learn, parallel=True), 1 + np.arange(10_000) / 10_000
    return "Numba", lambda: compiled(
        payoffs, settings["runs"], 0.03 / clock**0.7, 0.1 / clock**0.35
    )


def votes(random: np.random.Generator, players: int, rows: int) -> tuple[Any, dict[str, Any]]:
    """Roll calls of members who have ideal points on two axes."""
    ideals = random.normal(size=(players, 2)) * [0.5, 0.6]
    ideals[:, 0] += random.choice([-1.2, 1.2], players)
    leanings = random.normal(size=(rows, 2)) @ ideals.T * 2 + random.normal(size=(rows, 1)) * 1.5
    return np.where(leanings > random.logistic(size=leanings.shape), "yea", "nay"), {}


def markets(random: np.random.Generator, players: int, rows: int) -> tuple[Any, dict[str, Any]]:
    """Firms take turns to reconsider, and each is deterred by those who are in."""
    size, entered = random.normal(size=rows), np.zeros((rows, players))
    for firm in list(range(players)) * 10:
        rivals = entered.sum(1) - entered[:, firm]
        entered[:, firm] = 1 + 2 * size - 1.5 * rivals > random.logistic(size=rows)
    return np.where(entered, "in", "out"), {"size": size.round(3)}


def followers(random: np.random.Generator, players: int, rows: int) -> tuple[Any, dict[str, Any]]:
    """Each player leans towards what the one before it in a ring has lately done."""
    scores, play = np.zeros(players), []
    for _ in range(rows):
        play.append(np.sign(scores - random.logistic(size=players)))
        scores = 0.7 * scores + 0.5 * np.roll(play[-1], 1)
    return np.where(np.array(play) > 0, "yes", "no"), {"round": range(1, rows + 1)}


def write(kind: str, path: str, players: int, rows: int, seed: int) -> None:
    play, columns = globals()[kind](np.random.default_rng(seed), players, rows)
    table = import_module("pandas").DataFrame(play).add_prefix("p")
    table.assign(**columns).to_csv(path, index=False)


def seconds(work: Work) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main() -> None:
    match sys.argv[1:]:
        case ["write", kind, path, *numbers]:
            write(kind, path, *map(int, numbers))
        case ["ours", operation, settings, *files]:
            print(seconds(ours(operation, json.loads(settings), files)))
        case ["peer", peer, settings, path]:
            try:
                name, work = globals()[peer](path, json.loads(settings))
            except ImportError as error:
                print(json.dumps([error.name, None]))
                return
            first = seconds(work)
            print(json.dumps([name, first if first > 15 else min(first, seconds(work))]))


if __name__ == "__main__":
    main()

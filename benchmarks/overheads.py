#!/usr/bin/env python3
"""What a call from Python and a sweep cost beyond the work itself. Needs quantecon."""

import time
import timeit
from collections.abc import Callable

from quantecon.game_theory import pure_nash_brute

import strictest as st

GAMES, RUNS, ROUNDS = 10_000, 100, 1000


def tiny_call() -> None:
    game = st.load("stag-hunt")
    theirs = game.to_quantecon()
    calls: dict[str, Callable[[], object]] = {
        "equilibria()": game.equilibria,
        "equilibria().profiles": lambda: game.equilibria().profiles,
        "QuantEcon's pure_nash_brute": lambda: pure_nash_brute(theirs),
    }
    for name, call in calls.items():
        print(f"2x2 {name}: {min(timeit.repeat(call, number=2000, repeat=7)) * 500:.1f} us")


def sweep() -> None:
    learning = {"feedback": "bandit", "runs": RUNS, "rounds": ROUNDS}
    games = {"family": "random", "actions": 3}
    plan = {"operation": "simulate", "games": games, "settings": learning, "seeds": GAMES}
    game = st.generate("random", actions=3)
    engine, swept = [], []
    for _ in range(3):
        engine.append(
            st.simulate(game, feedback="bandit", runs=GAMES * RUNS, rounds=ROUNDS).seconds
        )
        began = time.perf_counter()
        st.sweep(plan)
        swept.append(time.perf_counter() - began)
    rates = [GAMES * RUNS * ROUNDS / min(times) / 1e6 for times in (swept, engine)]
    print("A sweep: {:.0f} M rounds/s; the engine on one game: {:.0f} M".format(*rates))


if __name__ == "__main__":
    tiny_call()
    sweep()

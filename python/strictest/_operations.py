"""The commands, as functions. Keywords are the flags, with underscores for dashes."""

from __future__ import annotations

import csv
import itertools
import json
import os
import reprlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Unpack

from . import _game, _options, _results, _strictest
from ._frames import library_of
from ._observations import Observations, read, take_layout
from ._progress import Watch
from ._result import Result
from ._settings import encode, label, warn


def analyze(source: Any, **options: Unpack[_options.AnalyzeOptions]) -> _results.Analysis:
    """Fits a game if given observations, finds its equilibria, and says which survive learning."""
    settings, threads = dict(options), options.get("threads")
    layout, game, data = take_layout(settings), None, None
    if isinstance(source, str | os.PathLike):
        game, data = _strictest.Game.load_either(source, encode(layout), (threads, None))
        warn(data.notes() if data else [])
    elif isinstance(source, _game.Game) or library_of(source) in _game.FOREIGN:
        game, settings = _game.as_game(source)._native, settings | layout
    else:
        data = read(source, layout, threads)._native
    analysis = _results.Analysis(_run("analyze", settings, game, data))
    given = repr(os.fspath(source)) if isinstance(source, str | os.PathLike) else "..."
    keywords = [f"{name}={_BRIEF.repr(value)}" for name, value in options.items()]
    analysis._call = f"strictest.analyze({', '.join([given, *keywords])})"
    return analysis


def fit(data: Any, **options: Unpack[_options.FitOptions]) -> _results.Fit:
    """Learns a game from observed play. It is the result's `game`."""
    return _results.Fit(_on_data("fit", data, dict(options)))


def score(game: Any, data: Any, **options: Unpack[_options.ScoreOptions]) -> Result:
    """How well a game explains observations."""
    return Result(_on_data("score", data, dict(options), _game.as_game(game)._native))


def network(data: Any, **options: Unpack[_options.NetworkOptions]) -> _results.Network:
    """Blocs, pivotal players, and the edges that common causes don't explain."""
    return _results.Network(_on_data("network", data, dict(options)))


def whatif(
    data: Any, fix: _options.Choices, **options: Unpack[_options.NetworkOptions]
) -> _results.WhatIf:
    """How the others would play if these players were fixed, allowing for common causes."""
    return _results.WhatIf(_on_data("whatif", data, {**options, "fix": fix}))


def compare(game: Any, truth: Any, **options: Unpack[_options.CompareOptions]) -> Result:
    """The precision and recall of a game's pure equilibria against a true game's."""
    ours, theirs = _game.as_game(game)._native, _game.as_game(truth)._native
    return Result(_run("compare", dict(options), ours, truth=theirs))


def equilibria(game: Any, **options: Unpack[_options.EquilibriaOptions]) -> _results.Equilibria:
    """Counts and lists the pure equilibria, and with `mixed=True` the mixed ones."""
    return _results.Equilibria(_on_game("equilibria", game, dict(options)))


def influence(
    game: Any, target: _options.Profile, **options: Unpack[_options.InfluenceOptions]
) -> _results.Influence:
    """The fewest players whose fixed actions decide an outcome or, with `tip`, tip learners."""
    game = _game.as_game(game)
    warn([] if options.get("fix") else [game._native.caveat()])
    return _results.Influence(_on_game("influence", game, {**options, "target": target}))


def simulate(
    game: Any,
    *,
    observations: bool | _options.Path = False,
    **options: Unpack[_options.SimulateOptions],
) -> _results.Simulation:
    """Runs learners for exactly `rounds` rounds.

    `observations` keeps each run's last play in the result, and saves it if it names a file.
    """
    settings = {**options, "last_play": bool(observations)}
    outputs, inputs = [options.get("out"), observations], [game, *map(options.get, _STARTS)]
    for output, source in itertools.product(outputs, inputs):
        if isinstance(output, str | os.PathLike) and isinstance(source, str | os.PathLike):
            _strictest.check_output(output, source)
    simulation = _results.Simulation(_on_game("simulate", game, settings))
    if observations and observations is not True:
        simulation.observations.save(observations)
    return simulation


def basins(game: Any, **options: Unpack[_options.BasinsOptions]) -> _results.Basins:
    """Where learners end, from random starts."""
    return _results.Basins(_on_game("basins", game, dict(options)))


def stability(
    game: Any, equilibrium: _options.Profile, **options: Unpack[_options.StabilityOptions]
) -> Result:
    """The chance of staying near an equilibrium, given by actions or weights, and of converging."""
    return Result(_on_game("stability", game, {**options, "equilibrium": equilibrium}))


def certify(
    game: Any, equilibrium: _options.Profile, **options: Unpack[_options.CertifyOptions]
) -> Result:
    """Bounds the chance that learners ever leave a strict equilibrium."""
    return Result(_on_game("certify", game, {**options, "equilibrium": equilibrium}))


def power(game: Any, **options: Unpack[_options.PowerOptions]) -> _results.Power:
    """How many observations it takes to recover a game, or the games of a family."""
    if isinstance(game, str) and _strictest.is_family(game) and not os.path.isfile(game):
        with _with_edges_in_a_file({**options, "family": game}) as settings:
            return _results.Power(_run("power", settings))
    return _results.Power(_on_game("power", game, dict(options)))


def sample(game: Any, n: int, **options: Unpack[_options.SampleOptions]) -> Observations:
    """Draws `n` rows of play, under global noise (`signal`) or local noise (`flip`)."""
    settings = {**options, "rows": n}
    native = _fixed(game, settings)
    with Watch(settings) as control:
        drawn = native.sample(encode(settings), control)
    warn(drawn.notes())
    return Observations(drawn)


def generate(family: str, **options: Unpack[_options.GenerateOptions]) -> _game.Game:
    """A game from a family. `edges` may be a file or a NetworkX graph."""
    with (
        _with_edges_in_a_file({**options, "family": family}) as settings,
        Watch(settings) as control,
    ):
        return _game.Game._wrap(_strictest.Game.generate(encode(settings), control))


def convert(game: Any, out: _options.Path) -> None:
    """Writes a game in the format that `out` stands for."""
    if isinstance(game, str | os.PathLike):
        _strictest.check_output(out, game)
    _game.as_game(game).save(out)


def defaults(operation: str) -> dict[str, Any]:
    """An operation's settings and their defaults. None is a default that depends on the rest."""
    found: dict[str, Any] = json.loads(_strictest.defaults(operation))
    return found


def _run(
    name: str,
    settings: dict[str, Any],
    game: _strictest.Game | None = None,
    data: _strictest.Observations | None = None,
    truth: _strictest.Game | None = None,
) -> _strictest.Answer:
    with Watch(settings) as control:
        return _strictest.run(name, encode(settings), control, game, data, truth)


def _fixed(game: Any, settings: dict[str, Any]) -> _strictest.Game:
    fix, free = settings.pop("fix", None), _game.as_game(game)
    return (free.fix(fix) if fix else free)._native


def _on_game(name: str, game: Any, settings: dict[str, Any]) -> _strictest.Answer:
    return _run(name, settings, _fixed(game, settings))


def _on_data(
    name: str, data: Any, settings: dict[str, Any], game: _strictest.Game | None = None
) -> _strictest.Answer:
    return _run(
        name, settings, game, read(data, take_layout(settings), settings.get("threads"))._native
    )


@contextmanager
def _with_edges_in_a_file(settings: dict[str, Any]) -> Iterator[dict[str, Any]]:
    graph: Any = settings.get("edges")
    if not hasattr(graph, "is_directed"):
        yield settings
        return
    if alone := [node for node, degree in graph.degree if not degree]:
        raise ValueError(f"a graph's players come from its edges, but {alone[0]!r} has none")
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "edges.csv")
        with open(path, "w", newline="", encoding="utf-8") as file:
            pairs = [map(label, pair) for pair in graph.edges()]
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows([["source", "target"], *pairs])
        yield {"directed": graph.is_directed(), **settings, "edges": path}


_STARTS = ["start", "start_scores"]
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = _BRIEF.maxlist = _BRIEF.maxdict = 200

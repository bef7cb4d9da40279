"""Each operation's result, with its arrays and its table."""

import json
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _strictest
from ._frames import from_rows
from ._game import Game
from ._observations import Observations
from ._options import Path
from ._progress import Watch
from ._result import Result

Floats: TypeAlias = NDArray[np.float64]


class _AboutGame(Result):
    @cached_property
    def game(self) -> Game:
        native = self._answer.game()
        assert native is not None
        return Game._wrap(native)


class _WithProfiles(_AboutGame):
    @cached_property
    def profiles(self) -> NDArray[np.uint16]:
        """By profile and player: a position in the player's actions."""
        actions = np.frombuffer(self._answer.profiles(), np.uint16)
        return actions.reshape(-1, len(self.game.players))


class Equilibria(_WithProfiles):
    """`profiles` are the pure equilibria that were listed."""

    @property
    def count(self) -> int:
        """The number of pure equilibria. See `exact`."""
        # int() refuses text of over 4,300 digits.
        return int(Decimal(self.data.pure.count))

    @property
    def exact(self) -> bool:
        """False if `count` is an estimate or a lower bound; `pure.kind` says which."""
        return bool(self.data.pure.exact)

    @property
    def strict(self) -> NDArray[np.bool_]:
        return np.array([listed.strict for listed in self.data.pure.listed], dtype=bool)

    @property
    def strategies(self) -> list[list[Floats]]:
        """With `mixed=True`: by equilibrium and player. `mixed.listed` has exact fractions."""
        if "mixed" not in self.data:
            raise ValueError("mixed equilibria were not sought; call equilibria with mixed=True")
        return [
            [np.array([float(Fraction(weight)) for weight in own]) for own in listed.strategies]
            for listed in self.data.mixed.listed
        ]

    @cached_property
    def _declared_actions(self) -> list[list[str]]:
        return self.game._native.declared_actions()

    def _columns(self) -> dict[str, Any]:
        if "mixed" in self.data:
            return self._mixed_columns()
        columns: dict[str, Any] = {
            player: np.array(actions, dtype=object)[played]
            for player, actions, played in zip(
                self.game.players, self.game.actions, self.profiles.T, strict=True
            )
        }
        name = "strict"
        while name in columns:
            name += "_"
        return {**columns, name: self.strict}

    def _mixed_columns(self) -> dict[str, Any]:
        rows = [
            {"equilibrium": position, "verdict": listed.verdict, **row}
            for position, (listed, strategies) in enumerate(
                zip(self.data.mixed.listed, self.strategies, strict=True), start=1
            )
            for row in _weights(self.game.players, self._declared_actions, strategies)
        ]
        return from_rows(rows, ["equilibrium", "player", "action", "probability", "verdict"])


class Simulation(_WithProfiles):
    """With `observations`, `profiles` are each run's last play."""

    @cached_property
    def mean_final(self) -> Floats | list[Floats]:
        """By player and action: one array, or a list if the players' numbers of actions differ."""
        weights = self.data.mean_final
        is_even = len(set(map(len, weights))) == 1
        return np.array(weights) if is_even else [np.array(own) for own in weights]

    @property
    def observations(self) -> Observations:
        """Each run's last play, for `fit`."""
        if not len(self.profiles):
            raise ValueError("the last plays were not kept; call simulate with observations=True")
        players = self.game._native.players()
        return Observations(
            _strictest.Observations.from_parts(players, self.profiles.tobytes(), [], [])
        )

    def _columns(self) -> dict[str, Any]:
        if curves := self.data.get("curves"):
            means = np.array(curves.mean, dtype=float).T
            return {"round": curves.rounds, **dict(zip(curves.columns, means, strict=True))}
        actions = [player.actions for player in self.data.players]
        rows = _weights(self.game.players, actions, self.data.mean_final)
        return from_rows(rows, ["player", "action", "probability"])


class Basins(_WithProfiles):
    """`profiles` are the equilibria reached, the commonest first."""

    @property
    def shares(self) -> Floats:
        return np.array([basin.share for basin in self.data.basins], dtype=float)

    @property
    def intervals(self) -> Floats:
        return np.array([basin.interval for basin in self.data.basins]).reshape(-1, 2)

    def _columns(self) -> dict[str, Any]:
        rows = [{"outcome": ",".join(basin.actions), **basin} for basin in self.data.basins]
        unsettled = {"share": self.data.unsettled, "interval": self.data.unsettled_interval}
        rows.append({"outcome": "unsettled", "certified_share": 0.0, **unsettled})
        return from_rows(rows, ["outcome", "share", "low", "high", "certified_share"])


class Fit(_AboutGame):
    """`game` is the game that was learned."""

    def _columns(self) -> dict[str, Any]:
        return from_rows(self.data.edges, ["player", "parent", "strength", "leaning", "support"])


class Network(Result):
    @property
    def ideal_points(self) -> Floats:
        """By player and factor."""
        return np.array([player.ideal_point for player in self.data.players], dtype=float)

    @property
    def weights(self) -> Floats:
        """By player and parent; 0 where no edge remains."""
        positions = {player.name: position for position, player in enumerate(self.data.players)}
        weights = np.zeros((len(positions), len(positions)))
        for edge in self.data.edges:
            weights[positions[edge.player], positions[edge.parent]] = edge.weight
        return weights

    def _columns(self) -> dict[str, Any]:
        names = ["player", "parent", "weight", "leaning", "p_value", "support"]
        return from_rows(self.data.edges, names)


class WhatIf(Result):
    def _columns(self) -> dict[str, Any]:
        shares = ["observed", "alone", "predicted", "interval"]
        rows = [
            {"player": forecast.name, "action": action}
            | {name: forecast[name] and forecast[name][action] for name in shares}
            for forecast in filter(None, [*self.data.players, self.data.majority])
            for action in forecast.observed
        ]
        return from_rows(rows, ["player", "action", *shares[:3], "low", "high"])


class Influence(Result):
    def _columns(self) -> dict[str, Any]:
        return from_rows(self.data.fixed, ["player", "action"])


class Power(Result):
    def _columns(self) -> dict[str, Any]:
        return from_rows(self.data.curve, ["rows", "share", "low", "high", "precision", "recall"])


class Analysis(_WithProfiles):
    """`profiles` are the main outcomes."""

    _call = ""

    @cached_property
    def fit(self) -> Fit | None:
        part = self._answer.part("fit")
        return part and Fit(part)

    @cached_property
    def network(self) -> Network | None:
        part = self._answer.part("network")
        return part and Network(part)

    @cached_property
    def equilibria(self) -> Equilibria:
        return Equilibria(self._part("equilibria"))

    @cached_property
    def basins(self) -> Basins:
        return Basins(self._part("basins"))

    @cached_property
    def html(self) -> str:
        """The report: one page that works offline."""
        with Watch({}) as control:
            return self._answer.report(self._call, control) or ""

    def save(self, path: Path) -> None:
        """Writes the report or, for a name that ends in `.json`, the command's JSON."""
        is_json = str(path).lower().endswith(".json")
        _strictest.save_text(json.dumps(self.data) if is_json else self.html, path)

    def _part(self, name: str) -> _strictest.Answer:
        part = self._answer.part(name)
        assert part is not None
        return part

    def _columns(self) -> dict[str, Any]:
        rows = [
            {**outcome, **outcome.learners, **outcome.get("observed", {})}
            | {"outcome": ",".join(outcome.actions)}
            for outcome in self.data.outcomes
        ]
        observed = ["rows", "nearest"] if "fit" in self.data else []
        names = ["outcome", "description", "verdict", "share", "low", "high", *observed]
        return from_rows(rows, names)


def _weights(
    players: Sequence[str], actions: Sequence[Sequence[str]], strategies: Sequence[Any]
) -> list[dict[str, Any]]:
    return [
        {"player": player, "action": action, "probability": float(weight)}
        for player, labels, weights in zip(players, actions, strategies, strict=True)
        for action, weight in zip(labels, weights, strict=True)
    ]

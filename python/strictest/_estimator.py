"""A game as a scikit-learn estimator. scikit-learn itself is not needed."""

from __future__ import annotations

import inspect
import os
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _operations, _strictest
from ._frames import Column, columns_of, frame, library_of
from ._observations import Observations, from_columns, observations
from ._progress import Watch
from ._settings import warn


class GameEstimator:
    """Learns a game from a table with a column per player. The parameters are those of `fit`.

    After fitting, `game_` is the game, `fit_` the whole result, and `classes_` each player's
    actions. A label that was not seen in fitting counts as missing, with a warning.
    """

    def __init__(
        self,
        *,
        method: str = "auto",
        noise: str | None = None,
        max_parents: int | None = None,
        bootstrap: int = 0,
        missing: Sequence[Any] | None = None,
        skip: Sequence[str] | None = None,
        min_minority: float = 0.0,
        min_participation: float = 0.0,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.method = method
        self.noise = noise
        self.max_parents = max_parents
        self.bootstrap = bootstrap
        self.missing = missing
        self.skip = skip
        self.min_minority = min_minority
        self.min_participation = min_participation
        self.seed = seed
        self.threads = threads

    def fit(self, X: Any, y: None = None) -> Self:
        options = self.get_params()
        names = ["missing", "skip", "min_minority", "min_participation"]
        layout = {name: options.pop(name) for name in names}
        layout = {name: value for name, value in layout.items() if np.ndim(value) or value}
        columns: list[Column] = []
        if _is_table(X):
            columns = columns_of(X)
            data = Observations(from_columns(columns, layout, self.threads))
            warn(data.notes)
        else:
            data = observations(X, **layout)
        self.fit_ = _operations.fit(data, **options)
        self.game_ = self.fit_.game
        self.n_features_in_ = len(columns or data.players)
        if hasattr(X, "columns"):
            self.feature_names_in_ = np.array([column.name for column in columns], dtype=object)
        given = {
            text: value
            for column in columns
            for text, value in zip(column.encoded()[1], column.values, strict=True)
        }
        self.classes_ = [
            np.array([given.get(action, action) for action in actions], dtype=object)
            for actions in self.game_.actions
        ]
        return self

    def score(self, X: Any, y: None = None) -> float:
        """Minus the log loss per observed action, each predicted from the rest of its row."""
        data = self._aligned(X)
        return -float(_operations.score(self.game_, data, threads=self.threads).log_loss)

    def predict_proba(self, X: Any) -> list[NDArray[np.float64]]:
        """For each player, by row and action: its chance given the rest of the row."""
        return self._probabilities(self._aligned(X))

    def predict(self, X: Any) -> Any:
        """The game's players' columns, with each missing action filled in by the likeliest."""
        data = self._aligned(X)
        filled = [
            classes[np.where(codes < 0, chances.argmax(axis=1), codes)]
            for classes, codes, chances in zip(
                self.classes_, data.codes.T, self._probabilities(data), strict=True
            )
        ]
        columns = {name: own.tolist() for name, own in zip(data.players, filled, strict=True)}
        if library_of(X) == "polars":
            return frame(columns, "polars")
        if hasattr(X, "iloc"):
            return frame(columns, "pandas").set_axis(X.index)
        return np.array(list(columns.values())).T

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params():
            raise ValueError(f"{unknown} is not among the parameters {list(self.get_params())}")
        vars(self).update(params)
        return self

    def _probabilities(self, data: Observations) -> list[NDArray[np.float64]]:
        with Watch({"threads": self.threads}) as control:
            flat = np.frombuffer(data._native.predict(self.game_._native, control))
        return np.hsplit(flat.reshape(len(data), -1).copy(), np.cumsum(self.game_.shape)[:-1])

    def _aligned(self, X: Any) -> Observations:
        if not hasattr(self, "game_"):
            errors = find_spec("sklearn") and import_module("sklearn.exceptions")
            raise (errors.NotFittedError if errors else ValueError)("call fit first")
        layout: Any = {} if self.missing is None else {"missing": self.missing}
        if _is_table(X):
            columns = columns_of(X)
            if not hasattr(X, "columns") and len(columns) == self.n_features_in_:
                for column, name in zip(
                    columns, getattr(self, "feature_names_in_", []), strict=False
                ):
                    column.name = name
            if not any(any(column.encoded()[1]) for column in columns):
                return self._blank(len(columns[0].codes) if columns else 0)
            # Naming the players keeps a short table's column from being taken for an id.
            native = from_columns(columns, {**layout, "players": self.game_.players}, self.threads)
        else:
            native = observations(X, **({} if isinstance(X, Observations) else layout))._native
        aligned = native.known_to(self.game_._native)
        warn(note for note in aligned.notes() if note.endswith("taken as missing"))
        return Observations(aligned)

    def _blank(self, rows: int) -> Observations:
        cells = np.full((rows, len(self.game_.players)), -1, np.int16).tobytes()
        players = self.game_._native.players()
        return Observations(_strictest.Observations.from_parts(players, cells, [], []))

    def __sklearn_tags__(self) -> Any:
        utils = import_module("sklearn.utils")
        inputs = utils.InputTags(allow_nan=True, categorical=True, string=True)
        targets = utils.TargetTags(required=False)
        return utils.Tags(estimator_type=None, target_tags=targets, input_tags=inputs)

    def __repr__(self) -> str:
        usual = GameEstimator().get_params()
        changed = {k: v for k, v in self.get_params().items() if repr(v) != repr(usual.get(k))}
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in changed.items())})"


def _is_table(data: Any) -> bool:
    return not isinstance(data, str | os.PathLike | Observations)

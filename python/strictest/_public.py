"""The names that the package exports."""

from ._estimator import GameEstimator
from ._figure import Figure
from ._game import Game, load
from ._learner import Choice, Learner
from ._observations import Observations, observations
from ._operations import (
    analyze,
    basins,
    certify,
    compare,
    convert,
    defaults,
    equilibria,
    fit,
    generate,
    influence,
    network,
    power,
    sample,
    score,
    simulate,
    stability,
    whatif,
)
from ._result import Result
from ._results import (
    Analysis,
    Basins,
    Equilibria,
    Fit,
    Influence,
    Network,
    Power,
    Simulation,
    WhatIf,
)
from ._settings import Note, Regularizer
from ._sweep import Sweep, sweep

__all__ = [
    "Analysis",
    "Basins",
    "Choice",
    "Equilibria",
    "Figure",
    "Fit",
    "Game",
    "GameEstimator",
    "Influence",
    "Learner",
    "Network",
    "Note",
    "Observations",
    "Power",
    "Regularizer",
    "Result",
    "Simulation",
    "Sweep",
    "WhatIf",
    "analyze",
    "basins",
    "certify",
    "compare",
    "convert",
    "defaults",
    "equilibria",
    "fit",
    "generate",
    "influence",
    "load",
    "network",
    "observations",
    "power",
    "sample",
    "score",
    "simulate",
    "stability",
    "sweep",
    "whatif",
]

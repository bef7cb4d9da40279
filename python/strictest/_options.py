"""The keywords of each operation. They are the command's flags, and have the same defaults."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

Path: TypeAlias = str | PathLike[str]
Choices: TypeAlias = str | Sequence[str] | Mapping[Any, Any]
Columns: TypeAlias = str | Sequence[str]
Number: TypeAlias = float | Fraction | str
PerPlayer: TypeAlias = float | Sequence[float]
Profile: TypeAlias = str | Sequence[Any]
Kernel: TypeAlias = str | Callable[[float], float]
Feedback: TypeAlias = Literal["exact", "oracle", "noisy", "bandit"]


class Control(TypedDict, total=False):
    threads: int | None
    progress: bool | Callable[[str, int, int], object] | None


class Common(Control, total=False):
    seed: int


class OnGame(Common, total=False):
    fix: Choices


class Layout(TypedDict, total=False):
    missing: Sequence[Any] | None
    long: Columns
    players_in_rows: bool
    skip: Columns
    players: Columns
    covariates: Columns
    no_header: bool
    sheet: str | None
    members: Path | None
    min_minority: float
    min_participation: float


class Noise(TypedDict, total=False):
    signal: float | None
    flip: float | None


class Estimation(TypedDict, total=False):
    method: Literal["auto", "logistic", "search", "exact"]
    max_parents: int | None
    bootstrap: int


class Fitting(Estimation, total=False):
    noise: Literal["global", "local", "logit"] | None


class Learning(TypedDict, total=False):
    regularizer: Kernel | Sequence[Kernel]
    feedback: Feedback | None
    step: PerPlayer | None
    step_power: PerPlayer | None
    explore: PerPlayer | None
    explore_power: PerPlayer | None
    offset: PerPlayer | None
    payoffs: Literal["raw", "rescaled"] | None
    noise: Any
    bias: float | None
    bias_power: float | None
    optimistic: bool
    delay: int
    drop: float
    continuous: bool
    simd: Literal["auto", "avx2", "baseline", "scalar"]


class Length(TypedDict, total=False):
    runs: int | None
    rounds: int | None


class Runs(Length, total=False):
    start: Path | ArrayLike | None
    start_scores: Path | ArrayLike | None


class Family(TypedDict, total=False):
    players: int | None
    actions: int | None
    parents: int | None
    graph: Literal["random", "regular", "grid", "ring", "complete"] | None
    edges: Any
    directed: bool
    correlation: float | None
    values: Sequence[Number]
    costs: Sequence[Number]


class FitOptions(Common, Layout, Fitting, total=False):
    pass


class ScoreOptions(Common, Layout, Noise, total=False):
    likelihood: Literal["global", "local"] | None


class CompareOptions(Common, Noise, total=False):
    pass


class NetworkOptions(Common, Layout, total=False):
    factors: int | None
    false_discovery_rate: float
    bootstrap: int


class SampleOptions(OnGame, Noise, total=False):
    blank: float


class GenerateOptions(Common, Family, total=False):
    pass


class PowerOptions(OnGame, Noise, Fitting, Family, total=False):
    rows: int | Sequence[int]
    trials: int
    confidence: float
    blank: float


class EquilibriaOptions(OnGame, total=False):
    count: bool
    estimate: bool
    limit: int | None
    samples: int
    given: Choices
    epsilon: Number
    mixed: bool
    logit: bool
    correlated: bool
    welfare: bool
    dominance: bool
    closed_sets: bool
    seconds: float


class InfluenceOptions(OnGame, Learning, Runs, total=False):
    tip: float | None
    seconds: float


class SimulateOptions(OnGame, Learning, Runs, total=False):
    measure: str | Sequence[str]
    at: str | Sequence[int] | None
    out: Path | None
    reference: Profile | None


class BasinsOptions(OnGame, Learning, Runs, total=False):
    precision: float | None
    no_early_stop: bool


class StabilityOptions(OnGame, Learning, Length, total=False):
    radius: float
    boundary: float | None
    tolerance: float | None


class CertifyOptions(OnGame, Learning, total=False):
    mass: float | None
    lead: float | None
    round: int
    confidence: float


class AnalyzeOptions(BasinsOptions, Layout, Estimation, total=False):
    pass


class LearnerOptions(TypedDict, total=False):
    regularizer: Kernel
    feedback: Feedback
    step: float | None
    step_power: float | None
    explore: float | None
    explore_power: float | None
    offset: float | None
    optimistic: bool
    payoff_range: tuple[float, float] | None
    seed: int

"""A picture, for a notebook or a file."""

from dataclasses import dataclass, field

from . import _strictest
from ._options import Path


@dataclass(frozen=True)
class Figure:
    """It shows itself in a notebook."""

    name: str
    svg: str = field(repr=False)

    @property
    def png(self) -> bytes:
        return _strictest.to_png(self.svg)

    def save(self, path: Path) -> None:
        """Writes SVG or PNG, by the name's ending."""
        _strictest.save_figure(self.svg, path)

    def _repr_svg_(self) -> str:
        return self.svg

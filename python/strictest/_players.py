"""The names that games and observations both have."""

from functools import cached_property

from . import _strictest


class HasPlayers:
    _native: _strictest.Game | _strictest.Observations

    @cached_property
    def players(self) -> list[str]:
        return [name for name, _ in self._native.players()]

    @cached_property
    def actions(self) -> list[list[str]]:
        """Each player's labels. A fixed player has one."""
        return [actions for _, actions in self._native.players()]

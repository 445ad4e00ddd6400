"""What playouts came to."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, Axes


@dataclass(frozen=True)
class Outcomes:
    """How playouts ended. Each array's first axis is the playouts; in `Rollouts`, the starts come before them."""

    score: Array
    """Above 1 if the goal was met, from 0 to 1 if it was missed, below 0 if it failed, and -2 if it is invalid."""
    verdict: Array
    """One of "met", "unmet", "failed" and "invalid"."""
    reached: Array
    """The index of the thing that was reached, or -1."""
    seconds: Array
    closest: Array
    """The least distance to a sought thing."""
    cost: Array
    position: Array
    """Where the actor ended."""
    trajectories: Array | None
    """(playouts, actions + 1, things, 3): positions before each action and after the last; NaN past a playout's end."""

    @property
    def best(self) -> int | None:
        """The flat index of the highest score, unless all are invalid."""
        return int(self.score.argmax()) if (self.verdict != "invalid").any() else None


def read_outcomes(rows: Array, paths: Array | None, axes: Axes) -> Outcomes:
    """From the arrays that the native part has filled in."""
    axes.restore(rows[..., 6:])
    if paths is not None:
        axes.restore(paths)
    score, verdict, reached, seconds, closest, cost = np.moveaxis(rows, -1, 0)[:6]
    verdicts = np.array(["met", "unmet", "failed", "invalid"])[verdict.astype(int)]
    return Outcomes(score, verdicts, reached.astype(int) - 1, seconds, closest, cost, rows[..., 6:], paths)


@dataclass(frozen=True)
class States:
    """All things at one moment, from which an `Image` can go on. Index it to pick among the starts and playouts."""

    positions: Array
    """(…, things, 3)"""
    rotations: Array
    """(…, things, 4)"""
    headings: Array
    """(…, things): the rotations' radians to the left."""
    velocities: Array
    angular_velocities: Array
    last_controls: Array
    """(…, controls): what the actor did in its last step."""

    def __getitem__(self, index: Any) -> "States":
        return States(*(getattr(self, field.name)[index] for field in fields(self)))


class Rollouts:
    """What `Image.play` gives. Each array is shaped (starts, playouts, …), and is made when it is first read."""

    def __init__(self, native: _native.Rollouts, shape: tuple[int, int, int, int], axes: Axes, frames: int) -> None:
        self._native = native
        self._shape = shape[:2]
        self._things, self._controls = shape[2:]
        self._axes = axes
        self._frames = frames

    @cached_property
    def cost(self) -> Array:
        """The running and terminal costs up to each playout's end. One that failed ended early: see `verdict`."""
        return self._native.costs().reshape(self._shape)

    @cached_property
    def outcomes(self) -> Outcomes:
        """Scores, times, distances and what was reached."""
        rows = np.empty((*self._shape, 9))
        paths = np.full((*self._shape, self._frames, self._things, 3), np.nan, np.float32) if self._frames else None
        self._native.outcomes(rows, paths)
        return read_outcomes(rows, paths, self._axes)

    @property
    def verdict(self) -> Array:
        """One of "met", "unmet", "failed" and "invalid"."""
        return self.outcomes.verdict

    @property
    def trajectories(self) -> Array | None:
        """(starts, playouts, actions + 1, things, 3), if they were asked for; NaN past a playout's end."""
        return self.outcomes.trajectories

    @cached_property
    def final(self) -> States:
        """All things at each playout's end."""
        rows = np.empty((*self._shape, self._things, 13), np.float32)
        controls = np.empty((*self._shape, 3), np.float32)
        self._native.finals(rows, controls)
        positions, rotations, velocities, spins = np.split(rows, [3, 7, 10], axis=-1)
        x, y, z, w = np.moveaxis(rotations, -1, 0)
        headings = np.arctan2(2 * (w * y + x * z), 1 - 2 * (x * x + y * y))
        for vectors in (positions, velocities, spins):
            self._axes.restore(vectors)
        rotations = self._axes.restored_rotations(rotations)
        return States(positions, rotations, headings, velocities, spins, controls[..., : self._controls])

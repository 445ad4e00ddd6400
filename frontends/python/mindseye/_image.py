"""An image that is compiled once, updated in place, and played from many starts."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Axes, array, numbers
from ._outcomes import Rollouts, States
from ._threads import one_thread_at_a_time


@one_thread_at_a_time
class Image:
    """A mental image with its costs, which `Imagination.compile` makes. At first it has one start: the things' own."""

    def __init__(self, imagination: _native.Imagination, native: _native.Image, axes: Axes, things: int) -> None:
        self._imagination = imagination
        self._native = native
        self._axes = axes
        self._things = things

    @property
    def starts(self) -> int:
        """How many starts it has."""
        return self._native.starts

    @property
    def controls(self) -> int:
        """How many controls its actor has."""
        return self._native.width

    def update(
        self,
        states: States | None = None,
        *,
        positions: ArrayLike | None = None,
        rotations: ArrayLike | None = None,
        headings: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        angular_velocities: ArrayLike | None = None,
        uncertainties: ArrayLike | None = None,
        last_controls: ArrayLike | None = None,
    ) -> None:
        """Sets where playouts start. What is not given stays, but for `last_controls`.

        Each array is shaped (starts, things, …), which sets the number of starts, or (things, …) for all starts alike.

        Args:
            states: Some of `Rollouts.final`, in place of the arrays that are not given.
            headings: Radians to the left, in place of `rotations`.
            uncertainties: The standard deviations of the position and of the velocity.
            last_controls: (starts, controls) or (controls,): what the actor has just done, from which smoothness counts.
        """
        if headings is not None and rotations is not None:
            raise ValueError("`headings` and `rotations` cannot both be given")
        if states is not None:
            positions = states.positions if positions is None else positions
            rotations = states.rotations if rotations is None and headings is None else rotations
            velocities = states.velocities if velocities is None else velocities
            angular_velocities = states.angular_velocities if angular_velocities is None else angular_velocities
            last_controls = states.last_controls if last_controls is None else last_controls

        starts: dict[str, int] = {}

        def column(name: str, value: ArrayLike, *shape: int | tuple[str, int]) -> Array:
            found = array(name, value, np.float32, ("starts", *shape), shape)
            if found.ndim > len(shape):
                starts[name] = len(found)
            return found

        def vectors(name: str, value: ArrayLike | None) -> Array | None:
            return None if value is None else self._axes.vectors(column(name, value, things, 3))

        things = ("things", self._things)
        quaternions = None
        if headings is not None:
            halves = column("headings", headings, things) / 2
            quaternions = np.stack([0 * halves, np.sin(halves), 0 * halves, np.cos(halves)], axis=-1)
        elif rotations is not None:
            quaternions = self._axes.rotations("rotations", column("rotations", rotations, things, 4))
        columns = (
            vectors("positions", positions),
            quaternions,
            vectors("velocities", velocities),
            vectors("angular_velocities", angular_velocities),
            None if uncertainties is None else column("uncertainties", uncertainties, things, 2),
            None if last_controls is None else three(column("last_controls", last_controls, self.controls)),
        )
        if len(set(starts.values())) > 1:
            counts = ", ".join(f"`{name}` has {count}" for name, count in starts.items())
            raise ValueError(f"the arrays must have one number of starts, but {counts}")
        self._native.update(max(starts.values(), default=self.starts), *columns)

    def play(self, controls: ArrayLike, *, trajectories: bool = False) -> Rollouts:
        """Plays controls out from each start.

        Args:
            controls: From -1 to 1, and shaped (starts, playouts, actions, controls). Without the first axis, every start
                plays the same. Contiguous `float32` is not copied.
        """
        found = np.ascontiguousarray(numbers("controls", controls), np.float32)
        if found.ndim == 3:
            found = found[None]
        elif found.ndim != 4:
            shapes = f"(starts={self.starts}, playouts, actions, {self.controls}) or (playouts, actions, {self.controls})"
            raise ValueError(f"`controls` must have the shape {shapes}, but has {found.shape}")
        native = self._imagination.roll_out(self._native, found, trajectories)
        _, playouts, actions, _ = found.shape
        shape = (self._native.starts, playouts, self._things, self._native.width)
        return Rollouts(native, shape, self._axes, actions + 1 if trajectories else 0)


def three(controls: Array) -> Array:
    """The native part takes three controls for every drive."""
    padded = np.zeros((*controls.shape[:-1], 3), np.float32)
    padded[..., : controls.shape[-1]] = controls
    return padded

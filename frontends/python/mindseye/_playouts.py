"""An image and action sequences in; scores and trajectories out."""

from collections.abc import Sequence
from time import perf_counter
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Axes, Backend, Quaternions, Up, array, choice, to_json
from ._image import Image
from ._outcomes import Outcomes, read_outcomes
from ._things import Cost, Thing, describe
from ._threads import one_thread_at_a_time

Tier = Literal["auto", "sketch", "physics"]

#: Batches grow until one takes this long, so that Ctrl-C is answered soon.
_BATCH_SECONDS = 0.1
#: Or until one could trace this many positions, so that memory stays bounded.
_BATCH_POSITIONS = 1 << 22


@one_thread_at_a_time
class Imagination:
    """Plays action sequences out. `up` and `quaternions` are as for `World`; the actor faces where an eye looks."""

    def __init__(
        self, *, up: Up = "y", quaternions: Quaternions = "xyzw", backend: Backend = "auto", threads: int | None = None
    ) -> None:
        self._axes = Axes.of(up, quaternions)
        self._native = _native.Imagination(_native.Device(backend, threads, None))

    def compile(
        self,
        things: Sequence[Thing],
        *,
        running: Sequence[Cost] = (),
        terminal: Sequence[Cost] = (),
        within: float | None = None,
        clearance: float = 0.0,
        step_seconds: float = 0.1,
        steps_per_action: int = 1,
        gravity: float = 9.81,
        tier: Tier = "auto",
    ) -> Image:
        """Makes an image that can be updated in place and played from many starts, with continuous controls.

        Args:
            running, terminal: The costs after each step, and at a playout's end.
            within: If it is given, a playout ends once the actor's centre is this near to a sought thing's.
            clearance: A playout fails once the actor's surface is this near to an avoided thing's, between steps too.
            gravity: With 0, a robot needs no ground, and keeps to its height.
            tier: "auto" sketches what a sketch can express.
        """
        rules = {
            "running": [cost._fields(self._axes) for cost in running],
            "terminal": [cost._fields(self._axes) for cost in terminal],
            "within": within,
            "clearance": clearance,
            "step_seconds": step_seconds,
            "steps_per_action": steps_per_action,
            "gravity": gravity,
            "tier": choice("tier", tier, "auto", "sketch", "physics"),
        }
        native = _native.Image(describe(things, self._axes), to_json(rules))
        return Image(self._native, native, self._axes, len(things))

    def play(
        self,
        things: Sequence[Thing],
        actions: ArrayLike,
        *,
        within: float = 1.0,
        clearance: float = 1.0,
        effort: float = 0.0,
        step_seconds: float = 1 / 30,
        steps_per_action: int = 15,
        gravity: float = 9.81,
        tier: Tier = "auto",
        trajectories: bool = False,
    ) -> Outcomes:
        """Plays one image out under each sequence of a walker's twelve actions.

        Args:
            actions: Shaped (playouts, actions, 3): run (0 or 1), turn (1 left, 0, -1 right) and jump (0 or 1).
            within, clearance: How near to the centre of a sought thing is success, and to that of an avoided one
                failure. Touching an avoided thing fails too.
            effort: The cost, in seconds, of a second of running or jumping.
            tier: "auto" sketches what a sketch can express.
        """
        sequences = array("actions", actions, np.int8, ("playouts", "actions", 3))
        if not sequences.size or sequences.max() > 1 or (sequences.min(axis=(0, 1)) < [0, -1, 0]).any():
            raise ValueError("`actions` needs at least one, each of run 0 or 1, turn -1, 0 or 1, and jump 0 or 1")
        rules = {"within": within, "clearance": clearance, "effort": effort, "gravity": gravity}
        rules |= {"step_seconds": step_seconds, "steps_per_action": steps_per_action}
        image = describe(things, self._axes)
        tier_name = choice("tier", tier, "auto", "sketch", "physics")
        count, length, _ = sequences.shape
        rows = np.empty((count, 9))
        paths = np.full((count, length + 1, len(things), 3), np.nan, np.float32) if trajectories else None
        first = 0
        batch = 64
        while first < count:
            part = slice(first, first + batch)
            part_of_paths = None if paths is None else paths[part]
            start = perf_counter()
            self._native.play(image, to_json(rules), tier_name, sequences[part], rows[part], part_of_paths)
            first += batch
            if perf_counter() - start < _BATCH_SECONDS and batch * length * len(things) < _BATCH_POSITIONS:
                batch *= 4
        return read_outcomes(rows, paths, self._axes)

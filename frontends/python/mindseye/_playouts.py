"""An image and action sequences in; scores and trajectories out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Axes, Backend, Quaternions, Up, array, choice, to_json

Model = Literal["actor", "fixed", "constant_velocity", "boid", "pursuit", "rigid"]

#: Batches grow until one takes this long, so that Ctrl-C is answered soon.
_BATCH_SECONDS = 0.1
#: Or until one could trace this many positions, so that memory stays bounded.
_BATCH_POSITIONS = 1 << 22


class Thing:
    """An entity of a mental image.

    Args:
        model: What moves it. Exactly one thing is the "actor", whom boids flee and pursuers chase.
        shape: "box", "sphere", "capsule", "cylinder" or "plane".
        settings: The model's, named as in a scenario file.
        sought: Reaching it meets the goal.
        avoided: Coming near it fails a playout.
        keys: Its sizes, `position`, `rotation` and `velocity`.
    """

    def __init__(
        self,
        model: Model,
        shape: str,
        *,
        settings: Mapping[str, Any] | None = None,
        sought: bool = False,
        avoided: bool = False,
        **keys: Any,
    ) -> None:
        self._model = choice("model", model, "actor", "fixed", "constant_velocity", "boid", "pursuit", "rigid")
        if settings and self._model in ("fixed", "constant_velocity"):
            raise ValueError(f"`settings` does not apply to the model {model!r}")
        self._settings = dict(settings or {})
        self._roles = {"sought": sought, "avoided": avoided}
        self._keys = {"shape": shape, "position": (0, 0, 0), **keys}

    def _fields(self, index: int, axes: Axes) -> dict[str, Any]:
        entity = axes.keys({**self._keys, "id": index + 1})
        return {"entity": entity, "model": {self._model: axes.keys(self._settings)}, **self._roles}


@dataclass(frozen=True)
class Outcomes:
    """How playouts ended. Each array's first axis is the playouts."""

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
        """The index of the highest score, unless all are invalid."""
        return int(self.score.argmax()) if (self.verdict != "invalid").any() else None


class Imagination:
    """Plays action sequences out. `up` and `quaternions` are as for `World`; the actor faces where an eye looks."""

    def __init__(
        self, *, up: Up = "y", quaternions: Quaternions = "xyzw", backend: Backend = "auto", threads: int | None = None
    ) -> None:
        self._axes = Axes.of(up, quaternions)
        self._native = _native.Imagination(_native.Device(backend, threads, None))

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
        tier: Literal["auto", "sketch", "physics"] = "auto",
        trajectories: bool = False,
    ) -> Outcomes:
        """Plays one image out under each sequence.

        Args:
            actions: Shaped (playouts, actions, 3): run (0 or 1), turn (1 left, 0, -1 right) and jump (0 or 1).
            within, clearance: How near to a sought thing is success, and to an avoided one failure.
            effort: The cost, in seconds, of a second of running or jumping.
            tier: "auto" sketches what a sketch can express.
        """
        sequences = array("actions", actions, np.int8, ("playouts", "actions", 3))
        if not sequences.size or sequences.max() > 1 or (sequences.min(axis=(0, 1)) < [0, -1, 0]).any():
            raise ValueError("`actions` needs at least one, each of run 0 or 1, turn -1, 0 or 1, and jump 0 or 1")
        rules = {"within": within, "clearance": clearance, "effort": effort, "gravity": gravity}
        rules |= {"step_seconds": step_seconds, "steps_per_action": steps_per_action}
        image = to_json([thing._fields(index, self._axes) for index, thing in enumerate(things)])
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
        self._axes.restore(rows[:, 6:])
        if paths is not None:
            self._axes.restore(paths)
        score, verdict, reached, seconds, closest, cost = rows.T[:6]
        verdicts = np.array(["met", "unmet", "failed", "invalid"])[verdict.astype(int)]
        return Outcomes(score, verdicts, reached.astype(int) - 1, seconds, closest, cost, rows[:, 6:], paths)

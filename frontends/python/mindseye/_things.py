"""The things of a mental image, and what counts against a playout."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Axes, array, choice, to_json

Model = Literal["actor", "fixed", "constant_velocity", "boid", "pursuit", "learned", "rigid"]


class Motion:
    """A model with its settings."""

    def __init__(self, model: Model, settings: Mapping[str, Any] | None) -> None:
        self._model = choice("model", model, "actor", "fixed", "constant_velocity", "boid", "pursuit", "learned", "rigid")
        if settings and self._model == "constant_velocity":
            raise ValueError(f"`settings` does not apply to the model {model!r}")
        self._settings = dict(settings or {})

    def fields(self, axes: Axes) -> dict[str, Any]:
        return {self._model: axes.keys(self._settings)}


class Thing:
    """An entity of a mental image.

    Args:
        model: What moves it. Exactly one thing is the "actor", whom the controls drive.
        shape: "box", "sphere", "capsule" or "cylinder"; if it is fixed, also "plane", "mesh" or "height_field".
        settings: The model's, named as in a scenario file. An actor's are those of a `gait`, and a fixed thing's
            `friction` and `bounce`.
        sought: Reaching it meets the goal. It then has the label "sought".
        avoided: Touching it, or coming too near, fails a playout. It then has the label "avoided".
        labels: Names of your own, by which costs and pools pick it.
        heeds: The label of what it flees from as a boid, or chases in pursuit.
        uncertainty, velocity_uncertainty: The standard deviations along each level axis, which a planner samples.
        keys: Its sizes, `position`, `rotation` and `velocity`, named as in a frame file.
    """

    def __init__(
        self,
        model: Model,
        shape: str,
        *,
        settings: Mapping[str, Any] | None = None,
        sought: bool = False,
        avoided: bool = False,
        labels: str | Sequence[str] = (),
        heeds: str = "actor",
        uncertainty: float = 0.0,
        velocity_uncertainty: float = 0.0,
        **keys: Any,
    ) -> None:
        self._motion = Motion(model, settings)
        roles = [role for role, has_it in (("sought", sought), ("avoided", avoided)) if has_it]
        self._traits = {
            "labels": [*roles, *([labels] if isinstance(labels, str) else labels)],
            "heeds": heeds,
            "uncertainty": uncertainty,
            "velocity_uncertainty": velocity_uncertainty,
        }
        self._keys = {"shape": shape, "position": (0, 0, 0), **keys}

    def _fields(self, index: int, axes: Axes) -> dict[str, Any]:
        keys = axes.keys({**self._keys, "id": index + 1})
        if "vertices" in keys:
            keys["vertices"] = axes.vectors(array("vertices", keys["vertices"], np.float64, ("vertices", 3)))
        return {"entity": keys, "model": self._motion.fields(axes), **self._traits}


def describe(things: Sequence[Thing], axes: Axes) -> str:
    return to_json([thing._fields(index, axes) for index, thing in enumerate(things)], "things")


class Cost:
    """A number for one moment of a playout, with its weight. Make one with a method of the class.

    A running cost is added after each step, times the step's seconds, and a terminal one at the playout's end.
    """

    def __init__(self, cost: str, **keys: Any) -> None:
        self._keys = {"cost": cost, **keys}

    @classmethod
    def distance(cls, to: str | ArrayLike, weight: float = 1.0) -> "Cost":
        """From the actor's centre to a point, or to the nearest centre of the things that have a label."""
        return cls("distance", weight=weight, **{"to" if isinstance(to, str) else "point": to})

    @classmethod
    def clearance(cls, to: str, falloff: float, weight: float = 1.0) -> "Cost":
        """e^(-gap / `falloff`), for the least gap between the actor's surface and that of a thing with this label."""
        return cls("clearance", to=to, falloff=falloff, weight=weight)

    @classmethod
    def touch(cls, to: str, weight: float = 1.0) -> "Cost":
        """1 at a step at which the actor touches a thing with this label."""
        return cls("touch", to=to, weight=weight)

    @classmethod
    def seen(cls, by: str, within: float, field_of_view: float = 360.0, weight: float = 1.0) -> "Cost":
        """1 while a thing with this label has a clear line to the actor, within so many metres and degrees.

        A watcher looks where it is going, and if it stands, where it faces.
        """
        return cls("seen", by=by, within=within, field_of_view=field_of_view, weight=weight)

    @classmethod
    def speed(cls, speed: float = 0.0, weight: float = 1.0) -> "Cost":
        """The square of the actor's speed less this one."""
        return cls("speed", speed=speed, weight=weight)

    @classmethod
    def effort(cls, weight: float = 1.0) -> "Cost":
        """The sum of the squares of the controls."""
        return cls("effort", weight=weight)

    @classmethod
    def smoothness(cls, weight: float = 1.0) -> "Cost":
        """As a running cost, it adds up to the squares of all changes of the controls."""
        return cls("smoothness", weight=weight)

    def _fields(self, axes: Axes) -> dict[str, Any]:
        return axes.keys(self._keys)

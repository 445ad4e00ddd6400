"""Planners, and pools of models."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, array, choice, to_json
from ._image import Image, three
from ._things import Model, Motion
from ._threads import one_thread_at_a_time


@dataclass(frozen=True)
class Plan:
    """The best controls that were found from each start."""

    controls: Array
    """(starts, actions, controls)"""
    loss: Array
    """(starts,): their costs. An aim adds the seconds taken and the metres missed, and a failure 1 to 2 million."""


@one_thread_at_a_time
class Planner:
    """Searches for an image's best controls, each time starting from its last plan.

    Args:
        actions: The length of a plan.
        playouts, rounds: The plans that a search draws in all, and the rounds over which it spreads them.
        spread: The standard deviation of the noise on each control.
        temperature: MPPI's. By default it follows from the spread of each round's costs.
        samples: The worlds in which each plan is played, drawn from the things' uncertainties.
        risk: Whether a plan is judged by its mean over those, or by that over their worst tenth.
    """

    def __init__(
        self,
        image: Image,
        *,
        actions: int,
        method: Literal["cross_entropy", "mppi"] = "mppi",
        playouts: int = 1024,
        rounds: int = 4,
        spread: float | None = None,
        temperature: float | None = None,
        samples: int = 1,
        risk: Literal["mean", "worst_tenth"] = "mean",
        seed: int = 0,
    ) -> None:
        self._image = image
        search = {"actions": actions, "playouts": playouts, "rounds": rounds, "seed": seed}
        tuning = {"spread": spread, "temperature": temperature, "samples": samples, "risk": risk}
        self._native = _native.Planner(
            to_json({**search, "method": choice("method", method, "cross_entropy", "mppi")}),
            to_json({key: value for key, value in tuning.items() if value is not None}),
        )

    def plan(self, done: int = 1) -> Plan:
        """Searches from the image's starts as they now are. `done` actions of the last plan have been carried out."""
        if done < 0:
            raise ValueError(f"`done` must not be negative, but is {done}")
        controls, loss = self._native.plan(self._image._imagination, self._image._native, done)
        return Plan(controls.reshape(len(loss), -1, 3)[..., : self._image.controls], loss)

    def reset(self, starts: Iterable[int] | None = None) -> None:
        """Forgets the plans of some starts, or of all, whose episodes have begun anew."""
        for start in range(self._image.starts) if starts is None else starts:
            if not 0 <= start < self._image.starts:
                raise ValueError(f"`starts` has {start}, but the image has {self._image.starts} starts")
            self._native.forget(start)


class Candidate:
    """A model that may explain the things that have the label `of`. The rest is as for a `Thing`."""

    def __init__(
        self, model: Model, *, of: str, settings: Mapping[str, Any] | None = None, heeds: str = "actor"
    ) -> None:
        self._motion = Motion(model, settings)
        self._labels = {"of": of, "heeds": heeds}


@one_thread_at_a_time
class Pool:
    """Gives each thing of an image with one start the candidate that has predicted it best; at first, the first.

    The weight of a past prediction falls to 37% in `memory_seconds`.
    """

    def __init__(self, image: Image, candidates: Mapping[str, Candidate], memory_seconds: float = 10.0) -> None:
        self._image = image
        self._names = list(candidates)
        fields = [
            {"name": name, "model": candidate._motion.fields(image._axes), **candidate._labels}
            for name, candidate in candidates.items()
        ]
        self._native = _native.Pool(image._native, to_json(fields, "candidates"), memory_seconds)

    def observe(self, controls: ArrayLike) -> None:
        """Call it after `Image.update`, with the actor's controls since the last call, shaped (actions, controls).

        Every candidate predicts the image from the last one, the learners learn, and the image takes the best models.
        Only things without uncertainty count.
        """
        found = array("controls", controls, np.float32, ("actions", self._image.controls))
        self._native.observe(self._image._native, three(found))

    @property
    def choices(self) -> list[str | None]:
        """By thing: the name of its candidate, if any is for it."""
        return [None if index is None else self._names[index] for index in self._native.choices()]

    @property
    def deviations(self) -> Array:
        """(things, candidates): the mean metres by which predictions have missed; NaN where none was made."""
        return np.reshape(self._native.deviations(), (self._image._things, len(self._names)))

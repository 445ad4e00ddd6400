"""Looks as observations."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import spaces

from .._arrays import Array, choice
from .._looks import FEATURES, Output, layouts

#: An array if there is one output, and else one for each by its name.
Observation = Array | dict[str, Array]

_RANGES = {"color": (0, 255), "depth": (0, np.inf), "id": (0, 2**32 - 1), "normals": (-1.001, 1.001), "saliency": (0, 1)}


def names(outputs: Output | Iterable[Output]) -> list[Any]:
    known = ("sightings", "color", "depth", "id", "normals", "motion", "saliency")
    found = [choice("outputs", name, *known) for name in ([outputs] if isinstance(outputs, str) else outputs)]
    if not found:
        raise ValueError("`outputs` is empty")
    return found


def one_or_all(items: dict[str, Any]) -> Any:
    return next(iter(items.values())) if len(items) == 1 else items


def observation_space(outputs: list[Any], view: tuple[int, int], sightings: int, classes: int) -> spaces.Space[Any]:
    wanted = layouts(outputs, view, sightings)
    boxes = {}
    for name in outputs:
        shape = (sightings, len(FEATURES) + classes) if name == "sightings" else wanted[name].shape
        boxes[name] = spaces.Box(*_RANGES.get(name, (-np.inf, np.inf)), shape, wanted[name].dtype)
    return one_or_all(boxes) if len(boxes) == 1 else spaces.Dict(dict(boxes))


def with_classes(sightings: Array, class_of_each: Array, classes: int) -> Array:
    """Adds a column for each class, with a 1 in a sighting's own. Padding is of class -1."""
    return np.concatenate([sightings, class_of_each[..., None] == np.arange(classes)], axis=-1)

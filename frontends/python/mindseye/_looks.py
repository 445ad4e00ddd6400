"""What eyes saw, and the arrays that it goes into."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np

from ._arrays import Array, choice

#: The last axis of `Looks.sightings`. The point is the mean of those seen, and the box is in pixels.
FEATURES = ("x", "y", "z", "distance", "salience", "pixels", "left", "top", "right", "bottom")
#: The last axis of `Looks.targets`.
TARGET_FEATURES = ("pixels", "unoccluded", "salience", "awareness")

Output = Literal["sightings", "color", "depth", "id", "normals", "motion", "saliency"]


class _Layout(NamedTuple):
    """What an array has for each pixel, or for each eye."""

    shape: tuple[int, ...]
    dtype: type


_IMAGES = {
    "color": _Layout((3,), np.uint8),
    "depth": _Layout((), np.float32),
    "id": _Layout((), np.uint32),
    "normals": _Layout((3,), np.float32),
    "motion": _Layout((2,), np.float32),
    "saliency": _Layout((), np.float32),
}
_NATIVE_ARRAYS = (*_IMAGES, "sightings", "sighting_ids", "targets")


class Looks:
    """What eyes saw. Every array starts with the axes (worlds, eyes), or a simulation's (agents,), and is there only if it was asked for."""

    sightings: Array
    """(…, k, 10) float32, the best first and padded with zeros; `FEATURES` names the last axis."""
    sighting_ids: Array
    """(…, k) uint32; 0 for padding."""
    mask: Array
    """(…, k) bool; false for padding."""
    targets: Array
    """(…, targets, 4) float32; `TARGET_FEATURES` names the last axis."""
    color: Array
    """(…, height, width, 3) uint8, with the top row first."""
    depth: Array
    """(…, height, width) float32; 0 where nothing was hit."""
    id: Array
    """(…, height, width) uint32; 0 where nothing was hit."""
    normals: Array
    """(…, height, width, 3) float32, in the world's frame."""
    motion: Array
    """(…, height, width, 2) float32, in pixels per second to the right and down."""
    saliency: Array
    """(…, height, width) float32, from 0 to 1."""

    def __init__(self, **arrays: Array) -> None:
        """For `out=`: arrays of your own, by name."""
        for name in arrays:
            choice("Looks", name, *_NATIVE_ARRAYS, "mask")
        vars(self).update(arrays)

    def __repr__(self) -> str:
        return f"Looks({', '.join(f'{name}={values.shape}' for name, values in vars(self).items())})"


def room(name: str, given: Any, shape: tuple[int, ...], dtype: type) -> Array:
    if given is None:
        return np.empty(shape, dtype)
    if not (isinstance(given, np.ndarray) and (given.shape, given.dtype) == (shape, dtype) and given.flags.carray):
        raise ValueError(f"`{name}` must be a writable, contiguous array of {np.dtype(dtype)} with the shape {shape}")
    return given


def layouts(outputs: Output | Iterable[Output], view: tuple[int, int], sightings: int, targets: int = 0) -> dict[str, _Layout]:
    """The arrays that a look will fill, each without its first axes."""
    found = {}
    for output in [outputs] if isinstance(outputs, str) else outputs:
        name = choice("outputs", output, "sightings", *_IMAGES)
        if name == "sightings":
            found["sightings"] = _Layout((sightings, len(FEATURES)), np.float32)
            found["sighting_ids"] = _Layout((sightings,), np.uint32)
            found["mask"] = _Layout((sightings,), bool)
        else:
            found[name] = _Layout((*view, *_IMAGES[name].shape), _IMAGES[name].dtype)
    if targets:
        found["targets"] = _Layout((targets, len(TARGET_FEATURES)), np.float32)
    return found


def rooms(wanted: dict[str, _Layout], axes: tuple[int, ...], out: Looks | None = None) -> dict[str, Array]:
    """Arrays for those layouts: those of `out`, or else new ones."""
    given = {} if out is None else vars(out)
    return {name: room(f"out.{name}", given.get(name), (*axes, *it.shape), it.dtype) for name, it in wanted.items()}


def for_native(arrays: dict[str, Array]) -> dict[str, Array | None]:
    return {name: arrays.get(name) for name in _NATIVE_ARRAYS}


def finish(arrays: dict[str, Array], out: Looks | None = None) -> Looks:
    """The arrays as looks, once the native part has filled them."""
    if "mask" in arrays:
        np.not_equal(arrays["sighting_ids"], 0, out=arrays["mask"])
    looks = Looks() if out is None else out
    vars(looks).update(arrays)
    return looks

"""From what callers have to what the native part takes: contiguous arrays of one type, with +Y up and xyzw."""

import json
import math
import os
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Backend = Literal["auto", "gpu", "cpu"]
Up = Literal["y", "z"]
Quaternions = Literal["xyzw", "wxyz"]
#: The length of each axis; a name alone stands for any length.
Shape = tuple[int | str | tuple[str, int], ...]

LARGEST = 1e9


def choice(name: str, value: str, *choices: str) -> str:
    if str(value).lower() not in choices:
        raise ValueError(f"`{name}` is {value!r}; expected one of {', '.join(map(repr, choices))}")
    return value.lower()


def _describe(shape: Shape) -> str:
    return "(" + ", ".join(f"{axis[0]}={axis[1]}" if isinstance(axis, tuple) else str(axis) for axis in shape) + ")"


def _fits(found: tuple[int, ...], shape: Shape) -> bool:
    lengths = (axis[1] if isinstance(axis, tuple) else axis for axis in shape)
    return len(found) == len(shape) and all(isinstance(b, str) or a == b for a, b in zip(found, lengths, strict=True))


def numbers(name: str, value: object) -> Array:
    """Any array of numbers on the host, without a copy where it is one already."""
    try:
        is_tensor = hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray)
        found = np.from_dlpack(value) if is_tensor else np.asarray(value)  # type: ignore[arg-type]
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ValueError(f"`{name}` cannot be read as an array in host memory: {error}") from error
    if found.dtype.kind not in "biuf":
        raise TypeError(f"`{name}` must hold numbers, but holds {found.dtype}")
    return found


def array(name: str, value: object, dtype: DTypeLike, *shapes: Shape) -> Array:
    """A contiguous array that has one of `shapes`. It is `value` itself where that will do."""
    found = numbers(name, value)
    wanted = np.dtype(dtype)
    if not any(_fits(found.shape, shape) for shape in shapes):
        raise ValueError(f"`{name}` must have the shape {' or '.join(map(_describe, shapes))}, but has {found.shape}")
    if found.size and found.dtype != wanted and wanted.kind in "iu":
        limits = np.iinfo(wanted.name)
        if not (limits.min <= found.min() and found.max() <= limits.max and (found == np.round(found)).all()):
            raise ValueError(f"`{name}` must hold whole numbers from {limits.min} to {limits.max}")
    if found.size and wanted.kind == "f" and not -LARGEST <= float(found.min()) <= float(found.max()) <= LARGEST:
        place = np.argwhere(~(np.abs(found.astype(np.float64)) <= LARGEST))[0].tolist()
        raise ValueError(f"`{name}{place}` is {found[tuple(place)]}, but must be finite and within ±1e9")
    return np.require(found, wanted, ["C", "A"])


def bytes_of(name: str, value: object) -> Array:
    """Pictures of floats or booleans, which go from 0 to 1, as whole numbers from 0 to 255."""
    found = numbers(name, value)
    if found.dtype.kind not in "bf":
        return found
    if found.size and not 0 <= found.min() <= found.max() <= 1:
        raise ValueError(f"`{name}` holds floats, which must be from 0 to 1")
    return np.round(found * 255.0)


def colors_of(name: str, value: object, *shapes: Shape) -> Array:
    """Bytes of red, green and blue. Floats of 0 and 1 alone are whole numbers too, and would give a black scene."""
    found = numbers(name, value)
    if found.dtype.kind == "f" and found.size and 0 < found.max() <= 1:
        raise ValueError(f"`{name}` looks to be from 0 to 1; it must be from 0 to 255")
    return array(name, found, np.uint8, *shapes)


def column(name: str, value: object, worlds: int, items: str | tuple[str, int], width: int) -> Array:
    """Shaped (worlds, items, width). What is given without the first axis holds for every world."""
    found = array(name, value, np.float32, (("worlds", worlds), items, width), (items, width))
    return found if found.ndim == 3 else np.ascontiguousarray(np.broadcast_to(found, (worlds, *found.shape)))


def _plain(name: str, value: object) -> object:
    """With lists for arrays. JSON cannot hold a number that is not finite, so only here can its place be named."""
    if isinstance(value, dict):
        return {key: _plain(f"{name}.{key}" if name else key, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(f"{name}[{index}]", item) for index, item in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"`{name}` is {value}, but must be finite")
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    return _plain(name, numbers(name, value).tolist())


def to_json(value: object, name: str = "") -> str:
    return json.dumps(_plain(name, value))


@dataclass(frozen=True)
class Axes:
    """A host's conventions. With Z up, both the world's frame and each body's own are turned a quarter about X."""

    z_is_up: bool
    w_is_first: bool

    @staticmethod
    def of(up: Up, quaternions: Quaternions) -> "Axes":
        return Axes(choice("up", up, "y", "z") == "z", choice("quaternions", quaternions, "xyzw", "wxyz") == "wxyz")

    def sizes(self, sizes: Array) -> Array:
        return sizes.take([0, 2, 1], axis=-1) if self.z_is_up else sizes

    def vectors(self, vectors: Array) -> Array:
        return self.sizes(vectors) * np.array([1, 1, -1], vectors.dtype) if self.z_is_up else vectors

    def rotations(self, name: str, quaternions: Array) -> Array:
        if not quaternions.any(axis=-1).all():
            raise ValueError(f"`{name}{np.argwhere(~quaternions.any(axis=-1))[0].tolist()}` is a zero quaternion")
        if self.w_is_first:
            quaternions = quaternions.take([1, 2, 3, 0], axis=-1)
        if self.z_is_up:
            quaternions = quaternions.take([0, 2, 1, 3], axis=-1) * np.array([1, 1, -1, 1], np.float32)
        return quaternions

    def restore(self, vectors: Array) -> None:
        """Turns results into the host's frame, in place."""
        if self.z_is_up:
            up = vectors[..., 1].copy()
            vectors[..., 1] = 0 - vectors[..., 2]
            vectors[..., 2] = up

    def restored_rotations(self, quaternions: Array) -> Array:
        if self.z_is_up:
            quaternions = quaternions.take([0, 2, 1, 3], axis=-1) * np.array([1, -1, 1, 1], np.float32)
        return quaternions.take([3, 0, 1, 2], axis=-1) if self.w_is_first else quaternions

    def keys(self, keys: dict[str, Any]) -> dict[str, Any]:
        """The keys of an entity, a model or a light, as a frame file would have them."""
        keys = {key: value for key, value in keys.items() if value is not None}
        for key, value in keys.items():
            if key in ("position", "velocity", "angular_velocity", "home", "point", "towards_sun", "direction"):
                keys[key] = self.vectors(array(key, value, np.float64, (3,)))
            elif key in ("half_extents", "radii") or (key == "scale" and np.ndim(value) > 0):
                keys[key] = self.sizes(array(key, value, np.float64, (3,)))
            elif key == "lamps" and isinstance(value, list | tuple):
                keys[key] = [self.keys(dict(lamp)) for lamp in value]
            elif key == "rotation":
                keys[key] = self.rotations(key, array(key, value, np.float32, (4,)))
        return keys

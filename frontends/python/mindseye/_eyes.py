"""Poses in, sightings out."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Backend, array, bytes_of, choice, column, numbers, to_json
from ._world import World

#: The last axis of `Looks.sightings`. The point is the mean of those seen, and the box is in pixels.
FEATURES = ("x", "y", "z", "distance", "salience", "pixels", "left", "top", "right", "bottom")
#: The last axis of `Looks.targets`.
TARGET_FEATURES = ("pixels", "unoccluded", "salience", "awareness")

Model = Literal["contrast", "ava"]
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


@dataclass(frozen=True)
class Camera:
    """The size, lens and range of a view. docs/cameras.md has the keys that each lens takes.

    `rays` are directions of your own in the eye's frame, shaped (rays, 3) or (rows, rays, 3). They give the size and the lens.
    """

    width: int = 64
    height: int = 64
    fov_y_degrees: float = 90.0
    near: float = 0.05
    far: float = 30.0
    lens: Literal["pinhole", "panoramic", "fisheye", "orthographic", "rays"] = "pinhole"
    fov_x_degrees: float | None = None
    _: KW_ONLY
    focal_lengths: ArrayLike | None = None
    principal_point: ArrayLike | None = None
    distortion: ArrayLike = ()
    view_height: float | None = None
    samples: int = 1
    rays: ArrayLike | None = None


class _Lens:
    """A camera as one world's eyes use it."""

    def __init__(self, world: World, camera: Camera, first_eye: int = 0) -> None:
        keys = {**vars(camera), "distortion": numbers("camera.distortion", camera.distortion).ravel()}
        rays = keys.pop("rays")
        if rays is not None:
            choice("camera.lens", camera.lens, "pinhole", "rays")
            rays = world._axes.vectors(array("camera.rays", rays, np.float32, ("rays", 3), ("rows", "rays", 3)))
            keys.update(lens="rays", width=rays.shape[-2], height=len(rays) if rays.ndim == 3 else 1)
        self.native = _native.Lens(world._native, to_json(keys), rays, first_eye)
        self.shape = (int(keys["height"]), int(keys["width"]))


class Looks:
    """What eyes saw. Every array starts with the axes (worlds, eyes), and is there only if it was asked for."""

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


def _room(name: str, given: Any, shape: tuple[int, ...], dtype: type) -> Array:
    if given is None:
        return np.empty(shape, dtype)
    if not (isinstance(given, np.ndarray) and (given.shape, given.dtype) == (shape, dtype) and given.flags.carray):
        raise ValueError(f"`{name}` must be a writable, contiguous array of {np.dtype(dtype)} with the shape {shape}")
    return given


def _side(cells: int) -> int:
    if cells not in (16, 32, 64):
        raise ValueError(f"`cells` must be 16, 32 or 64, but is {cells!r}")
    return int(cells)


class Eyes:
    """Eyes that share one camera.

    Args:
        sightings: The most per eye: k.
        threshold: The least salience of a sighting.
        cells: The side of the saliency grid: 16, 32 or 64. Eyes are fastest with a cell for each pixel.
        backend: "auto" takes a hardware GPU, or else the CPU; "gpu" takes any adapter.
        threads: A cap on worker threads.
    """

    def __init__(
        self,
        world: World,
        camera: Camera | None = None,
        *,
        sightings: int = 8,
        threshold: float = 0.1,
        model: Model = "contrast",
        cells: int = 64,
        backend: Backend = "auto",
        threads: int | None = None,
        adapter: str | None = None,
    ) -> None:
        self._world = world
        self._lens = _Lens(world, camera or Camera())
        self._sightings = sightings
        device = _native.Device(backend, threads, adapter)
        model_name = to_json(choice("model", model, "contrast", "ava"))
        self._native = _native.Eyes(device, model_name, _side(cells), sightings, threshold)

    def _layouts(self, outputs: Iterable[Output], targets: int) -> dict[str, _Layout]:
        """The arrays that a look will fill, each without its first two axes."""
        layouts = {}
        for output in outputs:
            name = choice("outputs", output, "sightings", *_IMAGES)
            if name == "sightings":
                layouts["sightings"] = _Layout((self._sightings, len(FEATURES)), np.float32)
                layouts["sighting_ids"] = _Layout((self._sightings,), np.uint32)
                layouts["mask"] = _Layout((self._sightings,), bool)
            else:
                pixel = _IMAGES[name]
                layouts[name] = _Layout((*self._lens.shape, *pixel.shape), pixel.dtype)
        if targets:
            layouts["targets"] = _Layout((targets, len(TARGET_FEATURES)), np.float32)
        return layouts

    def look(
        self,
        positions: ArrayLike,
        rotations: ArrayLike,
        *,
        owners: ArrayLike | None = None,
        outputs: Output | Iterable[Output] = "sightings",
        frame: Literal["world", "eye"] = "world",
        targets: ArrayLike = (),
        time: float | None = None,
        out: Looks | None = None,
    ) -> Looks:
        """Looks at the world as it is now.

        Args:
            positions, rotations: Shaped (worlds, eyes, 3) and (worlds, eyes, 4).
            owners: Shaped (eyes,): the entity that each eye never sees, or 0.
            frame: The frame of the sightings' points.
            targets: The ids of bodies to measure in every view.
            time: In seconds. With it, each eye's awareness of the targets builds up from look to look, and things flash.
            out: Its arrays are written over, and it is returned. Without it, the arrays are new and never change.
        """
        axes = self._world._axes
        worlds = self._world.worlds
        places = axes.vectors(column("positions", positions, worlds, "eyes", 3))
        eyes = places.shape[1]
        turns = axes.rotations("rotations", column("rotations", rotations, worlds, ("eyes", eyes), 4))
        bodies = np.zeros(eyes, np.uint32) if owners is None else array("owners", owners, np.uint32, (("eyes", eyes),))
        watched = array("targets", targets, np.uint32, ("targets",)).tolist()

        layouts = self._layouts([outputs] if isinstance(outputs, str) else outputs, len(watched))
        looks = Looks() if out is None else out
        arrays = {
            name: _room(f"out.{name}", vars(looks).get(name), (worlds, eyes, *layout.shape), layout.dtype)
            for name, layout in layouts.items()
        }

        in_eye_frame = choice("frame", frame, "world", "eye") == "eye"
        wanted = {name: arrays.get(name) for name in _NATIVE_ARRAYS}
        lens = self._lens.native
        self._native.look(self._world._native, lens, places, turns, bodies, watched, time, in_eye_frame, wanted)
        for name in arrays.keys() & {"sightings", "normals"}:
            axes.restore(arrays[name])
        if "mask" in arrays:
            np.not_equal(arrays["sighting_ids"], 0, out=arrays["mask"])
        vars(looks).update(arrays)
        return looks

    def reset(self, worlds: ArrayLike | None = None) -> None:
        """Forgets the awareness, and `ava`'s last frames, of the eyes in these worlds or in all."""
        chosen = np.arange(self._world.worlds) if worlds is None else worlds
        self._native.reset(array("worlds", chosen, np.uint32, ("worlds",), ()).reshape(-1).tolist())


def saliency(
    images: ArrayLike,
    *,
    model: Model = "contrast",
    cells: int = 64,
    sequence: bool = False,
    backend: Backend = "auto",
    threads: int | None = None,
    out: Array | None = None,
) -> Array:
    """Gives maps from 0 to 1 for RGB pictures shaped (height, width, 3), or (pictures, height, width, 3).

    Pictures are bytes, or floats from 0 to 1. With `sequence` they are the frames of a film, and change counts as motion.
    `cells` is the side of the saliency grid: 16, 32 or 64.
    """
    shapes = [("height", "width", 3), ("pictures", "height", "width", 3)]
    pixels = array("images", bytes_of("images", images), np.uint8, *shapes)
    maps = _room("out", out, pixels.shape[:-1], np.float32)
    model_name = to_json(choice("model", model, "contrast", "ava"))
    pictures = pixels if pixels.ndim == 4 else pixels[None]
    _native.saliency(_native.Device(backend, threads, None), pictures, model_name, _side(cells), sequence, maps)
    return maps

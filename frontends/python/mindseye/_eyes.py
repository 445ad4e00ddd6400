"""Poses in, sightings out."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Backend, array, choice, column, numbers, to_json
from ._looks import Looks, Output, finish, for_native, layouts, rooms
from ._threads import one_thread_at_a_time
from ._world import World

Model = Literal["contrast", "ava", "learned"]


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
        self._arguments = (world, camera, first_eye)

    def __reduce__(self) -> tuple[type, tuple[World, Camera, int]]:
        return _Lens, self._arguments


def model_and_cells(model: Model, cells: int) -> tuple[str, int]:
    """As the native part takes them."""
    if cells not in (16, 32, 64):
        raise ValueError(f"`cells` must be 16, 32 or 64, but is {cells!r}")
    return to_json(choice("model", model, "contrast", "ava", "learned")), int(cells)


@one_thread_at_a_time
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
        self._device = (backend, threads, adapter)
        self._settings = (*model_and_cells(model, cells), sightings, threshold)
        self._native = _native.Eyes(_native.Device(*self._device), *self._settings)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self._native.pickle()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._native = _native.Eyes(_native.Device(*self._device), *self._settings)
        self._native.unpickle(state["_native"])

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
        worlds: ArrayLike | None = None,
        out: Looks | None = None,
    ) -> Looks:
        """Looks at the world as it is now.

        Args:
            positions, rotations: Shaped (worlds, eyes, 3) and (worlds, eyes, 4).
            owners: Shaped (eyes,): the entity that each eye never sees, or 0.
            frame: The frame of the sightings' points.
            targets: The ids of bodies to measure in every view.
            time: In seconds. With it, each eye's awareness of the targets builds up from look to look, and things flash.
            worlds: The numbers of the worlds to look at, or a boolean for each. The first axis of the poses and of the results
                is then over those.
            out: Its arrays are written over, and it is returned. Without it, the arrays are new and never change.
        """
        axes = self._world._axes
        chosen = self._world._chosen(worlds)
        count = self._world._count(chosen)
        places = axes.vectors(column("positions", positions, count, "eyes", 3))
        eyes = places.shape[1]
        turns = axes.rotations("rotations", column("rotations", rotations, count, ("eyes", eyes), 4))
        bodies = np.zeros(eyes, np.uint32) if owners is None else array("owners", owners, np.uint32, (("eyes", eyes),))
        watched = array("targets", targets, np.uint32, ("targets",)).tolist()
        arrays = rooms(layouts(outputs, self._lens.shape, self._native.max_sightings, len(watched)), (count, eyes), out)

        in_eye_frame = choice("frame", frame, "world", "eye") == "eye"
        scene = (self._world._native, self._lens.native, chosen)
        self._native.look(*scene, places, turns, bodies, watched, time, in_eye_frame, for_native(arrays))
        self._world._note_look(chosen)
        for name in arrays.keys() & {"sightings", "normals"}:
            axes.restore(arrays[name])
        return finish(arrays, out)

    def reset(self, worlds: ArrayLike | None = None) -> None:
        """Forgets the awareness, and `ava`'s last frames, of the eyes in these worlds or in all.

        It also does `World.reset`, unless the velocities are those of `set_velocities`.
        """
        chosen = self._world._chosen(np.arange(self._world.worlds) if worlds is None else worlds) or []
        self._native.reset(chosen)
        if not self._world._has_given_velocities:
            self._world.reset(chosen)

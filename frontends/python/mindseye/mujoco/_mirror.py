"""A model's geoms as entities, and its cameras as eyes."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array, array, numbers
from .._eyes import Camera, Eyes, _Lens
from .._looks import Looks
from .._world import World
from ._cameras import FREE, camera_of, clip_planes, fingerprint, free_pose
from ._deformables import Deformables
from ._geoms import Geoms
from ._lights import Lights, is_drawn
from ._materials import Materials, rgba_of


def _quaternions(matrices: Array) -> Array:
    """As xyzw, not at unit length. Each row of `table` is a multiple of the answer, and the longest is the most exact."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(matrices, (-2, -1), (0, 1))
    table = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    longest = table[range(4), range(4)].argmax(axis=0)
    return np.moveaxis(np.take_along_axis(table, longest[None, None], axis=0)[0], 0, -1)


def _left_out(model: mujoco.MjModel, groups: set[int]) -> list[str]:
    """What the model has that the mirror does not show."""

    def shows(kind: str) -> bool:
        rows = zip(*(getattr(model, f"{kind}_{name}") for name in ("group", "rgba", "matid")), strict=True)
        return any(group in groups and rgba_of(model, rgba, material)[3] > 0 for group, rgba, material in rows)

    found = {
        "sites": shows("site"),
        "tendons": shows("tendon") and (model.wrap_type != int(mujoco.mjtWrap.mjWRAP_JOINT)).any(),
        "reflections": (model.mat_reflectance[model.geom_matid[model.geom_matid >= 0]] > 0).any(),
        "point and image lights": not all(is_drawn(model, light) for light in range(model.nlight)),
    }
    return [name for name, is_there in found.items() if is_there]


class Mirror:
    """A model's geoms, flexes and skins as entities, in its own light, and its cameras as eyes.

    An entity's id is its geom's plus one; the flexes' and the skins' follow. The geoms under one root body count towards one
    sighting; planes and height fields are scenery. Each sync takes in changes to the model's colours, materials, sizes,
    lights and cameras. What is left out is named in a warning.

    Args:
        worlds: How many `MjData` are mirrored at once.
        cameras: Names, ids, or a free `MjvCamera`, which is read at each sync; all of the model's by default.
        near, far: The range of depths; MuJoCo's clip planes by default.
        groups: The geom groups that are seen.
        hide_own_body: Whether a camera sees through its own root body.
        flat: Shows plain colours in Mindseye's default light, which is faster.
        shadows: Whether the lights that have `castshadow` cast hard shadows.
        samples: A pixel's colour is the mean of this many rays each way.
        settings: Further arguments for `Eyes`, such as `sightings` or `backend`.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        worlds: int = 1,
        *,
        cameras: Sequence[str | int | mujoco.MjvCamera] | None = None,
        width: int = 64,
        height: int = 64,
        near: float | None = None,
        far: float | None = None,
        groups: Iterable[int] = (0, 1, 2),
        hide_own_body: bool = False,
        flat: bool = False,
        shadows: bool = False,
        samples: int = 1,
        **settings: Any,
    ) -> None:
        self.world = World(worlds, up="z", light={"shadows": flat and shadows})
        self._model = model
        data = mujoco.MjData(model)
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight, mujoco.mj_flex):
            stage(model, data)
        seen_groups = set(groups)
        materials = None if flat else Materials(model)
        self._geoms = Geoms(model, self.world, seen_groups, materials)
        self._deformables = Deformables(model)
        self._deformables.add(self.world, data, seen_groups, self._geoms.wholes, materials)
        self._lights = None if materials is None else Lights(model, self.world, materials, shadows=shadows)

        chosen = list(range(model.ncam) if cameras is None else cameras)
        self._free_cameras = {eye: camera for eye, camera in enumerate(chosen) if isinstance(camera, mujoco.MjvCamera)}
        self._cameras = [FREE if eye in self._free_cameras else model.camera(it).id for eye, it in enumerate(chosen)]
        roots = [-1 if camera == FREE else model.body_rootid[model.cam_bodyid[camera]] for camera in self._cameras]
        self._owners = np.array([self._geoms.wholes.get(root, 0) * hide_own_body for root in roots], np.uint32)
        self._camera = Camera(width, height, samples=samples)
        self._range = (near, far)
        self._eyes = Eyes(self.world, self._camera, **settings)
        self._lenses: list[tuple[list[int], _Lens]] = []
        self._lenses_are_for = b""
        if left_out := _left_out(model, seen_groups):
            warnings.warn(f"Mindseye's mirror leaves out {', '.join(left_out)}", stacklevel=2)
        self.sync([data] * worlds)

    @property
    def cameras(self) -> list[int]:
        """The id of each eye's camera, or -1 for a free one."""
        return list(self._cameras)

    def _follow_cameras(self) -> None:
        """Eyes that have one camera look in one batch."""
        if (now := fingerprint(self._model)) == self._lenses_are_for:
            return
        near, far = (its if ours is None else ours for ours, its in zip(self._range, clip_planes(self._model)))
        batches: dict[Camera, list[int]] = {}
        for eye, index in enumerate(self._cameras):
            camera = camera_of(self._model, index, replace(self._camera, near=near, far=far))
            batches.setdefault(camera, []).append(eye)
        count = len(self._cameras)
        self._lenses = [(eyes, _Lens(self.world, camera, eyes[0] * count)) for camera, eyes in batches.items()]
        self._lenses_are_for = now

    def sync(self, data: mujoco.MjData | Sequence[mujoco.MjData], *, seconds: float | None = None) -> None:
        """Takes the poses from one `MjData` per world. With the `seconds` since the last sync, eyes also see motion."""
        worlds = [data] if isinstance(data, mujoco.MjData) else list(data)
        if len(worlds) != self.world.worlds:
            raise ValueError(f"`data` must be one MjData for each of {self.world.worlds} worlds, but is {len(worlds)}")
        names = ("geom_xpos", "geom_xmat", "cam_xpos", "cam_xmat", "light_xpos", "light_xdir")
        *poses, light_xpos, light_xdir = (np.array([getattr(world, name) for world in worlds]) for name in names)
        self.sync_arrays(*poses, light_xpos=light_xpos, light_xdir=light_xdir, seconds=seconds)
        self._deformables.sync(self.world, worlds)

    def sync_arrays(
        self,
        geom_xpos: ArrayLike,
        geom_xmat: ArrayLike,
        cam_xpos: ArrayLike,
        cam_xmat: ArrayLike,
        *,
        light_xpos: ArrayLike | None = None,
        light_xdir: ArrayLike | None = None,
        seconds: float | None = None,
    ) -> None:
        """As `sync`, from a batched simulator's arrays: (worlds, ngeom, ncam or nlight, 3), and (…, 9) or (…, 3, 3).

        Flexes and skins stay as they were, and so do the lights without their arrays.
        """
        worlds = ("worlds", self.world.worlds)
        geoms = ("ngeom", self._model.ngeom)
        cameras = ("ncam", self._model.ncam)

        def matrices(name: str, value: ArrayLike, items: tuple[str, int]) -> Array:
            found = array(name, value, np.float64, (worlds, items, 9), (worlds, items, 3, 3))
            return found.reshape(*found.shape[:2], 3, 3)

        def of_lights(name: str, value: ArrayLike | None) -> Array | None:
            return None if value is None else array(name, value, np.float32, (worlds, ("nlight", self._model.nlight), 3))

        def of_eyes(values: Array) -> Array:
            # The row that is added comes last, where the id of a free camera leads.
            return np.concatenate([values, np.zeros((len(values), 1, *values.shape[2:]))], axis=1)[:, self._cameras]

        places = of_eyes(array("cam_xpos", cam_xpos, np.float32, (worlds, cameras, 3)))
        frames = of_eyes(matrices("cam_xmat", cam_xmat, cameras))
        for eye, camera in self._free_cameras.items():
            places[:, eye], frames[:, eye] = free_pose(camera)
        # MuJoCo's cameras look along -Z with +Y up, and with Z up ours look along +Y.
        turns = _quaternions(frames[..., [0, 2, 1]] * [1, -1, 1])
        shown = self._geoms.shown
        # Flexes and skins come last, and stay at the origin.
        positions = np.zeros((self.world.worlds, self.world.entities, 3), np.float32)
        rotations = np.full((*positions.shape[:2], 4), [0, 0, 0, 1], np.float32)
        positions[:, : len(shown)] = array("geom_xpos", geom_xpos, np.float32, (worlds, geoms, 3))[:, shown]
        rotations[:, : len(shown)] = _quaternions(matrices("geom_xmat", geom_xmat, geoms)[:, shown])
        lights = (of_lights("light_xpos", light_xpos), of_lights("light_xdir", light_xdir))

        self._geoms.follow_model()
        self._follow_cameras()
        if self._lights is not None:
            self._lights.sync(*lights)
        self.world.set_poses(positions, rotations, seconds=seconds)
        self._places = places
        self._turns = turns

    def reset(self, worlds: ArrayLike | None = None) -> None:
        """As `Eyes.reset`, at the start of an episode: the next sync is no motion."""
        self._eyes.reset(worlds)

    def look(self, *, out: Looks | None = None, **arguments: Any) -> Looks:
        """As `Eyes.look`, from the cameras. In the eye's frame, x is to the right, y ahead and z up."""
        eyes = self._eyes
        worlds = self.world._chosen(arguments.get("worlds"))
        places, turns = (poses if worlds is None else poses[worlds] for poses in (self._places, self._turns))
        if len(self._lenses) <= 1:
            eyes._lens = self._lenses[0][1] if self._lenses else eyes._lens
            return eyes.look(places, turns, owners=self._owners, out=out, **arguments)
        looks = Looks() if out is None else out
        for chosen, lens in self._lenses:
            eyes._lens = lens
            part = eyes.look(places[:, chosen], turns[:, chosen], owners=self._owners[chosen], **arguments)
            for name, values in vars(part).items():
                shape = (len(values), len(self._cameras), *values.shape[2:])
                vars(looks).setdefault(name, np.empty(shape, values.dtype))[:, chosen] = values
        return looks

    def root_bodies(self, ids: ArrayLike) -> Array:
        """The root body of each of our ids, or -1 for 0."""
        roots = np.concatenate([[-1], self._model.body_rootid[self._model.geom_bodyid], self._deformables.roots])
        return roots[numbers("ids", ids)]

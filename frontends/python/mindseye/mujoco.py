"""Eyes for a MuJoCo model. It needs the extra: pip install 'mindseye[mujoco]'."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, array, numbers
from ._eyes import Camera, Eyes, Looks
from ._world import World

__all__ = ["Mirror"]

_Geom = mujoco.mjtGeom
#: MuJoCo's colour for a geom that sets none, which lets its material's show.
_NO_COLOR = (0.5, 0.5, 0.5, 1.0)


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


def _mesh(model: mujoco.MjModel, index: int) -> tuple[Array, Array]:
    vertices = model.mesh_vert[model.mesh_vertadr[index] :][: model.mesh_vertnum[index]]
    faces = model.mesh_face[model.mesh_faceadr[index] :][: model.mesh_facenum[index]]
    return vertices, faces


def _height_field(model: mujoco.MjModel, index: int) -> tuple[Array, Array]:
    """Its surface, with the sides and the bottom that MuJoCo gives it."""
    rows = model.hfield_nrow[index]
    columns = model.hfield_ncol[index]
    x, y, top, base = model.hfield_size[index]
    heights = model.hfield_data[model.hfield_adr[index] :][: rows * columns] * top
    xs, ys = np.meshgrid(np.linspace(-x, x, columns), np.linspace(-y, y, rows))
    surface = np.column_stack([xs.ravel(), ys.ravel(), heights])
    grid = np.arange(rows * columns).reshape(rows, columns)
    rim = np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])
    below = np.arange(len(rim)) + len(surface)
    quads = np.concatenate(
        [
            np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1).reshape(-1, 4),
            np.column_stack([rim, np.roll(rim, -1), np.roll(below, -1), below]),
            [below[[0, columns - 1, columns + rows - 2, 2 * columns + rows - 3]]],
        ]
    )
    vertices = np.concatenate([surface, surface[rim] * [1, 1, 0] - [0, 0, base]])
    return vertices, np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


class Mirror:
    """A model's geoms as entities, and its cameras as eyes.

    An entity's id is its geom's plus one. The geoms under one root body count towards one sighting; planes and height
    fields are scenery. What cannot be mirrored is named in a warning. The model is read once, so later changes do not show.

    Args:
        worlds: How many `MjData` are mirrored at once.
        cameras: Names or ids; all by default.
        groups: The geom groups that are seen.
        hide_own_body: Whether a camera sees through its own root body.
        settings: Further arguments for `Eyes`, such as `sightings` or `backend`.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        worlds: int = 1,
        *,
        cameras: Sequence[str | int] | None = None,
        width: int = 64,
        height: int = 64,
        near: float = 0.01,
        far: float = 50.0,
        groups: Iterable[int] = (0, 1, 2),
        hide_own_body: bool = False,
        **settings: Any,
    ) -> None:
        self.world = World(worlds, up="z")
        self._model = model
        self._meshes: dict[tuple[int, int], int] = {}
        self._problems = [
            f"{count} {what} (left out)" for what, count in [("flex", model.nflex), ("skin", model.nskin)] if count
        ]
        wholes = self._add_geoms(set(groups))
        wanted = [model.camera(camera).id for camera in (range(model.ncam) if cameras is None else cameras)]
        self._cameras = [camera for camera in wanted if self._can_mirror(camera)]
        roots = model.body_rootid[model.cam_bodyid[self._cameras]]
        self._owners = np.array([wholes.get(root, 0) * hide_own_body for root in roots], np.uint32)
        angles = model.cam_fovy[self._cameras]
        self._eyes = [
            (np.flatnonzero(angles == angle), Eyes(self.world, Camera(width, height, angle, near, far), **settings))
            for angle in np.unique(angles).tolist() or [45.0]
        ]
        if self._problems:
            warnings.warn(f"Mindseye cannot mirror: {'; '.join(self._problems)}", stacklevel=2)
        data = mujoco.MjData(model)
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight):
            stage(model, data)
        self.sync([data] * worlds)

    @property
    def cameras(self) -> list[int]:
        """The id of each eye's camera."""
        return list(self._cameras)

    def _can_mirror(self, camera: int) -> bool:
        model = self._model
        name = f"camera {model.camera(camera).name or camera!r}"
        if (model.cam_projection if hasattr(model, "cam_projection") else model.cam_orthographic)[camera]:
            self._problems.append(f"{name}, which is no perspective (left out)")
            return False
        if model.cam_sensorsize[camera].any():
            self._problems.append(f"the intrinsics of {name} (only its fovy is used)")
        if hasattr(model, "cam_distortion") and model.cam_distortion[camera].any():
            self._problems.append(f"the distortion of {name}")
        return True

    def _shape(self, geom: int) -> dict[str, Any] | None:
        model = self._model
        kind = _Geom(model.geom_type[geom])
        size = model.geom_size[geom]
        if kind == _Geom.mjGEOM_PLANE and size[:2].any():
            x, y = np.where(size[:2] > 0, size[:2], 1e4)
            corners = [[-x, -y, 0], [x, -y, 0], [x, y, 0], [-x, y, 0]]
            return {"shape": "mesh", "mesh": self.world.add_mesh(corners, [[0, 1, 2], [0, 2, 3]])}
        if kind in (_Geom.mjGEOM_MESH, _Geom.mjGEOM_HFIELD):
            index = model.geom_dataid[geom]
            key = (int(kind), index)
            if key not in self._meshes:
                read = _mesh if kind == _Geom.mjGEOM_MESH else _height_field
                self._meshes[key] = self.world.add_mesh(*read(model, index))
            return {"shape": "mesh", "mesh": self._meshes[key]}
        primitives: dict[Any, dict[str, Any]] = {
            _Geom.mjGEOM_PLANE: {"shape": "plane"},
            _Geom.mjGEOM_SPHERE: {"shape": "sphere", "radius": size[0]},
            _Geom.mjGEOM_CAPSULE: {"shape": "capsule", "radius": size[0], "half_height": size[1]},
            _Geom.mjGEOM_CYLINDER: {"shape": "cylinder", "radius": size[0], "half_height": size[1]},
            _Geom.mjGEOM_ELLIPSOID: {"shape": "ellipsoid", "radii": size},
            _Geom.mjGEOM_BOX: {"shape": "box", "half_extents": size},
        }
        return primitives.get(kind)

    def _add_geoms(self, groups: set[int]) -> dict[int, int]:
        """Gives the id of the whole of each root body."""
        model = self._model
        wholes: dict[int, int] = {}
        self._geoms: list[int] = []
        for geom in np.flatnonzero(np.isin(np.clip(model.geom_group, 0, 5), list(groups))).tolist():
            name = f"geom {model.geom(geom).name or geom!r}"
            material = model.geom_matid[geom]
            rgba = model.geom_rgba[geom]
            if material >= 0 and tuple(rgba) == _NO_COLOR:
                rgba = model.mat_rgba[material]
            if rgba[3] == 0:
                continue
            if (shape := self._shape(geom)) is None:
                self._problems.append(f"{name}, a {_Geom(model.geom_type[geom]).name} (left out)")
                continue
            if rgba[3] < 1:
                self._problems.append(f"the transparency of {name}")
            if material >= 0 and (model.mat_texid[material] >= 0).any():
                self._problems.append(f"the texture of {name}")
            root = model.body_rootid[model.geom_bodyid[geom]]
            is_ground = int(model.geom_type[geom]) in (int(_Geom.mjGEOM_PLANE), int(_Geom.mjGEOM_HFIELD))
            color = np.round(255 * rgba[:3].clip(0, 1)).astype(int)
            glow = model.mat_emission[material] if material >= 0 else 0
            whole = None if is_ground else wholes.get(root)
            self.world.add(id=geom + 1, color=color, glow=glow, scenery=is_ground, part_of=whole, **shape)
            self._geoms.append(geom)
            if root != 0 and not is_ground:
                wholes.setdefault(root, geom + 1)
        return wholes

    def sync(self, data: mujoco.MjData | Sequence[mujoco.MjData], *, seconds: float | None = None) -> None:
        """Takes the poses from one `MjData` per world. With the `seconds` since the last sync, eyes also see motion."""
        worlds = [data] if isinstance(data, mujoco.MjData) else list(data)
        if len(worlds) != self.world.worlds:
            raise ValueError(f"`data` must be one MjData for each of {self.world.worlds} worlds, but is {len(worlds)}")
        names = ("geom_xpos", "geom_xmat", "cam_xpos", "cam_xmat")
        self.sync_arrays(*(np.stack([getattr(world, name) for world in worlds]) for name in names), seconds=seconds)

    def sync_arrays(
        self,
        geom_xpos: ArrayLike,
        geom_xmat: ArrayLike,
        cam_xpos: ArrayLike,
        cam_xmat: ArrayLike,
        *,
        seconds: float | None = None,
    ) -> None:
        """As `sync`, from a batched simulator's arrays: (worlds, ngeom or ncam, 3), and (…, 9) or (…, 3, 3)."""
        worlds = ("worlds", self.world.worlds)
        geoms = ("ngeom", self._model.ngeom)
        cameras = ("ncam", self._model.ncam)

        def matrices(name: str, value: ArrayLike, items: tuple[str, int], chosen: list[int]) -> Array:
            found = array(name, value, np.float64, (worlds, items, 9), (worlds, items, 3, 3))
            return found.reshape(*found.shape[:2], 3, 3)[:, chosen]

        places = array("cam_xpos", cam_xpos, np.float32, (worlds, cameras, 3))[:, self._cameras]
        # MuJoCo's cameras look along -Z with +Y up, and with Z up ours look along +Y.
        turns = _quaternions(matrices("cam_xmat", cam_xmat, cameras, self._cameras)[..., [0, 2, 1]] * [1, -1, 1])
        positions = array("geom_xpos", geom_xpos, np.float32, (worlds, geoms, 3))[:, self._geoms]
        rotations = _quaternions(matrices("geom_xmat", geom_xmat, geoms, self._geoms))
        self.world.set_poses(positions, rotations, seconds=seconds)
        self._places = places
        self._turns = turns

    def look(self, *, out: Looks | None = None, **arguments: Any) -> Looks:
        """As `Eyes.look`, from the cameras. In the eye's frame, x is to the right, y ahead and z up."""
        if len(self._eyes) == 1:
            return self._eyes[0][1].look(self._places, self._turns, owners=self._owners, out=out, **arguments)
        looks = Looks() if out is None else out
        for chosen, eyes in self._eyes:
            part = eyes.look(self._places[:, chosen], self._turns[:, chosen], owners=self._owners[chosen], **arguments)
            for name, values in vars(part).items():
                shape = (len(values), len(self._cameras), *values.shape[2:])
                vars(looks).setdefault(name, np.empty(shape, values.dtype))[:, chosen] = values
        return looks

    def root_bodies(self, ids: ArrayLike) -> Array:
        """The root body of each of our ids, or -1 for 0."""
        roots = np.concatenate([[-1], self._model.body_rootid[self._model.geom_bodyid]])
        return roots[numbers("ids", ids)]

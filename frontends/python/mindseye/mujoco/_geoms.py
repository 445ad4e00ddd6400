"""A model's geoms as entities, kept up with its colours and sizes."""

from typing import Any

import mujoco
import numpy as np

from .._arrays import Array
from .._world import World
from . import _meshes
from ._materials import Materials, rgba_of

_Geom = mujoco.mjtGeom
_GEOM_FIELDS = ("geom_size", "geom_rgba", "geom_matid", "geom_dataid", "geom_type")
_MATERIAL_FIELDS = tuple(
    f"mat_{name}" for name in ("rgba", "emission", "specular", "shininess", "texid", "texrepeat", "texuniform")
)


class Geoms:
    def __init__(self, model: mujoco.MjModel, world: World, groups: set[int], materials: Materials | None) -> None:
        """Without `materials`, geoms have only their colours."""
        self._model = model
        self._world = world
        self._materials = materials
        self._meshes: dict[tuple[Any, ...], int] = {}
        self._material_numbers: dict[int, int] = {}
        self._described = self._snapshot()
        in_groups = np.flatnonzero(np.isin(np.clip(model.geom_group, 0, 5), list(groups))).tolist()
        #: In the order of the entities. A body's id is that of its first geom that shows.
        self.shown: list[int] = sorted(in_groups, key=lambda geom: self._rgba(geom)[3] == 0)
        #: The id of the whole of each root body.
        self.wholes: dict[int, int] = {}
        for geom in self.shown:
            root = model.body_rootid[model.geom_bodyid[geom]]
            is_ground = int(model.geom_type[geom]) in (int(_Geom.mjGEOM_PLANE), int(_Geom.mjGEOM_HFIELD))
            world.add(scenery=is_ground, part_of=None if is_ground else self.wholes.get(root), **self._keys(geom))
            if root != 0 and not is_ground:
                self.wholes.setdefault(root, geom + 1)

    def _snapshot(self) -> dict[str, Array]:
        return {name: getattr(self._model, name).copy() for name in _GEOM_FIELDS + _MATERIAL_FIELDS}

    def follow_model(self) -> None:
        """Describes again each geom that has changed, or whose material has."""
        model = self._model
        changed: set[int] = set()
        for name, before in self._described.items():
            now = getattr(model, name)
            if now.tobytes() != before.tobytes():
                rows = np.flatnonzero((now != before).reshape(len(now), -1).any(axis=1))
                changed.update(rows if name in _GEOM_FIELDS else np.flatnonzero(np.isin(model.geom_matid, rows)))
        if changed:
            for geom in filter(changed.__contains__, self.shown):
                self._world._restyle(**self._keys(geom))
            self._described = self._snapshot()

    def _rgba(self, geom: int) -> Array:
        return rgba_of(self._model, self._model.geom_rgba[geom], self._model.geom_matid[geom])

    def _keys(self, geom: int) -> dict[str, Any]:
        model = self._model
        material = model.geom_matid[geom]
        rgba = self._rgba(geom)
        keys = {"id": geom + 1, "color": np.round(255 * rgba[:3]).astype(int), "visible": bool(rgba[3] > 0)}
        if self._materials is None:
            return {**keys, **self._shape(geom), "glow": model.mat_emission[material] if material >= 0 else 0}
        finish = self._materials.keys(material, rgba[3])
        if "texture" in finish:
            finish.update(self._mapping(geom, self._materials.texture_of(material), finish["repeat"]))
        number = self._material_numbers[geom] = self._world._put_material(self._material_numbers.get(geom), finish)
        return {**keys, **self._shape(geom), "material": number}

    def _mapping(self, geom: int, texture: int, repeat: Array) -> dict[str, Any]:
        """How a texture lies on a geom. A uniform one repeats by the metre, and any other by the geom."""
        model = self._model
        kind = _Geom(model.geom_type[geom])
        is_uniform = bool(model.mat_texuniform[model.geom_matid[geom]])
        if model.tex_type[texture] != int(mujoco.mjtTexture.mjTEXTURE_2D):
            return {"projected": is_uniform}
        size = model.geom_size[geom]
        is_round = kind in (_Geom.mjGEOM_SPHERE, _Geom.mjGEOM_CAPSULE, _Geom.mjGEOM_CYLINDER)
        half = size[[0, 0]] if is_round else np.where(size[:2] > 0, size[:2], 1)
        repeat = repeat * half if is_uniform else repeat
        if kind == _Geom.mjGEOM_PLANE and not size[:2].all():
            return {"repeat": repeat * (1 if size[:2].any() else 0.5), "offset": [-0.5, -0.5]}
        if kind in (_Geom.mjGEOM_MESH, _Geom.mjGEOM_SDF):
            if model.mesh_texcoordadr[model.geom_dataid[geom]] < 0:
                return {"repeat": 0.5 * repeat / half, "offset": [-0.5, -0.5]}
            return {"repeat": [1, 1]}
        return {"repeat": repeat}

    def _shape(self, geom: int) -> dict[str, Any]:
        model = self._model
        kind = _Geom(model.geom_type[geom])
        size = model.geom_size[geom].clip(1e-9)
        primitives: dict[Any, dict[str, Any]] = {
            _Geom.mjGEOM_SPHERE: {"shape": "sphere", "radius": size[0]},
            _Geom.mjGEOM_CAPSULE: {"shape": "capsule", "radius": size[0], "half_height": size[1]},
            _Geom.mjGEOM_CYLINDER: {"shape": "cylinder", "radius": size[0], "half_height": size[1]},
            _Geom.mjGEOM_ELLIPSOID: {"shape": "ellipsoid", "radii": size},
            _Geom.mjGEOM_BOX: {"shape": "box", "half_extents": size},
        }
        if kind in primitives:
            return primitives[kind]
        is_plane = kind == _Geom.mjGEOM_PLANE
        if is_plane and not model.geom_size[geom, :2].any():
            return {"shape": "plane"}
        key = (int(kind), *size) if is_plane else (int(kind), model.geom_dataid[geom])
        if key not in self._meshes:
            self._meshes[key] = self._world.add_mesh(**self._triangles(geom))
        return {"shape": "mesh", "mesh": self._meshes[key]}

    def _triangles(self, geom: int) -> dict[str, Any]:
        model = self._model
        kind = _Geom(model.geom_type[geom])
        is_flat = self._materials is None
        if kind == _Geom.mjGEOM_PLANE:
            arrays = _meshes.plane(model.geom_size[geom], far=2 * model.vis.map.zfar * model.stat.extent)
        elif kind == _Geom.mjGEOM_HFIELD:
            arrays = _meshes.height_field(model, model.geom_dataid[geom])
        else:
            arrays = _meshes.mesh(model, model.geom_dataid[geom], is_flat=is_flat)
        return {**arrays, "uvs": None} if is_flat else arrays

"""Flexes and skins, as meshes that get new vertices at each sync."""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from .._arrays import Array
from .._world import World
from ._materials import Materials, rgba_of
from ._meshes import halves, loose

#: A rope's edge is a tube of this many sides.
_SIDES = 8


def _tubes(ends: Array, radius: float) -> dict[str, Any]:
    """`ends` are shaped (edges, 2, 3)."""
    along = ends[:, 1] - ends[:, 0]
    across = np.cross(along, np.eye(3)[np.abs(along).argmin(axis=1)])
    axes = np.stack([across, np.cross(along, across)], axis=1)
    axes /= np.linalg.norm(axes, axis=-1, keepdims=True).clip(1e-30)
    angles = 2 * np.pi * np.arange(_SIDES) / _SIDES
    normals = np.repeat((np.column_stack([np.cos(angles), np.sin(angles)]) @ axes)[:, None], 2, axis=1)
    corners = np.arange(normals.size // 3).reshape(-1, 2, _SIDES)
    following = np.roll(corners, -1, axis=-1)
    quads = np.stack([corners[:, 0], following[:, 0], following[:, 1], corners[:, 1]], axis=-1).reshape(-1, 4)
    vertices = ends[:, :, None] + radius * normals
    return {"vertices": vertices.reshape(-1, 3), "triangles": halves(quads), "normals": normals.reshape(-1, 3)}


class Deformables:
    """They are numbered with the flexes first. Each one's id follows those of the geoms by that number."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._meshes: dict[int, int] = {}
        bodies = [*model.flex_vertbodyid[model.flex_vertadr], *model.skin_bonebodyid[model.skin_boneadr]]
        self.roots = model.body_rootid[np.array(bodies, int).clip(0)]
        if bodies:
            self._scene = mujoco.MjvScene(model, 2 * (model.nflex + model.nskin) + 100)
            self._shown = mujoco.MjvOption()
            self._shown.geomgroup[:] = self._shown.sitegroup[:] = self._shown.tendongroup[:] = 0
            self._shown.flexgroup[:] = self._shown.skingroup[:] = 1

    def add(
        self, world: World, data: mujoco.MjData, groups: set[int], wholes: dict[int, int], materials: Materials | None
    ) -> None:
        model = self._model
        owners = [("flex", index) for index in range(model.nflex)] + [("skin", index) for index in range(model.nskin)]
        for number, arrays in enumerate(self._shapes(data) if owners else []):
            kind, index = owners[number]
            group, material, own = (getattr(model, f"{kind}_{name}")[index] for name in ("group", "matid", "rgba"))
            rgba = rgba_of(model, own, material)
            if np.clip(group, 0, 5) not in groups or rgba[3] == 0 or not len(arrays["triangles"]):
                continue
            keys = None if materials is None else {**materials.keys(material, rgba[3]), "repeat": [1, 1]}
            self._meshes[number] = world.add_mesh(**arrays, per_world=True)
            world.add(
                "mesh",
                id=model.ngeom + 1 + number,
                mesh=self._meshes[number],
                color=np.round(255 * rgba[:3]).astype(int),
                material=keys,
                part_of=wholes.get(self.roots[number]) if kind == "skin" else None,
            )

    def _shapes(self, data: mujoco.MjData) -> list[dict[str, Any]]:
        """In the world's frame. They are views of arrays that the next call overwrites."""
        model = self._model
        camera = mujoco.MjvCamera()
        mujoco.mjv_updateScene(model, data, self._shown, None, camera, int(mujoco.mjtCatBit.mjCAT_ALL), self._scene)
        return [self._flex(data, index) for index in range(model.nflex)] + list(map(self._skin, range(model.nskin)))

    def _flex(self, data: mujoco.MjData, index: int) -> dict[str, Any]:
        model = self._model
        scene = self._scene
        if model.flex_dim[index] == 1:
            edges = model.flex_edge[model.flex_edgeadr[index] :][: model.flex_edgenum[index]]
            return _tubes(data.flexvert_xpos[model.flex_vertadr[index] + edges], model.flex_radius[index])
        corners = slice(3 * scene.flexfaceadr[index], 3 * (scene.flexfaceadr[index] + scene.flexfaceused[index]))
        arrays = {**loose(scene.flexface.reshape(-1, 3)[corners]), "normals": scene.flexnormal.reshape(-1, 3)[corners]}
        if model.flex_texcoordadr[index] >= 0:
            arrays["uvs"] = scene.flextexcoord.reshape(-1, 2)[corners]
        return arrays

    def _skin(self, index: int) -> dict[str, Any]:
        model = self._model
        vertices = slice(model.skin_vertadr[index], model.skin_vertadr[index] + model.skin_vertnum[index])
        arrays = {
            "vertices": self._scene.skinvert.reshape(-1, 3)[vertices],
            "normals": self._scene.skinnormal.reshape(-1, 3)[vertices],
            "triangles": model.skin_face[model.skin_faceadr[index] :][: model.skin_facenum[index]],
        }
        if model.skin_texcoordadr[index] >= 0:
            arrays["uvs"] = model.skin_texcoord[model.skin_texcoordadr[index] :][: model.skin_vertnum[index]]
        return arrays

    def sync(self, world: World, worlds: Sequence[mujoco.MjData]) -> None:
        if not self._meshes:
            return
        found = [[np.array([it["vertices"], it["normals"]]) for it in self._shapes(data)] for data in worlds]
        for number, mesh in self._meshes.items():
            vertices, normals = np.stack([shapes[number] for shapes in found], axis=1)
            world.set_vertices(mesh, vertices, normals)

"""The triangles that MuJoCo draws, as arguments for `World.add_mesh`."""

from typing import Any

import mujoco
import numpy as np

from .._arrays import Array

#: MuJoCo cuts a plane into at most this many cells each way.
_MAX_CELLS = 200


def _quads(rows: int, columns: int) -> Array:
    grid = np.arange(rows * columns).reshape(rows, columns)
    return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1).reshape(-1, 4)


def halves(quads: Array) -> Array:
    return np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


def loose(corners: Array) -> dict[str, Any]:
    """Triangles that share no vertices."""
    return {"vertices": corners.reshape(-1, 3), "triangles": np.arange(corners.size // 3).reshape(-1, 3)}


def mesh(model: mujoco.MjModel, index: int, *, is_flat: bool) -> dict[str, Any]:
    faces = slice(model.mesh_faceadr[index], model.mesh_faceadr[index] + model.mesh_facenum[index])
    corners = model.mesh_vert[model.mesh_vertadr[index] + model.mesh_face[faces]].astype(np.float64)
    if is_flat:
        return loose(corners)
    normals = model.mesh_normal[model.mesh_normaladr[index] + model.mesh_facenormal[faces]]
    flat = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None]
    flat /= np.linalg.norm(flat, axis=-1, keepdims=True).clip(1e-30)
    # A crease stays sharp.
    normals = np.where((normals * flat).sum(-1, keepdims=True) < 0.8, flat, normals)
    arrays = {**loose(corners), "normals": normals.reshape(-1, 3)}
    if model.mesh_texcoordadr[index] >= 0:
        arrays["uvs"] = model.mesh_texcoord[model.mesh_texcoordadr[index] + model.mesh_facetexcoord[faces].ravel()]
    return arrays


def _from_above(vertices: Array, x: float, y: float) -> Array:
    return 0.5 + vertices[:, :2] / [2 * x, -2 * y]


def plane(size: Array, far: float) -> dict[str, Any]:
    """A plane that ends along X or Y. It is a grid, since MuJoCo lights it at the grid's points."""

    def lines(half: float) -> Array:
        if half <= 0:
            return np.linspace(-far, far, _MAX_CELLS + 1)
        spacing = max(size[2], 2 * half / (_MAX_CELLS - 2))
        inner = spacing * np.arange(1, np.ceil(half / spacing - 1e-6))
        return np.concatenate([[-half], -inner[::-1], [0], inner, [half]])

    xs, ys = np.meshgrid(lines(size[0]), lines(size[1]))
    vertices = np.column_stack([xs.ravel(), ys.ravel(), np.zeros(xs.size)])
    uvs = _from_above(vertices, *np.where(size[:2] > 0, size[:2], 1)) - 0.5 * (size[:2] <= 0)
    return {"vertices": vertices, "triangles": halves(_quads(*xs.shape)), "uvs": uvs}


def height_field(model: mujoco.MjModel, index: int) -> dict[str, Any]:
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
    sides = np.column_stack([rim, below, np.roll(below, -1), np.roll(rim, -1)])
    bottom = below[[0, 2 * columns + rows - 3, columns + rows - 2, columns - 1]]
    vertices = np.concatenate([surface, surface[rim] * [1, 1, 0] - [0, 0, base]])
    triangles = halves(np.concatenate([_quads(rows, columns), sides, [bottom]]))
    return {"vertices": vertices, "triangles": triangles, "uvs": _from_above(vertices, x, y)}

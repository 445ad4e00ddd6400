"""What there is to see."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Axes, Quaternions, Up, array, colors_of, column, to_json


class World:
    """Entities, in one world or in many that cannot see each other.

    Args:
        worlds: How many. All have the same entities, each in its own pose.
        up: With "z", capsules and cylinders lie along local Z, a plane faces it, and an eye looks along local +Y.
        quaternions: The order of their parts.
        light: The keys of a frame file's light.
    """

    def __init__(
        self,
        worlds: int = 1,
        *,
        up: Up = "y",
        quaternions: Quaternions = "xyzw",
        light: Mapping[str, Any] | None = None,
    ) -> None:
        self._axes = Axes.of(up, quaternions)
        self._native = _native.World(worlds, to_json(self._axes.keys(dict(light or {}))))
        self._worlds = worlds
        self._entities = 0
        self._last_id = 0

    @property
    def worlds(self) -> int:
        """The length of a column's first axis."""
        return self._worlds

    @property
    def entities(self) -> int:
        """The length of a column's second axis: the entities that are not `fixed`, in the order that they were added."""
        return self._entities

    def add_mesh(self, vertices: ArrayLike, triangles: ArrayLike, colors: ArrayLike | None = None) -> int:
        """Stores a mesh, with or without a colour of three bytes per vertex, and gives its number for `add`."""
        points = self._axes.vectors(array("vertices", vertices, np.float64, ("vertices", 3)))
        corners = array("triangles", triangles, np.uint32, ("triangles", 3))
        if colors is None:
            return self._native.add_mesh(points, corners, np.empty((0, 3), np.uint8))
        return self._native.add_mesh(points, corners, colors_of("colors", colors, (("vertices", len(points)), 3)))

    def add(
        self,
        shape: str,
        *,
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike | None = None,
        color: ArrayLike | str | None = None,
        id: int | None = None,
        mesh: int | None = None,
        fixed: bool = False,
        **keys: Any,
    ) -> Array:
        """Adds an entity to every world, or one for each row of `position`, and gives their ids.

        Args:
            shape: "box", "sphere", "capsule", "cylinder", "ellipsoid", "plane", "mesh" or "height_field".
            position, rotation, color: One, or one per entity. A colour is three bytes, or "#rrggbb".
            id: The first id; by default the one after the highest so far.
            mesh: From `add_mesh`.
            fixed: It is stored once for all worlds, never moves, and has no place in the columns.
            keys: Its sizes, and any other key of a frame file's entity, such as `radius`, `scenery` or `part_of`.
        """
        if self._axes.z_is_up and keys.keys() & {"vertices", "file", "heights"}:
            raise ValueError("`vertices`, `file` and `heights` have Y up; with Z up, use `add_mesh`")
        positions = array("position", position, np.float64, (3,), ("entities", 3)).reshape(-1, 3)
        count = len(positions)
        first = self._last_id + 1 if id is None else int(id)
        rotations: Any = [None] * count
        colors: Any = [color] * count
        if rotation is not None:
            rotations = np.broadcast_to(array("rotation", rotation, np.float32, (4,), (count, 4)), (count, 4))
        if color is not None and not isinstance(color, str):
            colors = np.broadcast_to(colors_of("color", color, (3,), (count, 3)), (count, 3))
        entities = [
            {"id": number, "shape": shape, "position": at, "rotation": turn, "color": tint, **keys}
            for number, at, turn, tint in zip(range(first, first + count), positions, rotations, colors, strict=True)
        ]
        self._native.add([to_json(self._axes.keys(entity)) for entity in entities], mesh, fixed)
        self._entities += 0 if fixed else count
        self._last_id = max(self._last_id, first + count - 1)
        return np.arange(first, first + count, dtype=np.uint32)

    def _column(self, name: str, value: object, width: int) -> Array:
        return column(name, value, self._worlds, ("entities", self._entities), width)

    def set_poses(
        self, positions: ArrayLike, rotations: ArrayLike | None = None, *, seconds: float | None = None
    ) -> None:
        """Places the entities, from columns shaped (worlds, entities, 3) and (worlds, entities, 4).

        With `seconds`, each gets the velocities that take it there in that time, which eyes see as motion.
        """
        turns = None
        if rotations is not None:
            turns = self._axes.rotations("rotations", self._column("rotations", rotations, 4))
        self._native.set_poses(self._axes.vectors(self._column("positions", positions, 3)), turns, seconds)

    def set_velocities(self, linear: ArrayLike, angular: ArrayLike | None = None) -> None:
        """Sets what eyes see as motion, from columns shaped (worlds, entities, 3). Nothing moves by itself."""
        velocities = self._axes.vectors(self._column("linear", linear, 3))
        spins = np.zeros_like(velocities) if angular is None else self._column("angular", angular, 3)
        self._native.set_velocities(velocities, self._axes.vectors(spins))

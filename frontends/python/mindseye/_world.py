"""What there is to see."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Axes, Quaternions, Shape, Up, array, colors_of, column, numbers, to_json
from ._texture import Texture


def _take_texture(keys: dict[str, Any], name: str, *, cube: bool = False) -> Any:
    """Takes a texture or an array out of some keys. The names of files stay."""
    value = keys.get(name)
    first = value[0] if isinstance(value, list | tuple) and value else value
    if value is None or isinstance(first, str | os.PathLike):
        return None
    del keys[name]
    options = {key: keys[key] for key in ("wrap", "smooth") if key in keys}
    return (value if isinstance(value, Texture) else Texture(value, cube=cube, **options))._native


class World:
    """Entities, in one world or in many that cannot see each other.

    Args:
        worlds: How many. All have the same entities, each in its own pose.
        up: With "z", capsules and cylinders lie along local Z, a plane faces it, and an eye looks along local +Y.
        quaternions: The order of their parts.
        light: The keys of `set_light`.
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
        self._native = _native.World(worlds)
        self._worlds = worlds
        self._entities = 0
        self._last_id = 0
        self._noted_meshes = 0
        self._own_meshes: set[int] = set()
        self.set_light(**(light or {}))

    @property
    def worlds(self) -> int:
        """The length of a column's first axis."""
        return self._worlds

    @property
    def entities(self) -> int:
        """The length of a column's second axis: the entities that are not `fixed`, in the order that they were added."""
        return self._entities

    def add_mesh(
        self,
        vertices: ArrayLike,
        triangles: ArrayLike,
        colors: ArrayLike | None = None,
        *,
        uvs: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        smooth: bool = False,
        per_world: bool = False,
    ) -> int:
        """Stores a mesh, and gives its number for `add`.

        Args:
            colors, uvs, normals: One per vertex. A colour is three bytes, and (0, 0) is a texture's top left corner.
            smooth: Without `normals`, each vertex gets the mean of its triangles'.
            per_world: Each world has a copy, which `set_vertices` can give a shape of its own.
        """
        points = self._axes.vectors(array("vertices", vertices, np.float64, ("vertices", 3)))
        rows = ("vertices", len(points))
        arrays = {
            "vertices": points,
            "triangles": array("triangles", triangles, np.uint32, ("triangles", 3)),
            "colors": np.empty((0, 3), np.uint8) if colors is None else colors_of("colors", colors, (rows, 3)),
            "uvs": np.empty((0, 2), np.float32) if uvs is None else array("uvs", uvs, np.float32, (rows, 2)),
            "normals": self._normals(normals, (len(points), 3)),
        }
        number = self._native.add_mesh(arrays, smooth, per_world)
        if per_world:
            self._own_meshes.add(number)
        return number

    def _normals(self, normals: ArrayLike | None, shape: tuple[int, ...]) -> Array:
        if normals is None:
            return np.empty((*shape[:-2], 0, 3), np.float32)
        return self._axes.vectors(array("normals", normals, np.float32, shape))

    def set_vertices(self, mesh: int, vertices: ArrayLike, normals: ArrayLike | None = None) -> None:
        """Reshapes a mesh, from arrays shaped (vertices, 3); or (worlds, vertices, 3) if it was added `per_world`.

        Without `normals`, a smooth mesh gets them from its new shape.
        """
        is_own = mesh in self._own_meshes
        shapes: list[Shape] = [("vertices", 3), *([(("worlds", self._worlds), "vertices", 3)] if is_own else [])]
        points = self._axes.vectors(array("vertices", vertices, np.float64, *shapes))
        directions = self._normals(normals, points.shape)
        for world in range(self._worlds if is_own else 1):
            chosen = world if points.ndim == 3 else ...
            self._native.set_vertices(mesh, world, points[chosen], directions[chosen])

    def add_material(self, **keys: Any) -> int:
        """Stores a material with the keys of a frame file's, and gives its number for `add`.

        A `texture` or an `emission_texture` is a `Texture`, an array for one, or the name of a file.
        """
        return self._put_material(None, keys)

    def set_material(self, material: int, **keys: Any) -> None:
        """Replaces a material for all entities that have it. The keys are those of `add_material`."""
        self._put_material(material, keys)

    def _put_material(self, number: int | None, keys: dict[str, Any]) -> int:
        if keys.get("emission_texture") is not None:
            keys.setdefault("emission", [255, 255, 255])
        textures = [_take_texture(keys, "texture"), _take_texture(keys, "emission_texture")]
        return self._native.put_material(number, to_json(keys), textures)

    def set_light(self, worlds: ArrayLike | None = None, **keys: Any) -> None:
        """Changes the light of these worlds, or of all. The keys are those of a frame file's light, and the rest stay.

        The `skybox` is a `Texture` that is a cube, an array for one, or the names of its files.
        """
        skybox = _take_texture(keys, "skybox", cube=True)
        chosen = None if worlds is None else self._chosen(worlds)
        self._native.set_light(chosen, to_json(self._axes.keys(keys), "light"), skybox)

    def _chosen(self, worlds: ArrayLike) -> list[int]:
        """The numbers of some worlds, from those or from a boolean for each world."""
        if numbers("worlds", worlds).dtype == bool:
            return np.flatnonzero(array("worlds", worlds, bool, (("worlds", self._worlds),))).tolist()
        chosen = array("worlds", worlds, np.uint32, ("worlds",), ()).reshape(-1).tolist()
        if max(chosen, default=0) >= self._worlds:
            raise ValueError(f"`worlds` has {max(chosen)}, but there are only {self._worlds}, counted from 0")
        return chosen

    def move_lamps(self, positions: ArrayLike, directions: ArrayLike) -> None:
        """Places each world's lamps, from columns shaped (worlds, lamps, 3). A lamp takes only what it has of the two."""
        places = self._axes.vectors(column("positions", positions, self._worlds, "lamps", 3))
        ways = self._axes.vectors(column("directions", directions, self._worlds, ("lamps", places.shape[1]), 3))
        self._native.move_lamps(places, ways)

    def add(
        self,
        shape: str,
        *,
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike | None = None,
        color: ArrayLike | str | None = None,
        id: int | None = None,
        mesh: int | None = None,
        material: int | Mapping[str, Any] | None = None,
        fixed: bool = False,
        **keys: Any,
    ) -> Array:
        """Adds an entity to every world, or one for each row of `position`, and gives their ids.

        Args:
            shape: "box", "sphere", "capsule", "cylinder", "ellipsoid", "plane", "mesh" or "height_field".
            position, rotation, color: One, or one per entity. A colour is three bytes, or "#rrggbb".
            id: The first id; by default the one after the highest so far.
            mesh: From `add_mesh`.
            material: From `add_material`, or the keys for that.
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
        number = self.add_material(**material) if isinstance(material, Mapping) else material
        self._native.add([to_json(self._axes.keys(entity)) for entity in entities], mesh, number, fixed)
        notes, self._noted_meshes = self._native.notes(self._noted_meshes)
        for note in notes:
            warnings.warn(note, stacklevel=2)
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

    def _shapes(self, *item: int) -> list[Shape]:
        """Those of a column. What is given without the first axis holds for every world."""
        entities = ("entities", self._entities)
        return [(("worlds", self._worlds), entities, *item), (entities, *item)]

    def _for_all(self, values: Array, *item: int) -> Array:
        return np.ascontiguousarray(np.broadcast_to(values, (self._worlds, self._entities, *item)))

    def set_colors(self, colors: ArrayLike) -> None:
        """Sets the colours, from a column of bytes shaped (worlds, entities, 3)."""
        self._native.set_colors(self._for_all(colors_of("colors", colors, *self._shapes(3)), 3))

    def set_materials(self, materials: ArrayLike) -> None:
        """Sets the materials, from a column shaped (worlds, entities) of numbers from `add_material`, or -1 for none."""
        self._native.set_materials(self._for_all(array("materials", materials, np.int32, *self._shapes())))

    def set_scales(self, scales: ArrayLike) -> None:
        """Stretches the shapes as they were added, by a column shaped (worlds, entities), or with a factor per local axis."""
        found = array("scales", scales, np.float32, *self._shapes(), *self._shapes(3))
        if not (found > 0).all():
            raise ValueError(f"`scales{np.argwhere(found <= 0)[0].tolist()}` must be above 0; `set_visible` hides things")
        is_even = found.ndim == 1 or found.shape == (self._worlds, self._entities)
        self._native.set_scales(self._axes.sizes(self._for_all(found[..., None] if is_even else found, 3)))

    def set_visible(self, visible: ArrayLike) -> None:
        """Shows or hides the entities, by a column of booleans shaped (worlds, entities)."""
        self._native.set_visible(self._for_all(array("visible", visible, bool, *self._shapes())))

    def _restyle(self, *, mesh: int | None = None, material: int | None = None, **keys: Any) -> None:
        """Gives an entity the shape and the surface that `add` would."""
        self._native.restyle(to_json(self._axes.keys({**keys, "position": (0, 0, 0)})), mesh, material)

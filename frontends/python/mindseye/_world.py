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
from ._threads import one_thread_at_a_time


def _take_texture(keys: dict[str, Any], name: str, *, cube: bool = False) -> Any:
    """Takes a texture or an array out of some keys. The names of files stay."""
    value = keys.get(name)
    first = value[0] if isinstance(value, list | tuple) and value else value
    if value is None or isinstance(first, str | os.PathLike):
        return None
    del keys[name]
    options = {key: keys[key] for key in ("wrap", "smooth") if key in keys}
    return (value if isinstance(value, Texture) else Texture(value, cube=cube, **options))._native


@one_thread_at_a_time
class World:
    """Entities, in one world or in many that cannot see each other.

    A column is shaped (worlds, entities, …), and what is given without the first axis holds for every world. Where a method takes
    `worlds`, those are numbers or a boolean for each world; the first axis is then over them, and the others stay as they are.

    Args:
        worlds: How many.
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
        #: The worlds that have been reset, and not looked at since.
        self._restarted: set[int] = set()
        self._has_given_velocities = False
        self.set_light(**(light or {}))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self._native.pickle()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_native.World.unpickle(state["_native"]))

    @property
    def worlds(self) -> int:
        """The length of a column's first axis."""
        return self._worlds

    @property
    def entities(self) -> int:
        """The length of a column's second axis: the entities that are not `fixed`, in the order that they were added."""
        return self._entities

    @property
    def ids(self) -> Array:
        """(entities,): the id at each place of a column."""
        return np.array(self._native.ids(), np.uint32)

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
        self._native.set_light(self._chosen(worlds), to_json(self._axes.keys(keys), "light"), skybox)

    def _chosen(self, worlds: ArrayLike | None, name: str = "worlds") -> list[int] | None:
        """The numbers of some worlds, from those or from a boolean for each world. None stands for all."""
        if worlds is None:
            return None
        if numbers(name, worlds).dtype == bool:
            return np.flatnonzero(array(name, worlds, bool, (("worlds", self._worlds),))).tolist()
        chosen = array(name, worlds, np.uint32, ("worlds",), ()).reshape(-1).tolist()
        if max(chosen, default=0) >= self._worlds:
            raise ValueError(f"`{name}` has {max(chosen)}, but there are only {self._worlds}, counted from 0")
        return chosen

    def _count(self, chosen: list[int] | None) -> int:
        return self._worlds if chosen is None else len(chosen)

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
        world: ArrayLike | None = None,
        **keys: Any,
    ) -> Array:
        """Adds an entity, or one for each row of `position`, and gives their ids.

        Args:
            shape: "box", "sphere", "capsule", "cylinder", "ellipsoid", "plane", "mesh" or "height_field".
            position, rotation, color: One, or one per entity. A colour is three bytes, or "#rrggbb".
            id: The first id; by default the one after the highest so far.
            mesh: From `add_mesh`.
            material: From `add_material`, or the keys for that.
            fixed: It is stored once for all worlds, never moves, and has no place in the columns.
            world: The world, or the worlds, that have it; all by default. The others ignore its place in the columns.
            keys: Its sizes, and any other key of a frame file's entity, such as `radius`, `scenery` or `part_of`.
        """
        if self._axes.z_is_up and keys.keys() & {"vertices", "file", "heights"}:
            raise ValueError("`vertices`, `file` and `heights` have Y up; with Z up, use `add_mesh`")
        chosen = self._chosen(world, "world")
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
        self._native.add(chosen, [to_json(self._axes.keys(entity)) for entity in entities], mesh, number, fixed)
        notes, self._noted_meshes = self._native.notes(self._noted_meshes)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        self._entities += 0 if fixed else count
        self._last_id = max(self._last_id, first + count - 1)
        return np.arange(first, first + count, dtype=np.uint32)

    def remove(self, ids: ArrayLike, *, world: ArrayLike | None = None) -> None:
        """Removes entities with their parts, and closes up their places in the columns.

        With `world`, they leave only that world, or those worlds, and the columns keep their shape.
        """
        leaving = array("ids", ids, np.uint32, ("ids",), ()).reshape(-1).tolist()
        self._native.remove(self._chosen(world, "world"), set(leaving))
        self._entities = len(self.ids)

    def reset(self, worlds: ArrayLike | None = None) -> None:
        """Stops everything in these worlds, or in all. Until they are next looked at, new poses give no motion."""
        chosen = self._chosen(np.arange(self._worlds) if worlds is None else worlds) or []
        self._native.clear_motion(chosen)
        self._restarted.update(chosen)

    def _note_look(self, chosen: list[int] | None) -> None:
        self._restarted = set() if chosen is None else self._restarted.difference(chosen)

    def _column(self, name: str, value: object, chosen: list[int] | None, width: int) -> Array:
        return column(name, value, self._count(chosen), ("entities", self._entities), width)

    def set_poses(
        self,
        positions: ArrayLike,
        rotations: ArrayLike | None = None,
        *,
        seconds: float | None = None,
        worlds: ArrayLike | None = None,
    ) -> None:
        """Places the entities, from columns shaped (worlds, entities, 3) and (worlds, entities, 4).

        With `seconds`, each gets the velocities that take it there in that time, which eyes see as motion.
        """
        chosen = self._chosen(worlds)
        turns = None
        if rotations is not None:
            turns = self._axes.rotations("rotations", self._column("rotations", rotations, chosen, 4))
        places = self._axes.vectors(self._column("positions", positions, chosen, 3))
        self._native.set_poses(chosen, places, turns, seconds)
        if seconds is not None:
            self._has_given_velocities = False
            if self._restarted:
                self._native.clear_motion(list(self._restarted))

    def set_velocities(
        self, linear: ArrayLike, angular: ArrayLike | None = None, *, worlds: ArrayLike | None = None
    ) -> None:
        """Sets what eyes see as motion, from columns shaped (worlds, entities, 3). Nothing moves by itself."""
        chosen = self._chosen(worlds)
        velocities = self._axes.vectors(self._column("linear", linear, chosen, 3))
        spins = np.zeros_like(velocities) if angular is None else self._column("angular", angular, chosen, 3)
        self._native.set_velocities(chosen, velocities, self._axes.vectors(spins))
        self._has_given_velocities = True

    def _shapes(self, chosen: list[int] | None, *item: int) -> list[Shape]:
        entities = ("entities", self._entities)
        return [(("worlds", self._count(chosen)), entities, *item), (entities, *item)]

    def _for_each(self, chosen: list[int] | None, values: Array, *item: int) -> Array:
        return np.ascontiguousarray(np.broadcast_to(values, (self._count(chosen), self._entities, *item)))

    def set_colors(self, colors: ArrayLike, *, worlds: ArrayLike | None = None) -> None:
        """Sets the colours, from a column of bytes shaped (worlds, entities, 3)."""
        chosen = self._chosen(worlds)
        found = colors_of("colors", colors, *self._shapes(chosen, 3))
        self._native.set_colors(chosen, self._for_each(chosen, found, 3))

    def set_materials(self, materials: ArrayLike, *, worlds: ArrayLike | None = None) -> None:
        """Sets the materials, from a column shaped (worlds, entities) of numbers from `add_material`, or -1 for none."""
        chosen = self._chosen(worlds)
        found = array("materials", materials, np.int32, *self._shapes(chosen))
        self._native.set_materials(chosen, self._for_each(chosen, found))

    def set_scales(self, scales: ArrayLike, *, worlds: ArrayLike | None = None) -> None:
        """Stretches the shapes as they were added, by a column shaped (worlds, entities), or with a factor per local axis."""
        chosen = self._chosen(worlds)
        found = array("scales", scales, np.float32, *self._shapes(chosen), *self._shapes(chosen, 3))
        if not (found > 0).all():
            raise ValueError(f"`scales{np.argwhere(found <= 0)[0].tolist()}` must be above 0; `set_visible` hides things")
        is_even = found.ndim == 1 or found.shape == (self._count(chosen), self._entities)
        factors = self._for_each(chosen, found[..., None] if is_even else found, 3)
        self._native.set_scales(chosen, self._axes.sizes(factors))

    def set_visible(self, visible: ArrayLike, *, worlds: ArrayLike | None = None) -> None:
        """Shows or hides the entities, by a column of booleans shaped (worlds, entities)."""
        chosen = self._chosen(worlds)
        found = array("visible", visible, bool, *self._shapes(chosen))
        self._native.set_visible(chosen, self._for_each(chosen, found))

    def _restyle(self, *, mesh: int | None = None, material: int | None = None, **keys: Any) -> None:
        """Gives an entity the shape and the surface that `add` would."""
        self._native.restyle(to_json(self._axes.keys({**keys, "position": (0, 0, 0)})), mesh, material)

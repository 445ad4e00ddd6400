"""A model's lights and sky, as MuJoCo's OpenGL renderer has them."""

from typing import Any

import mujoco
import numpy as np

from .._arrays import Array
from .._world import World
from ._materials import Materials

#: OpenGL's limit, which the headlight counts towards.
_MAX_LIGHTS = 8
_AHEAD = [0, 1, 0]
_FIELDS = ("active", "diffuse", "specular", "ambient", "attenuation", "cutoff", "exponent", "castshadow")


def _kind(model: mujoco.MjModel, light: int) -> str:
    if hasattr(model, "light_type"):
        return mujoco.mjtLightType(model.light_type[light]).name.removeprefix("mjLIGHT_").lower()
    return "directional" if model.light_directional[light] else "spot"


def is_drawn(model: mujoco.MjModel, light: int) -> bool:
    """MuJoCo's OpenGL renderer has no other kinds."""
    return _kind(model, light) in ("spot", "directional")


class Lights:
    def __init__(self, model: mujoco.MjModel, world: World, materials: Materials, *, shadows: bool) -> None:
        self._model = model
        self._world = world
        self._shadows = shadows
        self._described = b""
        self._shining: list[int] = []
        self._poses = (np.zeros((world.worlds, model.nlight, 3)), np.ones((world.worlds, model.nlight, 3)))
        skies = np.flatnonzero(model.tex_type == int(mujoco.mjtTexture.mjTEXTURE_SKYBOX))
        skybox = materials.texture(skies[0]) if len(skies) else None
        world.set_light(sun=0, sky=[0, 0, 0], skybox=skybox, fixed_pipeline=True)

    def _lamp(self, light: int) -> dict[str, Any]:
        """Its pose comes later."""
        model = self._model
        lamp = {name: getattr(model, f"light_{name}")[light].clip(0) for name in ("diffuse", "specular", "ambient")}
        lamp["shadows"] = bool(self._shadows and model.light_castshadow[light])
        lamp["direction"] = _AHEAD
        if _kind(model, light) == "spot":
            lamp.update(position=[0, 0, 0], attenuation=model.light_attenuation[light])
            lamp.update(cutoff_degrees=model.light_cutoff[light], exponent=model.light_exponent[light])
        return lamp

    def sync(self, positions: Array | None, directions: Array | None) -> None:
        """The poses are shaped (worlds, nlight, 3). Those that are not given stay."""
        model = self._model
        head = model.vis.headlight
        colors = {"diffuse": head.diffuse, "specular": head.specular, "ambient": head.ambient}
        fields = [*(getattr(model, f"light_{name}") for name in _FIELDS), *colors.values(), np.array(head.active)]
        described = b"".join(field.tobytes() for field in fields)
        poses = (self._poses[0] if positions is None else positions, self._poses[1] if directions is None else directions)
        if described == self._described and all(map(np.array_equal, poses, self._poses)):
            return
        if described != self._described:
            active = [light for light in np.flatnonzero(model.light_active).tolist() if is_drawn(model, light)]
            self._shining = active[: _MAX_LIGHTS - bool(head.active)]
            lamps = [*map(self._lamp, self._shining), *([{"headlight": True, **colors}] if head.active else [])]
            self._world.set_light(lamps=lamps, ambient=0 if lamps else 0.3)
        self._described = described
        self._poses = (poses[0].copy(), poses[1].copy())
        if self._shining:
            headlight = np.broadcast_to(_AHEAD, (self._world.worlds, int(bool(head.active)), 3))
            self._world.move_lamps(*(np.concatenate([it[:, self._shining], headlight], axis=1) for it in poses))

"""Eyes for Gymnasium's MuJoCo environments."""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from .._looks import Output
from ._spaces import names, observation_space, one_or_all


def _free_camera(env: Any) -> Any:
    """The one that Gymnasium's own renderer would take."""
    import mujoco

    data = mujoco.MjData(env.model)
    mujoco.mj_kinematics(env.model, data)
    camera = mujoco.MjvCamera()
    camera.lookat = np.median(data.geom_xpos, axis=0)
    camera.distance = env.model.stat.extent
    renderer = getattr(env, "mujoco_renderer", None)
    for name, value in (getattr(renderer, "default_cam_config", None) or {}).items():
        setattr(camera, name, value)
    return camera


class MujocoEyes(gymnasium.ObservationWrapper, gymnasium.utils.RecordConstructorArgs):
    """Replaces the observations of a MuJoCo environment by what a camera sees, with no OpenGL.

    Args:
        outputs: With several, an observation is a dictionary. Sightings are in the eye's frame.
        camera: A name or an id; by default the one that the environment renders with.
        state: Keeps the environment's own observation, under "state".
        settings: Further arguments for `Mirror`, such as `shadows` or `backend`.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        outputs: Output | Iterable[Output] = "color",
        *,
        camera: str | int | None = None,
        width: int = 64,
        height: int = 64,
        sightings: int = 8,
        state: bool = False,
        **settings: Any,
    ) -> None:
        from ..mujoco import Mirror

        self._outputs = names(outputs)
        settings.update(width=width, height=height, sightings=sightings)
        gymnasium.utils.RecordConstructorArgs.__init__(self, outputs=self._outputs, camera=camera, state=state, **settings)
        gymnasium.ObservationWrapper.__init__(self, env)
        inner: Any = env.unwrapped
        if not (hasattr(inner, "model") and hasattr(inner, "data")):
            raise TypeError(f"`env` is {inner}, which has no MuJoCo `model` and `data`")
        if camera is None:
            camera = getattr(getattr(inner, "mujoco_renderer", None), "camera_id", None)
        self.mirror = Mirror(inner.model, cameras=[_free_camera(inner) if camera in (None, -1) else camera], **settings)
        parts = {name: observation_space([name], (height, width), sightings, 0) for name in self._outputs}
        if state:
            parts["state"] = env.observation_space
        self._keeps_state = state
        self.observation_space = one_or_all(parts) if len(parts) == 1 else spaces.Dict(parts)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self.mirror.reset()
        return super().reset(seed=seed, options=options)

    def observation(self, observation: Any) -> Any:
        inner: Any = self.env.unwrapped
        self.mirror.sync(inner.data, seconds=getattr(inner, "dt", None))
        looks = self.mirror.look(outputs=self._outputs, frame="eye")
        seen = {name: getattr(looks, name)[0, 0] for name in self._outputs}
        return one_or_all({**seen, "state": observation} if self._keeps_state else seen)

"""Eyes, attention, memory and imagination for every agent in a crowd.

`World` and `Eyes` add perception to a simulation of your own; `Imagination` plays controls out, and a `Planner` searches
them; `run`, `Simulation` and `sweep` run scenarios. `mindseye.mujoco` mirrors a MuJoCo model, and `mindseye.envs` has
environments for reinforcement learning.
"""

import os
import sys

from ._eyes import Camera, Eyes
from ._image import Image
from ._looks import FEATURES, TARGET_FEATURES, Looks
from ._outcomes import Outcomes, Rollouts, States
from ._planning import Candidate, Plan, Planner, Pool
from ._playouts import Imagination
from ._saliency import saliency, score
from ._simulation import Event, Memory, Mind, Simulation, demos, run
from ._sweep import sweep
from ._texture import Texture
from ._things import Cost, Thing
from ._world import World

# Mesa's layer for picking a display's GPU prints errors where there is no desktop. Adapters are picked here anyway.
if sys.platform == "linux" and not os.environ.keys() & {"XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"}:
    os.environ.setdefault("NODEVICE_SELECT", "1")

__all__ = [
    "FEATURES",
    "TARGET_FEATURES",
    "Camera",
    "Candidate",
    "Cost",
    "Event",
    "Eyes",
    "Image",
    "Imagination",
    "Looks",
    "Memory",
    "Mind",
    "Outcomes",
    "Plan",
    "Planner",
    "Pool",
    "Rollouts",
    "Simulation",
    "States",
    "Texture",
    "Thing",
    "World",
    "demos",
    "run",
    "saliency",
    "score",
    "sweep",
]

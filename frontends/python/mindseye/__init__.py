"""Eyes, attention, memory and imagination for every agent in a crowd.

`World` and `Eyes` add perception to a simulation of your own; `Imagination` plays controls out, and a `Planner` searches
them; `run`, `Simulation` and `sweep` run scenarios. `mindseye.mujoco` mirrors a MuJoCo model.
"""

from ._eyes import FEATURES, TARGET_FEATURES, Camera, Eyes, Looks, saliency
from ._image import Image
from ._outcomes import Outcomes, Rollouts, States
from ._planning import Candidate, Plan, Planner, Pool
from ._playouts import Imagination
from ._simulation import Event, Memory, Mind, Simulation, demos, run
from ._sweep import sweep
from ._texture import Texture
from ._things import Cost, Thing
from ._world import World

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
    "sweep",
]

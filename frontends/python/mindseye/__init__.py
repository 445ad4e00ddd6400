"""Eyes, attention, memory and imagination for every agent in a crowd.

`World` and `Eyes` add perception to a simulation of your own; `Imagination` plays action sequences out; `run`,
`Simulation` and `sweep` run scenarios. `mindseye.mujoco` mirrors a MuJoCo model.
"""

from ._eyes import FEATURES, TARGET_FEATURES, Camera, Eyes, Looks, saliency
from ._playouts import Imagination, Outcomes, Thing
from ._simulation import Event, Memory, Mind, Simulation, demos, run
from ._sweep import sweep
from ._world import World

__all__ = [
    "FEATURES",
    "TARGET_FEATURES",
    "Camera",
    "Event",
    "Eyes",
    "Imagination",
    "Looks",
    "Memory",
    "Mind",
    "Outcomes",
    "Simulation",
    "Thing",
    "World",
    "demos",
    "run",
    "saliency",
    "sweep",
]

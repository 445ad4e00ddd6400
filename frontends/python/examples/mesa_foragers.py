"""A Mesa model whose foragers walk to the berries that they notice, and overlook green ones. It needs `mesa`."""

from typing import NamedTuple

import mesa
import mindseye
import numpy as np

BERRIES = 40
FORAGERS = 8
SIDE = 20.0


class Sighting(NamedTuple):
    berry: int
    right: float
    ahead: float


class Forager(mesa.Agent):
    def __init__(self, model: "Meadow") -> None:
        super().__init__(model)
        self.place = model.rng.uniform(0, SIDE, 2)
        self.heading = model.rng.uniform(0, 2 * np.pi)
        self.sighting: Sighting | None = None

    def step(self) -> None:
        if self.sighting is None:
            self.heading += 0.6
            return
        berry, right, ahead = self.sighting
        self.heading -= np.arctan2(right, ahead)
        self.place += 0.4 * np.array([-np.sin(self.heading), np.cos(self.heading)])
        if np.hypot(right, ahead) < 1.5:
            self.model.berries[berry - 1, 2] = -1


class Meadow(mesa.Model):
    def __init__(self) -> None:
        super().__init__(rng=1)
        self.berries = np.column_stack([self.rng.uniform(0, SIDE, (BERRIES, 2)), np.full(BERRIES, 0.15)])
        self.is_ripe = np.arange(BERRIES) % 2 == 0
        self.world = mindseye.World(up="z", light={"sun": 0, "ambient": 1, "sky": [70, 120, 60]})
        colors = np.where(self.is_ripe[:, None], [210, 30, 40], [72, 124, 60])
        self.world.add("sphere", radius=0.15, position=self.berries, color=colors)
        self.world.add("plane", color=[70, 120, 60], scenery=True, fixed=True)
        self.eyes = mindseye.Eyes(self.world, sightings=1)
        Forager.create_agents(self, FORAGERS)

    def step(self) -> None:
        positions = np.pad(self.agents.get("place"), [(0, 0), (0, 1)], constant_values=0.6)
        half = np.array(self.agents.get("heading")) / 2
        self.world.set_poses(self.berries)
        rotations = np.column_stack([0 * half, 0 * half, np.sin(half), np.cos(half)])
        looks = self.eyes.look(positions, rotations, frame="eye")
        best = zip(self.agents, looks.sighting_ids[0, :, 0], looks.sightings[0, :, 0], strict=True)
        for forager, berry, seen in best:
            forager.sighting = Sighting(berry, seen[0], seen[1]) if berry else None
        self.agents.shuffle_do("step")


def main() -> str:
    meadow = Meadow()
    for _ in range(150):
        meadow.step()
    is_eaten = meadow.berries[:, 2] < 0
    return f"ate {is_eaten[meadow.is_ripe].sum()} ripe berries and {is_eaten[~meadow.is_ripe].sum()} green ones"


if __name__ == "__main__":
    print(main())

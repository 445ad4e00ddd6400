"""A robot crosses a stream of people 40 times, and the episodes are drawn. It needs matplotlib.

The people do not give way, and they drift off their course. The robot takes them to keep their velocities, and plans again
at every step. All episodes are one batch.
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from mindseye import Cost, Imagination, Planner, Thing
from numpy.typing import NDArray

EPISODES = 40
PEOPLE = 20
STEP = 0.2
GOAL = np.array([0.0, 8.0, 0.0])
ROBOT_RADIUS = 0.3
PERSON_RADIUS = 0.25
Array = NDArray[np.float64]


def simulate(seed: int) -> Array:
    """Everyone's positions for 20 s, shaped (steps, episodes, things, 3). The robot is the first thing."""
    gait = {"drive": "unicycle", "speed": 1.2, "turn_degrees": 90, "acceleration": 2}
    robot = Thing("actor", "cylinder", radius=ROBOT_RADIUS, half_height=0.4, settings=gait)
    person = Thing("constant_velocity", "capsule", radius=PERSON_RADIUS, half_height=0.6, avoided=True)
    image = Imagination(up="z").compile(
        [robot, *[person] * PEOPLE],
        running=[Cost.distance(GOAL), Cost.clearance("avoided", falloff=0.15, weight=15), Cost.smoothness(0.05)],
        step_seconds=STEP,
        gravity=0,
    )
    planner = Planner(image, actions=16, playouts=512, seed=seed)

    random = np.random.default_rng(seed)
    positions = np.zeros((EPISODES, 1 + PEOPLE, 3))
    velocities = np.zeros_like(positions)
    headings = np.zeros(positions.shape[:2])
    positions[:, 1:, :2] = random.uniform([-10, 1.5], [10, 6.5], (EPISODES, PEOPLE, 2))
    velocities[:, 1:, 0] = random.choice([-1, 1], (EPISODES, PEOPLE)) * random.uniform(0.8, 1.5, (EPISODES, PEOPLE))
    history = [positions]
    for _ in range(round(20 / STEP)):
        image.update(positions=positions, velocities=velocities, headings=headings)
        first_actions = planner.plan().controls[:, None, :1]
        # A real robot would be sent these controls. Here a playout of one step stands in for the world.
        world = image.play(first_actions).final[:, 0]
        positions, velocities, headings = world.positions, world.velocities, world.headings
        positions[:, 1:, 0] = (positions[:, 1:, 0] + 10) % 20 - 10
        velocities[:, 1:, 1] += random.normal(0, 0.02, (EPISODES, PEOPLE)) - 0.1 * velocities[:, 1:, 1]
        history.append(positions)
    return np.array(history)


def least_gaps(history: Array) -> Array:
    """By step and episode: the least gap between the robot and a person on the straight way to the next step."""
    offsets = history[:, :, 1:] - history[:, :, :1]
    ways = np.diff(offsets, axis=0)
    ways[np.abs(ways[..., 0]) > 10] = 0  # Someone has left at one side, and come in at the other.
    shares = -(offsets[:-1] * ways).sum(-1) / np.maximum((ways**2).sum(-1), 1e-9)
    nearest = offsets[:-1] + ways * shares.clip(0, 1)[..., None]
    return np.linalg.norm(nearest, axis=-1).min(-1) - ROBOT_RADIUS - PERSON_RADIUS


def draw(history: Array, gaps: Array, succeeded: NDArray[np.bool_], path: Path) -> None:
    """Each episode's path, with everyone at the moment of the narrowest gap."""
    figure = Figure(figsize=(12, 7.4), layout="constrained")
    figure.suptitle(f"{succeeded.sum()} of {EPISODES} crossings without a touch, each shown at its narrowest gap")
    for episode, axes in enumerate(figure.subplots(4, 10).flat):
        robot, *people = history[gaps[:, episode].argmin(), episode, :, :2]
        color = "tab:blue" if succeeded[episode] else "tab:red"
        axes.plot(*history[:, episode, 0, :2].T, color=color, linewidth=1)
        axes.plot(*GOAL[:2], "*", color="tab:orange")
        axes.add_patch(Circle(robot, ROBOT_RADIUS, color=color))
        for person in people:
            axes.add_patch(Circle(person, PERSON_RADIUS, color="0.6"))
        axes.set(xlim=(-3.2, 3.2), ylim=(-0.8, 8.8), aspect="equal", xticks=[], yticks=[])
        axes.set_xlabel(f"{100 * gaps[:, episode].min():.0f} cm", fontsize=8, labelpad=1)
    figure.savefig(path, dpi=80)


def main(seed: int = 1) -> int:
    history = simulate(seed)
    gaps = least_gaps(history)
    arrived = (np.linalg.norm(history[:, :, 0] - GOAL, axis=-1) < 0.5).any(0)
    succeeded = arrived & (gaps.min(0) > 0)
    draw(history, gaps, succeeded, Path("crossing_robot.png"))
    return int(succeeded.sum())


if __name__ == "__main__":
    print(f"{main()} of {EPISODES} crossed without a touch; see crossing_robot.png")

#!/usr/bin/env python3
"""Times the vector environment, the columns of many worlds, and the MuJoCo wrapper beside Gymnasium's own pictures.

It needs mindseye[envs] and gymnasium[mujoco]; without a display, set MUJOCO_GL=egl.
"""

import statistics
import time
import warnings
from collections.abc import Callable

import gymnasium
import mindseye
import numpy as np
from mindseye.envs import MujocoEyes, vector_env


def seconds(work: Callable[[], object], calls: int) -> float:
    """The median of five turns, per call."""

    def turn() -> float:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        return (time.perf_counter() - start) / calls

    return statistics.median(turn() for _ in range(5))


def foraging(foxes: int) -> None:
    env = vector_env("forage", 64, parameters={"foxes": foxes}, backend="cpu")
    env.reset(seed=1)
    alive = []
    step = seconds(lambda: alive.append(env.step(env.action_space.sample())[4]["alive"].sum()), 302)
    print(f"forage, 64 copies with {foxes} foxes: {np.mean(alive) / step:,.0f} agent-steps/s")


def columns() -> None:
    random = np.random.default_rng(1)
    world = mindseye.World(4096)
    world.add("sphere", radius=0.3, position=np.zeros((32, 3)))
    eyes = mindseye.Eyes(world, mindseye.Camera(16, 16), backend="cpu")
    positions = random.uniform(-9, 9, (4096, 32, 3)).astype(np.float32)
    rotations = np.tile(np.array([0, 0, 0, 1], np.float32), (4096, 32, 1))
    colors = random.integers(0, 256, (4096, 32, 3), np.uint8)

    def report(name: str, change: Callable[[], object]) -> None:
        look = seconds(lambda: (change(), eyes.look([[0, 0, 0]], [[0, 0, 0, 1]], outputs="color")), 5)
        print(f"{name} of 4,096 worlds of 32: {1e3 * seconds(change, 5):.1f} ms, and {1e3 * look:.1f} ms with a look")

    report("poses", lambda: world.set_poses(positions, rotations))
    report("colours", lambda: world.set_colors(colors))


def pixels(name: str) -> None:
    ours = MujocoEyes(gymnasium.make(name), backend="cpu", shadows=True, threads=1)
    theirs = gymnasium.wrappers.AddRenderObservation(gymnasium.make(name, render_mode="rgb_array", width=64, height=64))

    def rate(env: gymnasium.Env) -> float:
        env.reset(seed=1)
        return 1 / seconds(lambda: any(env.step(env.action_space.sample())[2:4]) and env.reset(), 40)

    rates = [rate(env) for env in (ours, theirs, gymnasium.make(name))]
    print(f"{name}: {rates[0]:,.0f} steps/s; {rates[1]:,.0f} with rgb_array; {rates[2]:,.0f} without pictures")
    theirs.close()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    foraging(0)
    foraging(1)
    columns()
    for name in ("Hopper-v5", "Ant-v5", "Humanoid-v5"):
        pixels(name)

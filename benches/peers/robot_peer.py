"""The work of `mindseye bench robot` as one compiled JAX function. Usage: robot_peer.py STARTS PLAYOUTS

A round robot, driven by speed and rate of turn, crosses a stream of people who keep their velocities.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

PEOPLE = 20
ACTIONS = 12
STEPS_PER_ACTION = 4
STEP_SECONDS = 0.1
SPEED = 1.2
TURN_DEGREES = 90.0
ROBOT_RADIUS = 0.3
PERSON_RADIUS = 0.25
GOAL_Z = -8.0
FALLOFF = 0.25
#: For a step.
CLEARANCE_WEIGHT = 3.0
TOUCH_WEIGHT = 100.0


class Work(NamedTuple):
    """Each has a first axis of starts. The playouts come last, which is the fastest order for JAX."""

    positions: NDArray[np.float32]
    """(starts, 2, people): x and z"""
    velocities: NDArray[np.float32]
    controls: NDArray[np.float32]
    """(starts, actions, 2, playouts)"""


class Robot(NamedTuple):
    x: jax.Array
    z: jax.Array
    heading: jax.Array
    cost: jax.Array


def draw_work(starts: int, playouts: int) -> Work:
    random = np.random.default_rng(1)
    positions = random.uniform([-10.0, -6.5], [10.0, -1.5], (starts, PEOPLE, 2)).swapaxes(1, 2).copy()
    velocities = np.zeros_like(positions)
    velocities[:, 0] = random.uniform(0.8, 1.5, (starts, PEOPLE)) * random.choice([-1, 1], (starts, PEOPLE))
    controls = random.uniform(-1, 1, (starts, ACTIONS, 2, playouts))
    return Work(positions.astype(np.float32), velocities.astype(np.float32), controls.astype(np.float32))


@jax.jit
@jax.vmap
def costs(work: Work) -> jax.Array:
    def advance(robot: Robot, moment: tuple[jax.Array, jax.Array]) -> tuple[Robot, None]:
        (throttle, steering), (people_x, people_z) = moment
        heading = robot.heading + steering * np.radians(TURN_DEGREES * STEP_SECONDS)
        stride = throttle * (SPEED * STEP_SECONDS)
        x = robot.x - stride * jnp.sin(heading)
        z = robot.z - stride * jnp.cos(heading)
        squares = jnp.square(people_x[:, None] - x) + jnp.square(people_z[:, None] - z)
        gap = jnp.sqrt(squares.min(axis=0)) - (ROBOT_RADIUS + PERSON_RADIUS)
        to_go = jnp.sqrt(jnp.square(x) + jnp.square(z - GOAL_Z))
        cost = to_go + CLEARANCE_WEIGHT * jnp.exp(-gap / FALLOFF) + TOUCH_WEIGHT * (gap < 0)
        return Robot(x, z, heading, robot.cost + cost), None

    seconds = STEP_SECONDS * jnp.arange(1, ACTIONS * STEPS_PER_ACTION + 1)
    paths = work.positions + seconds[:, None, None] * work.velocities
    at_rest = Robot(*jnp.zeros((4, work.controls.shape[-1])))
    end, _ = jax.lax.scan(advance, at_rest, (jnp.repeat(work.controls, STEPS_PER_ACTION, axis=0), paths))
    return end.cost


def seconds_a_call(call: Callable[[], object]) -> float:
    """The median over a second, after a first call that may compile."""
    call()
    times = []
    end = time.perf_counter() + 1
    while (start := time.perf_counter()) < end:
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


if __name__ == "__main__":
    starts, playouts = map(int, sys.argv[1:])
    work = draw_work(starts, playouts)
    print(json.dumps({"playouts_per_s": starts * playouts / seconds_a_call(lambda: np.asarray(costs(work)))}))

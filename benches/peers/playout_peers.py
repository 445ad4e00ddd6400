#!/usr/bin/env python3
"""Times other tools on the playout workload and prints simulated seconds per second as JSON lines.

Usage: playout_peers.py [mujoco] [pybullet]      (default: both)
Needs: pip install numpy mujoco pybullet

The workload: a ground, 4 box obstacles, one ball under gravity (the cat) and 10 weightless balls
(the birds), for 15 s at 30 steps a second. The peers run physics alone, with no flocking or sight.
"""

import json
import math
import os
import sys
import time

import numpy as np

STEP = 1 / 30
STEPS = 450
BIRDS = 10
OBSTACLES = [(x, z) for x in (-25, 25) for z in (-25, 25)]
BIRD_ANGLES = [0.6 * n for n in range(BIRDS)]


def mujoco_rollout() -> dict:
    import mujoco
    from mujoco import rollout

    slides = "".join(f'<joint type="slide" axis="{axis}"/>' for axis in ("1 0 0", "0 1 0", "0 0 1"))
    bodies = [f'<geom type="box" size="8 8 10" pos="{x} {y} 10"/>' for x, y in OBSTACLES]
    bodies.append(f'<body pos="0 0 1">{slides}<geom size="1"/></body>')
    bodies += [f'<body pos="{15 * math.cos(a)} {15 * math.sin(a)} 5" gravcomp="1">{slides}<geom size="0.5"/></body>'
               for a in BIRD_ANGLES]
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="{STEP}"/><worldbody><geom type="plane" size="100 100 1"/>'
        f'{"".join(bodies)}</worldbody></mujoco>')
    threads = os.cpu_count() or 1
    playouts = 256
    data = [mujoco.MjData(model) for _ in range(threads)]
    states = np.zeros((playouts, mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS)))
    velocities = np.random.default_rng(1).uniform(-6, 6, (playouts, BIRDS + 1, 3)) * [1, 1, 0]
    states[:, 1 + model.nq:1 + model.nq + model.nv] = velocities.reshape(playouts, -1)
    times = []
    for _ in range(3):
        start = time.perf_counter()
        rollout.rollout(model, data, states, nstep=STEPS)
        times.append(time.perf_counter() - start)
    return {"threads": threads, "simulated_s_per_s": playouts * STEPS * STEP / min(times)}


def pybullet() -> dict:
    """PyBullet has no gravity per body, so here the cat is weightless too, which flatters it a little."""
    import pybullet as pb

    pb.connect(pb.DIRECT)
    pb.setTimeStep(STEP)
    pb.createMultiBody(0, pb.createCollisionShape(pb.GEOM_PLANE), useMaximalCoordinates=True)
    box = pb.createCollisionShape(pb.GEOM_BOX, halfExtents=[8, 8, 10])
    for x, y in OBSTACLES:
        pb.createMultiBody(0, box, basePosition=[x, y, 10], useMaximalCoordinates=True)
    starts = [(1, [0, 0, 1])] + [(0.5, [15 * math.cos(a), 15 * math.sin(a), 5]) for a in BIRD_ANGLES]
    balls = [pb.createMultiBody(1, pb.createCollisionShape(pb.GEOM_SPHERE, radius=radius), basePosition=at,
                                useMaximalCoordinates=True) for radius, at in starts]
    pb.setPhysicsEngineParameter(fixedTimeStep=STEP * STEPS, numSubSteps=STEPS)  # one call runs a whole playout
    rng = np.random.default_rng(1)
    playouts = 64
    start = time.perf_counter()
    for _ in range(playouts):
        for ball, (_, at) in zip(balls, starts):
            pb.resetBasePositionAndOrientation(ball, at, [0, 0, 0, 1])
            pb.resetBaseVelocity(ball, [*rng.uniform(-6, 6, 2), 0])
        pb.stepSimulation()
    return {"threads": 1, "simulated_s_per_s": playouts * STEPS * STEP / (time.perf_counter() - start)}


PEERS = {"mujoco": mujoco_rollout, "pybullet": pybullet}

if __name__ == "__main__":
    for name in sys.argv[1:] or PEERS:
        print(json.dumps({"peer": name, **PEERS[name]()}), flush=True)

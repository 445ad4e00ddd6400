"""Teaches foragers to eat berries and to leave toadstools, from their sightings alone, by the cross-entropy method.

Usage: train_forager.py [CURVE.png]    (needs mindseye[envs] and matplotlib)
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from mindseye.envs import vector_env
from numpy.typing import NDArray

Array = NDArray[Any]

COPIES = 64
ELITE = 10
GENERATIONS = 20

env = vector_env("forage", COPIES)
KINDS = [env.features.index(kind) for kind in ("berry", "toadstool", "forager")]


def inputs(sightings: Array) -> Array:
    """For each kind, how near its things are and on which side; and a constant."""
    right, distance = (sightings[..., env.features.index(name)] for name in ("x", "distance"))
    nearness = 4 / (1 + distance) ** 2
    cues = np.stack([nearness, nearness * 4 * right / (distance + 1e-6)], axis=-1)
    by_kind = np.einsum("...sk,...sc->...kc", sightings[..., KINDS], cues).reshape(*distance.shape[:2], -1)
    return np.concatenate([by_kind, np.ones_like(by_kind[..., :1])], axis=-1)


def act(weights: Array, sightings: Array) -> Array:
    """The foragers of each copy share that copy's weights."""
    return np.tanh(inputs(sightings) @ weights)


def episode(policy: Callable[[Array], Array], seeds: list[int]) -> Array:
    """Each copy's reward per forager."""
    sightings: Any = env.reset(seed=seeds)[0]
    total = np.zeros(COPIES)
    is_over = False
    while not is_over:
        sightings, rewards, _, truncated, _ = env.step(policy(sightings))
        total += rewards
        is_over = bool(truncated.all())
    return total / sightings.shape[1]


random = np.random.default_rng(1)
mean = np.zeros((2 * len(KINDS) + 1, 2))
spread = np.ones_like(mean)
curve = []
for generation in range(GENERATIONS):
    candidates = random.normal(mean, spread, (COPIES, *mean.shape))
    # All start alike, so that luck does not choose among them.
    scores = episode(partial(act, candidates), [generation] * COPIES)
    elite = candidates[np.argsort(scores)[-ELITE:]]
    mean, spread = elite.mean(axis=0), elite.std(axis=0) + 0.1
    curve.append(scores.mean())

unseen = list(range(1000, 1000 + COPIES))
trained = episode(partial(act, mean), unseen).mean()
chance = episode(lambda sightings: random.uniform(-1, 1, (*sightings.shape[:2], 2)), unseen).mean()
print(f"reward per forager and episode: {trained:.1f} trained, {chance:.1f} at random")

plt.figure(figsize=(6, 3.2), layout="constrained")
plt.plot(np.arange(1, GENERATIONS + 1), curve, marker=".", label="candidates, while training")
plt.axhline(trained, color="tab:green", label="trained, on new seeds")
plt.axhline(chance, color="grey", linestyle="--", label="random actions")
plt.gca().set(xlabel="generation", ylabel="reward per forager and episode", xticks=range(0, GENERATIONS + 1, 5))
plt.ylim(top=1.15 * max(trained, *curve))
plt.legend(loc="center right")
plt.savefig(sys.argv[1] if len(sys.argv) > 1 else "train_forager.png")

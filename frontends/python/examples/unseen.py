"""A robot gets past a guard without being seen, although it knows only roughly where the guard stands. It needs matplotlib.

Three plans are made: one that ignores the guard, one that trusts the estimate, and one that is judged by the worst tenth of
the places where the guard may be. Each is then tried against 500 true places.
"""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle, Wedge
from mindseye import Cost, Image, Imagination, Planner, Thing
from numpy.typing import NDArray

START = np.array([-7.0, 0.0, 0.0])
GOAL = np.array([7.0, 0.0, 0.0])
GUARD = np.array([0.0, -5.0, 0.0])
CRATE = np.array([0.0, -1.5, 0.0])
DOUBT = 0.7
SIGHT = 7.0
FIELD_OF_VIEW = 70.0


def yard(running: list[Cost], terminal: list[Cost]) -> Image:
    things = [
        Thing("actor", "sphere", radius=0.3, position=START, settings={"drive": "holonomic", "speed": 2.5}),
        Thing("constant_velocity", "sphere", radius=0.3, position=GUARD, labels="guard", uncertainty=DOUBT),
        Thing("fixed", "box", half_extents=[0.8, 0.4, 1], position=CRATE),
    ]
    return Imagination(up="z").compile(things, running=running, terminal=terminal, steps_per_action=8, gravity=0)


def seen(weight: float) -> Cost:
    return Cost.seen("guard", within=SIGHT, field_of_view=FIELD_OF_VIEW, weight=weight)


def plan(fear: float, samples: int) -> NDArray[np.float32]:
    image = yard([seen(fear), Cost.effort()], [Cost.distance(GOAL, weight=3)])
    planner = Planner(
        image, actions=10, method="cross_entropy", playouts=16_384, rounds=32, samples=samples, risk="worst_tenth"
    )
    return planner.plan().controls


def main() -> list[float]:
    plans = {"ignores the guard": plan(0, 1), "trusts the estimate": plan(100, 1), "worst tenth": plan(100, 64)}
    truths = np.tile([START, GUARD, CRATE], (500, 1, 1))
    truths[:, 1, :2] += np.random.default_rng(1).normal(0, DOUBT, (500, 2))
    trial = yard([seen(1)], [])
    trial.update(positions=truths)
    rollouts = trial.play(np.concatenate(list(plans.values())), trajectories=True)
    shares = (rollouts.cost > 0).mean(axis=0)

    figure = Figure(figsize=(8, 5.2), layout="constrained")
    axes = figure.subplots()
    post = (GUARD[0], GUARD[1])
    axes.add_patch(Wedge(post, SIGHT, 90 - FIELD_OF_VIEW / 2, 90 + FIELD_OF_VIEW / 2, color="gold", alpha=0.25))
    axes.add_patch(Circle(post, 2 * DOUBT, fill=False, linestyle=":"))
    axes.add_patch(Rectangle(CRATE[:2] - [0.8, 0.4], 1.6, 0.8, color="0.4"))
    axes.annotate("the guard is\nabout here", post, ha="center", va="top", fontsize=9)
    assert rollouts.trajectories is not None
    for name, share, path in zip(plans, shares, rollouts.trajectories[0, :, :, 0], strict=True):
        axes.plot(*path[:, :2].T, ".-", label=f"{name}: seen in {share:.0%}")
    axes.set(aspect="equal", xlabel="metres")
    figure.legend(loc="outside lower center", ncols=3, fontsize=9, frameon=False)
    figure.savefig("unseen.png", dpi=80)
    return shares.tolist()


if __name__ == "__main__":
    print("seen in", ", ".join(f"{share:.0%}" for share in main()), "of the trials; see unseen.png")

"""Times the Python package beside robot_peer.py, on the same arrays, once their costs are seen to agree."""

import statistics

import numpy as np
import robot_peer as peer
from mindseye import Cost, Image, Imagination, Thing

SIZES = [(1, 1), (1, 64), (1, 4096), (64, 256)]
TURNS = 5


def compile_image() -> Image:
    gait = {"drive": "unicycle", "speed": peer.SPEED, "turn_degrees": peer.TURN_DEGREES}
    robot = Thing("actor", "sphere", radius=peer.ROBOT_RADIUS, settings=gait)
    person = Thing("constant_velocity", "sphere", radius=peer.PERSON_RADIUS, labels="person")
    steps_a_second = 1 / peer.STEP_SECONDS
    running = [
        Cost.distance([0, 0, peer.GOAL_Z], steps_a_second),
        Cost.clearance("person", peer.FALLOFF, peer.CLEARANCE_WEIGHT * steps_a_second),
        Cost.touch("person", peer.TOUCH_WEIGHT * steps_a_second),
    ]
    return Imagination(backend="cpu").compile(
        [robot, *[person] * peer.PEOPLE],
        running=running,
        step_seconds=peer.STEP_SECONDS,
        steps_per_action=peer.STEPS_PER_ACTION,
        gravity=0,
    )


def report(starts: int, playouts: int) -> str:
    work = peer.draw_work(starts, playouts)
    positions, velocities = np.zeros((2, starts, 1 + peer.PEOPLE, 3), np.float32)
    positions[:, 1:, ::2] = work.positions.swapaxes(1, 2)
    velocities[:, 1:, ::2] = work.velocities.swapaxes(1, 2)
    controls = np.ascontiguousarray(np.moveaxis(work.controls, -1, 1))
    image = compile_image()

    def ours() -> np.ndarray:
        image.update(positions=positions, velocities=velocities)
        return image.play(controls).cost

    def theirs() -> np.ndarray:
        return np.asarray(peer.costs(work))

    # Rounding can decide a touch.
    assert np.isclose(ours(), theirs(), rtol=1e-3).mean() > 0.995, "the costs differ"
    turns = [(peer.seconds_a_call(ours), peer.seconds_a_call(theirs)) for _ in range(TURNS)]
    our_time, their_time = (1e6 * statistics.median(side) for side in zip(*turns))
    ratios = sorted(their / our for our, their in turns)
    spread = f"{ratios[0]:.3g} to {ratios[-1]:.3g}"
    return f"| {starts} × {playouts:,} | {our_time:,.0f} | {their_time:,.0f} | {ratios[TURNS // 2]:.3g}× | {spread} |"


if __name__ == "__main__":
    print("| starts × playouts | µs a call | JAX, µs | ratio | range |\n|---|---|---|---|---|")
    for size in SIZES:
        print(report(*size), flush=True)

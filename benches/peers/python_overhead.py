"""Times the Python package beside the Rust benchmark, and watches its memory. Usage: python_overhead.py PATH_TO_MINDSEYE"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import mindseye
import numpy as np
import psutil

ROUNDS = 7


def rate(work: Callable[[], object], views: int) -> float:
    times = []
    end = time.perf_counter() + 1
    while (start := time.perf_counter()) < end:
        work()
        times.append(time.perf_counter() - start)
    return views / statistics.median(times)


def speed(binary: str, workload: str, outputs: Any, reuses: bool) -> None:
    frame = json.loads(subprocess.check_output([binary, "bench", "--print-frame"]))
    world = mindseye.World()
    for entity in frame["entities"]:
        world.add(**entity)
    poses = [np.array([entity[key] for entity in frame["entities"]]) for key in ("position", "rotation")]
    places, turns, owners = (np.array([eye[key] for eye in frame["eyes"]]) for key in ("position", "rotation", "owner"))
    eyes = mindseye.Eyes(world, backend="cpu")
    out = mindseye.Looks() if reuses else None

    def look() -> None:
        world.set_poses(*poses)
        eyes.look(places, turns, owners=owners, outputs=outputs, out=out)

    command = [binary, "bench", workload, "--backend", "cpu", "--seconds", "1", "--json"]
    rust = (
        json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["per_second"] for _ in range(ROUNDS)
    )
    shares = [rate(look, len(places)) / theirs for theirs in rust]
    print(
        f"{workload}{', with out=' * reuses}: {statistics.median(shares):.0%} ({min(shares):.0%} to {max(shares):.0%})"
    )


def small_world() -> Callable[[], object]:
    world = mindseye.World()
    world.add("sphere", radius=1, position=[0, 0, -5], color=[220, 30, 30])
    eyes = mindseye.Eyes(world, mindseye.Camera(16, 16), backend="cpu")

    def look() -> mindseye.Looks:
        world.set_poses([[0, 0, -5]])
        return eyes.look([[0, 0, 0]], [[0, 0, 0, 1]], outputs=["sightings", "depth"])

    return look


def memory(what: str, work: Callable[[], object], count: int) -> None:
    sizes = []
    for _ in range(5):
        for _ in range(count // 5):
            work()
        sizes.append(f"{psutil.Process().memory_info().rss / 1e6:.1f}")
    print(f"MB after each fifth of {count:,} {what}: {', '.join(sizes)}")


if __name__ == "__main__":
    memory("small frames", small_world(), 100_000)
    memory("re-creations", lambda: (small_world()(), mindseye.run("cat-and-birds", ticks=20, backend="cpu")), 200)
    speed(sys.argv[1], "perception", "sightings", reuses=False)
    speed(sys.argv[1], "vision", ["color", "depth", "id"], reuses=True)
    speed(sys.argv[1], "vision", ["color", "depth", "id"], reuses=False)

#!/usr/bin/env python3
"""Times Mindseye beside its peers, and beside itself, and prints the ratios as a Markdown table.

The two sides of each row take turns, so that a machine whose speed drifts treats them alike.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

HERE = Path(__file__).resolve().parent
Timing = Callable[[], float]


class Row(NamedTuple):
    workload: str
    ours: Timing
    against: str
    theirs: Timing
    target: float


def output_of(*command: str | Path, **environment: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def result_of(*command: str | Path, **environment: str) -> Any:
    # Some peers print their own start-up lines first.
    return json.loads(output_of(*command, **environment).splitlines()[-1])


def write_mesh_plaza(plaza: Path, path: Path) -> None:
    """The plaza with a turned figure of 2,000 triangles in place of each capsule."""
    up, around = np.meshgrid(np.linspace(-1, 1, 41), np.arange(25) * 2 * np.pi / 25, indexing="ij")
    girth = np.sqrt(1 - up**8) * (0.18 + 0.06 * np.cos(8 * up))
    points = np.stack([girth * np.cos(around), 0.85 * up, girth * np.sin(around)], -1).reshape(-1, 3)
    corner = np.arange(1, len(points) + 1).reshape(up.shape)
    beside = np.roll(corner, -1, axis=1)
    faces = np.stack([corner[:-1], corner[1:], beside[:-1], beside[:-1], corner[1:], beside[1:]], -1).reshape(-1, 3)
    with path.with_suffix(".obj").open("w") as figure:
        np.savetxt(figure, points, "v %.5f %.5f %.5f")
        np.savetxt(figure, faces, "f %d %d %d")
    frame = json.loads(plaza.read_text())
    for entity in frame["entities"]:
        if entity["shape"] == "capsule":
            del entity["radius"], entity["half_height"]
            entity.update(shape="mesh", file=str(path.with_suffix(".obj")))
    path.write_text(json.dumps(frame))


def rows(mindseye: str, backend: str, plaza: Path, meshes: Path) -> list[Row]:
    def ours(
        workload: str, *flags: str | Path, backend: str = backend, key: str = "per_second", **environment: str
    ) -> Timing:
        command: list[str | Path] = [mindseye, "bench", workload, "--json", "--backend", backend, *flags]
        return lambda: result_of(*command, **environment)[key]

    def peer(name: str) -> Timing:
        return lambda: result_of(sys.executable, HERE / "vision_peers.py", plaza, name)["views_per_s"]

    def embree(frame: Path, **environment: str) -> Timing:
        return lambda: result_of(sys.executable, HERE / "embree_packets.py", frame, **environment)["views_per_s"]

    def rollout() -> float:
        return result_of(sys.executable, HERE / "playout_peers.py", "mujoco")["simulated_s_per_s"]

    def beside_jax(starts: int, playouts: int) -> Row:
        def jax() -> float:
            return result_of(sys.executable, HERE / "robot_peer.py", str(starts), str(playouts))["playouts_per_s"]

        robot = ours("robot", "--starts", str(starts), "--playouts", str(playouts))
        return Row(f"`robot`, {starts} × {playouts:,}", robot, "JAX", jax, 2)

    def on_avx2(name: str, workload: str, frame: Path, target: float) -> Row:
        narrow = ours(workload, "--frame", frame, "--simd", "avx2")
        return Row(f"{name}, AVX2", narrow, "Embree, AVX2", embree(frame, MARCH="x86-64-v3"), target)

    on_plaza = ("--frame", plaza)
    one = ("--threads", "1")
    two = ("--threads", "2")

    def beside_warp(where: str, target: float, *flags: str, **environment: str) -> list[Row]:
        """Both sides read their images back, and then both leave them on the device."""
        read_back = ours("vision", *on_plaza, *flags, backend="gpu", **environment)
        left = ours("vision", *on_plaza, *flags, "--on-device", backend="gpu", **environment)
        return [
            Row(f"`vision`{where}, read back", read_back, "MuJoCo Warp", peer("mujoco-warp"), target),
            Row(f"`vision`{where}, left on the device", left, "MuJoCo Warp", peer("mujoco-warp-on-device"), target),
        ]

    if backend == "gpu":
        return [
            *beside_warp("", 3),
            Row("`perception`", ours("perception", *on_plaza), "MuJoCo Warp", peer("mujoco-warp-on-device"), 3),
            Row("`crowd`, 100,000", ours("crowd", "--agents", "100000"), "10 looks a second", lambda: 1e6, 1),
            Row("`sketch`", ours("sketch"), "MuJoCo's rollout", rollout, 20),
        ]
    on_meshes: tuple[str, str, Path] = ("vision", "--frame", meshes)
    crowd = ("crowd", "--agents", "10000")
    large = ("crowd", "--agents", "100000")
    rest = ours(*crowd, *one, key="microseconds_outside_perception_each")
    table = [
        Row("`vision`", ours("vision", *on_plaza), "Embree", embree(plaza), 5),
        Row("`vision`, one thread", ours("vision", *on_plaza, *one), "MuJoCo Warp", peer("mujoco-warp"), 15),
        Row("`vision`, meshes", ours(*on_meshes), "Embree", embree(meshes), 1.5),
        Row("`saliency`, one thread", ours("saliency", *on_plaza, *one), "OpenCV", peer("opencv"), 7),
        Row("`perception`", ours("perception", *on_plaza), "Embree", embree(plaza), 3),
        on_avx2("`vision`", "vision", plaza, 5),
        on_avx2("`vision`, meshes", "vision", meshes, 1.5),
        on_avx2("`perception`", "perception", plaza, 3),
        Row("`perception`, 32×32 on 32 cells", ours("perception", "--cells", "32"), "on 64", ours("perception"), 2.5),
        Row("`physics`", ours("physics"), "MuJoCo's rollout", rollout, 2),
        Row("`sketch`", ours("sketch"), "MuJoCo's rollout", rollout, 20),
        beside_jax(1, 4096),
        beside_jax(64, 256),
        Row("`crowd` of 10,000 less perception, one thread", lambda: 1e6 / rest(), "20 µs each", lambda: 5e4, 1),
        Row("`crowd` of 100,000", ours(*large), "10,000", ours(*crowd), 1 / 1.25),
        Row("`crowd` of 10,000, two threads", ours(*crowd, *two), "one", ours(*crowd, *one), 1.8),
        Row("`vision`, meshes, two threads", ours(*on_meshes, *two), "one", ours(*on_meshes, *one), 1.8),
        Row("`perception`, two threads", ours("perception", *two), "one", ours("perception", *one), 1.8),
    ]
    if "llvmpipe" in output_of(mindseye, "devices"):
        table += beside_warp(" on llvmpipe, one thread", 0.5, *one, "--adapter", "llvmpipe", LP_NUM_THREADS="1")
    return table


def report(row: Row, turns: int) -> str:
    pairs = [(row.ours(), row.theirs()) for _ in range(turns)]
    ours, theirs = (f"{statistics.median(side):,.0f}" for side in zip(*pairs))
    ratios = [a / b for a, b in pairs]
    ratio = statistics.median(ratios)
    spread = f"{min(ratios):.3g} to {max(ratios):.3g}"
    verdict = "" if ratio >= row.target else ", missed"
    return (
        f"| {row.workload} | {ours} | {row.against} | {theirs} | {ratio:.3g}× | {spread} | {row.target:g}×{verdict} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mindseye", help="the binary")
    parser.add_argument("--backend", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--frame", type=Path, help="a plaza of your own")
    parser.add_argument("--mesh-frame", type=Path, help="a plaza with meshes of your own")
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--only", default="", help="only the rows whose workload has this text")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        plaza = Path(folder, "plaza.json")
        meshes = Path(folder, "meshes.json")
        plaza.write_text(output_of(given.mindseye, "bench", "--print-frame"))
        write_mesh_plaza(plaza, meshes)
        print("| workload | a second | against | a second | ratio | range | target |\n|---|---|---|---|---|---|---|")
        for row in rows(given.mindseye, given.backend, given.frame or plaza, given.mesh_frame or meshes):
            if given.only in row.workload:
                print(report(row, given.turns), flush=True)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures how time and memory grow with the work, and how memory goes over a long run, for docs/limits.md."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import psutil

Command = list[str | Path]

KINDS = """seconds = 1
kinds.sign = { shape = 'sphere', radius = 0.2, target = true }
[kinds.person]
shape = 'capsule'
radius = 0.2
half_height = 0.65
"""
THINKS = "walker = {}\nneeds.roam = { intensity = 1, goals = [{ do = 'wander' }] }"


def watch(command: Command, every: float) -> Iterator[float]:
    """Runs a command, and gives its resident megabytes at intervals. Closing the iterator ends it."""
    with psutil.Popen([*command, "--backend", "cpu"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    yield process.memory_info().rss / 1e6
                time.sleep(every)
        finally:
            if process.poll() is None:
                process.kill()
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed")


def cost(command: Command) -> str:
    start = time.perf_counter()
    peak = max(watch(command, 0.005))
    return f"{time.perf_counter() - start:.2f} s, {peak:.0f} MB"


def cases(mindseye: str, folder: Path) -> list[tuple[str, int, Callable[[int], Command]]]:
    """Each case's name, its usual size, and the command for a size."""

    def demo(name: str, parameter: str, ticks: int) -> Callable[[int], Command]:
        return lambda size: [mindseye, "run", name, "--set", f"{parameter}={size}", "--ticks", str(ticks)]

    def perceive(frame: object) -> Command:
        (folder / "frame.json").write_text(json.dumps(frame))
        return [mindseye, "perceive", folder / "frame.json", "--out", folder / "out"]

    def plaza(agents: int, side: int) -> Command:
        frame = json.loads(subprocess.check_output([mindseye, "bench", "--print-frame", "--agents", str(agents)]))
        return perceive(frame | {"camera": frame["camera"] | {"width": side, "height": side}})

    def picture(pixels: int) -> Command:
        noise = np.random.default_rng(1).integers(0, 256, (40, 40, 3), np.uint8)
        cv2.imwrite(str(folder / "picture.png"), cv2.resize(noise, [round(pixels**0.5)] * 2))
        return [mindseye, "saliency", folder / "picture.png", "--out", folder / "out"]

    def terrain(triangles: int) -> Command:
        heights = np.random.default_rng(1).random([round((triangles / 2) ** 0.5) + 1] * 2).round(2).tolist()
        ground = {"id": 1, "shape": "height_field", "heights": heights, "size": [50, 50], "position": [0, 0, 0]}
        return perceive({"entities": [ground], "eyes": [{"position": [0, 3, 0]}]})

    def scenario(keys: str, spawn: str, *options: str | Path) -> Command:
        (folder / "s.toml").write_text(f"{KINDS}{keys}\n[[spawn]]\nkind = 'person'\n{spawn}")
        return [mindseye, "run", folder / "s.toml", *options]

    def crowd(keys: str) -> Callable[[int], Command]:
        """Two people to a square metre."""
        return lambda people: scenario(
            f"{keys}\n{THINKS}", f"count = {people}\narea = [[0, 0], {[(people / 2) ** 0.5] * 2}]", "--ticks", "5"
        )

    def heap(keys: str) -> Callable[[int], Command]:
        return lambda bodies: scenario(keys, f"count = {bodies}\nat = [0, 0]", "--ticks", "2")

    def replay(people: int) -> Command:
        (folder / "t.csv").write_text("id,time,x,y\n" + "".join(f"{n},{n},0,0\n{n},{n + 2},3,0\n" for n in range(people)))
        return scenario("eyes = {}", "replay = 't.csv'\n[[spawn]]\nkind = 'sign'\nat = [9, 0]", "--seconds", str(people))

    def maps(targets: int) -> Command:
        signs = f"at = [0, 0]\n[[spawn]]\nkind = 'sign'\ncount = {targets}\narea = [[-30, -30], [30, 30]]"
        return scenario("eyes = {}", signs, "--ticks", "5", "--out", folder / "out")

    return [
        ("Agents of `plaza`, 10 ticks", 10_000, demo("plaza", "agents", 10)),
        ("Birds of `murmuration`, 20 ticks", 100_000, demo("murmuration", "agents", 20)),
        ("Playouts a request in `cat-and-birds`, 600 ticks", 1024, demo("cat-and-birds", "playouts", 600)),
        ("Eyes of 16×16 in a frame file", 10_000, lambda eyes: plaza(eyes, 16)),
        ("Pixels a view, for 256 eyes", 4096, lambda pixels: plaza(256, round(pixels**0.5))),
        ("Pixels of a picture", 1_000_000, picture),
        ("Triangles of a mesh", 100_000, terrain),
        ("Agents with `knows_all`, 5 ticks", 500, crowd("knows_all = true")),
        ("People who hear each other, 2 per m², 5 ticks", 2000, crowd("ears = {}\nsound = {}")),
        ("People in a replay, two at a time", 300, replay),
        ("Rigid bodies on one spot, 2 ticks", 1000, heap("rigid = {}")),
        ("Walkers with eyes on one spot, 2 ticks", 1000, heap(f"eyes = {{ every = 0 }}\n{THINKS}")),
        ("Targets that `--out` draws a map of", 100, maps),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mindseye", help="the binary")
    parser.add_argument("--soak", metavar="DEMO", help="only run this demo on one thread, and print its memory")
    parser.add_argument("--minutes", type=int, default=30)
    given = parser.parse_args()
    if given.soak:
        run: Command = [given.mindseye, "run", given.soak, "--seconds", "1e6", "--threads", "1"]
        for minute, megabytes in zip(range(given.minutes + 1), watch(run, 60)):
            print(f"minute {minute}: {megabytes:.0f} MB", flush=True)
        return
    print("| what grows | usual size | its cost | ten times that |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, size, command in cases(given.mindseye, Path(folder)):
            print(f"| {name} | {size:,} | {cost(command(size))} | {cost(command(10 * size))} |", flush=True)


if __name__ == "__main__":
    main()

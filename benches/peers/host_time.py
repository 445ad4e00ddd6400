"""The host's CPU time per agent and tick of `plaza` on the gpu backend, for several builds in turn. It needs Linux.

Usage: host_time.py [--agents N] [--ticks N] MINDSEYE [MINDSEYE ...]

It reads the kernel's account of each thread, so it also measures builds whose `bench` does not give these figures. It tells ticks
apart by the pauses in which the host waits, and so needs a slow device such as llvmpipe.
"""

import argparse
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

#: The plaza as it was first released, so that all builds do the same work.
PLAZA = Path(__file__).parents[2] / "demos/release-1/plaza.toml"
INTERVAL_SECONDS = 0.02
#: A burst of the workers' work is over once they have been idle for this many intervals.
PAUSE = 25


class Reading(NamedTuple):
    """Nanoseconds so far."""

    main: int
    workers: int


def nanoseconds(thread: Path) -> int:
    return int((thread / "schedstat").read_text().split()[0])


def readings(process: subprocess.Popen[bytes]) -> Iterator[Reading]:
    threads = Path(f"/proc/{process.pid}/task")
    while process.poll() is None:
        try:
            workers = [it for it in threads.iterdir() if re.fullmatch(r"mindseye-\d+\n", (it / "comm").read_text())]
            yield Reading(nanoseconds(threads / str(process.pid)), sum(map(nanoseconds, workers)))
        except OSError:
            pass  # A thread has just ended.
        time.sleep(INTERVAL_SECONDS)


def ends_of_bursts(process: subprocess.Popen[bytes]) -> Iterator[Reading]:
    idle = PAUSE
    for before, now in pairwise(readings(process)):
        idle = 0 if now.workers > before.workers else idle + 1
        if idle == PAUSE:
            yield now


def ends_of_ticks(process: subprocess.Popen[bytes], ticks: int) -> list[Reading]:
    """The minds think in a tick's largest burst. In smaller ones the workers only unpack a chunk of looks."""
    bursts = sorted(pairwise([Reading(0, 0), *ends_of_bursts(process)]), key=lambda it: it[0].workers - it[1].workers)
    return sorted(end for _, end in bursts[:ticks])


def measure(binary: Path, agents: int, ticks: int) -> tuple[float, float]:
    """Microseconds on the main thread and on all threads: the medians of the later half of the ticks."""
    scenario = [str(PLAZA), "--set", f"agents={agents}", "--set", "every=0", "--seconds", str(ticks / 10)]
    with subprocess.Popen([binary, "run", *scenario, "--backend", "gpu"], stdout=subprocess.DEVNULL) as process:
        ends = ends_of_ticks(process, ticks)
    assert process.returncode == 0 and len(ends) == ticks, f"found {len(ends)} of {ticks} ticks"
    # The last may hold the run's end.
    steps = list(pairwise(ends[len(ends) // 2 - 1 : -1]))
    main = statistics.median(now.main - before.main for before, now in steps)
    both = statistics.median(sum(now) - sum(before) for before, now in steps)
    return main / agents / 1000, both / agents / 1000


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, nargs="+")
    parser.add_argument("--agents", type=int, default=10_000)
    parser.add_argument("--ticks", type=int, default=8)
    arguments = parser.parse_args()
    for binary in arguments.binaries:
        main, both = measure(binary.resolve(), arguments.agents, arguments.ticks)
        print(f"{binary}: {main:.3f} µs on the main thread, {both:.3f} µs on all threads")

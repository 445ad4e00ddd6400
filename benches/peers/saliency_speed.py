#!/usr/bin/env python3
"""Times one picture a call on one thread, from Python, beside OpenCV's spectral residual. It needs opencv-contrib-python."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import cv2
import mindseye
import numpy as np

TURNS = 7
SECONDS = 0.15


def rate(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    calls = 0
    while (spent := time.perf_counter() - start) < SECONDS:
        work()
        calls += 1
    return calls / spent


if __name__ == "__main__":
    cv2.setNumThreads(1)
    peer = cv2.saliency.StaticSaliencySpectralResidual.create()
    blocks = np.random.default_rng(1).integers(0, 256, (8, 8, 3), np.uint8)
    print("| maps a second | OpenCV | `contrast` | `learned` | `ava` |\n|---|---|---|---|---|")
    for width, height in (64, 64), (640, 480), (1920, 1080):
        picture = cv2.resize(blocks, (width, height), interpolation=cv2.INTER_NEAREST)
        ours = partial(mindseye.saliency, picture, backend="cpu", threads=1)
        works: list[Callable[[], object]] = [partial(peer.computeSaliency, picture)]
        works += [partial(ours, model=model) for model in ("contrast", "learned", "ava")]
        turns = [[rate(work) for work in works] for _ in range(TURNS)]
        theirs, *rates = map(statistics.median, zip(*turns, strict=True))
        print(f"| {width}×{height} | {theirs:,.0f} |", " | ".join(f"{it:,.0f} ({it / theirs:.2f}×)" for it in rates), "|")

"""How often the one odd disc of 25 draws the peak of the saliency map, on each grid of cells. It needs the Python package."""

import numpy as np
from mindseye import saliency
from numpy.typing import NDArray

TRIALS = 200
#: Displays are drawn with this many pixels a side, and averaged down to the grid's.
SIDE = 256
SPACING = SIDE / 5.5
RADIUS = 12
JITTER = 6
#: How far the odd disc moves between two frames.
STEP = np.array([8, 0])
GROUND = (128, 128, 128)
GREEN = (40, 170, 60)
#: The colours of the other discs and of the odd one.
DISPLAYS = {"colour": (GREEN, (200, 50, 40)), "brightness": ((90,) * 3, (230,) * 3), "motion": (GREEN, GREEN)}


def draw(centres: NDArray[np.float64], colors: NDArray[np.int_], cells: int) -> NDArray[np.uint8]:
    y, x = np.ogrid[:SIDE, :SIDE]
    picture = np.full((SIDE, SIDE, 3), GROUND, float)
    for centre, color in zip(centres, colors, strict=True):
        picture[(x - centre[0]) ** 2 + (y - centre[1]) ** 2 < RADIUS**2] = color
    return picture.reshape(cells, SIDE // cells, cells, -1, 3).mean(axis=(1, 3)).round().astype(np.uint8)


def is_found(feature: str, cells: int, random: np.random.Generator) -> bool:
    """Whether no disc is nearer to the map's peak than the odd one."""
    places = np.indices((5, 5)).reshape(2, -1).T
    centres = SIDE / 2 + (places - 2) * SPACING + random.uniform(-JITTER, JITTER, (25, 2))
    odd = random.integers(25)
    usual_color, odd_color = DISPLAYS[feature]
    colors = np.tile(usual_color, (25, 1))
    colors[odd] = odd_color
    before = centres.copy()
    if feature == "motion":
        before[odd] -= STEP
    frames = np.stack([draw(before, colors, cells), draw(centres, colors, cells)])
    last_map = saliency(frames, cells=cells, sequence=True, backend="cpu")[-1]
    row, column = np.unravel_index(last_map.argmax(), last_map.shape)
    peak = (np.array([column, row]) + 0.5) * SIDE / cells
    return bool(np.linalg.norm(centres - peak, axis=1).argmin() == odd)


if __name__ == "__main__":
    print("| cells |", " | ".join(DISPLAYS), "|\n|---|---|---|---|")
    for side in (64, 32, 16):
        trials = np.random.default_rng(1)
        found = [sum(is_found(feature, side, trials) for _ in range(TRIALS)) for feature in DISPLAYS]
        print(f"| {side} |", " | ".join(f"{count / TRIALS:.0%}" for count in found), "|")

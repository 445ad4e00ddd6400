"""Where pictures draw the eye, and how well maps predict where people looked."""

import functools
import json
import os
import tempfile
import threading
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Backend, array, bytes_of, numbers
from ._eyes import Model, model_and_cells
from ._looks import room
from ._simulation import FilePath

#: A folder, or arrays by the names of their pictures.
Maps = FilePath | Mapping[str, ArrayLike]


@functools.lru_cache(maxsize=16)
def _worker(model: Model, cells: int, backend: Backend, threads: int | None, caller: int) -> _native.Saliency:
    """Opening a device takes far longer than a map, so each calling thread keeps one."""
    return _native.Saliency(_native.Device(backend, threads, None), *model_and_cells(model, cells))


def saliency(
    images: ArrayLike,
    *,
    model: Model = "contrast",
    cells: int = 64,
    sequence: bool = False,
    backend: Backend = "auto",
    threads: int | None = None,
    out: Array | None = None,
) -> Array:
    """Gives maps from 0 to 1 for RGB pictures shaped (height, width, 3), or (pictures, height, width, 3).

    Pictures are bytes, or floats from 0 to 1. With `sequence` they are the frames of a film, and change counts as motion.
    `cells` is the side of the saliency grid: 16, 32 or 64.
    """
    shapes = [("height", "width", 3), ("pictures", "height", "width", 3)]
    pixels = array("images", bytes_of("images", images), np.uint8, *shapes)
    maps = room("out", out, pixels.shape[:-1], np.float32)
    worker = _worker(model, cells, backend, threads, threading.get_ident())
    worker.analyse(pixels if pixels.ndim == 4 else pixels[None], sequence, maps)
    return maps


def _as_folder(maps: Maps, spare: Path) -> tuple[str, FilePath]:
    if not isinstance(maps, Mapping):
        return Path(maps).resolve().name, maps
    spare.mkdir()
    for name, values in maps.items():
        with (spare / f"{Path(name).name}.npy").open("xb") as file:
            np.save(file, numbers(f"maps[{name!r}]", values))
    return "model", spare


def score(
    maps: Maps | Sequence[Maps],
    fixations: FilePath,
    *,
    names: Sequence[str] | None = None,
    pictures: FilePath | None = None,
    sigma: float | None = None,
    out: FilePath | None = None,
) -> dict[str, Any]:
    """Scores saliency maps against a table of fixations, and gives what `mindseye score --json` prints.

    Args:
        maps: A folder of maps, or a dictionary of arrays by their pictures' names; or a list of those, one for each model.
        names: What to call the models.
        pictures: Their folder, if the maps are of another size, or to show them on the sheet.
        sigma: The blur of the fixations, in pixels.
        out: A folder for the table, the plot and the sheet.
    """
    each = [maps] if isinstance(maps, str | os.PathLike | Mapping) else maps
    if names is not None and len(names) != len(each):
        raise ValueError(f"`names` has {len(names)} names for {len(each)} models")
    with tempfile.TemporaryDirectory() as spare:
        models = [_as_folder(model, Path(spare, str(index))) for index, model in enumerate(each)]
        if names is not None:
            models = [(name, folder) for name, (_, folder) in zip(names, models, strict=True)]
        scores, notices = _native.score(_native.Device("cpu", None, None), models, fixations, pictures, sigma, out)
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    return dict(json.loads(scores))

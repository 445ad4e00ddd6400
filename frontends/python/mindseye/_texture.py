"""Pictures on surfaces."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import array, bytes_of, choice, to_json


class Texture:
    """A picture for any number of materials, or a cube for those or for the sky.

    Args:
        pixels: Shaped (height, width, 3), or with a fourth channel for the opacity; the top row comes first. They are bytes, or
            floats from 0 to 1. A cube has one picture for all its faces, or six: for +X, −X, +Y, −Y, +Z and −Z as in OpenGL,
            with Y up.
        wrap: What a flat one shows beyond its edges.
        smooth: Whether neighbouring pixels blend when they are seen from close by.
    """

    def __init__(
        self,
        pixels: ArrayLike,
        *,
        cube: bool = False,
        wrap: Literal["repeat", "clamp", "mirror"] = "repeat",
        smooth: bool = True,
    ) -> None:
        pictures = [("height", "width", 3), ("height", "width", 4)]
        found = array("pixels", bytes_of("pixels", pixels), np.uint8, *pictures, *((6, *it) for it in pictures))
        faces = np.full((6 if found.ndim == 4 else 1, *found.shape[-3:-1], 4), 255, np.uint8)
        faces[..., : found.shape[-1]] = found
        wrapping = to_json(choice("wrap", wrap, "repeat", "clamp", "mirror"))
        self._native = _native.Texture(faces, cube or found.ndim == 4, wrapping, smooth)

    def __getstate__(self) -> bytes:
        return self._native.pickle()

    def __setstate__(self, state: bytes) -> None:
        self._native = _native.Texture.unpickle(state)

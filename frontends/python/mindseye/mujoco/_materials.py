"""MuJoCo's colours, materials and textures as ours."""

from typing import Any

import mujoco
import numpy as np

from .._arrays import Array
from .._texture import Texture

#: MuJoCo's colour for a thing that sets none, which lets its material's show.
_NO_COLOR = (0.5, 0.5, 0.5, 1.0)
#: A cube's faces in OpenGL's order: the way to each, and the ways of its columns and rows.
_FACES = np.array(
    [
        [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
        [[-1, 0, 0], [0, 0, 1], [0, -1, 0]],
        [[0, 1, 0], [1, 0, 0], [0, 0, 1]],
        [[0, -1, 0], [1, 0, 0], [0, 0, -1]],
        [[0, 0, 1], [1, 0, 0], [0, -1, 0]],
        [[0, 0, -1], [-1, 0, 0], [0, -1, 0]],
    ]
)


def rgba_of(model: mujoco.MjModel, own: Array, material: int) -> Array:
    return (model.mat_rgba[material] if material >= 0 and tuple(own) == _NO_COLOR else own).clip(0, 1)


def _with_y_up(faces: Array) -> Array:
    """A geom's cube is about MuJoCo's own axes. Each of our faces is one of its faces, turned."""
    turned = []
    for ahead, right, _ in _FACES[..., [0, 2, 1]] * [1, -1, 1]:
        face = (_FACES[:, 0] @ ahead).argmax()
        _, its_right, its_down = _FACES[face]
        turned.append(np.rot90(faces[face], (np.array([its_right, its_down, -its_right, -its_down]) @ right).argmax()))
    return np.array(turned)


class Materials:
    """Each texture is converted once."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._textures: dict[tuple[int, bool], Texture] = {}

    def _pixels(self, index: int) -> Array:
        model = self._model
        if model.tex_adr[index] < 0:
            return mujoco.mj_loadTexture(model, index)[0]
        shape = (model.tex_height[index], model.tex_width[index], model.tex_nchannel[index])
        return model.tex_data[model.tex_adr[index] :][: np.prod(shape)].reshape(shape)

    def texture(self, index: int, *, keeps_alpha: bool = False) -> Texture:
        if (index, keeps_alpha) not in self._textures:
            model = self._model
            kind = mujoco.mjtTexture(model.tex_type[index])
            pixels = self._pixels(index)
            pixels = pixels[..., : 4 if keeps_alpha else 3].copy() if pixels.shape[2] >= 3 else pixels[..., [0, 0, 0]]
            is_flat = kind == mujoco.mjtTexture.mjTEXTURE_2D
            if is_flat and hasattr(model, "tex_colorspace") and model.tex_colorspace[index] == 2:
                # MuJoCo decodes sRGB, and shows the linear values as they are.
                shown = np.arange(256) / 255
                linear = np.where(shown <= 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)
                pixels[..., :3] = np.round(255 * linear).astype(np.uint8)[pixels[..., :3]]
            if not is_flat:
                side = pixels.shape[1]
                pixels = np.broadcast_to(pixels.reshape(-1, side, *pixels.shape[1:]), (6, side, *pixels.shape[1:]))
            if kind == mujoco.mjtTexture.mjTEXTURE_CUBE:
                pixels = _with_y_up(pixels)
            self._textures[index, keeps_alpha] = Texture(pixels)
        return self._textures[index, keeps_alpha]

    def texture_of(self, material: int) -> int:
        """Its colour texture, or -1."""
        if material < 0:
            return -1
        roles = mujoco.mjtTextureRole
        return max(self._model.mat_texid[material, [int(roles.mjTEXROLE_RGB), int(roles.mjTEXROLE_RGBA)]].tolist())

    def keys(self, material: int, alpha: float) -> dict[str, Any]:
        """For `World.add_material`, without what depends on the shape."""
        model = self._model
        # MuJoCo draws a transparent geom twice, and its segmentation shows it however clear it is.
        keys: dict[str, Any] = {"opacity": 1 - (1 - float(alpha)) ** 2, "cutoff": 0, "cull_back_faces": True}
        if material < 0:
            return {**keys, "specular": 0.5, "shininess": 64}
        keys["specular"] = max(model.mat_specular[material], 0)
        keys["shininess"] = 128 * model.mat_shininess[material].clip(0, 1)
        keys["glow"] = max(model.mat_emission[material], 0)
        if (texture := self.texture_of(material)) >= 0:
            keys["texture"] = self.texture(texture, keeps_alpha=alpha < 1)
            keys["repeat"] = np.where(model.mat_texrepeat[material] > 0, model.mat_texrepeat[material], 1)
        return keys

"""A model's cameras as ours."""

from dataclasses import replace

import mujoco
import numpy as np

from .._arrays import Array
from .._eyes import Camera

_ORTHOGRAPHIC = 1
_FISHEYE = 2
#: In place of a camera's id, as in MuJoCo.
FREE = -1


def free_pose(camera: mujoco.MjvCamera) -> tuple[Array, Array]:
    """A free camera's position and matrix, as `MjData` has those of a model's cameras."""
    if camera.type != mujoco.mjtCamera.mjCAMERA_FREE:
        raise ValueError("`cameras` has an MjvCamera that is not free; name a camera of the model instead")
    azimuth, elevation = np.radians([camera.azimuth, camera.elevation])
    ahead = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    right = np.array([np.sin(azimuth), -np.cos(azimuth), 0])
    return camera.lookat - camera.distance * ahead, np.column_stack([right, np.cross(right, ahead), -ahead])


def fingerprint(model: mujoco.MjModel) -> bytes:
    """It changes when any of the cameras does."""
    names = ("fovy", "sensorsize", "intrinsic", "distortion", "projection")
    fields = [getattr(model, f"cam_{name}") for name in names if hasattr(model, f"cam_{name}")]
    return b"".join(field.tobytes() for field in [*fields, np.array([*clip_planes(model), model.vis.global_.fovy])])


def clip_planes(model: mujoco.MjModel) -> tuple[float, float]:
    return model.vis.map.znear * model.stat.extent, model.vis.map.zfar * model.stat.extent


def camera_of(model: mujoco.MjModel, index: int, like: Camera) -> Camera:
    """`like` has the size, the range and the samples."""
    if index == FREE:
        return replace(like, fov_y_degrees=float(model.vis.global_.fovy))
    projection = (model.cam_projection if hasattr(model, "cam_projection") else model.cam_orthographic)[index]
    fovy = float(model.cam_fovy[index])
    if projection == _ORTHOGRAPHIC:
        return replace(like, lens="orthographic", view_height=fovy)
    size = np.array([like.width, like.height])
    distortion = tuple(model.cam_distortion[index].tolist()) if hasattr(model, "cam_distortion") else ()
    camera = replace(like, lens="fisheye" if projection == _FISHEYE else "pinhole", distortion=distortion)
    if not model.cam_sensorsize[index, 1]:
        if projection != _FISHEYE:
            return replace(camera, fov_y_degrees=fovy)
        return replace(camera, focal_lengths=(like.height / 2 / np.tan(np.radians(fovy) / 2),) * 2)
    # The sensor fills the image.
    per_length = size / model.cam_sensorsize[index]
    focal_lengths = model.cam_intrinsic[index, :2] * per_length
    principal_point = (size - 1) / 2 - model.cam_intrinsic[index, 2:] * per_length
    return replace(camera, focal_lengths=tuple(focal_lengths), principal_point=tuple(principal_point))

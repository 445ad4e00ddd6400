#!/usr/bin/env python3
"""Times the MuJoCo mirror beside MuJoCo Warp on real robots, and holds the colours of both to MuJoCo's own renderer.

Usage: robot_views.py [PICTURE.png]
Needs: the mindseye package; pip install mujoco mujoco-warp pillow, and with --no-deps dm_control; EGL.

Both have textures, lights and the sky, and no shadows. A round takes new poses for every world, and gives colour, depth
and id on one CPU thread.
"""

import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

os.environ.setdefault("MUJOCO_GL", "egl")
os.environ.setdefault("EGL_PLATFORM", "surfaceless")

import mujoco
import mujoco_warp as mjw
import numpy as np
import warp as wp
from mindseye.mujoco import Mirror
from PIL import Image

SIDE = 64
WORLDS = 16
TURNS = 3
POSES = ("geom_xpos", "cam_xpos", "cam_xmat", "light_xpos", "light_xdir")
ROBOTS = {
    "The walker": ("dm_control/suite/walker.xml", ["side"]),
    "ALOHA": ("mujoco_warp/test_data/aloha_pot/scene.xml", ["overhead_cam", "wrist_cam_left", "teleoperator_pov"]),
}
#: Gives the colours of world 0's cameras.
Round = Callable[[], Any]


def load(path: str) -> tuple[mujoco.MjModel, list[mujoco.MjData]]:
    """Each world is a little further on in time."""
    package, _, rest = path.partition("/")
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    model = mujoco.MjModel.from_xml_path(str(Path(spec.origin).parent / rest))
    model.vis.quality.offsamples = 0
    worlds = [mujoco.MjData(model) for _ in range(WORLDS)]
    for index, data in enumerate(worlds):
        if model.nkey:
            mujoco.mj_resetDataKeyframe(model, data, 0)
        mujoco.mj_step(model, data, 1 + 5 * index)
        mujoco.mj_forward(model, data)
    return model, worlds


def mujocos_own(model: mujoco.MjModel, data: mujoco.MjData, cameras: list[str], side: int) -> Any:
    shown = mujoco.MjvOption()
    shown.sitegroup[:] = shown.tendongroup[:] = 0
    pictures = []
    with mujoco.Renderer(model, side, side) as renderer:
        for camera in cameras:
            renderer.update_scene(data, camera, shown)
            for flag in ("SHADOW", "REFLECTION", "HAZE"):
                renderer.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = 0
            pictures.append(renderer.render().copy())
    return np.array(pictures)


def columns(worlds: list[mujoco.MjData], rotations: str) -> dict[str, Any]:
    return {name: np.array([getattr(data, name) for data in worlds]) for name in (*POSES, rotations)}


def mirrored(model: mujoco.MjModel, worlds: list[mujoco.MjData], cameras: list[str], side: int) -> Round:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        mirror = Mirror(model, len(worlds), cameras=cameras, width=side, height=side, backend="cpu", threads=1)
    poses = columns(worlds, "geom_xmat")

    def work() -> Any:
        mirror.sync_arrays(**poses)
        return mirror.look(outputs=["color", "depth", "id"]).color[0]

    return work


def warped(model: mujoco.MjModel, worlds: list[mujoco.MjData], cameras: list[str]) -> Round:
    wp.set_device("cpu")
    ids = [model.camera(name).id for name in cameras]
    on_warp = mjw.put_model(model)
    data = mjw.put_data(model, worlds[0], nworld=len(worlds))
    context = mjw.create_render_context(
        model, len(worlds), (SIDE, SIDE), True, True, True, cam_active=[id in ids for id in range(model.ncam)],
        render_skybox=True,
    )  # fmt: skip
    poses = columns(worlds, "geom_xquat")

    def work() -> Any:
        for name, values in poses.items():
            getattr(data, name).assign(values.reshape(*values.shape[:2], 3, 3) if name.endswith("mat") else values)
        mjw.refit_bvh(on_warp, data, context)
        mjw.render(on_warp, data, context)
        bgra = context.rgb_data.numpy()[0].view(np.uint8).reshape(-1, SIDE, SIDE, 4)
        return bgra[np.argsort(np.argsort(ids)), ..., 2::-1]

    return work


def views_a_second(work: Round) -> float:
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        cameras = len(work())
        seconds.append(time.perf_counter() - start)
    return WORLDS * cameras / min(seconds)


def main() -> None:
    rows = ["| robot | views a second | MuJoCo Warp | ratio | colour error | MuJoCo Warp's |", "|---" * 6 + "|"]
    sheet: list[Any] = []
    for name, (path, cameras) in ROBOTS.items():
        model, worlds = load(path)
        sides = [mirrored(model, worlds, cameras, SIDE), warped(model, worlds, cameras)]
        truth = mujocos_own(model, worlds[0], cameras, SIDE).astype(int)
        errors = [np.abs(work() - truth).mean() for work in sides]
        rates = [[views_a_second(work) for work in sides] for _ in range(TURNS)]
        ours, theirs = (statistics.median(side) for side in zip(*rates))
        ratio = statistics.median(a / b for a, b in rates)
        rows.append(f"| {name} | {ours:,.0f} | {theirs:,.0f} | {ratio:.1f}× | {errors[0]:.1f} | {errors[1]:.1f} |")
        large = [mujocos_own(model, worlds[0], cameras, 224), mirrored(model, worlds[:1], cameras, 224)()]
        sheet.extend(np.concatenate(large, axis=1))
    print("\n".join(rows))
    if len(sys.argv) > 1:
        Image.fromarray(np.hstack(sheet)).save(sys.argv[1], optimize=True)


if __name__ == "__main__":
    main()

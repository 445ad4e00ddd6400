#!/usr/bin/env python3
"""Times other tools on a plaza scene and prints views per second as JSON lines.

Usage: vision_peers.py SCENE.json [embree] [mujoco-warp] [pybullet] [opencv]      (default: all)
Needs: pip install numpy scipy open3d mujoco mujoco-warp pybullet opencv-contrib-python-headless

Only Embree takes the plaza with meshes. Scene set-up and compilation are outside the timed part,
and each figure is the best of three.
"""

import json
import math
import os
import sys
import time
from collections.abc import Callable, Iterable

import numpy as np
from scipy.spatial.transform import Rotation

Z_TO_Y = Rotation.from_euler("x", -90, degrees=True)  # these tools lay capsules and cylinders along Z


def best_rate(views: int, work: Callable[[], object]) -> float:
    work()
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return views / min(times)


def pixel_rays(camera: dict) -> np.ndarray:
    """Eye-space directions through pixel centres, z = -1, top row first."""
    w = camera["width"]
    h = camera["height"]
    scale = math.tan(math.radians(camera["fov_y_degrees"]) / 2) / (h / 2)
    x, y = np.meshgrid((np.arange(w) + 0.5 - w / 2) * scale, (h / 2 - np.arange(h) - 0.5) * scale)
    return np.stack([x, y, -np.ones_like(x)], -1).reshape(-1, 3)


def z_axis_rotation(entity: dict) -> Rotation:
    rotation = Rotation.from_quat(entity["rotation"])
    return rotation * Z_TO_Y if entity["shape"] in ("capsule", "cylinder") else rotation


def outside_own_body(eye: dict) -> np.ndarray:
    """The eye moved 0.3 m forward, for tools that cannot hide its owner."""
    return np.array(eye["position"]) + Rotation.from_quat(eye["rotation"]).apply([0, 0, -0.3])


def mjcf(scene: dict, cameras: list[dict]) -> str:
    def words(values: Iterable[float]) -> str:
        return " ".join(repr(float(v)) for v in values)

    rows = []
    for e in scene["entities"]:
        size = e.get("half_extents") or [e[k] for k in ("radius", "half_height") if k in e]
        rows.append(f'<body pos="{words(e["position"])}" quat="{words(z_axis_rotation(e).as_quat(scalar_first=True))}">'
                    f'<geom type="{e["shape"]}" size="{words(size)}" contype="0" conaffinity="0" '
                    f'rgba="{words(c / 255 for c in e["color"])} 1"/></body>')
    for eye in cameras:
        rows.append(f'<camera pos="{words(outside_own_body(eye))}" fovy="{scene["camera"]["fov_y_degrees"]}" '
                    f'quat="{words(Rotation.from_quat(eye["rotation"]).as_quat(scalar_first=True))}"/>')
    return f'<mujoco><worldbody><light dir="-1 -2 -1" directional="true"/>{"".join(rows)}</worldbody></mujoco>'


def embree(scene: dict) -> dict:
    """Embree through Open3D: ready-made rays, coarse meshes, no colour, a hierarchy built beforehand."""
    import open3d as o3d

    mesh = o3d.geometry.TriangleMesh
    world = o3d.t.geometry.RaycastingScene()
    for e in scene["entities"]:
        if e["shape"] == "box":
            half = np.array(e["half_extents"])
            shape = mesh.create_box(*(2 * half)).translate(-half)
        elif e["shape"] == "mesh":
            shape = o3d.io.read_triangle_mesh(e["file"])
        elif e["shape"] == "cylinder":
            shape = mesh.create_cylinder(e["radius"], 2 * e["half_height"], 12, 1)
        else:
            shape = mesh.create_sphere(e["radius"], 7)
            points = np.asarray(shape.vertices)
            points[:, 2] += np.sign(points[:, 2]) * e.get("half_height", 0)
        shape.rotate(z_axis_rotation(e).as_matrix(), center=(0, 0, 0)).translate(e["position"])
        world.add_triangles(o3d.t.geometry.TriangleMesh.from_legacy(shape))
    local = pixel_rays(scene["camera"])
    eyes = scene["eyes"][:256]
    rays = o3d.core.Tensor(np.concatenate([
        np.hstack([np.tile(outside_own_body(eye), (len(local), 1)), Rotation.from_quat(eye["rotation"]).apply(local)])
        for eye in eyes]).astype(np.float32))
    return {"gives": "depth, id, normals", "threads": os.cpu_count(),
            "views_per_s": best_rate(len(eyes), lambda: world.cast_rays(rays))}


def mujoco_warp(scene: dict) -> dict:
    """MuJoCo Warp's batch ray tracer: on CUDA where there is one, else on one CPU thread."""
    import mujoco
    import mujoco_warp as mjw
    import warp as wp

    camera = scene["camera"]
    on_gpu = wp.get_device().is_cuda
    eyes = scene["eyes"] if on_gpu else scene["eyes"][:64]
    model = mujoco.MjModel.from_xml_string(mjcf(scene, eyes))
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    m = mjw.put_model(model)
    d = mjw.put_data(model, data)
    context = mjw.create_render_context(model, cam_res=(camera["width"], camera["height"]), render_rgb=True,
                                        render_depth=True, render_seg=True, use_textures=False,
                                        enable_specular=False, enable_emission=False)

    def work() -> None:
        mjw.render(m, d, context)
        wp.synchronize()

    return {"gives": "colour, depth, id", "threads": "cuda" if on_gpu else 1, "views_per_s": best_rate(len(eyes), work)}


def pybullet(scene: dict) -> dict:
    """PyBullet's getCameraImage on its software renderer."""
    import pybullet as pb

    pb.connect(pb.DIRECT)
    kinds = {"box": pb.GEOM_BOX, "sphere": pb.GEOM_SPHERE, "capsule": pb.GEOM_CAPSULE, "cylinder": pb.GEOM_CYLINDER}
    for e in scene["entities"]:
        shape = pb.createVisualShape(kinds[e["shape"]], radius=e.get("radius", 1), length=2 * e.get("half_height", 1),
                                     halfExtents=e.get("half_extents", [1, 1, 1]),
                                     rgbaColor=[c / 255 for c in e["color"]] + [1])
        pb.createMultiBody(0, -1, shape, e["position"], z_axis_rotation(e).as_quat())
    c = scene["camera"]
    eyes = scene["eyes"][:8]
    lens = pb.computeProjectionMatrixFOV(c["fov_y_degrees"], c["width"] / c["height"], c["near"], c["far"])
    views = [pb.computeViewMatrix(outside_own_body(e), 2 * outside_own_body(e) - e["position"], [0, 1, 0]) for e in eyes]
    return {"gives": "colour, depth, id", "threads": 1, "views_per_s": best_rate(
        len(views), lambda: [pb.getCameraImage(c["width"], c["height"], view, lens) for view in views])}


def opencv(scene: dict) -> dict:
    """OpenCV's fastest saliency (spectral residual), a threshold and connected components, on ready images."""
    import cv2

    cv2.setNumThreads(1)
    c = scene["camera"]
    rng = np.random.default_rng(1)
    images = [cv2.resize(rng.integers(0, 256, (8, 8, 3), np.uint8), (c["width"], c["height"]),
                         interpolation=cv2.INTER_NEAREST) for _ in range(512)]
    model = cv2.saliency.StaticSaliencySpectralResidual_create()

    def work() -> None:
        for image in images:
            salience = model.computeSaliency(image)[1]
            cv2.connectedComponentsWithStats((salience > 0.5).view(np.uint8))

    return {"gives": "saliency, regions", "threads": 1, "views_per_s": best_rate(len(images), work)}


PEERS = {"embree": embree, "mujoco-warp": mujoco_warp, "pybullet": pybullet, "opencv": opencv}

if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        plaza = json.load(file)
    for name in sys.argv[2:] or PEERS:
        print(json.dumps({"peer": name, **PEERS[name](plaza)}), flush=True)

#!/usr/bin/env python3
"""Times other tools on a plaza scene and prints views per second as JSON lines.

Usage: vision_peers.py SCENE.json [mujoco-warp] [mujoco-warp-on-device] [pybullet] [opencv]      (default: all)
Needs: pip install numpy scipy mujoco mujoco-warp pybullet opencv-contrib-python-headless

None takes the plaza with meshes; embree_packets.py does. Scene set-up and compilation are outside the timed part,
and each figure is the best of three.
"""

import itertools
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial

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


def walk(scene: dict) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Round by round, the positions of the entities and of the eyes, as in benches/src/walk.rs."""
    row_of = {entity["id"]: row for row, entity in enumerate(scene["entities"])}
    owners = [row_of[eye["owner"]] for eye in scene["eyes"]]
    starts = np.array([entity["position"] for entity in scene["entities"]], np.float32)
    eyes = np.array([outside_own_body(eye) for eye in scene["eyes"]], np.float32)
    ahead = Rotation.from_quat([eye["rotation"] for eye in scene["eyes"]]).apply([0, 0, -1]) * [1, 0, 1]
    strides = 0.5 * ahead / np.linalg.norm(ahead, axis=1, keepdims=True)
    for rounds in itertools.count(1):
        offsets = (strides * np.sin(0.25 * rounds + np.arange(len(eyes)))[:, None]).astype(np.float32)
        entities = starts.copy()
        entities[owners] += offsets
        yield entities, eyes + offsets


def mujoco_warp(scene: dict, reads_back: bool) -> dict:
    """MuJoCo Warp's batch ray tracer: on CUDA where there is one, else on one CPU thread.

    A round uploads the walking crowd's positions, refits the hierarchy, renders, and waits. It runs no kinematics.
    """
    import mujoco
    import mujoco_warp as mjw
    import warp as wp

    camera = scene["camera"]
    on_gpu = wp.get_device().is_cuda
    # On one thread, a view takes several times as long among a thousand cameras as among 64.
    views = len(scene["eyes"]) if on_gpu else min(len(scene["eyes"]), 64)
    model = mujoco.MjModel.from_xml_string(mjcf(scene, scene["eyes"][:views]))
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    m = mjw.put_model(model)
    d = mjw.put_data(model, data)
    context = mjw.create_render_context(model, cam_res=(camera["width"], camera["height"]), render_rgb=True,
                                        render_depth=True, render_seg=True, use_textures=False,
                                        enable_specular=False, enable_emission=False)
    images = [context.rgb_data, context.depth_data, context.seg_data]
    on_host = [wp.empty_like(image, device="cpu", pinned=on_gpu) for image in images]
    poses = walk(scene)

    def render() -> None:
        mjw.refit_bvh(m, d, context)
        mjw.render(m, d, context)

    render()
    if on_gpu:
        # A graph spares it Python's cost for each launch.
        with wp.ScopedCapture() as capture:
            render()

    def work() -> None:
        entities, eyes = next(poses)
        d.geom_xpos.assign(entities[None])
        d.cam_xpos.assign(eyes[None, :views])
        if on_gpu:
            wp.capture_launch(capture.graph)
        else:
            render()
        if reads_back:
            for copy, image in zip(on_host, images):
                wp.copy(copy, image)
        wp.synchronize()

    rate = best_rate(views, work)
    last = context.depth_data.numpy().copy()
    work()
    if np.array_equal(last, context.depth_data.numpy()):
        sys.exit("MuJoCo Warp did not see the crowd walk, so there is no figure")
    return {"gives": "colour, depth, id", "threads": "cuda" if on_gpu else 1, "views_per_s": rate}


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
    model = cv2.saliency.StaticSaliencySpectralResidual.create()

    def work() -> None:
        for image in images:
            salience = model.computeSaliency(image)[1]
            cv2.connectedComponentsWithStats((salience > 0.5).view(np.uint8))

    return {"gives": "saliency, regions", "threads": 1, "views_per_s": best_rate(len(images), work)}


PEERS: dict[str, Callable[[dict], dict]] = {
    "mujoco-warp": partial(mujoco_warp, reads_back=True),
    "mujoco-warp-on-device": partial(mujoco_warp, reads_back=False),
    "pybullet": pybullet,
    "opencv": opencv,
}

if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        plaza = json.load(file)
    for name in sys.argv[2:] or PEERS:
        print(json.dumps({"peer": name, **PEERS[name](plaza)}), flush=True)

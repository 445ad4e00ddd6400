#!/usr/bin/env python3
"""Times native Embree 4 with coherent ray packets on a frame file: the hardest CPU peer that we know.

Usage: EMBREE=PREFIX [MARCH=x86-64-v3] embree_packets.py SCENE.json
Needs: a C compiler, Embree 4 under PREFIX (conda-forge's `embree`), numpy, scipy and trimesh.

Embree gives flat colour, depth and id, from one triangle soup whose high-quality hierarchy is built beforehand and
outside the timing, so its crowd stands still. Round shapes are coarse meshes, and each eye is moved 0.3 m forward, out
of its own body.
"""

import json
import math
import os
import struct
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation
from vision_peers import outside_own_body, z_axis_rotation


@cache
def mesh_file(path: str) -> trimesh.Trimesh:
    return trimesh.load_mesh(path, process=False)


def shape_of(entity: dict) -> trimesh.Trimesh:
    match entity["shape"]:
        case "mesh":
            return mesh_file(entity["file"])
        case "box":
            return trimesh.creation.box(2 * np.array(entity["half_extents"]))
        case "cylinder":
            return trimesh.creation.cylinder(entity["radius"], 2 * entity["half_height"], sections=12)
        case "capsule":
            return trimesh.creation.capsule(2 * entity["half_height"], entity["radius"], count=[6, 6])
    return trimesh.creation.icosphere(1, entity["radius"])


def soup(scene: dict) -> bytes:
    """The scene as embree_packets.c reads it."""
    vertices = []
    triangles = []
    faces = []
    count = 0
    for entity in scene["entities"]:
        shape = shape_of(entity)
        vertices.append(z_axis_rotation(entity).apply(np.array(shape.vertices)) + entity["position"])
        triangles.append(shape.faces + count)
        faces.append(struct.pack("I3f", entity["id"], *entity["color"]) * len(shape.faces))
        count += len(shape.vertices)
    points = np.concatenate(vertices).astype(np.float32)
    corners = np.concatenate(triangles).astype(np.uint32)
    eyes = [[*outside_own_body(eye), *Rotation.from_quat(eye["rotation"]).as_matrix().ravel()] for eye in scene["eyes"]]
    camera = scene["camera"]
    pixel = math.tan(math.radians(camera["fov_y_degrees"]) / 2) / (camera["height"] / 2)
    counts = struct.pack("5I", count, len(corners), len(eyes), camera["width"], camera["height"])
    lens = struct.pack("3f", pixel, camera["near"], camera["far"])
    return b"".join([counts, lens, points.tobytes(), corners.tobytes(), *faces, np.array(eyes, np.float32).tobytes()])


def build(program: Path) -> None:
    prefix = os.environ.get("EMBREE") or sys.exit("set EMBREE to the folder that has Embree 4's include/ and lib/")
    source = Path(__file__).with_suffix(".c")
    processor = os.environ.get("MARCH", "native")
    options = ["-O3", f"-march={processor}", "-fno-math-errno", "-fopenmp", f"-I{prefix}/include"]
    libraries = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lembree4", "-lm"]
    subprocess.run(["cc", *options, source, "-o", program, *libraries], check=True)


def embree_packets(scene: dict) -> tuple[float, np.ndarray]:
    """Views per second on all cores, the best of four, and the depth images."""
    width = scene["camera"]["width"]
    height = scene["camera"]["height"]
    if width % 4 or height % 4:
        sys.exit(f"the camera is {width}×{height}, but packets need sides that are multiples of 4")
    with tempfile.TemporaryDirectory() as folder:
        program, given, depth = (Path(folder, name) for name in ("peer", "scene", "depth"))
        build(program)
        given.write_bytes(soup(scene))
        rate = float(subprocess.check_output([program, given, depth]))
        return rate, np.fromfile(depth, np.float32).reshape(-1, height, width)


if __name__ == "__main__":
    rate, depths = embree_packets(json.loads(Path(sys.argv[1]).read_text()))
    print(json.dumps({"peer": "embree", "views_per_s": rate, "share_of_pixels_hit": float(np.mean(depths > 0))}))

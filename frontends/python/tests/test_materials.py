"""Textures, lights, meshes and cameras from arrays."""

import numpy as np
import pytest
from mindseye import Camera, Eyes, Texture, World
from numpy.testing import assert_allclose, assert_array_equal

ORIGIN = [[0, 0, 0]]
AHEAD = [[0, 0, 0, 1]]
FLAT = {"sun": 0, "ambient": 1, "sky": [0, 0, 0]}
QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], np.uint8)
#: With Z up, it fills the view from the origin.
SCREEN = np.array([[-2, 2, 2], [2, 2, 2], [2, 2, -2], [-2, 2, -2]], float)
HALVES = [[0, 2, 1], [0, 3, 2]]


def look(world, camera, backend="cpu"):
    return Eyes(world, camera, backend=backend).look(ORIGIN, AHEAD, outputs=["color", "depth", "id"])


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_a_mesh_bears_an_array_and_each_world_reshapes_its_own(backend):
    world = World(2, up="z", light=FLAT)
    mesh = world.add_mesh(SCREEN, HALVES, uvs=[[0, 0], [1, 0], [1, 1], [0, 1]], per_world=True)
    world.add("mesh", mesh=mesh, material={"texture": QUARTERS / 255, "cull_back_faces": True})
    world.set_vertices(mesh, [SCREEN, 3 * SCREEN])
    looks = look(world, Camera(2, 2), backend)
    assert_array_equal(looks.color[:, 0], [QUARTERS] * 2)
    assert_allclose(looks.depth[:, 0, 0, 0], [2, 6], rtol=1e-6)
    with pytest.raises(ValueError, match="`vertices` must have one row for each of the mesh's 4 vertices"):
        world.set_vertices(mesh, SCREEN[:3])


def test_columns_and_lights_differ_between_worlds():
    world = World(3, up="z", light={**FLAT, "ambient": 0, "lamps": [{"direction": [0, 1, 0]}]})
    world.add("box", half_extents=[1, 1, 1], position=[0, 5, 0])
    green = world.add_material(texture=Texture([[[0, 255, 0]]]))
    world.set_colors([[[200, 0, 0]], [[100, 100, 100]], [[0, 0, 200]]])
    world.set_materials([[-1], [green], [-1]])
    world.set_scales([[[1, 2, 1]], [[1, 1, 1]], [[1, 1, 1]]])
    world.move_lamps(np.zeros((1, 3)), [[[0, 1, 0]], [[0, 1, 0]], [[0, 1, -np.sqrt(3)]]])
    looks = look(world, Camera(1, 1))
    assert looks.color.reshape(3, 3).tolist() == [[200, 0, 0], [0, 100, 0], [0, 0, 100]]
    assert_allclose(looks.depth.ravel(), [3, 4, 4])

    world.set_visible([[True], [False], [False]])
    world.set_light([2], skybox=[[[1, 2, 3]]])
    assert look(world, Camera(1, 1)).color.reshape(3, 3).tolist() == [[200, 0, 0], [0, 0, 0], [1, 2, 3]]


def test_a_lidar_has_its_rays_in_the_worlds_own_axes():
    world = World(up="z")
    world.add("plane", position=[0, 0, -2])
    world.add("sphere", radius=1, position=[7, 0, 0])
    looks = look(world, Camera(rays=[[0, 0, -1], [0, 4, -3], [2, 0, 0], [0, 0, 1]]))
    assert looks.id.tolist() == [[[[1, 1, 2, 0]]]]
    assert_allclose(looks.depth.ravel(), [2, 10 / 3, 6, 0], rtol=1e-6)


def test_bad_materials_and_cameras_name_their_argument():
    world = World(2)
    for call, message in [
        (lambda: world.add_material(opacity=2), "`opacity` must be from 0 to 1"),
        (lambda: world.add_material(specullar=1), "did you mean `specular`"),
        (lambda: world.add_material(texture="gone.png"), "gone.png"),
        (lambda: Texture(np.zeros((4, 4))), "`pixels` must have the shape"),
        (lambda: world.add("plane", material=5), "`material` was not added"),
        (lambda: world.set_light([2], sun=1), "`worlds` has 2"),
        (lambda: Eyes(world, Camera(rays=[[0, 0, 0]])), r"`camera.rays\[0\]`"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()

import threading
from pathlib import Path

import mindseye
import numpy as np
import pytest

AHEAD = [[0, 0, 0, 1]]
ORIGIN = [[0, 0, 0]]
RED = [220, 30, 30]


class Tensor:
    """Has nothing but DLPack."""

    def __init__(self, values):
        self.__dlpack__ = values.__dlpack__
        self.__dlpack_device__ = values.__dlpack_device__


def one_box(worlds=1, backend="cpu"):
    world = mindseye.World(worlds)
    world.add("box", half_extents=[1, 1, 1], position=[0, 0, -5], color=RED)
    return world, mindseye.Eyes(world, sightings=3, backend=backend)


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_each_world_has_its_own_poses_and_sightings_are_padded(backend):
    world, eyes = one_box(3, backend)
    world.set_poses([[[0, 0, -5]], [[0, 0, -9]], [[0, 0, 9]]])
    looks = eyes.look(ORIGIN, AHEAD, outputs=["sightings", "depth", "id", "color"])
    assert looks.sightings.shape == (3, 1, 3, len(mindseye.FEATURES))
    assert looks.mask[:, 0].tolist() == [[True, False, False]] * 2 + [[False] * 3]
    # A face of 2 m at 4 m covers a quarter of each side of the view.
    np.testing.assert_allclose(looks.sightings[0, 0, 0, [0, 1, 2, 3, 5, 6, 9]], [0, 0, -4, 4, 256, 24, 39], atol=1e-3)
    np.testing.assert_allclose(looks.depth[:, 0, 32, 32], [4, 8, 0], atol=1e-4)
    assert not looks.sightings[~looks.mask].any() and looks.id[1, 0, 32, 32] == 1 and looks.color[0, 0, 32, 32, 0] > 150


def test_z_up_and_wxyz_are_one_setting_each():
    world = mindseye.World(up="z", quaternions="wxyz")
    wall = world.add_mesh([[0, -9, 0], [0, 9, 0], [0, 0, 9]], [[0, 1, 2]], colors=[[90, 90, 90]] * 3)
    world.add("mesh", mesh=wall, position=[-20, 0, -2], scenery=True, fixed=True)
    (pole,) = world.add("box", half_extents=[0.5, 0.5, 2], position=[-8.5, 2, 1], color="#dc1e1e")
    # A quarter turn about Z takes the eye from +Y to -X, which puts +Y on its right.
    eyes = mindseye.Eyes(world, backend="cpu")
    pose = ([[0, 0, 1]], [[0.5**0.5, 0, 0, 0.5**0.5]])
    looks = eyes.look(*pose, outputs=["sightings", "normals", "depth"])
    x, y, z, *_, left, top, right, bottom = looks.sightings[0, 0, 0]
    assert looks.sighting_ids[0, 0].tolist()[:2] == [pole, 0] and left > 32 and bottom - top > 3 * (right - left)
    np.testing.assert_allclose([x, y, z], [-8, 2, 1], atol=0.2)
    np.testing.assert_allclose(eyes.look(*pose, frame="eye").sightings[0, 0, 0, :3], [y, -x, z - 1], atol=1e-4)
    np.testing.assert_allclose([*looks.normals[0, 0, 28, 30], looks.depth[0, 0, 28, 30]], [1, 0, 0, 20], atol=1e-3)


def test_every_sort_of_array_gives_the_same_result():
    _, eyes = one_box()
    positions = np.array([[0.5, 0, 0], [0, 1, 2]], np.float32)
    expected = eyes.look(positions, AHEAD * 2).sightings
    frozen = positions.copy()
    assert expected[0, :, 0].any(axis=-1).all(), "both eyes see the box"
    frozen.flags.writeable = False
    strided = np.repeat(positions, 2, axis=1)[:, ::2]
    others = [positions.tolist(), positions.astype(">f8"), np.asfortranarray(positions), positions.astype(np.float16)]
    for form in [*others, strided, frozen, Tensor(positions), Tensor(positions.astype(np.float64)[None])]:
        np.testing.assert_array_equal(eyes.look(form, AHEAD * 2).sightings, expected)
    assert eyes.look(np.empty((0, 3)), np.empty((0, 4)), outputs=["sightings", "depth"]).depth.shape == (1, 0, 64, 64)


def test_a_returned_array_changes_only_if_it_is_passed_as_out():
    world, eyes = one_box()
    first = eyes.look(ORIGIN, AHEAD, outputs=["sightings", "depth"])
    depth = first.depth
    sightings = first.sightings
    world.set_poses([[0, 0, -7]])
    eyes.look(ORIGIN, AHEAD, outputs=["sightings", "depth"])
    assert depth[0, 0, 32, 32] == pytest.approx(4) and sightings[0, 0, 0, 3] == pytest.approx(4, abs=1e-3)
    assert eyes.look(ORIGIN, AHEAD, outputs=["sightings", "depth"], out=first) is first
    assert depth[0, 0, 32, 32] == pytest.approx(6) and sightings[0, 0, 0, 3] == pytest.approx(6, abs=1e-3)


def test_more_eyes_than_fit_in_one_batch_keep_their_order():
    world, _ = one_box()
    positions = np.linspace([0, 0, 0], [0, 0, 9], 9000)
    eyes = mindseye.Eyes(world, mindseye.Camera(1, 1), backend="cpu")
    depth = eyes.look(positions, AHEAD * 9000, outputs="depth").depth
    np.testing.assert_allclose(depth.ravel(), 4 + positions[:, 2], atol=1e-4)


def test_awareness_of_a_target_builds_up_until_a_reset():
    _, eyes = one_box(2)
    eyes.look(ORIGIN, AHEAD, outputs=[], targets=[1], time=0)
    eyes.reset([1])
    pixels, _, salience, awareness = eyes.look(ORIGIN, AHEAD, outputs=[], targets=[1], time=2).targets[:, 0, 0].T
    assert salience[0] > 0.1
    np.testing.assert_allclose([*pixels, *awareness], [256, 256, 1 - np.exp(-2 * salience[0]), 0], atol=1e-3)


def test_motion_comes_from_poses_or_velocities():
    world, eyes = one_box()
    world.set_poses([[0.1, 0, -5]], seconds=0.1)
    # 1 m/s at 4 m, with a focal length of 32 pixels.
    np.testing.assert_allclose(eyes.look(ORIGIN, AHEAD, outputs="motion").motion[0, 0, 32, 32], [8, 0], atol=1e-3)
    world.set_velocities([[0, 1, 0]])
    np.testing.assert_allclose(eyes.look(ORIGIN, AHEAD, outputs="motion").motion[0, 0, 32, 32], [0, -8], atol=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w, e: w.set_poses(np.zeros((3, 1, 3))), "`positions` must have the shape (worlds=2, entities=1, 3)"),
        (lambda w, e: w.set_poses([[[0, 0, 0]], [[0, np.nan, 0]]]), "`positions[1, 0, 1]` is nan"),
        (lambda w, e: w.set_poses(ORIGIN, [[0, 0, 0, 0]]), "`rotations[0, 0]` is a zero quaternion"),
        (lambda w, e: w.set_poses([[0, 0, 0], [0]]), "`positions` cannot be read as an array"),
        (lambda w, e: e.look(ORIGIN, AHEAD * 2), "`rotations` must have the shape (worlds=2, eyes=1, 4)"),
        (lambda w, e: e.look(ORIGIN, AHEAD, owners=[9]), "owner` is 9"),
        (lambda w, e: e.look(ORIGIN, AHEAD, owners=[-1]), "`owners` must hold whole numbers from 0"),
        (lambda w, e: e.look(ORIGIN, AHEAD, outputs="colour"), "`outputs` is 'colour'"),
        (lambda w, e: e.look(ORIGIN, AHEAD, outputs="id", out=mindseye.Looks(id=np.zeros(3))), "shape (2, 1, 64, 64)"),
        (lambda w, e: w.add("sphere", radios=1), "did you mean `radius`?"),
        (lambda w, e: w.add("sphere", radius=-1), "`radius` must be above 0"),
        (lambda w, e: w.add("sphere", radius=1, color=[1.0, 0.0, 0.0]), "looks to be from 0 to 1"),
        (lambda w, e: w.add_mesh(np.eye(3), [[0, 1, 2]], colors=np.eye(3)), "`colors` looks to be from 0 to 1"),
        (lambda w, e: w.add("sphere", radius=1, position=ORIGIN * 2, id=0), "`id`"),
        (lambda w, e: w.add("mesh", mesh=4), "`mesh` was not added"),
        (lambda w, e: w.add_mesh(ORIGIN, [[0, 1, 2]]), "triangles[0]"),
        (lambda w, e: mindseye.Eyes(w, mindseye.Camera(width=0)), "camera.width"),
        (lambda w, e: mindseye.saliency(np.zeros((4, 4))), "(height, width, 3)"),
    ],
)
def test_errors_name_the_argument_and_change_nothing(call, message):
    world, eyes = one_box(2)
    with pytest.raises(ValueError) as error:
        call(world, eyes)
    assert message in str(error.value)
    assert eyes.look(ORIGIN, AHEAD).sighting_ids[:, 0, :2].tolist() == [[1, 0]] * 2


def test_a_batch_of_entities_is_added_whole_or_not_at_all():
    world, eyes = one_box(2)
    world.add("sphere", radius=1, position=[0, 50, 0], id=5)
    with pytest.raises(ValueError, match="already has"):
        world.add("sphere", radius=1, position=[[0, 0, -2]] * 2, id=4)
    world.set_poses([[0, 0, -7], [0, 50, 0]])
    assert world.entities == 2 and (eyes.look(ORIGIN, AHEAD, outputs="id").id[:, 0, 32, 32] == 1).all()


def test_saliency_follows_the_papers_formula():
    film = np.zeros((2, 1, 3, 3))
    film[:, 0, :2] = [[1, 0, 0], [1, 1, 0]]
    film[1, 0, 2] = 1
    maps = mindseye.saliency(film, model="ava", sequence=True, backend="cpu")
    np.testing.assert_allclose(maps[:, 0], [[1 / 3, 2 / 3, 0], [1 / 3, 2 / 3, 1 / 2]], atol=1e-5)


@pytest.mark.parametrize("cells", [16, 32])
def test_eyes_and_pictures_share_a_smaller_grid(cells):
    world, _ = one_box()
    looks = mindseye.Eyes(world, cells=cells, backend="cpu").look(ORIGIN, AHEAD, outputs=["color", "saliency"])
    picture = looks.color[0, 0]
    np.testing.assert_allclose(mindseye.saliency(picture, cells=cells, backend="cpu"), looks.saliency[0, 0], atol=1e-6)
    assert np.abs(mindseye.saliency(picture, backend="cpu") - looks.saliency[0, 0]).max() > 0.01


@pytest.mark.parametrize("cells", [48, -32, "32"])
def test_other_cells_are_refused(cells):
    with pytest.raises(ValueError, match="`cells` must be 16, 32 or 64"):
        mindseye.Eyes(mindseye.World(), cells=cells, backend="cpu")
    with pytest.raises(ValueError, match="`cells` must be 16, 32 or 64"):
        mindseye.saliency(np.zeros((4, 4, 3), np.uint8), cells=cells, backend="cpu")


def test_other_threads_run_during_a_look():
    world, eyes = one_box()
    positions = np.zeros((4000, 3))
    rotations = np.tile(AHEAD, (4000, 1))
    was_busy = False
    looker = threading.Thread(target=eyes.look, args=(positions, rotations))
    looker.start()
    while looker.is_alive() and not was_busy:
        try:
            world.set_poses([[0, 0, -5]])
        except RuntimeError:
            was_busy = True
    looker.join()
    assert was_busy, "the world is borrowed only within the native call, which must therefore have let go of the GIL"


def test_the_manuals_examples_run():
    page = (Path(__file__).parents[3] / "docs" / "python.md").read_text(encoding="utf-8")
    blocks = [block.split("```")[0] for block in page.split("```python\n")[1:]]
    names = {}
    for block in blocks:
        exec(block, names)  # noqa: S102
    assert names["looks"].mask.any() and names["outcomes"].verdict[names["outcomes"].best] == "met"

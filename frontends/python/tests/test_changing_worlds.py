import copy
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

import mindseye
import numpy as np
import pytest

EYE = ([[0, 0, 0]], [[0, 0, 0, 1]])


def seen(eyes, **arguments):
    return [set(np.unique(view).tolist()) - {0} for view in eyes.look(*EYE, outputs="id", **arguments).id]


def balls(worlds, count=3):
    world = mindseye.World(worlds)
    world.add("sphere", radius=0.4, position=[[x - count / 2, 0, -6] for x in range(count)])
    return world, mindseye.Eyes(world, backend="cpu")


@pytest.mark.parametrize("seed", range(5))
def test_adding_removing_and_hiding_in_some_worlds_agree_with_plain_sets(seed):
    random = np.random.default_rng(seed)
    world, eyes = balls(4)
    having = {id: set(range(4)) for id in (1, 2, 3)}
    for _ in range(25):
        some = np.flatnonzero(random.permutation([1, 0, *random.integers(0, 2, 2)])).tolist()
        id = random.choice(list(having) or [0])
        choice = random.integers(3)
        if choice == 0 and len(having) < 8:
            having[world.add("sphere", radius=0.4, world=some)[0]] = set(some)
        elif choice == 1 and having.get(id, set()) & set(some):
            world.remove(id, world=some)
            having[id] -= set(some)
        elif choice == 2 and id:
            world.remove(id)
            del having[id]
        assert world.ids.tolist() == list(having)
        world.set_poses(np.array([[x - 4, 0, -6] for x in range(len(having))]).reshape(-1, 3))
        shown = random.random((4, len(having))) < 0.8
        world.set_visible(shown)
        assert seen(eyes) == [{id for id, on in zip(having, shown[w]) if on and w in having[id]} for w in range(4)]


def test_a_refused_removal_removes_nothing_and_parts_go_with_their_whole():
    world, eyes = balls(2)
    world.add("sphere", radius=0.3, position=[0, 2, -6], part_of=2)
    world.add("sphere", radius=0.3, position=[0, -2, -6], fixed=True)
    for ids, where, words in [([1, 9], None, "has 9"), ([1, 5], 0, "all worlds share"), (1, 2, "only 2")]:
        with pytest.raises(ValueError, match=words):
            world.remove(ids, world=where)
    world.remove([2, 5])
    assert seen(eyes) == [{1, 3}] * 2 and world.entities == 2


def test_columns_and_looks_can_be_for_some_worlds():
    world, eyes = balls(4, 1)
    world.set_materials([world.add_material(unlit=True)])
    world.set_colors([[[9, 0, 0]], [[0, 9, 0]]], worlds=[3, 1])
    looks = eyes.look(*EYE, outputs="color", worlds=[False, True, True, True])
    assert looks.color[:, 0, 32, 29].tolist() == [[0, 9, 0], [200, 200, 200], [9, 0, 0]]
    assert eyes.look(*EYE, worlds=[]).sightings.shape == (0, 1, 8, 10)


@pytest.mark.parametrize("resetter", [0, 1])
@pytest.mark.parametrize("is_before", [True, False])
def test_a_teleport_beside_a_reset_is_no_motion_and_the_next_step_is(resetter, is_before):
    world, eyes = both = balls(3, 1)

    def moving():
        return eyes.look(*EYE, outputs="motion").motion.any(axis=(1, 2, 3, 4)).tolist()

    steps = [lambda: both[resetter].reset([1]), lambda: world.set_poses([[2, 0, -6]], seconds=0.1)]
    for step in steps if is_before else reversed(steps):
        step()
    assert moving() == [True, False, True]
    world.set_poses([[2.1, 0, -6]], seconds=0.1, worlds=[1])
    assert moving() == [True, True, True]


def everything(eyes, time):
    return vars(eyes.look(*EYE, outputs=["color", "depth", "motion", "sightings"], targets=[1], time=time))


def test_worlds_and_eyes_cross_to_another_process_with_all_that_they_hold():
    world, eyes = balls(64)
    pixels = np.random.default_rng(1).integers(0, 256, (128, 128, 3))
    world.set_light(worlds=range(60), skybox=pixels, lamps=[{"position": [0, 3, 0]}])
    sheet = world.add_mesh([[0, 1, -5], [2, 1, -5], [0, 3, -5]], [[0, 1, 2]], uvs=np.eye(3, 2), per_world=True)
    world.add("mesh", mesh=sheet, material={"texture": copy.deepcopy(mindseye.Texture(pixels)), "flash": {"hertz": 2}})
    world.add("plane", position=[0, -2, 0], checker={"color": "#102030", "size": 1}, fixed=True)
    world.remove(2, world=5)
    world.set_velocities(np.ones((4, 3)))
    everything(eyes, 0.0)
    assert len(pickle.dumps(eyes)) < 1e6, "the worlds share one sky"

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        theirs = pool.submit(everything, eyes, 0.5).result()
    np.testing.assert_equal(theirs, everything(eyes, 0.5))
    assert theirs["targets"][..., 3].all()
    other_world, other_eyes = pickle.loads(pickle.dumps((world, eyes)))
    other_world.remove(1)
    assert 1 in seen(eyes)[0] and 1 not in seen(other_eyes)[0]


def test_a_second_thread_is_told_what_is_wrong():
    simulation = mindseye.Simulation("plaza", backend="cpu")
    thread = threading.Thread(target=simulation.step, args=[30])
    thread.start()
    with pytest.raises(RuntimeError, match="`Simulation.ticks` needs an object that another thread is using"):
        while simulation.ticks < 30:
            pass
    thread.join()


def test_without_a_desktop_nothing_is_printed():
    bare = {name: value for name, value in os.environ.items() if name not in ("XDG_RUNTIME_DIR", "NODEVICE_SELECT")}
    program = "import mindseye; mindseye.Eyes(mindseye.World())"
    assert subprocess.run([sys.executable, "-c", program], env=bare, capture_output=True, check=True).stderr == b""

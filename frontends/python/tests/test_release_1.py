"""FROZEN: a program written against release 0.1.0. Never edit this file; if it fails, a promise to users is broken.

It calls all that is public, by position and by name. Values come from closed forms, and no walker's path is among them.
"""
# ruff: noqa

import mindseye
import mujoco
import numpy as np
import pytest
from mindseye import Camera, Event, Eyes, Imagination, Looks, Memory, Mind, Outcomes, Simulation, Thing, World
from mindseye.mujoco import Mirror
from numpy.testing import assert_allclose

ORIGIN = [[0, 0, 0]]
AHEAD = [[0, 0, 0, 1]]
RED = [200, 20, 20]
CPU = {"backend": "cpu", "threads": 1}


def one_box(worlds=1):
    """From the origin, its face of 2 m at 4 m covers 16×16 of 64×64 pixels."""
    world = World(worlds, light={"sun": 0, "ambient": 1, "sky": [90, 90, 90]})
    ids = world.add("box", half_extents=[1, 1, 1], position=[0, 0, -5], rotation=AHEAD[0], color=RED, id=7)
    assert ids.tolist() == [7]
    return world


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_every_output_shows_a_box(backend):
    world = one_box(2)
    assert (world.worlds, world.entities) == (2, 1)
    world.set_velocities([[1, 0, 0]], [[0, 0, 0]])
    eyes = Eyes(world, Camera(), sightings=3, threshold=0.1, model="contrast", backend=backend, threads=1, adapter=None)
    outputs = ["sightings", "color", "depth", "id", "normals", "motion", "saliency"]
    looks = eyes.look(ORIGIN * 2, AHEAD * 2, owners=[0, 7], outputs=outputs, frame="world")

    middle = (1, 0, 32, 32)
    assert looks.id[middle] == 7 and looks.id.shape == (2, 2, 64, 64) and looks.id.dtype == np.uint32
    assert looks.color[middle].tolist() == RED and looks.color.dtype == np.uint8
    assert looks.saliency[middle] > looks.saliency[1, 0, 0, 0]
    assert_allclose(looks.depth[middle], 4, atol=1e-4)
    assert_allclose(looks.normals[middle], [0, 0, 1], atol=1e-2)
    # 1 m/s at 4 m, with a focal length of 32 pixels.
    assert_allclose(looks.motion[middle], [8, 0], atol=1e-2)

    assert looks.sighting_ids[0].tolist() == [[7, 0, 0], [0, 0, 0]]
    assert looks.mask[0].tolist() == [[True, False, False], [False, False, False]]
    assert mindseye.FEATURES == ("x", "y", "z", "distance", "salience", "pixels", "left", "top", "right", "bottom")
    assert looks.sightings.dtype == np.float32
    assert_allclose(np.delete(looks.sightings[0, 0, 0], 4), [0, 0, -4, 4, 256, 24, 24, 39, 39], atol=1e-2)


def test_poses_move_things_and_out_is_written_over():
    world = one_box(2)
    eyes = Eyes(world=world, camera=Camera(1, 1, 90.0, 0.05, 30.0, "pinhole", None), **CPU)
    world.set_poses([[[0, 0, -3]], [[0, 0, -9]]], AHEAD)
    depth = np.zeros((2, 1, 1, 1), np.float32)
    out = Looks(depth=depth)
    assert eyes.look(positions=ORIGIN, rotations=AHEAD, outputs="depth", out=out) is out
    assert_allclose(depth.ravel(), [2, 8], atol=1e-4)

    # The focal length is half a pixel.
    world.set_poses(positions=[[[0.5, 0, -3]], [[0, 0, -9]]], rotations=AHEAD, seconds=0.25)
    assert_allclose(eyes.look(ORIGIN, AHEAD, outputs="motion").motion[:, 0, 0, 0], [[0.5, 0], [0, 0]], atol=1e-3)
    world.set_velocities(linear=[[0, 0, 0]], angular=[[0, 4, 0]])
    assert_allclose(eyes.look(ORIGIN, AHEAD, outputs="motion").motion[:, 0, 0, 0], [[1, 0], [0.25, 0]], atol=1e-3)


def test_z_up_wxyz_meshes_and_panoramas():
    world = World(worlds=1, up="z", quaternions="wxyz")
    corners = [[0, -9, -9], [0, 9, -9], [0, 0, 9]]
    assert world.add_mesh(corners, [[0, 1, 2]], [RED] * 3) == 0
    mesh = world.add_mesh(vertices=corners, triangles=[[0, 1, 2]], colors=[RED] * 3)
    world.add(shape="mesh", mesh=mesh, position=[-20, 0, 0], fixed=True, scenery=True)
    world.add("box", half_extents=[1, 1, 1], position=[[5, 0, 0]], color="#dc1e1e")
    assert world.entities == 1

    # Its two columns look along -X and +X.
    camera = Camera(width=2, height=1, fov_y_degrees=10, near=0.1, far=50, lens="panoramic", fov_x_degrees=360)
    assert (camera.width, camera.height, camera.near, camera.far) == (2, 1, 0.1, 50)
    assert (camera.lens, camera.fov_x_degrees, camera.fov_y_degrees) == ("panoramic", 360, 10)
    depth = Eyes(world, camera, **CPU).look(ORIGIN, [[1, 0, 0, 0]], outputs="depth").depth
    assert_allclose(depth.ravel(), [20, 4], atol=1e-3)
    # A quarter turn to the right, about Z, puts the box straight ahead.
    looks = Eyes(world, **CPU).look(ORIGIN, [[1, 0, 0, -1]], frame="eye")
    assert_allclose(looks.sightings[0, 0, 0, :3], [0, 4, 0], atol=1e-2)


def test_awareness_of_a_target_rises_with_its_salience_until_a_reset():
    eyes = Eyes(one_box(3), **CPU)
    eyes.look(ORIGIN, AHEAD, outputs=[], targets=[7], time=0)
    eyes.reset([1])
    eyes.reset(worlds=[2])
    targets = eyes.look(ORIGIN, AHEAD, outputs=[], targets=[7], time=2).targets[:, 0, 0]
    assert mindseye.TARGET_FEATURES == ("pixels", "unoccluded", "salience", "awareness")
    salience = targets[0, 2]
    assert salience > 0.1
    assert_allclose(targets[0], [256, 1, salience, 1 - np.exp(-2 * salience)], atol=1e-3)
    assert targets[1:, 3].tolist() == [0, 0]
    eyes.reset()
    assert not eyes.look(ORIGIN, AHEAD, outputs=[], targets=[7], time=4).targets[..., 3].any()


def test_saliency_follows_the_ava_papers_formula():
    film = np.zeros((2, 1, 3, 3), np.uint8)
    film[:, 0, :2] = [[255, 0, 0], [255, 255, 0]]
    film[1, 0, 2] = 255
    out = np.empty((2, 1, 3), np.float32)
    assert mindseye.saliency(images=film, model="ava", sequence=True, out=out, **CPU) is out
    assert_allclose(out[:, 0], [[1 / 3, 2 / 3, 0], [1 / 3, 2 / 3, 1 / 2]], atol=1e-5)
    assert mindseye.saliency(np.zeros((4, 6, 3))).shape == (4, 6)


@pytest.mark.parametrize("tier", ["auto", "sketch", "physics"])
def test_playouts_meet_miss_and_fail_a_goal(tier):
    things = [
        Thing("fixed", "plane"),
        Thing(model="actor", shape="sphere", radius=0.5, position=[0, 0, 0.5], settings={"speed": 4}),
        Thing("constant_velocity", "sphere", radius=0.5, position=[0, 8.05, 0.5], velocity=[0, -2, 0], sought=True),
        Thing("constant_velocity", "sphere", radius=0.5, position=[-2, 1, 0.5], avoided=True),
        Thing("boid", "sphere", radius=0.1, position=[90, 0, 9]),
        Thing("pursuit", "sphere", radius=0.1, position=[-90, 0, 0.1]),
    ]
    straight_rest_left = np.tile([[[1, 0, 0]], [[0, 0, 0]], [[1, 1, 0]]], (1, 4, 1))
    outcomes = Imagination(up="z", quaternions="wxyz", **CPU).play(
        things=things,
        actions=straight_rest_left,
        within=1,
        clearance=1,
        effort=0.5,
        step_seconds=1 / 30,
        steps_per_action=15,
        gravity=9.81,
        tier=tier,
        trajectories=True,
    )
    assert isinstance(outcomes, Outcomes) and outcomes.best == 0
    assert outcomes.verdict.tolist() == ["met", "unmet", "failed"] and outcomes.reached.tolist() == [2, -1, -1]
    # A gap of 7.05 m closes at 6 m/s, which takes 36 whole steps.
    assert_allclose(outcomes.seconds[:2], [1.2, 2], atol=0.01)
    assert_allclose(outcomes.cost[:2], [0.6, 0], atol=0.02)
    assert_allclose(outcomes.closest[1], 4.05, atol=0.01)
    assert_allclose(outcomes.score[:2], [1 + 1 / 2.8, 1 / 5.05], atol=0.01)
    assert_allclose(outcomes.position[0], [0, 4.8, 0.5], atol=0.02)
    assert_allclose(outcomes.trajectories[0, :, 1, 1], [0, 2, 4, np.nan, np.nan], atol=0.01)


def test_a_rigid_thing_falls():
    things = [Thing("actor", "sphere", radius=0.5), Thing("rigid", "box", half_extents=[1, 1, 1], position=[9, 50, 0])]
    assert Imagination().play(things, [[[0, 0, 0]]]).trajectories is None
    paths = Imagination().play(things, [[[0, 0, 0]] * 2], gravity=2, trajectories=True).trajectories
    assert_allclose(paths[0, -1, 1], [9, 49, 0], atol=0.05)


@pytest.fixture
def yard(tmp_path):
    """A guard with id 1, who rings a bell once, and a bird with id 2."""
    path = tmp_path / "yard.toml"
    path.write_text("""
        seconds = 2
        parameters.pause = { default = 1.0 }
        kinds.bird = { shape = "sphere", radius = 0.1, flyer = { speed = 2, home = [0, 50, 0], home_radius = 1000 } }
        spawn = [
            { kind = "guard", position = [0, 1, 0], heading_degrees = 90 },
            { kind = "bird", position = [0, 50, 0], velocity = [2, 0, 0] },
        ]
        [kinds.guard]
        shape = "sphere"
        radius = 0.3
        concepts.calm = { input = 0.25 }
        needs.duty.intensity = 0.5
        needs.duty.goals = [{ do = "wait", seconds = "$pause", event = "ring" }, { do = "wait", seconds = 99 }]
    """)
    return path


def test_a_simulation_is_stepped_read_told_and_resumed(yard, tmp_path):
    simulation = Simulation(scenario=yard, parameters={"pause": 0.5}, seed=7, **CPU)
    assert simulation.step() == []
    (event,) = simulation.step(ticks=9)
    assert isinstance(event, Event) and event.tick in (5, 6) and event.time == event.tick / 10
    assert (event.name, event.agent, event.target, event.position) == ("ring", 1, None, [0, 1, 0])
    assert (simulation.ticks, simulation.time, simulation.ids.tolist()) == (10, 1, [1, 2])
    assert [simulation.kind_of(1), simulation.kind_of(entity=2)] == ["guard", "bird"]
    assert_allclose(simulation.positions, [[0, 1, 0], [2, 50, 0]], atol=0.01)
    assert_allclose(simulation.headings[0], np.pi / 2, atol=1e-5)

    simulation.set_need(1, "duty", 0.25)
    assert_allclose(simulation.levels("duty"), [0.25, np.nan])
    simulation.set_need(agent=1, need="duty", intensity=0.75)
    assert_allclose(simulation.levels(name="duty"), [0.75, np.nan])
    simulation.tell(1, 2, [9, 9, 9])
    simulation.tell(agent=1, entity=2, position=[1, 2, 3])
    mind = simulation.mind(agent=1)
    assert isinstance(mind, Mind) and "duty" in mind.explanation
    assert (mind.motive, mind.target, mind.needs, mind.feelings) == ("duty", None, {"duty": 0.75}, {"calm": 0.25})
    (memory,) = mind.memories
    assert isinstance(memory, Memory) and 0.9 <= memory.time <= 1
    assert (memory.id, memory.kind, memory.position, memory.long_term) == (2, "bird", [1, 2, 3], True)

    simulation.save(tmp_path / "one")
    simulation.save(checkpoint=str(tmp_path / "other"))
    assert Simulation.resume(tmp_path / "one").mind(1).needs == mind.needs
    resumed = Simulation.resume(checkpoint=tmp_path / "other", **CPU)
    assert resumed.step(5) == simulation.step(5)
    assert resumed.summary()["state_hash"] == simulation.summary()["state_hash"]
    assert Simulation(yard).ticks == 0


def test_run_gives_a_summary(yard):
    summary = mindseye.run(scenario=yard, ticks=8, parameters={"pause": 0.5}, seed=7, **CPU)
    expected = {"ticks": 8, "seconds": 0.8, "agents": 2, "seed": 7, "backend": "cpu", "events": {"ring": 1}}
    assert {key: summary[key] for key in expected} == expected
    assert summary.keys() >= {"plan_origin", "state_hash", "counts", "stage_seconds"}
    assert [mindseye.run(yard)["ticks"], mindseye.run(yard, seconds=0.5)["ticks"]] == [20, 5]
    assert "[kinds." in mindseye.demos()["plaza"]
    assert mindseye.run("plaza", ticks=1, parameters={"agents": 3}, **CPU)["agents"] == 3


def test_a_sweep_gives_a_row_per_run(yard, tmp_path):
    options = {"seeds": 2, "first_seed": 5, "seconds": 1, "ray": False, "workers": None, **CPU}
    rows = mindseye.sweep(yard, {"pause": [0.5, 1.5]}, out=tmp_path / "varied", **options)
    found = [(row["pause"], row["seed"], row["ring"], row["error"]) for row in rows]
    assert found == [(0.5, 5, 1, None), (0.5, 6, 1, None), (1.5, 5, 0, None), (1.5, 6, 0, None)]
    rows = mindseye.sweep(scenario=yard, vary=None, parameters={"pause": 0.5}, out=tmp_path / "fixed", **options)
    assert [0.5 <= row["ring.mean_time"] <= 0.6 for row in rows] == [True, True]


def test_mistakes_raise_the_same_classes(yard):
    with pytest.raises(ValueError):
        World().add("sphere", radius=-1)
    with pytest.raises(TypeError):
        World().add("sphere", radius=1, position=["a", "b", "c"])
    with pytest.raises(ValueError):
        mindseye.run(yard, parameters={"unknown": 1})
    with pytest.raises(OSError):
        Simulation(yard, **CPU).save(yard / "below a file")


def test_a_mujoco_model_is_mirrored():
    model = mujoco.MjModel.from_xml_string("""
        <mujoco><worldbody>
          <body><geom size=".2"/><camera name="down" fovy="90"/></body>
          <body pos="0 0 -5"><freejoint/><geom type="box" size="1 1 1" rgba=".9 .1 .1 1"/></body>
          <geom type="box" size="1 1 .1" pos="0 0 -2" group="3"/>
        </worldbody></mujoco>""")
    options = {"width": 32, "height": 16, "near": 0.01, "far": 50, "groups": [0], "hide_own_body": True}
    mirror = Mirror(model=model, worlds=1, cameras=["down"], sightings=2, **options, **CPU)
    assert mirror.cameras == [0] and mirror.world.worlds == 1 and Mirror(model, 2).world.worlds == 2

    def depth():
        return mirror.look(outputs="depth", out=Looks()).depth[0, 0, 8, 16]

    ids = mirror.look().sighting_ids[0, 0]
    assert ids.tolist() == [3, 0], "MuJoCo numbers the world body's geoms first"
    assert mirror.root_bodies(ids).tolist() == mirror.root_bodies(ids=ids).tolist() == [2, -1]
    assert depth() == pytest.approx(4, abs=1e-4)

    data = mujoco.MjData(model)
    data.qpos[2] = -7
    mujoco.mj_forward(model, data)
    mirror.sync(data)
    mirror.sync(data=[data], seconds=0.1)
    assert depth() == pytest.approx(6, abs=1e-4)

    arrays = {name: getattr(data, name)[None].copy() for name in ["geom_xpos", "geom_xmat", "cam_xpos", "cam_xmat"]}
    arrays["cam_xpos"][..., 2] = -1
    mirror.sync_arrays(*arrays.values())
    mirror.sync_arrays(**arrays, seconds=0.1)
    assert depth() == pytest.approx(5, abs=1e-4)

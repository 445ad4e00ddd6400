import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from mindseye import Candidate, Cost, Imagination, Planner, Pool, Thing

ROBOT = Thing("actor", "sphere", radius=0.3, settings={"drive": "unicycle", "speed": 1.2, "turn_degrees": 90})
PERSON = Thing("constant_velocity", "sphere", radius=0.25, labels="person")
COSTS = [Cost.distance([0, 0, -8], 10), Cost.clearance("person", 0.25, 30), Cost.touch("person", 1000)]


def crossing(people=5, backend="cpu", **keys):
    keys = {"running": COSTS, "steps_per_action": 4, "gravity": 0, **keys}
    return Imagination(backend=backend).compile([ROBOT, *[PERSON] * people], **keys)


@pytest.mark.parametrize(("backend", "tier"), [("cpu", "auto"), ("gpu", "auto"), ("cpu", "physics")])
def test_costs_and_final_states_are_those_of_a_plain_rollout(backend, tier):
    random = np.random.default_rng(1)
    positions = random.uniform(-2, 2, (3, 6, 3)) * [1, 0, 1]
    velocities = random.uniform(-1, 1, (3, 6, 3)) * [1, 0, 1]
    headings = random.uniform(-3, 3, (3, 6))
    controls = random.uniform(-1, 1, (3, 20, 5, 2))
    image = crossing(backend=backend, tier=tier)
    image.update(positions=positions, velocities=velocities, headings=headings)
    rollouts = image.play(controls, trajectories=True)

    robot = np.repeat(positions[:, :1], 20, axis=1)
    heading = np.repeat(headings[:, :1], 20, axis=1)
    cost = np.zeros((3, 20))
    for step in range(20):
        speed, turn = np.moveaxis(controls[:, :, step // 4], -1, 0)
        heading += np.pi / 20 * turn
        robot -= 0.12 * speed[..., None] * np.stack([np.sin(heading), 0 * heading, np.cos(heading)], -1)
        people = positions[:, None, 1:] + 0.1 * (step + 1) * velocities[:, None, 1:]
        gap = np.linalg.norm(people - robot[:, :, None], axis=-1).min(-1) - 0.55
        cost += np.linalg.norm(robot - [0, 0, -8], axis=-1) + 3 * np.exp(-4 * gap) + 100 * (gap < 0)
    np.testing.assert_allclose(rollouts.cost, cost, rtol=1e-3)
    np.testing.assert_allclose(rollouts.final.positions[:, :, 0], robot, atol=1e-4)
    np.testing.assert_allclose(np.cos(rollouts.final.headings[:, :, 0] - heading), 1, atol=1e-5)
    np.testing.assert_allclose(rollouts.trajectories[:, :, -1], rollouts.final.positions, atol=1e-5)
    assert (rollouts.verdict == "unmet").all()


def test_final_states_go_on_in_the_hosts_own_axes():
    gait = {"drive": "car", "speed": 2, "turn_radius": 1, "acceleration": 1}
    car = Thing("actor", "box", half_extents=[0.3, 0.5, 0.2], position=[0, 0, 0.2], settings=gait)
    imagination = Imagination(up="z", quaternions="wxyz", backend="cpu")
    image = imagination.compile([car, Thing("fixed", "plane")], running=[Cost.smoothness()], steps_per_action=5)
    controls = np.array([[[1, 0.5], [1, 0.2], [0.5, -1], [1, 0]]])
    whole = image.play(controls)
    first = image.play(controls[:, :2])
    x, y, z = first.final.positions[0, 0, 0]
    assert x < 0 < y and z == pytest.approx(0.2, abs=1e-4), "it has gone along +Y, and to the left"
    half = first.final.headings[0, 0, 0] / 2
    np.testing.assert_allclose(first.final.rotations[0, 0, 0], [np.cos(half), 0, 0, np.sin(half)], atol=1e-6)
    image.update(first.final[:, 0])
    second = image.play(controls[:, 2:])
    np.testing.assert_allclose(second.final.positions, whole.final.positions, atol=1e-4)
    np.testing.assert_allclose(first.cost + second.cost, whole.cost, atol=1e-4)


def test_touching_an_avoided_wall_fails_in_both_calls():
    ball = Thing("actor", "sphere", radius=0.3, position=[0, 0.3, 0], settings={"speed": 1})
    wall = Thing("fixed", "box", half_extents=[10, 1, 0.1], position=[5, 1, -2], avoided=True)
    things = [Thing("fixed", "plane"), ball, wall]
    imagination = Imagination(backend="cpu")
    controls = [[[1, 0, 0]] * 30, [[0, 0, 0]] * 30]
    assert imagination.play(things, controls, clearance=0.5).verdict.tolist() == ["failed", "unmet"]
    outcomes = imagination.compile(things, clearance=0.25).play(controls).outcomes
    assert outcomes.verdict.tolist() == [["failed", "unmet"]]
    assert outcomes.seconds[0, 0] == pytest.approx(1.4)


def test_a_mesh_and_a_height_field_are_solid_with_z_up():
    ball = Thing("actor", "sphere", radius=0.3, position=[0, 0, 2])
    sheet = Thing("fixed", "mesh", vertices=[[-5, -5, 1], [5, -5, 1], [0, 5, 1]], triangles=[[0, 1, 2]])
    field = Thing("fixed", "height_field", heights=np.ones((2, 2)), size=[10, 10])
    for ground in (sheet, field):
        end = Imagination(up="z", backend="cpu").compile([ball, ground]).play(np.zeros((1, 20, 2))).final
        np.testing.assert_allclose(end.positions[0, 0, 0], [0, 0, 1.3], atol=0.01)


def test_a_pool_finds_out_who_gives_chase():
    def scene(model):
        people = [Thing(model, "sphere", radius=0.25, position=[9, 0, 0], labels="person"), PERSON]
        return Imagination(backend="cpu").compile([ROBOT, *people], steps_per_action=5, gravity=0)

    truth, image = scene("pursuit"), scene("constant_velocity")
    pool = Pool(image, {"steady": Candidate("constant_velocity", of="person"), "chase": Candidate("pursuit", of="person")})
    assert pool.choices == [None, "steady", "steady"]
    truth.update(positions=[[0, 0, 0], [9, 0, 0], [0, 0, 0]])
    controls = [[1, 0]]
    image.update(truth.play([controls]).final[0, 0])
    pool.observe(controls)
    assert pool.choices == [None, "chase", "steady"]
    # From rest at 10 m/s², five steps of 0.1 s take it 1.5 m, on a slight curve after the moving robot.
    np.testing.assert_allclose(pool.deviations[1], [1.5, 0], rtol=0.01, atol=1e-3)
    assert image.play([controls]).final.velocities[0, 0, 1, 2] < -0.3, "the image now has it follow the robot"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: it.play(np.zeros((4, 2))), "`controls` must have the shape (starts=1, playouts, actions, 2)"),
        (lambda it: it.play(np.zeros((1, 4, 3))), "a unicycle takes speed and turn"),
        (lambda it: it.play(np.zeros((0, 4, 2))), "needs at least one of each"),
        (lambda it: it.play([[[0, 0], [0, -1.01]]]), "`controls[0, 0, 1, 1]` must be from -1 to 1, but is -1.01"),
        (lambda it: it.play([[[np.inf, 0]]]), "must be from -1 to 1, but is inf"),
        (lambda it: it.update(positions=np.zeros((5, 3))), "`positions` must have the shape (starts, things=6, 3)"),
        (lambda it: it.update(velocities=np.full((6, 3), np.nan)), "`velocities[0, 0]` is nan"),
        (lambda it: it.update(positions=np.zeros((2, 6, 3)), headings=np.zeros((3, 6))), "`positions` has 2"),
        (lambda it: it.update(positions=np.zeros((2, 6, 3)), last_controls=[2, 0]), "`last_controls` must be from -1"),
        (lambda it: Planner(it, actions=0), "`actions` must be from 1 to"),
        (lambda it: Planner(it, actions=4, risk="worst"), "worst_tenth"),
        (lambda it: Pool(it, {"a": Candidate("boid", of="persons")}), "did you mean `person`?"),
        (lambda _: crossing(running=[Cost.touch("people")]), "`running[0].to` is `people`, which is no thing's label"),
        (lambda _: crossing(terminal=[Cost.effort(-1)]), "`terminal[0].weight` must not be negative"),
        (lambda _: crossing(terminal=[Cost.speed(np.nan)]), "`terminal[0].speed` is nan, but must be finite"),
        (lambda _: crossing(running=[Cost.distance(np.array([0, np.inf, 0]))]), "`point[1]` is inf"),
        (lambda it: Planner(it, actions=4, spread=np.float32("inf")), "`spread` is inf"),
        (lambda _: crossing(gravity=9.81), "add a plane, or set `gravity` to 0"),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(call, message):
    image = crossing()
    with pytest.raises(ValueError, match=re.escape(message)):
        call(image)
    assert image.starts == 1


def example(name):
    return runpy.run_path(str(Path(__file__).parents[1] / "examples" / f"{name}.py"))["main"]()


def test_the_robot_crosses_without_a_touch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert example("crossing_robot") >= 39
    assert (tmp_path / "crossing_robot.png").stat().st_size > 10_000


def test_the_plan_that_allows_for_doubt_is_seen_least(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    heedless, trusting, careful = example("unseen")
    assert heedless > 0.9 > trusting > 0.2
    assert careful < 0.1

import runpy
from pathlib import Path

import mujoco
import numpy as np
import pytest
from mindseye.mujoco import Mirror

SIDE = 96


def torus():
    around, across = np.meshgrid(np.arange(24), np.arange(12), indexing="ij")
    a = around * np.pi / 12
    b = across * np.pi / 6
    vertices = np.stack([(0.5 + 0.2 * np.cos(b)) * np.cos(a), (0.5 + 0.2 * np.cos(b)) * np.sin(a), 0.2 * np.sin(b)], -1)
    corners = [(around + i) % 24 * 12 + (across + j) % 12 for i, j in [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]]
    return " ".join(map(str, vertices.ravel())), " ".join(map(str, np.stack(corners, -1).ravel()))


def scene():
    vertices, faces = torus()
    hills = " ".join(map(str, np.random.default_rng(1).random(35)))
    return mujoco.MjModel.from_xml_string(f"""
    <mujoco>
      <asset>
        <mesh name="ring" vertex="{vertices}" face="{faces}" scale="1 1.4 1"/>
        <hfield name="hills" nrow="5" ncol="7" size="1.5 1 .6 .2" elevation="{hills}"/>
      </asset>
      <worldbody>
        <geom type="plane" size="5 4 1"/>
        <geom type="hfield" hfield="hills" pos="-2 1.5 .3" euler="0 0 20"/>
        <geom name="hidden" type="box" size="1 1 1" pos="0 -2 1" group="3"/>
        <geom type="box" size="1 1 1" pos="2 -2 1" rgba="1 1 1 0"/>
        <camera pos="0 -5 2.5" xyaxes="1 0 0 0 .4 1" fovy="60"/>
        <camera pos="4 3 4" mode="targetbody" target="robot" fovy="45"/>
        <body name="robot" pos="0 0 1.2" euler="20 30 0">
          <freejoint/>
          <geom type="mesh" mesh="ring" rgba=".9 .1 .1 1"/>
          <camera pos="0 0 1.5" euler="25 0 40" fovy="60"/>
          <body pos="1 0 0"><joint type="ball"/><geom type="capsule" size=".15 .4" rgba=".9 .1 .1 1"/></body>
        </body>
        <body pos="2 1 1" euler="50 0 10"><freejoint/><geom type="mesh" mesh="ring" euler="0 70 0"/></body>
        <body pos="1.5 -1 1" euler="0 40 10"><freejoint/><geom type="cylinder" size=".3 .5"/></body>
        <body pos="-1.5 -1 1" euler="170 10 0"><freejoint/><geom type="ellipsoid" size=".2 .4 .6"/></body>
        <body pos="0 2 1" euler="10 20 170"><freejoint/><geom type="box" size=".2 .4 .6"/></body>
        <body pos="-.5 -2 .5"><freejoint/><geom size=".3"/></body>
      </worldbody>
    </mujoco>""")


def after(model, steps):
    data = mujoco.MjData(model)
    for _ in range(steps):
        mujoco.mj_step(model, data)
    mujoco.mj_forward(model, data)
    return data


def rays(model, data, camera):
    """MuJoCo's own ids and depths."""
    steps = ((np.arange(SIDE) + 0.5) / SIDE * 2 - 1) * np.tan(np.radians(model.cam_fovy[camera]) / 2)
    ids = np.zeros((SIDE, SIDE), int)
    depths = np.zeros((SIDE, SIDE))
    geom = np.zeros(1, np.int32)
    groups = np.array([1, 1, 1, 0, 0, 0], np.uint8)
    for row, column in np.ndindex(SIDE, SIDE):
        ray = data.cam_xmat[camera].reshape(3, 3) @ [steps[column], -steps[row], -1]
        depths[row, column] = max(mujoco.mj_ray(model, data, data.cam_xpos[camera], ray, groups, True, -1, geom), 0)
        ids[row, column] = geom[0] + 1
    return ids, depths


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_ids_and_depth_match_mujocos_own_rays(backend):
    model = scene()
    worlds = [after(model, 0), after(model, 150)]
    mirror = Mirror(model, 2, width=SIDE, height=SIDE, backend=backend)
    mirror.sync(worlds)
    looks = mirror.look(outputs=["id", "depth"])
    for world, camera in np.ndindex(2, 3):
        ids, depths = rays(model, worlds[world], camera)
        agreement = ((looks.id[world, camera] == ids) & (abs(looks.depth[world, camera] - depths) < 1e-3)).mean()
        print(f"world {world}, camera {camera}: {agreement:.4%}")
        assert agreement >= 0.998
    assert len(np.unique(looks.id)) == 1 + model.ngeom - 2


def test_a_robot_is_one_sighting_and_groups_are_honoured():
    model = scene()
    robot = model.body("robot").id
    mirror = Mirror(model, hide_own_body=True, backend="cpu")
    looks = mirror.look(outputs=["sightings", "id"])
    best = looks.sightings[0, 0, 0]
    is_robot = mirror.root_bodies(looks.id[0]) == robot
    assert mirror.root_bodies(looks.sighting_ids)[0, 0, 0] == robot and best[5] == is_robot[0].sum()
    assert len(np.unique(looks.id[0, 0][is_robot[0]])) == 2 and not is_robot[2].any()
    alone = Mirror(model, groups=[3], cameras=[0], backend="cpu").look(outputs="id")
    assert np.unique(alone.id).tolist() == [0, model.geom("hidden").id + 1]


def test_batched_arrays_give_what_mjdata_does():
    model = scene()
    data = after(model, 100)
    mirror = Mirror(model, backend="cpu")
    mirror.sync(data)
    expected = mirror.look(outputs="depth").depth
    mirror = Mirror(model, backend="cpu")
    assert (mirror.look(outputs="depth").depth != expected).any(), "the bodies have fallen since the start"
    poses = [data.geom_xpos[None], data.geom_xmat.reshape(1, -1, 3, 3), data.cam_xpos[None], data.cam_xmat[None]]
    mirror.sync_arrays(*poses)
    np.testing.assert_array_equal(mirror.look(outputs="depth").depth, expected)
    with pytest.raises(ValueError, match=r"`geom_xpos` must have the shape \(worlds=1, ngeom=11, 3\)"):
        mirror.sync_arrays(data.geom_xpos, *poses[1:])


@pytest.mark.parametrize(
    ("name", "result"),
    [("mujoco_rover", "reached the beacon"), ("mesa_foragers", "ate 20 ripe berries and 0 green ones")],
)
def test_the_examples_do_what_they_say(name, result):
    assert runpy.run_path(str(Path(__file__).parents[1] / "examples" / f"{name}.py"))["main"]() == result


@pytest.mark.parametrize(("page", "printed"), [("README.md", "beacon\n"), ("docs/mujoco.md", "")])
def test_the_manuals_examples_run(page, printed, monkeypatch, capsys):
    monkeypatch.chdir(Path(__file__).parents[3])
    block = Path(page).read_text(encoding="utf-8").split("```python\n")[1].split("```")[0]
    exec(block, {})  # noqa: S102
    assert capsys.readouterr().out == printed

"""The mirror's colours, against MuJoCo's own renderer."""

import mujoco
import numpy as np
import pytest
from mindseye.mujoco import Mirror

SIDE = 96
CAMERA = '<camera pos="0 -3 2" xyaxes="1 0 0 0 .55 .83" {}/>'
LIGHTS = '<light pos="0 -1 3" dir="0 .3 -1"/><light directional="true" dir="1 0 -1" diffuse=".3 .1 0"/>'
FLOOR = '<geom type="plane" size="{} .1" pos="0 0 -.6" material="flat"/>'
SHAPES = ['size=".4"', 'type="box" size=".2 .3 .4"', 'type="capsule" size=".2 .3"', 'type="cylinder" size=".3 .35"',
          'type="ellipsoid" size=".3 .4 .5"', 'type="mesh" mesh="rock"']  # fmt: skip
CLOTH = """<flexcomp name="cloth" type="grid" count="6 6 1" dim="2" spacing=".3 .3 .3" pos="0 0 .5" rgba="1 .3 .1 1">
           <edge equality="true"/><pin id="0 5"/></flexcomp>"""


def shapes(material, without="nothing"):
    places = (f'pos="{i % 3 - 1} {i // 3 * 1.2 - 0.6} 0" euler="20 30 {40 * i}"' for i in range(6))
    geoms = (f'<geom {shape} {place} material="{material}"/>' for shape, place in zip(SHAPES, places))
    return "".join(geom for geom in geoms if f'type="{without}"' not in geom)


def model_of(body, camera=""):
    model = mujoco.MjModel.from_xml_string(f"""
    <mujoco>
      <visual><quality offsamples="0"/></visual>
      <asset>
        <texture name="flat" type="2d" builtin="flat" width="64" height="64"/>
        <texture name="cube" type="cube" builtin="flat" width="64"/>
        <texture type="skybox" builtin="flat" width="64"/>
        <material name="flat" texture="flat" texrepeat="2 1"/>
        <material name="cube" texture="cube" texuniform="true"/>
        <material name="glass" rgba="1 .2 .2 .3"/>
        <material name="shiny" rgba=".2 .5 .2 1" emission=".4" specular="1" shininess=".1"/>
        <mesh name="rock" vertex="-.4 -.3 -.3 .5 -.3 -.2 0 .6 -.3 0 0 .4 .2 -.4 .3"/>
      </asset>
      <worldbody>{CAMERA.format(camera)}{body}</worldbody>
    </mujoco>""")
    patches = np.random.default_rng(1).integers(0, 256, (len(model.tex_data) // (3 * 64 * 32), 2, 3))
    model.tex_data[:] = patches.repeat(32, axis=0).repeat(32, axis=1).ravel()
    return model


def error(mirror, model, data):
    """The mean difference from MuJoCo's picture, of 255."""
    mirror.sync(data)
    with mujoco.Renderer(model, SIDE, SIDE) as renderer:
        renderer.update_scene(data, 0)
        for flag in ("SHADOW", "REFLECTION", "HAZE"):
            renderer.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = 0
        return np.abs(mirror.look(outputs="color").color[0, 0].astype(int) - renderer.render()).mean()


def posed(model):
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    return data


@pytest.mark.filterwarnings("error:Mindseye")
@pytest.mark.parametrize("backend", ["cpu", "gpu"])
@pytest.mark.parametrize(
    ("body", "camera", "bound"),
    [
        (LIGHTS + FLOOR.format("2 1.5") + shapes("flat", without="box"), "", 3),
        (LIGHTS + FLOOR.format("2 1.5") + shapes("cube", without="mesh"), "", 3),
        (LIGHTS + FLOOR.format("0 1") + shapes("glass"), "", 3),
        (shapes("shiny"), 'resolution="96 96" sensorsize=".04 .03" focal=".03 .035" principal=".005 .003"', 3),
        # These show the differences that docs/mujoco.md lists, and hold to the bound that it gives.
        (LIGHTS + FLOOR.format("0 0") + shapes("cube"), "", 8),
        (FLOOR.format("2 2") + shapes("flat"), 'projection="orthographic" fovy="3"', 8),
    ],
)
def test_colours_match_mujocos_own(body, camera, bound, backend):
    model = model_of(body, camera)
    mirror = Mirror(model, width=SIDE, height=SIDE, backend=backend)
    assert error(mirror, model, posed(model)) < bound
    assert error(Mirror(model, width=SIDE, height=SIDE, flat=True, backend="cpu"), model, posed(model)) > 20


def test_changes_to_the_model_show_at_the_next_sync():
    model = model_of(LIGHTS + FLOOR.format("2 2") + shapes("shiny"))
    mirror = Mirror(model, width=SIDE, height=SIDE, backend="cpu")
    changes = [
        (model.geom_size, 1, 0.9),
        (model.geom_rgba, 1, [0, 0, 1, 1]),
        (model.mat_rgba, 3, [1, 1, 0, 1]),
        (model.geom_rgba, 0, [1, 1, 1, 0]),
        (model.light_diffuse, 0, [0, 0, 0]),
        (model.light_dir, 1, [0, 1, 0]),
        (model.cam_fovy, 0, 70),
    ]
    for field, row, value in changes:
        before = mirror.look(outputs="color").color
        field[row] = value
        assert error(mirror, model, posed(model)) < 1.5
        assert (mirror.look(outputs="color").color != before).mean() > 0.01


def test_a_flex_is_seen_in_each_worlds_own_shape():
    model = model_of(LIGHTS + CLOTH)
    fallen = posed(model)
    mujoco.mj_step(model, fallen, 200)
    mujoco.mj_forward(model, fallen)
    mirror = Mirror(model, width=SIDE, height=SIDE, backend="cpu")
    assert error(mirror, model, fallen) < 1.5
    both = Mirror(model, 2, width=SIDE, height=SIDE, backend="cpu")
    both.sync([posed(model), fallen])
    ids = both.look(outputs="id").id
    assert (ids[1] == mirror.look(outputs="id").id[0]).all() and (ids[0] != ids[1]).mean() > 0.03
    assert np.unique(ids).tolist() == [0, model.ngeom + 1]


def test_a_camera_sees_out_of_its_own_head_as_far_as_mujocos_does():
    model = mujoco.MjModel.from_xml_string("""
    <mujoco>
      <asset><mesh name="head" vertex="-9 -9 -9  9 -9 -9  0 9 -9  0 0 9"/></asset>
      <worldbody>
        <geom type="mesh" mesh="head"/><camera xyaxes="1 0 0 0 0 1"/>
        <geom type="box" size="10 10 20" pos="0 90 0"/>
      </worldbody>
    </mujoco>""")
    assert Mirror(model, backend="cpu").look(outputs="depth").depth[0, 0, 32, 32] == pytest.approx(80)


def test_on_a_textured_table_the_objects_are_the_sightings():
    things = "".join(
        f'<body pos="{x} 0 .2"><freejoint/><geom size=".12" rgba="{rgb} 1"/></body>'
        for x, rgb in [(-0.9, "1 0 0"), (-0.3, "0 .8 0"), (0.3, "0 0 1"), (0.9, "1 1 1")]
    )
    model = mujoco.MjModel.from_xml_string(f"""
    <mujoco>
      <asset>
        <texture name="wood" type="2d" builtin="checker" rgb1=".6 .45 .3" rgb2=".5 .36 .22" width="64" height="64"/>
        <material name="wood" texture="wood" texrepeat="12 12"/>
      </asset>
      <worldbody>{CAMERA.format("")}{LIGHTS}<geom type="box" size="4 4 .05" material="wood"/>{things}</worldbody>
    </mujoco>""")
    assert sorted(Mirror(model, backend="cpu").look().sighting_ids[0, 0, :4]) == [2, 3, 4, 5]


def test_what_is_left_out_gets_one_short_warning():
    model = model_of('<site/><site pos="1 0 0"/><light type="point"/>' + shapes("flat"))
    with pytest.warns(UserWarning) as caught:
        Mirror(model, backend="cpu")
    assert [str(it.message) for it in caught] == ["Mindseye's mirror leaves out sites, point and image lights"]

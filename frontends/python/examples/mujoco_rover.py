"""A MuJoCo rover drives to whatever stands out most. It needs the extra `mujoco`."""

import mujoco
import numpy as np
from mindseye.mujoco import Mirror

SCENE = """
<mujoco>
  <worldbody>
    <geom type="plane" size="0 0 1" rgba=".45 .45 .45 1"/>
    <body name="rock" pos="5 -2 .3"><geom type="box" size=".3 .3 .3" rgba=".47 .47 .45 1"/></body>
    <body name="beacon" pos="6 3 .3"><geom size=".3" rgba=".9 .1 .1 1"/></body>
    <body name="rover" pos="0 0 .25">
      <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/><joint axis="0 0 1"/>
      <geom type="box" size=".3 .2 .1"/>
      <camera pos="0 0 .4" xyaxes="0 -1 0 0 0 1" fovy="90"/>
    </body>
  </worldbody>
</mujoco>
"""


def main() -> str:
    model = mujoco.MjModel.from_xml_string(SCENE)
    data = mujoco.MjData(model)
    mirror = Mirror(model, hide_own_body=True)
    while data.time < 30:
        mujoco.mj_step(model, data, nstep=50)
        mirror.sync(data)
        looks = mirror.look(frame="eye")
        right, ahead, _, distance = looks.sightings[0, 0, 0, :4]
        heading = data.qpos[2]
        if not looks.mask[0, 0, 0]:
            data.qvel[:] = 0, 0, 1
        elif distance > 1.5:
            data.qvel[:] = np.cos(heading), np.sin(heading), -2 * np.arctan2(right, ahead)
        else:
            return f"reached the {model.body(mirror.root_bodies(looks.sighting_ids)[0, 0, 0]).name}"
    return "reached nothing"


if __name__ == "__main__":
    print(main())

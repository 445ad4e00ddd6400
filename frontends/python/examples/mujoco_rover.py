"""A MuJoCo rover drives to whatever stands out most. It needs the extra `mujoco`."""

from pathlib import Path

import mujoco
import numpy as np
from mindseye.mujoco import Mirror


def main() -> str:
    model = mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("rover.xml")))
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

"""Stands in for the LIBERO package: a Panda with robosuite's names and motors, and a red box.

The real server script runs on it, in a child process. The task is won when the box is lifted.
"""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import mujoco
import numpy as np

BASE, TABLE_Z, BOX_AT = np.array([-0.6, 0.0, 0.912]), -0.012, (0.5, 0.1)


def install(folder, arm):
    """Writes the package and its model, and returns a Python that finds them."""
    from rtp_ros.robot.description import load_spec

    (envs := folder / "libero" / "libero" / "envs").mkdir(parents=True)
    for module in (envs / "env_wrapper.py", envs.parent / "benchmark.py"):
        module.write_text(Path(__file__).read_text())
    mujoco.mj_saveModel(_model(load_spec(arm, visuals=False), arm), str(folder / "task.mjb"))
    python = folder / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{folder}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    return python


def _model(spec, arm):
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 20
    spec.visual.quality.offsamples = 0
    for gone in (*spec.equalities, *spec.excludes):
        spec.delete(gone)
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = 0, 1
    base = spec.body(arm.base_frame)
    base.name, base.pos = "robot0_link0", BASE
    on_joint = {"trntype": mujoco.mjtTrn.mjTRN_JOINT}
    for number, name in enumerate(arm.joints, 1):
        joint = spec.joint(name)
        joint.name, joint.armature = f"robot0_joint{number}", 5 / number
        spec.add_actuator(name=f"robot0_torq_j{number}", target=joint.name, **on_joint)
    for number, span in ((1, (0, 0.04)), (2, (-0.04, 0))):
        joint = spec.joint(f"panda_finger_joint{number}")
        joint.name, joint.axis, joint.range = f"gripper0_finger_joint{number}", (0, 1, 0), span
        joint.armature, joint.damping[0] = 1, 100
        name = f"gripper0_gripper_finger_joint{number}"
        spec.add_actuator(name=name, target=joint.name, **on_joint).set_to_position(kp=1000)
    world, box = spec.worldbody, {"type": mujoco.mjtGeom.mjGEOM_BOX, "group": 1}
    world.add_geom(pos=np.add(BASE, (0.8, 0, TABLE_Z - 0.02)), size=(0.65, 0.7, 0.02), **box)
    body = world.add_body(name="box", pos=np.add(BASE, (*BOX_AT, TABLE_Z + 0.04)))
    body.add_freejoint()
    body.add_geom(size=(0.025, 0.02, 0.04), rgba=(0.85, 0.1, 0.1, 1), mass=0.05, **box)
    view = {"pos": (0.66, 0, 1.61), "quat": (0.638, 0.305, 0.305, 0.638), "fovy": 45}
    world.add_camera(name="agentview", **view)
    return spec.compile()


def get_benchmark(suite):
    return lambda: SimpleNamespace(
        get_task_init_states=lambda task: [0.0, 0.02, 0.04],
        get_task_bddl_file_path=lambda task: Path(os.environ["PYTHONPATH"], "task.mjb"),
    )


class ControlEnv:
    language_instruction = "lift the red box"

    def __init__(self, path, **_):
        self._model = mujoco.MjModel.from_binary_path(str(path))
        self._data = mujoco.MjData(self._model)
        self.sim = SimpleNamespace(model=self, data=self)
        self.env = SimpleNamespace(
            parsed_problem={"goal_state": [["up", "box_1"]]},
            objects_dict={"box_1": None},
            obj_body_id={"box_1": self._model.body("box").id},
        )

    def seed(self, seed):
        pass

    def reset(self):
        mujoco.mj_resetData(self._model, self._data)

    def set_init_state(self, shift):
        self._data.qpos[:9] = 0, -0.16, 0, -2.0, 0, 1.84, 0.785, 0.04, -0.04
        self._data.qpos[9] += shift
        mujoco.mj_forward(self._model, self._data)

    def _post_process(self):
        pass

    def check_success(self):
        return self._data.body("box").xpos[2] > BASE[2] + 0.15

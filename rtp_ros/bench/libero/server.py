"""LIBERO's tasks, served one at a time to the parent process.

This script runs in LIBERO's own environment, and imports nothing of rtp_ros. The model, the physics
and the success check are LIBERO's, and only the arm's controller is ours. Poses are in the frame of
the arm's base.
"""

from __future__ import annotations

import functools
import itertools
import math
import os
import sys
import traceback
from multiprocessing.connection import Connection
from typing import Any

import cv2
import mujoco
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_JOINTS = [f"robot0_joint{number}" for number in range(1, 8)]
_MOTORS = [f"robot0_torq_j{number}" for number in range(1, 8)]
_FINGERS = ["gripper0_finger_joint1", "gripper0_finger_joint2"]
_FINGER_SERVOS = ["gripper0_gripper_finger_joint1", "gripper0_gripper_finger_joint2"]
_BASE, _CAMERA = "robot0_link0", "agentview"
_STIFFNESS_NM_RAD = np.array([4500.0] * 5 + [1500.0] * 2)
_CHECK_EVERY_S = 0.05
"""LIBERO's control period, after each of which it checks for success."""
_COLLISION_GROUP = 0
_TEXTURE_SIDE = 1024
"""Larger textures take seconds to upload, and no object covers this many pixels in an image."""


class Server:
    """One LIBERO task. Each public method is a request that the parent process can make."""

    def __init__(self, suite: str, task: int, timestep_s: float, servo_lag_s: float) -> None:
        from libero.libero.benchmark import get_benchmark
        from libero.libero.envs.env_wrapper import ControlEnv

        tasks = get_benchmark(suite)()
        self._states, self._servo_lag_s = tasks.get_task_init_states(task), servo_lag_s
        self._env = ControlEnv(
            tasks.get_task_bddl_file_path(task),
            use_camera_obs=False,
            has_offscreen_renderer=False,
            hard_reset=False,
        )
        self._model, self._data = self._env.sim.model._model, self._env.sim.data._data
        model = self._model
        if not math.isclose(model.opt.timestep, timestep_s):
            raise ValueError(f"its time step is {model.opt.timestep} s, not {timestep_s} s")
        self._positions = [model.joint(name).qposadr[0] for name in _JOINTS + _FINGERS]
        self._dofs = np.array([model.joint(name).dofadr[0] for name in _JOINTS + _FINGERS])
        self._motors = np.array([model.actuator(name).id for name in _MOTORS])
        self._finger_servos = [model.actuator(name).id for name in _FINGER_SERVOS]
        self._graphics: mujoco.MjrContext | None = None
        self._met_at_s: float | None = None
        self._checked_s = 0.0

    def start(self, state: int) -> str:
        """Sets up one of the task's initial states, and returns the instruction."""
        if state >= len(self._states):
            raise ValueError(f"this task has initial states 0-{len(self._states) - 1} only")
        self._env.seed(state)  # a reset draws the fixtures' poses, which no initial state holds
        self._env.reset()
        self._env.set_init_state(self._states[state])
        self._data.time, self._checked_s, self._met_at_s = 0.0, 0.0, None
        return str(self._env.language_instruction)

    def step(self, targets: Array, opening_m: float) -> dict[str, Any]:
        """Runs one step of physics for each row of joint targets, and returns the joint states."""
        data, joints, dofs = self._data, np.array(self._positions[:-2]), self._dofs[:-2]
        data.ctrl[self._finger_servos] = opening_m / 2, -opening_m / 2
        for target in targets:
            error = target - data.qpos[joints] - self._servo_lag_s * data.qvel[dofs]
            data.ctrl[self._motors] = _STIFFNESS_NM_RAD * error + data.qfrc_bias[dofs]
            mujoco.mj_step(self._model, data)
        if data.time - self._checked_s > _CHECK_EVERY_S - 1e-6:
            self._checked_s = data.time
            self._env._post_process()
            if self._met_at_s is None and self._env.check_success():
                self._met_at_s = data.time
        positions, velocities = data.qpos[self._positions], data.qvel[self._dofs]
        return {
            "time_s": data.time,
            "positions": positions[:-2],
            "velocities": velocities[:-2],
            "external_torques": data.qfrc_constraint[dofs],
            "opening_m": positions[-2] - positions[-1],
            "opening_m_s": velocities[-2] - velocities[-1],
        }

    def table_height(self, x: tuple[float, float], y: tuple[float, float]) -> float:
        """Returns the most common height of what can be seen from above in this rectangle."""
        base, heights = self._data.body(_BASE), []
        drawn = (np.arange(6) != _COLLISION_GROUP).astype(np.uint8)
        down, hit = np.array([0.0, 0.0, -1.0]), np.zeros(1, np.int32)
        for spot in itertools.product(np.linspace(*x, 7), np.linspace(*y, 7)):
            start = base.xpos + base.xmat.reshape(3, 3) @ (*spot, 0.2)
            distance = mujoco.mj_ray(self._model, self._data, start, down, drawn, True, -1, hit)
            heights += [round(0.2 - distance, 4)] if distance >= 0 else []
        return float(max(heights, key=heights.count))

    def capture(self, width: int, height: int) -> dict[str, Any]:
        """Returns colour, depth in metres and the calibration of LIBERO's fixed camera."""
        model, view, options = self._model, mujoco.MjvCamera(), mujoco.MjvOption()
        if self._graphics is None:
            model.vis.global_.offwidth, model.vis.global_.offheight = width, height
            model.vis.quality.offsamples = 0
            if not model.light_castshadow.any():
                model.vis.quality.shadowsize = 0
            _shrink_textures(model)
            _opengl(width, height).make_current()
            self._graphics = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._graphics)
        view.type, view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, model.camera(_CAMERA).id
        options.geomgroup[_COLLISION_GROUP], options.sitegroup[:] = 0, 0
        scene, viewport = mujoco.MjvScene(model, 5000), mujoco.MjrRect(0, 0, width, height)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(model, self._data, options, None, view, everything, scene)
        rgb, buffer = np.empty((height, width, 3), np.uint8), np.empty((height, width), np.float32)
        mujoco.mjr_render(viewport, scene, self._graphics)
        mujoco.mjr_readPixels(rgb, buffer, viewport, self._graphics)
        near, far = model.stat.extent * np.array([model.vis.map.znear, model.vis.map.zfar])
        camera, base = self._data.camera(_CAMERA), self._data.body(_BASE)
        return {
            "rgb": rgb[::-1].copy(),
            "depth_m": (near / (1 - buffer[::-1] * (1 - near / far))).astype(np.float32),
            "focal": height / 2 / math.tan(math.radians(model.camera(_CAMERA).fovy[0]) / 2),
            "position": self._in_base(camera.xpos),
            # MuJoCo's cameras look along -z with y up, and an optical frame along z with y down.
            "rotation": base.xmat.reshape(3, 3).T @ camera.xmat.reshape(3, 3) * (1, -1, -1),
        }

    def truth(self) -> dict[str, Any]:
        """Returns LIBERO's verdict, its goal and where things are. This is for scoring only."""
        task = self._env.env
        return {
            "success": bool(self._env.check_success()),
            "met_at_s": self._met_at_s,
            "goal": [list(predicate) for predicate in task.parsed_problem["goal_state"]],
            "objects": {
                name: self._in_base(self._data.xpos[task.obj_body_id[name]])
                for name in task.objects_dict
            },
        }

    def close(self) -> None:
        """Frees the textures and meshes that were uploaded."""
        if self._graphics:
            self._graphics.free()

    def _in_base(self, point: Array) -> list[float]:
        base = self._data.body(_BASE)
        return [float(value) for value in (point - base.xpos) @ base.xmat.reshape(3, 3)]


@functools.cache
def _opengl(width: int, height: int) -> Any:
    return mujoco.GLContext(width, height)


def _shrink_textures(model: mujoco.MjModel) -> None:
    for at in np.flatnonzero(model.tex_type == mujoco.mjtTexture.mjTEXTURE_2D):
        shape = model.tex_height[at], model.tex_width[at], model.tex_nchannel[at]
        if (step := min(shape[:2]) // _TEXTURE_SIDE) > 1:
            stored = model.tex_data[model.tex_adr[at] :]
            image, size = stored[: math.prod(shape)].reshape(shape), np.floor_divide(shape, step)
            small = cv2.resize(image, size[1::-1].tolist(), interpolation=cv2.INTER_AREA)
            stored[: small.size] = small.ravel()
            model.tex_height[at], model.tex_width[at] = small.shape[:2]


def serve(parent: Connection) -> None:
    """Answers each request with an error's text, or None and the result, until the parent ends."""
    server: Server | None = None
    while True:
        try:
            name, arguments = parent.recv()
        except (EOFError, OSError):
            return
        try:
            if name == "open":
                if server:
                    server.close()
                server, result = Server(*arguments), None
            else:
                result = getattr(server, name)(*arguments)
            parent.send((None, result))
        except Exception as error:
            traceback.print_exc()
            parent.send((f"{type(error).__name__}: {error}", None))


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
    os._exit(0)  # EGL's destructors complain when they run at exit

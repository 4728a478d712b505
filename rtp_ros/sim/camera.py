"""The simulated RGB-D camera, with sensor noise."""

from __future__ import annotations

import importlib
import math
import os

import mujoco
import numpy as np
from numpy.typing import NDArray

from rtp_ros.core.errors import UsageError
from rtp_ros.perception.frame import Frame, Intrinsics
from rtp_ros.sim.model import CAMERA, FIELD_OF_VIEW_DEG

_DEPTH_NOISE_AT_1M = 0.001
_COLOUR_NOISE = 3.0
_DROPOUT_SHARE = 0.002


class Camera:
    """Owns a GL context, so only the thread that made it may use it."""

    def __init__(
        self, model: mujoco.MjModel, seed: int, width: int = 640, height: int = 480
    ) -> None:
        self._model, self._rng = model, np.random.default_rng(seed)
        model.vis.global_.offwidth, model.vis.global_.offheight = width, height
        try:
            # MuJoCo's own default needs a display, and EGL does not.
            backend = mujoco if os.getenv("MUJOCO_GL") else importlib.import_module("mujoco.egl")
            self._gl = backend.GLContext(width, height)
            self._gl.make_current()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        except Exception as error:
            raise UsageError(
                f"cannot render the simulated camera ({error}). "
                "Run: sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri"
            ) from error
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._viewport = mujoco.MjrRect(0, 0, width, height)
        self._scene = mujoco.MjvScene(model, maxgeom=1000)
        self.view = mujoco.MjvCamera()
        self.view.type, self.view.fixedcamid = (
            mujoco.mjtCamera.mjCAMERA_FIXED,
            model.camera(CAMERA).id,
        )
        focal = height / 2 / math.tan(math.radians(FIELD_OF_VIEW_DEG) / 2)
        self._intrinsics = Intrinsics(focal, focal, (width - 1) / 2, (height - 1) / 2)

    def expose(self, data: mujoco.MjData) -> None:
        """Notes where everything is. This is the only part that must exclude the physics."""
        options, everything = mujoco.MjvOption(), mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(self._model, data, options, None, self.view, everything, self._scene)

    def render(self) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """The last exposure's colour, and its depth in metres, free of noise."""
        shape = self._viewport.height, self._viewport.width
        colour, buffer = np.empty((*shape, 3), np.uint8), np.empty(shape, np.float32)
        self._gl.make_current()
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        mujoco.mjr_readPixels(colour, buffer, self._viewport, self._context)
        near, far = self._model.vis.map.znear, self._model.vis.map.zfar
        return colour[::-1], near / (1 - buffer[::-1] * np.float32(1 - near / far))

    def develop(self) -> Frame:
        """The last exposure as a sensor gives it: noisy, in whole millimetres, with holes."""
        colour, depth = self.render()
        noise = self._rng.standard_normal((2, *depth.shape), np.float32)
        depth = np.round(1000 * (depth + _DEPTH_NOISE_AT_1M * depth**2 * noise[0])) / 1000
        depth[self._rng.random(depth.shape, np.float32) < _DROPOUT_SHARE] = 0
        noisy = np.clip(colour + _COLOUR_NOISE * noise[1, ..., None], 0, 255).astype(np.uint8)
        return Frame(noisy, depth, self._intrinsics)

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()

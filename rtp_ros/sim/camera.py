"""The simulated RGB-D camera, with sensor noise."""

from __future__ import annotations

import importlib
import math
import os

import cv2
import mujoco
import numpy as np
from numpy.typing import NDArray

from rtp_ros.perception.frame import Frame, Intrinsics, Mount, rays
from rtp_ros.sim import wrist_camera
from rtp_ros.sim.model import CAMERA
from rtp_ros.sim.world import World
from rtp_ros.support.errors import UsageError

_COLOUR_NOISE = 3.0
_DROPOUT_SHARE = 0.002


class Camera:
    """Renders RGB-D frames. It owns a GL context, so only the thread that made it may use it."""

    def __init__(
        self, model: mujoco.MjModel, world: World, pixels: tuple[int, int] | None = None
    ) -> None:
        self._model, self._rng, self._world = model, np.random.default_rng(world.seed), world
        self._link = world.workcell.camera_link
        self._calibrated = self._mount = wrist_camera.calibration(world.workcell)
        fixed = (960, 720) if world.file.has_shelves else (640, 480)
        width, height = pixels or (wrist_camera.PIXELS if self._link else fixed)
        model.vis.global_.offwidth, model.vis.global_.offheight = width, height
        try:
            # MuJoCo's own default needs a display, and EGL does not.
            backend = mujoco if os.getenv("MUJOCO_GL") else importlib.import_module("mujoco.egl")
            self._gl = backend.GLContext(width, height)
            self._gl.make_current()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        except Exception as error:
            remedy = "Run: sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri"
            if (chosen := os.getenv("MUJOCO_GL") or "egl") != "egl":
                remedy = f"MUJOCO_GL asks for {chosen}; unset it to render with EGL."
            raise UsageError(f"cannot render the simulated camera ({error}). {remedy}") from error
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._viewport = mujoco.MjrRect(0, 0, width, height)
        self._scene = mujoco.MjvScene(model, maxgeom=max(1000, model.ngeom + model.nsite))
        self.view = mujoco.MjvCamera()
        self.view.type, self.view.fixedcamid = (
            mujoco.mjtCamera.mjCAMERA_FIXED,
            model.camera(CAMERA).id,
        )
        focal = height / 2 / math.tan(math.radians(model.camera(CAMERA).fovy[0]) / 2)
        distortion = (world.file.camera.distortion, 0.0, 0.0, 0.0, 0.0)
        self._intrinsics = Intrinsics(focal, focal, (width - 1) / 2, (height - 1) / 2, distortion)
        # From 0.65 of the light in one corner to 1.15 in the opposite one.
        slope = np.add.outer(np.linspace(0.65, 0.8, height), np.linspace(0, 0.35, width))
        self._light = slope[..., None].astype(np.float32) if world.file.room.uneven_light else 1.0

    def expose(self, data: mujoco.MjData) -> None:
        """Notes where everything is. This is the only part that must exclude the physics."""
        options, everything = mujoco.MjvOption(), mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(self._model, data, options, None, self.view, everything, self._scene)
        if self._link:  # where the joint angles put it, as TF would say
            hand = data.body(self._link)
            pose = Mount(tuple(hand.xpos.tolist()), tuple(np.roll(hand.xquat, -1).tolist()))
            self._mount = pose.carrying(self._calibrated)

    def render(self) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """Returns the last exposure's colour, and its depth in metres, free of noise."""
        shape = self._viewport.height, self._viewport.width
        colour, buffer = np.empty((*shape, 3), np.uint8), np.empty(shape, np.float32)
        self._gl.make_current()
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        mujoco.mjr_readPixels(colour, buffer, self._viewport, self._context)
        near, far = self._model.vis.map.znear, self._model.vis.map.zfar
        return colour[::-1], near / (1 - buffer[::-1] * np.float32(1 - near / far))

    def develop(self) -> Frame:
        """Returns the last exposure as a sensor gives it: noisy, to the millimetre, with holes."""
        (colour, depth), lens = self.render(), self._intrinsics
        if any(lens.distortion):
            x, y = rays(lens, depth.shape)
            where = x * lens.fx + lens.cx, y * lens.fy + lens.cy
            colour, depth = (cv2.remap(i, *where, cv2.INTER_NEAREST) for i in (colour, depth))  # type: ignore[assignment]
        noise = self._rng.standard_normal((2, *depth.shape), np.float32)
        spread = np.float32(self._world.file.camera.hidden.depth_noise) * depth**2
        depth = np.round(1000 * (depth + spread * noise[0])) / 1000
        depth[self._rng.random(depth.shape, np.float32) < _DROPOUT_SHARE] = 0
        depth[depth < wrist_camera.NEAREST_M] = 0
        noisy = np.clip(self._light * colour + _COLOUR_NOISE * noise[1, ..., None], 0, 255)
        return Frame(noisy.astype(np.uint8), depth, lens, self._mount)

    def close(self) -> None:
        """Frees the GL context."""
        self._gl.make_current()
        self._context.free()
        self._gl.free()

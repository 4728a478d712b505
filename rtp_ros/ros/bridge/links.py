"""The bridge's stand-in for robot_state_publisher: the description, and each link on `/tf`."""

from __future__ import annotations

from collections.abc import Callable

import mujoco
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage

from rtp_ros.config.arm import Arm
from rtp_ros.robot.description import load_spec, portable_urdf
from rtp_ros.robot.drivers import ArmState
from rtp_ros.robot.fingers import Fingers
from rtp_ros.ros.stack import link_prefix
from rtp_ros.ros.wiring import Wiring, latched
from rtp_ros.sim.handover import PREFIX

_PERIOD_S = 0.05


class BridgeLinks:
    """Publishes the simulated arm's description, and the poses of its links on TF."""

    def __init__(
        self, wiring: Wiring, arm: Arm, fingers: Fingers, state: Callable[[], ArmState]
    ) -> None:
        self._node, self._arm, self._fingers, self._state = wiring.node, arm, fingers, state
        self._model = load_spec(arm, visuals=False).compile()
        self._data, joints = mujoco.MjData(self._model), (*arm.joints, *fingers.joints)
        self._columns = [self._model.joint(name).qposadr[0] for name in joints]
        description = String(data=portable_urdf(arm))
        wiring.publisher(String, f"{PREFIX}robot_description", latched()).publish(description)
        self._frames = wiring.publisher(TFMessage, "/tf", 10)
        wiring.timer(_PERIOD_S, self._publish)

    def _publish(self) -> None:
        if not self._frames.get_subscription_count():
            return
        state, data = self._state(), self._data
        data.qpos[self._columns] = [*state.positions, *self._fingers.all_positions(state.opening_m)]
        mujoco.mj_kinematics(self._model, data)
        header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=self._arm.base_frame)
        prefix, links = link_prefix(self._node.get_namespace()), []
        for body in map(data.body, range(self._model.nbody)):
            (x, y, z), (w, i, j, k) = body.xpos.tolist(), body.xquat.tolist()
            pose = Transform(
                translation=Vector3(x=x, y=y, z=z), rotation=Quaternion(x=i, y=j, z=k, w=w)
            )
            link = f"{prefix}/{body.name}"
            links.append(TransformStamped(header=header, child_frame_id=link, transform=pose))
        self._frames.publish(TFMessage(transforms=links))

"""The private topic on which the bridge publishes the simulator's state, for a video."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import numpy as np
from std_msgs.msg import Float64MultiArray

from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.wiring import Wiring
from rtp_ros.sim.handover import PREFIX
from rtp_ros.sim.recording import Recording, Sampler
from rtp_ros.sim.simulation import Simulation
from rtp_ros.support.errors import ErrorCode, TaskError

_TOPIC, _KEPT, _FIRST_S = f"{PREFIX}state", 100, 30.0


def publish_states(wiring: Wiring, simulation: Simulation) -> None:
    """Has the simulation publish its state as it runs."""
    publisher = wiring.publisher(Float64MultiArray, _TOPIC, _KEPT)
    simulation.after_tick = Sampler(
        simulation, lambda state: publisher.publish(Float64MultiArray(data=state.tolist()))
    )


@contextlib.contextmanager
def following(namespace: str, recording: Recording) -> Iterator[None]:
    """Adds the published states to a recording. It waits for the first before it yields."""
    with ClientNode("recorder", namespace) as node:
        with node.paused() as wiring:
            wiring.subscribe(
                Float64MultiArray, _TOPIC, lambda state: recording.add(np.array(state.data)), _KEPT
            )
        if not wait_until(lambda: recording.states, _FIRST_S):
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, f"nothing comes on {namespace}/{_TOPIC}")
        yield

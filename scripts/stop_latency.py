"""Times `stop` and cancel against a running `rtp up sim`: from the request, made while the arm
moves, until every joint's measured velocity is near zero."""

import argparse
import multiprocessing
import os
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from rtp_ros.client import Client
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.client_node import ClientNode

STILL_RAD_S = 0.02


def burn() -> None:
    while True:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20, help="of each kind")
    parser.add_argument("--busy", action="store_true", help="keep every core busy meanwhile")
    arguments = parser.parse_args()
    for _ in os.sched_getaffinity(0) if arguments.busy else ():
        multiprocessing.Process(target=burn, daemon=True).start()
    moved_at = [0.0]

    def on_state(state: JointState) -> None:
        if max(map(abs, state.velocity)) > STILL_RAD_S:
            moved_at[0] = time.monotonic()

    def moving() -> bool:
        return time.monotonic() - moved_at[0] < 0.03

    rng, goals = random.Random(0), ["red box in cupboard", "red box on table"]
    times: dict[str, list[float]] = {"stop": [], "cancel": []}
    with (
        ClientNode("stopwatch", "/rtp") as client_node,
        Client() as client,
        ThreadPoolExecutor() as pool,
    ):
        with client_node.paused() as wiring:
            wiring.subscribe(JointState, "sim/joint_states", on_state, 100)
        client.call(Trigger, "resume")
        while len(times[kind := min(times, key=lambda k: len(times[k]))]) < arguments.trials:
            running = pool.submit(client.run, conditions=goals[:1])
            wait_until(lambda goal=running: moving() or goal.done(), 60)
            time.sleep(rng.uniform(0.1, 3.0))
            wait_until(lambda goal=running: moving() or goal.done(), 60)
            if running.done():
                goals.reverse()
                continue
            asked_at = time.monotonic()
            client.call(Trigger, "stop") if kind == "stop" else client.cancel()
            running.result()
            time.sleep(1.0)
            times[kind].append(max(0.0, moved_at[0] - asked_at))
            client.call(Trigger, "resume")
    for kind, seconds in times.items():
        print(f"{kind}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")


if __name__ == "__main__":
    main()

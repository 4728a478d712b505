"""Times cancels against a running `rtp up sim`: from the request until every joint stands still."""

import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import rclpy
from rclpy.task import Future
from sensor_msgs.msg import JointState

from rtp_ros.client import Client

TRIALS = 40
STILL_RAD_S = 0.02


def main() -> None:
    rclpy.init()
    node, moved_at = rclpy.create_node("cancel_latency"), [0.0]

    def on_state(state: JointState) -> None:
        if max(map(abs, state.velocity)) > STILL_RAD_S:
            moved_at[0] = time.monotonic()

    node.create_subscription(JointState, "/rtp/sim/joint_states", on_state, 100)
    done = Future()
    spin = rclpy.spin_until_future_complete
    spinner = threading.Thread(target=spin, args=[node, done], daemon=True)
    spinner.start()

    rng, stops, results = random.Random(0), [], []
    goals = [["red box in cupboard"], ["red box on table"]]
    with Client() as client, ThreadPoolExecutor() as pool:
        while len(stops) < TRIALS:
            running = pool.submit(client.run, conditions=goals[0])
            time.sleep(rng.uniform(0.2, 10.0))
            if running.done():
                goals.reverse()
                continue
            asked_at = time.monotonic()
            client.cancel()
            running.result()
            results.append(time.monotonic() - asked_at)
            time.sleep(1.0)
            stops.append(max(0.0, moved_at[0] - asked_at))
    for name, seconds in (("still", stops), ("result", results)):
        print(f"{name}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")
    done.set_result(None)
    spinner.join()
    rclpy.shutdown()


if __name__ == "__main__":
    main()

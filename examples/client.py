"""Sends a goal, follows it, and cancels it after too many failures.

./rtp up sim
./rtp exec python examples/client.py "Put everything away."
"""

import sys

from rtp_ros.client import Client, Feedback, Phase

MOST_FAILURES = 3


def main(instruction: str, namespace: str = "/rtp") -> int:
    with Client(namespace) as client:
        if not client.wait_until_ready(timeout_s=60):
            sys.exit(f"no stack is running in {namespace}")
        failures = []

        def follow(feedback: Feedback) -> None:
            if feedback.phase == Phase.STEP_DONE and (verdict := feedback.step.verdict):
                print(f"{feedback.step.action}: {verdict.critique}")
                failures.extend([verdict] if verdict.outcome == "failed" else [])
                if len(failures) >= MOST_FAILURES:
                    client.cancel()

        result = client.run(instruction, on_feedback=follow)
    print("done" if result.success else f"{result.error_code.name}: {result.error_msg}")
    return 0 if result.success else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

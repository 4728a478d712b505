"""How long the arm stands and moves in the default world's task, through the real nodes."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil

from rtp_ros.config.schema import Config
from rtp_ros.loop.records import Feedback, Phase
from rtp_ros.report.results import Json
from rtp_ros.ros.joint_log import JointLog
from rtp_ros.ros.processes import running
from rtp_ros.ros.stack import LOCAL_DISCOVERY, NODES
from rtp_ros.sim.handover import simulated_config
from rtp_ros.sim.world import DEFAULT_WORLD, load_world
from rtp_ros.support.errors import TaskError

_MOVING_RAD_S, _FINGERS_M_S = 0.02, 0.002


def measure(config: Config) -> Json:
    """From the goal to its result. The arm moves while any joint does, a finger's too."""
    config = config.changed(
        arm={"speed": 1.0},
        learning={"wait": False},
        safety={"confirm": False},
        workcell={"compartments": ()},
        home=None,
    )
    arm, namespace = simulated_config(config, DEFAULT_WORLD).arm, f"/rtp_speed_{os.getpid()}"
    phases: list[tuple[float, Feedback]] = []
    with (
        tempfile.TemporaryDirectory() as home,
        _environment(RTP_HOME=home, **LOCAL_DISCOVERY),
        running(NODES, config, DEFAULT_WORLD, namespace) as (_, client),
        JointLog(namespace, arm) as log,
    ):
        instruction, started = load_world(DEFAULT_WORLD).file.instruction, time.time()
        result = client.run(instruction, on_feedback=lambda f: phases.append((time.time(), f)))
        samples = [sample for sample in log.samples if sample.time_s >= started]
        memory = _peak_memory(psutil.Process().children())
    if not result.success:
        raise TaskError(result.error_code, f"the timed task failed: {result.error_msg}")

    motion_s, fingers_s, idle_s = 0.0, 0.0, defaultdict[str, float](float)
    for then, now in itertools.pairwise(samples):
        elapsed = now.time_s - then.time_s
        fingers = abs(now.finger - then.finger) > _FINGERS_M_S * elapsed
        if now.speed > _MOVING_RAD_S or fingers:
            motion_s += elapsed
            fingers_s += elapsed * (now.speed <= _MOVING_RAD_S)
        else:
            begun = [feedback.phase for at, feedback in phases if at <= now.time_s]
            idle_s[(begun or [Phase.OBSERVING])[-1].name.lower()] += elapsed
    steps = [feedback.step for _, feedback in phases if feedback.phase == Phase.STEP_DONE]
    return {
        "total_s": motion_s + sum(idle_s.values()),
        "motion_s": motion_s,
        "only_fingers_s": fingers_s,
        "idle_s": sum(idle_s.values()),
        "idle_s_by_phase": dict(idle_s),
        "decide_s": [step.decide_s for step in steps],
        "last_adapter_version": steps[-1].adapter_version,
        "peak_memory_gb": memory / 1e9,
    }


@contextlib.contextmanager
def _environment(**changes: str) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(changes)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _peak_memory(processes: Sequence[psutil.Process]) -> int:
    """Returns the sum of their peaks in bytes, less the pages of files that several of them map.

    The peaks need not coincide, so this errs on the high side. What they share with any other
    process counts in full.
    """
    total, shared = 0, defaultdict[str, list[int]](list)
    for process in processes:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        total += 1024 * int(found[1]) if found else process.memory_info().rss
        for file in process.memory_maps():
            shared[file.path].append(file.shared_clean + file.shared_dirty)
    return total - sum(sum(sizes) - max(sizes) for sizes in shared.values())

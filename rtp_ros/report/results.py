"""Steps and results as JSON, for `--json` and for a deployment's record of its episodes."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from rtp_ros.domains.tabletop.state.scene import is_compartment
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Result, Step, Verdict

FORMAT = 1
Json = dict[str, Any]


def step_json(step: Step) -> Json:
    """Returns a step as JSON, with its actions in words."""
    return {
        "action": str(step.action),
        "ok": step.verdict is not None and step.verdict.outcome == Outcome.SUCCEEDED,
        "decide_s": step.decide_s,
        "adapter_version": step.adapter_version,
        "candidates": [asdict(c) | {"action": str(c.action)} for c in step.candidates],
        "verdict": _verdict_json(step.verdict) if step.verdict else None,
        "hindsight": [_verdict_json(verdict) for verdict in step.hindsight],
        "update": asdict(step.update) if step.update else None,
        **step.evidence,
        **({"transcript": list(map(asdict, step.transcript))} if step.transcript else {}),
    }


def result_json(result: Result) -> Json:
    """Returns a result as JSON. A benchmark may then replace `success` with the truth."""
    return {
        "episode_id": result.episode_id,
        "success": result.success,
        "believed_success": result.success,
        "error_code": int(result.error_code),
        "error_msg": result.error_msg,
        "unmet_conditions": [str(condition) for condition in result.unmet_conditions],
    }


def truth_json(success: bool, final: dict[str, str]) -> Json:
    """Returns a simulator's ground truth as JSON. Its `success` replaces the believed one."""
    inside = sum(is_compartment(place) for place in final.values())
    return {"success": success, "fit": inside / max(len(final), 1), "final": final}


def _verdict_json(verdict: Verdict) -> Json:
    actions = {"implicated": verdict.implicated, "instead": verdict.instead}
    return asdict(verdict) | {key: list(map(str, own)) for key, own in actions.items()}

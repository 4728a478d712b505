"""Shows a goal in the terminal as it runs, and collects it for `--json`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rich.console import Console
from rich.text import Text

from rtp_ros.cli.console import EscapingConsole
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Candidate, Feedback, Phase, Result, Step
from rtp_ros.report.results import Json, result_json, step_json
from rtp_ros.report.transcript import transcript_text
from rtp_ros.support.errors import ErrorCode

_BAR = 10


class Display:
    """Everything is printed as `Text`, so that no name or instruction is taken for markup."""

    def __init__(
        self, console: Console | None = None, news: Callable[[], list[str]] = list
    ) -> None:
        """`news` returns the lessons and questions that have appeared since it was last called."""
        self._news = news
        self._console = console or EscapingConsole()
        self._conditions: list[str] = []
        self._steps: list[Step] = []
        self._announced = -1

    def show_hidden(self, properties: Sequence[str]) -> None:
        """Shows what a simulated world hides from the robot, if anything."""
        if properties:
            remark = " (the robot is not told)"
            self._line(("Hidden       ", "bold"), "; ".join(properties), (remark, "dim"))

    def show_instruction(self, instruction: str) -> None:
        """Prints the instruction that is being sent."""
        self._line(("Instruction  ", "bold"), instruction)

    def show_feedback(self, feedback: Feedback) -> None:
        """Prints what is new: the goal as it was read, a decision, or a step's verdict."""
        step = feedback.step
        if (goal := [str(condition) for condition in feedback.conditions]) not in (
            [],
            self._conditions,
        ):
            self._conditions = goal
            self._line(("Goal         ", "bold"), "; ".join(self._conditions))
        if step.action and step.index > self._announced:
            self._announced = step.index
            self._show_news()
            self._show_decision(step)
        if feedback.phase == Phase.STEP_DONE:
            self._steps.append(step)
            self._show_reflection(step)
            if step.transcript:
                self._line(transcript_text(step))
            self._show_news()

    def show_proposal(self, number: int, action: str, at_terminal: bool) -> None:
        """Prints the motion that is waiting, and how to confirm it."""
        how = "Press Enter to move" if at_terminal else f"To move, run: rtp confirm {number}"
        self._line((f"  waiting to {action}. ", "bold yellow"), how)

    def show_expiry(self) -> None:
        """Prints that the motion was confirmed too late."""
        self._line(("  that motion is no longer on offer", "yellow"))

    def show_result(self, result: Result) -> Json:
        """Returns the whole episode."""
        self._show_news()
        self._line()
        if result.success:
            self._line((f"Succeeded in {len(self._steps)} steps.", "bold green"))
            if result.error_msg:
                self._line(("Note: ", "yellow"), result.error_msg)
        elif result.error_code == ErrorCode.DRY_RUN:
            self._line(("Dry run: ", "bold"), result.error_msg)
        else:
            self._line((f"Ended with {result.error_code.name}: ", "bold red"), result.error_msg)
        if result.unmet_conditions:
            self._line("Unmet: ", "; ".join(map(str, result.unmet_conditions)))
        steps = [step_json(step) for step in self._steps]
        return result_json(result) | {"conditions": self._conditions, "steps": steps}

    def _show_news(self) -> None:
        for kind, _, words in (line.partition(": ") for line in self._news()):
            how = " Answer in the deployment's lessons.yaml." * (kind == "question")
            self._line((f"  {kind}: ", "bold magenta"), words, (how, "dim"))

    def _show_decision(self, step: Step) -> None:
        self._line()
        remark = f"  adapters v{step.adapter_version}, decided in {step.decide_s:.1f} s"
        self._line((f"Step {step.index + 1}", "bold"), (remark, "dim"))
        width = max(len(str(candidate.action)) for candidate in step.candidates)
        for candidate in step.candidates:
            chosen = candidate.action == step.action
            action = f"  {'>' if chosen else ' '} {candidate.action!s:<{width}}  "
            self._line(
                (action, "bold" if chosen else ""), _score(candidate), (candidate.reason, "dim")
            )

    def _show_reflection(self, step: Step) -> None:
        if verdict := step.verdict:
            colours = {Outcome.SUCCEEDED: "green", Outcome.UNKNOWN: "yellow"}
            colour = colours.get(verdict.outcome, "red")
            self._line((f"  {verdict.outcome} ({verdict.score:.0f}): ", colour), verdict.critique)
        for verdict in step.hindsight:
            if verdict.went_wrong:
                label = f"  hindsight on step {verdict.step + 1} ({verdict.score:.0f}): "
                self._line((label, "yellow"), verdict.critique)
        if credited := [str(v.step + 1) for v in step.hindsight if not v.went_wrong]:
            self._line(("  hindsight credits steps ", "yellow"), ", ".join(credited))
        if (update := step.update) and update.accepted:
            self._line(
                (f"  update to adapters v{update.version}: ", "cyan"),
                f"{update.examples} examples, loss {update.loss_before:.3f} to "
                f"{update.loss_after:.3f}, in {update.duration_s:.1f} s",
            )
        elif update:
            self._line(("  update rejected: ", "cyan"), update.reason)

    def _line(self, *parts: str | tuple[str, str]) -> None:
        self._console.print(Text.assemble(*parts))


def _score(candidate: Candidate) -> tuple[str, str]:
    if candidate.score is None:
        return "", ""
    bar = "#" * round(_BAR * candidate.score / 100)
    return f"{candidate.score:3.0f} {bar:<{_BAR}}  ", "green" if candidate.score >= 50 else "red"

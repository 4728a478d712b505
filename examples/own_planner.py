"""Adds reflection and learning to a planner of your own, without ROS.

./rtp exec python examples/own_planner.py
"""

from rtp_ros import library as rtp


class SkillScores:
    """Ranks actions as SayCan does, by use times affordance. It cannot learn that a thing slips."""

    def propose(self, situation: rtp.Situation, count: int, seed: int) -> list[rtp.Action]:
        actions = rtp.well_formed_actions(situation.scene, situation.goal)
        return sorted(actions, key=lambda action: -self.score(action, situation.scene))[:count]

    def score(self, action: rtp.Action, scene: rtp.Scene) -> float:
        if isinstance(action, rtp.Pick) and (item := scene.find(action.subject)):
            return (not item.stowed) * item.size.area * (1.0 if action.grip == "normally" else 0.5)
        if isinstance(action, rtp.Place) and (space := scene.compartment(action.place)):
            fits = scene.held is not None and space.clearance(scene.held.size) > 0.005
            return (fits and not scene.occupant(space.name)) / space.size.area
        return 0.0


def show(feedback: rtp.Feedback) -> None:
    if feedback.phase == rtp.Phase.STEP_DONE and feedback.step.verdict:
        print(f"{feedback.step.action}: {feedback.step.verdict.outcome}")


with rtp.Reflection(policy=SkillScores()) as reflection, rtp.simulate() as robot:
    result = reflection.run(robot, "Put everything away.", on_feedback=show)
    print("success:", result.success, "lessons:", reflection.lessons)

"""What the executor tells the task manager besides a scene."""

from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.records import Limits
from rtp_ros.loop.codec import Json

CONTEXT = Json(tuple[list[Condition], Limits])
"""What comes with each scene: the operator's rules, and what the arm cannot do."""

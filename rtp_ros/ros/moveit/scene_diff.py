"""What a look has shown, as a change to MoveIt's planning scene."""

from __future__ import annotations

from collections.abc import Sequence

from moveit_msgs.msg import AttachedCollisionObject, CollisionObject, PlanningScene
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import Header

from rtp_ros.config.arm import Arm
from rtp_ros.domains.tabletop.state.scene import CYLINDER, SceneObject, Solid, View
from rtp_ros.robot.containers import container_walls, loose_clutter
from rtp_ros.ros.convert import pose_message

_UNRECOGNISED = "(unrecognised)"
"""No object can have this name."""


def scene_diff(
    view: View, present: PlanningScene, prefix: str, arm: Arm, hand: Sequence[str]
) -> PlanningScene:
    """Returns the diff that replaces all objects whose ids have the prefix, and touches no other.

    What is held is attached to the tool, and may touch the links of the `hand`.
    """
    scene, held = view.scene, view.scene.held
    shapes: dict[str, Sequence[Solid | SceneObject]] = {item.name: [item] for item in scene.objects}
    shapes |= {space.name: list(container_walls(space)) for space in scene.containers}
    shapes[_UNRECOGNISED] = loose_clutter(view)
    carried = [held, *scene.load_of(held.name)] if held else []
    header = Header(frame_id=arm.base_frame)
    added = {
        prefix + name: _object(prefix + name, own, header) for name, own in shapes.items() if own
    }
    attached = {prefix + item.name: added.pop(prefix + item.name) for item in carried}

    def gone(things: Sequence[CollisionObject], *kept: dict[str, CollisionObject]) -> list[str]:
        ours = (thing.id for thing in things if thing.id.startswith(prefix))
        return [name for name in ours if not any(name in own for own in kept)]

    # MoveIt applies the robot's state first. It takes what is attached out of the world, and puts
    # what is detached back, from where that is then removed or replaced.
    detached = gone(
        [one.object for one in present.robot_state.attached_collision_objects], attached
    )
    removed = gone(present.world.collision_objects, added, attached)
    removed += [name for name in detached if name not in added]
    diff = PlanningScene(is_diff=True)
    diff.robot_state.is_diff = True
    diff.robot_state.attached_collision_objects = [
        *(AttachedCollisionObject(object=_removal(name, header)) for name in detached),
        *(
            AttachedCollisionObject(link_name=arm.tool_frame, object=one, touch_links=list(hand))
            for one in attached.values()
        ),
    ]
    diff.world.collision_objects = [*(_removal(name, header) for name in removed), *added.values()]
    return diff


def _object(name: str, solids: Sequence[Solid | SceneObject], header: Header) -> CollisionObject:
    """Returns a collision object, posed at its first shape's centre as MoveIt programs expect."""
    centres = [solid.pose._replace(z=solid.pose.z + solid.size.z / 2) for solid in solids]
    return CollisionObject(
        header=header,
        id=name,
        operation=CollisionObject.ADD,
        pose=pose_message(centres[0]),
        primitives=list(map(_primitive, solids)),
        primitive_poses=[pose_message(centres[0].seeing(centre)) for centre in centres],
    )


def _primitive(solid: Solid | SceneObject) -> SolidPrimitive:
    x, y, z = map(float, solid.size)
    if isinstance(solid, SceneObject) and solid.shape == CYLINDER:
        return SolidPrimitive(type=SolidPrimitive.CYLINDER, dimensions=[z, max(x, y) / 2])
    return SolidPrimitive(type=SolidPrimitive.BOX, dimensions=[x, y, z])


def _removal(name: str, header: Header) -> CollisionObject:
    return CollisionObject(header=header, id=name, operation=CollisionObject.REMOVE)

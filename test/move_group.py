"""Stands in for move_group's two services, with its rules for applying a diff."""

from geometry_msgs.msg import Point, Pose
from moveit_msgs.msg import CollisionObject
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import Header


class SceneServer:
    def __init__(self, node):
        self.world, self.attached, self.allowed, self.refusals = {}, {}, [], 0
        self.services = [
            node.create_service(GetPlanningScene, "/get_planning_scene", self._get),
            node.create_service(ApplyPlanningScene, "/apply_planning_scene", self._apply),
        ]

    def add_box(self, name, frame, centre, size):
        self.world[name] = CollisionObject(
            id=name,
            header=Header(frame_id=frame),
            pose=Pose(position=Point(**dict(zip("xyz", map(float, centre), strict=True)))),
            primitives=[SolidPrimitive(type=SolidPrimitive.BOX, dimensions=size)],
            primitive_poses=[Pose()],
        )

    def _get(self, request, response):
        wanted, scene = request.components, response.scene
        if wanted.components & wanted.WORLD_OBJECT_GEOMETRY:
            scene.world.collision_objects = list(self.world.values())
        if wanted.components & wanted.ROBOT_STATE_ATTACHED_OBJECTS:
            scene.robot_state.attached_collision_objects = list(self.attached.values())
        scene.allowed_collision_matrix.default_entry_names = self.allowed
        scene.allowed_collision_matrix.default_entry_values = [True] * len(self.allowed)
        return response

    def _apply(self, request, response):
        diff = request.scene
        response.success = diff.is_diff and diff.robot_state.is_diff
        for one in diff.robot_state.attached_collision_objects:
            if one.object.operation == CollisionObject.ADD:
                self.world.pop(one.object.id, None)
                self.attached[one.object.id] = one
            else:
                self.world[one.object.id] = self.attached.pop(one.object.id).object
        for one in diff.world.collision_objects:
            if one.operation == CollisionObject.ADD:
                self.world[one.id] = one
            elif self.world.pop(one.id, None) is None:
                response.success = False
        self.refusals += not response.success
        return response

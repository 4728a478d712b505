"""The perceived scene and the planned path, drawn for rviz."""

from __future__ import annotations

from collections.abc import Sequence

from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from rtp_ros.config.workcell import KeepOut
from rtp_ros.domains.tabletop.state.scene import CYLINDER, PAINT, Pose, Size, View
from rtp_ros.robot.containers import container_walls, loose_clutter
from rtp_ros.ros.convert import pose_message, size_message, text_size

_TEXT = text_size(0.018)
_LINE = Size(0.003, 0.0, 0.0)
_GREY = (0.7, 0.7, 0.7, 0.3)
_WHITE, _AMBER, _RED = (1.0, 1.0, 1.0), (1.0, 0.7, 0.0, 0.6), (1.0, 0.0, 0.0, 0.25)


def view_markers(view: View, keep_out: Sequence[KeepOut], header: Header) -> MarkerArray:
    """Returns markers for a view and the keep-out zones, which replace all earlier ones."""
    scene, markers = view.scene, [Marker(header=header, action=Marker.DELETEALL)]

    def add(
        group: str, kind: int, centre: Pose, size: Size, rgba: tuple[float, ...], text: str = ""
    ) -> None:
        colour = ColorRGBA(**dict(zip("rgba", rgba, strict=True)))
        look = {"pose": pose_message(centre), "scale": size_message(size), "color": colour}
        markers.append(
            Marker(header=header, ns=group, id=len(markers), type=kind, text=text, **look)
        )

    for item in scene.objects:
        kind = Marker.CYLINDER if item.shape == CYLINDER else Marker.CUBE
        centre = item.pose._replace(z=item.pose.z + item.size.z / 2)
        add("objects", kind, centre, item.size, (*PAINT.get(item.colour, _WHITE), 1.0))
        above = item.pose._replace(z=item.top + _TEXT.z)
        add("names", Marker.TEXT_VIEW_FACING, above, _TEXT, (*_WHITE, 1.0), item.name)
    for space in scene.compartments:
        centre = space.pose._replace(z=space.pose.z + space.size.z / 2)
        kind = Marker.CYLINDER if space.is_round else Marker.CUBE
        add("compartments", kind, centre, space.size, (*_WHITE, 0.2))
        add("names", Marker.TEXT_VIEW_FACING, space.pose, _TEXT, (*_WHITE, 0.7), space.name)
    walls = [wall for space in scene.containers for wall in container_walls(space)]
    zones = [zone.solid(zone.name) for zone in keep_out]
    for group, solids, rgba in (
        ("clutter", loose_clutter(view), _AMBER),
        ("containers", walls, _GREY),
        ("keep_out", zones, _RED),
    ):
        for solid in solids:
            centre = solid.pose._replace(z=solid.pose.z + solid.size.z / 2)
            add(group, Marker.CUBE, centre, solid.size, rgba)
    return MarkerArray(markers=markers)


def plan_markers(name: str, points: Sequence[Sequence[float]], header: Header) -> MarkerArray:
    """Returns markers for the tool's path, with the motion's name at its lowest point."""
    look = {"header": header, "ns": "plan", "color": ColorRGBA(r=0.2, g=1.0, b=0.4, a=1.0)}
    way = [Point(x=x, y=y, z=z) for x, y, z in points]
    line = Marker(id=0, type=Marker.LINE_STRIP, points=way, scale=size_message(_LINE), **look)
    label = Marker(id=1, type=Marker.TEXT_VIEW_FACING, text=name, scale=size_message(_TEXT), **look)
    label.pose.position = min(way, key=lambda point: point.z)
    return MarkerArray(markers=[line, label])

"""The perceived scene, drawn for rviz."""

from __future__ import annotations

from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from rtp_ros.core.scene import CYLINDER, PAINT, Pose, Scene, Size
from rtp_ros.nodes.convert import pose_message, size_message

_TEXT = Size(0.0, 0.0, 0.018)
_WHITE = (1.0, 1.0, 1.0)


def scene_markers(scene: Scene, header: Header) -> MarkerArray:
    markers = [Marker(header=header, action=Marker.DELETEALL)]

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
        add("compartments", Marker.CUBE, centre, space.size, (*_WHITE, 0.2))
        add("names", Marker.TEXT_VIEW_FACING, space.pose, _TEXT, (*_WHITE, 0.7), space.name)
    return MarkerArray(markers=markers)

"""A config's text reaches a message with each field's own type."""

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseWithCovariance
from rcl_interfaces.msg import ParameterDescriptor, ParameterValue
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.serialization import deserialize_message, serialize_message
from visualization_msgs.msg import Marker

from rtp_ros.ros.skills.fields import check_field, message_of


def sent(kind, **values):
    return deserialize_message(serialize_message(message_of(kind, values, "request")), kind)


def test_values_take_the_types_of_their_fields():
    marker = sent(
        Marker, ns="007", id="-3", type="SPHERE", frame_locked="yes", colour={"r": "1"},
        points=[{"x": "1e-3"}, {}], header={"stamp": {"sec": "0x10"}},
    )  # fmt: skip
    assert (marker.ns, marker.id, marker.type) == ("007", -3, Marker.SPHERE)
    assert (marker.frame_locked, marker.color.r, marker.header.stamp.sec) == (True, 1.0, 16)
    assert [point.x for point in marker.points] == [0.001, 0.0]
    assert sent(DiagnosticStatus, level="WARN").level == DiagnosticStatus.WARN
    assert sent(PoseWithCovariance, covariance=["2"] * 36).covariance.sum() == 72
    value = sent(ParameterValue, byte_array_value=["1"], integer_array_value=["2", "3"])
    assert (value.byte_array_value, list(value.integer_array_value)) == ([b"\x01"], [2, 3])


@pytest.mark.parametrize(
    ("kind", "values", "message"),
    [
        (Marker, {"pose": {"positon": {}}}, "request.pose: Pose has no .* did you mean 'position'"),
        (Marker, {"id": "1.5"}, "request.id: '1.5' is not a whole number"),
        (Marker, {"id": "3000000000"}, "to 2147483647"),
        (Marker, {"colour": {"r": "1e39"}}, "request.color.r: '1e39' is not a finite number"),
        (Marker, {"points": [{"x": "nan"}]}, r"request.points\[0\].x: 'nan' is not a finite"),
        (Marker, {"frame_locked": "maybe"}, "not true or false"),
        (Marker, {"points": "1"}, "expected a list"),
        (Marker, {"ns": ["a"]}, "expected a single value"),
        (Marker, {"scale": "1"}, r"expected the fields of Vector3 \(x, y, z\)"),
        (PoseWithCovariance, {"covariance": ["1"]}, "exactly 36"),
        (ParameterDescriptor, {"integer_range": [{}, {}]}, "at most 1"),
    ],
)
def test_a_value_that_does_not_fit_is_named(kind, values, message):
    with pytest.raises(ValueError, match=message):
        message_of(kind, values, "request")


def test_ok_and_detail_must_lead_to_a_boolean_and_to_text():
    response = SetParametersAtomically.Response
    check_field(response, "result.successful", bool, "ok")
    check_field(response, "result.reason", str, "detail")
    with pytest.raises(ValueError, match="of type string; the boolean fields: successful"):
        check_field(response, "result.reason", bool, "ok")
    with pytest.raises(ValueError, match="no fields of its own"):
        check_field(response, "result.reason.x", str, "detail")

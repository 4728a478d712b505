"""Which of Nav2's failures say that the way is blocked."""

from types import SimpleNamespace

import pytest
from nav2_msgs.action import NavigateToPose

from rtp_ros.robot.drivers import Status
from rtp_ros.ros.navigation import Drive
from rtp_ros.support.errors import ErrorCode, TaskError


def aborted(code):
    result = NavigateToPose.Result(error_code=code)
    return Drive(SimpleNamespace(status=Status.ABORTED, result=result))


@pytest.mark.parametrize("code", [0, 105, 206, 208])
def test_no_way_is_a_failure(code):
    assert aborted(code).status == Status.ABORTED


@pytest.mark.parametrize("code", [102, 9000, 9001, 9002, 9003])
def test_a_fault_of_nav2_itself_is_a_fault(code):
    with pytest.raises(TaskError, match=f"error {code}") as raised:
        _ = aborted(code).status
    assert raised.value.code == ErrorCode.HARDWARE_FAULT

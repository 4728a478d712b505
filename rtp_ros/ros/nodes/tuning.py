"""Settings that can change while a node runs. Types, ranges and descriptions are the config's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pydantic.fields import FieldInfo
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)

from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.stack import TUNABLE
from rtp_ros.support.errors import UsageError


def descriptor(field: FieldInfo) -> ParameterDescriptor:
    """Returns a setting's parameter descriptor. Its range gives it a slider in rqt_reconfigure."""
    about = ParameterDescriptor(description=field.description)
    ends = [
        getattr(bound, end)
        for end in ("ge", "le")
        for bound in field.metadata
        if hasattr(bound, end)
    ]
    if len(ends) == 2 and field.annotation is int:
        about.integer_range = [IntegerRange(from_value=ends[0], to_value=ends[1], step=1)]
    elif len(ends) == 2:
        low, high = map(float, ends)
        about.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return about


def follow_parameters(node: StackNode, on_change: Callable[[], None] = lambda: None) -> None:
    """Declares the node's tunable settings, and keeps its `config` in step with them."""
    names = TUNABLE[node.get_name()]

    def on_set(parameters: list[Any]) -> SetParametersResult:
        config = node.config
        try:
            for parameter in (parameter for parameter in parameters if parameter.name in names):
                section, key = parameter.name.split(".")
                config = config.changed(**{section: {key: parameter.value}})
        except UsageError as error:
            return SetParametersResult(successful=False, reason=str(error))
        node.config = config
        on_change()
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)
    node.wiring.callback(node.remove_on_set_parameters_callback, on_set)
    for name in names:
        section, key = getattr(node.config, name.split(".")[0]), name.split(".")[1]
        node.declare_parameter(
            name, getattr(section, key), descriptor(type(section).model_fields[key])
        )
        node.wiring.callback(node.undeclare_parameter, name)

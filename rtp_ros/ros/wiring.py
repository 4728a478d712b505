"""A node's publishers, subscriptions, clients and timers, which are all destroyed together."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile


def latched(depth: int = 1) -> QoSProfile:
    """Returns a transient-local QoS profile, so that late subscribers get the last messages."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Wiring(contextlib.ExitStack):
    """Makes a node's ROS entities, and destroys them in reverse order on `close`."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self.node = node

    def publisher(self, kind: Any, topic: str, qos: QoSProfile | int) -> Any:
        """Returns a publisher that lasts until `close`."""
        publisher = self.node.create_publisher(kind, topic, qos)
        self.callback(self.node.destroy_publisher, publisher)
        return publisher

    def subscribe(self, kind: Any, topic: str, callback: Callable[..., None], qos: Any) -> None:
        """Subscribes to a topic until `close`."""
        subscription = self.node.create_subscription(kind, topic, callback, qos)
        self.callback(self.node.destroy_subscription, subscription)

    def client(self, kind: Any, name: str) -> Any:
        """Returns a service client that lasts until `close`."""
        client = self.node.create_client(kind, name)
        self.callback(self.node.destroy_client, client)
        return client

    def action_client(self, kind: Any, name: str, **options: Any) -> ActionClient:
        """Returns an action client that lasts until `close`."""
        client = ActionClient(self.node, kind, name, **options)
        self.callback(client.destroy)
        return client

    def timer(self, period_s: float, callback: Callable[[], None]) -> None:
        """Calls `callback` periodically until `close`."""
        self.callback(self.node.destroy_timer, self.node.create_timer(period_s, callback))

    def publishers_of(self, topic: str) -> list[Any]:
        """Returns the endpoint info of a topic's publishers. The name may be relative."""
        return list(self.node.get_publishers_info_by_topic(self.node.resolve_topic_name(topic)))

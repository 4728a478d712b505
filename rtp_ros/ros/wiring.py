"""A node's publishers, subscriptions, clients and timers, which are all destroyed together."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile


def latched(depth: int = 1) -> QoSProfile:
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Wiring(contextlib.ExitStack):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self.node = node

    def publisher(self, kind: Any, topic: str, qos: QoSProfile | int) -> Any:
        publisher = self.node.create_publisher(kind, topic, qos)
        self.callback(self.node.destroy_publisher, publisher)
        return publisher

    def subscribe(self, kind: Any, topic: str, callback: Callable[..., None], qos: Any) -> None:
        subscription = self.node.create_subscription(kind, topic, callback, qos)
        self.callback(self.node.destroy_subscription, subscription)

    def client(self, kind: Any, name: str) -> Any:
        client = self.node.create_client(kind, name)
        self.callback(self.node.destroy_client, client)
        return client

    def action_client(self, kind: Any, name: str, **options: Any) -> ActionClient:
        client = ActionClient(self.node, kind, name, **options)
        self.callback(client.destroy)
        return client

    def timer(self, period_s: float, callback: Callable[[], None]) -> None:
        self.callback(self.node.destroy_timer, self.node.create_timer(period_s, callback))

    def publishers_of(self, topic: str) -> list[Any]:
        return list(self.node.get_publishers_info_by_topic(self.node.resolve_topic_name(topic)))

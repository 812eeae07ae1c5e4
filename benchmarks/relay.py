"""The nodes' peer: plain rclpy nodes that pass each typed fix along the topics given.

With no topics it is one bare node.
"""

import sys
from contextlib import suppress
from itertools import pairwise

import rclpy
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy


def relay(name, namespace, source, sink):
    from sensor_msgs.msg import NavSatFix

    node = rclpy.create_node(name, namespace=namespace)
    # The chain's own quality of service.
    reliability = ReliabilityPolicy.BEST_EFFORT if source == "fix" else ReliabilityPolicy.RELIABLE
    publisher = node.create_publisher(NavSatFix, sink, 1000)
    qos = QoSProfile(depth=1000, reliability=reliability)
    node.create_subscription(NavSatFix, source, publisher.publish, qos)
    return node


def main(namespace, *topics):
    rclpy.init()
    nodes = [
        relay(f"to_{sink.replace('/', '_')}", namespace, source, sink)
        for source, sink in pairwise(topics)
    ] or [rclpy.create_node("bare", namespace=namespace)]
    executor = SingleThreadedExecutor()
    for node in nodes:
        executor.add_node(node)
    nodes[0].get_logger().info("Started.")
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        executor.spin()


if __name__ == "__main__":
    main(*sys.argv[1:])

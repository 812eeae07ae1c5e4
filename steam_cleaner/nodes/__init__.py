"""The ROS 2 nodes: thin shells round `core`, and the only code that imports rclpy."""

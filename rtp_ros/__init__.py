"""Reflective Test-Time Planning for ROS 2."""

import pkgutil

__version__ = "0.1.0"

# Outside a colcon workspace, the generated msg, srv and action modules live in a cached overlay.
__path__ = pkgutil.extend_path(__path__, __name__)

"""A drawn RGB-D picture of a table, and ROS 2 bags that hold it."""

import cv2
import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from rtp_ros.perception.frame import Frame, Intrinsics, Mount

LENS = Intrinsics(300.0, 300.0, 160.0, 120.0)
ABOVE = Mount((0.5, 0.0, 0.9), (0.5**0.5, 0.5**0.5, 0.0, 0.0))
CUBE = ((-0.2, 0.0), 0.04, (200, 30, 30))
BLOCKS = (CUBE, ((0.1, 0.12), 0.08, (30, 60, 200)), ((0.2, -0.15), 0.06, (30, 160, 60)))
"""For each: where it is from the optical axis, its side, and its colour."""
STORE = get_typestore(Stores.ROS2_JAZZY)
START_NS = 1_700_000_000 * 10**9


def table(depth_focal=LENS.fx, baseline_m=0.0, blocks=BLOCKS, seed=None):
    """Cubes on a grey table, from above. Depth may come from another lens, or from beside."""
    rows, columns = np.indices((240, 320))
    rgb, depth = np.full((240, 320, 3), 150, np.uint8), np.full((240, 320), 0.9)

    def top(focal, x, y, side):
        metres = (0.9 - side) / focal
        across, down = (columns - LENS.cx) * metres - x, (rows - LENS.cy) * metres - y
        return np.maximum(abs(across), abs(down)) < side / 2

    for (x, y), side, colour in blocks:
        rgb[top(LENS.fx, x, y, side)] = colour
        depth[top(depth_focal, x - baseline_m, y, side)] = 0.9 - side
    depth += np.random.default_rng(seed).normal(0, 0.0005, depth.shape)
    return Frame(rgb, depth.round(3).astype(np.float32), LENS, ABOVE)


def millimetres(frame):
    return np.round(1000 * frame.depth_m).astype(np.uint16)


def _message(kind, frame, at_s, **fields):
    types = STORE.types
    stamp = types["builtin_interfaces/msg/Time"](*divmod(START_NS + round(1e9 * at_s), 10**9))
    header = types["std_msgs/msg/Header"](stamp, frame)
    return types[f"sensor_msgs/msg/{kind}"](header=header, **fields)


def image(pixels, encoding, frame="optical", at_s=0.0):
    (height, width), data = pixels.shape[:2], np.frombuffer(pixels.tobytes(), np.uint8)
    shape = {"height": height, "width": width, "step": len(data) // height}
    order = int(pixels.dtype.byteorder == ">")
    return _message("Image", frame, at_s, encoding=encoding, is_bigendian=order, data=data, **shape)


def compressed(data, format):
    data = np.frombuffer(data, np.uint8)
    return _message("CompressedImage", "optical", 0.0, format=format, data=data)


def encoded(pixels, suffix=".png"):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def info(lens=LENS, frame="optical", size=(320, 240), rectified=None):
    return _message(
        "CameraInfo",
        frame,
        0.0,
        width=size[0],
        height=size[1],
        distortion_model="plumb_bob",
        d=np.array(lens.distortion, float),
        k=lens.matrix().ravel(),
        r=np.eye(3).ravel(),
        p=np.c_[(rectified or lens).matrix(), np.zeros(3)].ravel(),
        binning_x=0,
        binning_y=0,
        roi=STORE.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False),
    )


def write_bag(folder, topics, storage="MCAP", compression="NONE"):
    """Each topic has a message or a list of them, which are recorded at their stamps."""
    writer = Writer(folder, version=8, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    with writer:
        for topic, messages in topics.items():
            messages = messages if isinstance(messages, list) else [messages]
            kind = messages[0].__msgtype__
            connection = writer.add_connection(topic, kind, typestore=STORE)
            for message in messages:
                time_ns = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
                writer.write(connection, time_ns, STORE.serialize_cdr(message, kind))
    return folder

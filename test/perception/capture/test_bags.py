"""Reading a camera's images from ROS 2 bags."""

import struct

import numpy as np
import pytest
from captures import LENS, STORE, compressed, encoded, image, info, millimetres, table, write_bag

from rtp_ros.perception.capture.bags import Topics, read_bag
from rtp_ros.perception.capture.messages import decode_colour, decode_depth
from rtp_ros.support.errors import TaskError, UsageError

FRAME = table(seed=0)
BGR, MILLIMETRES = FRAME.rgb[..., ::-1], millimetres(FRAME)
COLOUR, INFO = "/cam/color/image_raw", "/cam/color/camera_info"
DEPTH, RAW_DEPTH = "/cam/aligned_depth_to_color/image_raw", "/cam/depth/image_rect_raw"
PLAIN = {COLOUR: image(FRAME.rgb, "rgb8"), DEPTH: image(MILLIMETRES, "16UC1"), INFO: info()}
WIDE = LENS._replace(fx=190.0, fy=190.0)


@pytest.fixture
def read(tmp_path):
    def read(topics, chosen=None, **options):
        present = {topic: message for topic, message in topics.items() if message is not None}
        folder = tmp_path / f"bag{len(list(tmp_path.iterdir()))}"
        return read_bag(write_bag(folder, present), chosen or Topics(), **options)

    return read


def assert_is_the_frame(capture):
    assert np.array_equal(capture.rgb, FRAME.rgb)
    assert np.allclose(capture.depth_m, FRAME.depth_m, atol=1e-6)
    assert (capture.intrinsics, capture.unaligned) == (LENS, "")


@pytest.mark.parametrize(
    ("storage", "compression", "pattern"),
    [
        ("MCAP", "NONE", "*.mcap"),
        ("MCAP", "STORAGE", "*.mcap"),
        ("MCAP", "FILE", "*.zstd"),
        ("SQLITE3", "NONE", "*.db3"),
        ("SQLITE3", "FILE", "*.zstd"),
        ("SQLITE3", "MESSAGE", "metadata.yaml"),
    ],
)
def test_every_storage_opens_by_its_folder_and_by_its_file(tmp_path, storage, compression, pattern):
    folder = write_bag(tmp_path / "bag", PLAIN, storage, compression)
    assert_is_the_frame(read_bag(folder, Topics()))
    assert_is_the_frame(read_bag(next(folder.glob(pattern)), Topics()))


def test_a_bag_without_metadata_opens_and_one_that_is_cut_short_is_named(tmp_path):
    folder = write_bag(tmp_path / "bag", PLAIN)
    (folder / "metadata.yaml").unlink()
    assert_is_the_frame(read_bag(folder, Topics()))
    (file,) = folder.iterdir()
    file.write_bytes(file.read_bytes()[:9000])
    with pytest.raises(UsageError, match=r"cannot be read as a ROS 2 bag.*mcap recover"):
        read_bag(folder, Topics())


def test_the_aligned_pair_is_found_among_all_that_a_driver_publishes(read):
    others = {
        RAW_DEPTH: image(MILLIMETRES + 7, "16UC1", "depth_optical"),
        "/cam/depth/camera_info": info(WIDE, "depth_optical"),
        "/cam/depth/colourised": image(BGR, "rgb8", "depth_optical"),
        "/cam/aligned_depth_to_color/camera_info": info(),
        "/cam/infra1/image_rect_raw": image(FRAME.rgb[..., 0], "mono8", "depth_optical"),
        "/cam/active_ir": image(MILLIMETRES // 2, "mono16"),
        f"{COLOUR}/compressed": compressed(encoded(BGR, ".jpg"), "rgb8; jpeg compressed bgr8"),
        f"{DEPTH}/compressed": compressed(b"", "16UC1; jpeg compressed "),
    }
    assert_is_the_frame(read(PLAIN | others))
    chosen = read(PLAIN | others, Topics(depth=RAW_DEPTH[1:]))
    assert chosen.depth_m[0, 0] == pytest.approx(FRAME.depth_m[0, 0] + 0.007)
    assert "'depth_optical', and the colour image in 'optical'" in chosen.unaligned


def test_depth_with_a_lens_of_its_own_is_unaligned(read):
    topics = {DEPTH: None, RAW_DEPTH: PLAIN[DEPTH], "/cam/depth/camera_info": info(WIDE)}
    assert "190,190,160,120, and the colour camera 300,300" in read(PLAIN | topics).unaligned


@pytest.mark.parametrize(("topic", "role"), [(COLOUR, "colour"), (DEPTH, "depth"), (INFO, "info")])
def test_a_missing_topic_is_named_beside_those_that_are_there(read, topic, role):
    with pytest.raises(UsageError, match=rf"has no (camera )?{role} topic.* It has /cam/"):
        read(PLAIN | {topic: None})
    with pytest.raises(UsageError, match=rf"--{role}-topic.* /typo. It has .*{topic}"):
        read(PLAIN, Topics(**{role: "/typo"}))


def test_the_lens_comes_from_the_info_or_from_the_user(read):
    orbbec = LENS._replace(distortion=(0.1, -0.2, 0.0, 0.0, 0.05, 0.01, 0.02, 0.03))
    calibrated = PLAIN | {INFO: info(orbbec, rectified=WIDE)}
    assert read(calibrated).intrinsics == orbbec
    rectified = {COLOUR: None, "/cam/color/image_rect_color": PLAIN[COLOUR]}
    assert read(calibrated | rectified).intrinsics == WIDE
    assert_is_the_frame(read(PLAIN | {INFO: None}, intrinsics=LENS))
    with pytest.raises(UsageError, match="info is for 640x480, and the images are 320x240"):
        read(PLAIN | {INFO: info(size=(640, 480))})


def test_one_moment_of_a_long_bag_is_read_and_the_rest_is_not(read, monkeypatch):
    def pixels(value, *shape):
        return np.full((2, 2, *shape), value, np.uint8 if shape else np.uint16)

    topics = {
        COLOUR: [image(pixels(n, 3), "rgb8", at_s=n / 10) for n in range(201)],
        DEPTH: [image(pixels(n), "16UC1", at_s=n / 10 + 0.02) for n in range(200)],
        INFO: info(size=(2, 2)),
    }
    decoded, decode = [], type(STORE).deserialize_cdr
    monkeypatch.setattr(type(STORE), "deserialize_cdr", lambda *a: decoded.append(1) or decode(*a))
    for at_s, number in ((None, 100), (17.0, 170), (0.0, 0), (20.0, 199)):
        decoded.clear()
        capture = read(topics, at_s=at_s)
        assert (capture.rgb[0, 0, 0], round(1000 * capture.depth_m[0, 0])) == (number, number)
        assert len(decoded) < 40
    with pytest.raises(UsageError, match=r"--at 30 is outside the bag, which lasts 20\.0 s"):
        read(topics, at_s=30)


def rvl(values):
    """Encodes number by number, as the paper does."""
    numbers, flat, at, previous = [], values.ravel().tolist(), 0, 0
    while at < len(flat):
        start = next((i for i in range(at, len(flat)) if flat[i]), len(flat))
        end = next((i for i in range(start, len(flat)) if not flat[i]), len(flat))
        numbers += [start - at, end - start]
        for value in flat[start:end]:
            numbers.append(
                2 * (value - previous) if value >= previous else 2 * (previous - value) - 1
            )
            previous = value
        at = end
    digits = ""
    for octal in (f"{number:o}"[::-1] for number in numbers):
        digits += "".join(f"{int(digit) + 8:x}" for digit in octal[:-1]) + octal[-1]
    words = [int(digits[i : i + 8].ljust(8, "0"), 16) for i in range(0, len(digits), 8)]
    return struct.pack(f"<{2 + len(words)}I", *values.shape[::-1], *words)


@pytest.mark.parametrize(("codec", "encode"), [("png", encoded), ("rvl", rvl), ("", encoded)])
@pytest.mark.parametrize("encoding", ["16UC1", "32FC1"])
def test_compressed_images_are_decoded(read, encoding, codec, encode):
    scale, offset = 100.0 * 101, 1 - 100.0 * 101 / 10  # the plug-in's defaults
    values = MILLIMETRES if encoding == "16UC1" else scale / FRAME.depth_m + offset
    has_reading = np.random.default_rng(0).random(values.shape) > 0.1
    data = struct.pack("<iff", 0, scale, offset) + encode((values * has_reading).astype(np.uint16))
    topics = {
        f"{COLOUR}/compressed": compressed(encoded(BGR), "rgb8; png compressed bgr8"),
        f"{DEPTH}/compressedDepth": compressed(
            data, f"{encoding}; compressedDepth {codec}".strip()
        ),
        INFO: info(),
    }
    capture = read(topics)
    assert np.array_equal(capture.rgb, FRAME.rgb)
    assert np.allclose(capture.depth_m, FRAME.depth_m * has_reading, atol=2e-4)
    with pytest.raises(TaskError, match=r"damaged|that can be read"):
        decode_depth(compressed(data[:400], f"{encoding}; compressedDepth {codec}"))


def test_depth_that_was_recorded_as_jpeg_is_named(read):
    jpeg = compressed(
        encoded((MILLIMETRES // 8).astype(np.uint8), ".jpg"), "16UC1; jpeg compressed"
    )
    with pytest.raises(UsageError, match=r"no depth topic.*has 8 bits.*compressedDepth"):
        read(PLAIN | {DEPTH: None, f"{DEPTH}/compressed": jpeg})


@pytest.mark.parametrize(
    ("encoding", "pixels", "rgb"),
    [
        ("bgra8", [[3, 2, 1, 9]] * 2, (1, 2, 3)),
        ("mono8", [[7]] * 2, (7, 7, 7)),
        ("yuv422", [[90, 81], [240, 81]], (255, 0, 0)),
        ("yuv422_yuy2", [[81, 90], [81, 240]], (255, 0, 0)),
    ],
)
def test_colour_encodings(encoding, pixels, rgb):
    decoded = decode_colour(image(np.array([pixels], np.uint8), encoding))
    assert decoded[0, 0].tolist() == pytest.approx(rgb, abs=1)


def test_big_endian_depth():
    assert decode_depth(image(np.array([[900, 1]], ">u2"), "16UC1")).tolist() == [[900, 1]]

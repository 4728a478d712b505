"""`rtp look`, with a stand-in for the models: what they are given, and what is shown of them."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from captures import LENS, image, info, millimetres, table, write_bag
from PIL import Image

from rtp_ros.cli.__main__ import build_parser
from rtp_ros.support.errors import UsageError

FRAME = table(seed=0)
MILLIMETRES = millimetres(FRAME)
GREY_DEPTH = (MILLIMETRES // 4).astype(np.uint8)
INTRINSICS = ("--intrinsics", "300,300,160,120")
BOWL = {"name": "bowl", "size": (0.16, 0.16, 0.06), "box": (5, 6, 70, 80), "opening": (0.15, 0.15)}
LEMON = {"name": "lemon", "size": np.float32([0.07, 0.05, 0.05]), "box": np.arange(4)}


@pytest.fixture(autouse=True)
def asked(monkeypatch, tmp_path):
    """The arguments of each call to the models."""
    calls = []

    def look_at(*arguments):
        calls.append(arguments)
        things = (
            SimpleNamespace(**BOWL, inside=""),
            SimpleNamespace(**LEMON, opening=None, inside="bowl"),
        )
        picture = Image.fromarray(arguments[0])
        return SimpleNamespace(
            objects=things, unidentified=((1, 2, 3, 4),), picture=lambda: picture
        )

    monkeypatch.setitem(
        sys.modules, "rtp_ros.perception.learned.snapshot", SimpleNamespace(look_at=look_at)
    )
    monkeypatch.chdir(tmp_path)
    save("c.png", FRAME.rgb[..., ::-1])
    save("d.png", MILLIMETRES)
    return calls


def save(name, pixels):
    if name.endswith(".npy"):
        np.save(name, pixels)
    else:
        assert cv2.imwrite(name, pixels)
    return name


def look(*words):
    arguments = build_parser(["look"]).parse_args(["look", *map(str, words)])
    return arguments.run(arguments)


def test_it_prints_writes_and_draws(asked, capsys):
    assert (
        look("c.png", "d.png", *INTRINSICS, "--names", "lemon, tea  tin,", "--json", "o.json") == 0
    )
    assert asked[0][2:] == (LENS, ("lemon", "tea tin"))
    assert capsys.readouterr().out.splitlines() == [
        "Name   Size (mm)       Box (pixels)    Opening (mm)  Inside",
        "bowl   160 x 160 x 60  [5, 6, 70, 80]  150 x 150",
        "lemon  70 x 50 x 50    [0, 1, 2, 3]                  bowl",
        "Something at [1, 2, 3, 4] could not be made out.",
        "The picture is in look.png.",
    ]
    written = json.loads(Path("o.json").read_text())
    assert written["unidentified"] == [[1, 2, 3, 4]]
    lemon = {"size": [0.07, 0.05, 0.05], "box": [0, 1, 2, 3], "opening": None, "inside": "bowl"}
    assert written["objects"][1] == {"name": "lemon", **lemon}
    assert np.array_equal(Image.open("look.png"), FRAME.rgb)


def test_no_input_is_written_over(capsys):
    Path("d.png").rename("look.png")
    before = Path("look.png").read_bytes()
    look("c.png", "look.png", *INTRINSICS)
    assert "look-2.png" in capsys.readouterr().out
    for option in ("--picture", "--json"):
        with pytest.raises(UsageError, match="is one of the inputs"):
            look("c.png", "look.png", *INTRINSICS, option, Path("look.png").resolve())
    assert Path("look.png").read_bytes() == before


def test_a_bag(asked, capsys):
    topics = {"/rgb": image(FRAME.rgb, "rgb8"), "/z": image(FRAME.depth_m, "32FC1"), "/k": info()}
    look(write_bag(Path("good"), topics))
    assert capsys.readouterr().out.startswith("Read /rgb, /z, /k at 0.0 s.")
    assert np.array_equal(asked[0][1], FRAME.depth_m)
    with pytest.raises(UsageError, match="not aligned with colour: it is in the frame 'ir'"):
        look(write_bag(Path("bad"), topics | {"/z": image(FRAME.depth_m, "32FC1", "ir")}))


@pytest.mark.parametrize(
    ("name", "pixels", "more"),
    [
        ("d.tiff", MILLIMETRES, ()),
        ("d.tiff", FRAME.depth_m, ()),
        ("d.png", np.dstack([MILLIMETRES] * 3), ()),
        ("d.png", MILLIMETRES * 10, ("--depth-unit", "0.0001")),
        ("d.npy", MILLIMETRES, ()),
        ("d.npy", FRAME.depth_m.astype(">f8")[..., None], ()),
        ("d.npy", np.asfortranarray(FRAME.depth_m)[None], ()),
    ],
)
def test_depth_as_people_save_it(asked, name, pixels, more):
    look("c.png", save(name, pixels), *INTRINSICS, *more)
    assert np.allclose(asked[0][1], FRAME.depth_m, atol=1e-6)
    assert asked[0][1].dtype == np.float32


def test_what_is_no_reading_becomes_zero(asked):
    depth = FRAME.depth_m.copy()
    depth[0, :4] = np.nan, np.inf, -np.inf, -1
    look("c.png", save("d.npy", depth), *INTRINSICS)
    assert asked[0][1][0, :5].tolist() == [0, 0, 0, 0, depth[0, 4]]


@pytest.mark.parametrize(
    ("name", "mode"), [("c.png", "RGBA"), ("c.png", "L"), ("c.png", "P"), ("c.jpg", "CMYK")]
)
def test_colour_as_people_save_it(asked, name, mode):
    Image.fromarray(FRAME.rgb).convert(mode, palette=Image.Palette.ADAPTIVE).save(name, quality=98)
    look(name, "d.png", *INTRINSICS)
    red = (81,) * 3 if mode == "L" else (200, 30, 30)
    assert asked[0][0][120, 90].tolist() == pytest.approx(red, abs=4)


@pytest.mark.parametrize(("orientation", "turns"), [(6, 1), (6, 0), (3, 2), (3, 0)])
def test_colour_is_turned_as_depth_is_whatever_exif_says(asked, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(np.rot90(FRAME.rgb, turns)).save("c.jpg", exif=exif, quality=98)
    look("c.jpg", "d.png", *INTRINSICS)
    assert np.abs(asked[0][0].astype(int) - FRAME.rgb).mean() < 1


@pytest.mark.parametrize(
    ("name", "pixels", "why"),
    [
        ("d.npy", FRAME.depth_m * 1000, "wrong unit.* 900 m away.*--depth-unit 0.001"),
        ("d.png", MILLIMETRES * 10, "wrong unit.*--depth-unit 0.0001"),
        ("d.png", MILLIMETRES // 10, "wrong unit.*centimetres"),
        ("d.png", GREY_DEPTH, "has 8 bits"),
        ("d.png", cv2.applyColorMap(GREY_DEPTH, cv2.COLORMAP_JET), "colourised"),
        ("d.png", MILLIMETRES[::2, ::2], "colour image is 320x240, and the depth image 160x120"),
        ("d.png", MILLIMETRES.T, "turned on its side"),
        ("d.png", MILLIMETRES * 0, "only 0% of the depth image has readings"),
        ("d.png", millimetres(table(192.5, seed=0)), r"not aligned.*scaled by 1\.5"),
        ("d.npy", np.stack([FRAME.depth_m] * 2), "not one image"),
        ("d.npy", np.array({"depth": 1}), "is damaged, or is no"),
    ],
)
def test_bad_depth_is_named_before_any_model_is_asked(asked, name, pixels, why):
    with pytest.raises(UsageError, match=why):
        look("c.png", save(name, pixels), *INTRINSICS)
    assert not asked


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("d.png c.png --intrinsics 300,300,160,120", "arguments are swapped"),
        ("d.png d.png --intrinsics 300,300,160,120", "must be the colour image"),
        ("c.png e.png --intrinsics 300,300,160,120", "e.png: No such file"),
        ("c.png d.png --intrinsics 600,600,320,240", "do not fit a 320x240 image.*about 640x480"),
        ("c.png d.png --intrinsics 300,160,300,120", "The order is FX,FY,CX,CY"),
        ("c.png d.png --intrinsics 1.93,1.93,160,120", "Give it in pixels"),
        ("c.png d.png", "need --intrinsics"),
        ("c.png", "is no bag.*and then a depth image"),
        ("c.png d.png --at 3", "are for a bag"),
        ("c.png d.png --picture out.txt", "must end in .png"),
    ],
)
def test_bad_arguments_are_named(asked, words, why):
    with pytest.raises(UsageError, match=why):
        look(*words.split())
    assert not asked


def test_a_doubt_can_be_overruled(asked, capsys):
    assert look("c.png", "d.png", "--intrinsics", "[300, 300, 60, 120]", "--force") == 0
    assert "warning: the intrinsics do not fit" in capsys.readouterr().err
    assert asked[0][2].cx == 60

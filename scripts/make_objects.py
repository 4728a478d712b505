"""Generates the demo's textured models: `make_objects.py assets/objects`."""

import io
import sys
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import trimesh
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Array = NDArray[np.float64]
Surface = tuple[Array, NDArray[np.int_], Array]
"""Vertices in metres, faces, and each vertex's uv."""
PIXELS = 512
ACROSS, DOWN = np.meshgrid(*[np.linspace(0, 1, PIXELS)] * 2)


def main(folder: Path) -> None:
    for make in (apple, tangerine, soap, shampoo, tea):
        mesh = make()
        mesh.apply_transform(trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0)))
        mesh.export(folder / f"{make.__name__}.glb")  # in glTF, y is up
    wood().save(folder / "wood.png", optimize=True)


def apple() -> trimesh.Trimesh:
    rise = np.linspace(-np.pi / 2, np.pi / 2, 25)
    radius = 30 * np.cos(rise)
    dimples = 3.5 * np.exp(-((radius / 6) ** 2)) * np.sign(rise)
    vertices, faces, uv = lathe(radius, 32 * np.sin(rise) - dimples)
    streaks = (0.6 * noise(1, 70, 4) + 0.6 * noise(2, 6, 3) - 0.55).clip(0, 1)
    skin = blend((190, 28, 32), (228, 150, 60), streaks + (1 - DOWN / 0.16).clip(0, 1))
    skin = blend(skin, (235, 190, 130), 0.6 * (noise(3, 170, 90) > 0.97))
    return textured(vertices, faces, uv, picture(blend(skin, (70, 45, 20), DOWN < 0.035)))


def tangerine() -> trimesh.Trimesh:
    rise = np.linspace(-np.pi / 2, np.pi / 2, 21)
    radius = 27 * np.cos(rise)
    dimples = 2.5 * np.exp(-((radius / 9) ** 2)) * np.sign(rise)
    vertices, faces, uv = lathe(radius, 25 * np.sin(rise) - dimples)
    peel = blend((255, 150, 24), (228, 112, 10), noise(4, 170, 90) ** 2)
    calyx = 0.04 + 0.015 * np.cos(10 * np.pi * ACROSS) > DOWN
    return textured(vertices, faces, uv, picture(blend(peel, (70, 110, 35), calyx)))


def soap() -> trimesh.Trimesh:
    height = np.array([0, 0, 1, 3, 6, 32, 35, 37, 38, 38])
    inset = np.array([0, 6, 3, 0.9, 0, 0, 0.9, 3, 6, 0])
    vertices, faces, _ = loft(41 - inset, 25 - inset, 14 - inset, height)
    marble = np.sin(14 * ACROSS + 9 * noise(5, 5, 5)) ** 8
    image = picture(blend((240, 140, 180), (250, 190, 212), 0.7 * marble))
    pen, stamp = ImageDraw.Draw(image), (196, 88, 136)
    pen.rounded_rectangle((70, 160, 442, 352), 80, outline=stamp, width=7)
    write(pen, (256, 256), "SOAP", 112, stamp)
    return textured(vertices, faces, vertices[:, :2] / 0.082 + 0.5, image)


def shampoo() -> trimesh.Trimesh:
    height = np.array([0, 0, 3, 20, 50, 68, 78, 82, 98, 100, 100])
    half_length = np.array([0, 27, 29, 30, 30, 29, 26, 24, 24, 22, 0])
    half_width = np.array([0, 16, 18, 18, 18, 18, 18, 18, 18, 16, 0])
    vertices, faces, uv = loft(half_length, half_width, half_width - 7, height)
    uv[:, 1] = vertices[:, 2] / 0.102 + 0.01
    image = picture(blend((40, 110, 215), (18, 60, 160), DOWN < 0.19))
    pen = ImageDraw.Draw(image)
    for middle in (128, 384):
        pen.rounded_rectangle((middle - 88, 170, middle + 88, 440), 24, fill=(150, 195, 255))
        write(pen, (middle, 225), "SHAMPOO", 32, (18, 60, 160))
        for x, y, size in ((-24, 335, 46), (28, 305, 30), (24, 380, 22)):
            bubble = (middle + x - size / 2, y - size, middle + x + size / 2, y + size)
            pen.ellipse(bubble, outline=(30, 95, 200), width=5)
    return textured(vertices, faces, uv, image)


def tea() -> trimesh.Trimesh:
    box = trimesh.creation.box((0.085, 0.055, 0.07))
    box.unmerge_vertices()
    normals = np.repeat(box.face_normals, 3, axis=0)
    up = np.where(np.abs(normals[:, 2:]) > 0.5, (0, 1, 0), (0, 0, 1))
    corners = np.sign(box.vertices) / 2
    uv = np.c_[(corners * np.cross(up, normals)).sum(axis=1), (corners * up).sum(axis=1)] + 0.5
    image = picture(blend((30, 125, 66), (52, 150, 80), noise(6, 24, 24)))
    pen, cream = ImageDraw.Draw(image), (244, 232, 190)
    pen.rectangle((24, 24, 488, 488), outline=cream, width=8)
    write(pen, (256, 220), "TEA", 170, cream)
    write(pen, (256, 365), "20 bags", 60, cream)
    return textured(box.vertices, box.faces, uv, image)


def wood() -> Image.Image:
    """Returns pale boards, whose grain runs down the picture."""
    board = np.minimum(ACROSS * 8, 7.999)
    shade = np.random.default_rng(7).random(8)[board.astype(int)]
    grain = 0.45 * noise(8, 256, 7) + 0.25 * noise(9, 40, 3) + 0.3 * shade
    boards = blend((226, 214, 196), (190, 172, 148), grain)
    return picture(blend(boards, (150, 132, 110), 0.6 * (board % 1 < 0.016))).quantize(24)


def loft(half_length: Array, half_width: Array, corner: Array, height: Array) -> Surface:
    """Joins rounded rectangles, given in millimetres from the bottom up. The first and the last
    shrink to points. The uv run round the surface, and up it."""
    turns = (np.arange(4)[:, None] + np.linspace(0, 1, 9)).ravel() * np.pi / 2
    signs = np.repeat([(1, 1), (-1, 1), (-1, -1), (1, -1)], 9, axis=0)
    centres = (np.c_[half_length, half_width] - corner[:, None])[:, None] * signs
    rings = centres + corner[:, None, None] * np.c_[np.cos(turns), np.sin(turns)]
    seam = (rings[:, :1] + rings[:, -1:]) / 2
    rings = np.concatenate([seam, rings, seam], axis=1)
    rings[[0, -1]] = 0
    around = np.r_[0, np.linalg.norm(np.diff(rings[len(rings) // 2], axis=0), axis=1).cumsum()]
    u, v = np.meshgrid(around / around[-1], np.linspace(0, 1, len(rings)))
    vertices = np.dstack([rings, np.broadcast_to(height[:, None], u.shape)]).reshape(-1, 3) / 1000
    grid = np.arange(u.size).reshape(u.shape)
    quads = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1)
    faces = quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    has_area = trimesh.triangles.area(vertices[faces]) > 1e-10
    return vertices, faces[has_area], np.c_[u.ravel(), v.ravel()]


def lathe(radius: Array, height: Array) -> Surface:
    """Turns a profile about z."""
    return loft(radius, radius, radius, height)


def noise(seed: int, columns: int, rows: int) -> Array:
    """Returns smooth noise from 0 to 1, with so many blotches across and down."""
    coarse = np.random.default_rng(seed).random((rows, columns))
    return cv2.resize(coarse, (PIXELS, PIXELS), interpolation=cv2.INTER_CUBIC).clip(0, 1)


def blend(under: Array | Sequence[int], over: Sequence[int], share: Array) -> Array:
    share = share.astype(float).clip(0, 1)[..., None]
    return (1 - share) * under + share * over


def picture(rgb: Array) -> Image.Image:
    return Image.fromarray(rgb.astype(np.uint8))


def write(
    pen: ImageDraw.ImageDraw, at: tuple[int, int], text: str, size: int, rgb: tuple[int, ...]
) -> None:
    pen.text(at, text, rgb, ImageFont.load_default(size), anchor="mm", stroke_width=size // 30)


def textured(
    vertices: Array, faces: NDArray[np.int_], uv: Array, image: Image.Image
) -> trimesh.Trimesh:
    image.save(jpeg := io.BytesIO(), "JPEG", quality=85)  # trimesh keeps an image's format
    material = trimesh.visual.material.PBRMaterial(
        baseColorTexture=Image.open(jpeg), metallicFactor=0.0
    )
    visual = trimesh.visual.TextureVisuals(uv=uv, material=material)
    return trimesh.Trimesh(vertices, faces, visual=visual, process=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

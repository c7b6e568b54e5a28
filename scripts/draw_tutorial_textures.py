#!/usr/bin/env python3
"""Draw the textures of the tutorial's game. Needs Pillow and numpy."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

Pixels = NDArray[np.uint8]

FOLDER = Path(__file__).resolve().parent.parent / "examples" / "tutorial" / "assets" / "textures"
RANDOM = np.random.default_rng(12)  # Seeded, so that every run draws the same files.
Y, X = np.mgrid[:16, :16]


def rgba(color: str) -> Pixels:
    return np.array(ImageColor.getcolor(color, "RGBA"), np.uint8)


def speckle(*colors: str) -> Pixels:
    """Picks one of the colours for each texel. Repeat a colour to get more of it."""
    return np.array([rgba(color) for color in colors])[RANDOM.integers(len(colors), size=(16, 16))]


def ice() -> Pixels:
    pixels = speckle("#58a8d8b8", "#5eaedcb8")
    pixels[((X + Y == 9) & (abs(X - 4) < 3)) | ((X + Y == 21) & (abs(X - 11) < 2))] = rgba("#c4eaffd8")
    return pixels


def bark() -> Pixels:
    pixels = speckle("#6b4631", "#74503a")
    pixels[(X + Y // 6) % 4 == 0] = rgba("#4a2f24")
    return pixels


def needles() -> Pixels:
    pixels = speckle("#245c48", "#2b6a50")
    pixels[(Y + abs(X % 8 - 4)) % 4 == 0] = rgba("#468c66")
    pixels[RANDOM.random((16, 16)) < 0.14, 3] = 0  # Holes, for the Cutout layer.
    pixels[Y < RANDOM.integers(2, 5, size=16)] = rgba("#eef3fb")
    return pixels


def lantern(core: str, middle: str, edge: str) -> Pixels:
    """Matches the model: the roof is the top three rows, and the body is columns 2 to 13 below it."""
    rings = np.digitize(np.hypot(X - 7.5, Y - 9), [2.4, 4.4])
    pixels = np.array([rgba(core), rgba(middle), rgba(edge)])[rings]
    pixels[(X < 3) | (X > 12) | (Y < 4) | (Y > 14)] = rgba("#4a2428")
    pixels[Y < 2] = rgba("#eef3fb")
    return pixels


def ember() -> Pixels:
    """Patches of crust, so that the ball can be seen to roll."""
    pixels = speckle("#ff8a24", "#ffa030", "#ffbc48")
    pixels[speckle("#000", "#fff", "#fff")[Y // 2, X // 2, 0] == 0] = rgba("#a8300f")
    return pixels


def bush(radius: float, berries: tuple[tuple[int, int], ...] = ()) -> Pixels:
    """A ragged ball of leaves on a stem. Each berry is 2 texels wide, and is given by its top left one."""
    pixels = speckle("#2f7a48", "#3c9054", "#58ac62")
    pixels[np.hypot(X - 7.5, Y - 14 + radius) > radius + RANDOM.random((16, 16)) - 0.3, 3] = 0
    pixels[13:, 7:9] = rgba("#4a2f24")
    for x, y in berries:
        pixels[y : y + 2, x : x + 2] = rgba("#e8203c")
        pixels[y, x] = rgba("#ff9aa0")
    return pixels


def main() -> None:
    textures = {
        "powder": speckle("#eef3fb", "#eef3fb", "#e8eef9", "#e2eaf7", "#f7faff"),
        "pond_ice": ice(),
        "pine_trunk": bark(),
        "pine_needles": needles(),
        "pine_snow": speckle(*["#eef3fb"] * 6, "#e2eaf7", "#468c66"),
        "lantern_dark": lantern("#7c3a44", "#96404a", "#a8464c"),
        "lantern_lit": lantern("#fffbe0", "#ffd878", "#ff9c48"),
        "ember": ember(),
        "hut_lamp": lantern("#f0fcff", "#8cdcff", "#489cff"),
        "hut_lamp_full": lantern("#fff0f8", "#ff9cd0", "#ff509c"),
        "berry_seedling": bush(3),
        "berry_bush": bush(5.5),
        "berry_bush_ripe": bush(6.5, ((6, 2), (10, 4), (3, 5), (7, 6), (12, 8), (4, 9), (9, 10))),
    }
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, pixels in textures.items():
        Image.fromarray(pixels).save(FOLDER / f"{name}.png")


if __name__ == "__main__":
    main()

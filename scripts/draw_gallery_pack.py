#!/usr/bin/env python3
"""Draw the textures of the gallery's resource pack. Needs Pillow and numpy."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

Pixels = NDArray[np.uint8]

FOLDER = Path(__file__).resolve().parent.parent / "examples/gallery/pack/assets/market/textures/block"
RANDOM = np.random.default_rng(20)  # Seeded, so that every run draws the same files.
Y, X = np.mgrid[:16, :16]
HOOPS = np.isin(Y, (2, 3, 12, 13))
GROUT = (X % 8 == 7) | (Y % 8 == 7)
FRAME = (X < 2) | (X > 13) | (Y < 2) | (Y > 13)


def rgba(color: str) -> Pixels:
    return np.array(ImageColor.getcolor(color, "RGBA"), np.uint8)


def speckle(*colors: str) -> Pixels:
    """Picks one of the colours for each texel. Repeat a colour to get more of it."""
    return np.array([rgba(color) for color in colors])[RANDOM.integers(len(colors), size=(16, 16))]


def painted(pixels: Pixels, *layers: tuple[NDArray[np.bool_], str]) -> Pixels:
    for where, color in layers:
        pixels[where] = rgba(color)
    return pixels


def wood() -> Pixels:
    return speckle("#9a6a3c", "#9a6a3c", "#a47444", "#906236")


def barrel_end() -> Pixels:
    rim = (X % 15 == 0) | (Y % 15 == 0)
    return painted(wood(), (Y % 5 == 0, "#6e4826"), (rim, "#54361c"), (np.hypot(X - 7.5, Y - 7.5) < 2, "#40291a"))


def lantern() -> Pixels:
    """Four frames of a flame behind glass."""
    frames = []
    for lean, height in [(0.0, 5.0), (1.0, 6.0), (0.0, 4.5), (-1.0, 5.5)]:
        flame = np.hypot((X - 7.5 - lean * (12 - Y) / 6) / 3, (Y - 9) / height)
        glass = speckle("#d8781c", "#e08424")
        frames.append(painted(glass, (flame < 1, "#ffc040"), (flame < 0.55, "#fff4c0"), (FRAME, "#34343c")))
    return np.concatenate(frames)


def tiles() -> Pixels:
    diamond = abs(X % 8 - 3) + abs(Y % 8 - 3)
    glaze = speckle("#2a7f94", "#2e889c")
    return painted(glaze, (diamond == 2, "#e8eedc"), (diamond == 0, "#e0a030"), (GROUT, "#b8b0a0"))


def tile_normals() -> Pixels:
    """LabPBR: green points down, and blue is occlusion."""
    pixels = speckle("#8080ff")
    for channel, along in [(0, X), (1, Y)]:
        pixels[along % 8 == 0, channel] = 72
        pixels[along % 8 == 6, channel] = 184
    return painted(pixels, (GROUT, "#8080b4"))


def toadstool() -> Pixels:
    """A spotted cap above, and a stalk below."""
    spots = ((X * 3 + Y * 5) % 7 == 0) & (Y < 10)
    return painted(speckle("#c8382c", "#d04434"), (spots, "#f8f0e0"), (Y >= 10, "#e4d8bc"))


def herbs() -> Pixels:
    """Grey, so that the biome colours it."""
    pixels = speckle("#b4b4b4", "#c8c8c8", "#9c9c9c")
    stalks = ((X + Y // 6) % 3 == 1) & (Y >= 3 + abs(X - 8))
    pixels[~stalks, 3] = 0
    return pixels


def main() -> None:
    textures = {
        "awning": painted(speckle("#f0e8d4", "#e8e0cc"), (X % 8 < 4, "#c43c34")),
        "barrel_end": barrel_end(),
        "barrel_side": painted(wood(), (X % 4 == 0, "#6e4826"), (HOOPS, "#a8acb4")),
        "barrel_side_s": painted(speckle("#300a00"), (HOOPS, "#a0e600")),
        "herbs": herbs(),
        "iron": speckle("#34343c", "#3e3e48"),
        "lantern": lantern(),
        "lantern_s": painted(speckle("#c80a00c8"), (FRAME, "#640a00")),
        "tiles": tiles(),
        "tiles_n": tile_normals(),
        "tiles_s": painted(speckle("#c80a00"), (GROUT, "#140a20")),
        "toadstool": toadstool(),
        "wood": painted(wood(), ((X + Y // 5) % 4 == 0, "#84582e")),
    }
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, pixels in textures.items():
        Image.fromarray(pixels).save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()

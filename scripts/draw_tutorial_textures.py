#!/usr/bin/env python3
"""Draw the textures of the tutorial's game. Needs Pillow and numpy."""

from pathlib import Path

from PIL import Image
from textures.canvas import Pixels, paint, palette
from textures.patterns import bevel, cells, joints, mottle

OUTPUT = Path(__file__).resolve().parent.parent / "examples" / "tutorial" / "assets" / "textures"


def dust() -> Pixels:
    return paint(mottle(3, (2, 5, 4, 1), width=1.6), palette("a8694e b87859 c68866 d49b77"))


def glowing_crystal() -> Pixels:
    edges = joints(cells(((3, 2), (11, 5), (5, 10), (13, 13)), squash=0.6))
    return paint((2 + bevel(edges)) * ~edges, palette("2a8fb8 45bfdc 74e2ee d2fcff"))


def main() -> None:
    for draw in (dust, glowing_crystal):
        Image.fromarray(draw()).save(OUTPUT / f"{draw.__name__}.png", optimize=True)


if __name__ == "__main__":
    main()

"""Laid stone, bricks and plain building materials."""

import numpy as np

from .canvas import (
    SIZE,
    Pixels,
    Tones,
    X,
    Y,
    flat,
    greys,
    grid,
    paint,
    palette,
    stamp,
)
from .patterns import bevel, mottle, noise, ring
from .rock import SLATE
from .soil import MOSS

COBBLES = """
    1455421332101442
    4544432110145331
    4443332145411221
    3433322454442101
    1232210443333145
    1100011343332143
    5421455123221044
    4331443311001443
    3321433214542133
    2210122145443112
    1001410144333210
    1455442133332145
    4544333112221143
    3433332141001433
    1233221454421232
    2100011443331011
"""


def cobblestone() -> Pixels:
    return paint(grid(COBBLES), palette("4d4b55 5d5b63 757378 878587 979492 aca8a2"))


def mossy_cobblestone() -> Pixels:
    pixels = cobblestone()
    tones = grid(COBBLES)
    # Moss takes the damp joints first.
    overgrown = noise(12, 1.7, 1.3) + 0.16 * (tones < 2) > 0.66
    pixels[overgrown] = paint(tones * 4 // 5, MOSS)[overgrown]
    return pixels


def running_bond(width: int, height: int, seed: int) -> Tones:
    """Bevelled bricks in staggered courses: tone 0 is mortar, 1 to 5 the face."""
    along = (X + Y // height * (width // 2) + 2) % width
    mortar = (Y % height == height - 1) | (along == width - 1)
    face = mottle(seed, (14, 72, 14), 1.3, 0.7) + 2
    relief = bevel(mortar)
    face = np.where(relief == 0, face, 3 + relief)
    face[(along == 0) & (Y % height == 0)] = 5
    return np.where(mortar, 0, face)


def stone_bricks() -> Pixels:
    tones = running_bond(16, 8, 2)
    stamp(tones, "1. 41 .2", [(5, 0)])
    stamp(tones, ".1 10", [(3, 13)])
    return paint(tones, palette("53515b 68676e 7b797e 8a888a 9c9997 b0aca5"))


def bricks() -> Pixels:
    tones = running_bond(8, 4, 3)
    # A few bricks came out of the kiln darker.
    brick = (X + Y // 4 * 4 + 2) % SIZE // 8 + Y // 4 * 2
    tones -= np.isin(brick, (1, 4, 7)) & (tones > 0)
    return paint(tones, palette("c2ad98 853e35 9a4838 ad573f bf6a49 d08358"))


def dark_bricks() -> Pixels:
    return paint(running_bond(8, 8, 5), SLATE)


def nether_bricks() -> Pixels:
    return paint(running_bond(8, 4, 7), palette("22111b 321722 411c26 51232b 672f33 7e3e3b"))


def pale_bricks() -> Pixels:
    return paint(running_bond(8, 4, 9), greys(158, 184, 202, 215, 228, 240))


def smooth_stone() -> Pixels:
    tones = mottle(15, (14, 72, 14), 2.0, 1.0) + 2
    tones[ring() == 0] = 0
    tones[(ring() == 0) & (X + Y < SIZE - 1)] = 5
    tones[0, -1] = tones[-1, 0] = 3
    return paint(tones, palette("7f7e84 909093 99989a 9e9d9e a4a2a1 b3b0ac"))


def sandstone() -> Pixels:
    strata = np.array([4, 3, 3, 3, 2, 1, 4, 3, 2, 2, 1, 4, 3, 3, 2, 1])
    sag = np.array([0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0])
    sagging = (3, 4, 5, 6, 7, 9, 10, 11, 12)
    tones = strata[(Y - np.where(Y < 8, sag[X], sag[(X + 8) % SIZE]) * np.isin(Y, sagging)) % SIZE]
    stamp(tones, "00", [(1, 5), (11, 11), (6, 15)])
    stamp(tones, "22", [(9, 2), (3, 13), (13, 7)])
    stamp(tones, "444", [(3, 2)])
    return paint(tones, palette("bf9b64 ccac73 d9bd83 e3ca90 edd8a2"))


def wool() -> Pixels:
    knit = np.hstack([grid("3113 4224 3443 1331")] * 4)
    return paint(np.vstack([knit] * 4) - (noise(2) < 0.1), greys(178, 187, 197, 208, 220))


def concrete() -> Pixels:
    return paint(mottle(19, (16, 68, 16), 1.2, 1.2), greys(202, 206, 210))


def metal() -> Pixels:
    tones = flat(3)
    tones[np.isin(X + Y, (9, 10, 11, 13, 21, 22))] = 4
    lit = X + Y < SIZE - 1
    tones = np.where(ring() == 1, np.where(lit, 5, 2), tones)
    tones = np.where(ring() == 0, np.where(lit, 2, 0), tones)
    stamp(tones, "52 21", [(3, 3), (11, 3), (3, 11), (11, 11)])
    return paint(tones, greys(148, 164, 188, 210, 224, 244))


TEXTURES = (
    cobblestone, mossy_cobblestone, stone_bricks, bricks, dark_bricks, nether_bricks,
    pale_bricks, smooth_stone, sandstone, wool, concrete, metal,
)  # fmt: skip

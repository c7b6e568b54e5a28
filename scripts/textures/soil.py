"""Loose ground and what covers it. These fill whole landscapes, so contrast stays low."""

import numpy as np

from .canvas import Mask, Pixels, Y, cut, greys, over, paint, palette, shift, sprite, stamp
from .patterns import mottle

DIRT = palette("634230 755037 835b3d 906745 a47a52 96806a")
GRASS = greys(168, 185, 200, 214, 231)
SNOW = palette("c3d2ea dde7f5 e9f0f9 f3f7fc ffffff")
MOSS = palette("3d5e2e 4b7031 598235 68923b 80a846")
UNTINTED_ALPHA = 128

# Spread evenly but off any grid, so that no rows show in a large field.
SCATTER = ((1, 1), (7, 0), (12, 3), (4, 5), (9, 7), (15, 8), (2, 11), (7, 12), (12, 13))


def dirt() -> Pixels:
    tones = mottle(23, (22, 52, 26), 1.0, 0.75) + 1
    stamp(tones, "34. 233 .10", SCATTER[0::3])
    stamp(tones, "43 11", SCATTER[2::3])
    stamp(tones, "54 10", [(9, 7)])
    return paint(tones, DIRT)


def grass_top() -> Pixels:
    tones = mottle(31, (20, 56, 24), 0.85, 0.85) + 1
    stamp(tones, "4.3 343 .1.", SCATTER[0::2])
    stamp(tones, ".4 33 10", SCATTER[1::2])
    return paint(tones, GRASS)


def fringe(depths: str) -> Mask:
    """The top pixels of each column, one digit of depth a column."""
    return Y < np.array([int(depth) for depth in depths])


def dirt_under(cap: Mask) -> Pixels:
    pixels = dirt()
    pixels[shift(cap, 0, 1) & ~cap] = DIRT[0]
    return pixels


def grass_side() -> Pixels:
    cap = fringe("4543456434543554")
    turf = grass_top()
    turf[~shift(cap, 0, -2)] = GRASS[1]
    turf[~shift(cap, 0, -1)] = GRASS[0]
    earth = dirt()
    earth[..., 3] = UNTINTED_ALPHA
    return over(earth, cut(turf, cap))


def snow() -> Pixels:
    tones = mottle(7, (40, 60), 1.6, 0.9) + 2
    stamp(tones, ".444. 21112", SCATTER[1::3])
    stamp(tones, "44", SCATTER[2::3])
    return paint(tones, SNOW)


def snow_side() -> Pixels:
    cap = fringe("4556654445554344")
    drift = snow()
    drift[~shift(cap, 0, -2)] = SNOW[1]
    drift[~shift(cap, 0, -1)] = SNOW[0]
    return over(dirt_under(cap), cut(drift, cap))


def sand() -> Pixels:
    tones = mottle(13, (16, 60, 24), 1.1, 0.6) + 1
    stamp(tones, ".443.. 311133 ....11", [(0, 1), (9, 6), (3, 11)])
    stamp(tones, "34 10", [(10, 1), (4, 6), (12, 12)])
    return paint(tones, palette("d5b97e ddc489 e4cd92 ead59c f1e0ab"))


def gravel() -> Pixels:
    cool = palette("5f5b60 736e71 858080 96908d aba49d")
    warm = palette("655a57 7d6e65 938274 a69583 baab98")
    pixels = paint(mottle(3, (45, 55), 0.7, 0.7) + 1, cool)
    for x, y in SCATTER:
        pixels = over(pixels, sprite("43 21", warm if y % 2 else cool, at=(x + 3, y + 3)))
    for index, place in enumerate(SCATTER):
        pebble = ".43. 3332 .110" if index % 2 else "343 332 .00"
        pixels = over(pixels, sprite(pebble, cool if index % 3 else warm, at=place))
    return pixels


def clay() -> Pixels:
    tones = mottle(27, (20, 58, 22), 1.8, 0.8) + 1
    stamp(tones, "443. .100", SCATTER[1::3])
    return paint(tones, palette("8d93a5 969dad 9ea5b3 a7adb9 b4b9c1"))


def mud() -> Pixels:
    tones = mottle(29, (26, 50, 24), 1.4, 0.8) + 1
    stamp(tones, ".344. 21112 .100.", SCATTER[0::4])
    stamp(tones, "43", SCATTER[1::2])
    return paint(tones, palette("3d2f2c 483730 524036 5c493c 705c4b"))


def moss() -> Pixels:
    tones = mottle(33, (25, 55, 20), 0.8, 0.8) + 1
    stamp(tones, ".43. 3332 .11.", SCATTER)
    stamp(tones, "0", [(3, 3), (11, 9), (4, 13)])
    return paint(tones, MOSS)


def podzol_top() -> Pixels:
    tones = mottle(35, (28, 50, 22), 0.9, 0.9)
    stamp(tones, "4.. 03. .03", SCATTER[0::3])
    stamp(tones, "..3 .40 30.", SCATTER[1::3])
    stamp(tones, "343 .00", SCATTER[2::3])
    stamp(tones, "55 .5", [(5, 9), (14, 0)])
    return paint(tones, palette("523725 614228 704d2b 825930 946735 64652f"))


def path_top() -> Pixels:
    tones = mottle(37, (20, 56, 24), 1.3, 0.9) + 1
    stamp(tones, "443 .10", SCATTER[0::4])
    stamp(tones, "4 1", SCATTER[1::2])
    return paint(tones, palette("8e6e45 9f7e4e aa8956 b4945f c6a973"))


def farmland() -> Pixels:
    tones = np.array([3, 2, 1, 0])[Y % 4] + mottle(39, (14, 62, 24), 1.0, 0.5) - 1
    return paint(tones, palette("3f2a22 4f3426 60402c 714d33 845c3b"))


def soul_sand() -> Pixels:
    tones = mottle(41, (25, 50, 25), 1.1, 1.1) + 1
    stamp(tones, ".344. 31013 3022. .13..", [(1, 1), (10, 6), (3, 10)])
    stamp(tones, "34. 013 .1.", [(9, 0), (12, 12)])
    return paint(tones, palette("34262a 46342f 523e36 5e493d 725b49"))


TEXTURES = (
    dirt, grass_top, grass_side, snow, snow_side, sand, gravel, clay, mud, moss, podzol_top,
    path_top, farmland, soul_sand,
)  # fmt: skip

"""Bark, end grain and boards."""

import numpy as np

from .canvas import Pixels, Tones, X, Y, cut, greys, grid, over, paint, palette, stamp
from .patterns import mottle, ring

TIMBER = palette("74502f 96693a ab7c45 ba8b4f c79a5a d6ad6b")
BARK = palette("3f2b21 523826 64462c 765433 8a663d")
PALE_TIMBER = greys(146, 176, 194, 206, 217, 230)
PALE_BARK = greys(150, 176, 197, 215, 233)

FURROWS = """
    1342134320343213
    0332143321342203
    0332043221332103
    1322033213432114
    2321133203422124
    3321232203321233
    3420343212321332
    3420343221220342
    3321332321210342
    2321321343211332
    2221320343221322
    1232120332321221
    1343221332342120
    0343221322342120
    0342232221332211
    1342133321333212
"""


def log_side() -> Pixels:
    return paint(grid(FURROWS), BARK)


def pale_bark() -> Pixels:
    return paint(grid(FURROWS), PALE_BARK)


def birch_side() -> Pixels:
    tones = mottle(43, (18, 52, 30), 1.6, 0.6) + 3
    stamp(tones, "21001 .212.", [(1, 2), (9, 10)])
    stamp(tones, "1012", [(10, 5), (2, 13)])
    stamp(tones, "22", [(4, 8), (12, 0), (14, 14)])
    return paint(tones, palette("423c3d 69615b aaa293 d5cfbf e5e0d1 f2eee2"))


def end_grain() -> Tones:
    # Rings go from round at the heart to square at the bark.
    power = 2.8
    radius = (abs(X - 7.5) ** power + abs(Y - 7.5) ** power) ** (1 / power)
    tones = np.array([1, 4, 4, 2, 5, 4, 2, 4, 3, 2])[radius.astype(np.int64)]
    stamp(tones, "1.. .1. .21", [(10, 10)])
    return tones


def log_top() -> Pixels:
    return over(paint(end_grain(), TIMBER), cut(paint(mottle(1, (1, 2, 1)) + 1, BARK), ring() == 0))


def pale_log_top() -> Pixels:
    rim = paint(mottle(1, (1, 1)), greys(146, 162))
    return over(paint(end_grain(), PALE_TIMBER), cut(rim, ring() == 0))


BOARDS = """
    4455544444424544
    3333322233323433
    3223333333323333
    1111001111111111
    4442454445554444
    3332343333332223
    2332333222333333
    1111111111100111
    5444444455544445
    3322223333333333
    3333333332223333
    1100111111111111
    4444444245444554
    3443333234333333
    3332223233333222
    1111111111001111
"""


def planks() -> Pixels:
    return paint(grid(BOARDS), TIMBER)


def pale_planks() -> Pixels:
    return paint(grid(BOARDS), PALE_TIMBER)


TEXTURES = (log_side, pale_bark, birch_side, log_top, pale_log_top, planks, pale_planks)

"""Plant matter that fills a whole face."""

import numpy as np

from .canvas import (
    CLEAR,
    Pixels,
    Tones,
    X,
    Y,
    cut,
    flat,
    greys,
    over,
    paint,
    palette,
    sprite,
    stamp,
)
from .patterns import mottle, noise, ring

LEAF = greys(150, 174, 200, 222, 243)
CACTUS = palette("2c5f3a 3a7a3f 4b9245 62a84d 80bd5a f3e7b0")
CANOPY_COVER = 0.78


def canopy(tones: Tones, seed: int) -> Pixels:
    """Back the drawn leaves with shadow until the canopy is dense enough."""
    priority = np.where(tones == CLEAR, noise(seed, 0.8, 0.8), 1.0)
    return cut(paint(tones, LEAF), priority >= np.quantile(priority, 1 - CANOPY_COVER))


def leaves() -> Pixels:
    tones = flat(CLEAR)
    stamp(tones, "343. 3432 .221 ..1.", [(0, 0), (9, 2), (4, 7), (12, 10), (7, 13)])
    stamp(tones, "..43 .432 3321 21..", [(4, 1), (12, 4), (8, 7), (1, 11)])
    stamp(tones, ".3. 343 221 .1.", [(0, 5), (13, 14), (4, 13)])
    stamp(tones, "33 21", [(0, 9), (7, 5), (9, 11)])
    return canopy(tones, 2)


def needles() -> Pixels:
    tones = flat(CLEAR)
    stamp(tones, "..4.. .433. 33232 3.2.2", [(6, 4), (14, 5), (1, 12), (10, 13)])
    bough = "...4... ..433.. .43232. 4332232 3.32.2."
    stamp(tones, bough, [(0, 0), (8, 1), (3, 8), (11, 8)])
    return canopy(tones, 4)


def vine() -> Pixels:
    tones = flat(CLEAR)
    sway = np.array([0, 0, 1, 1, 1, 2, 2, 2, 1, 1, 1, 0, 0, -1, -1, 0])
    tones[(X == 3 + sway[Y]) | (X == 11 + sway[(Y + 6) % len(sway)])] = 0
    stamp(tones, "34.3 3432 .321 ..1.", [(0, 1), (5, 7), (12, 3), (8, 12)])
    stamp(tones, "343 332 .1.", [(5, 2), (1, 8), (12, 9), (3, 13), (9, 0)])
    return cut(paint(tones, LEAF), tones != CLEAR)


def lily_pad() -> Pixels:
    return sprite(
        """
        ................
        .....344443.....
        ...3443333343...
        ..443332333332..
        ..432332332332..
        .43332323233332.
        .43333222333332.
        .42222242222221.
        .3333322.333331.
        .33332323.23321.
        .23323323..2221.
        ..23333232..11..
        ..123332321.....
        ...11222221.....
        .....11111......
        ................
    """,
        LEAF,
    )


def lichen() -> Pixels:
    tones = flat(CLEAR)
    stamp(tones, ".22.. 23321 13431 .1210 ..0..", [(1, 1), (9, 9)])
    stamp(tones, ".21. 2431 .110", [(10, 2), (2, 10)])
    stamp(tones, "32 10", [(7, 6), (13, 6), (6, 13), (0, 7)])
    stamp(tones, "2", [(7, 2), (14, 14), (5, 8)])
    return cut(paint(tones, palette("487565 62957a 84b58e b0d6a0 eaf7bd")), tones != CLEAR)


def cactus_side() -> Pixels:
    ribs = np.array([1, 3, 4, 3, 2, 0, 2, 4, 3, 2, 0, 2, 4, 3, 2, 1])
    tones = ribs[X] - ((noise(6, 0.6, 1.5) < 0.2) & (ribs[X] > 2))
    stamp(tones, "5 1", [(2, 1), (2, 9), (7, 5), (7, 13), (12, 2), (12, 10)])
    return paint(tones, CACTUS)


def cactus_top() -> Pixels:
    tones = np.array([1, 2, 3, 3, 3, 3, 4, 4])[ring()]
    tones[((X == Y) | (X + Y == 15)) & (ring() < 6)] = 1
    tones[(abs(X - 7.5) < 1) | (abs(Y - 7.5) < 1)] += 1
    tones = np.minimum(tones, 4)
    stamp(tones, "5", [(7, 2), (13, 7), (8, 13), (2, 8), (7, 7), (8, 8)])
    return paint(tones, CACTUS)


def hay() -> Pixels:
    straw = paint(
        mottle(45, (7, 22, 38, 25, 8), 0.4, 1.8), palette("ad7c2b c69632 d9ad3c e8c34e f5db77")
    )
    twine = palette("71402a 985a31 b5773f")
    for y in (3, 11):
        straw = over(straw, sprite("2212221222122212 1001100110011001", twine, at=(y, y)))
    return straw


def pumpkin() -> Pixels:
    return sprite(
        """
        0111012221012110
        1232123443212321
        2342134543213431
        2431345443321432
        3430345433320432
        3430344433320332
        3330344333320332
        3320344333320332
        3320343333320332
        3320333333320332
        2320333333220322
        2320233333220322
        2321233332221221
        1221123322212221
        1122112222112110
        0011001111001100
    """,
        palette("a84a1e c25d1d d9731f eb8b27 f6a438 ffc566"),
    )


def melon() -> Pixels:
    wobble = np.array([0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0])
    stripes = np.array([0, 1, 3, 4, 3, 1, 0, 2, 4, 3, 2, 0, 1, 3, 4, 2])
    tones = stripes[(X + wobble[(Y + X // 5 * 3) % 16]) % 16]
    return paint(tones, palette("35702f 468533 6ba53b 8bbb47 a7ce5c"))


TEXTURES = (leaves, needles, vine, lily_pad, lichen, cactus_side, cactus_top, hay, pumpkin, melon)

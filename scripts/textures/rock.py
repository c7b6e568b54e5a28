"""Natural rock, ores and minerals."""

import numpy as np

from .canvas import (
    Palette,
    Pixels,
    Point,
    X,
    greys,
    over,
    paint,
    palette,
    shift,
    sprite,
    stamp,
)
from .patterns import bevel, cells, joints, mottle, noise

STONE = palette("57565f 6e6d74 7d7c80 89878a 959393 a7a49f")
SLATE = palette("262833 333542 3e414d 494c57 565964 696b74")

NUGGETS = (
    (".34. 3432 2221 .110", (2, 2)),
    (".43 321 110", (10, 1)),
    (".343. 34322 22211 .110.", (8, 7)),
    ("43. 321 .10", (2, 10)),
    ("32 10", (11, 13)),
)
SEAMS = (
    ("..343 34221 2110. 00...", (1, 2)),
    ("43.. 2232 0110", (10, 3)),
    ("...34. .34221 32110. 100...", (7, 9)),
    (".43 321 10.", (2, 10)),
    ("32 10", (6, 6)),
)
GEMS = (
    ("..4.. .443. 34321 02210 .010.", (2, 1)),
    (".4. 432 021 .0.", (11, 3)),
    (".43. 4432 3221 0110", (8, 10)),
    (".4. 321 .0.", (2, 10)),
)
PRISMS = (
    (".4. 432 432 321 010", (3, 2)),
    (".43. 4322 4321 3221 .10.", (10, 5)),
    (".4. 432 321 .0.", (4, 10)),
    ("42 10", (11, 13)),
)


def stone() -> Pixels:
    tones = mottle(4, (24, 52, 24), 1.5, 0.7) + 2
    stamp(tones, ".4554 2112.", [(1, 2), (9, 10)])
    stamp(tones, "454. .212", [(10, 4), (3, 12)])
    return paint(tones, STONE)


def ore(clusters: tuple[tuple[str, Point], ...], colours: Palette) -> Pixels:
    pixels = stone()
    for art, place in clusters:
        cluster = sprite(art, colours, at=place)
        # A dark socket lifts pale ores off the stone.
        pixels[shift(cluster[..., 3] > 0, -1, 0) | shift(cluster[..., 3] > 0, 0, -1)] = STONE[1]
        pixels = over(pixels, cluster)
    return pixels


def coal_ore() -> Pixels:
    return ore(NUGGETS, palette("17161e 1f1e27 2a2933 3a3a47 5c5e70"))


def iron_ore() -> Pixels:
    return ore(SEAMS, palette("5f4640 a3735a cf9f7c e8c39e fbe6c9"))


def copper_ore() -> Pixels:
    pixels = ore(NUGGETS, palette("63352e a84f2f d6743b f09c58 ffd09a"))
    patina = palette("2f8a78 5cc7a2")
    for place in ((4, 4), (8, 9), (11, 2)):
        pixels = over(pixels, sprite("11 0.", patina, at=place))
    return pixels


def gold_ore() -> Pixels:
    return ore(NUGGETS, palette("74492a c7821f f0b62e ffdc55 fff7bd"))


def diamond_ore() -> Pixels:
    return ore(GEMS, palette("28546e 279bb8 4fd3df 9bf3ee f0fffc"))


def redstone_ore() -> Pixels:
    return ore(SEAMS, palette("55192b 9c1a2c d62b2f f75843 ffab8a"))


def lapis_ore() -> Pixels:
    return ore(NUGGETS, palette("1d2358 233c9c 2f5ccb 5288ea a9cdff"))


def emerald_ore() -> Pixels:
    return ore(PRISMS, palette("16493f 168a52 2cc068 6fe68b d2ffd0"))


def dark_stone() -> Pixels:
    tones = mottle(11, (28, 48, 24), 2.0, 0.55) + 2
    stamp(tones, "..4554 44111. 11....", [(0, 1), (8, 8)])
    stamp(tones, "454.. 11144 ...11", [(9, 3), (1, 11)])
    stamp(tones, "4444 1101", [(10, 14), (2, 6)])
    return paint(tones, SLATE)


def bedrock() -> Pixels:
    labels = cells(
        [(1, 1), (7, 2), (12, 0), (3, 6), (9, 7), (14, 5), (0, 11), (6, 12), (12, 11)], 1.5
    )
    gaps = joints(labels)
    tones = np.where(gaps, 0, 2 + labels % 2 + bevel(gaps))
    return paint(tones, palette("19171f 2b2931 3f3c44 57535a 777275"))


def pale_rock() -> Pixels:
    tones = mottle(8, (25, 50, 25), 0.9, 0.8) + 1
    stamp(tones, "00 .1", [(2, 1), (11, 6), (5, 11)])
    stamp(tones, "10", [(8, 3), (0, 8), (12, 13)])
    stamp(tones, "44 4.", [(13, 1), (5, 6), (9, 10), (1, 13)])
    return paint(tones, greys(164, 187, 202, 215, 234))


def obsidian() -> Pixels:
    tones = mottle(21, (30, 50, 20), 1.3, 1.3)
    stamp(tones, "...344 .3322. 3221.. 21....", [(1, 1), (8, 9)])
    stamp(tones, "43.. .232 ..12", [(10, 3), (2, 10)])
    stamp(tones, "5", [(5, 1), (12, 9)])
    return paint(tones, palette("120e20 1b142e 271b40 3a275c 553a80 8968b5"))


def netherrack() -> Pixels:
    tones = mottle(17, (28, 46, 26), 0.9, 0.9) + 1
    stamp(tones, ".44. 4332 .100", [(1, 1), (9, 5), (4, 10)])
    stamp(tones, "43. 100", [(11, 0), (12, 12), (0, 7)])
    return paint(tones, palette("481c29 61252e 742e33 883b39 a45344"))


def basalt() -> Pixels:
    columns = np.array([0, 4, 3, 2, 0, 4, 3, 3, 3, 2, 1, 3, 3, 2, 2, 1])
    tones = columns[X] - (noise(5, 0.6, 1.8) < 0.22)
    stamp(tones, "111 544", [(1, 4), (11, 13)])
    stamp(tones, "11... 54111 ..444", [(5, 9)])
    stamp(tones, "1111 4443", [(11, 2)])
    return paint(tones, palette("2b2930 39373d 47454a 555356 666363 7a7673"))


def magma() -> Pixels:
    gaps = joints(cells([(2, 2), (9, 1), (14, 6), (6, 7), (1, 11), (11, 11), (6, 13)]))
    crust = 1 - bevel(gaps)
    heat = 3 + (noise(3, 1.3, 1.3) * 2.6).astype(np.int64)
    return paint(np.where(gaps, heat, crust), palette("381c24 4f2226 7a2b24 c9481d f5821f ffc94a"))


def glowstone() -> Pixels:
    tones = mottle(6, (45, 55))
    stamp(tones, ".343. 35543 45432 34321 .221.", [(0, 0), (10, 4), (4, 9)])
    stamp(tones, ".44. 4543 3432 .21.", [(6, 1), (11, 11), (4, 5), (15, 7)])
    stamp(tones, "343 453 221", [(12, 0), (0, 12), (8, 14)])
    return paint(tones, palette("96582e b87834 dea040 f7c656 ffe388 fff9d2"))


def crystal() -> Pixels:
    tones = mottle(9, (35, 45, 20), 0.8, 1.3)
    stamp(tones, "..5.. .543. 44532 34321 34321 33221 .210.", [(0, 0), (10, 3), (5, 9)])
    stamp(tones, ".5. 443 432 432 321 .10", [(6, 1), (0, 9), (12, 11)])
    return paint(tones, palette("4d2f86 6540a5 7f55c0 9d72d9 c19cee efdcff"))


def packed_ice() -> Pixels:
    tones = mottle(14, (22, 54, 24), 1.6, 1.2) + 1
    stamp(tones, "....4 ..44. .40.. 40...", [(2, 2), (9, 10)])
    stamp(tones, "..4 44. 0..", [(11, 3), (2, 11)])
    return paint(tones, palette("86b0e4 91bcec 9dc7f1 acd3f6 d4ecfd"))


TEXTURES = (
    stone, dark_stone, bedrock, pale_rock, obsidian, netherrack, basalt, magma, glowstone,
    crystal, packed_ice, coal_ore, iron_ore, copper_ore, gold_ore, diamond_ore, redstone_ore,
    lapis_ore, emerald_ore,
)  # fmt: skip

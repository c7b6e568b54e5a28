"""Glass and ice."""

from .canvas import SIZE, Palette, Pixels, X, Y, flat, paint, palette, stamp
from .patterns import ring


def pane(colours: Palette) -> Pixels:
    """Tones are interior, faint glint, bright glint, shaded frame and lit frame."""
    tones = flat(0)
    stamp(tones, "..2.. .2..1 2..1. ..1.. .1...", [(2, 2)])
    stamp(tones, "..1 .2. 1..", [(11, 11)])
    tones[ring() == 0] = 3
    tones[(ring() == 0) & (X + Y < SIZE - 1)] = 4
    return paint(tones, colours)


def glass() -> Pixels:
    return pane(palette("cfeaf519 eaf8ff6e ffffffb9 a9cddce6 e2f3f7e6"))


def red_glass() -> Pixels:
    return pane(palette("d8343c82 f57c72a5 ffb8a6c8 a32436e6 e2514de6"))


def stained_glass() -> Pixels:
    return pane(palette("e6e6e682 f6f6f6a5 ffffffc8 c6c6c6e6 f0f0f0e6"))


def leaded_glass() -> Pixels:
    """A diamond and four corners, set in dark lead."""
    from_centre = abs(2 * X - SIZE + 1) + abs(2 * Y - SIZE + 1)
    tones = flat(0)
    tones[from_centre < SIZE - 2] = 1
    stamp(tones, "..2 .2. 2..", [(5, 5)])
    tones[(from_centre == SIZE - 2) | (ring() == 0)] = 3
    return paint(tones, palette("d2d2d296 f4f4f48c ffffffc8 484848f0"))


def ice() -> Pixels:
    tones = flat(1)
    tones[((X + Y) % SIZE < 3) | ((X + Y) % SIZE == 9)] = 2
    stamp(tones, "....3 ..33. .30.. 30... .3...", [(2, 2)])
    stamp(tones, "...3 .330 30..", [(9, 11)])
    stamp(tones, "3", [(12, 4), (3, 12)])
    return paint(tones, palette("9cc6f0be abd3f6ba b9defabe e6f6ffd0"))


TEXTURES = (glass, red_glass, stained_glass, leaded_glass, ice)

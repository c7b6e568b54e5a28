"""Thin cutout objects: doors, ladders, rails and the like."""

from .canvas import CLEAR, Pixels, cut, flat, paint, palette, sprite, stamp
from .furniture import FLAME, IRON
from .wood import PALE_TIMBER, TIMBER


def torch() -> Pixels:
    # The model shows only columns 7-8 of rows 6-15.
    return sprite("dc ed cb 00 31 42 31 32 31 21", TIMBER, FLAME, at=(7, 6))


def door() -> Pixels:
    return sprite(
        """
        4555555555555542
        4443344444334431
        0131111451111431
        4431...45...1431
        443....45....431
        443....45....431
        4435555445555431
        443....45....431
        443....45....431
        4435555555555431
        4443344443344051
        4431111111111001
        4431332433245431
        0131432432335431
        4435555555555431
        2111111111111110
    """,
        PALE_TIMBER,
    )


def trapdoor() -> Pixels:
    return sprite(
        """
        4555555555555542
        5044433444444031
        5411111111111431
        541..43..43..531
        531..43..43..531
        5315543554355521
        5413333333333531
        541..43..43..531
        541..43..43..531
        5415543554355531
        5313333333333521
        531..43..43..531
        541..43..43..531
        5445555555555431
        5033322003333031
        2111111111111110
    """,
        PALE_TIMBER,
    )


def ladder() -> Pixels:
    rungs = """
        ..31........31..
        .45545555445543.
        .1a1222112221a0.
        ..20........20..
    """
    return sprite(rungs * 4, TIMBER, IRON[2:])


def rail() -> Pixels:
    sleeper = """
        ..ec........ec..
        23ec33433233ec32
        1bdb11111111dbb0
        ..dc........dc..
    """
    return sprite(sleeper * 4, palette("523826 64462c 805b35 96693a ab7c45"), IRON)


def bars() -> Pixels:
    tones = flat(CLEAR)
    stamp(tones, "32 " * 16, [(x, 0) for x in (1, 5, 9, 13)])
    stamp(tones, "3433 1211", [(x, y) for x in (0, 4, 8, 12) for y in (2, 12)])
    stamp(tones, "1", [(x, y) for x in (1, 2, 5, 6, 9, 10, 13, 14) for y in (4, 14)])
    return cut(paint(tones, IRON), tones != CLEAR)


def cobweb() -> Pixels:
    return sprite(
        """
        1......1......1.
        .2....020....2..
        ..2000.2.0002...
        ..02...2...20...
        ..0.2.121.2.0...
        ..0..2.2.2..0...
        .0..1..2..1..0..
        1222222.22222221
        .0..1..2..1..0..
        ..0..2.2.2..0...
        ..0.2.121.2.0...
        ..02...2...20...
        ..2000.2.0002...
        .2....020....2..
        1......1......1.
        .......1.......1
    """,
        palette("a9afc0 ccd1dc f2f4f8"),
    )


TEXTURES = (torch, door, trapdoor, ladder, rail, bars, cobweb)

"""Solid blocks with a drawn face."""

from .canvas import Palette, Pixels, palette, sprite
from .wood import TIMBER

IRON = palette("2c2a35 454552 666876 9497a2 c9ccd0")
BRASS = palette("8a5a22 d19a30 ffe07a")
CHEST = palette("4f2f20 734425 8f592b a56b32 bb813e")
FLAME = palette("c9451f ef7d22 fbb03b ffdc6e fff8cc")


def framed_light(frame: Palette, glow: Palette) -> Pixels:
    return sprite(
        """
        2333333333333332
        3411111111111141
        312bbccccccbb211
        31bbcddddddcbb11
        31bcddeeeeddcb11
        31cddeecceeddc11
        31cdeeceeceedc11
        31cdeceeeecedc11
        31cdeceeeecedc11
        31cdeeceeceedc11
        31cddeecceeddc11
        31bcddeeeeddcb11
        31bbcddddddcbb11
        312bbccccccbb211
        3411111111111141
        2000000000000000
    """,
        frame,
        glow,
    )


def lamp() -> Pixels:
    return framed_light(palette("43291f 6b4126 8a562c 966234 e0b050"), FLAME)


def red_lamp() -> Pixels:
    return framed_light(IRON, palette("700c14 a8121c e0201f ff4a3a ff9c88"))


def green_lamp() -> Pixels:
    return framed_light(IRON, palette("0a5220 0f8228 1cb832 46e84e b0ffa4"))


def blue_lamp() -> Pixels:
    return framed_light(IRON, palette("101e78 1630b4 2050ec 4684ff a4ccff"))


def chest_side() -> Pixels:
    return sprite(
        """
        0000000000000000
        04dc44444444dc40
        03cb33322333cb30
        03eb32333333eb20
        02cb22222222cb20
        00bb00BCCB00bb00
        04dc44CBBA44dc40
        03cb33BaaA33cb30
        03cb23BBaA13cb30
        01bb111AA111bb10
        04cb44333344cb40
        03cb33333223cb30
        03eb32233333eb30
        02cb33333332cb20
        01bb11111111bb10
        0000000000000000
    """,
        CHEST,
        IRON,
        BRASS,
    )


def chest_top() -> Pixels:
    return sprite(
        """
        0000000000000000
        04dc44444444dc40
        03eb33223333eb30
        03cb33333323cb30
        02cb32333333cb20
        01bb11111111bb10
        04dc44443444dc40
        03cb33333223cb30
        03cb32233333cb30
        02cb33333333cb20
        01bb11111111bb10
        04dc43444444dc40
        03cb33332233cb30
        03eb22333333eb20
        01bb11111111bb10
        0000000000000000
    """,
        CHEST,
        IRON,
    )


def bookshelf() -> Pixels:
    # Each cover is a light and dark pair: red, blue, green, plum, parchment.
    covers = palette("c4503f 93343a 4f82b8 385a8c 6ba04e 477540 9563a5 6b447f eadbb4 bfa77f")
    return sprite(
        """
        4555544444555443
        3AAAAAAAAAAAAAA1
        3abAAAefAAAAAgh1
        3CCcdAefiAaAAgh1
        3abcdgCCiAabACC1
        3abijgefiBBabgh1
        3abcdgefjBBabgh1
        4554444455544442
        2111111111111111
        3AAAAAAAAAcdAAA1
        3efAghAAAAcdaAA1
        3efighAAAACCaef1
        3CCiCCBaabcdCef1
        3efighBiijcdaij1
        3efjghccddcdbef1
        2111111111111110
    """,
        TIMBER,
        covers,
        palette("33221f 452e24 f0c558"),
    )


def furnace_front() -> Pixels:
    return sprite(
        """
        4555545555455543
        4333314333143331
        4332213322132221
        1111111111111110
        4433145555413331
        4331441001443321
        4214410000144121
        1145100000015410
        4442000000002431
        4331000C00001321
        3221000CC0B01221
        11420BCDDCC02410
        4431ACDEEDCA1431
        4321BABCBABA1321
        4555555555555541
        1111111111111110
    """,
        palette("241f28 55535c 757479 89878a 9c9997 b0aca5"),
        IRON,
        FLAME,
    )


def workbench_top() -> Pixels:
    return sprite(
        """
        dc555544455554dc
        cb111111111111cb
        5144455444444431
        51ddec3333223321
        41ccdb3333333e21
        412AA1222222ed11
        4144B144544ed431
        5133B13333ed3321
        5133B13332dc3321
        4122B1222BB21111
        4144A144BA144431
        4133313331332321
        51BCBCBCBCBC3321
        5122111111111211
        dc333332233333dc
        cb000000000000cb
    """,
        TIMBER,
        IRON,
        palette("66351f 8c4a28 f0d48c"),
    )


TEXTURES = (
    lamp,
    red_lamp,
    green_lamp,
    blue_lamp,
    chest_side,
    chest_top,
    bookshelf,
    furnace_front,
    workbench_top,
)

"""Palettes, text art and compositing. All drawing wraps round the tile's edges."""

from collections.abc import Iterable
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
from numpy.typing import NDArray

SIZE = 16
Y, X = np.mgrid[:SIZE, :SIZE]

Pixels = NDArray[np.uint8]
Palette = NDArray[np.uint8]
Tones = NDArray[np.int64]
Field = NDArray[np.float64]
Mask = NDArray[np.bool_]
Point = tuple[int, int]

CLEAR = -1


def palette(colours: str) -> Palette:
    """Parse `rrggbb` or `rrggbbaa` words, by convention darkest first."""
    return np.array([list(bytes.fromhex(word.ljust(8, "f"))) for word in colours.split()], np.uint8)


def greys(*levels: int) -> Palette:
    return np.array([(level, level, level, 255) for level in levels], np.uint8)


def flat(tone: int) -> Tones:
    return np.full((SIZE, SIZE), tone, np.int64)


def paint(tones: Tones, colours: Palette) -> Pixels:
    """Look tones up in a palette, clamping those that shading pushed past its ends."""
    return colours[np.clip(tones, 0, len(colours) - 1)]


def cut(pixels: Pixels, keep: Mask) -> Pixels:
    return np.where(keep[..., None], pixels, 0).astype(np.uint8)


def over(below: Pixels, above: Pixels) -> Pixels:
    return np.where(above[..., 3:] > 0, above, below)


def shift(grid: NDArray, right: int, down: int) -> NDArray:
    return np.roll(grid, (down, right), (0, 1))


def grid(art: str) -> Tones:
    """Parse rows of digits into tones; a dot is `CLEAR`."""
    return np.array([[CLEAR if c == "." else int(c) for c in row] for row in art.split()], np.int64)


def stamp(tones: Tones, art: str, places: Iterable[Point]) -> None:
    """Copy the digits of `art` into `tones` with its top left corner at each place."""
    motif = grid(art)
    rows, columns = np.nonzero(motif != CLEAR)
    for x, y in places:
        tones[(rows + y) % SIZE, (columns + x) % SIZE] = motif[rows, columns]


def sprite(art: str, *palettes: Palette, at: Point = (0, 0)) -> Pixels:
    """Draw text art on a clear tile.

    Digits index the first palette, `a-z` the second and `A-Z` the third; a dot is clear.
    """
    legend = {".": np.zeros(4, np.uint8)}
    for symbols, colours in zip((digits, ascii_lowercase, ascii_uppercase), palettes):
        legend.update(zip(symbols, colours))
    motif = np.array([[legend[symbol] for symbol in row] for row in art.split()])
    pixels = np.zeros((SIZE, SIZE, 4), np.uint8)
    pixels[: motif.shape[0], : motif.shape[1]] = motif
    return shift(pixels, *at)


def standing(art: str, *palettes: Palette) -> Pixels:
    """A sprite centred on the bottom row."""
    rows = art.split()
    return sprite(art, *palettes, at=((SIZE - len(rows[0])) // 2, SIZE - len(rows)))


def bleed(pixels: Pixels) -> Pixels:
    """Give clear pixels the mean visible colour, so filtering adds no dark fringe."""
    clear = pixels[..., 3] == 0
    result = pixels.copy()
    result[clear, :3] = pixels[~clear, :3].mean(axis=0).round()
    return result

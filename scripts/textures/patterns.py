"""Seamless patterns that the materials share."""

from collections.abc import Sequence
from random import Random

import numpy as np

from .canvas import SIZE, Field, Mask, Point, Tones, X, Y, shift

NEIGHBOURS = ((1, 0), (-1, 0), (0, 1), (0, -1))


def wrapped(offset: Field | Tones) -> Field:
    """The shortest signed distance on a tile that repeats."""
    return (offset + SIZE / 2) % SIZE - SIZE / 2


def noise(seed: int, width: float = 1.0, height: float = 1.0) -> Field:
    """Blobs of about the given radii, with values spread evenly over [0, 1)."""
    # Python promises that `random()` keeps its sequence across versions; numpy does not.
    random = Random(seed)
    white = np.array([random.random() for _ in range(SIZE * SIZE)]).reshape(SIZE, SIZE)

    def blur(scale: float) -> Field:
        rows, columns = (
            np.exp(-0.5 * (wrapped(X - Y) / (r * scale)) ** 2) for r in (height, width)
        )
        return rows @ white @ columns / (rows[0].sum() * columns[0].sum())

    # Broad light and dark areas are what the eye sees repeating, so take them out.
    detail = (blur(1.0) - blur(1.8)).round(9)
    ranks = detail.ravel().argsort(kind="stable").argsort()
    return ranks.reshape(SIZE, SIZE) / ranks.size


def bands(field: Field, shares: Sequence[float]) -> Tones:
    """Cut a field in [0, 1) into tones 0, 1, ... that span the given shares of its range."""
    return np.digitize(field, np.cumsum(shares)[:-1] / sum(shares))


def mottle(seed: int, shares: Sequence[float], width: float = 1.0, height: float = 1.0) -> Tones:
    """Clusters of tones; a lone pixel joins its neighbours."""
    tones = bands(noise(seed, width, height), shares)
    around = np.stack([shift(tones, *step) for step in NEIGHBOURS])
    return np.where((around == tones).any(axis=0), tones, np.sort(around, axis=0)[2])


def cells(centres: Sequence[Point], squash: float = 1.0) -> Tones:
    """The index of the nearest centre; `squash` above 1 makes cells wide and low."""
    distances = [wrapped(X - x) ** 2 + (wrapped(Y - y) * squash) ** 2 for x, y in centres]
    return np.argmin(distances, axis=0)


def joints(labels: Tones) -> Mask:
    """One-pixel lines between regions."""
    return (labels != shift(labels, -1, 0)) | (labels != shift(labels, 0, -1))


def bevel(gaps: Mask) -> Tones:
    """+1 on the lit top left rim of the shapes between gaps, -1 on the shaded rim."""
    lit = shift(gaps, 0, 1) | shift(gaps, 1, 0)
    shaded = shift(gaps, 0, -1) | shift(gaps, -1, 0)
    return lit.astype(np.int64) - shaded


def ring() -> Tones:
    """Each pixel's distance from the tile's edge, 0 to 7."""
    return np.minimum(np.minimum(X, Y), SIZE - 1 - np.maximum(X, Y))

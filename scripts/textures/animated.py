"""Looping strips. Every motion completes a whole number of cycles over the strip."""

from collections.abc import Callable
from math import cos, sin, tau

import numpy as np

from .canvas import SIZE, Field, Pixels, X, Y, cut, paint, palette, shift
from .furniture import FLAME
from .patterns import bands, noise, wrapped

WATER = palette("b9b9b9b2 c7c7c7b5 d6d6d6b8 e6e6e6bc f8f8f8c3")
LAVA = palette("cf4318 de5418 ec6a1a f7881f fdab33 ffd35e")


def strip(frames: int, draw: Callable[[float], Pixels]) -> Pixels:
    """Stack frames, passing each its phase in radians."""
    return np.vstack([draw(tau * frame / frames) for frame in range(frames)])


def churn(phase: float, seed: int, width: float, height: float) -> Field:
    """Noise that morphs in place, about [0, 1]. A circular blend keeps contrast steady."""
    first, second = (noise(seed + layer, width, height) - 0.5 for layer in range(2))
    return 0.5 + first * cos(phase) + second * sin(phase)


def water() -> Pixels:
    def frame(phase: float) -> Pixels:
        height = churn(phase, 51, 1.7, 0.7)
        tones = bands(height, (22, 48, 24, 6))
        # Light catches only the upper edge of the highest crests.
        tones[(height > 1.04) & (height > shift(height, 0, -1))] = 4
        return paint(tones, WATER)

    return strip(16, frame)


def lava() -> Pixels:
    def frame(phase: float) -> Pixels:
        centres = ((2, 2), (9, 1), (14, 7), (7, 7), (2, 11), (10, 12))
        distances = [
            np.hypot(
                wrapped(X - x - 1.2 * cos(phase + 2.4 * i)), wrapped(Y - y - sin(phase + 1.7 * i))
            )
            for i, (x, y) in enumerate(centres)
        ]
        nearest, second = np.sort(distances, axis=0)[:2]
        # Cooler rafts drift about, with the hottest rock showing between them.
        heat = 0.7 * nearest / second + 0.3 * churn(phase, 61, 1.4, 1.4)
        return paint(bands(heat, (17, 19, 24, 16, 13, 11)), LAVA)

    return strip(16, frame)


def fire() -> Pixels:
    def frame(phase: float) -> Pixels:
        rise = SIZE - 1 - Y
        heat = np.full((SIZE, SIZE), -1.0)
        for centre, reach, width, lag in (
            (2.6, 10, 3.0, 2.2),
            (7.5, 14.5, 4.2, 0),
            (12.6, 11, 3.0, 4.3),
        ):
            along = rise / (reach + 1.8 * sin(phase + lag))
            sway = 1.4 * along * np.sin(0.6 * rise - phase + lag)
            heat = np.maximum(heat, (1 - along**1.4 - abs(X - centre - sway) / width) * reach / 14)
        return cut(paint(bands(heat, (12, 17, 20, 22, 29)), FLAME), heat > 0)

    return strip(8, frame)


TEXTURES = (water, lava, fire)

"""Normal, roughness, metal and emission maps for some of the colour textures."""

import numpy as np

from .canvas import SIZE, Field, Mask, Pixels, X, Y, flat, grid, shift, stamp
from .masonry import COBBLES, running_bond
from .patterns import noise, ring
from .rock import gold_ore, magma, stone


def channels(red: Field | float, green: Field | float, blue: Field | float) -> Pixels:
    """An opaque image from three values in [0, 1]."""
    planes = [np.broadcast_to(plane, (SIZE, SIZE)) for plane in (red, green, blue, 1.0)]
    return (np.stack(planes, axis=-1) * 255).round().astype(np.uint8)


def normals(height: Field) -> Pixels:
    """From heights in texels. Red points to the right of the image, and green to its top."""
    right = (shift(height, 1, 0) - shift(height, -1, 0)) / 2
    up = (shift(height, 0, -1) - shift(height, 0, 1)) / 2
    length = np.sqrt(right**2 + up**2 + 1)
    return channels(*(0.5 + 0.5 * axis / length for axis in (right, up, 1)))


def rounded(raised: Mask) -> Field:
    """Heights in [0, 1] that are lower at the rim of each shape than in its middle."""
    around = sum(shift(raised, x, y) for x in (-1, 0, 1) for y in (-1, 0, 1))
    return raised * around / 9


def cobblestone_normal() -> Pixels:
    return normals(1.8 * rounded(grid(COBBLES) >= 2) + 0.2 * noise(31))


def stone_bricks_normal() -> Pixels:
    return normals(1.4 * (running_bond(16, 8, 2) > 0) + 0.3 * noise(32, 1.2, 0.9))


def bricks_normal() -> Pixels:
    return normals(1.1 * (running_bond(8, 4, 3) > 0) + 0.25 * noise(33))


def metal_normal() -> Pixels:
    rivets = flat(0)
    stamp(rivets, "11 11", [(3, 3), (11, 3), (3, 11), (11, 11)])
    return normals(0.7 * np.minimum(ring(), 1) + 0.9 * rivets + 0.06 * noise(34, 2.0, 2.0))


def metal_roughness() -> Pixels:
    """Polished along the glints of the plate, and dull in its seams."""
    roughness = 0.26 + 0.14 * noise(35, 2.2, 0.6) - 0.1 * np.isin(X + Y, (9, 10, 11, 13, 21, 22))
    roughness = np.where(ring() == 0, 0.65, roughness)
    return channels(roughness, roughness, roughness)


def nuggets() -> Mask:
    """Where the ore is far redder than the grey stone that it lies in."""
    return gold_ore()[..., 0].astype(int) - gold_ore()[..., 2] > 50


def gold_ore_normal() -> Pixels:
    return normals(1.6 * rounded(nuggets()) + stone()[..., 1] / 120)


def gold_ore_finish() -> Pixels:
    """Roughness in green and metal in blue."""
    return channels(1.0, np.where(nuggets(), 0.3, 0.9), nuggets() * 1.0)


def molten() -> Mask:
    return magma()[..., 0] > 180


def magma_normal() -> Pixels:
    return normals(1.6 * rounded(~molten()))


def magma_emission() -> Pixels:
    pixels = magma()
    pixels[~molten(), :3] = 0
    return pixels


TEXTURES = (
    cobblestone_normal, stone_bricks_normal, bricks_normal, metal_normal, metal_roughness,
    gold_ore_normal, gold_ore_finish, magma_normal, magma_emission,
)  # fmt: skip

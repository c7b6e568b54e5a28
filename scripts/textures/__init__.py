"""The default block textures: 16x16 RGBA pixel art, lit from the top left.

- Tinted textures are light grey; the renderer multiplies them by a colour.
- Cutout textures use only alpha 0 and 255.
- In `grass_side`, alpha 128 marks opaque pixels that take no tint.
- Animations are vertical strips of frames that loop.
- A map is named after its texture. No default block uses one.
"""

from . import animated, fittings, foliage, furniture, glazing, maps, masonry, plants, rock, soil, wood
from .canvas import Pixels, bleed

MODULES = (rock, masonry, soil, wood, furniture, foliage, plants, fittings, glazing, animated, maps)


def draw_all() -> dict[str, Pixels]:
    """Every texture, by file name without the extension."""
    return {draw.__name__: bleed(draw()) for module in MODULES for draw in module.TEXTURES}

#!/usr/bin/env python3
"""Draw the default block textures. Needs Pillow and numpy.

Every run gives the same pixels. `textures/__init__.py` lists the conventions.
"""

import argparse
from pathlib import Path

from PIL import Image
from textures import draw_all

DEFAULT_OUTPUT = Path(__file__).resolve().parent.parent / "assets" / "textures"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=DEFAULT_OUTPUT, help="folder for the PNGs")
    output: Path = parser.parse_args().output
    textures = draw_all()
    output.mkdir(parents=True, exist_ok=True)
    for name, pixels in textures.items():
        Image.fromarray(pixels).save(output / f"{name}.png", optimize=True)
    print(f"Wrote {len(textures)} textures to {output}")


if __name__ == "__main__":
    main()

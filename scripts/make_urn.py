#!/usr/bin/env python3
"""Write the gallery's glTF prop: a banded urn, turned on a lathe."""

import base64
import json
import math
import struct
from pathlib import Path

FILE = Path(__file__).resolve().parent.parent / "assets" / "models" / "urn.gltf"
SIDES = 16
FLOAT, UNSIGNED_SHORT = 5126, 5123

# Linear colours.
CLAY = (0.85, 0.30, 0.12, 1.0)
GLAZE = (0.05, 0.22, 0.40, 1.0)
CREAM = (1.0, 0.88, 0.62, 1.0)
INSIDE = (0.14, 0.05, 0.02, 1.0)

# Radius and height in blocks, from the middle of the foot round to the middle of the inside, each with the colour of
# the band that ends there.
PROFILE = [
    (0.00, 0.00, CLAY),
    (0.22, 0.00, CLAY),
    (0.22, 0.05, GLAZE),
    (0.16, 0.11, CLAY),
    (0.30, 0.30, CLAY),
    (0.39, 0.50, CLAY),
    (0.40, 0.55, CREAM),
    (0.40, 0.68, GLAZE),
    (0.38, 0.73, CREAM),
    (0.28, 0.88, CLAY),
    (0.15, 0.97, CLAY),
    (0.15, 1.10, CLAY),
    (0.23, 1.19, GLAZE),
    (0.17, 1.19, CREAM),
    (0.10, 1.08, INSIDE),
    (0.00, 1.00, INSIDE),
]


def lathe() -> tuple[list, list, list, list]:
    """Return the positions, UVs, colours and triangles. Each band has vertices of its own, for a sharp edge."""
    positions, uvs, colors, triangles = [], [], [], []
    along = 0.0
    for (radius, height, _), (next_radius, next_height, color) in zip(PROFILE, PROFILE[1:]):
        length = math.hypot(next_radius - radius, next_height - height)
        first = len(positions)
        for side in range(SIDES + 1):
            angle = math.tau * (side % SIDES) / SIDES
            for r, y, v in ((radius, height, along), (next_radius, next_height, along + length)):
                positions.append((r * math.sin(angle), y, r * math.cos(angle)))
                uvs.append((2 * side / SIDES, 2 - v))
                colors.append(color)
        for low in range(first, first + 2 * SIDES, 2):
            high, next_low, next_high = low + 1, low + 2, low + 3
            if radius > 0:
                triangles.append((low, next_low, next_high))
            if next_radius > 0:
                triangles.append((low, next_high, high))
        along += length
    return positions, uvs, colors, triangles


def main() -> None:
    positions, uvs, colors, triangles = lathe()
    indices = [(index,) for triangle in triangles for index in triangle]
    data, views, accessors = b"", [], []
    for rows, kind, component in (
        (positions, "VEC3", FLOAT),
        (uvs, "VEC2", FLOAT),
        (colors, "VEC4", FLOAT),
        (indices, "SCALAR", UNSIGNED_SHORT),
    ):
        layout = f"<{len(rows[0])}{'f' if component == FLOAT else 'H'}"
        packed = b"".join(struct.pack(layout, *row) for row in rows)
        accessors.append({"bufferView": len(views), "componentType": component, "count": len(rows), "type": kind})
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)})
        data += packed
    stored = list(zip(*struct.iter_unpack("<3f", data[: views[0]["byteLength"]])))
    accessors[0] |= {"min": [min(axis) for axis in stored], "max": [max(axis) for axis in stored]}

    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "COLOR_0": 2}, "indices": 3}
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    gltf = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "urn", "mesh": 0}],
        "meshes": [{"name": "urn", "primitives": [primitive]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data), "uri": uri}],
    }
    FILE.parent.mkdir(exist_ok=True)
    FILE.write_text(json.dumps(gltf, indent=1) + "\n")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Draw the benchmark report's rows against their limits, as an SVG chart.

Reads the output of `report --json` on standard input. Each row is scaled by its own limit, so one
line marks them all, and shorter is better.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

LIMIT_SUFFIX = ".bar"
WIDTH = 940
TOP = 64
ROW_HEIGHT = 28
PLOT_LEFT = 390
LIMIT_LENGTH = 240
# A row that misses by more than this is cut off; its label still has the figure.
LONGEST_SHARE = 1.5
INK = "#1f2328"
HOLDS = "#2a7ab0"
MISSED = "#d1600f"
# In the order of the chart. The stall rows all have one limit, so the page lists them in a table instead.
TITLES = {
    "frame_turning_1024_vs_128": "Frame time at view 1,024, against view 128",
    "frame_draws": "Draw calls, with shadows",
    "frame_quads_submitted": "Quads submitted, with shadows",
    "flight_1024_p99_vs_budget": "Slow frames in flight, against the budget",
    "main_thread_share": "The main thread's share of loading",
    "step_among_100_loaders_vs_alone": "A step among 100 players, against alone",
    "load_10x_area_per_chunk": "Time per chunk in ten times the area",
    "stream_time_vs_bevy_voxel_world": "Loading time, against bevy_voxel_world",
    "stream_defaults_vs_bevy_voxel_world": "The same with our default settings",
    "stream_memory_vs_bevy_voxel_world": "Memory, against bevy_voxel_world",
    "mesh_full_vs_bgm_ao": "Shaded meshing, against block-mesh-bgm",
    "mesh_geometry_vs_fast_mesh": "Bare meshing, against binary-greedy-meshing",
    "mesh_models_vs_cubes": "Meshing with plants and fluids, against cubes",
    "light_area_vs_flood": "Lighting new land, against a flood fill",
    "light_place_writes": "Cells written to place a lamp",
    "fill_million_vs_afresh": "Filling a million blocks, against starting over",
    "generate_vs_own_noise": "Generating, against the noise alone",
    "collider_vs_mesh": "Building colliders, against meshing",
    "save_decode_vs_lz4": "Reading a save, against LZ4 alone",
    "anvil_read_vs_inflate": "Reading Minecraft chunks, against zlib alone",
    "colored_light_cave_vs_white": "A cave of coloured lamps, against white ones",
    "generate_highlands_vs_noise": "Generating Highlands, against the default",
    "horizon_16384_time_vs_view": "A horizon of 16,384, against the view alone",
    "flood_vs_flat_array": "A flood, against a flat array",
    "character_step_vs_rapier": "A character's step, against rapier's",
    "path_vs_pathfinding_astar": "Finding a path, against pathfinding",
    "net_100_clients_p99_vs_budget": "Slow frames with 100 clients, against the budget",
    "storage_bytes_per_block": "Bytes of memory per block",
}


@dataclass(frozen=True)
class Row:
    title: str
    value: float
    limit: float


def read_rows(report: str) -> list[Row]:
    """The rows that have a title, from the report's last line."""
    figures = json.loads(report.strip().rpartition("\n")[2])
    if not isinstance(figures, dict):
        raise ValueError("the last line is not a JSON object")
    keys = [key for key in TITLES if key + LIMIT_SUFFIX in figures]
    if not keys:
        raise ValueError("it has none of the rows that the chart shows")
    return [Row(TITLES[key], float(figures[key]), float(figures[key + LIMIT_SUFFIX])) for key in keys]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def draw_row(row: Row, top: int) -> list[str]:
    holds = row.value <= row.limit
    length = min(row.value / row.limit, LONGEST_SHARE) * LIMIT_LENGTH
    label = f"{number(row.value)} ({'limit' if holds else 'misses'} {number(row.limit)})"
    color = HOLDS if holds else MISSED
    return [
        text(PLOT_LEFT - 10, top + 14, row.title, "end"),
        f'<rect x="{PLOT_LEFT}" y="{top}" width="{length:.1f}" height="18" fill="{color}"/>',
        text(PLOT_LEFT + max(length, LIMIT_LENGTH) + 8, top + 14, label),
    ]


def draw_chart(rows: list[Row]) -> str:
    bottom = TOP + len(rows) * ROW_HEIGHT
    limit_x = PLOT_LEFT + LIMIT_LENGTH
    title = "Each figure as a share of its limit; shorter is better"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 12}" role="img"'
        f' font-family="sans-serif" font-size="13" fill="{INK}">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#ffffff"/>',
        text(WIDTH / 2, 24, title, "middle"),
        text(limit_x, TOP - 14, "limit", "middle"),
    ]
    for index, row in enumerate(rows):
        parts += draw_row(row, TOP + index * ROW_HEIGHT)
    parts.append(f'<path d="M{limit_x} {TOP - 8}V{bottom}" stroke="{INK}" stroke-dasharray="4 3"/>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, help="the SVG file; default: standard output")
    output: Path | None = parser.parse_args().output
    try:
        chart = draw_chart(read_rows(sys.stdin.read()))
    except (TypeError, ValueError) as error:
        sys.exit(f"Expected the output of `report --json` on standard input: {error}")
    if output:
        output.write_text(chart, encoding="utf-8")
    else:
        sys.stdout.write(chart)


if __name__ == "__main__":
    main()

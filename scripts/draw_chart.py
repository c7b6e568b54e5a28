#!/usr/bin/env python3
"""Draw the benchmark report's rows against their bars, as an SVG chart.

Reads the output of `report --json` on standard input. Each row is scaled by its own bar, so one
line marks them all, and shorter is better.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

BAR_SUFFIX = ".bar"
WIDTH = 820
TOP = 64
ROW_HEIGHT = 28
PLOT_LEFT = 270
BAR_LENGTH = 240
# A row that misses by more than this is cut off; its label still has the figure.
LONGEST_SHARE = 1.5
INK = "#1f2328"
HOLDS = "#2a7ab0"
MISSED = "#d1600f"


@dataclass(frozen=True)
class Row:
    key: str
    value: float
    bar: float


def read_rows(report: str) -> list[Row]:
    """The rows that have a bar, from the report's last line."""
    figures = json.loads(report.strip().rpartition("\n")[2])
    if not isinstance(figures, dict):
        raise ValueError("the last line is not a JSON object")
    keys = [key for key in figures if key + BAR_SUFFIX in figures]
    if not keys:
        raise ValueError("no row has a bar")
    return [Row(key, float(figures[key]), float(figures[key + BAR_SUFFIX])) for key in keys]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def draw_row(row: Row, top: int) -> list[str]:
    holds = row.value <= row.bar
    length = min(row.value / row.bar, LONGEST_SHARE) * BAR_LENGTH
    label = f"{number(row.value)} ({'bar' if holds else 'misses'} {number(row.bar)})"
    color = HOLDS if holds else MISSED
    return [
        text(PLOT_LEFT - 10, top + 14, row.key, "end"),
        f'<rect x="{PLOT_LEFT}" y="{top}" width="{length:.1f}" height="18" fill="{color}"/>',
        text(PLOT_LEFT + max(length, BAR_LENGTH) + 8, top + 14, label),
    ]


def draw_chart(rows: list[Row]) -> str:
    bottom = TOP + len(rows) * ROW_HEIGHT
    bar_x = PLOT_LEFT + BAR_LENGTH
    title = "Each figure as a share of its bar; shorter is better"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 12}" role="img"'
        f' font-family="sans-serif" font-size="13" fill="{INK}">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#ffffff"/>',
        text(WIDTH / 2, 24, title, "middle"),
        text(bar_x, TOP - 14, "bar", "middle"),
    ]
    for index, row in enumerate(rows):
        parts += draw_row(row, TOP + index * ROW_HEIGHT)
    parts.append(f'<path d="M{bar_x} {TOP - 8}V{bottom}" stroke="{INK}" stroke-dasharray="4 3"/>')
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

"""Plays the page as a person would, and reads the world through the page's `probe`."""

import base64
import itertools
import json
import time
from collections.abc import Sequence
from typing import Any

from .chromium import PATIENCE_SECONDS, Browser, BrowserError, Tab

Cell = tuple[int, int, int]

WIDTH, HEIGHT = 800, 450
# The keys of the hotbar.
DIGITS = {"planks": 1, "bricks": 2}
# One such move turns the view by 0.6 radians, which puts the horizon at the top of the picture.
LOOK_PIXELS = 240
POLL_SECONDS = 0.25
REPORT_SECONDS = 20
# A part of the picture with no text, hotbar or hand in it, as x, y, width and height.
SCENERY = [440, 60, 340, 180]
COUNT_COLOURS = """async (png, area) => {
    const picture = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
    const sheet = new OffscreenCanvas(picture.width, picture.height).getContext("2d", { willReadFrequently: true });
    sheet.drawImage(picture, 0, 0);
    // Without the low bits, which dithering varies.
    return new Set(new Uint32Array(sheet.getImageData(...area).data.buffer).map((colour) => colour & 0xf8f8f8)).size;
}"""


class Player:
    """One tab with the game in it."""

    def __init__(self, browser: Browser, name: str, url: str, expected_errors: Sequence[str] = ()) -> None:
        self.tab = Tab(browser, name)
        self.tab.expected_errors += expected_errors
        self.mouse = (WIDTH // 2, 20)
        self.tab.resize(WIDTH, HEIGHT)
        self.tab.load("Page.navigate", url=url)

    def wait_for(self, what: str, condition: str) -> Any:
        """Returns the value of a script once it is true. It gives up at once if the page shows a failure."""
        started = reported = time.monotonic()
        while not (value := self.tab.evaluate(condition)):
            # The failure may have come since, and be what is waited for.
            if (failure := self.tab.evaluate(text_of("failure"))) and not self.tab.evaluate(condition):
                raise BrowserError(f"while waiting for {what}, the page said: {failure}")
            if time.monotonic() - started > PATIENCE_SECONDS:
                raise BrowserError(f"gave up waiting for {what}, with {self.state()}")
            if time.monotonic() - reported > REPORT_SECONDS:
                reported = time.monotonic()
                print(f"    waiting for {what}, with {self.state()}", flush=True)
            time.sleep(POLL_SECONDS)
        return value

    def state(self) -> str:
        return self.tab.evaluate("JSON.stringify({ ...globalThis.probe, cells: undefined, blocks: undefined })")

    def wait_for_more(self, counter: str, count: int) -> None:
        goal = self.tab.evaluate(f"probe.{counter}") + count
        self.wait_for(f"{counter} to reach {goal}", f"probe.{counter} >= {goal}")

    def wait_for_text(self, element: str) -> str:
        return self.wait_for(f"the message '{element}'", text_of(element))

    def wait_for_terrain(self) -> None:
        self.wait_for("terrain", "globalThis.probe?.isReady && document.getElementById('loading').hidden")

    def resize(self, width: int, height: int) -> None:
        self.tab.resize(width, height)
        size = "`${document.getElementById('game').width} ${document.getElementById('game').height}`"
        self.wait_for("the canvas to follow the window", f"{size} === '{width} {height}'")

    def take_mouse(self) -> None:
        self.tab.call("Page.bringToFront")
        self.mouse = (WIDTH // 2, 20)
        self.tab.move_mouse(*self.mouse)
        self.tab.click("left", *self.mouse)
        self.wait_for("the pointer lock", "document.pointerLockElement !== null")
        self.wait_for_more("frames", 2)

    def look_down(self) -> None:
        """Until a block is within reach."""
        for pixels in (LOOK_PIXELS, LOOK_PIXELS // 3, LOOK_PIXELS // 3):
            rise = self.tab.evaluate("probe.rise")
            self.mouse = (self.mouse[0], self.mouse[1] + pixels)
            self.tab.move_mouse(*self.mouse)
            self.wait_for("the view to follow the mouse", f"probe.rise < {rise - 0.05}")
            # The target is that of the frame before.
            self.wait_for_more("frames", 2)
            if self.tab.evaluate("probe.target"):
                return
        raise BrowserError(f"there is no block within reach, with {self.state()}")

    def read(self, cells: list[Cell]) -> dict[Cell, str]:
        """The block states in the world. Those cells stay watched."""
        self.tab.evaluate(f"probe.cells = {json.dumps(cells)}; probe.blocks = []")
        states = self.wait_for("blocks to load", "probe.blocks.length && probe.blocks.every(Boolean) && probe.blocks")
        return dict(zip(cells, states, strict=True))

    def place(self, block: str) -> tuple[Cell, str]:
        """Builds on the block under the crosshair. Returns the cell that has changed, and what it was before."""
        x, y, z = self.wait_for("a block within reach", "probe.target")
        around = [(x + dx, y + dy, z + dz) for dx, dy, dz in itertools.product((-1, 0, 1), repeat=3)]
        before = self.read(around)
        others = [cell for cell in around if before[cell] != block]
        self.read(others)
        self.tab.press_digit(DIGITS[block])
        self.tab.click("right", *self.mouse)
        self.wait_for(f"{block} to be placed", f"probe.blocks.includes('{block}')")
        cell = next(cell for cell, state in self.read(others).items() if state == block)
        return cell, before[cell]

    def count_colours(self, png: bytes) -> int:
        """Those of the scenery in a screenshot."""
        # In the page, since Python cannot decode a picture by itself.
        return self.tab.evaluate(f"({COUNT_COLOURS})('{base64.b64encode(png).decode()}', {SCENERY})")


def text_of(element: str) -> str:
    """A script that gives the text of an element, if it can be seen."""
    return f"((shown) => shown?.checkVisibility() && shown.textContent)(document.getElementById('{element}'))"

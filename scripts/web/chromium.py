"""Drives a headless Chromium by its DevTools protocol, over a pair of pipes."""

import base64
import contextlib
import itertools
import json
import os
import re
import select
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .site import run

Json = dict[str, Any]

SOFTWARE_WEBGPU = [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    # It would take a slow shader compiler for a GPU that hangs.
    "--disable-gpu-watchdog",
]
NO_GPU = ["--disable-gpu"]
UNATTENDED = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--disable-sync",
]
# With graphics in software on a busy machine, one frame can take minutes.
PATIENCE_SECONDS = 900
# Bevy logs at every level through `console.log`, with a style after each `%c`.
BEVY_LEVEL = re.compile(r"%c(\w+)%c ")


class BrowserError(Exception):
    """The browser, or the page in it, did not do what it should."""


def find_chromium() -> str | None:
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else ["chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def install() -> str:
    """Returns the program, which comes from Debian's packages if there is none."""
    if not find_chromium() and "CHROMIUM" not in os.environ and shutil.which("apt-get"):
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        # One unreachable source fails the update, though the others may have the package.
        with contextlib.suppress(SystemExit):
            run(*as_root, "apt-get", "update", "-qq")
        apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        run(*as_root, *apt, "install", "-y", "-qq", "--no-install-recommends", "chromium")
    if program := find_chromium():
        return program
    raise SystemExit("error: there is no Chromium; install it, or set CHROMIUM to its path")


@contextlib.contextmanager
def launch(program: str, flags: list[str]) -> Iterator["Browser"]:
    """A browser with an empty profile."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = Path(folder, "log")
        command = [program, *UNATTENDED, *flags, f"--user-data-dir={folder}/profile"]
        if os.geteuid() == 0:
            # Its sandbox does not work for root.
            command.append("--no-sandbox")
        # Chromium reads commands from descriptor 3, and answers on 4.
        wired = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", *command]
        pipe = subprocess.PIPE
        with log.open("wb") as output, subprocess.Popen(wired, stdin=pipe, stdout=pipe, stderr=output) as process:
            assert process.stdin and process.stdout
            try:
                yield Browser(process.stdin.fileno(), process.stdout.fileno(), log)
            finally:
                # It quits when its commands end.
                process.stdin.close()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(timeout=10)
                process.kill()


class Browser:
    def __init__(self, commands: int, answers: int, log: Path) -> None:
        self.commands = commands
        self.answers = answers
        self.log = log
        self.unread = b""
        self.ids = itertools.count(1)
        self.tabs: dict[str, Tab] = {}

    def call(self, method: str, session: str | None = None, **params: Any) -> Json:
        """Waits for the answer to a command, and meanwhile hands each event to its tab."""
        command = {"id": next(self.ids), "method": method, "params": params}
        if session:
            command["sessionId"] = session
        # A browser that has quit is reported when its answer is read.
        with contextlib.suppress(BrokenPipeError):
            os.write(self.commands, json.dumps(command).encode() + b"\0")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (message := self.receive(method, deadline)).get("id") != command["id"]:
            if "method" in message and (tab := self.tabs.get(message.get("sessionId", ""))):
                tab.note(message["method"], message["params"])
        if "error" in message:
            raise BrowserError(f"{method} failed: {message['error']['message']}")
        return message["result"]

    def receive(self, method: str, deadline: float) -> Json:
        while b"\0" not in self.unread:
            if not select.select([self.answers], [], [], max(deadline - time.monotonic(), 0))[0]:
                raise BrowserError(f"Chromium did not answer {method} within {PATIENCE_SECONDS} seconds")
            if not (part := os.read(self.answers, 1 << 20)):
                raise BrowserError(f"Chromium has quit. Its log ends:\n{self.log.read_text(errors='replace')[-2000:]}")
            self.unread += part
        text, _, self.unread = self.unread.partition(b"\0")
        return json.loads(text)

    def errors(self) -> list[str]:
        """What all tabs have logged as errors, but for those that they expected."""
        return [error for tab in self.tabs.values() for error in tab.errors]


class Tab:
    """It prints its console, and keeps the errors."""

    def __init__(self, browser: Browser, name: str) -> None:
        self.browser = browser
        self.name = name
        self.errors: list[str] = []
        self.expected_errors: list[str] = []
        self.loads = 0
        self.target = browser.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = browser.call("Target.attachToTarget", targetId=self.target, flatten=True)["sessionId"]
        browser.tabs[self.session] = self
        for domain in ("Inspector", "Log", "Page", "Runtime"):
            self.call(f"{domain}.enable")

    def call(self, method: str, **params: Any) -> Json:
        return self.browser.call(method, self.session, **params)

    def note(self, event: str, params: Json) -> None:
        if event == "Page.frameNavigated":
            self.loads += 1
        elif event == "Runtime.consoleAPICalled":
            words = [str(word.get("value", word.get("description"))) for word in params["args"]]
            if words and (bevy := BEVY_LEVEL.match(words[0])):
                self.log(bevy[1].lower(), words[0][bevy.end() :].replace("%c", " "))
            else:
                self.log("error" if params["type"] == "assert" else params["type"], " ".join(words))
        elif event == "Runtime.exceptionThrown":
            self.log("error", describe(params["exceptionDetails"]))
        elif event == "Log.entryAdded":
            self.log(params["entry"]["level"], f"{params['entry']['text']} {params['entry'].get('url', '')}")
        elif event == "Inspector.targetCrashed":
            raise BrowserError(f"the tab '{self.name}' has crashed")

    def log(self, level: str, text: str) -> None:
        if level == "error" and any(expected in text for expected in self.expected_errors):
            level = "expected error"
        elif level == "error":
            self.errors.append(text)
        print(f"    {self.name}: {level}: {text}", flush=True)

    def evaluate(self, script: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise BrowserError(f"a script failed: {describe(answer['exceptionDetails'])}")
        # JSON has no -0, infinity or NaN.
        if special := answer["result"].get("unserializableValue"):
            return float(special)
        return answer["result"].get("value")

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def load(self, method: str, **params: Any) -> None:
        """Navigates or reloads, and waits until scripts reach the new page."""
        loads, deadline = self.loads, time.monotonic() + PATIENCE_SECONDS
        self.call(method, **params)
        while self.loads == loads:
            if time.monotonic() > deadline:
                raise BrowserError(f"the tab '{self.name}' did not load its page")
            time.sleep(0.1)
            # Any command takes in the events that have come.
            self.browser.call("Browser.getVersion")

    def move_mouse(self, x: int, y: int) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def click(self, button: str, x: int, y: int) -> None:
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button=button, clickCount=1, x=x, y=y)

    def press_digit(self, digit: int) -> None:
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, code=f"Digit{digit}", key=str(digit))

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot", format="png")["data"])

    def close(self) -> None:
        self.browser.call("Target.closeTarget", targetId=self.target)


def describe(thrown: Json) -> str:
    return thrown.get("exception", {}).get("description", thrown["text"])

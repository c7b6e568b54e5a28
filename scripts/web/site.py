"""Builds the folder of files that is the page, and serves it."""

import argparse
import functools
import gzip
import os
import re
import shutil
import subprocess
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path.home() / ".cache/bevy_strata"
TARGET = "wasm32-unknown-unknown"
# A folder of its own, so that this build does not lock the native one.
DEFAULT_TARGET_DIR = str(Path(os.environ.get("CARGO_TARGET_DIR", CACHE / "target"))) + "-web"
TARGET_DIR = Path(os.environ.get("STRATA_WEB_TARGET_DIR", DEFAULT_TARGET_DIR)).resolve()
SITE = TARGET_DIR / "site"
WASM = SITE / "sandbox_bg.wasm"


def run(*command: str | Path) -> None:
    """Runs a command in the repository, and ends the script if it fails."""
    words = [str(word) for word in command]
    print("+", *words, flush=True)
    if not shutil.which(words[0]):
        raise SystemExit(f"error: {words[0]} is missing; install it, and put it on the PATH")
    if subprocess.run(words, cwd=ROOT, check=False).returncode != 0:
        raise SystemExit(f"error: {words[0]} failed")


def output_of(*command: str | Path) -> str:
    """What a command prints, or nothing if there is no such program."""
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout.strip()


def install_target() -> None:
    libraries = output_of("rustc", "--print", "target-libdir", "--target", TARGET)
    if not libraries or not Path(libraries).is_dir():
        run("rustup", "target", "add", TARGET)


def install_wasm_bindgen() -> str | Path:
    """Returns the program. It reads only what the library of exactly its own version has written."""
    lock = (ROOT / "Cargo.lock").read_text(encoding="utf-8")
    version = re.findall(r'name = "wasm-bindgen"\nversion = "(.+)"', lock)[0]
    folder = CACHE / f"wasm-bindgen-{version}"
    own = folder / "bin/wasm-bindgen"
    for program in ("wasm-bindgen", own):
        if output_of(program, "--version").split()[1:2] == [version]:
            return program
    package = [f"wasm-bindgen-cli@{version}", "--bin", "wasm-bindgen", "--no-default-features"]
    run("cargo", "install", *package, "--root", folder, "--target-dir", folder / "build")
    shutil.rmtree(folder / "build")
    return own


def add_build_flags(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--no-build", action="store_true", help="use the last build, with the page's files as they are")
    choice.add_argument("--names", action="store_true", help="keep the names of functions, for stack traces")


def prepare(flags: argparse.Namespace) -> None:
    """Fills `SITE`, and prints how much a player downloads."""
    if not flags.no_build:
        build_game(keeps_names=flags.names)
    elif not WASM.exists():
        raise SystemExit(f"error: {WASM} is not built yet; leave out --no-build")
    for file in (ROOT / "examples/sandbox/web").iterdir():
        if file.suffix in (".html", ".js"):
            shutil.copy(file, SITE)
    (SITE / "size.js").write_text(f"export const WASM_BYTES = {WASM.stat().st_size};\n", encoding="utf-8")

    files = [file.read_bytes() for file in SITE.rglob("*") if file.is_file()]
    raw, packed = sum(map(len, files)), sum(len(gzip.compress(file, compresslevel=6)) for file in files)
    print(f"The page is in {SITE}. Its download is {raw / 1e6:.1f} MB, or {packed / 1e6:.1f} MB gzipped.", flush=True)


def build_game(keeps_names: bool) -> None:
    install_target()
    wasm_bindgen = install_wasm_bindgen()
    run("cargo", "build", "--example", "sandbox", "--target", TARGET, "--profile", "web", "--target-dir", TARGET_DIR)
    shutil.rmtree(SITE, ignore_errors=True)
    flags = ["--target", "web", "--no-typescript"] + ([] if keeps_names else ["--remove-name-section"])
    run(wasm_bindgen, *flags, "--out-dir", SITE, TARGET_DIR / TARGET / "web/examples/sandbox.wasm")


class Handler(SimpleHTTPRequestHandler):
    # Browsers insist on these, and a system's own table may have others.
    extensions_map = {".js": "text/javascript", ".wasm": "application/wasm"}

    def end_headers(self) -> None:
        # A cached script would not fit the next build.
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only errors are logged."""


def listen(port: int) -> ThreadingHTTPServer:
    """A server of `SITE` that only this machine can reach. Port 0 picks a free one."""
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), functools.partial(Handler, directory=str(SITE)))
    except (OSError, OverflowError) as error:
        raise SystemExit(f"error: cannot listen on port {port} ({error}); choose another with --port") from error


def origin_of(server: ThreadingHTTPServer) -> str:
    return f"http://127.0.0.1:{server.server_port}"

#!/usr/bin/env python3
"""Fill fuzz/corpus with valid inputs, from which a search gets further than from nothing.

Real Minecraft chunks and prefabs are added from the folders in ANVIL_SAMPLES and PREFAB_SAMPLES, if those are set.
"""

import gzip
import hashlib
import io
import os
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"
PACK = ROOT / "examples" / "gallery" / "pack"
# Longer inputs slow the search.
MOST_BYTES = 1 << 16
SECTOR = 4096
ZLIB = 2
GZIP_MAGIC = b"\x1f\x8b"
GREETING = b"STRA"
CLIENT, SERVER = 0, 1


def samples(variable: str, pattern: str) -> list[Path]:
    folder = os.environ.get(variable)
    return sorted(path for path in Path(folder).rglob(pattern) if path.is_file()) if folder else []


def chunks() -> Iterator[bytes]:
    """The first chunk of each region, packed and plain."""
    for path in samples("ANVIL_SAMPLES", "*.mca"):
        record = path.read_bytes()[2 * SECTOR :]
        packed = record[4 : 4 + int.from_bytes(record[:4], "big")]
        yield packed
        if packed.startswith(bytes([ZLIB])):
            yield zlib.decompressobj().decompress(packed[1:])


def prefabs() -> Iterator[bytes]:
    for path in samples("PREFAB_SAMPLES", "*"):
        data = path.read_bytes()
        yield gzip.decompress(data) if data.startswith(GZIP_MAGIC) else data


def pack_files() -> Iterator[bytes]:
    """Each after the byte by which the target chooses what it stands for."""
    for choice, pattern in [(0, "blockstates/*"), (1, "models/block/*"), (2, "models/block/*"), (3, "*.png"), (4, "*.mcmeta")]:
        for path in PACK.rglob(pattern):
            yield bytes([choice]) + path.read_bytes()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr(zipfile.ZipInfo("assets/a/blockstates/x.json"), '{"variants": {"": {"model": "block/cube_all"}}}')
    yield bytes([5]) + archive.getvalue()


def records() -> Iterator[bytes]:
    for path in [*DATA.glob("*.column"), *DATA.glob("*.edits")]:
        yield path.read_bytes()
    for path in DATA.glob("*.strata"):
        save = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)
        yield from (data for (data,) in save.execute("SELECT data FROM records"))


def number(stream: io.BytesIO) -> int:
    """A varint of postcard's."""
    [byte] = stream.read(1)
    return byte if byte < 0x80 else byte - 0x80 + (number(stream) << 7)


def messages(side: int) -> Iterator[bytes]:
    """What one side said in the released conversations: each message alone, and those of each act together."""
    for path in DATA.glob("*.conversation"):
        stream = io.BytesIO(path.read_bytes())
        for _ in range(number(stream)):
            lines = [(number(stream), stream.read(number(stream))) for _ in range(number(stream))]
            said = [line for speaker, line in lines if speaker == side and not line.startswith(GREETING)]
            yield from [*said, b"".join(said)]


def main() -> None:
    seeds = {
        "anvil": chunks(),
        "client": messages(SERVER),
        "pack": pack_files(),
        "prefab": prefabs(),
        "save": records(),
        "server": messages(CLIENT),
    }
    for target, inputs in seeds.items():
        folder = ROOT / "fuzz" / "corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        for data in inputs:
            if len(data) <= MOST_BYTES:
                # libFuzzer names its own finds so.
                (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)


if __name__ == "__main__":
    main()

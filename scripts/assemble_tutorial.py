#!/usr/bin/env python3
"""Copy the files of examples/tutorial into docs/tutorial.md.

Each goes into the code block after the paragraph that ends in its name and a colon, as in "In `src/main.rs`:".
"""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "tutorial.md"
LISTING = re.compile(r"(`(?:src/)?([\w./]+\.(?:rs|ron))`:\n\n```[\w,]+\n).*?^```", re.DOTALL | re.MULTILINE)
# Such a comment, and the line after it, are the example's own.
NOT_SHOWN = re.compile(r"^ *// Not in the tutorial.*\n.*\n", re.MULTILINE)


def listing(match: re.Match[str]) -> str:
    code = (ROOT / "examples" / "tutorial" / match[2]).read_text(encoding="utf-8")
    return f"{match[1]}{NOT_SHOWN.sub('', code)}```"


def main() -> None:
    PAGE.write_text(LISTING.sub(listing, PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Writes the notices of the third parties whose code is in the binary, the wheel and the C library.

With --check it only fails if they are out of date.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
NOTICES = ROOT / "frontends/cli/THIRD-PARTY-NOTICES"
SHIPPED = ["mindseye-cli", "mindseye-python", "mindseye-c"]
TARGETS = ["x86_64-unknown-linux-gnu", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
HEADING = """Mindseye's binary, wheel and C library contain code, data and fonts of those below; not each has them all.
Where one offers a choice that includes the Apache License, it is used under that. scripts/notices.py writes this file.
"""


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=ROOT, encoding="utf-8")


def dependencies() -> list[dict[str, Any]]:
    choices = [*(f"--package={name}" for name in SHIPPED), *(f"--target={target}" for target in TARGETS)]
    tree = cargo("tree", *choices, "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    return [package for package in packages if package["source"] and (package["name"], f"v{package['version']}") in linked]


def texts(package: dict[str, Any]) -> list[str]:
    """Its own licences, and those of the fonts and the C code that it bundles."""
    folder = Path(package["manifest_path"]).parent
    own = sorted(path for path in folder.iterdir() if path.is_file() and re.match("(?i)licen[cs]e|copying", path.name))
    bundled = [path for pattern in ("NOTICE*", "fonts/*.txt", "c_src/**/LICENSE") for path in sorted(folder.glob(pattern))]
    terms = package["license"]
    found = []
    if "Apache-2.0" in terms and not (own and " AND " in terms):
        own = [ROOT / "LICENSE-APACHE"]
    elif not own:
        authors = ", ".join(re.sub(" *<.*>", "", author) for author in package["authors"]) or "its authors"
        if terms != "MIT":
            sys.exit(f"{package['name']} has no text of its licence, {terms}")
        _, start, rest = (ROOT / "LICENSE-MIT").read_text(encoding="utf-8").partition("Permission")
        found.append(f"Copyright {authors}\n\n{start}{rest}")
    return found + [path.read_text(encoding="utf-8") for path in own + bundled]


def notices() -> str:
    names = defaultdict(set)
    names[(ROOT / "perception/learned/NOTICE").read_text(encoding="utf-8").strip()].add("OSIE")
    for package in dependencies():
        for text in texts(package):
            names["\n".join(line.rstrip() for line in text.strip("\n").splitlines())].add(package["name"])
    sections = sorted((", ".join(sorted(crates)), text) for text, crates in names.items())
    return HEADING + "".join(f"\n{'=' * 80}\n{crates}\n{'=' * 80}\n\n{text}\n" for crates, text in sections)


if __name__ == "__main__":
    if "--check" not in sys.argv:
        NOTICES.write_text(notices(), encoding="utf-8")
    elif NOTICES.read_text(encoding="utf-8") != notices():
        sys.exit("The third parties' notices are out of date; run scripts/notices.py")

#!/usr/bin/env python3
"""Sweeps each demo with each of its faculties taken away, and writes the table of docs/demos.md."""

import argparse
import csv
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

FACULTIES = ("eyes", "ears", "saliency", "memory", "playouts")
PAGE = Path(__file__).parents[1] / "docs/demos.md"
TABLE = re.compile(r"(?<=<!-- faculties start -->\n).*(?=<!-- faculties end -->)", re.DOTALL)


@dataclass(frozen=True)
class Study:
    demo: str
    events: tuple[str, ...]
    #: Those that none of its agents has.
    lacks: tuple[str, ...]
    options: str = ""


STUDIES = (
    Study("crossing", ("near_miss", "cross"), ("ears",)),
    Study("station", ("served", "board"), ("ears", "playouts"), "--set agents=200"),
    Study("plaza", ("eat",), ("ears", "playouts"), "--set agents=200 --seconds 120"),
    Study("evacuation", ("exit",), ("playouts",), "--set agents=100"),
    Study("forum", ("meet",), ("playouts",)),
    Study("murmuration", ("strike",), (), "--set agents=3000"),
    Study("pack", ("catch",), ("ears",), "--set agents=40"),
    Study("cat-and-birds", ("catch",), ("ears",)),
    Study("skittles", ("topple",), ("eyes", "ears", "saliency")),
    Study("fox-and-rabbit", ("catch",), ("playouts",)),
    Study("library", ("found",), ("ears", "playouts")),
    Study("leave-the-room", ("leave",), ("ears", "playouts")),
)


def cells(mindseye: str, study: Study, faculty: str | None, seeds: int, folder: Path) -> list[str]:
    """For each event, its mean count and half of its interval."""
    if faculty in study.lacks:
        return [""] * len(study.events)
    out = folder / f"{study.demo}-{faculty or 'whole'}"
    without = ["--without", faculty] if faculty else []
    options = [*study.options.split(), *without, "--seeds", str(seeds), "--backend", "cpu", "--out", str(out)]
    subprocess.run([mindseye, "sweep", study.demo, *options], check=True, stdout=subprocess.DEVNULL)
    with (out / "summary.csv").open(newline="", encoding="utf-8") as summary:
        rows = {row["measure"]: row for row in csv.DictReader(summary)}
    means = [(float(rows[event]["mean"]), float(rows[event]["high"])) for event in study.events]
    return [f"{mean:.1f} ± {high - mean:.1f}" for mean, high in means]


def table(mindseye: str, seeds: int, folder: Path) -> str:
    rows = [["demo", "event", "as it is", *(f"without {faculty}" for faculty in FACULTIES)]]
    rows.append(["---"] * len(rows[0]))
    for study in STUDIES:
        columns = [cells(mindseye, study, faculty, seeds, folder) for faculty in (None, *FACULTIES)]
        command = f"`{study.demo} {study.options}".strip() + "`"
        rows += [[command, f"`{event}`", *counts] for event, *counts in zip(study.events, *columns, strict=True)]
    lines = [f"| {' | '.join(row)} |\n" for row in rows]
    return "".join(lines) + f"\nEach figure is the mean over seeds 1 to {seeds}, with its 95% interval, on the CPU backend.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mindseye", help="a release build of the binary")
    parser.add_argument("--seeds", type=int, default=5, help="at least 2")
    parser.add_argument("--out", type=Path, help="keep the sweeps here, and go on with those that it has")
    given = parser.parse_args()
    if given.seeds < 2:
        parser.error("an interval needs at least 2 seeds")
    with tempfile.TemporaryDirectory() as folder:
        text = table(given.mindseye, given.seeds, given.out or Path(folder))
    print(text)
    PAGE.write_text(TABLE.sub(lambda _: text, PAGE.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()

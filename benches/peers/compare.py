#!/usr/bin/env python3
"""Times Mindseye and its peers in one run, and prints their ratios as a Markdown table.

Usage: compare.py MINDSEYE [cpu|gpu [FRAME.json]]      (default: cpu, on the 1,024-eye plaza)
Needs: pip install -r requirements.txt, and Debian's libusb-1.0-0 for Open3D
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
# A workload, and a peer to hold it against. Mindseye gets as many threads as the peer used.
PAIRS = [
    ("vision", "embree"),
    ("vision", "mujoco-warp"),
    ("saliency", "opencv"),
    ("perception", "embree"),
    ("sketch", "mujoco"),
    ("physics", "mujoco"),
]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def time_peer(peer: str, frame: Path) -> tuple[float, str]:
    """The peer's figure, and the threads that it ran on."""
    script: list[str | Path] = [HERE / "playout_peers.py"] if peer == "mujoco" else [HERE / "vision_peers.py", frame]
    # Some peers print their own start-up lines before the result.
    result = json.loads(output_of(sys.executable, *script, peer).splitlines()[-1])
    return result.get("views_per_s") or result["simulated_s_per_s"], str(result["threads"])


def compare(mindseye: str, backend: str, frame: Path) -> None:
    peers = {peer: time_peer(peer, frame) for peer in dict.fromkeys(peer for _, peer in PAIRS)}
    print("| workload | threads | Mindseye | peer | its figure | ratio |\n|---|---|---|---|---|---|")
    for workload, peer in PAIRS:
        theirs, threads = peers[peer]
        flags: list[str | Path] = ["--threads", threads] if threads.isdigit() else []
        flags += [] if peer == "mujoco" else ["--frame", frame]
        ours = json.loads(output_of(mindseye, "bench", workload, "--json", "--backend", backend, *flags))
        figure = f"{ours['per_second']:,.0f} {ours['unit']}/s"
        print(f"| `{workload}` | {threads} | {figure} | {peer} | {theirs:,.0f} | {ours['per_second'] / theirs:.1f}× |")


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        plaza = Path(folder, "plaza.json")
        plaza.write_text(output_of(sys.argv[1], "bench", "--print-frame"))
        compare(sys.argv[1], (sys.argv[2:] or ["cpu"])[0], Path(sys.argv[3]) if sys.argv[3:] else plaza)

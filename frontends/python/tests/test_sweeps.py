import contextlib
import threading
import time

import mindseye
import psutil


def hall(folder):
    """The evacuation demo, with its plan in a file that workers must be sent."""
    start, plan, rest = mindseye.demos()["evacuation"].split("'''")
    (folder / "plans").mkdir()
    (folder / "plans" / "hall.wkt").write_text(plan)
    (folder / "hall.toml").write_text(start.removesuffix("wkt = ") + 'file = "plans/hall.wkt"' + rest)
    return folder / "hall.toml"


def kill_one_worker(killed, is_over):
    """Only among this test's own descendants, and only one that is in the middle of a run."""
    while not is_over.is_set():
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if " ".join(process.cmdline()).startswith("ray::_measure"):
                    process.kill()
                    killed.append(process.pid)
                    return
        time.sleep(0.02)


def test_a_sweep_on_ray_that_loses_a_worker_gives_the_local_table(tmp_path):
    study = {"vary": {"sign": ["bright", "dull"], "agents": [60, 80]}, "seeds": 2, "seconds": 30, "backend": "cpu"}
    scenario, killed, is_over = hall(tmp_path), [], threading.Event()
    local = mindseye.sweep(scenario, out=tmp_path / "local", **study)
    threading.Thread(target=kill_one_worker, args=(killed, is_over), daemon=True).start()
    try:
        on_ray = mindseye.sweep(scenario, out=tmp_path / "ray", ray=True, workers=2, **study)
    finally:
        is_over.set()
    assert len(killed) == 1 and len(local) == 8 and all(row["exit"] > 0 and row["error"] is None for row in local)
    assert on_ray == local
    assert (tmp_path / "ray" / "sweep.csv").read_bytes() == (tmp_path / "local" / "sweep.csv").read_bytes()


def test_a_failed_run_has_its_error_in_its_row(tmp_path):
    rows = mindseye.sweep("plaza", {"agents": [3, 2.5]}, seeds=1, seconds=1, backend="cpu", out=tmp_path)
    assert [row["eat"] for row in rows] == [0, None] and "whole number" in rows[1]["error"]

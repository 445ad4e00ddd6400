import contextlib
import ipaddress
import socketserver
import threading
import time
import urllib.request
from pathlib import Path

import mindseye
import psutil
import pytest
from mindseye import _sweep


class Recorder(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.requests.append(self.rfile.readline().decode().strip())
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.0 204 No Content\r\n\r\n")


def is_loopback(text):
    address = ipaddress.ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def watch_sockets(addresses, is_over):
    """Notes both ends of every socket of this process and its descendants."""
    while not is_over.wait(0.1):
        for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                addresses.update(end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end)


@pytest.fixture
def only_loopback(tmp_path, monkeypatch):
    """Fails a test that sends an HTTP request, has a socket on another address, or writes to the home folder.

    Requests go to a proxy on loopback that forwards nothing, so they stay on this machine even then.
    """
    proxy = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Recorder)
    proxy.requests = []
    for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_address[1]}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    addresses = set()
    is_over = threading.Event()
    threading.Thread(target=proxy.serve_forever, daemon=True).start()
    watcher = threading.Thread(target=watch_sockets, args=(addresses, is_over), daemon=True)
    watcher.start()
    urllib.request.build_opener().open("http://127.0.0.2:9/control")
    yield
    is_over.set()
    watcher.join()
    proxy.shutdown()
    proxy.server_close()
    assert proxy.requests == ["GET http://127.0.0.2:9/control HTTP/1.1"]
    assert addresses and all(map(is_loopback, addresses)), addresses
    assert list(Path.home().iterdir()) == []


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


def test_a_sweep_on_ray_that_loses_a_worker_gives_the_local_table(tmp_path, only_loopback):
    study = {"vary": {"sign": ["bright", "dull"], "agents": [60, 80]}, "seeds": 2, "seconds": 30, "backend": "cpu"}
    scenario = hall(tmp_path)
    killed = []
    is_over = threading.Event()
    local = mindseye.sweep(scenario, out=tmp_path / "local", **study)
    threading.Thread(target=kill_one_worker, args=(killed, is_over), daemon=True).start()
    try:
        on_ray = mindseye.sweep(scenario, out=tmp_path / "ray", ray=True, workers=2, **study)
    finally:
        is_over.set()
    assert len(killed) == 1 and len(local) == 8 and all(row["exit"] > 0 and row["error"] is None for row in local)
    assert on_ray == local
    assert (tmp_path / "ray" / "sweep.csv").read_bytes() == (tmp_path / "local" / "sweep.csv").read_bytes()


def test_one_process_can_start_a_local_ray_twice(tmp_path, only_loopback):
    study = {"parameters": {"agents": 3}, "seeds": 1, "seconds": 1, "backend": "cpu", "ray": True, "workers": 1}
    first, second = [mindseye.sweep("plaza", out=tmp_path / name, **study) for name in ("first", "second")]
    assert first == second and first[0]["error"] is None


def test_a_failed_run_has_its_error_in_its_row(tmp_path):
    rows = mindseye.sweep("plaza", {"agents": [3, 2.5]}, seeds=1, seconds=1, backend="cpu", out=tmp_path)
    assert [row["eat"] for row in rows] == [0, None] and "whole number" in rows[1]["error"]


def test_a_faculty_can_be_taken_away_here_and_on_ray(tmp_path, only_loopback):
    study = {"seeds": 1, "backend": "cpu", "workers": 1}
    assert mindseye.sweep("library", out=tmp_path / "whole", **study)[0]["found"] == 1
    assert mindseye.sweep("library", out=tmp_path / "blind", without="eyes", ray=True, **study)[0]["found"] == 0
    assert mindseye.run("leave-the-room", ticks=5, without=["eyes", "memory"], backend="cpu")["counts"]["looks"] == 0
    with pytest.raises(ValueError, match="did you mean `eyes`"):
        mindseye.run("leave-the-room", without="eye")


def test_a_sweep_of_a_demo_that_has_changed_since_goes_on_with_the_demo_as_it_was(tmp_path):
    journal = Path(__file__).parents[2] / "cli/tests/cli/release-1-demo-sweep.jsonl"
    (tmp_path / "runs.jsonl").write_bytes(journal.read_bytes())
    with pytest.warns(UserWarning, match="earlier release's demo"):
        rows = mindseye.sweep("cat-and-birds", parameters={"playouts": 16}, seconds=1, seeds=2, out=tmp_path)
    assert [row["seed"] for row in rows] == [1, 2] and (tmp_path / "runs.jsonl").read_text().count("\n") == 3


def test_a_run_that_no_node_can_take_is_refused_and_not_waited_for(tmp_path, only_loopback):
    with _sweep._local_ray(1), pytest.raises(ValueError, match="a run needs 3 CPU, which no node of this Ray has"):
        mindseye.sweep("library", out=tmp_path, seeds=1, ray=True, threads=3)

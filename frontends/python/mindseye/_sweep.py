"""Sweeps, in this process or on Ray."""

import contextlib
import csv
import os
import secrets
import tempfile
import time
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from . import _native
from ._arrays import Backend
from ._simulation import Faculties, FilePath, Parameters, faculties, load

Result = tuple[list[tuple[str, float]], str | None]

#: How often a run is started again after its worker was lost.
_RETRIES = 3
#: How long a cluster that adds nodes by itself gets to bring one that can do a run.
_PATIENCE_SECONDS = 900


@dataclass(frozen=True)
class _Parcel:
    """All that a worker on another machine needs: it has none of our files."""

    scenario: str
    #: By their paths below `root`. A demo has none.
    files: dict[str, bytes]
    root: str
    parameters: dict[str, object]
    without: list[str]
    earlier_demo: tuple[str, str] | None
    seconds: float | None
    backend: Backend
    threads: int


def _card(number: int) -> int:
    """Ray names a task's card in CUDA's variables, which Vulkan does not read. Without one, runs take a node's cards in turn."""
    import ray

    return next((int(card) for card in ray.get_gpu_ids() if str(card).isdigit()), number)


def _measure(parcel: _Parcel, run: str, number: int) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in parcel.files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(contents)
        path = Path(folder, parcel.scenario) if parcel.files else parcel.scenario
        scenario = load(path, parcel.parameters, parcel.without, parcel.earlier_demo)
        device = _native.Device(parcel.backend, parcel.threads, None, _card(number))
        measures, error = scenario.measure(run, parcel.seconds, device)
        return measures, error and error.replace(folder, parcel.root)


def _forget_ray_token() -> None:
    """A Ray that has tokens keeps the first one that it reads for the life of the process."""
    from ray import _raylet

    if hasattr(_raylet, "AuthenticationTokenLoader"):
        _raylet.AuthenticationTokenLoader.instance().reset_cache()


@contextlib.contextmanager
def _local_ray(cpus: int | None) -> Iterator[None]:
    """A Ray that addresses nothing but loopback. Ray has no option for that, so two of its internals are patched."""
    import ray
    from ray._private import node, ray_constants

    environment = {
        # With clusters on, as they are on Linux, Ray swaps 127.0.0.1 for the address that routes to the internet.
        ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        # Ray would otherwise make a token, and keep it in the user's home folder.
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    with (
        mock.patch.dict(os.environ, environment),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Without a dashboard this server only gathers usage statistics. Even with those off, it asks the metadata
        # addresses of three clouds where it is.
        mock.patch.object(node.Node, "start_api_server"),
    ):
        _forget_ray_token()
        try:
            # Ray would also ask a metadata address about any TPU that it finds.
            ray.init("local", num_cpus=cpus, include_dashboard=False, resources={"TPU": 0})
            yield
        finally:
            ray.shutdown()
            _forget_ray_token()


def _wait_for_a_node(needs: dict[str, int]) -> None:
    """Ray itself would keep a task that no node can take for ever."""
    import ray

    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        nodes = [node for node in ray.nodes() if node["Alive"]]
        if any(all(node["Resources"].get(name, 0) >= need for name, need in needs.items()) for node in nodes):
            return
        wanted = " and ".join(f"{need} {name}" for name, need in needs.items() if need)
        problem = f"a run needs {wanted}, which no node of this Ray has; see `threads` and `backend`"
        # An autoscaler labels the nodes that it manages.
        if time.monotonic() > deadline or not any("ray.io/node-group" in node.get("Labels", {}) for node in nodes):
            raise ValueError(problem)
        warnings.warn(f"{problem}. The sweep waits {_PATIENCE_SECONDS} s for the cluster to add one", stacklevel=1)
        time.sleep(5)


def _on_ray(
    parcel: _Parcel, runs: list[str], address: str | None, workers: int | None
) -> Generator[tuple[str, Result], None, None]:
    try:
        import ray
    except ImportError as error:
        raise ImportError("sweeps on Ray need the extra: pip install 'mindseye[ray]'") from error

    connection: contextlib.AbstractContextManager[object]
    if ray.is_initialized():
        if address is not None:
            raise ValueError("`ray` is an address, but this process is connected to Ray already; pass True to use that")
        connection = contextlib.nullcontext()
    elif address is None:
        connection = _local_ray(workers and workers * parcel.threads)
    else:
        connection = ray.init(address)
    needs = {"CPU": parcel.threads, "GPU": int(parcel.backend == "gpu")}
    task = ray.remote(num_cpus=needs["CPU"], num_gpus=needs["GPU"], max_retries=_RETRIES)(_measure)
    with connection:
        shared = ray.put(parcel)
        waiting = {task.remote(shared, run, number): run for number, run in enumerate(runs)}
        try:
            while waiting:
                while not (finished := ray.wait(list(waiting), timeout=2)[0]):
                    _wait_for_a_node(needs)
                (done,) = finished
                try:
                    result = ray.get(done)
                except ray.exceptions.RayError as error:
                    result = [], str(error)
                yield waiting.pop(done), result
        finally:
            for unfinished in waiting:
                ray.cancel(unfinished)


def _cell(text: str) -> str | float | None:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return text or None


def sweep(
    scenario: FilePath,
    vary: Mapping[str, Iterable[object]] | None = None,
    *,
    out: FilePath,
    seeds: int = 10,
    first_seed: int = 1,
    parameters: Parameters | None = None,
    without: Faculties = (),
    seconds: float | None = None,
    backend: Backend = "auto",
    threads: int | None = None,
    ray: bool | str = False,
    workers: int | None = None,
) -> list[dict[str, str | float | None]]:
    """Runs a scenario for each seed and each combination of values, as `mindseye sweep` does, and gives sweep.csv's rows.

    A run that fails has its `error` in its row. Runs that `out` already has are not done again.

    Args:
        ray: True for the Ray that this process is connected to, or else a new local one; or a cluster's address.
        workers: The runs at once on a new local Ray; one per core by default.
        threads: For each run; on Ray, 1 by default.
    """
    for name, values in (vary or {}).items():
        if name in (parameters or {}) or isinstance(values, str):
            raise ValueError(f"`{name}` must be varied over a list of values, and not also be among `parameters`")
    without = faculties(without)
    earlier_demo = _native.Sweep.earlier_demo(out)
    if earlier_demo and earlier_demo[0] == os.fspath(scenario).lower():
        warnings.warn("this sweep began with an earlier release's demo, and goes on with that one", stacklevel=2)
    # With its whole path, an error names the same file wherever the run was done.
    loaded = load(os.path.abspath(scenario) if os.path.isfile(scenario) else scenario, parameters, without, earlier_demo)
    varied = [(name, [str(value) for value in values]) for name, values in (vary or {}).items()]
    books = _native.Sweep(out, loaded, varied, (first_seed, first_seed + seeds), seconds)
    try:
        runs = books.pending()
        if ray and runs:
            paths = [os.path.abspath(path) for path in loaded.files() if path.is_file()]
            root = os.path.commonpath([os.path.dirname(path) for path in paths] or [""])
            files = {Path(path).relative_to(root).as_posix(): Path(path).read_bytes() for path in paths}
            name = next(iter(files), os.fspath(scenario))
            parcel = _Parcel(name, files, root, dict(parameters or {}), without, earlier_demo, seconds, backend, threads or 1)
            results = _on_ray(parcel, runs, None if ray is True else ray, workers)
        else:
            device = _native.Device(backend, threads, None)
            results = ((run, loaded.measure(run, seconds, device)) for run in runs)
        with contextlib.closing(results):
            for run, (measures, error) in results:
                books.record(run, measures, error)
    finally:
        books.close()
    with Path(out, "sweep.csv").open(newline="", encoding="utf-8") as table:
        return [{name: _cell(text) for name, text in row.items()} for row in csv.DictReader(table)]

"""Scenarios that can be stepped, read and told things."""

import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Backend, array, choice
from ._looks import Looks, Output, finish, for_native, layouts, rooms
from ._threads import one_thread_at_a_time

FilePath = str | PathLike[str]
Parameters = Mapping[str, object]
#: One or more of "eyes", "ears", "saliency", "memory" and "playouts".
Faculties = str | Iterable[str]


def faculties(without: Faculties) -> list[str]:
    return [without] if isinstance(without, str) else list(without)


def load(
    scenario: FilePath, parameters: Parameters | None, without: Faculties, earlier_demo: tuple[str, str] | None = None
) -> _native.Scenario:
    settings = [(name, str(value)) for name, value in (parameters or {}).items()]
    loaded = _native.Scenario(scenario, settings, faculties(without), earlier_demo)
    for notice in loaded.notices():
        warnings.warn(notice, stacklevel=3)
    return loaded


def demos() -> dict[str, str]:
    """Each demo's name and TOML."""
    return dict(_native.demos())


@dataclass(frozen=True)
class Event:
    """Something that an agent did, as in events.csv."""

    tick: int
    time: float
    name: str
    agent: int
    target: int | None
    position: list[float]


@dataclass(frozen=True)
class Memory:
    """A thing that an agent remembers, where it believes that to be, and when it last attended to it."""

    id: int
    kind: str
    position: list[float]
    time: float
    long_term: bool


@dataclass(frozen=True)
class Mind:
    """One agent's mind at one moment. The `explanation` is for people, and its wording may change."""

    motive: str | None
    target: int | None
    needs: dict[str, float]
    feelings: dict[str, float]
    memories: list[Memory]
    explanation: str


@one_thread_at_a_time
class Simulation:
    """A running scenario: a TOML file, or a demo by its name. As in the file, +Y is up."""

    def __init__(
        self,
        scenario: FilePath,
        *,
        parameters: Parameters | None = None,
        without: Faculties = (),
        seed: int = 1,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> None:
        loaded = load(scenario, parameters, without)
        self._hold(_native.Simulation(loaded, _native.Device(backend, threads, None), seed), (backend, threads))

    def _hold(self, native: _native.Simulation, device: tuple[Backend, int | None]) -> "Simulation":
        self._native = native
        self._device = device
        self._eyes = native.eyes()
        return self

    def __getstate__(self) -> tuple[bytes, tuple[Backend, int | None]]:
        return self._native.pickle(), self._device

    def __setstate__(self, state: tuple[bytes, tuple[Backend, int | None]]) -> None:
        checkpoint, device = state
        self._hold(_native.Simulation.unpickle(checkpoint, _native.Device(*device, None)), device)

    @classmethod
    def resume(cls, checkpoint: FilePath, *, backend: Backend = "auto", threads: int | None = None) -> "Simulation":
        """Goes on from what `save` or the command line wrote."""
        native, notices = _native.Simulation.resume(checkpoint, _native.Device(backend, threads, None))
        for notice in notices:
            warnings.warn(notice, stacklevel=2)
        return cls.__new__(cls)._hold(native, (backend, threads))

    def fork(self) -> "Simulation":
        """A copy that goes on by itself, exactly as this one would. The two share their threads."""
        return type(self).__new__(type(self))._hold(self._native.fork(), self._device)

    def reset(self, seed: int | None = None) -> None:
        """Starts again, from this seed or from the one that it had. All agents are their minds' again."""
        self._native.reset(seed)
        self._eyes.reset([0])

    def save(self, checkpoint: FilePath) -> None:
        """Writes a checkpoint, whole or not at all."""
        self._native.save(checkpoint)

    def step(self, ticks: int = 1) -> list[Event]:
        """Advances, and gives what happened. After Ctrl-C it stands between two ticks, and can go on."""
        return [Event(**event) for event in self._native.step(_count(ticks), True)]

    def drive(self, agents: ArrayLike, actions: ArrayLike) -> None:
        """Takes agents from their minds, and holds each to an action until the next call for it.

        `actions` are shaped (agents, 2) or (agents, 3): forward, left, and for a rigid body up. Each is cut to between -1 and 1. A
        walker goes at that share of its speed, never backward, and turns at that share of its turning rate.
        """
        ids = _ids(agents)
        count = ("agents", len(ids))
        self._native.drive(ids, controls(array("actions", actions, np.float32, (count, 2), (count, 3))))

    def release(self, agents: ArrayLike) -> None:
        """Gives agents back to their minds."""
        self._native.drive(_ids(agents), None)

    def look(
        self,
        agents: ArrayLike,
        outputs: Output | Iterable[Output] = "sightings",
        *,
        frame: Literal["world", "eye"] = "world",
        out: Looks | None = None,
    ) -> Looks:
        """What these agents see now, in arrays whose first axis is over them. Looking changes nothing in the run."""
        ids = _ids(agents)
        arrays = rooms(layouts(outputs, self._native.view_shape(ids), self._eyes.max_sightings), (len(ids),), out)
        self._native.look(self._eyes, ids, choice("frame", frame, "world", "eye") == "eye", for_native(arrays))
        return finish(arrays, out)

    def ids_of(self, kind: str) -> Array:
        """The agents of this very kind that are in the world."""
        return self._native.ids_of(kind)

    @property
    def ticks(self) -> int:
        """The ticks so far."""
        return self._native.clock().ticks

    @property
    def time(self) -> float:
        """The simulated seconds so far."""
        clock = self._native.clock()
        return clock.ticks / clock.ticks_per_second

    @property
    def ids(self) -> Array:
        """(agents,): those that are in the world. The other columns are in this order."""
        return self._native.ids()

    @property
    def positions(self) -> Array:
        """(agents, 3)."""
        return self._native.poses().reshape(-1, 4)[:, :3]

    @property
    def headings(self) -> Array:
        """(agents,): radians about +Y, where 0 faces -Z."""
        return self._native.poses()[3::4]

    def levels(self, name: str) -> Array:
        """(agents,): the need or feeling of this name; NaN for those who have none."""
        return self._native.levels(name)

    def kind_of(self, entity: int) -> str:
        """The name of an entity's kind."""
        return self._native.kind_of(entity)

    def mind(self, agent: int) -> Mind:
        """What an agent has on its mind."""
        mind = json.loads(self._native.mind(agent))
        return Mind(
            motive=mind["motive"],
            target=mind["target"],
            needs=dict(mind["needs"]),
            feelings=dict(mind["feelings"]),
            memories=[Memory(**memory) for memory in mind["memories"]],
            explanation=mind["explanation"],
        )

    def tell(self, agent: int, entity: int, position: ArrayLike) -> None:
        """Makes an agent believe that an entity is at a position, whether or not it is."""
        self._native.tell(agent, entity, array("position", position, np.float32, (3,)).tolist())

    def set_need(self, agent: int, need: str, intensity: float) -> None:
        """Sets one of an agent's needs, from 0 to 1."""
        self._native.set_need(agent, need, intensity)

    def summary(self) -> dict[str, Any]:
        """What `mindseye run --json` would print now."""
        return dict(json.loads(self._native.summary()))


def _ids(agents: ArrayLike) -> list[int]:
    return array("agents", agents, np.uint32, ("agents",), ()).reshape(-1).tolist()


def controls(actions: Array) -> Array:
    """Three for each action, within their range."""
    padded = np.zeros((*actions.shape[:-1], 3), np.float32)
    padded[..., : actions.shape[-1]] = actions.clip(-1, 1)
    return padded


def _count(ticks: int) -> int:
    if ticks < 0:
        raise ValueError(f"`ticks` must not be negative, but is {ticks}")
    return ticks


def run(
    scenario: FilePath,
    *,
    ticks: int | None = None,
    seconds: float | None = None,
    parameters: Parameters | None = None,
    without: Faculties = (),
    seed: int = 1,
    backend: Backend = "auto",
    threads: int | None = None,
) -> dict[str, Any]:
    """Runs a scenario for its own duration, or for `ticks` or `seconds`, and gives the command line's JSON summary."""
    if seconds is not None and (ticks is not None or not 0 <= seconds <= 1e9):
        raise ValueError("`seconds` must be from 0 to 1e9, and cannot stand beside `ticks`")
    simulation = Simulation(scenario, parameters=parameters, without=without, seed=seed, backend=backend, threads=threads)
    if ticks is None:
        clock = simulation._native.clock()
        ticks = int((clock.duration if seconds is None else seconds) * clock.ticks_per_second + 0.5)
    simulation._native.step(_count(ticks), False)
    return simulation.summary()

"""Scenarios that can be stepped, read and told things."""

import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Backend, array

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
    return _native.Scenario(scenario, settings, faculties(without), earlier_demo)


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
        self._native = _native.Simulation(loaded, _native.Device(backend, threads, None), seed)

    @classmethod
    def resume(cls, checkpoint: FilePath, *, backend: Backend = "auto", threads: int | None = None) -> "Simulation":
        """Goes on from what `save` or the command line wrote."""
        simulation = cls.__new__(cls)
        simulation._native, notices = _native.Simulation.resume(checkpoint, _native.Device(backend, threads, None))
        for notice in notices:
            warnings.warn(notice, stacklevel=2)
        return simulation

    def save(self, checkpoint: FilePath) -> None:
        """Writes a checkpoint, whole or not at all."""
        self._native.save(checkpoint)

    def step(self, ticks: int = 1) -> list[Event]:
        """Advances, and gives what happened. After Ctrl-C it stands between two ticks, and can go on."""
        return [Event(**event) for event in self._native.step(_count(ticks), True)]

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

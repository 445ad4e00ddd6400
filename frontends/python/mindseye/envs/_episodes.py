"""Episodes in many copies of a scenario. Both kinds of environment are views of this."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from .. import _native
from .._arrays import Array, Backend, to_json
from .._looks import FEATURES, Output, for_native, layouts, rooms
from .._simulation import Faculties, FilePath, Parameters, controls, load
from .._threads import one_thread_at_a_time
from ._spaces import names, observation_space, with_classes


@one_thread_at_a_time
class Episodes:
    """Arrays start with the axes (copies, agents). docs/environments.md has the arguments."""

    def __init__(
        self,
        scenario: FilePath,
        copies: int,
        /,
        *,
        outputs: Output | Iterable[Output] = "sightings",
        kind: str | None = None,
        rewards: Mapping[str, float] | None = None,
        target_rewards: Mapping[str, float] | None = None,
        ends: Iterable[str] | None = None,
        max_cycles: int | None = None,
        parameters: Parameters | None = None,
        without: Faculties = (),
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> None:
        endings = None if ends is None else [ends] if isinstance(ends, str) else list(ends)
        keys = {"kind": kind, "rewards": rewards, "target_rewards": target_rewards, "ends": endings}
        given = to_json({key: value for key, value in keys.items() if value is not None})
        device = _native.Device(backend, threads, None)
        self._native = _native.Copies(load(scenario, parameters, without), device, copies, given)
        facts = json.loads(self._native.facts)
        self.name: str = facts["name"]
        self.kind: str = facts["environment"]["kind"]
        self.ids = np.array(facts["agents"], np.uint32)
        self.max_cycles: int = facts["ticks"] if max_cycles is None else max_cycles
        self.ticks_per_second: float = facts["ticks_per_second"]
        #: The last axis of the sightings.
        self.features = (*FEATURES, *facts["kinds"])
        self.alive = np.zeros((copies, len(self.ids)), bool)
        self._steps = np.zeros(copies, int)

        # These two are by id, and have -1 for none.
        self._kind_of = np.array([-1, *facts["kind_of_each"]])
        self._index_of = np.full(len(self._kind_of), -1)
        self._index_of[self.ids] = range(len(self.ids))
        # By event, and then for its agent and for its target.
        tables = [facts["environment"][key] for key in ("rewards", "target_rewards")]
        self._rewards = np.array([[table.get(event, 0) for table in tables] for event in facts["events"]]).reshape(-1, 2)
        self._ends = np.isin(facts["events"], facts["environment"]["ends"])

        self.outputs = names(outputs)
        self._view: tuple[int, int] = tuple(facts["view_shape"])
        self._sightings: int = facts["sightings"]
        self._controls: int = facts["controls"]

    def observation_space(self) -> spaces.Space[Any]:
        """One agent's."""
        return observation_space(self.outputs, self._view, self._sightings, len(self.features) - len(FEATURES))

    def action_space(self) -> spaces.Box:
        """One agent's."""
        return spaces.Box(-1, 1, (self._controls,), np.float32)

    def reset(self, copies: Array, randoms: list[np.random.Generator]) -> None:
        """Each of these copies draws its seed from its own generator."""
        self._native.reset(copies.tolist(), [int(randoms[copy].integers(2**63)) for copy in copies])
        self.alive[copies] = True
        self._steps[copies] = 0

    def step(self, copies: Array, actions: Array) -> tuple[Array, Array, Array]:
        """Advances these copies. Gives the rewards, whose episode has just ended, and for each copy whether its time is up."""
        held = controls(actions[copies]) * self.alive[copies, :, None]
        events, present = self._native.step(copies.tolist(), held)
        self._steps[copies] += 1
        rewards = np.zeros(self.alive.shape)
        ended = np.zeros_like(self.alive)
        ended[copies] = ~present.reshape(len(copies), len(self.ids))
        for role in range(2):
            copy, event, agent = events.reshape(-1, 4)[:, [0, 1, 2 + role]].T
            is_ours = self._index_of[agent] >= 0
            places = (copy[is_ours], self._index_of[agent[is_ours]])
            np.add.at(rewards, places, self._rewards[event[is_ours], role])
            np.logical_or.at(ended, places, self._ends[event[is_ours]])
        rewards[~self.alive] = 0
        ended &= self.alive
        self.alive &= ~ended
        is_up = np.zeros(len(self._steps), bool)
        is_up[copies] = self._steps[copies] >= self.max_cycles
        return rewards, ended, is_up

    def observe(self, outputs: list[Any] | None = None) -> dict[str, Array]:
        """Those whose episode has ended see zeros."""
        outputs = outputs or self.outputs
        copy, agent = np.nonzero(self.alive)
        arrays = rooms(layouts(outputs, self._view, self._sightings), (len(copy),))
        self._native.look(np.column_stack([copy, self.ids[agent]]).astype(np.uint32), for_native(arrays))
        if "sightings" in arrays:
            kinds = len(self.features) - len(FEATURES)
            arrays["sightings"] = with_classes(arrays["sightings"], self._kind_of[arrays["sighting_ids"]], kinds)
        seen = {name: np.zeros((*self.alive.shape, *arrays[name].shape[1:]), arrays[name].dtype) for name in outputs}
        for name, values in seen.items():
            values[copy, agent] = arrays[name]
        return seen

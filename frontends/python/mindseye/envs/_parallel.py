"""PettingZoo's parallel API."""

from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces
from gymnasium.utils import EzPickle, seeding

from .._arrays import Array, array, choice
from .._simulation import FilePath
from ._episodes import Episodes
from ._spaces import Observation, one_or_all

_ONLY_COPY = np.array([0])


class ParallelEnv(pettingzoo.ParallelEnv, EzPickle):
    """A scenario, one of whose kinds is driven by the caller. Its agents are named as in `forager_0`."""

    def __init__(self, scenario: FilePath, *, render_mode: str | None = None, **settings: Any) -> None:
        EzPickle.__init__(self, scenario, render_mode=render_mode, **settings)
        self._episodes = episodes = Episodes(scenario, 1, **settings)
        self._random, _ = seeding.np_random()
        self.render_mode = render_mode and choice("render_mode", render_mode, "rgb_array")
        self.metadata = {"name": episodes.name, "render_modes": ["rgb_array"], "render_fps": episodes.ticks_per_second}
        #: The last axis of the sightings.
        self.features = episodes.features
        self.max_cycles = episodes.max_cycles
        self.possible_agents = [f"{episodes.kind}_{index}" for index in range(len(episodes.ids))]
        self.agents: list[str] = []
        self.observation_spaces = {agent: episodes.observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: episodes.action_space() for agent in self.possible_agents}
        self._index_of = {agent: index for index, agent in enumerate(self.possible_agents)}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Box:
        return self.action_spaces[agent]

    def _observe(self) -> dict[str, Observation]:
        seen = self._episodes.observe()
        return {
            agent: one_or_all({name: values[0, self._index_of[agent]] for name, values in seen.items()})
            for agent in self.agents
        }

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        if seed is not None:
            self._random, _ = seeding.np_random(int(seed))
        self._episodes.reset(_ONLY_COPY, [self._random])
        self.agents = list(self.possible_agents)
        return self._observe(), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        if not self.agents:
            raise RuntimeError("no episode is under way; call `reset`")
        if unknown := actions.keys() - self._index_of.keys():
            raise ValueError(f"`actions` has {unknown.pop()!r}, which is none of `possible_agents`")
        shape = self.action_spaces[self.agents[0]].shape
        held = np.zeros((1, len(self.possible_agents), *shape), np.float32)
        for agent in self.agents:
            if agent not in actions:
                raise ValueError(f"`actions` has none for {agent!r}")
            held[0, self._index_of[agent]] = array(f"actions[{agent!r}]", actions[agent], np.float32, shape)
        self._episodes.max_cycles = self.max_cycles
        rewards, ended, (is_up,) = self._episodes.step(_ONLY_COPY, held)
        terminations = {agent: bool(ended[0, self._index_of[agent]]) for agent in self.agents}
        infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        results = (
            self._observe(),
            {agent: float(rewards[0, self._index_of[agent]]) for agent in self.agents},
            terminations,
            dict.fromkeys(self.agents, bool(is_up)),
            infos,
        )
        self.agents = [agent for agent in self.agents if not (is_up or terminations[agent])]
        return results

    def render(self) -> Array | None:
        """The agents' views, side by side."""
        return np.hstack(list(self._episodes.observe(["color"])["color"][0])) if self.render_mode else None


def parallel_env(scenario: FilePath, **settings: Any) -> ParallelEnv:
    """A PettingZoo environment, from a demo's name or a scenario file. docs/environments.md has the settings."""
    return ParallelEnv(scenario, **settings)

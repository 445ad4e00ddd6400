"""Gymnasium's vector API."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle, seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from .._arrays import Array, array
from .._simulation import FilePath
from ._episodes import Episodes
from ._spaces import Observation, one_or_all


class VectorEnv(gymnasium.vector.VectorEnv, EzPickle):
    """Many copies of a scenario. Each is one environment, whose observations and actions have an axis over its agents.

    A copy's reward is the sum of its agents', and it terminates when all of them have. The infos have `rewards` and `alive` by agent.
    """

    def __init__(
        self,
        scenario: FilePath,
        num_envs: int,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        EzPickle.__init__(self, scenario, num_envs, autoreset_mode=autoreset_mode, **settings)
        self._episodes = episodes = Episodes(scenario, num_envs, **settings)
        self.num_envs = num_envs
        self.metadata = {"autoreset_mode": AutoresetMode(autoreset_mode)}
        #: The last axis of the sightings.
        self.features = episodes.features
        self.single_observation_space = batch_space(episodes.observation_space(), len(episodes.ids))
        self.single_action_space = batch_space(episodes.action_space(), len(episodes.ids))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._randoms = [seeding.np_random()[0] for _ in range(num_envs)]
        self._is_over = np.ones(num_envs, bool)
        self._has_begun = False

    def _infos(self, **values: Array) -> dict[str, Any]:
        """With Gymnasium's marks of which copies have each."""
        return {**values, **{f"_{name}": np.ones(self.num_envs, bool) for name in values}}

    def _restart(self, chosen: Array) -> None:
        self._episodes.reset(np.flatnonzero(chosen), self._randoms)
        self._is_over = self._is_over & ~chosen

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """One seed gives the copies that seed and the next ones. The option `reset_mask` chooses some copies."""
        seeds = seed if isinstance(seed, Sequence) else [None if seed is None else seed + it for it in range(self.num_envs)]
        if len(seeds) != self.num_envs:
            raise ValueError(f"`seed` has {len(seeds)} seeds for {self.num_envs} copies")
        mask = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        chosen = array("reset_mask", mask, bool, (("copies", self.num_envs),))
        for copy, own in enumerate(seeds):
            if chosen[copy] and own is not None:
                self._randoms[copy], _ = seeding.np_random(int(own))
        self._restart(chosen)
        self._has_begun = True
        return one_or_all(self._episodes.observe()), self._infos(alive=self._episodes.alive.copy())

    def step(self, actions: ArrayLike) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        mode = self.metadata["autoreset_mode"]
        if not self._has_begun or (mode == AutoresetMode.DISABLED and self._is_over.any()):
            raise RuntimeError(f"copy {self._is_over.argmax()} has no episode under way; call `reset`")
        held = array("actions", actions, np.float32, self.action_space.shape or ())
        running = ~self._is_over
        rewards, _, truncated = self._episodes.step(np.flatnonzero(running), held)
        terminated = running & ~self._episodes.alive.any(axis=1)
        self._restart(~running)
        self._is_over = terminated | truncated
        seen = self._episodes.observe()
        infos = self._infos(rewards=rewards, alive=self._episodes.alive.copy())

        if mode == AutoresetMode.SAME_STEP and self._is_over.any():
            last = np.full(self.num_envs, None, object)
            for copy in np.flatnonzero(self._is_over):
                last[copy] = one_or_all({name: values[copy] for name, values in seen.items()})
            finals = {"final_obs": last, "_final_obs": self._is_over, "final_info": infos, "_final_info": self._is_over}
            self._restart(self._is_over)
            seen = self._episodes.observe()
            infos = {**self._infos(rewards=rewards, alive=self._episodes.alive.copy()), **finals}
        return one_or_all(seen), rewards.sum(axis=1), terminated, truncated, infos


def vector_env(scenario: FilePath, num_envs: int, **settings: Any) -> VectorEnv:
    """A Gymnasium vector environment, from a demo's name or a scenario file. docs/environments.md has the settings."""
    return VectorEnv(scenario, num_envs, **settings)

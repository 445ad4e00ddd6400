import pickle

import gymnasium
import mindseye
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from mindseye.envs import MujocoEyes, parallel_env, vector_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# Two walk along -Z at 0.2 m a tick. The first meets a coin and then a pit, and the second meets nothing.
LANES = """seconds = 3
environment = { kind = "Runner", rewards = { take = 2, fall = -7 }, ends = ["fall"] }
kinds.coin = { shape = "sphere", radius = 0.25, color = "#ff0000", solid = false }
kinds.pit = { shape = "sphere", radius = 0.25, solid = false }
spawn = [
    { kind = "runner", at = [0, 0], heading_degrees = 0 }, { kind = "runner", at = [9, 0], heading_degrees = 0 },
    { kind = "coin", at = [0, 1.4] }, { kind = "pit", at = [0, 3.4] },
]
[kinds.runner]
shape = "sphere"
radius = 0.25
walker = { speed = 2, turn_degrees = 90 }
eyes = {}
encounters = [{ with = "coin", removes = true, event = "take" }, { with = "pit", event = "fall" }]
"""


@pytest.fixture
def lanes(tmp_path):
    (tmp_path / "lanes.toml").write_text(LANES)
    return tmp_path / "lanes.toml"


def test_a_driven_walker_goes_and_turns_as_told_and_sees_what_is_there_now(lanes):
    simulation = mindseye.Simulation(lanes)
    runners = simulation.ids_of("runner")
    assert simulation.look(runners, frame="eye").sightings[0, 0, 2] == pytest.approx(-1.2, abs=0.05)
    simulation.drive(runners, [[0.5, 0], [-1, 3]])
    assert [(event.name, event.agent, event.target) for event in simulation.step(10)] == [("take", 1, 3)]
    np.testing.assert_allclose(simulation.positions[:, [0, 2]], [[0, -1], [9, 0]], atol=1e-3)
    assert simulation.headings[1] == pytest.approx(np.pi / 2, abs=1e-3)
    assert simulation.look(1, "id").id[0, 32, 32] == 4
    with pytest.raises(ValueError, match="is 4, which is no walker"):
        simulation.drive([1, 4], np.zeros((2, 2)))


@pytest.mark.parametrize(("demo", "kind"), [("crossing", "northbound"), ("cat-and-birds", "cat"), ("forage", "forager")])
def test_forks_pickles_and_resets_go_as_the_first_run_did_among_agents_with_minds(demo, kind):
    def later(simulation):
        simulation.step(12)
        return simulation.summary()["state_hash"]

    simulation = mindseye.Simulation(demo, seed=3, backend="cpu")
    undriven = later(simulation)
    agent = simulation.ids_of(kind)[:1]
    simulation.drive(agent, [[0, 0]])
    simulation.step(20)
    place = simulation.positions[simulation.ids == agent]
    simulation.drive(agent, [[1, 0.3]])
    copies = [simulation.fork(), pickle.loads(pickle.dumps(simulation))]
    simulation.look(agent)
    assert [later(it) for it in copies] == [later(simulation)] * 2
    assert np.linalg.norm(simulation.positions[simulation.ids == agent] - place) > 0.2
    simulation.release(agent)
    assert later(simulation) != later(copies[0])
    simulation.reset(4)
    assert later(simulation) != undriven
    simulation.reset(3)
    assert later(simulation) == undriven


@pytest.mark.parametrize("settings", [{}, {"parameters": {"foxes": 3}, "outputs": ["sightings", "color", "depth"]}])
def test_forage_passes_pettingzoos_own_tests(settings):
    parallel_api_test(parallel_env("forage", **settings), num_cycles=200)
    parallel_seed_test(lambda: parallel_env("forage", **settings))
    api_test(parallel_to_aec(parallel_env("forage", parameters=settings.get("parameters"))), num_cycles=100)


def test_rewards_and_endings_come_from_the_events(lanes):
    env = parallel_env(lanes)
    observations, _ = env.reset()
    assert observations["runner_0"][0, env.features.index("coin")] == 1 and not observations["runner_1"].any()
    story = []
    for tick in range(1, 31):
        _, rewards, terminations, truncations, _ = env.step(dict.fromkeys(env.agents, (1, 0)))
        rows = [(tick, agent, rewards[agent], terminations[agent], truncations[agent]) for agent in rewards]
        story += [row for row in rows if any(row[2:])]
    assert story == [(5, "runner_0", 2, False, False), (15, "runner_0", -7, True, False), (30, "runner_1", 0, False, True)]
    for settings, words in [({"rewards": {"tak": 1}}, "`take`"), ({"kind": "coin"}, "no walker")]:
        with pytest.raises(ValueError, match=words):
            parallel_env(lanes, **settings)


class Team(gymnasium.Env):
    """One copy as a plain environment, for Gymnasium itself to make a vector of."""

    def __init__(self, **settings):
        self.env = parallel_env("forage", **settings)
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (2, 4, len(self.env.features)))
        self.action_space = gymnasium.spaces.Box(-1, 1, (2, 2))

    def stacked(self, observations):
        blank = np.zeros(self.observation_space.shape[1:], np.float32)
        return np.stack([observations.get(agent, blank) for agent in self.env.possible_agents])

    def reset(self, *, seed=None, options=None):
        return self.stacked(self.env.reset(seed)[0]), {}

    def step(self, actions):
        observations, rewards, ended, truncated, _ = self.env.step(dict(zip(self.env.possible_agents, actions)))
        return self.stacked(observations), sum(rewards.values()), all(ended.values()), any(truncated.values()), {}


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
def test_copies_in_one_batch_go_as_gymnasiums_own_vector_of_single_ones(mode):
    settings = {"parameters": {"agents": 2, "foxes": 4}, "max_cycles": 40}
    ours = vector_env("forage", 4, autoreset_mode=mode, **settings)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: Team(**settings)] * 4, autoreset_mode=mode)
    np.testing.assert_equal(ours.reset(seed=5)[0], theirs.reset(seed=5)[0])
    ours.action_space.seed(1)
    endings = np.zeros(2)
    for _ in range(120):
        actions = ours.action_space.sample()
        *got, infos = ours.step(actions)
        *expected, their_infos = theirs.step(actions)
        np.testing.assert_equal(got, expected)
        np.testing.assert_equal(list(infos.get("final_obs", [])), list(their_infos.get("final_obs", [])))
        assert got[0] in ours.observation_space
        endings += np.sum(got[2:], axis=1)
        if mode.name == "DISABLED" and (over := got[2] | got[3]).any():
            np.testing.assert_equal(*(env.reset(options={"reset_mask": over})[0] for env in (ours, theirs)))
    assert endings.all()


@pytest.mark.parametrize("name", ["Hopper-v5", "Reacher-v5", "InvertedPendulum-v5", "Pusher-v5"])
def test_the_wrapper_shows_what_gymnasium_renders(name):
    env = MujocoEyes(gymnasium.make(name, render_mode="rgb_array", width=64, height=64), samples=2, shadows=True)
    env.reset(seed=1)
    pixels = env.step(np.ones(env.action_space.shape))[0]
    assert np.abs(pixels - env.render().astype(float)).mean() < 12
    env.close()


def test_the_wrapper_passes_gymnasiums_check_and_a_reset_is_no_motion():
    env = MujocoEyes(gymnasium.make("Ant-v5"), ["depth", "sightings", "motion"], state=True)
    check_env(env, skip_render_check=True)
    assert env.step(np.ones(8))[0]["motion"].any() and not env.reset()[0]["motion"].any()

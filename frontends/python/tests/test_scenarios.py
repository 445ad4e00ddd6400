import json
import multiprocessing
import os
import signal
import sys
import threading
from pathlib import Path

import jsonschema
import mindseye
import numpy as np
import pytest
import tomli
from mindseye import Thing

SMALL = {"parameters": {"agents": 12}, "backend": "cpu"}


def test_run_gives_the_command_lines_summary():
    summary = mindseye.run("plaza", ticks=10, seed=1, backend="cpu")
    assert [summary[key] for key in ("ticks", "agents", "backend", "events")] == [10, 1000, "cpu", {"eat": 0}]
    assert summary["state_hash"] == mindseye.run("PLAZA", seconds=1, backend="cpu", threads=1)["state_hash"]
    with pytest.raises(ValueError, match="did you mean `plaza`"):
        mindseye.run("plasa")


def test_minds_can_be_read_and_told_things(tmp_path):
    simulation = mindseye.Simulation("plaza", parameters={"agents": 1, "far": 0.06}, backend="cpu")
    (person,) = simulation.ids
    stall = 6
    simulation.set_need(person, "hunger", 0.9)
    simulation.tell(person, stall, simulation.positions[0] + [3, 0, 0])
    simulation.step(10)
    mind = simulation.mind(person)
    assert (mind.motive, mind.target, [memory.kind for memory in mind.memories]) == ("hunger", stall, ["stall"])
    assert mind.needs["hunger"] == pytest.approx(simulation.levels("hunger")[0]) and "go_to stall 6" in mind.explanation
    assert simulation.headings[0] == pytest.approx(-np.pi / 2, abs=0.1) and simulation.time == 1

    simulation.save(tmp_path / "saved")
    resumed = mindseye.Simulation.resume(tmp_path / "saved", backend="cpu")
    assert resumed.step(5) == simulation.step(5)
    assert resumed.ticks == 15 and resumed.summary()["state_hash"] == simulation.summary()["state_hash"]


def test_step_gives_the_events():
    events = mindseye.Simulation("leave-the-room", backend="cpu").step(600)
    assert [event.name for event in events] == ["take", "take", "leave"]


@pytest.mark.parametrize("tier", ["sketch", "physics"])
def test_playouts_follow_closed_forms_with_z_up(tier):
    things = [
        Thing("fixed", "plane"),
        Thing("actor", "sphere", radius=0.5, position=[0, 0, 0.5], settings={"speed": 4}),
        Thing("constant_velocity", "sphere", radius=0.5, position=[0, 8.05, 0.5], velocity=[0, -2, 0], sought=True),
        Thing("constant_velocity", "sphere", radius=0.5, position=[-2, 1, 0.5], avoided=True),
    ]
    actions = np.tile([[[1, 0, 0]], [[0, 0, 0]], [[1, 1, 0]]], (100, 4, 1))
    outcomes = mindseye.Imagination(up="z", backend="cpu").play(things, actions, tier=tier, trajectories=True)
    assert outcomes.verdict.tolist() == ["met", "unmet", "failed"] * 100 and outcomes.best == 0
    assert outcomes.reached[:2].tolist() == [2, -1]
    np.testing.assert_allclose([outcomes.seconds[297], outcomes.closest[298]], [1.2, 4.05], atol=0.01)
    np.testing.assert_allclose(outcomes.trajectories[297, :, 1, 1], [0, 2, 4, np.nan, np.nan], atol=0.01)


def test_a_playouts_mistakes_name_the_thing():
    with pytest.raises(ValueError, match=r"things\[0\].*did you mean `speed`"):
        mindseye.Imagination(backend="cpu").play(
            [Thing("actor", "sphere", radius=1, settings={"sped": 1})], [[[0, 0, 0]]]
        )


def test_ctrl_c_stops_a_long_run_between_ticks():
    simulation = mindseye.Simulation("plaza", **SMALL)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        simulation.step(10**12)
    assert simulation.ticks > 0
    assert simulation.summary()["state_hash"] == mindseye.run("plaza", ticks=simulation.ticks, **SMALL)["state_hash"]


def try_everything(inherited, pipe):
    messages = []
    for use in (*inherited, lambda: mindseye.run("plaza", ticks=1, **SMALL)):
        try:
            messages.append(str(use()))
        except RuntimeError as error:
            messages.append(str(error))
    use = None
    inherited.clear()
    pipe.send(messages)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork to guard against")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_is_told_to_use_spawn_and_a_spawned_one_works():
    eyes = mindseye.Eyes(mindseye.World(), backend="gpu")
    inherited = [
        mindseye.Simulation("cat-and-birds", backend="gpu").step,
        lambda: eyes.look([[0, 0, 0]], [[0, 0, 0, 1]]),
    ]
    inherited[0](20)
    for method, uses, word in [("fork", inherited, "`spawn`"), ("spawn", [], "state_hash")]:
        ours, theirs = multiprocessing.Pipe()
        child = multiprocessing.get_context(method).Process(target=try_everything, args=(uses, theirs), daemon=True)
        child.start()
        assert ours.poll(120), "the child hangs"
        assert [word in message for message in ours.recv()] == [True] * (len(uses) + 1)


@pytest.mark.skipif(sys.platform != "linux", reason="the card that fails is Mesa's")
def test_auto_passes_over_a_card_that_fails_and_logs_it(monkeypatch, caplog):
    # RADV then lists an AMD card that is not there, and that fails to open.
    monkeypatch.setenv("RADV_FORCE_FAMILY", "navi21")
    assert mindseye.run("cat-and-birds", ticks=1)["ticks"] == 1
    warnings = [record.getMessage() for record in caplog.records if record.name == "mindseye"]
    assert any(message.startswith("`auto` passes over Null hardware") for message in warnings)


def test_the_schemas_take_every_demo_and_stored_file_and_refuse_a_misspelt_key():
    root = Path(__file__).parents[3]
    scenario, frame = (
        jsonschema.Draft7Validator(json.loads((root / f"scenario/schemas/{name}.json").read_text(encoding="utf-8")))
        for name in ("scenario", "frame")
    )
    demos = list(root.glob("demos/scenarios/*.toml"))
    assert len(demos) == len(mindseye.demos())
    for path in [*demos, root / "engine/tests/version-1/scenario.toml"]:
        scenario.validate(tomli.loads(path.read_text(encoding="utf-8")))
    frame.validate(json.loads((root / "engine/tests/version-1/frame.json").read_text()))
    assert not scenario.is_valid({"kinds": {"cat": {"walker": {"sped": 1}}}})
    assert not frame.is_valid({"eyes": [], "entities": [{"id": 1, "shape": "ball", "position": [0, 0, 0]}]})

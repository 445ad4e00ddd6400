"""Holds walking and replay to JuPedSim and PedPy. Usage: pedestrian_peers.py PATH_TO_MINDSEYE"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import jupedsim
import pedpy
import shapely

PERSON = """
[kinds.person]
shape = "capsule"
radius = {radius}
half_height = 0.65
"""

WALK = """
seconds = 200
ticks_per_second = 20
plan.wkt = "{plan}"
spawn = [{{ kind = "person", {start} }}, {{ kind = "exit", at = {end} }}]
kinds.exit = {{ shape = "sphere", radius = 0.1, solid = false }}
{person}
walker = {{ speed = 1.33 }}
mind = {{ every = 0.1, knows = "exit" }}
needs.escape.intensity = 1
needs.escape.goals = [{{ do = "find", what = "exit" }}, {{ do = "go_to", patience = 1000 }}, {{ do = "leave" }}]
"""

REPLAY = """
plan.file = "jupedsim.sqlite"
spawn = [{{ kind = "person", replay = "jupedsim.sqlite" }}, {{ kind = "sign", at = [11.97, 6], height = 2.3 }}]
kinds.sign = {{ shape = "box", half_extents = [0.02, 0.15, 0.3], color = "#14dc46", glow = 1, target = true }}
{person}
eyes = {{ every = 0.5, offset = [0, 0.75, 0] }}
"""


def run(binary: Path, folder: Path, scenario: str) -> pedpy.TrajectoryData:
    (folder / "scenario.toml").write_text(scenario)
    command = [str(binary), "run", "scenario.toml", "--out", "out", "--pedpy", "--backend", "cpu"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return pedpy.load_trajectory(trajectory_file=folder / "out" / "pedpy.txt")


def room(width: float) -> shapely.Polygon:
    jambs = shapely.box(12, 0, 12.4, 6 - width / 2) | shapely.box(12, 6 + width / 2, 12.4, 12)
    return shapely.box(0, 0, 20, 12) - jambs


def flow(trajectories: pedpy.TrajectoryData, width: float) -> float:
    """People per metre and second, from the 20th to the 180th through the door."""
    door = pedpy.MeasurementLine([(12.2, 0), (12.2, 12)])
    frames = sorted(pedpy.compute_n_t(traj_data=trajectories, measurement_line=door)[1].frame)
    assert len(frames) == 200, f"only {len(frames)} of 200 passed"
    return 160 * trajectories.frame_rate / (frames[180] - frames[20]) / width


def run_jupedsim(file: Path, width: float) -> pedpy.TrajectoryData:
    file.unlink(missing_ok=True)
    writer = jupedsim.SqliteTrajectoryWriter(output_file=file, every_nth_frame=10)
    simulation = jupedsim.Simulation(
        model=jupedsim.CollisionFreeSpeedModel(), geometry=room(width), trajectory_writer=writer
    )
    stage = simulation.add_exit_stage(shapely.box(17, 5, 19, 7))
    journey = simulation.add_journey(jupedsim.JourneyDescription([stage]))
    starts = jupedsim.distribute_by_number(
        polygon=shapely.box(0, 0, 12, 12), number_of_agents=200, distance_to_agents=0.4, distance_to_polygon=0.2, seed=1
    )
    for start in starts:
        simulation.add_agent(
            jupedsim.CollisionFreeSpeedModelAgentParameters(
                journey_id=journey, stage_id=stage, position=start, radius=0.15
            )
        )
    while simulation.agent_count() > 0 and simulation.elapsed_time() < 400:
        simulation.iterate()
    writer.close()
    return pedpy.load_trajectory_from_jupedsim_sqlite(trajectory_file=file)


def main(binary: Path, folder: Path) -> None:
    person = PERSON.format(radius=0.2)
    corridor = shapely.box(691_000, 5_334_000, 691_044, 5_334_002)
    lone = run(
        binary, folder, WALK.format(plan=corridor, start="at = [691001, 5334001]", end=[691042, 5334001], person=person)
    )
    speed = pedpy.compute_individual_speed(traj_data=lone, frame_step=10).speed.mean()
    print(f"A lone walker, in map coordinates: {speed:.3f} m/s, for {lone.data.frame.max() / lone.frame_rate:.1f} s")
    assert abs(speed - 1.33) < 0.005

    for width in (1.0, 2.0):
        crowd = "count = 200, region = [[0, 0], [12, 12]]"
        ours = run(binary, folder, WALK.format(plan=room(width), start=crowd, end=[18, 6], person=person))
        theirs = run_jupedsim(folder / "jupedsim.sqlite", width)
        print(f"A door of {width} m: {flow(ours, width):.2f} people/m/s; JuPedSim {flow(theirs, width):.2f}")
        assert 1.1 < flow(ours, width) < 2.0
        assert pedpy.is_trajectory_valid(traj_data=ours, walkable_area=pedpy.WalkableArea(room(width)))

    replayed = run(binary, folder, REPLAY.format(person=PERSON.format(radius=0.15)))
    with (folder / "out" / "noticed.csv").open() as file:
        rows = list(csv.DictReader(file))
    replayed.data["id"] = replayed.data.id.map({int(row["agent"]): int(row["source_id"]) for row in rows})
    both = theirs.data.merge(replayed.data, on=["id", "frame"])
    error = ((both.x_x - both.x_y) ** 2 + (both.y_x - both.y_y) ** 2).max() ** 0.5
    noticed = sum(bool(row["first_noticed"]) for row in rows)
    print(f"JuPedSim's run, replayed within {1000 * error:.2f} mm: {noticed} of {len(rows)} noticed the sign")
    assert len(both) == len(theirs.data) and error < 1e-3 and noticed > 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))

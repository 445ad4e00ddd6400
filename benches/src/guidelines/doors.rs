//! Flows through doors: RiMEA's tests 9 and 12, IMO's cap, and a real bottleneck.

use super::finding::{Finding, max, mean, min};
use super::plot::{Plot, Reference};
use super::runner::{Runner, Track, times_when};
use super::trial::{Rectangle, Trial, union};
use mindseye::Error;

/// People a second through a door of 1 m.
const IMO_CAP: f64 = 1.33;
/// People a second in Jülich's run `040_c_56_h-`, and the share by which walkers may differ.
const REAL_FLOW: f64 = 1.15;
const REAL_TOLERANCE: f64 = 0.15;
const REAL_PLAN: &str = "POLYGON ((-2.8 6.7, -2.8 0, -0.4 0, -0.25 -0.15, -0.25 -1.1, -2 -1.1, -2 -4, 2 -4, 2 -1.1, \
                         0.25 -1.1, 0.25 -0.15, 0.4 0, 2.8 0, 2.8 6.7, -2.8 6.7))";

/// People a second, from the first who passes to the last.
fn flow(times: &[f64]) -> f64 {
    (times.len() - 1) as f64 / (max(times) - min(times))
}

/// The flow out of a room that ends at x = 0.
fn door_flow(tracks: &[Track]) -> f64 {
    flow(&times_when(tracks, |place| place.x > 0.0))
}

/// A door at x = 0 that leads out of a room, through a wall, into the open.
fn room_with_door(name: String, room: Rectangle, width: f32, depth: f32) -> Trial {
    let door = Rectangle::along_x([0.0, depth], width);
    let outside = Rectangle::along_x([depth, depth + 5.0], 5.0);
    Trial::new(name, union(&[room, door, outside])).one("exit", [depth + 4.0, 0.0])
}

pub fn hall_with_exits_closed(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    let hall = Rectangle::along_x([0.0, 30.0], 20.0);
    let trial = |sides: &[f32]| {
        let doors: Vec<[f32; 2]> = sides.iter().flat_map(|side| [[7.5, 11.5 * side], [22.5, 11.5 * side]]).collect();
        let mut parts = vec![hall];
        parts.extend(doors.iter().map(|[x, y]| Rectangle::new([x - 0.5, x + 0.5], [y - 1.5, y + 1.5])));
        let mut trial = Trial::new(format!("rimea-9-{}-exits", doors.len()), union(&parts));
        for [x, y] in doors {
            trial = trial.one("exit", [x, y + y.signum()]);
        }
        trial.at_ten_ticks_a_second().crowd("person", 1000, hall)
    };
    let last_out = |tracks: &[Track]| tracks.iter().map(Track::seconds).fold(0.0, f64::max);
    let times = runner.measure_each(&[trial(&[-1.0, 1.0]), trial(&[1.0])], last_out)?;
    let four = mean(&times[0]);
    let two = mean(&times[1]);
    let ratio = two / four;
    let finding = Finding::new("1,000 people leave a hall by two exits of four", "It takes 1.5 to 2.5 times as long")
        .found(format!("{ratio:.2} times: {two:.0} s against {four:.0} s"), (1.5..=2.5).contains(&ratio))
        .figure("four_exits_seconds", four)
        .figure("two_exits_seconds", two);
    Ok(vec![finding])
}

pub fn flow_rises_with_width(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    let room = Rectangle::along_x([-10.0, 0.0], 10.0);
    let trial = |width: f32| room_with_door(format!("rimea-12-{width}m"), room, width, 1.0).crowd("person", 150, room);
    let flows = runner.measure_each(&[0.8, 1.0, 1.2].map(trial), door_flow)?;
    let [narrow, middle, wide] = std::array::from_fn(|index| mean(&flows[index]));
    let finding = Finding::new("150 people pass 0.8, 1.0 and 1.2 m", "The flow rises with the width")
        .found(format!("{narrow:.2}, {middle:.2} and {wide:.2} a second"), narrow < middle && middle < wide)
        .figure("narrow_flow", narrow)
        .figure("middle_flow", middle)
        .figure("wide_flow", wide);
    Ok(vec![finding])
}

/// The default walker, and then the shortest `time_gap` from which on every run keeps to the cap.
pub fn imo_door(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    let room = Rectangle::along_x([-8.0, 0.0], 5.0);
    let door = |name: String| room_with_door(name, room, 1.0, 0.25);
    let subject = "100 people pass a door of 1 m";
    let passes_when = format!("No run exceeds {IMO_CAP} a second");

    let usual = max(&runner.measure(door("imo".into()).crowd("person", 100, room), door_flow)?);
    let by_default = Finding::new(subject, &passes_when)
        .found(format!("Up to {usual:.2} a second"), usual <= IMO_CAP)
        .figure("flow", usual);

    let time_gaps: Vec<f64> = (6..=20).map(|tenths| f64::from(tenths) / 10.0).collect();
    let trial = |time_gap: &f64| {
        let keys = format!("walker.time_gap = {time_gap}");
        door(format!("imo-time-gap-{time_gap}s")).kind("passenger", "person", &keys).crowd("passenger", 100, room)
    };
    let flows = runner.measure_each(&time_gaps.iter().map(trial).collect::<Vec<_>>(), door_flow)?;
    let highest: Vec<(f64, f64)> = time_gaps.into_iter().zip(flows.iter().map(|flows| max(flows))).collect();
    let longest = highest[highest.len() - 1];
    let (time_gap, flow) =
        highest.iter().copied().rev().take_while(|(_, flow)| *flow <= IMO_CAP).last().unwrap_or(longest);
    let plot = Plot {
        title: "The highest flow through a door of 1 m",
        x_label: "time_gap, s",
        y_label: "people a second",
        walkers: highest,
        reference: Reference {
            label: "IMO's cap",
            line: vec![(0.0, IMO_CAP), (longest.0, IMO_CAP)],
            tolerances: vec![],
        },
    };
    let with_setting = Finding::new(format!("The same with `time_gap = {time_gap:.1}`"), passes_when)
        .found(format!("Up to {flow:.2} a second"), flow <= IMO_CAP)
        .figure("time_gap", time_gap)
        .figure("flow", flow)
        .plot(plot);
    Ok(vec![by_default, with_setting])
}

pub fn real_bottleneck(runner: &mut Runner<'_>) -> Result<Vec<Finding>, Error> {
    const PEOPLE: usize = 75;
    let trial = Trial::new("bottleneck", REAL_PLAN)
        .crowd("person", PEOPLE, Rectangle::new([-2.8, 2.8], [0.0, 6.7]))
        .one("exit", [0.0, -3.0]);
    let runs = runner.measure(trial, |tracks| times_when(tracks, |place| place.y < -0.5))?;
    let flows: Vec<f64> = runs.iter().map(|times| flow(times)).collect();
    let flow = mean(&flows);

    let mean_time = |rank: usize| mean(&runs.iter().map(|times| times[rank] - times[0]).collect::<Vec<_>>());
    let followers = (PEOPLE - 1) as f64;
    let plot = Plot {
        title: "A bottleneck of 0.5 m",
        x_label: "seconds since the first passed",
        y_label: "people who have followed",
        walkers: (0..PEOPLE).step_by(2).map(|rank| (mean_time(rank), rank as f64)).collect(),
        reference: Reference {
            label: "the flow of people, ± 15%",
            line: vec![(0.0, 0.0), (followers / REAL_FLOW, followers)],
            tolerances: vec![0.0, REAL_TOLERANCE * followers],
        },
    };
    let found = format!("{flow:.2} a second; runs from {:.2} to {:.2}", min(&flows), max(&flows));
    let finding = Finding::new("75 people pass 0.5 m", format!("The flow is within 15% of {REAL_FLOW} a second"))
        .found(found, (flow / REAL_FLOW - 1.0).abs() <= REAL_TOLERANCE)
        .figure("flow", flow)
        .plot(plot);
    Ok(vec![finding])
}

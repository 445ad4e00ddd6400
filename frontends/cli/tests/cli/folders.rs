//! Runs into a folder that has been used, or is in use.

use crate::{Desk, assert_fails};
use serde_json::Value;

/// All leave within a minute, so the report shows an earlier overview.
const HALL: &str = "run evacuation --set agents=12 --backend cpu";

/// What the report shows, but for the wall-clock times.
fn report(desk: &Desk, folder: &str) -> Value {
    let page = desk.read(&format!("{folder}/report.html"));
    let data = &page[page.find(r#"{"agents":"#).or(page.find(r#"{"name":"#)).unwrap()..];
    let mut data: Value = serde_json::Deserializer::from_str(data).into_iter().next().unwrap().unwrap();
    assert!(data["stages"].take().is_array());
    data
}

fn assert_same_folders(desk: &Desk, whole: &str, resumed: &str) {
    let mut names = desk.files(resumed);
    names.retain(|name| name != "interrupted.checkpoint");
    assert_eq!(desk.files(whole), names);
    for name in names.iter().filter(|name| *name != "report.html") {
        let [a, b] = [whole, resumed].map(|folder| std::fs::read(desk.path(&format!("{folder}/{name}"))).unwrap());
        assert!(a == b, "{name} differs");
    }
    assert!(report(desk, whole) == report(desk, resumed), "the reports differ");
}

#[test]
fn a_resumed_run_leaves_the_files_and_the_report_of_an_unbroken_one() {
    let desk = Desk::new();
    desk.json(&format!("{HALL} --ticks 600 --out whole --every 0.3 --pedpy"));
    desk.json(&format!("{HALL} --ticks 47 --out parts --every 0.3 --pedpy --checkpoint a"));
    desk.json("run --resume a --ticks 400 --backend cpu --out parts --checkpoint b");
    desk.json("run --resume b --ticks 153 --backend cpu --out parts");
    assert_same_folders(&desk, "whole", "parts");
    // The folder has gone past this one.
    desk.json("run --resume a --ticks 553 --backend cpu --out parts --every 0.3 --pedpy");
    assert_same_folders(&desk, "whole", "parts");
    desk.assert_refuses("run --resume a --out parts --every 1", "`every` must stay 0.3");
}

#[test]
fn a_checkpoint_that_knows_of_no_folder_goes_on_only_from_its_own_rows() {
    let desk = Desk::new();
    let plaza = |rest: &str| desk.json(&format!("run plaza --set agents=5 --backend cpu {rest}"));
    plaza("--ticks 9 --out whole");
    plaza("--ticks 4 --checkpoint a");
    plaza("--ticks 4 --out own");
    desk.json("run --resume a --ticks 5 --backend cpu --out own");
    assert_eq!(desk.read("own/trajectories.csv"), desk.read("whole/trajectories.csv"));
    for other in ["--ticks 4 --seed 2", "--ticks 2"] {
        plaza(&format!("{other} --out other"));
        let before = desk.read("other/trajectories.csv");
        desk.assert_refuses("run --resume a --out other", "does not lead up to the checkpoint's tick 4");
        assert_eq!(desk.read("other/trajectories.csv"), before);
    }
}

#[cfg(unix)]
#[test]
fn rows_outlast_a_signal_and_a_kill_and_no_second_run_gets_in_between() {
    let desk = Desk::new();
    let plaza = "run plaza --set agents=5 --backend cpu";
    for (signal, options, checkpoint) in
        [("TERM", "", "TERM/interrupted.checkpoint"), ("KILL", " --checkpoint a --checkpoint-every 0", "a")]
    {
        let mut run = desk.command(&format!("{plaza} --ticks 100000000 --out {signal}{options}")).spawn().unwrap();
        let rows = desk.path(&format!("{signal}/trajectories.csv.{}.partial", run.id()));
        crate::wait_until("rows", || rows.metadata().is_ok_and(|file| file.len() > 2000));
        desk.assert_refuses(&format!("{plaza} --out {signal}"), "trajectories.csv: is already being written");
        let kill = format!("kill -{signal} {}", run.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        run.wait().unwrap();

        let ticks = &desk.json(&format!("run --resume {checkpoint} --ticks 3 --backend cpu --out {signal}"))["ticks"];
        desk.json(&format!("{plaza} --ticks {ticks} --out whole"));
        assert_same_folders(&desk, "whole", signal);
    }
}

#[test]
fn a_new_run_removes_what_an_earlier_one_wrote_and_nothing_else() {
    let desk = Desk::new();
    desk.json(&format!("{HALL} --ticks 9 --out out --pedpy --checkpoint out/saved"));
    assert!(desk.files("out").iter().any(|name| name.starts_with("target-")));
    desk.write("out/target-9999.png", "the user's");
    desk.json("run plaza --set agents=2 --ticks 1 --backend cpu --out out");
    let expected = ["events.csv", "overview.png", "report.html", "saved", "target-9999.png", "trajectories.csv"];
    assert_eq!(desk.files("out"), expected);

    desk.write("out/noticed.csv", "who,when\n");
    desk.write("out/pedpy.txt", "# framerate: 25\n1 0 0 0\n");
    desk.json("run plaza --set agents=2 --ticks 1 --backend cpu --out out");
    assert_eq!(desk.files("out").len(), expected.len() + 2);
}

#[test]
fn every_output_is_checked_before_the_run() {
    let desk = Desk::new();
    desk.write("file", "");
    desk.write("out/report.html/inner", "");
    for (options, code, message) in [
        ("--checkpoint file/a", 1, "file could not be written"),
        ("--checkpoint out", 2, "it is a folder"),
        ("--film file/a.gif", 1, "file could not be written"),
        ("--out out", 1, "report.html could not be written"),
        ("--out new --checkpoint new/events.csv", 2, "is already being written"),
    ] {
        let mut endless = desk.command(&format!("run plaza --set agents=2 --ticks 9999999999 --backend cpu {options}"));
        assert_fails(&mut endless, code, message);
    }
    assert_eq!(desk.files("out"), ["report.html"]);
}

#[test]
fn a_continued_sweep_keeps_every_digit() {
    let desk = Desk::new();
    let sweep = "sweep evacuation --set agents=20 --seconds 12 --seeds 6 --backend cpu --out out";
    desk.json(sweep);
    let tables = || ["out/sweep.csv", "out/summary.csv"].map(|name| desk.read(name));
    let first = tables();
    desk.json(sweep);
    assert_eq!(tables(), first);
}

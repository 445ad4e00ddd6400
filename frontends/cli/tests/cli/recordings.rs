//! Checkpoints, films, and interrupted runs.

use crate::{Desk, assert_same_keys};
use std::fs::File;
use std::io::BufReader;

const PLAZA: &str = "run plaza --set agents=12 --backend cpu";

fn png_frames(desk: &Desk, name: &str) -> u32 {
    let mut reader = png::Decoder::new(BufReader::new(File::open(desk.path(name)).unwrap())).read_info().unwrap();
    let frames = reader.info().animation_control.unwrap().num_frames;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    for _ in 0..frames {
        reader.next_frame(&mut pixels).unwrap();
    }
    frames
}

#[test]
fn a_resumed_run_goes_on_where_it_stopped() {
    let desk = Desk::new();
    desk.json(&format!("{PLAZA} --seed 4 --ticks 7 --checkpoint saves/a"));
    let resumed = desk.json("run --resume saves/a --ticks 13 --backend cpu --checkpoint saves/a --out out --every 1");
    let straight = desk.json(&format!("{PLAZA} --seed 4 --ticks 20"));
    assert_same_keys(&resumed, &straight, &["state_hash", "ticks", "seed", "counts"]);
    let rows = desk.lines("out/trajectories.csv");
    let ticks: Vec<&str> = rows[1..].iter().step_by(12).map(|row| row.split(',').next().unwrap()).collect();
    assert_eq!(ticks, ["7", "10", "20"]);
    assert_eq!(rows.len(), 1 + 3 * 12);
    assert_eq!(desk.files("saves"), ["a"]);
    desk.assert_refuses("run --resume out/events.csv", "not a Mindseye checkpoint");
}

#[test]
fn a_film_has_a_frame_for_each_tick() {
    let desk = Desk::new();
    desk.json(&format!("{PLAZA} --ticks 4 --film a.png"));
    assert_eq!(png_frames(&desk, "a.png"), 5);

    desk.json(&format!("{PLAZA} --ticks 4 --film a.GIF"));
    let gif = gif::Decoder::new(File::open(desk.path("a.GIF")).unwrap()).unwrap();
    let frames: Vec<_> = gif.into_iter().map(Result::unwrap).collect();
    assert_eq!(frames.len(), 5);
    assert_eq!(frames[0].delay, 10);
    assert!(frames[0].buffer != frames[4].buffer);
    desk.assert_refuses(&format!("{PLAZA} --film a.mp4"), "must end in .png, .apng or .gif");
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_and_closes_all_files() {
    let desk = Desk::new();
    let line = format!("{PLAZA} --ticks 100000000 --out out --film film.png --checkpoint a --checkpoint-every 0");
    let mut child = desk.command(&line).stdout(std::process::Stdio::null()).spawn().unwrap();
    crate::wait_until("a first checkpoint", || desk.path("a").exists());
    let interrupt = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));

    assert_eq!(desk.files("."), ["a", "film.png", "out"]);
    assert_eq!(desk.files("out").len(), 4);
    let ticks = desk.json("run --resume a --ticks 0")["ticks"].as_u64().unwrap() as usize;
    assert_eq!(desk.lines("out/trajectories.csv").len(), 1 + 12 * (ticks + 1));
    assert_eq!(png_frames(&desk, "film.png"), 1);
}

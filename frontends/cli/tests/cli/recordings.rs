//! Checkpoints, films, and interrupted runs.

use crate::Desk;
use std::fs::File;
use std::io::BufReader;

const PLAZA: &str = "run plaza --set agents=12 --backend cpu";

fn png_frames(desk: &Desk, name: &str) -> u32 {
    let mut reader = png::Decoder::new(BufReader::new(File::open(desk.path(name)).unwrap())).read_info().unwrap();
    let (frames, mut pixels) =
        (reader.info().animation_control.unwrap().num_frames, vec![0; reader.output_buffer_size().unwrap()]);
    (0..frames).for_each(|_| _ = reader.next_frame(&mut pixels).unwrap());
    frames
}

#[test]
fn a_resumed_run_goes_on_where_it_stopped() {
    let desk = Desk::new();
    desk.json(&format!("{PLAZA} --seed 4 --ticks 7 --checkpoint saves/a"));
    let resumed = desk.json("run --resume saves/a --ticks 13 --backend cpu --checkpoint saves/a --out out --every 1");
    let straight = desk.json(&format!("{PLAZA} --seed 4 --ticks 20"));
    assert!(["state_hash", "ticks", "seed", "counts"].iter().all(|key| resumed[key] == straight[key]));
    let ticks: Vec<String> =
        desk.lines("out/trajectories.csv").iter().step_by(12).map(|line| line[..2].into()).collect();
    assert_eq!((ticks, desk.files("saves")), (["ti", "7,", "10", "20"].map(String::from).into(), vec!["a".into()]));
    desk.assert_refuses("run --resume out/events.csv", "not a Mindseye checkpoint");
}

#[test]
fn a_film_has_a_frame_for_each_tick() {
    let desk = Desk::new();
    ["a.png", "a.GIF"].into_iter().for_each(|name| _ = desk.json(&format!("{PLAZA} --ticks 4 --film {name}")));
    let frames: Vec<_> =
        gif::Decoder::new(File::open(desk.path("a.GIF")).unwrap()).unwrap().into_iter().map(Result::unwrap).collect();
    assert!(
        png_frames(&desk, "a.png") == 5
            && frames.len() == 5
            && frames[0].delay == 10
            && frames[0].buffer != frames[4].buffer
    );
    desk.assert_refuses(&format!("{PLAZA} --film a.mp4"), "must end in .png, .apng or .gif");
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_and_closes_all_files() {
    let desk = Desk::new();
    let mut command = desk
        .command(&format!("{PLAZA} --ticks 100000000 --out out --film film.png --checkpoint a --checkpoint-every 0"));
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    crate::wait_until("a first checkpoint", || desk.path("a").exists());
    assert!(
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!((desk.files("."), desk.files("out").len()), (["a", "film.png", "out"].map(String::from).into(), 4));
    let saved = desk.json("run --resume a --ticks 0")["ticks"].as_u64().unwrap() as usize;
    assert_eq!((desk.lines("out/trajectories.csv").len(), png_frames(&desk, "film.png")), (1 + 12 * (saved + 1), 1));
}

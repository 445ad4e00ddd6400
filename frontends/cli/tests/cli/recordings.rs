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
    desk.assert_refuses(&format!("{PLAZA} --film a.avi"), "must end in .png, .apng, .gif or .mp4");
}

/// A red walker who has a blue post straight ahead.
const ERRAND: &str = "seconds = 1
    kinds.post = { shape = 'box', half_extents = [1, 3, 1], color = '#0000ff' }
    kinds.walker = { shape = 'sphere', radius = 0.5, color = '#ff0000', walker = {} }
    spawn = [{ kind = 'post', at = [20, 0] }, { kind = 'walker', at = [0, 0], heading_degrees = -90 }]";

#[test]
fn each_camera_shows_what_it_should_with_an_adapter_and_without() {
    let desk = Desk::new();
    desk.write("errand.toml", ERRAND);
    for (backend, has_adapter) in [("gpu", true), ("cpu", true), ("cpu", false)] {
        let film = |camera: &str| {
            let options =
                format!("--backend {backend} --film a.gif --film-size 90x60 --film-fps 2 --film-camera {camera}");
            let mut command = desk.command(&format!("run errand.toml {options}"));
            if !has_adapter {
                command.env("WGPU_BACKEND", "noop");
            }
            let output = command.output().unwrap();
            assert!(output.status.success());
            assert_eq!(String::from_utf8_lossy(&output.stderr).contains("as eyes see them"), !has_adapter);
            let mut options = gif::DecodeOptions::new();
            options.set_color_output(gif::ColorOutput::RGBA);
            let frames = options.read_info(File::open(desk.path("a.gif")).unwrap()).unwrap().into_iter();
            let frames: Vec<_> = frames.map(Result::unwrap).collect();
            assert_eq!((frames.len(), frames[0].width, frames[0].height, frames[0].delay), (3, 90, 60, 50));
            let mut shown = vec![0; 4 * 90 * 60];
            let mut show = |frame: &gif::Frame| {
                let pixels = shown.chunks_mut(4).zip(frame.buffer.chunks(4));
                pixels.filter(|(_, new)| new[3] > 0).for_each(|(old, new)| old.copy_from_slice(new));
                // The rows above have the clock.
                shown[4 * 90 * 28..].to_vec()
            };
            let [first, _, last] = [0, 1, 2].map(|frame| show(&frames[frame]));
            [first, last]
        };
        let middle = |pixels: &[u8]| [0, 1, 2].map(|channel| pixels[4 * (2 * 90 + 45) + channel] > 100);
        assert_eq!(middle(&film("follow")[1]), [true, false, false]);
        assert_eq!(middle(&film("eyes")[1]), [false, false, true]);
        let moved = |[first, last]: [Vec<u8>; 2]| first.iter().zip(last).filter(|(a, b)| a.abs_diff(*b) > 60).count();
        assert!(moved(film("fixed")) < 5 && moved(film("orbit")) > 20);
    }
    desk.assert_refuses("run errand.toml --film a.gif --film-camera eyes --film-agent 1", "is 1, which is no agent");
    desk.assert_refuses("run errand.toml --film a.gif --film-size 5x5", "film size");
}

#[test]
fn an_mp4_goes_through_ffmpeg_which_is_missed_before_the_run() {
    let desk = Desk::new();
    desk.json(&format!("{PLAZA} --seconds 1 --film films/a:b.mp4 --film-size 64x48"));
    let mut probe = std::process::Command::new("ffprobe");
    probe.args("-v error -of csv=p=0 -show_entries stream=width,height,r_frame_rate,nb_frames".split(' '));
    let facts = probe.arg(desk.path("films/a:b.mp4")).output().expect("ffprobe did not start").stdout;
    assert_eq!(String::from_utf8_lossy(&facts).trim(), "64,48,30/1,31");

    let mut endless = desk.command(&format!("{PLAZA} --ticks 100000000 --film films/b.mp4"));
    crate::assert_fails(endless.env("PATH", ""), 2, "needs `ffmpeg`, which is not on the PATH");
    desk.assert_refuses(&format!("{PLAZA} --film films/b.mp4 --film-size 65x48"), "an even width and height");
    assert_eq!(desk.files("films"), ["a:b.mp4"]);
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

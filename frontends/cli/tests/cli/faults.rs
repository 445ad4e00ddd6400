//! `check`, and what a full disk, a closed pipe and a kill leave behind.

use crate::Desk;

#[test]
fn check_reads_every_sort_of_file_and_quotes_a_fault() {
    let desk = Desk::new();
    desk.write("a.json", r#"{"$schema": "frame.json", "entities": [{"id": 1, "shape": "mesh", "file": "a.obj", "position": [0, 0, 0]}], "eyes": []}"#);
    desk.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    desk.json("run plaza --set agents=3 --ticks 2 --backend cpu --checkpoint saved");
    assert_eq!(desk.json("check a.json")["entity_count"], 1);
    assert_eq!(desk.json("check a.obj")["triangle_count"], 1);
    assert_eq!(desk.json("check saved")["tick_count"], 2);
    assert_eq!(desk.json("check Plaza --set Agents=7")["agent_count"], 7);
    assert!(desk.json("schema scenario")["properties"]["kinds"].is_object());

    desk.write("a.obj", "v 0 0 0\nv 1 zero 0\nv 0 1 0\nf 1 2 3\n");
    desk.assert_refuses("check a.json", "    2 | v 1 zero 0\n      | ^\nin a.json:\n");
    desk.write("starts.csv", "Starts\n\nx;y\n1,5;2\n3;far\n");
    desk.write(
        "a.toml",
        "seconds = 1\nkinds.a = { shape = 'sphere', radius = 1 }\nspawn = [{ kind = 'a', from = 'starts.csv' }]",
    );
    desk.assert_refuses("check a.toml", "starts.csv:5:2: `far` is not a coordinate\n    5 | 3;far\n      |   ^\n");
    desk.assert_refuses("check plaza --set agnets=1", "did you mean `agents`?");
    desk.assert_refuses("check saved --set agents=1", "does not apply to a checkpoint");
}

#[test]
fn a_closed_pipe_loses_no_file() {
    let desk = Desk::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut run = desk.command("run plaza --set agents=3 --ticks 2 --backend cpu --checkpoint saved --out out");
    assert!(run.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    assert_eq!(desk.json("check saved")["tick_count"], 2);
    assert!(desk.path("out/report.html").is_file());
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_last_checkpoint_as_it_was() {
    let desk = Desk::new();
    desk.json("run plaza --set agents=40 --ticks 2 --backend cpu --checkpoint saved");
    let before = std::fs::read(desk.path("saved")).unwrap();
    let mut limited = std::process::Command::new("sh");
    let script =
        r#"trap '' XFSZ; ulimit -f 2; exec "$0" run --resume saved --ticks 2 --backend cpu --checkpoint saved"#;
    limited.args(["-c", script, env!("CARGO_BIN_EXE_mindseye")]).current_dir(desk.0.path());
    crate::assert_fails(&mut limited, 1, "saved could not be written");
    assert!(std::fs::read(desk.path("saved")).unwrap() == before);
    assert_eq!(desk.files(""), ["saved"]);
}

#[cfg(unix)]
#[test]
fn a_kill_during_a_write_leaves_a_whole_checkpoint() {
    let desk = Desk::new();
    let line = "run murmuration --set agents=3000 --seconds 9999 --backend cpu --checkpoint saved --checkpoint-every 0";
    let mut run = desk.command(line).stderr(std::process::Stdio::null()).spawn().unwrap();
    crate::wait_until("a second checkpoint being written", || {
        desk.path("saved").exists() && desk.files("").iter().any(|name| name.ends_with(".partial"))
    });
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(desk.json("run --resume saved --ticks 1 --backend cpu")["ticks"].as_u64() >= Some(2));
}

#[cfg(target_os = "linux")]
#[test]
fn what_would_not_fit_in_memory_is_refused_with_its_size() {
    let desk = Desk::new();
    let eyes = vec![r#"{"position": [0, 1, 0]}"#; 1000].join(",");
    desk.write(
        "a.json",
        format!(r#"{{"camera": {{"width": 2048, "height": 2048}}, "entities": [], "eyes": [{eyes}]}}"#),
    );
    for (line, message) in [
        ("perceive a.json --out out", "`eyes` would need 63."),
        ("run plaza --set agents=1000000", "`spawn` would need"),
    ] {
        let mut capped = std::process::Command::new("sh");
        let script = format!(r#"ulimit -v 3000000; exec "$0" {line} --backend cpu --threads 2"#);
        capped.args(["-c", &script, env!("CARGO_BIN_EXE_mindseye")]).current_dir(desk.0.path());
        crate::assert_fails(&mut capped, 2, message);
    }
    assert_eq!(desk.files("out"), [""; 0]);
}

#[test]
fn a_truncated_picture_is_refused_wherever_it_was_cut() {
    let desk = Desk::new();
    let picture = image::RgbImage::from_fn(64, 64, |x, y| image::Rgb([(x * y) as u8, 4 * x as u8, 4 * y as u8]));
    for name in ["a.jpg", "a.png"] {
        picture.save(desk.path(name)).unwrap();
        let whole = std::fs::read(desk.path(name)).unwrap();
        desk.write(name, [&whole[..], b"a camera's trailer"].concat());
        desk.json(&format!("saliency {name} --out out --backend cpu"));
        for tenths in [1, 6, 9] {
            desk.write(name, &whole[..whole.len() * tenths / 10]);
            desk.assert_refuses(&format!("saliency {name} --out out --backend cpu"), name);
        }
    }
}

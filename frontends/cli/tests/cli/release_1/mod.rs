//! FROZEN: the command line of release 0.1.0. Never edit this folder; if it fails, a promise to users is broken.
//!
//! It uses every flag, and shares no code with other tests. Further keys, files and trailing columns are fine.
//! The release's binary wrote the files in `sweep/` with
//! `mindseye sweep yard.toml --vary pause=0.5,1.5 --seeds 2 --seconds 1`.

#![allow(deprecated, clippy::all, reason = "later advice cannot be taken here")]

use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::Command;

/// From the origin, the box's face of 2 m at 4 m covers 16×16 of 64×64 pixels.
const FRAME: &str = r#"{
  "entities": [{"id": 7, "shape": "box", "half_extents": [1, 1, 1], "position": [0, 0, -5], "color": [220, 30, 30],
                "velocity": [1, 0, 0], "tags": ["crate"]}],
  "eyes": [{"position": [0, 0, 0]}, {"position": [0, 0, 0], "camera": {"width": 32}}]
}"#;

/// A user's folder, which starts with a scenario, a mesh and a frame file.
struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        home.write("yard.toml", include_str!("yard.toml"));
        home.write("flag.obj", include_str!("flag.obj"));
        home.write("frame.json", FRAME);
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mindseye"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    #[track_caller]
    fn text(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json"))).unwrap()
    }

    /// The message must name the `culprit`, since an unknown flag has the code 2 as well.
    #[track_caller]
    fn assert_fails(&self, line: &str, code: i32, culprit: &str) {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{line}: {message}");
        assert!(output.stdout.is_empty() && message.contains(culprit), "{line}: {message}");
    }

    #[track_caller]
    fn assert_files(&self, folder: &str, names: &str) {
        for name in names.split_whitespace() {
            assert!(self.path(folder).join(name).is_file(), "{folder} lacks {name}");
        }
    }

    /// The rows of a CSV file whose header must start with `header`, cut to the `wanted` columns.
    #[track_caller]
    fn table(&self, name: &str, header: &str, wanted: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.path(name)).unwrap();
        let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
        assert!(rows[0].starts_with(&header.split(',').collect::<Vec<_>>()), "{name} has {:?}", rows[0]);
        let index = |column| rows[0].iter().position(|name| *name == column).expect(column);
        let columns: Vec<usize> = wanted.split(',').map(index).collect();
        // However a number is spelt, it is compared by its value.
        let cell = |text: &str| text.parse::<f64>().map_or(text.to_owned(), |number| (number + 0.0).to_string());
        rows[1..].iter().map(|row| columns.iter().map(|at| cell(row[*at])).collect::<Vec<_>>().join(",")).collect()
    }

    /// The numbers of a `.npy` file that must have this type and shape.
    #[track_caller]
    fn npy(&self, name: &str, dtype: &str, shape: &str) -> Vec<f32> {
        let bytes = std::fs::read(self.path(name)).unwrap();
        let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
        let header = String::from_utf8_lossy(&bytes[10..start]).replace(' ', "").replace(",)", ")");
        assert!(header.contains(&format!("{dtype}'")) && header.contains(shape), "{name} has {header}");
        let words = bytes[start..].as_chunks().0.iter();
        match dtype {
            "u1" => bytes[start..].iter().map(|byte| f32::from(*byte)).collect(),
            "<u4" => words.map(|word| u32::from_le_bytes(*word) as f32).collect(),
            _ => words.map(|word| f32::from_le_bytes(*word)).collect(),
        }
    }
}

#[track_caller]
fn assert_keys(object: &Value, keys: &str) {
    for key in keys.split_whitespace() {
        assert!(object.get(key).is_some(), "`{key}` is missing from {object}");
    }
}

#[track_caller]
fn assert_holds(object: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(object.get(key), Some(value), "`{key}` of {object}");
    }
}

#[track_caller]
fn assert_near(got: &[f32], expected: &[f32]) {
    assert_eq!(got.len(), expected.len());
    assert!(got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() < 0.01), "{got:?}");
}

#[test]
fn help_and_version() {
    let home = Home::new();
    for flag in ["-V", "--version"] {
        assert!(home.text(flag).starts_with("mindseye "));
    }
    for command in "run view sweep explain perceive saliency bench check schema demos devices".split(' ') {
        for line in [format!("{command} -h"), format!("{command} --help"), format!("help {command}")] {
            assert!(home.text(&line).contains(&format!(" {command} ")), "{line}");
        }
    }
    assert!(home.text("-h").contains("perceive") && home.text("--help").contains("perceive"));
}

#[test]
fn run() {
    let home = Home::new();
    let summary = home.json(
        "run yard.toml --set pause=0.5 --set paint=#1e1edc --seed 7 --seconds 1 --out out --every 0.5 --pedpy \
         --film yard.gif --checkpoint saved --checkpoint-every 100 --backend cpu --threads 1",
    );
    assert_holds(&summary, json!({"ticks": 10, "seconds": 1.0, "agents": 1, "seed": 7, "backend": "cpu"}));
    assert_holds(&summary, json!({"events": {"ring": 1}, "plan_origin": [0.0, 0.0]}));
    assert_holds(&summary["counts"], json!({"looks": 10, "playouts": 0, "plans_dropped": 0, "left_out_of_images": 0}));
    assert_keys(&summary["counts"], "evicted_from_memory births_without_room flock_steps_on_cpu");
    assert_keys(&summary["stage_seconds"], "sense think imagine act record");
    assert!(summary["state_hash"].is_string());

    home.assert_files("out", "report.html overview.png target-2.png");
    let header = "tick,time,id,kind,x,y,z,heading";
    let rows = ["0,0,1,guard,0,1,0,0", "5,0.5,1,guard,0,1,0,0", "10,1,1,guard,0,1,0,0"];
    assert_eq!(home.table("out/trajectories.csv", header, header), rows);
    let header = "tick,time,agent,event,target,x,y,z";
    assert_eq!(home.table("out/events.csv", header, header), ["6,0.6,1,ring,,0,1,0"]);
    let header = "agent,target,first_visible,first_noticed,distance,dwell,x,y,target_kind,source_id";
    assert_eq!(home.table("out/noticed.csv", header, "agent,target,first_visible,dwell,target_kind"), ["1,2,0,1,flag"]);
    let pedpy = std::fs::read_to_string(home.path("out/pedpy.txt")).unwrap();
    assert!(pedpy.starts_with("# framerate: 2\n# id frame x/m y/m z/m\n1 0 "), "{pedpy}");
    assert!(std::fs::read(home.path("yard.gif")).unwrap().starts_with(b"GIF89a"));

    assert_holds(&home.json("run --resume saved --ticks 3 --film yard.png"), json!({"ticks": 13, "seed": 7}));
    assert!(image::open(home.path("yard.png")).is_ok());
    assert_holds(&home.json("run --resume saved"), json!({"ticks": 20, "events": {"ring": 1}}));
    assert_holds(&home.json("check saved"), json!({"kind": "checkpoint", "tick_count": 10, "agent_count": 1}));
    assert_eq!(home.json("run plaza --set agents=3 --ticks 1 --backend auto")["agents"], 3);
    assert!(home.text("--json run yard.toml").starts_with('{'));
}

#[test]
fn exit_codes() {
    let home = Home::new();
    home.assert_fails("run missing.toml", 2, "missing.toml");
    home.assert_fails("run yard.toml --set pause=99", 2, "pause");
    home.assert_fails("run yard.toml --no-such-flag", 2, "--no-such-flag");
    home.assert_fails("run yard.toml --out flag.obj/out", 1, "flag.obj");
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_a_checkpoint() {
    let home = Home::new();
    let mut command = home.command("run yard.toml --ticks 10000000 --out out --backend cpu");
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    // Rows reach the disk only once it is ticking.
    let files = || home.path("out").read_dir().into_iter().flatten().flatten();
    while !files().any(|file| file.metadata().is_ok_and(|file| file.len() > 1000)) {
        assert!(child.try_wait().unwrap().is_none(), "it ended by itself");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    home.assert_files("out", "interrupted.checkpoint trajectories.csv");
}

#[test]
fn every_command_that_computes_takes_a_backend_an_adapter_and_threads() {
    let home = Home::new();
    image::RgbImage::new(4, 4).save(home.path("black.png")).unwrap();
    let devices = home.json("devices");
    assert_keys(&devices, "cpu auto");
    assert_keys(&devices["adapters"][0], "name api driver hardware");
    let adapter = devices["adapters"][0]["name"].as_str().unwrap().split(' ').next().unwrap();
    for line in [
        "run yard.toml --ticks 1",
        "sweep yard.toml --seeds 1 --seconds 0.1 --out study",
        "explain yard.toml --agent 1 --tick 1",
        "perceive frame.json --out views",
        "saliency black.png --out maps",
        "bench vision --agents 4 --seconds 0",
    ] {
        let result = home.json(&format!("{line} --backend gpu --adapter {adapter} --threads 1"));
        assert!(result.get("backend").is_none_or(|backend| backend == "gpu"), "{line}");
    }
}

/// It reads its flags and the scenario before it opens a window.
#[cfg(feature = "viewer")]
#[test]
fn view() {
    let home = Home::new();
    home.assert_fails("view yard.toml --set pause=99 --seed 2 --backend gpu --adapter any --threads 1", 2, "pause");
    home.assert_fails("view --set agents=-1", 2, "agents");
}

#[test]
fn a_sweep_of_the_release_is_extended_without_redoing_its_runs() {
    let home = Home::new();
    // No run rings 44 times, so these figures can only come from the journal.
    home.write("study/runs.jsonl", &include_str!("sweep/runs.jsonl").replace(r#"["ring",1.0]"#, r#"["ring",44.0]"#));
    home.write("study/sweep.csv", include_str!("sweep/sweep.csv"));
    home.write("study/summary.csv", include_str!("sweep/summary.csv"));
    let sweep = "sweep yard.toml --vary pause=0.5,1.5,0.2 --seed 1 --seeds 3 --seconds 1 --out study";
    assert_holds(&home.json(sweep), json!({"runs": 9, "done": 9, "earlier": 4}));

    let rows = home.table("study/sweep.csv", "pause,seed", "pause,seed,ring,ring.mean_time,ring.last_time,error");
    assert_eq!(rows[..4], ["0.5,1,44,0.6,0.6,", "0.5,2,44,0.6,0.6,", "0.5,3,1,0.6,0.6,", "1.5,1,0,,,"]);
    assert_eq!(rows[8], "0.2,3,1,0.3,0.3,");
    home.table("study/sweep.csv", "pause,seed", "flag.noticed_share,flag.noticed_time,flag.noticed_distance");
    let header = "pause,measure,runs,mean,low,high";
    assert!(home.table("study/summary.csv", header, header).contains(&"0.2,ring,3,1,1,1".into()));
    home.assert_files("study", "sweep.svg runs.jsonl");
    home.assert_fails(&format!("{sweep} --set paint=#ffffff"), 2, "runs.jsonl");
}

#[test]
fn explain() {
    let mind = Home::new().json("explain yard.toml --agent 1 --tick 5 --set pause=3 --seed 2");
    assert_holds(&mind, json!({"agent": 1, "kind": "guard", "tick": 5, "time": 0.5, "motive": "duty"}));
    assert_eq!(mind["position"], json!([0.0, 1.0, 0.0]));
    for key in "noticed attends_to remembers carries feels needs desires imagines plan why".split(' ') {
        assert!(mind[key].is_array(), "{key}");
    }
    assert!(mind["needs"][0].is_string());
}

#[test]
fn perceive() {
    let home = Home::new();
    let summary = home.json(
        "perceive frame.json --out out --model contrast --sightings 2 --threshold 0.1 --target 7 --target crate \
         --normals --motion --backend cpu",
    );
    assert_holds(&summary, json!({"eyes": 2, "entities": 1, "cameras": 2, "sightings": 2, "backend": "cpu"}));
    assert_eq!(summary["finished_on_cpu"], 0);
    assert_keys(&summary["stage_seconds"], "look write");

    let middle = 32 * 64 + 32;
    assert_eq!(home.npy("out/id.npy", "<u4", "(1,64,64)")[middle], 7.0);
    assert_eq!(home.npy("out/color.npy", "u1", "(1,64,64,3)")[..3], [170.0, 195.0, 225.0]);
    assert!(home.npy("out/saliency.npy", "<f4", "(1,64,64)")[middle] > 0.1);
    assert_near(&home.npy("out/depth.npy", "<f4", "(1,64,64)")[middle..][..1], &[4.0]);
    assert_near(&home.npy("out/normals.npy", "<f4", "(1,64,64,3)")[3 * middle..][..3], &[0.0, 0.0, 1.0]);
    // 1 m/s at 4 m, with a focal length of 32 pixels.
    assert_near(&home.npy("out/motion.npy", "<f4", "(1,64,64,2)")[2 * middle..][..2], &[8.0, 0.0]);

    let header = "eye,rank,id,salience,pixels,left,top,right,bottom,distance,x,y,z";
    let wanted = "eye,rank,id,pixels,left,top,right,bottom";
    assert_eq!(home.table("out/sightings.csv", header, wanted), ["0,1,7,256,24,24,39,39"]);
    let header = "eye,id,pixels,unoccluded,salience,rank";
    assert_eq!(home.table("out/targets.csv", header, "eye,id,pixels,unoccluded,rank"), ["0,7,256,1,1"]);
    assert_eq!(home.table("out/1/visible.csv", "eye,id,pixels", "eye,id,pixels"), ["1,7,256"]);
    home.assert_files("out", "sheet.png");
    assert_eq!(home.json("perceive frame.json --out out --model ava --threshold 1")["sightings"], 0);
}

#[test]
fn saliency() {
    let home = Home::new();
    for (name, left) in [("a.png", 8), ("b.png", 48)] {
        let is_dark = |x: u32, y: u32| (left..left + 8).contains(&x) && (28..36).contains(&y);
        let picture = image::GrayImage::from_fn(64, 64, |x, y| [if is_dark(x, y) { 0 } else { 255 }].into());
        picture.save(home.path(name)).unwrap();
    }
    home.write("gaze.csv", "image,x,y\na,12,32\nb.png,51,32\n");
    let summary = home.json("saliency a.png b.png --out out --model contrast --fixations gaze.csv --backend cpu");
    assert_holds(&summary, json!({"images": 2, "objects": 2, "backend": "cpu"}));
    assert_keys(&summary["scores"]["model"], "auc shuffled_auc nss");
    assert_keys(&summary["scores"]["centre_bias"], "auc shuffled_auc nss");
    assert_eq!(summary["scores"]["model"]["shuffled_auc"], 1.0);
    let header = "image,rank,salience,x,y,pixels,left,top,right,bottom";
    assert_eq!(home.table("out/objects.csv", header, "image,rank"), ["a.png,1", "b.png,1"]);
    home.assert_files("out", "a.npy a.png b.npy b.png");

    // In the AVA paper's formula, a pixel that turns black has a quarter.
    home.json("saliency a.png b.png --out film --model ava --sequence");
    assert_near(&home.npy("film/b.npy", "<f4", "(64,64)")[32 * 64 + 50..][..1], &[0.25]);
}

#[test]
fn bench() {
    let home = Home::new();
    let machine = "version commit build system processor memory_bytes backend device driver threads seed least_seconds";
    let case = "workload batch view unit per_second quartiles rounds per_round checks";
    let study = home.json("bench --agents 24 --seconds 0 --seed 2 --out out --backend cpu");
    assert_keys(&study, machine);
    let run =
        |workload: &str| study["runs"].as_array().unwrap().iter().find(|run| run["workload"] == workload).unwrap();
    for workload in "vision saliency perception sketch physics crowd frame".split(' ') {
        assert_keys(run(workload), case);
        assert_keys(&run(workload)["checks"][0], "what held all");
        home.assert_fails(&format!("bench {workload} --seconds 9999"), 2, "--seconds");
    }
    assert_keys(run("crowd"), "microseconds_outside_perception_each");
    assert_keys(run("frame"), "budget_ms median_ms p99_ms blocking_p99_ms oldest_look_ms");
    let header = "workload,batch,view,unit,missing,commit,processor,device,driver,threads,seed,per_second,\
                  lower_quartile,upper_quartile,rounds";
    assert!(home.table("out/bench.csv", header, "workload,batch,view,unit").contains(&"vision,24,64,views".into()));
    home.assert_files("out", "bench.txt bench.json bench.svg");

    home.write("plaza.json", &home.text("bench --print-frame --agents 9"));
    let alone = home.json("bench perception --frame plaza.json --seconds 0 --backend gpu");
    assert_holds(&alone, json!({"workload": "perception", "batch": 9, "per_round": 9.0, "unit": "views"}));
    assert_keys(&alone, &format!("{machine} {case} stage_ms bytes_uploaded_each bytes_read_back_each"));
    assert_keys(&alone, "dispatches_per_round submissions_per_round creations_per_round");
    assert_keys(&alone, "shape_tests_per_pixel device_bytes_per_view");
}

#[test]
fn check_schema_and_demos() {
    let home = Home::new();
    let scenario = json!({"kind": "scenario", "thing_count": 2, "agent_count": 1});
    assert_holds(&home.json("check yard.toml --set pause=2 --seed 3"), scenario);
    assert_holds(&home.json("check frame.json"), json!({"kind": "frame file", "entity_count": 1, "eye_count": 2}));
    assert_holds(&home.json("check flag.obj"), json!({"kind": "mesh", "triangle_count": 1}));
    assert_keys(&home.json("schema scenario")["properties"], "kinds spawn parameters");
    assert_keys(&home.json("schema frame")["properties"], "entities eyes camera");

    let listing = home.json("demos");
    let names = "plaza fox-and-rabbit forum library leave-the-room cat-and-birds pack skittles murmuration evacuation";
    for name in names.split(' ') {
        let demo = listing["demos"].as_array().unwrap().iter().find(|demo| demo["name"] == name).expect(name);
        assert_keys(demo, "description parameters");
        assert!(home.json(&format!("demos {name}"))["source"].is_string());
    }
    let plaza = listing["demos"].as_array().unwrap().iter().find(|demo| demo["name"] == "plaza").unwrap();
    assert_keys(&plaza["parameters"][0], "name default help");
    assert_eq!(home.json("demos plaza")["name"], "plaza");
    home.write("mine.toml", &home.text("demos plaza"));
    assert_eq!(home.json("check mine.toml --set agents=5")["agent_count"], 5);
}

//! `sweep`, and the files of a study of signs.

use crate::{Desk, assert_fails};

/// A bell rings every `pause` seconds. A negative `size` is a mistake that only loading finds.
const BELL: &str = "seconds = 6
    parameters = { pause = { default = 1 }, size = { default = 1 }, name = { default = 'a' } }
    kinds.bell = { shape = 'sphere', radius = '$size', needs.duty = { intensity = 1, goals = [{ do = 'wait', seconds = '$pause', event = 'ring' }] } }
    spawn = [{ kind = 'bell', position = [0, 0, 0] }]";

#[test]
fn a_sweep_gives_a_row_per_run_and_keeps_the_rest_when_one_fails() {
    let desk = Desk::new();
    desk.write("bell.toml", BELL);
    assert_fails(
        &mut desk.command("sweep bell.toml --vary pause=2.5,4 --vary size=1,-1 --seeds 2 --out out"),
        1,
        "4 runs failed; 4 of 8 runs are done",
    );
    let rows = desk.lines("out/sweep.csv");
    assert_eq!(
        rows[..3],
        [
            "pause,size,seed,ring,ring.last_time,ring.mean_time,error",
            "2.5,1,1,2.0,5.1,3.8499999999999996,",
            "2.5,1,2,2.0,5.1,3.8499999999999996,"
        ]
    );
    assert_eq!(rows.len(), 9);
    assert!(rows[3].starts_with("2.5,-1,1,,,,"));
    assert!(rows[3].contains("kinds.bell.radius"));
    assert_eq!(
        desk.lines("out/summary.csv")[..2],
        ["pause,size,measure,runs,mean,low,high", "2.5,1,ring,2,2.0,2.0,2.0"]
    );
    assert!(desk.lines("out/sweep.svg").contains(&"ring.last_time".into()));
    desk.assert_refuses("sweep bell.toml --vary paws=1 --out other", "did you mean `pause`?");
    desk.assert_refuses("sweep bell.toml --vary pause=1,1.0 --out other", "has the value 1 twice");
    desk.assert_refuses(
        "sweep bell.toml --vary pause=1 --set size=2 --out out",
        "another scenario, duration, faculties or fixed parameters",
    );
}

#[test]
fn a_sweep_that_was_cut_short_does_only_what_is_left_and_text_stays_text() {
    let desk = Desk::new();
    let sweep = "sweep bell.toml --vary name==1+1,<script> --seeds 3 --out";
    desk.write("bell.toml", BELL);
    desk.json(&format!("{sweep} whole"));
    let journal = desk.lines("whole/runs.jsonl");
    desk.write("cut/runs.jsonl", format!("{}\n{}", journal[..3].join("\n"), &journal[3][..20]));
    assert_eq!(desk.json(&format!("{sweep} cut")), serde_json::json!({"runs": 6, "done": 6, "earlier": 2}));
    assert_eq!(desk.read("cut/sweep.csv"), desk.read("whole/sweep.csv"));
    assert_eq!(desk.read("cut/runs.jsonl"), desk.read("whole/runs.jsonl"));
    assert!(desk.lines("cut/sweep.csv")[1].starts_with("'=1+1,"));
    let plot = desk.read("cut/sweep.svg");
    assert!(plot.contains("&lt;script&gt;"));
    assert!(!plot.contains("<script>"));
}

#[test]
fn a_sweep_that_the_first_release_began_is_taken_up() {
    let desk = Desk::new();
    // The journal's checksum covers the files that the scenario names.
    desk.write("bell.toml", BELL.replace("position = [0, 0, 0]", "from = 'starts.csv'"));
    desk.write("starts.csv", "x,y\n1,2\n");
    desk.write("out/runs.jsonl", include_str!("release-1-sweep.jsonl"));
    let counts = desk.json("sweep bell.toml --vary pause=2.5,4 --seeds 2 --out out");
    assert_eq!(counts, serde_json::json!({"runs": 4, "done": 4, "earlier": 2}));
}

#[test]
fn a_sweep_of_a_demo_that_has_changed_since_goes_on_with_the_demo_as_it_was() {
    let desk = Desk::new();
    desk.write("out/runs.jsonl", include_str!("release-1-demo-sweep.jsonl"));
    let sweep = "sweep cat-and-birds --set playouts=16 --seconds 1 --seeds 2 --backend cpu --out";
    assert_eq!(desk.json(&format!("{sweep} out")), serde_json::json!({"runs": 2, "done": 2, "earlier": 1}));
    desk.json(&format!("{sweep} new"));
    assert!(desk.lines("out/runs.jsonl")[0].contains("all") && desk.lines("new/runs.jsonl")[0].contains("beliefs"));
}

#[test]
fn a_sweep_without_a_faculty_is_another_sweep() {
    let desk = Desk::new();
    let sweep = "sweep library --seeds 1 --backend cpu --out";
    desk.json(&format!("{sweep} whole"));
    desk.json(&format!("{sweep} blind --without Eyes --without ears"));
    let has_found = |folder| desk.read(&format!("{folder}/summary.csv")).contains("\nfound,1,1.0");
    assert!(has_found("whole") && !has_found("blind"));
    desk.assert_refuses(&format!("{sweep} whole --without eyes"), "choose another folder");
    desk.assert_refuses(&format!("{sweep} other --without nose"), "eyes, ears, saliency, memory, playouts");
}

#[test]
fn a_replay_gives_noticed_csv_a_map_and_pedpys_file_in_plan_coordinates() {
    let desk = Desk::new();
    desk.write(
        "walk.csv",
        "id,time,x,y\np1,0,500001,6000001\np1,10,500011,6000001\np2,0,500005,6000001.5\np2,2,500003,6000001.5",
    );
    desk.write(
        "s.toml",
        "plan.wkt = 'POLYGON((500000 6000000, 500014 6000000, 500014 6000002, 500000 6000002, 500000 6000000))'
        kinds.person = { shape = 'capsule', radius = 0.2, half_height = 0.65, eyes.offset = [0, 0.75, 0] }
        kinds.sign = { shape = 'box', half_extents = [0.02, 0.15, 0.3], color = '#14dc46', glow = 1, target = true }
        spawn = [{ kind = 'person', replay = 'walk.csv' }, { kind = 'sign', at = [500013.97, 6000001], height = 1.6 }]",
    );
    desk.json("run s.toml --backend cpu --out out --pedpy --every 0.5");
    let rows = desk.lines("out/noticed.csv");
    assert_eq!(
        [&rows[0], &rows[2]],
        ["agent,target,first_visible,first_noticed,distance,dwell,x,y,target_kind,source_id", "2,3,,,,0.0,,,sign,p2"]
    );
    let cells: Vec<f64> = rows[1].split(',').take(8).map(|cell| cell.parse().unwrap()).collect();
    let [_, _, _, time, distance, _, x, y] = cells[..] else { panic!("{cells:?}") };
    assert!((x - 500_001.0 - time).abs() < 1e-3, "{cells:?}");
    assert_eq!(y, 6_000_001.0);
    assert!((distance - (12.97 - time)).abs() < 1e-3, "{cells:?}");
    let pedpy = [
        "# framerate: 2",
        "# id frame x/m y/m z/m",
        "1 0 500001 6000001 0.84999996",
        "2 0 500005 6000001.5 0.84999996",
        "1 1 500001.5 6000001 0.84999996",
    ];
    assert_eq!(desk.lines("out/pedpy.txt")[..5], pedpy);
    assert!(image::open(desk.path("out/target-3.png")).unwrap().width() >= 640);
}

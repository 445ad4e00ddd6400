//! `run`, `demos` and `devices`.

use crate::{Desk, assert_fails, assert_same_keys};
use serde_json::json;

#[test]
fn a_printed_demo_runs_as_the_demo_does() {
    let desk = Desk::new();
    assert_eq!(desk.json("demos")["demos"][0]["parameters"][0]["default"], "1000");
    desk.write("mine.toml", desk.command("demos plaza").output().unwrap().stdout);
    let by_name = desk.json("run plaza --ticks 5 --set agents=12 --backend cpu --threads 1");
    let by_file = desk.json("run mine.toml --seconds 0.5 --set agents=12 --backend cpu --out out");
    assert_eq!(by_name["ticks"], 5);
    assert_eq!(by_name["agents"], 12);
    assert_eq!(by_name["backend"], "cpu");
    assert_eq!(by_name["events"], json!({"eat": 0}));
    assert_same_keys(&by_name, &by_file, &["ticks", "agents", "backend", "events", "state_hash"]);
    assert_eq!(desk.files("out"), ["events.csv", "overview.png", "report.html", "trajectories.csv"]);
    assert_eq!(desk.lines("out/trajectories.csv").len(), 1 + 6 * 12);
    assert!(image::open(desk.path("out/overview.png")).unwrap().width() > 1000);
}

#[test]
fn the_tables_have_their_columns_and_text_stays_text() {
    let desk = Desk::new();
    let goals = "[{ do = 'wait', seconds = 0.1, event = '@bell, \"loud\"' }]";
    desk.write("s.toml", format!(
        "seconds = 0.2\n[kinds.'=1+1']\nshape = 'sphere'\nradius = 1\nneeds.rest = {{ intensity = 1, goals = {goals} }}\n\
         [[spawn]]\nkind = '=1+1'\nposition = [1, 2, -3]"
    ));
    desk.json("run s.toml --out out");
    assert_eq!(
        desk.lines("out/trajectories.csv")[..2],
        ["tick,time,id,kind,x,y,z,heading", "0,0.0,1,'=1+1,1.0,2.0,-3.0,0.0"]
    );
    assert_eq!(
        desk.lines("out/events.csv"),
        ["tick,time,agent,event,target,x,y,z", "2,0.2,1,\"'@bell, \"\"loud\"\"\",,1.0,2.0,-3.0"]
    );
}

#[test]
fn explain_prints_the_arithmetic_of_the_worked_example() {
    let desk = Desk::new();
    let rabbit = desk.json("explain fox-and-rabbit --agent 2 --tick 1");
    assert_eq!(rabbit["needs"][1], "safety: 0.300 × (1 + 1.00 / (1 + ln(1 + 4.90))) = 0.408");
    assert_eq!(rabbit["plan"], json!(["safety, in sequence", "  find fox 1 (done)", "  flee fox 1 (now)"]));
    assert!(rabbit["noticed"][0].as_str().unwrap().starts_with("fox 1"));
    assert!(rabbit["remembers"][0].as_str().unwrap().ends_with("short-term"));
    assert!(rabbit["why"][0].as_str().unwrap().starts_with("safety has priority 0.408"));
    desk.assert_refuses("explain fox-and-rabbit --agent 3 --tick 0", "try 1 (fox), 2 (rabbit)");
}

#[test]
fn explain_tells_what_led_up_to_an_event() {
    let desk = Desk::new();
    let explained = desk.json("explain crossing --set agents=30 --without eyes --event near_miss --backend cpu");
    assert_eq!(explained["event"]["name"], "near_miss");
    assert!(explained["event"]["story"][0].as_str().unwrap().ends_with("does not notice it: it has no eyes"));
    desk.assert_refuses("explain crossing --set agents=0 --event near_miss", "does not happen");
    desk.assert_refuses("explain crossing --set agents=0 --event near_mis", "did you mean `near_miss`?");
}

#[test]
fn bad_input_exits_with_2_and_says_why() {
    let desk = Desk::new();
    desk.write("typo.toml", "secnds = 1");
    desk.write("nan.toml", "seconds = nan");
    for (line, message) in [
        ("run gone.toml", "gone.toml: "),
        ("run plasa", "did you mean `plaza`?"),
        ("run typo.toml", "typo.toml:1:1: `secnds` cannot be read: unknown field `secnds`; did you mean `seconds`?"),
        ("run nan.toml", "nan.toml:1:11: `nan` is not a finite number"),
        ("run plaza --seconds nan", "`--seconds` must be from 0"),
        ("run plaza --set agent=3", "did you mean `agents`?"),
        ("run plaza --set agents", "NAME=VALUE"),
        ("run plaza --threads 0", "`threads` must be from 1"),
        ("run plaza --adapter no-such-card", "`no-such-card`, which no adapter is called"),
        ("demos cats", "is no demo"),
        ("bench sketch --frame f.json", "does not apply to `sketch`"),
        ("bench crowd --cells 32", "`--cells` does not apply to `crowd`"),
        ("bench perception --on-device", "`--on-device` does not apply to `perception`"),
        ("bench vision --agents 1 --on-device --backend cpu", "`--on-device` needs a GPU"),
        ("bench vision --frame gone.json", "gone.json: "),
    ] {
        desk.assert_refuses(line, message);
    }
}

#[test]
fn without_an_adapter_gpu_fails_clearly_and_auto_takes_the_cpu() {
    let desk = Desk::new();
    // wgpu's `noop` backend is not built in, so asking for it alone leaves no adapter on any system.
    let without = |line: &str| {
        let mut command = desk.command(line);
        command.env("WGPU_BACKEND", "noop");
        command
    };
    assert_fails(&mut without("run plaza --backend gpu"), 1, "no GPU adapter was found");
    let auto = without("run plaza --ticks 1").output().unwrap();
    assert!(auto.status.success());
    assert!(auto.stderr.starts_with(b"backend: cpu"));
    assert!(!desk.json("devices")["adapters"].as_array().unwrap().is_empty());
}

/// Mesa's RADV then lists an AMD card that is not there, and that fails to open.
#[cfg(target_os = "linux")]
#[test]
fn auto_passes_over_a_card_that_fails_and_says_so() {
    let desk = Desk::new();
    let with_a_broken_card = |line: &str| {
        let mut command = desk.command(line);
        command.env("RADV_FORCE_FAMILY", "navi21");
        command
    };
    assert_fails(&mut with_a_broken_card("run plaza --adapter navi21"), 1, "did not open");
    let auto = with_a_broken_card("run plaza --ticks 1").output().unwrap();
    let stderr = String::from_utf8_lossy(&auto.stderr);
    assert!(auto.status.success(), "{stderr}");
    assert!(stderr.contains("note: `auto` passes over Null hardware") && stderr.contains("did not open"), "{stderr}");
}

#[test]
fn an_output_that_cannot_be_written_exits_with_1() {
    let desk = Desk::new();
    desk.write("taken", "a file");
    assert_fails(&mut desk.command("run plaza --set agents=1 --ticks 1 --out taken"), 1, "taken could not be written");
}

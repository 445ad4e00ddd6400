//! The report in a real browser, and the viewer in a real window. `scripts/test` installs what these need.

use crate::Desk;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{:?} did not start: {error}", command.get_program()));
    String::from_utf8_lossy(&output.stdout).into()
}

/// By Chromium's own log, it looked up no host and connected no socket.
fn assert_nothing_was_addressed(network_log: &Path) {
    let log: serde_json::Value = serde_json::from_slice(&std::fs::read(network_log).unwrap()).unwrap();
    let events = log["events"].as_array().unwrap();
    assert!(!events.is_empty());
    for name in ["HOST_RESOLVER_MANAGER_JOB", "TCP_CONNECT", "UDP_CONNECT"] {
        let code = &log["constants"]["logEventTypes"][name];
        assert!(code.is_number(), "Chromium no longer logs {name}");
        assert_eq!(events.iter().find(|event| event["type"] == *code), None, "{name}");
    }
}

#[test]
fn the_report_draws_itself_in_chromium_and_text_stays_text() {
    let desk = Desk::new();
    let kind = "</script><img src=x onerror=document.body.remove()>";
    let plaza = String::from_utf8(desk.command("demos plaza").output().unwrap().stdout).unwrap();
    desk.write(
        "s.toml",
        plaza
            .replace("kinds.stall", &format!("kinds.'{kind}'"))
            .replace("kind = \"stall\"", &format!("kind = '{kind}'")),
    );
    let meals = desk.json("run s.toml --set agents=20 --seconds 40 --backend cpu --out out")["events"]["eat"].clone();
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking".split(' '));
    chromium.args(["--disable-component-update", "--disable-sync", "--dump-dom"]);
    // Those flags still leave it calling home. With this rule every host fails before it is looked up.
    chromium.arg("--host-resolver-rules=MAP * ^NOTFOUND");
    chromium.arg(format!("--log-net-log={}", desk.path("network.json").display()));
    // Chromium refuses to start as root with its sandbox on.
    chromium.args((desk.path("s.toml").metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    let page = output(
        chromium.arg(format!("--user-data-dir={}", desk.path("profile").display())).arg(desk.path("out/report.html")),
    );
    assert_nothing_was_addressed(&desk.path("network.json"));
    assert!(page.contains("data-ready=\"true\""), "the script did not run to its end");
    assert!(
        page.contains(&format!(">{meals}</b>eat"))
            && page.contains("class=\"bins\"")
            && page.contains("20 of 20 paths")
    );
    assert!(page.contains("&lt;/script&gt;&lt;img src=x") && !page.contains("<img src=\"x\""));
}

#[cfg(feature = "viewer")]
mod viewer {
    use super::*;
    use crate::{assert_fails, wait_until};
    use std::io::{BufRead, BufReader};
    use std::process::{Child, Stdio};

    struct Running(Child);

    impl Drop for Running {
        fn drop(&mut self) {
            _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }

    /// An X server of its own, with a keyboard and a mouse.
    struct Screen {
        display: String,
        _server: Running,
    }

    impl Screen {
        fn start() -> Self {
            let mut xvfb = Command::new("Xvfb");
            xvfb.args(["-displayfd", "1", "-screen", "0", "1440x860x24", "-nolisten", "tcp"]).stdout(Stdio::piped());
            // Or it would start afresh whenever `xdotool` leaves, and drop a viewer that is just connecting.
            xvfb.arg("-noreset");
            let mut server = Running(xvfb.spawn().expect("Xvfb did not start"));
            let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
            Self { display: format!(":{number}"), _server: server }
        }

        fn xdotool(&self, line: &str) -> String {
            output(Command::new("xdotool").env("DISPLAY", &self.display).args(line.split(' ')))
        }

        fn with_window(&self, actions: &str) -> String {
            self.xdotool(&format!("search --name Mindseye {actions}"))
        }

        fn title(&self) -> String {
            self.with_window("getwindowname")
        }

        fn wait_for_title(&self, text: &str) {
            wait_until(text, || self.title().contains(text));
        }
    }

    /// Where the sidebar has the field of the first parameter, and the box of the first faculty.
    const PARAMETER: [u32; 2] = [100, 441];
    const FACULTY: [u32; 2] = [15, 520];

    /// A cat in the middle, between two dogs.
    const PETS: &str = "seconds = 1
        parameters.size.default = 1
        kinds.cat = { shape = 'sphere', radius = '$size', eyes = {}, needs.rest = { intensity = 1 } }
        kinds.dog = { shape = 'sphere', radius = 1, walker = {} }
        spawn = [{ kind = 'cat', position = [0, 1, 0] }, { kind = 'dog', position = [-3, 1, 0] }, { kind = 'dog', position = [3, 1, 0] }]";

    #[test]
    fn it_pauses_selects_follows_switches_layers_and_takes_changes() {
        let desk = Desk::new();
        desk.write("pets.toml", PETS);
        let screen = Screen::start();
        let mut view = desk.command("view pets.toml --backend cpu");
        let _viewer = Running(view.env("DISPLAY", &screen.display).env_remove("WAYLAND_DISPLAY").spawn().unwrap());
        screen.wait_for_title("cat 1");

        screen.with_window("windowfocus --sync");
        screen.xdotool("key space");
        screen.wait_for_title("paused at");
        let time: f32 = screen.title().split(' ').skip_while(|word| *word != "at").nth(1).unwrap().parse().unwrap();
        screen.xdotool("key period");
        screen.wait_for_title(&format!("paused at {:.2} s", time + 0.1));

        // The picture is 850 points wide, and spans 12.7 m: the left dog is 200 points from its middle.
        let click = |x: u32, y: u32| screen.with_window(&format!("mousemove --window %1 {x} {y} click 1"));
        wait_until("a click that selects", || {
            click(455, 462);
            screen.title().contains("dog 2")
        });
        let keys = [("f", "dog 2 · following"), ("d", "density"), ("t", "density · trails"), ("c", "by motive")];
        for (key, title) in keys {
            screen.xdotool(&format!("key {key}"));
            screen.wait_for_title(title);
        }
        // The camera is on that dog now, so the cat is as far to the right of the middle.
        click(855, 462);
        screen.wait_for_title("cat 1 · following");
        screen.xdotool("key p");
        wait_until("a screenshot", || desk.path("pets-1.png").exists());
        assert_eq!(image::open(desk.path("pets-1.png")).unwrap().width(), 850);
        screen.xdotool("key e");
        screen.wait_for_title("riding");

        click(PARAMETER[0], PARAMETER[1]);
        screen.xdotool("sleep 0.5 key End BackSpace 2 Return");
        screen.wait_for_title("pets, size=2");
        click(FACULTY[0], FACULTY[1]);
        screen.wait_for_title("size=2, without eyes");

        desk.write("pets.toml", PETS.replace("cat", "lynx").replace("dog", "wolf"));
        screen.wait_for_title("lynx 1 · riding · by motive · density · trails · paused at 0.00 s");
    }

    #[test]
    fn without_a_display_it_points_to_run() {
        let mut command = Desk::new().command("view --backend cpu");
        command.current_dir("/").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        assert_fails(&mut command, 1, "no display to open a window on; `mindseye run crossing --out DIR`");
    }
}

//! Files as other programs and other locales write them. Each gives the right numbers, or a message.

use crate::floors::{Project, on_plan};
use crate::{device, run};
use mindseye::output::{Folder, Recording};
use mindseye::{Backend, Simulation};

const PERSON: &str = "seconds = 1\nkinds.person = { shape = 'capsule', radius = 0.2, half_height = 0.65, eyes = {} }\n";

/// `keys` are those of the spawn, and `plan` those of the plan.
fn start(name: &str, text: &str, keys: &str, plan: &str) -> Result<Simulation, String> {
    let plan = if plan.is_empty() { String::new() } else { format!("plan = {{ {plan} }}\n") };
    Project::with(&[(name, text)]).start(&format!("{PERSON}{plan}spawn = [{{ kind = 'person', {keys} }}]"))
}

fn assert_at(simulation: &Simulation, id: u32, expected: [f64; 2]) {
    let place = on_plan(simulation, id).unwrap();
    assert!((0..2).all(|axis| (place[axis] - expected[axis]).abs() < 1e-3), "{place:?} is not {expected:?}");
}

fn assert_refused(result: Result<Simulation, String>, message: &str) {
    let error = result.err().unwrap_or_else(|| panic!("it was not refused with `{message}`"));
    assert!(error.contains(message), "{error}");
}

fn notices(simulation: &Simulation) -> String {
    simulation.scenario().notices().join("\n")
}

#[test]
fn numbers_of_any_locale_are_read_or_called_ambiguous() {
    let starts = |text| start("a.csv", text, "from = 'a.csv'", "");
    for (text, expected) in [
        ("x,y\n\"12,5\",\"8,25\"", [12.5, 8.25]),
        ("x;y\n12,500;8,250", [12.5, 8.25]),
        ("x,y\n12.500,8.250", [12.5, 8.25]),
        ("x\ty\n1,250\t8,25", [1.25, 8.25]),
        ("x\ty\n1,250\t8.25", [1250.0, 8.25]),
        ("x,y\n\"1,250.5\",\"2,000\"", [1250.5, 2000.0]),
        ("x;y\n1.250;−1.000,5", [1250.0, -1000.5]),
        ("x;y\n1\u{a0}250,5;1'000", [1250.5, 1000.0]),
    ] {
        let simulation = starts(text).unwrap();
        assert_at(&simulation, 1, expected);
        assert_eq!(notices(&simulation), "");
    }
    for text in ["x\ty\n12,500\t8,250", "x,y\n\"12,500\",8", "x;y\n12.500;8"] {
        assert_refused(starts(text), "is ambiguous: it could be 12.5 or 12500");
    }
    assert!(notices(&starts("x\ty\n12.500\t8").unwrap()).contains("a.csv:2:1: `12.500` is ambiguous"));
}

#[test]
fn no_column_is_dropped_in_silence_and_no_summary_becomes_a_person() {
    let starts = |text: &str| start("a.csv", text, "from = 'a.csv'", "");
    for name in ["Heading Degrees", "heading (degrees)", "HEADING-DEGREES"] {
        let simulation = starts(&format!("X,Y,{name},Age\n0,0,90,31")).unwrap();
        assert!((simulation.agent(1).unwrap().heading() - 90_f32.to_radians()).abs() < 1e-5);
        assert!(notices(&simulation).ends_with("a.csv: these columns are not used: `Age`"));
    }
    for name in ["heading", "Heading [rad]", "haeding_degrees"] {
        assert_refused(starts(&format!("x,y,{name}\n0,0,90")), &format!("`{name}`; rename it `heading_degrees`"));
    }
    for label in ["Average", "MEAN:", "Grand Total", "Mittelwert"] {
        assert_refused(starts(&format!("name,x,y\nMax,0,0\n{label},1,1")), "a.csv:3:1: is a row of totals or averages");
    }
}

#[test]
fn a_run_replays_what_it_wrote() {
    let plan = "plan = { wkt = 'POLYGON((7e8 0, 700020000 0, 700020000 9000, 7e8 9000, 7e8 0))', unit = 'mm' }";
    let cart = "kinds.cart = { shape = 'sphere', radius = 0.2, walker = {} }";
    let toml = format!(
        "{PERSON}{plan}\n{cart}\nspawn = [{{ kind = 'person', path = {{ points = [[700002000, 2000], [700008000, 7000]], speed = 1 }} }},
            {{ kind = 'cart', at = [700015000, 4000] }}]"
    );
    let project = Project::with(&[]);
    let mut original = project.start(&toml).unwrap();
    let folder = Folder::create(project.0.path(), &[""; 0]).unwrap();
    let mut recording = Recording::start(folder, &original, 0.0).unwrap().with_pedpy(&original).unwrap();
    let first = on_plan(&original, 1).unwrap();
    for _ in 0..10 {
        original.tick().unwrap();
        recording.add(&original).unwrap();
    }
    recording.finish(&original).unwrap();

    let with = |keys: &str| project.start(&format!("{PERSON}{plan}\nspawn = [{{ kind = 'person', {keys} }}]")).unwrap();
    for (file, people) in [("trajectories.csv", 1), ("pedpy.txt", 2)] {
        let mut replay = with(&format!("replay = '{file}'"));
        run(&mut replay, 1.0);
        assert_eq!(replay.agents().count(), people);
        assert_at(&replay, 1, on_plan(&original, 1).unwrap());
        assert!((replay.agent(1).unwrap().heading() - original.agent(1).unwrap().heading()).abs() < 1e-2);
    }
    let started = with("from = 'trajectories.csv'");
    assert_eq!(started.agents().count(), 1);
    assert_at(&started, 1, first);
    assert!(notices(&started).ends_with("only its rows of the kind `person` are used"));
}

#[test]
fn an_experiments_file_has_its_own_unit_and_frame_rate_and_its_heads_may_lean() {
    let room = "wkt = 'POLYGON((0 0, 5 0, 5 5, 0 5, 0 0))'";
    let replay = |text: &str| start("a.txt", text, "replay = 'a.txt'", room);
    let header = "#description: a run\r\n# framerate: 25.00 fps\r\n#X,Y,Z: the agents coordinates (in cm)\r\n\r\n";
    let mut simulation = replay(&format!("{header}7\t0\t503\t100\t175\r\n7  50  303 100 175\r\n")).unwrap();
    run(&mut simulation, 1.0);
    assert_at(&simulation, 1, [4.03, 1.0]);
    assert!(notices(&simulation).contains("such as 7, start a little outside"));
    assert_refused(replay(&format!("{header}7 0 600 100")), "starts 7 at (6, 1), which is inside a wall");
    assert_refused(replay(&format!("{header}7 0 1 1\n7 1 2")), "a.txt:6:6: needs a coordinate");
    assert_refused(replay("# framerate: 16\n7 0 1 1"), "names no unit");
    assert_refused(replay("# x/m\n7 0 1 1"), "`frame_rate`");
}

#[test]
fn jupedsims_file_is_in_metres_whatever_the_plans_unit() {
    let project = Project::with(&[]);
    let tables = "CREATE TABLE metadata (key, value); INSERT INTO metadata VALUES ('fps', '1');
        CREATE TABLE trajectory_data (frame, id, pos_x, pos_y); INSERT INTO trajectory_data VALUES (0, 1, 18.0, 2.0)";
    rusqlite::Connection::open(project.0.path().join("a.sqlite")).unwrap().execute_batch(tables).unwrap();
    let plan = "plan = { wkt = 'POLYGON((0 0, 20000 0, 20000 4000, 0 4000, 0 0))', unit = 'mm' }";
    let toml = format!("{PERSON}{plan}\nspawn = [{{ kind = 'person', replay = 'a.sqlite' }}]");
    assert_at(&project.start(&toml).unwrap(), 1, [18.0, 2.0]);
}

#[test]
fn wkt_keeps_every_room_in_each_dialect() {
    let near = "((0 0, 9 0, 9 9, 0 0))";
    let far = "((20 0, 29 0, 29 9, 20 0))";
    let plan = |text: &str| start("a.wkt", text, "at = [28, 1]", "file = 'a.wkt'");
    for text in [
        format!("POLYGON {near}\nPOLYGON EMPTY\nPOLYGON {far}"),
        format!("SRID=25832;POLYGON{near};\r\nSRID=25832;POLYGON{far};"),
        format!("MULTIPOLYGON (EMPTY, {near}, {far})"),
        format!("GEOMETRYCOLLECTION (POINT EMPTY, POLYGON Z EMPTY, GEOMETRYCOLLECTION (polygon {far}))"),
        "POLYGON((20 0 3,29 0 3,29 9 3,20 0 3))".into(),
        "MULTIPOLYGONM(((20 0 3,29 0 3,29 9 3,20 0 3)))".into(),
        "POLYGON ZM ((2e1 0 3 1, +29 0 3 1, 29 9 3 1, 20 0 3 1))".into(),
    ] {
        assert_at(&plan(&text).unwrap(), 1, [28.0, 1.0]);
    }
    assert_refused(plan(&format!("POLYGON {far}\nPOLYGON ((1 1, 2))")), "a.wkt:2:17: is not WKT: expected a number");
    assert_refused(plan("CURVEPOLYGON(CIRCULARSTRING(0 0, 4 0, 0 0))"), "but found `CURVEPOLYGON`");
    assert_refused(plan(&format!("SRID=3857;POLYGON {far}")), "EPSG:3857, a Mercator projection");
}

#[test]
fn a_reference_system_that_would_change_the_size_is_refused_by_name() {
    let plan = |name: &str, ring: &str, unit: &str| {
        let crs = format!(r#"{{"type": "name", "properties": {{"name": "{name}"}}}}"#);
        let text = format!(r#"{{"type": "Polygon", "crs": {crs}, "coordinates": [{ring}]}}"#);
        start("a.geojson", &text, "at = [50, 10]", &format!("file = 'a.geojson'{unit}"))
    };
    let ring = "[[0, 0], [100, 0], [100, 100], [0, 0]]";
    for name in ["urn:ogc:def:crs:EPSG::3857", "EPSG:900913", "EPSG:3395"] {
        assert_refused(plan(name, ring, ""), &format!("{name}, a Mercator projection"));
    }
    // Long Island's state plane is in feet.
    assert_refused(plan("EPSG:2263", ring, ""), "EPSG:2263, whose unit is 0.3048 m; say `unit = \"ft\"`");
    assert_at(&plan("EPSG:2263", ring, ", unit = 'ft'").unwrap(), 1, [15.24, 3.048]);
    assert_at(&plan("EPSG:32632", ring, "").unwrap(), 1, [50.0, 10.0]);
    assert_refused(plan("our site's grid", ring, ""), "give the plan's `unit`");
    assert_refused(plan("EPSG:32632", "[[0], [0, 9], [9, 9], [0]]", ""), "a.geojson: is not GeoJSON: the position [0]");
}

#[test]
fn a_checkpoint_of_a_run_that_misread_its_table_still_opens() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/version-1/doubtful/run.checkpoint");
    let mut simulation = Simulation::resume(path, &device(Backend::Cpu, 1)).unwrap();
    run(&mut simulation, 0.2);
    assert_eq!(simulation.agents().count(), 2);
    assert_at(&simulation, 2, [1.5, 2.0]);
}

//! Plans, starts and recordings from users' files.

use crate::walking::{building, empty};
use crate::{count, device, run};
use glam::{DVec2, Vec3};
use mindseye::{Backend, Scenario, Simulation};

pub struct Project(pub tempfile::TempDir);

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder)
    }

    pub fn start(&self, toml: &str) -> Result<Simulation, String> {
        let scenario = Scenario::parse(toml, self.0.path().join("s.toml"), &[]).map_err(|error| error.to_string())?;
        Simulation::new(scenario, &device(Backend::Cpu, 1), 1).map_err(|error| error.to_string())
    }
}

pub fn on_plan(simulation: &Simulation, id: u32) -> Option<[f64; 2]> {
    let [x, _, z] = simulation.agent(id)?.position();
    let [east, north] = simulation.scenario().plan_origin();
    Some([east + f64::from(x), north - f64::from(z)])
}

/// An L: 10 m along the bottom and 8 m up the right, 2 m wide, with a pillar in its corner.
const ELL: &str = "POLYGON((0 0, 10 0, 10 8, 8 8, 8 2, 0 2, 0 0), (9.3 0.4, 9.6 0.4, 9.6 0.7, 9.3 0.7, 9.3 0.4))";

#[test]
fn every_form_of_one_plan_gives_the_same_walk() {
    let rooms = r#"{"type": "FeatureCollection", "features": [
        {"type": "Feature", "properties": {}, "geometry": {"type": "Polygon", "coordinates": [[[0, 0], [0, 2], [10, 2], [10, 0], [0, 0]]]}},
        {"type": "Feature", "properties": null, "geometry": {"type": "Polygon", "coordinates": [[[8, 2], [10, 2], [10, 8], [8, 8], [8, 2]]]}}]}"#;
    let far = "SRID=32632;POLYGON Z((691000 5334000 1, 691010 5334000 1, 691010 5334008 1, 691008 5334008 1, 691008 5334002 1, 691000 5334002 1, 691000 5334000 1))";
    let millimetres =
        "POLYGON((0 0, 10000 0, 10000 2000, 0 2000, 0 0))\r\npolygon((8000 0, 10000 0, 10000 8000, 8000 8000, 8000 0))";
    let project = Project::with(&[("a.wkt", ELL), ("a.geojson", rooms), ("far.wkt", far), ("mm.txt", millimetres)]);
    let picture = image::GrayImage::from_fn(120, 100, |x, y| {
        let is_floor = (10..110).contains(&x) && (10..90).contains(&y) && (x >= 90 || y >= 70);
        image::Luma([if is_floor { 255 } else { 0 }])
    });
    picture.save(project.0.path().join("a.png")).unwrap();
    for (plan, [east, north], unit) in [
        ("file = 'a.wkt'", [0.0, 0.0], 1.0),
        ("file = 'a.geojson'", [0.0, 0.0], 1.0),
        ("file = 'far.wkt'", [691_000.0, 5_334_000.0], 1.0),
        ("file = 'mm.txt', unit = 'mm'", [0.0, 0.0], 1000.0),
        ("file = 'a.png', metres_per_pixel = 0.1, origin = [-1, -1]", [0.0, 0.0], 1.0),
    ] {
        let at = |x: f64, y: f64| format!("at = [{}, {}]", east + x * unit, north + y * unit);
        let spawns = format!("{{ kind = 'east', {} }}, {{ kind = 'sunrise', {} }}", at(1.28, 1.72), at(8.28, 7.5));
        let mut simulation = project.start(&building(plan, &spawns)).unwrap();
        run(&mut simulation, 8.0);
        // Of 10.64 m, 6.72 are the tangent to the inner corner, 0.31 the arc round it, and the rest leads to the exit.
        let [x, y] = on_plan(&simulation, 1).unwrap();
        assert!((x - east - 8.25).hypot(y - north - 5.61) < 0.2, "{plan}: at {x}, {y}");
    }
}

#[test]
fn a_plan_is_not_mirrored_and_its_walls_block_sight() {
    let spawns = "{ kind = 'watcher', at = [1, 1], heading_degrees = -90 }, { kind = 'lamp', at = [6, 1.8] }, { kind = 'lamp', at = [9, 6] }";
    let kinds = "\n[kinds.watcher]\nshape = 'sphere'\nradius = 0.2\neyes = {}\n[kinds.lamp]\nshape = 'sphere'\nradius = 0.2\ncolor = [255, 0, 0]\ntarget = true";
    let mut simulation = Project::with(&[]).start(&(building(&format!("wkt = '{ELL}'"), spawns) + kinds)).unwrap();
    run(&mut simulation, 3.0);
    // Facing east, what lies to the north is on the left.
    let (_, sightings) = simulation.sightings().next().unwrap();
    assert!(sightings.len() == 1 && sightings[0].id == 2 && sightings[0].bounds[2] < 32, "{sightings:?}");
    let exposures: Vec<_> = simulation.exposures().collect();
    let [open, hidden] = exposures[..] else { panic!("{exposures:?}") };
    assert_eq!((open.target, open.first_visible, open.dwell), (2, Some(0.0), 3.0));
    assert_eq!((hidden.target, hidden.first_visible, hidden.dwell), (3, None, 0.0));
    assert!(open.first_noticed.is_some() && hidden.first_noticed.is_none());
}

#[test]
fn starts_come_from_a_table_as_a_spreadsheet_saves_it() {
    let project = Project::with(&[(
        "starts.csv",
        "\u{feff}Ground floor\r\n\r\nName;X;Y;heading_degrees\r\nA;1,5;1;90\r\n;;;\r\nB;9;7,25;0\r\n",
    )]);
    let simulation =
        project.start(&building(&format!("wkt = '{ELL}'"), "{ kind = 'east', from = 'starts.csv' }")).unwrap();
    assert_eq!([1, 2].map(|id| on_plan(&simulation, id)), [Some([1.5, 1.0]), Some([9.0, 7.25])]);
    assert!((simulation.agent(1).unwrap().heading().to_degrees() - 90.0).abs() < 1e-3);
}

const GHOSTS: &str = "ticks_per_second = 4\nkinds.ghost = { shape = 'sphere', radius = 0.2 }\n";

#[test]
fn a_recording_is_replayed_between_its_samples_from_csv_and_from_sqlite() {
    let rows = [(0, 7, 1.0, 1.0), (2, 7, 3.0, 1.0), (4, 7, 3.0, 1.5), (2, 9, 9.0, 5.0), (3, 9, 9.0, 6.0)];
    let csv: String = rows.iter().map(|(frame, id, x, y)| format!("\n{id},{frame},{x},{y}")).collect();
    let project = Project::with(&[("t.csv", &format!("id,frame,x,y{csv}"))]);
    let file = rusqlite::Connection::open(project.0.path().join("t.sqlite")).unwrap();
    let values: Vec<String> = rows.iter().map(|row| format!("{row:?}")).collect();
    file.execute_batch(&format!(
        "CREATE TABLE trajectory_data(frame, id, pos_x, pos_y); INSERT INTO trajectory_data VALUES {};
        CREATE TABLE metadata(key, value); INSERT INTO metadata VALUES ('fps', '2.0');
        CREATE TABLE geometry(hash, wkt); INSERT INTO geometry VALUES (1, '{ELL}');",
        values.join(", ")
    ))
    .unwrap();
    for source in ["replay = 't.csv', frame_rate = 2", "replay = 't.sqlite'"] {
        let mut simulation = project
            .start(&format!("{GHOSTS}plan.file = 't.sqlite'\nspawn = [{{ kind = 'ghost', {source} }}]"))
            .unwrap();
        assert_eq!(simulation.scenario().seconds(), 2.0);
        let mut after = |seconds| {
            run(&mut simulation, seconds);
            let places = [1, 2].map(|id| on_plan(&simulation, id));
            let heading = simulation.agent(1).map(|agent| agent.heading().to_degrees().round());
            (places, heading)
        };
        assert_eq!(after(0.0), ([Some([1.0, 1.0]), None], Some(-90.0)));
        assert_eq!(after(1.25), ([Some([3.0, 1.125]), Some([9.0, 5.5])], Some(0.0)));
        assert_eq!(after(0.75).0, [Some([3.0, 1.5]), None]);
        assert_eq!(after(0.25).0, [None; 2]);
    }
}

#[test]
fn mistakes_in_plans_say_what_and_where() {
    let project = Project::with(&[
        ("bow.wkt", "POLYGON((0 0, 10 10, 10 0, 0 10, 0 0))"),
        ("starts.csv", "x,y\n1,1\n\n9.5,0.5"),
        ("twice.csv", "id,time,x,y\na,0,1,1\na,0,2,1"),
        ("summed.csv", "name,x,y\na,1,1\nTotal,1,1"),
        ("line.json", r#"{"type": "LineString", "coordinates": [[3, 4], [5, 6]]}"#),
    ]);
    let ell = &format!("wkt = '{ELL}'")[..];
    let walker = "{ kind = 'east', at = [1, 1] }";
    let on_a_map = "wkt = 'POLYGON((691000 5334000, 691010 5334000, 691010 5334008, 691000 5334000))'";
    let slit = "wkt = 'POLYGON((0 0, 4 0, 4 0.9, 5 0.9, 5 0, 9 0, 9 2, 5 2, 5 1.2, 4 1.2, 4 2, 0 2, 0 0))'";
    let beyond = &format!("{walker},\n{{ kind = 'sunrise', at = [8, 1] }}")[..];
    for (plan, spawns, cause) in [
        ("file = 'bow.wkt'", "", "bow.wkt: has a polygon that crosses itself at (5.000, 5.000)"),
        (
            "wkt = 'POLYGON((0 0, 40000 0, 40000 20000, 0 0))'",
            "",
            "s.toml:3:18: `plan.wkt` spans 40000 × 20000, so it looks to be in millimetres",
        ),
        ("wkt = 'POLYGON((11.5 48.1, 11.501 48.1, 11.501 48.101, 11.5 48.1))'", "", "looks to be in degrees"),
        (
            "wkt = 'POLYGON((0 0, 4 0, 4 4, 0 0), (7 7, 8 7, 8 8, 7 7))'",
            "",
            "a hole at (7, 7) that lies outside its polygon",
        ),
        ("wkt = 'POLYGON((0 0, 4 0'", "", "is not WKT"),
        ("file = 'line.json'", "", "has a point or a line at (3, 4)"),
        ("file = 'a.png'", "", "`plan.metres_per_pixel` is missing"),
        ("wkt = 'POLYGON((0 0, 4 0, 4 0.001, 0 0))'", "", "has no walkable area that is wider than 0.002 m"),
        (on_a_map, "{ kind = 'sunrise', position = [691008, 0, -5334001] }", "own coordinates as `at`"),
        (on_a_map, "{ kind = 'east', area = [[691000, 5334000], [691010, 5334008]] }", "own coordinates as `region`"),
        (ell, "{ kind = 'east', at = [4, 5] }", "s.toml:4:35: `spawn[0].at` is (4, 5), which is inside a wall"),
        (
            ell,
            "{ kind = 'east', from = 'starts.csv' }",
            "starts.csv:4:1: the start is (9.5, 0.5), which is inside a wall",
        ),
        (ell, "{ kind = 'east', from = 'summed.csv' }", "summed.csv:3:1: is a row of totals"),
        (ell, "{ kind = 'place', replay = 'twice.csv' }", "twice.csv: has two rows for a at 0 s"),
        (ell, "{ kind = 'east', replay = 'twice.csv' }", "needs a kind without `walker`"),
        (ell, "{ kind = 'sunrise', at = [4, 5] }", "the `sunrise` 1 at (4, 5) is unreachable: it lies 3.0 m outside"),
        (slit, beyond, "s.toml:5:1: the `sunrise` 2 at (8, 1) is unreachable: walls, or gaps narrower than a body"),
        (slit, &format!("{beyond}, {{ kind = 'east', at = [6, 1] }}"), "the `east` 1 at (1, 1) is walled in"),
    ] {
        let error = project.start(&building(plan, spawns)).err().unwrap_or_default();
        assert!(error.contains(cause), "{error}, and not {cause}");
    }
}

/// The WKT of polygons that are turned about the origin, and then rounded to millimetres.
pub fn turned(polygons: &[&[[f64; 2]]], degrees: f64) -> String {
    let corner = |corner: &[f64; 2]| {
        let DVec2 { x, y } = turn(*corner, degrees);
        format!("{x:.3} {y:.3}")
    };
    let polygon = |ring: &&[[f64; 2]]| {
        let corners: Vec<String> = ring.iter().chain(&ring[..1]).map(corner).collect();
        format!("POLYGON(({}))", corners.join(", "))
    };
    polygons.iter().map(polygon).collect()
}

pub fn turn(point: [f64; 2], degrees: f64) -> DVec2 {
    DVec2::from_angle(degrees.to_radians()).rotate(point.into())
}

/// The seconds that one walker takes between two points of a plan, when all is turned.
fn crossing_time(polygons: &[&[[f64; 2]]], [from, to]: [[f64; 2]; 2], degrees: f64) -> f64 {
    let spawns = format!(
        "{{ kind = 'east', at = {:?}, heading_degrees = {} }}, {{ kind = 'sunrise', at = {:?} }}",
        turn(from, degrees).to_array(),
        degrees - 90.0,
        turn(to, degrees).to_array()
    );
    empty(&building(&format!("wkt = '{}'", turned(polygons, degrees)), &spawns), 1, |_, _, _| {})
}

#[test]
fn rooms_that_touch_are_crossed_at_any_angle() {
    let rooms: [&[[f64; 2]]; 3] = [
        &[[-30.0, 0.0], [5.0, 0.0], [5.0, 4.0], [-30.0, 4.0]],
        &[[5.0, 1.3], [10.0, 1.3], [10.0, 2.9], [5.0, 2.9]],
        &[[10.0, 0.0], [15.0, 0.0], [15.0, 4.0], [10.0, 4.0]],
    ];
    for degrees in (0..360).step_by(10) {
        // It arrives a metre short.
        let seconds = crossing_time(&rooms, [[3.0, 2.0], [14.0, 2.0]], degrees.into());
        assert!((seconds - 10.0 / 1.33).abs() < 0.3, "{seconds} s at {degrees}°");
    }
}

#[test]
fn a_wall_without_width_is_walked_round() {
    let hall: &[[f64; 2]] =
        &[[0.0, 0.0], [6.0, 0.0], [6.0, 6.0], [6.0, 2.5], [6.0, 0.0], [12.0, 0.0], [12.0, 8.0], [0.0, 8.0]];
    let annex: &[[f64; 2]] = &[[12.0, 0.0], [14.0, 0.0], [14.0, 3.0], [12.0, 3.0]];
    // Over the wall's end, and a metre short.
    let shortest = (4.0_f64.hypot(5.0) + 5.0_f64.hypot(5.0) - 1.0) / 1.33;
    for rooms in [&[hall][..], &[hall, annex]] {
        for degrees in [0.0, 17.0, 130.0] {
            let seconds = crossing_time(rooms, [[2.0, 1.0], [11.0, 1.0]], degrees);
            assert!((shortest..shortest + 1.2).contains(&seconds), "{seconds} s at {degrees}°");
        }
    }
}

#[test]
fn the_limit_on_corners_does_not_count_closing_points() {
    let load = |corners: usize| {
        let ring: Vec<[f64; 2]> =
            (0..corners).map(|n| turn([500.0, 0.0], 360.0 * n as f64 / corners as f64).into()).collect();
        Scenario::parse(&format!("seconds = 1\nplan.wkt = '{}'", turned(&[&ring], 0.0)), "s.toml", &[])
    };
    assert_eq!(load(10_000).unwrap().things(), 10_001);
    assert!(load(10_001).unwrap_err().to_string().contains("has 10001 corners; the limit is 10000"));
}

#[test]
fn of_fifty_known_exits_the_nearest_is_taken() {
    let exits: String = (0..50).map(|n| format!("\n{},9.5", 2 + 4 * n)).collect();
    let project = Project::with(&[("exits.csv", &format!("x,y{exits}"))]);
    let spawns = "{ kind = 'east', at = [2, 5] }, { kind = 'sunrise', from = 'exits.csv' }";
    let mut simulation = project.start(&building("wkt = 'POLYGON((0 0, 200 0, 200 10, 0 10, 0 0))'", spawns)).unwrap();
    run(&mut simulation, 1.0);
    assert_eq!(simulation.agent(1).unwrap().target(), Some(2));
    run(&mut simulation, 2.0);
    assert_eq!(count(&simulation, "exit"), 1);
}

#[test]
fn what_would_move_far_from_the_origin_is_refused() {
    let kinds = "seconds = 1
        kinds.post = { shape = 'sphere', radius = 0.2 }
        kinds.person = { is = 'post', walker = {} }
        kinds.ball = { is = 'post', rigid = {} }";
    let project = Project::with(&[("far.csv", "id,time,x,y\na,0,50000,1")]);
    let start = |rest: &str| project.start(&format!("{kinds}\n{rest}"));
    assert!(start("spawn = [{ kind = 'post', position = [5e6, 0, 0] }, { kind = 'ball', at = [31e3, 0] }]").is_ok());
    for (rest, place) in [
        ("spawn = [{ kind = 'person', position = [5e6, 1, 0] }]", "`spawn[0].position` is (5000000, 0)"),
        ("spawn = [{ kind = 'person', at = [0, -33e3] }]", "`spawn[0].at` is (0, -33000)"),
        ("spawn = [{ kind = 'person', from = 'far.csv' }]", "far.csv:2:3: the start is (50000, 1)"),
        ("spawn = [{ kind = 'post', replay = 'far.csv' }]", "starts a at (50000, 1)"),
        ("spawn = [{ kind = 'ball', area = [[0, 0], [1e5, 1]] }]", "`spawn[0].area` reaches out to 100000"),
        ("spawn = [{ kind = 'ball', position = [0, 1e5, 0] }]", "`spawn[0].position` is at a height of 100000"),
        ("kinds.bird = { is = 'post', flyer.home = [0, 9, 1e5] }", "`kinds.bird.flyer.home` is [0.0, 9.0, 100000.0]"),
    ] {
        let error = start(rest).err().unwrap_or_default();
        assert!(error.contains(&format!("{place}, which is more than 32 km from the world's origin")), "{error}");
    }
}

/// The first release saved it at 0.25 s, when a thirteenth wall closed a doorway of three turned rooms. Two people have eyes
/// for the walls, agent 5 knows them all, and the loudspeaker 6 will tell it of the nearest of six bins, placed at random.
#[test]
fn a_checkpoint_whose_plan_gave_other_walls_goes_on_with_the_new_ones() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/version-1/turned-rooms.checkpoint");
    let device = device(Backend::Cpu, 1);
    let mut simulation = Simulation::resume(path, &device).unwrap();
    assert!(simulation.notices().iter().any(|notice| notice.contains("other walls")));
    let known = |simulation: &Simulation, kind: &str| -> Vec<(u32, [f32; 3])> {
        let memories = simulation.agent(5).unwrap().memories();
        memories.filter(|thing| thing.kind == kind).map(|thing| (thing.id, thing.position)).collect()
    };
    let places = simulation.world().positions().to_vec();
    let with_place = |id: u32| (id, places[id as usize - 1]);
    assert_eq!(places.len(), 25);
    assert_eq!(known(&simulation, "plan_wall"), (14..=25).map(with_place).collect::<Vec<_>>());
    assert_eq!(known(&simulation, "bin"), []);

    let folder = tempfile::tempdir().unwrap();
    simulation.save(folder.path().join("again")).unwrap();
    let again = Simulation::resume(folder.path().join("again"), &device).unwrap();
    assert!(again.notices().is_empty() && again.state_hash() == simulation.state_hash());

    // The far exit is 23 s away.
    run(&mut simulation, 12.0);
    assert_eq!(count(&simulation, "out"), 2);
    let distance = |id: &u32| Vec3::from(with_place(*id).1).distance(places[5].into());
    let nearest = (7..=12).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
    assert_eq!(known(&simulation, "bin"), [with_place(nearest)]);
}

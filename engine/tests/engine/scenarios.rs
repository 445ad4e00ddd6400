//! Reading scenario files.

use crate::{device, edited, start};
use mindseye::perception::Shape;
use mindseye::{Backend, Scenario, Simulation};

const FIELD: &str = r##"seconds = 5
[parameters]
foxes = { default = 2, least = 0, most = 50 }
coat = { default = "#aa0000", choices = ["#aa0000", "#ffffff"] }

[kinds.fox]
is = "mammal"
attributes = { size = 2 }
radius = "$0.1 * (foxes + 1)"
color = "$coat"
eyes.camera.far = 12

[kinds.mammal]
attributes = { legs = 4, size = 1 }
shape = "capsule"
radius = 0.2
half_height = 0.5
colors = [[1, 2, 3]]
walker = { speed = 2 }
eyes = { camera = { width = 32 } }

[kinds.mammal.needs.safety]
intensity = [0.2, 0.3]
relevance = [{ of = "mammal and size > 1", score = 1 }]
goals = [{ do = "find", what = "fox" }, { do = "flee", distance = 9 }]

[[spawn]]
kind = "fox"
count = "$foxes"
area = [[-3, -3], [3, 3]]
"##;

#[test]
fn kinds_inherit_and_formulas_follow_the_parameters() {
    let simulation = start(FIELD, &[("foxes", "4.0"), ("coat", "#FFFFFF")], &device(Backend::Cpu, 1), 1);
    assert_eq!(simulation.agents().count(), 4);
    let fox = simulation.world().entity(0);
    let camera = simulation.agents().next().unwrap().eye().unwrap().camera;
    assert_eq!((fox.shape, fox.surface.color), (Shape::Capsule { radius: 0.5, half_height: 0.5 }, [255; 3]));
    assert_eq!((fox.position[1], camera.width, camera.far), (1.0, 32, 12.0));
}

#[test]
fn a_fault_names_its_line_and_column_and_suggests_a_cure() {
    for (from, to, message) in [
        (
            "half_height",
            "half_hieght",
            "17:1: `kinds.fox.half_hieght` cannot be read: unknown field `half_hieght`; did you mean `half_height`?",
        ),
        ("speed = 2", "speed = nan", "19:20: `nan` is not a finite number"),
        ("speed = 2", "speed = 1e99", "19:20: `1e99` is not a finite number"),
        (
            "speed = 2",
            "speed = \"2\"",
            "19:12: `kinds.fox.walker.speed` cannot be read: invalid type: string \"2\", expected a number",
        ),
        ("speed = 2", "speed = -2", "19:12: `kinds.fox.walker.speed` must be from 0 to 100, but is -2"),
        ("speed = 2", "speed = ", "19:"),
        ("\"$coat\"", "[1.0, 0.0, 0.0]", "10:1: `kinds.fox.color` cannot be read: [1.0, 0.0, 0.0] is no colour"),
        ("far = 12", "far = 0.01", "11:13: `kinds.fox.eyes.camera.far` must be above `near`"),
        (
            "(foxes + 1)",
            "(fox + 1)",
            "9:1: in the formula `$0.1 * (fox + 1)`: `fox` is no parameter; did you mean `foxes`?",
        ),
        (
            "is = \"mammal\"",
            "is = \"mamal\"",
            "7:1: `kinds.fox.is` names the unknown kind `mamal`; did you mean `mammal`?",
        ),
        ("[kinds.mammal]\n", "[kinds.mammal]\nis = \"fox\"\n", "goes in a circle: fox is mammal is fox"),
        (
            "size > 1",
            "sise > 1",
            "24:16: `kinds.fox.needs.safety.relevance[0].of` has `mammal and sise > 1`, where `sise` is no kind, attribute, trait, need or concept; did you mean `size`?",
        ),
        ("\"flee\"", "\"fly\"", "25:43: `kinds.fox.needs.safety.goals[1].do` is `fly`"),
        (
            "distance = 9",
            "distance = 9, seconds = 1",
            "`kinds.fox.needs.safety.goals[1].seconds` does not apply to `flee`",
        ),
        ("{ do = \"find\", what = \"fox\" }, ", "", "needs a `find` before it"),
        (
            "what = \"fox\"",
            "what = \"foxx\"",
            "25:25: `kinds.fox.needs.safety.goals[0].what` has `foxx`, where `foxx` is no kind, attribute, trait, need or concept; did you mean `fox`?",
        ),
        ("size > 1", "size", "where the operator in `mammal and size` does not apply to a flag and a number"),
        (
            "distance = 9 }]",
            "distance = 9 }, { do = 'plan', name = 'hid' }]\n[kinds.mammal.plans.hide]\ngoals = [{ do = 'wander' }]",
            "25:87: `kinds.fox.needs.safety.goals[2].name` names the unknown plan `hid`; did you mean `hide`?",
        ),
        (
            "[[spawn]]",
            "[kinds.fox.plans.loop]\ngoals = [{ do = 'plan', name = 'loop' }]\n[[spawn]]",
            "makes the plan `loop` contain itself",
        ),
        (
            "[[spawn]]",
            "[kinds.fox.desires.rest]\npriority = 1\nuntil = 'safety < 0.1'\n[[spawn]]",
            "29:1: `kinds.fox.desires.rest.until` has `safety < 0.1`, which no plan `achieves`",
        ),
        (
            "[[spawn]]",
            "[kinds.fox.concepts.fear]\nneeds = { safty = 1 }\n[[spawn]]",
            "28:11: `kinds.fox.concepts.fear.needs.safty` is unknown; did you mean `safety`?",
        ),
        ("kind = \"fox\"", "kind = \"foks\"", "28:1: `spawn[0].kind` names the unknown kind `foks`"),
        ("\"$foxes\"", "2.5", "29:1: `spawn[0].count` cannot be read"),
        ("\"$foxes\"", "900", "`spawn[0].area` has no room for 900 of `fox`"),
        ("\"$foxes\"", "9e9", "`spawn[0].count` must be from 0 to 4000000"),
        ("default = 2", "default = 99", "3:11: `parameters.foxes.default` must be at most 50"),
        ("seconds = 5", "", "`seconds` is missing"),
        ("[[spawn]]", "[kinds.Fox]\n[[spawn]]", "27:8: `Fox` is given twice: letter case does not tell names apart"),
        (
            "[[-3, -3], [3, 3]]",
            "[[-3, -3], [3, 3, 3]]",
            "`spawn[0].area[1]` cannot be read: it has 3 values, but takes 2",
        ),
        ("{ speed = 2 }", "[2]", "`kinds.fox.walker` cannot be read: invalid type: sequence, expected a table of keys"),
        ("seconds = 5", "version = 2\nnovelty = 1", "1:1: `version` is 2; this release reads 1"),
        ("seconds = 5", "version = \"1\"", "1:1: `version` cannot be read"),
    ] {
        let scenario = Scenario::parse(&edited(FIELD, from, to), "field.toml", &[]);
        let Err(error) = scenario.and_then(|scenario| Simulation::new(scenario, &device(Backend::Cpu, 1), 1)) else {
            panic!("{to} passed")
        };
        assert!(
            error.is_bad_input() && error.to_string().starts_with("field.toml:") && error.to_string().contains(message),
            "{error}"
        );
    }
}

#[test]
fn a_thing_that_cannot_move_cannot_pursue() {
    let chasing = edited(FIELD, "{ do = \"flee\", distance = 9 }", "{ do = \"pursue\", what = \"fox\", within = 1 }");
    assert!(Scenario::parse(&chasing, "field.toml", &[]).is_ok());
    let error = Scenario::parse(&edited(&chasing, "walker = { speed = 2 }", ""), "field.toml", &[]).unwrap_err();
    assert!(error.to_string().contains("needs a `walker`, or a body with `rigid.gait`"), "{error}");
}

/// Every other word gets a capital, so that most names are spelled both ways.
fn in_mixed_case(toml: &str) -> String {
    let mut mixed = String::new();
    for (index, word) in toml.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_').enumerate() {
        let must_stay = ["true", "false", "kinds", "spawn"].iter().any(|fixed| word.starts_with(fixed));
        if index % 2 == 0 && word.is_ascii() && !must_stay {
            mixed += &(word[..1].to_uppercase() + &word[1..]);
        } else {
            mixed += word;
        }
    }
    // TOML joins tables by the exact spelling of their names, so those stay as they are.
    let line = |(plain, mixed): (&str, &str)| match plain.find('=').filter(|_| !plain.starts_with('[')) {
        Some(end) if plain[..end].contains('.') => format!("{}{}\n", &plain[..end], &mixed[end..]),
        Some(_) => format!("{mixed}\n"),
        None => format!("{plain}\n"),
    };
    toml.lines().zip(mixed.lines()).map(line).collect()
}

#[test]
fn letter_case_marks_and_line_ends_change_nothing_in_any_demo() {
    let outcome = |toml: &str, settings: &[(&str, &str)]| {
        let mut simulation = start(toml, settings, &device(Backend::Cpu, 2), 1);
        for _ in 0..25 {
            simulation.tick().unwrap();
        }
        (simulation.world().positions().to_vec(), simulation.event_counts().map(|(_, count)| count).collect::<Vec<_>>())
    };
    for demo in mindseye_demos::all() {
        let mixed = in_mixed_case(demo.source());
        assert!(mixed.lines().ne(demo.source().lines()));
        let saved = format!("\u{feff}{}", mixed.replace('\n', "\r\n"));
        let settings = crate::checkpoints::small(demo.name());
        let names: Vec<String> = settings.iter().map(|(name, _)| name.to_uppercase()).collect();
        let shouted: Vec<_> = names.iter().zip(settings).map(|(name, (_, value))| (name.as_str(), *value)).collect();
        assert!(outcome(&saved, &shouted) == outcome(demo.source(), settings), "{}", demo.name());
    }
}

#[test]
fn an_error_quotes_its_line() {
    let error = Scenario::parse("seconds = 1\r\nkinds.'été' = { shape = 'spere' }\r\n", "a.toml", &[]).unwrap_err();
    let lines = [
        "a.toml:2:17: `kinds.été.shape` is `spere`; did you mean `sphere`?",
        "    2 | kinds.'été' = { shape = 'spere' }",
        "      |                 ^",
    ];
    assert_eq!(error.to_string(), lines.join("\n"));
}

#[test]
fn a_setting_must_be_declared_and_within_its_bounds() {
    for (settings, message) in [
        (&[("fox", "1")][..], "`fox` is no parameter of this scenario; did you mean `foxes`?"),
        (&[("foxes", "inf")], "`foxes` must be a finite number, but is `inf`"),
        (&[("foxes", "-1")], "`foxes` must be at least 0, but is -1"),
        (&[("coat", "blue")], "`coat` is `blue`; expected one of `#aa0000`, `#ffffff`"),
        (&[("foxes", "1"), ("foxes", "2")], "`foxes` is set twice"),
    ] {
        assert_eq!(Scenario::parse(FIELD, "field.toml", settings).unwrap_err().to_string(), message);
    }
}

use mindseye_types::Shape;
use mindseye_world::{Camera, EVERY_WORLD, Entity, FileError, Frame};

const EVERYTHING: &str = r##"{
  "version": 1,
  "camera": {"width": 48, "height": 32, "fov_y_degrees": 75, "near": 0.1, "far": 9},
  "light": {"extinction": 0.25, "sky": "#010203"},
  "entities": [
    {"id": 4, "shape": "ellipsoid", "radii": [1, 2, 3], "position": [0, 0, 0], "part_of": 3, "world": 2},
    {"id": 3, "shape": "Capsule", "radius": 1, "half_height": 2, "position": [1, 2, 3], "rotation": [0, 2, 0, 0],
     "color": [1, 2.0, 3], "velocity": [4, 5, 6], "glow": 0.5, "tags": ["crème"], "world": 2,
     "checker": {"color": "#ff8000", "size": 2}},
    {"id": 1, "shape": "plane", "position": [0, 0, 0], "scenery": true, "glass": true, "world": "all"},
    {"id": 5, "shape": "mesh", "vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "triangles": [[0, 1, 2]], "scale": 2,
     "position": [0, 0, 0]},
    {"id": 6, "shape": "height_field", "heights": [[0, 1, 0], [0, 0, 0]], "size": [4, 4], "position": [0, 0, 0]}
  ],
  "eyes": [
    {"position": [0, 1, 0], "owner": 4, "world": 2, "focus": {"red": 3}},
    {"position": [0, 1, 0], "camera": {"lens": "panoramic", "fov_x_degrees": 270, "width": 128}}
  ]
}"##;

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

fn load(bytes: &[u8]) -> Result<Frame, FileError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    Frame::load(file.path())
}

#[test]
fn bytes_that_are_not_text_are_refused_with_their_place() {
    let latin1: Vec<u8> = EVERYTHING.chars().map(|letter| u8::try_from(letter).unwrap()).collect();
    let error = load(&latin1).unwrap_err();
    assert!(error.to_string().contains("is not UTF-8 text; save it as UTF-8"), "{error}");
    assert_eq!(error.place(), Some((8, 76)));

    let mut cut_short = utf16(EVERYTHING, u16::to_le_bytes);
    cut_short.pop();
    let error = load(&cut_short).unwrap_err();
    assert!(error.to_string().contains("is not UTF-16LE text; save it as UTF-8"), "{error}");
}

#[test]
fn every_key_is_read_in_any_encoding() {
    let marked = format!("\u{feff}{EVERYTHING}");
    let windows = format!("\u{feff}{}", EVERYTHING.replace('\n', "\r\n"));
    let careless = (EVERYTHING.replace("panoramic", "Panoramic").replace("\"width\": 48", "\"Width\": 48.0"))
        .replace("\"id\": 3", "\"ID\": 3.0")
        .replace("\"world\": 2", "\"world\": 2.0")
        .replace("\"lens\"", "\"Lens\"");
    for bytes in [
        EVERYTHING.into(),
        careless.into_bytes(),
        windows.into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(EVERYTHING, u16::to_le_bytes),
        utf16(EVERYTHING, u16::to_be_bytes),
    ] {
        let Frame { world, eyes, .. } = load(&bytes).unwrap();
        let entity = |id| world.entity(world.row(2, id).or(world.row(0, id)).unwrap());
        let capsule = Entity::new(3, Shape::Capsule { radius: 1.0, half_height: 2.0 })
            .at([1.0, 2.0, 3.0])
            .turned([0.0, 1.0, 0.0, 0.0])
            .colored([1, 2, 3])
            .moving([4.0, 5.0, 6.0])
            .glowing(0.5)
            .tagged("crème")
            .checkered([255, 128, 0], 2.0);
        assert_eq!(entity(3), capsule.in_world(2));
        assert_eq!(entity(4), Entity::new(4, Shape::Ellipsoid { radii: [1.0, 2.0, 3.0] }).part_of(3).in_world(2));
        assert_eq!(entity(1), Entity::new(1, Shape::Plane).as_scenery().as_glass().in_world(EVERY_WORLD));
        assert!(matches!(entity(5).shape, Shape::Mesh { scale: [2.0, 2.0, 2.0], .. }));
        assert_eq!(world.meshes().iter().map(|mesh| mesh.triangle_count()).collect::<Vec<_>>(), [1, 4]);
        assert_eq!(world.light().extinction, 0.25);
        assert_eq!(world.light().sky, [1, 2, 3]);
        assert_eq!(eyes[0].camera, Camera::pinhole(48, 32, 75.0).range(0.1, 9.0));
        assert_eq!(eyes[0].owner, Some(4));
        assert_eq!(eyes[0].focus.red, 3.0);
        assert_eq!(eyes[1].camera, Camera::panoramic(128, 32, 270.0, 75.0).range(0.1, 9.0));
    }
}

#[test]
fn a_fault_names_the_file_the_place_and_the_cause() {
    for (from, to, message) in [
        (
            "\"radius\"",
            "\"raduis\"",
            "f.json:7:45: `entities[1].raduis` cannot be read: unknown field `raduis`; did you mean `radius`?",
        ),
        ("Capsule", "capsul", "f.json:7:24: `entities[1].shape` is `capsul`; did you mean `capsule`?"),
        ("\"radius\": 1,", "", "`entities[1].radius` is missing; a Capsule needs it"),
        ("\"radius\": 1,", "\"radius\": 1, \"radii\": [1, 1, 1],", "`entities[1].radii` does not apply"),
        ("\"radius\": 1,", "\"radius\": -1,", "`entities[1].radius` must be above 0"),
        ("[4, 5, 6]", "[4, 5e38, 6]", "`entities[1].velocity` must be finite"),
        ("[4, 5, 6]", "[4, NaN, 6]", "f.json:8:44: NaN is not a finite number"),
        ("[4, 5, 6]", "[4, -Infinity, 6]", "Infinity is not a finite number"),
        ("[4, 5, 6]", "[4, 5, 6,]", "JSON allows no comma before a closing bracket"),
        ("[4, 5, 6]", "[4, 5, 6] // m/s", "JSON has no comments"),
        ("[4, 5, 6]", "[4, null, 6]", "invalid type: null, expected a number"),
        ("\"radius\"", "'radius'", "JSON needs straight double quotes"),
        ("[0, 2, 0, 0]", "[0, 0, 0, 0]", "`entities[1].rotation` is a zero quaternion"),
        ("[1, 2.0, 3]", "[0.9, 0.1, 0.1]", "multiply these by 255"),
        ("[1, 2.0, 3]", "[1.0, 0.0, 0.0]", "multiply these by 255"),
        ("\"id\": 6", "\"id\": 5", "`entities[4].id` is 5, which another entity in its world already has"),
        ("\"part_of\": 3", "\"part_of\": 4", "`entities[0].part_of` is 4"),
        ("[[0, 1, 2]]", "[[0, 1, 3]]", "`entities[3].triangles[0]` is [0, 1, 3], but there are only 3 vertices"),
        ("[0, 0, 0]], \"size", "[0, 0]], \"size", "`entities[4].heights[1]` has 2 values"),
        ("\"owner\": 4", "\"owner\": 5", "`eyes[0].owner` is 5, which is no entity in world 2"),
        ("\"glow\": 0.5", "\"glow\": 0.5, \"Glow\": 1", "`entities[1].Glow` cannot be read: it is given twice"),
        ("\"id\": 6", "\"id\": 6.5", "f.json:13:12: `entities[4].id` cannot be read"),
        ("\"id\": 6", "\"id\": -6", "invalid value: integer `-6`, expected a whole number from 0 to 4294967295"),
        ("\"version\": 1", "\"version\": true", "boolean `true`, expected a whole number that is not negative"),
        ("{\"red\": 3}", "[3]", "`eyes[0].focus` cannot be read: invalid type: sequence, expected a table of keys"),
        ("\"id\": 6,", "", "`entities[4]` cannot be read: missing field `id`"),
        ("[4, 5, 6]", "[4, 5, 6, 7]", "it has 4 values, but takes 3"),
        ("panoramic", "panoramc", "unknown variant `panoramc`; did you mean `panoramic`?"),
        ("\"glow\": 0.5", "\"glow\" 0.5", "f.json:8:58: expected `:`\n"),
        ("\"all\"", &("[".repeat(9000) + &"]".repeat(9000)), "nests more than 128 deep"),
        ("\"near\": 0.1", "\"near\": 0", "`camera.near` must be above 0"),
        (
            "\"width\": 128",
            "\"widht\": 128",
            "`eyes[1].camera.widht` cannot be read: unknown field `widht`; did you mean `width`?",
        ),
        ("\"version\": 1", "\"version\": 2, \"novelty\": 1", "`version` is 2; this release reads 1"),
    ] {
        assert!(EVERYTHING.contains(from), "{from}");
        let error = Frame::parse(&EVERYTHING.replace(from, to), "f.json").unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

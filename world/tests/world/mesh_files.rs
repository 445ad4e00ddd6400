use glam::{DVec3, Vec3};
use mindseye_world::layout::Corner;
use mindseye_world::{Frame, Mesh, MeshLayout, TextureLayout};
use serde_json::{Value, json};
use std::path::Path;

/// The unit square's corners, in order round it.
const SQUARE: [[i32; 3]; 4] = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]];

fn place_of(corner: Corner, mesh: &Mesh) -> DVec3 {
    Vec3::from(corner.position).as_dvec3() + mesh.layout().centre
}

/// Every triangle's corners in the file's own space, with their colours, rounded and in a fixed order.
fn triangles(mesh: &Mesh) -> Vec<[([i32; 3], u32); 3]> {
    let describe = |corner: Corner| (place_of(corner, mesh).round().as_ivec3().to_array(), corner.color);
    let mut all: Vec<_> = mesh.layout().triangles.iter().map(|corners| corners.map(describe)).collect();
    for corners in &mut all {
        corners.sort_unstable();
    }
    all.sort_unstable();
    all
}

fn places(mesh: &Mesh) -> Vec<[[i32; 3]; 3]> {
    triangles(mesh).into_iter().map(|corners| corners.map(|(place, _)| place)).collect()
}

/// The texel at the corner that lies at `place`, moved a little into the picture.
fn texel_at(mesh: &Mesh, place: [f64; 3]) -> u32 {
    let arrays = mesh.layout();
    for (corners, mapping) in arrays.triangles.iter().zip(arrays.mappings) {
        if let Some(index) = corners.iter().position(|corner| place_of(*corner, mesh) == place.into()) {
            let uv = mapping.uvs[index].map(|coordinate| 0.25 + coordinate / 2.0);
            return arrays.textures[mapping.texture as usize].sample(uv, 0.0);
        }
    }
    panic!("no corner lies at {place:?}");
}

/// Red at the top left, green at the top right, blue below.
fn write_texture(folder: &Path) {
    let texels = vec![255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 255];
    image::RgbImage::from_raw(2, 2, texels).unwrap().save(folder.join("my paint.png")).unwrap();
}

/// A unit square's corners in order round it, then their colours, their uvs, and indices.
fn square_buffer() -> Vec<u8> {
    let floats: [&[f32]; 3] = [
        &[0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.],
        &[1., 0., 0., 0., 1., 0., 0., 0., 1., 0.2158605, 0.2158605, 0.2158605],
        &[0., 1., 1., 1., 1., 0., 0., 0.],
    ];
    floats.concat().iter().flat_map(|x| x.to_le_bytes()).chain([0, 1, 3, 2]).collect()
}

fn square(primitive: Value) -> Value {
    let view = |offset: u32, length: u32| json!({"buffer": 0, "byteOffset": offset, "byteLength": length});
    json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "square.bin", "byteLength": 132}],
        "bufferViews": [view(0, 48), view(48, 48), view(96, 32), view(128, 4)],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 1, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 2, "componentType": 5126, "count": 4, "type": "VEC2"},
            {"bufferView": 3, "componentType": 5121, "count": 4, "type": "SCALAR"},
        ],
        "images": [{"uri": "my%20paint.png"}],
        "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "baseColorFactor": [1, 1, 0, 1]}}],
        "meshes": [{"primitives": [primitive]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    })
}

fn fan() -> Value {
    square(json!({"attributes": {"POSITION": 0}, "mode": 6}))
}

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, String> {
    let folder = tempfile::tempdir().unwrap();
    write_texture(folder.path());
    std::fs::write(folder.path().join("square.bin"), square_buffer()).unwrap();
    std::fs::write(folder.path().join("look.mtl"), "newmtl plain\nKd 1 0.5 0\nnewmtl painted\nmap_Kd my paint.png\n")
        .unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Mesh::load(folder.path().join(name)).map_err(|error| error.to_string())
}

#[test]
fn fans_and_strips_become_triangles() {
    let [a, b, c, d] = SQUARE;
    assert_eq!(places(&load("m.gltf", fan().to_string()).unwrap()), [[a, d, c], [a, b, c]]);
    let strip = square(json!({"attributes": {"POSITION": 0}, "indices": 3, "mode": 5}));
    assert_eq!(places(&load("m.GLTF", strip.to_string()).unwrap()), [[a, d, b], [d, b, c]]);
}

#[test]
fn a_glb_with_a_node_hierarchy_is_flattened() {
    let mut document = square(json!({"attributes": {"POSITION": 0}, "indices": 3}));
    document["buffers"][0] = json!({"byteLength": 132});
    document["accessors"][3]["count"] = json!(3);
    // The parent turns X into Y and doubles; the child lies 3 along the parent's X.
    let half = std::f32::consts::FRAC_1_SQRT_2;
    document["nodes"] = json!([
        {"mesh": 0, "translation": [0, 0, 10], "rotation": [0, 0, half, half], "scale": [2, 2, 2], "children": [1]},
        {"mesh": 0, "translation": [3, 0, 0]},
        {"mesh": 0, "name": "in no scene"},
    ]);
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let glb = gltf::Glb { header, json: document.to_string().into_bytes().into(), bin: Some(square_buffer().into()) };
    let expected = [[[-2, 0, 10], [0, 0, 10], [0, 2, 10]], [[-2, 6, 10], [0, 6, 10], [0, 8, 10]]];
    assert_eq!(places(&load("m.glb", glb.to_vec().unwrap()).unwrap()), expected);
}

#[test]
fn gltf_colours_are_linear_and_textures_start_at_the_top() {
    let document =
        square(json!({"attributes": {"POSITION": 0, "COLOR_0": 1, "TEXCOORD_0": 2}, "mode": 6, "material": 0}));
    let mesh = load("m.gltf", document.to_string()).unwrap();
    // 0.2158605 is sRGB's 128, and the factor takes out all blue.
    assert_eq!(triangles(&mesh)[0], [([0, 0, 0], 0x0000ff), ([0, 1, 0], 0x008080), ([1, 1, 0], 0)]);
    assert_eq!(
        [[0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0; 3]].map(|place| texel_at(&mesh, place)),
        [0xff, 0xff00, 0xff0000]
    );
}

#[test]
fn a_gltf_that_cannot_be_used_says_why() {
    let changed = |change: fn(&mut Value)| {
        let mut document = fan();
        change(&mut document);
        document.to_string()
    };
    for (text, message) in [
        (
            changed(|gltf| gltf["extensionsRequired"] = json!(["KHR_draco_mesh_compression"])),
            "needs the glTF extension KHR_draco_mesh_compression",
        ),
        (
            changed(|gltf| {
                gltf["extensionsRequired"] = json!(["EXT_texture_webp"]);
                gltf["textures"] = json!([{"extensions": {}}]);
            }),
            "needs the glTF extension EXT_texture_webp",
        ),
        (changed(|gltf| gltf["buffers"][0]["uri"] = json!("gone.bin")), "gone.bin"),
        (changed(|gltf| gltf["nodes"][0]["children"] = json!([0])), "its own ancestor"),
        (changed(|gltf| gltf["accessors"][0]["count"] = json!(400)), "outside their buffer"),
        (changed(|gltf| gltf["accessors"][0]["count"] = json!(0)), "accessor 0 has the wrong type, stride or count"),
        (
            changed(|gltf| gltf["accessors"][0]["type"] = json!("VEC2")),
            "accessor 0 has the wrong type, stride or count",
        ),
        (
            changed(|gltf| gltf["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = json!(9)),
            "names accessor 9, which does not exist",
        ),
        (changed(|gltf| gltf["meshes"][0]["primitives"][0]["mode"] = json!(0)), "nothing to see"),
        ("not JSON".into(), "m.gltf: expected"),
    ] {
        let error = load("m.gltf", text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(
        load("m.gltf", changed(|gltf| gltf["extensionsUsed"] = json!(["VENDOR_optional"]))).unwrap().triangle_count(),
        2
    );
}

#[test]
fn an_obj_has_polygons_colours_and_textures() {
    let square = "v 4000000 0 0\r\nv 4000001 0 0\r\nv 4000001 1 0\r\nv 4000000 1 0\r\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
    let plain = load("m.obj", format!("\u{feff}mtllib look.mtl\n{square}usemtl plain\nf -4 -3 -2 -1\n")).unwrap();
    assert_eq!(
        triangles(&plain)[0],
        [[4_000_000, 0, 0], [4_000_000, 1, 0], [4_000_001, 1, 0]].map(|place| (place, 0x0080ff))
    );
    let painted = load("m.obj", format!("mtllib look.mtl\n{square}usemtl painted\nf 1/1 2/2 3/3 4/4\n")).unwrap();
    assert_eq!([1.0, 0.0].map(|y| texel_at(&painted, [4e6, y, 0.0])), [0xff, 0xff0000]);
    let tinted = load("m.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3\n").unwrap();
    assert_eq!(triangles(&tinted), [[([0, 0, 0], 0xff), ([0, 1, 0], 0xff0000), ([1, 0, 0], 0xff00)]]);

    for (text, message) in [
        ("mtllib gone.mtl\n", "gone.mtl"),
        ("v 0 nan 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "must be finite"),
        ("v 0 0 0\nf 1 2 3\n", "m.obj:2:1: "),
    ] {
        assert!(load("m.obj", text).unwrap_err().contains(message), "{text}");
    }
    assert!(load("m.stl", "solid").unwrap_err().contains("must end in .gltf, .glb or .obj"));
}

#[test]
fn a_frame_reads_each_mesh_file_once_from_its_own_folder() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    let entity = |id: u32| json!({"id": id, "shape": "mesh", "file": "m.obj", "position": [0, 0, 0]});
    let frame = Frame::parse(
        &json!({"entities": [entity(1), entity(2)], "eyes": []}).to_string(),
        folder.path().join("f.json"),
    )
    .unwrap();
    assert_eq!(frame.world.len(), 2);
    assert_eq!(frame.world.meshes().len(), 1);
}

use glam::{DVec3, Vec3};

use mindseye_world::{Frame, Mesh, MeshLayout, TextureLayout};
use serde_json::{Value, json};
use std::path::Path;

/// The unit square's corners, in order round it.
const SQUARE: [[i32; 3]; 4] = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]];

fn place_of(corner: Vec3, mesh: &Mesh) -> DVec3 {
    corner.as_dvec3() + mesh.layout().centre
}

/// Every triangle's corners in the file's own space, with their colours, rounded and in a fixed order.
fn triangles(mesh: &Mesh) -> Vec<[([i32; 3], u32); 3]> {
    let arrays = mesh.layout();
    let describe = |(index, triangle): (usize, &mindseye_world::layout::Triangle)| {
        let colors = arrays.shadings.get(index).map_or([triangle.color; 3], |shading| shading.colors);
        [0, 1, 2]
            .map(|at| (place_of(triangle.corners()[at], mesh).round().as_ivec3().to_array(), colors[at] & 0xff_ffff))
    };
    let mut all: Vec<_> = arrays.triangles.iter().enumerate().map(describe).collect();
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
    for (triangle, shading) in arrays.triangles.iter().zip(arrays.shadings) {
        if let Some(index) = triangle.corners().iter().position(|corner| place_of(*corner, mesh) == place.into()) {
            let [x, y] = shading.uvs[index].map(|coordinate| coordinate as usize);
            let texture = arrays.materials[shading.material as usize].texture.as_ref().unwrap();
            return texture.layout().texels[2 * y + x] & 0xff_ffff;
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
    let chunk = |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let chunks = [chunk(b"JSON", document.to_string().as_bytes()), chunk(b"BIN\0", &square_buffer())].concat();
    let glb = [&b"glTF\x02\0\0\0"[..], &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat();
    assert!(load("m.glb", &glb[..glb.len() - 9]).unwrap_err().contains("m.glb: is cut short"));
    let expected = [[[-2, 0, 10], [0, 0, 10], [0, 2, 10]], [[-2, 6, 10], [0, 6, 10], [0, 8, 10]]];
    assert_eq!(places(&load("m.glb", glb).unwrap()), expected);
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
        (
            changed(|gltf| gltf["accessors"][0]["count"] = json!(400)),
            "`accessors[0]` has 400 elements, but its view holds 4",
        ),
        (changed(|gltf| gltf["accessors"][0]["count"] = json!(0)), "nothing to see"),
        (changed(|gltf| gltf["accessors"][0]["type"] = json!("VEC2")), "`accessors[0]` has the type `VEC2`"),
        (
            changed(|gltf| gltf["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = json!(9)),
            "`accessors[9]` is named, but does not exist",
        ),
        (changed(|gltf| gltf["meshes"][0]["primitives"][0]["mode"] = json!(0)), "nothing to see"),
        ("not JSON".into(), "m.gltf:1:2: expected"),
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

fn changed_fan(change: impl FnOnce(&mut Value)) -> Mesh {
    let mut document = fan();
    change(&mut document);
    load("m.gltf", document.to_string()).unwrap()
}

/// Adds an accessor of floats in a buffer of its own, and gives its index.
fn add_floats(document: &mut Value, shape: &str, count: usize, floats: &[f32]) -> usize {
    let bytes: String = floats.iter().flat_map(|it| it.to_le_bytes()).map(|byte| format!("%{byte:02x}")).collect();
    let mut push = |list: &str, item: Value| {
        let list = document[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    };
    let buffer = push("buffers", json!({"uri": format!("data:application/octet-stream,{bytes}")}));
    let view = push("bufferViews", json!({"buffer": buffer, "byteLength": 4 * floats.len()}));
    push("accessors", json!({"bufferView": view, "componentType": 5126, "count": count, "type": shape}))
}

/// The least and the greatest corner.
fn bounds(mesh: &Mesh) -> [[i32; 3]; 2] {
    let corners: Vec<glam::IVec3> = places(mesh).into_iter().flatten().map(Into::into).collect();
    [glam::IVec3::min, glam::IVec3::max].map(|pick| corners.iter().copied().reduce(pick).unwrap().into())
}

fn fronts(mesh: &Mesh) -> Vec<Vec3> {
    mesh.layout().triangles.iter().map(|it| it.corners()).map(|[a, b, c]| (b - a).cross(c - a).normalize()).collect()
}

#[test]
fn a_skin_stands_as_its_joints_do_and_not_as_its_node() {
    let mesh = changed_fan(|gltf| {
        // The top corners follow the second joint, which was bound at y = 1 and now stands at y = 5.
        let joints = add_floats(gltf, "VEC4", 4, &[[0.0; 4], [0.0; 4], [1.0; 4], [1.0; 4]].concat());
        let weights = add_floats(gltf, "VEC4", 4, &[0.5, 0.5, 0.0, 0.0].repeat(4));
        let binds = [glam::Mat4::IDENTITY, glam::Mat4::from_translation(Vec3::NEG_Y)].map(|it| it.to_cols_array());
        gltf["skins"] =
            json!([{"joints": [1, 2], "inverseBindMatrices": add_floats(gltf, "MAT4", 2, &binds.concat())}]);
        gltf["meshes"][0]["primitives"][0]["attributes"] =
            json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights});
        gltf["nodes"] = json!([
            {"mesh": 0, "skin": 0, "translation": [90, 0, 0]},
            {"translation": [0, 0, 2], "children": [2]},
            {"translation": [0, 5, 0]},
        ]);
    });
    assert_eq!(bounds(&mesh), [[0, 0, 2], [1, 5, 2]]);
}

#[test]
fn morph_targets_sparse_accessors_and_instances_move_vertices() {
    let morphed = changed_fan(|gltf| {
        let change = add_floats(gltf, "VEC3", 1, &[0.0, 0.0, 8.0]);
        let values = json!({"bufferView": gltf["accessors"][change]["bufferView"]});
        let sparse =
            json!({"count": 1, "indices": {"bufferView": 3, "byteOffset": 3, "componentType": 5121}, "values": values});
        gltf["accessors"][change] = json!({"componentType": 5126, "count": 4.0, "type": "VEC3", "sparse": sparse});
        gltf["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": change}]);
        gltf["meshes"][0]["weights"] = json!([1]);
        gltf["nodes"][0]["weights"] = json!([0.5]);
    });
    assert_eq!(places(&morphed)[1], [[0, 0, 0], [1, 0, 0], [1, 1, 4]]);
    let instanced = changed_fan(|gltf| {
        let places = add_floats(gltf, "VEC3", 2, &[3.0, 0.0, 0.0, 7.0, 0.0, 0.0]);
        gltf["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}});
        gltf["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing", "KHR_mesh_quantization"]);
    });
    assert_eq!((instanced.triangle_count(), bounds(&instanced)), (4, [[3, 0, 0], [8, 1, 0]]));
}

#[test]
fn nodes_are_placed_in_double_precision_and_unknown_keys_do_no_harm() {
    let mesh = changed_fan(|gltf| {
        gltf["nodes"] =
            json!([{"translation": [0, -5e8, 0], "children": [1]}, {"mesh": 0, "translation": [0, 500_000_003, 0]}]);
        gltf["meshes"][0]["primitives"][0]["attributes"]["_BATCHID"] = json!(3);
        gltf["animations"] = json!([{"channels": [{"sampler": 0, "target": {"path": "pointer"}}]}]);
    });
    assert_eq!(bounds(&mesh), [[0, 3, 0], [1, 4, 0]]);
}

#[test]
fn fronts_stay_fronts_in_strips_and_mirrors() {
    let strip = square(json!({"attributes": {"POSITION": 0}, "indices": 3, "mode": 5}));
    assert_eq!(fronts(&load("m.gltf", strip.to_string()).unwrap()), [Vec3::Z; 2]);
    assert_eq!(fronts(&changed_fan(|gltf| gltf["nodes"][0]["scale"] = json!([-1, 1, 1]))), [Vec3::Z; 2]);
}

#[test]
fn a_gltf_material_gives_its_alpha_its_sides_and_its_emission() {
    let material_of = |mut material: Value| {
        material["pbrMetallicRoughness"] = json!({"baseColorFactor": [1, 1, 1, 0.25]});
        let mesh = changed_fan(|gltf| {
            gltf["materials"] = json!([material]);
            gltf["meshes"][0]["primitives"][0]["material"] = json!(0);
        });
        mesh.layout().materials[0].clone()
    };
    let opaque = material_of(json!({"emissiveFactor": [1, 0.2158605, 0]}));
    assert!(opaque.opacity == 1.0 && opaque.cull_back_faces && opaque.emission == [255, 128, 0]);
    let blended = material_of(json!({"alphaMode": "BLEND", "doubleSided": true}));
    assert!(blended.opacity == 0.25 && !blended.cull_back_faces && !blended.cut_out);
    let masked =
        material_of(json!({"alphaMode": "MASK", "alphaCutoff": 0.2, "extensions": {"KHR_materials_unlit": {}}}));
    assert!(masked.cut_out && masked.cutoff == 0.2 && masked.unlit);
}

fn area(mesh: &Mesh) -> f32 {
    mesh.layout().triangles.iter().map(|it| it.corners()).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[test]
fn an_objs_concave_face_keeps_its_doorway_and_its_lines_are_noted() {
    let wall = "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 2 2 0\nv 2 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\n";
    let mesh = load("m.obj", format!("{wall}f 1 2 3 4 \\\r\n 5 6 7 8 # a wall\nl 1 2 3 4\n")).unwrap();
    assert_eq!(area(&mesh), 9.0 - 2.0);
    assert_eq!(fronts(&mesh), [Vec3::Z; 6]);
    assert!(mesh.notes()[0].ends_with("m.obj: points, lines and curves have no area, and are left out"));
    assert!(load("m.obj", format!("{wall}surf 0 1 0 1 1 2 3 4\n")).unwrap_err().contains("export them as polygons"));
    assert!(load("m.obj", "v 0 0 0\nv 1,5 0 0\n").unwrap_err().contains("m.obj:2:1: `1,5` needs a decimal point"));
}

#[test]
fn an_obj_is_read_as_other_programs_write_it() {
    let clean = triangles(&load("m.obj", "v 0 0 0 1 1 1\nv 1 0 0 1 0 0\nv 0 1 0 0 0 1\nf 1 2 3\n").unwrap());
    let variants: [&[u8]; 4] = [
        b"# Geb\xe4ude C:\\\rv\t0 0 0\rv 1 0 0 1 0 0\rv 0 1 0 0 0 1\rf 1// 2// 3//",
        b"f 1 2 3\nv 0 0 0 1.0\nv 1e0 0 0 255 0 0\nv +0 1. -0 0 0 255\n",
        b"mtllib look.mtl look.mtl\nv 0 0 0\nv 1 0 0 1 0 0 1\nv 0 1 0 0 0 1 1\nusemtl (null)\nvn nan nan nan\nf -3//1 -2//1 -1//1\n",
        b"mtllib C:\\Users\\me\\look.mtl\no a b\ng\ns off\nv 0 0 0\nv 1 0 0 1 0 0\nv 0 1 0 0 0 1\nvt 0.5\nf 1/1 2 3/1\n",
    ];
    for text in variants {
        assert_eq!(triangles(&load("m.obj", text).unwrap()), clean, "{}", String::from_utf8_lossy(text));
    }
}

#[test]
fn an_mtl_has_greys_options_and_finishes() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("the look")).unwrap();
    write_texture(&folder.path().join("the look"));
    let library = "newmtl a b\nKd 0.5\nKs 0.25\nNs 90\nKe 0 1 0\nd -halo 0.5\nmap_Kd -s 2 4 1 -clamp on -o 0.5 -bm 1 my paint.png\n";
    std::fs::write(folder.path().join("the look/a.mtl"), library).unwrap();
    let path = folder.path().join("m.obj");
    std::fs::write(&path, "mtllib the look/a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a b\nf 1/1 2/1 3/1\n")
        .unwrap();
    let mesh = Mesh::load(&path).unwrap();
    let material = &mesh.layout().materials[0];
    assert_eq!(triangles(&mesh)[0][0].1, 0x808080);
    assert_eq!(
        (material.specular, material.shininess, material.opacity, material.emission),
        (0.25, 90.0, 0.5, [0, 255, 0])
    );
    // The picture's bottom edge, at v = 1 here, stays there.
    assert_eq!((material.repeat, material.offset), ([2.0, 4.0], [0.5, -3.0]));
    assert_eq!(material.texture.as_ref().unwrap().layout().wrap, [mindseye_world::Wrap::Clamp; 2]);
    assert_eq!(mindseye_world::side_files(&path), ["the look/a.mtl", "the look/my paint.png"].map(Path::new));
}

#[test]
fn an_objs_smoothing_groups_share_normals() {
    let roof = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\n";
    let smooth = load("m.obj", format!("{roof}s 1\nf 1 2 3\nf 2 1 4\n")).unwrap();
    let straight_up = mindseye_world::layout::pack_normal(Vec3::Y);
    assert_eq!(smooth.layout().shadings[0].normals[..2], [straight_up; 2]);
    assert!(load("m.obj", format!("{roof}s 1\nf 1 2 3\ns 2\nf 2 1 4\n")).unwrap().layout().shadings.is_empty());
}

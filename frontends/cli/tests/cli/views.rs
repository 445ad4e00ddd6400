//! `perceive`.

use crate::Desk;

const FRAME: &str = r#"{
  "camera": {"width": 8, "height": 4, "fov_y_degrees": 90, "near": 0.05, "far": 30},
  "entities": [{"id": 7, "shape": "box", "half_extents": [1, 1, 1], "position": [1, 1, -5], "color": [220, 30, 30], "tags": ["sign"]}],
  "eyes": [{"position": [0, 0, 0]}, {"position": [0, 0, 0], "camera": {"width": 16}}, {"position": [0, 0, -50]}]
}"#;

#[test]
fn it_writes_arrays_and_tables_with_a_folder_per_further_camera() {
    for backend in ["cpu", "gpu"] {
        let desk = Desk::new();
        desk.write("f.json", FRAME);
        let counts = desk.json(&format!("perceive f.json --out out --target sign --normals --backend {backend}"));
        assert_eq!(counts["sightings"], 2);
        let files = [
            "color.npy",
            "depth.npy",
            "id.npy",
            "normals.npy",
            "saliency.npy",
            "sheet.png",
            "sightings.csv",
            "targets.csv",
            "visible.csv",
        ];
        assert_eq!(desk.files("out")[1..], files);
        assert_eq!(desk.files("out/1"), files);
        assert_eq!(desk.npy("out/color.npy").0, "{'descr': '<u1', 'fortran_order': False, 'shape': (2, 4, 8, 3, )}");
        assert_eq!(desk.npy("out/1/id.npy").0, "{'descr': '<u4', 'fortran_order': False, 'shape': (1, 4, 16, )}");
        // The box's face covers one pixel: the one above and right of the middle.
        let mut depth = [0.0; 64];
        depth[12] = 4.0;
        assert_eq!(desk.floats("out/depth.npy"), depth);
        let sightings = desk.lines("out/sightings.csv");
        assert_eq!(sightings[0], "eye,rank,id,salience,pixels,left,top,right,bottom,distance,x,y,z");
        assert_eq!(sightings.len(), 2);
        assert!(sightings[1].starts_with("0,1,7,"));
        assert!(sightings[1].contains(",1,4,1,4,1,4.24"));
        assert_eq!(desk.lines("out/1/visible.csv"), ["eye,id,pixels", "1,7,1"]);
        assert!(desk.lines("out/targets.csv")[1].starts_with("0,7,"));
    }
}

#[test]
fn a_frame_without_eyes_gives_empty_arrays_and_a_bad_one_gives_nothing() {
    let desk = Desk::new();
    desk.write("empty.json", r#"{"entities": [], "eyes": []}"#);
    desk.json("perceive empty.json --out empty");
    assert!(desk.npy("empty/id.npy").0.contains("(0, 64, 64, )"));
    desk.write("f.json", FRAME.replace("0.05", "0"));
    desk.assert_refuses("perceive f.json --out out", "f.json:2:68: `camera.near` must be above 0");
    desk.assert_refuses("perceive gone.json --out out", "gone.json: ");
    assert!(desk.files("out").is_empty());
}

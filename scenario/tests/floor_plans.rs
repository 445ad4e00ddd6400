//! Compiled floor plans are shared.

use mindseye_scenario::{Description, Extensions, Source};
use std::sync::Arc;

#[test]
fn a_plan_is_compiled_again_only_if_its_keys_or_its_file_change() {
    let folder = tempfile::tempdir().unwrap();
    let draw = |side: u32| {
        std::fs::write(folder.path().join("a.wkt"), format!("POLYGON((0 0, {side} 0, 0 {side}, 0 0))")).unwrap();
    };
    let toml = "seconds = '$time'
        parameters = { time.default = 1, height.default = 3 }
        plan = { file = 'a.wkt', height = '$height' }";
    let source = Source::new(toml, &folder.path().join("s.toml"), &Extensions::new());
    let floor = |settings: &[(&str, &str)]| Description::new(&source.clone(), settings).unwrap().floor.unwrap();
    draw(5);
    let first = floor(&[]);
    assert_eq!(floor(&[("height", "4")]).height, 4.0);
    assert!(Arc::ptr_eq(&first, &floor(&[("time", "2")])));
    draw(7);
    assert_eq!(floor(&[]).area.bounds()[1].x, 7.0);
}

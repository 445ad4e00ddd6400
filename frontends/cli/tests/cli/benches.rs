//! `bench`.

use crate::{Desk, assert_same_keys, number};

#[test]
fn every_workload_passes_its_checks_on_both_backends() {
    let desk = Desk::new();
    for backend in ["cpu", "gpu"] {
        for workload in ["vision", "saliency", "perception", "crowd"] {
            let run = desk.json(&format!("bench {workload} --agents 24 --seconds 0 --backend {backend}"));
            assert_eq!(run["per_round"], 24.0, "{workload}");
            assert_eq!(run["backend"], backend, "{workload}");
            assert!(number(&run["per_second"]) > 0.0, "{workload}");
        }
    }
    desk.write("plaza.json", desk.command("bench --print-frame --agents 9").output().unwrap().stdout);
    assert_eq!(desk.json("bench vision --frame plaza.json --seconds 0")["per_round"], 9.0);
    for (workload, playouts) in [("sketch", 4096.0), ("physics", 256.0)] {
        let run = desk.json(&format!("bench {workload} --seconds 0 --backend cpu"));
        assert!((number(&run["per_round"]) / playouts - 15.0).abs() < 1e-3);
    }
}

#[test]
fn the_gpu_moves_little_and_makes_nothing_new() {
    let desk = Desk::new();
    let few = desk.json("bench perception --agents 16 --seconds 0 --backend gpu");
    let many = desk.json("bench perception --agents 128 --seconds 0 --backend gpu");
    assert_same_keys(&few, &many, &["dispatches_per_round", "submissions_per_round"]);
    assert!(number(&few["dispatches_per_round"]) >= 1.0);
    assert!(number(&few["submissions_per_round"]) >= 1.0);
    assert!((1.0..=512.0).contains(&number(&many["bytes_read_back_each"])));
    assert_eq!(many["creations_per_round"], 0.0);
    assert!((0.4..1.0).contains(&number(&many["shape_tests_per_pixel"])), "the ground fills nearly half a view");
}

#[test]
fn images_can_stay_on_the_device() {
    let desk = Desk::new();
    let read_back = desk.json("bench vision --agents 24 --seconds 0 --backend gpu");
    let left = desk.json("bench vision --agents 24 --seconds 0 --backend gpu --on-device");
    assert!(number(&read_back["bytes_read_back_each"]) >= 3.0 * 4.0 * 4096.0);
    assert_eq!(left["bytes_read_back_each"], 0.0);
    assert_eq!(left["checks"][0]["all"], 12 * 4096);
}

#[test]
fn smaller_grids_are_timed_with_a_pixel_per_cell() {
    let desk = Desk::new();
    for (workload, cells) in [("saliency", 16), ("perception", 32)] {
        let run = desk.json(&format!("bench {workload} --agents 24 --seconds 0 --backend cpu --cells {cells}"));
        assert_eq!([&run["cells"], &run["view"]], [cells; 2]);
    }
}

#[test]
fn all_workloads_go_to_a_table_json_csv_and_a_plot() {
    let desk = Desk::new();
    let study = desk.json("bench --agents 24 --seconds 0 --backend cpu --out out");
    let files = desk.files("out");
    assert_eq!(files, ["bench.csv", "bench.json", "bench.svg", "bench.txt"]);
    for key in ["commit", "processor"] {
        let value = study[key].as_str().unwrap();
        assert!(!value.is_empty(), "{key}");
        for file in &files {
            assert!(desk.read(&format!("out/{file}")).contains(value), "{file} lacks the {key}");
        }
    }

    let rows = desk.lines("out/bench.csv");
    assert_eq!(rows.len(), 10);
    assert!(rows[1].starts_with("vision,24,64,views,,"));
    let runs = study["runs"].as_array().unwrap();
    assert_eq!(runs.len(), 9);
    for run in runs {
        assert!(number(&run["quartiles"][0]) <= number(&run["per_second"]), "{run}");
        assert!(run["checks"][0].is_object(), "{run}");
    }
}

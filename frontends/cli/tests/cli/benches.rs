//! `bench`.

use crate::Desk;

#[test]
fn every_workload_passes_its_checks_on_both_backends() {
    let desk = Desk::new();
    for backend in ["cpu", "gpu"] {
        for (workload, per_round) in [("vision", 24.0), ("saliency", 24.0), ("perception", 24.0), ("crowd", 24.0)] {
            let report = desk.json(&format!("bench {workload} --agents 24 --seconds 0 --backend {backend}"));
            assert!(
                report["per_round"] == per_round
                    && report["backend"] == backend
                    && report["per_second"].as_f64().unwrap() > 0.0
            );
        }
    }
    desk.write("plaza.json", desk.command("bench --print-frame --agents 9").output().unwrap().stdout);
    assert_eq!(desk.json("bench vision --frame plaza.json --seconds 0")["per_round"], 9.0);
    for (workload, playouts) in [("sketch", 4096.0), ("physics", 256.0)] {
        let per_round =
            desk.json(&format!("bench {workload} --seconds 0 --backend cpu"))["per_round"].as_f64().unwrap();
        assert!((per_round / playouts - 15.0).abs() < 1e-3);
    }
}

#[test]
fn the_gpu_moves_little_and_makes_nothing_new() {
    let desk = Desk::new();
    let [few, many] =
        [16, 128].map(|eyes| desk.json(&format!("bench perception --agents {eyes} --seconds 0 --backend gpu")));
    for key in ["dispatches_per_round", "submissions_per_round"] {
        assert!(few[key] == many[key] && few[key].as_f64() >= Some(1.0), "{key}");
    }
    assert!(many["bytes_read_back_each"].as_f64().unwrap() <= 512.0 && many["creations_per_round"] == 0.0);
    assert!(
        (0.4..1.0).contains(&many["shape_tests_per_pixel"].as_f64().unwrap()),
        "the ground fills nearly half a view"
    );
}

#[test]
fn all_workloads_go_to_a_table_json_csv_and_a_plot() {
    let desk = Desk::new();
    let study = desk.json("bench --agents 24 --seconds 0 --backend cpu --out out");
    assert_eq!(desk.files("out"), ["bench.csv", "bench.json", "bench.svg", "bench.txt"]);
    let (runs, rows) = (study["runs"].as_array().unwrap(), desk.lines("out/bench.csv"));
    assert!(runs.len() == 7 && rows.len() == 8 && rows[1].starts_with("vision,24,64,views,,"));
    for name in ["out/bench.txt", "out/bench.svg", "out/bench.csv", "out/bench.json"] {
        let text = desk.lines(name).concat();
        assert!(
            text.contains(study["commit"].as_str().unwrap()) && text.contains(study["processor"].as_str().unwrap()),
            "{name}"
        );
    }
    assert!(
        runs.iter()
            .all(|run| run["quartiles"][0].as_f64() <= run["per_second"].as_f64() && run["checks"][0].is_object())
    );
}

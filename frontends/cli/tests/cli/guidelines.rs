//! `guidelines`.

use crate::Desk;

#[test]
fn chosen_tests_go_to_a_table_a_plot_and_scenarios_that_run() {
    let desk = Desk::new();
    let report =
        desk.json("guidelines rimea-1 rimea-2 rimea-5 RiMEA-6 rimea-7 rimea-10 bottleneck --seeds 1 --out out");
    let rows = report["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 8);
    for row in rows {
        assert_eq!(row["verdict"], if row["test"] == "rimea-2" { "needs_stairs" } else { "passes" }, "{row}");
    }
    let seconds = rows[1]["figures"]["seconds"].as_f64().unwrap();
    assert!((seconds - 40.0 / 1.33).abs() < 0.1, "{seconds}");

    assert_eq!(desk.files("out"), ["guidelines.json", "guidelines.md", "scenarios", "walking-bottleneck.svg"]);
    let table = desk.lines("out/guidelines.md");
    assert!(table[4].starts_with("| `rimea-2` |") && table[4].ends_with("| not run: needs stairs |"), "{table:?}");
    assert_eq!(desk.json("run out/scenarios/rimea-6.toml --seconds 60 --backend cpu")["events"]["out"], 20);
}

#[test]
fn an_unknown_test_and_no_seeds_are_refused() {
    let desk = Desk::new();
    desk.assert_refuses("guidelines rimea-8", "possible values: bottleneck, corridor, rimea-1,");
    desk.assert_refuses("guidelines --seeds 0", "--seeds");
}

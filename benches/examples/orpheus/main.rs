//! Reruns the experiment of ORPHEUS, and the comparisons of docs/orpheus.md. Tables go to standard output as Markdown.
//!
//! Arguments: the folder for the figures, the number of seeds (20), and the first seed (1).

mod figures;
mod models;
mod trial;

use mindseye::Error;
use mindseye_types::Estimate;
use std::path::PathBuf;
use trial::{Case, Tactic, Trial, gap};

const CASE_SECONDS: f64 = 300.0;
const PLANNER_SECONDS: f64 = 120.0;

fn rate(trials: &[Trial]) -> Estimate {
    Estimate::of(trials.iter().map(|trial| trial.catches.len() as f64 / trial.minutes))
}

/// The mean distances of the cat and of its catches to the nearest obstacle; NaN for no catch.
fn gaps(trial: &Trial) -> [f64; 2] {
    let places = trial.catches.iter().map(trial::Catch::place).collect();
    [&trial.cat, &places].map(|points| Estimate::of(points.iter().map(|at| gap(&trial.obstacles, *at).into())).mean)
}

fn known(samples: impl Iterator<Item = f64>) -> Estimate {
    Estimate::of(samples.filter(|sample| sample.is_finite()))
}

fn six_cases(seeds: &[u64]) -> Result<Vec<Case>, Error> {
    println!(
        "| obstacles | view | catches a minute | cat to obstacle, m | catch to obstacle, m | chase | ambush | hide and chase | blockade |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let mut cases = Vec::new();
    for (obstacle, view) in
        ["box", "cylinder"].into_iter().flat_map(|shape| ["0", "50", "100"].map(|view| (shape, view)))
    {
        let trials =
            Trial::all(&[("planner", "paper"), ("obstacle", obstacle), ("view_distance", view)], seeds, CASE_SECONDS)?;
        let [cat, catches] = [0, 1].map(|which| known(trials.iter().map(|trial| gaps(trial)[which])));
        let count =
            |tactic| trials.iter().flat_map(|trial| &trial.catches).filter(|catch| catch.tactic == tactic).count();
        let tactics = Tactic::ALL.map(|(tactic, _)| count(tactic).to_string()).join(" | ");
        println!("| {obstacle} | {view} | {} | {cat:.1} | {catches:.1} | {tactics} |", rate(&trials));
        cases.push(Case { obstacle, view, trials });
    }
    for view in ["0", "50", "100"] {
        let trials =
            Trial::all(&[("planner", "paper"), ("cover", "false"), ("view_distance", view)], seeds, CASE_SECONDS)?;
        println!("| none | {view} | {} | | | | | | |", rate(&trials));
    }
    println!("\n| obstacles | view | change for the cat, m | change for its catches, m |\n|---|---|---|---|");
    for [before, after] in cases.chunks(3).flat_map(|shape| shape.array_windows()) {
        let change =
            |which: usize| known(before.trials.iter().zip(&after.trials).map(|(a, b)| gaps(b)[which] - gaps(a)[which]));
        let [cat, catches] = [0, 1].map(change);
        println!("| {} | {} to {} | {cat:.1} | {catches:.1} |", before.obstacle, before.view, after.view);
    }
    Ok(cases)
}

fn planners(seeds: &[u64]) -> Result<(), Error> {
    println!("\n| cat | playouts | knowledge | catches a minute |\n|---|---|---|---|");
    for (planner, playouts, knowledge) in [
        ("direct", "0", "all"),
        ("paper", "20", "all"),
        ("ours", "20", "all"),
        ("ours", "1024", "all"),
        ("ours", "1024", "beliefs"),
    ] {
        let settings = [("planner", planner), ("playouts", playouts), ("knowledge", knowledge)];
        println!(
            "| `{planner}` | {playouts} | `{knowledge}` | {} |",
            rate(&Trial::all(&settings, seeds, PLANNER_SECONDS)?)
        );
    }
    Ok(())
}

fn model_assignment(seeds: &[u64]) -> Result<(), Error> {
    println!("\n| knowledge | once separated, % | after the birds change, % | at all times, % |\n|---|---|---|---|");
    for knowledge in ["all", "beliefs"] {
        let runs = trial::each(seeds, |seed| models::picks(knowledge, seed))?;
        let share =
            |picks: &Vec<bool>| 100.0 * picks.iter().filter(|right| **right).count() as f64 / picks.len() as f64;
        let [first, changed] = [0, 1].map(|phase| known(runs.iter().map(|run| share(&run.separated[phase]))));
        println!(
            "| `{knowledge}` | {first:.1} | {changed:.1} | {:.1} |",
            known(runs.iter().map(|run| share(&run.all)))
        );
    }
    let runs = trial::each(seeds, models::learning)?;
    let [straight, learned] = [0, 1].map(|model| Estimate::of(runs.iter().map(|run| run[model])));
    println!("\nDeviation on circling birds: constant velocity {straight:.3} m, learned {learned:.3} m");
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = PathBuf::from(arguments.next().ok_or("usage: orpheus FOLDER [SEEDS [FIRST_SEED]]")?);
    let mut number = |default: u64| {
        arguments.next().map_or(Ok(default), |text| text.parse().map_err(|_| format!("`{text}` is no whole number")))
    };
    let count = number(20)?.max(1);
    let first = number(1)?;
    let seeds: Vec<u64> = (first..first + count).collect();
    std::fs::create_dir_all(&folder)?;
    let cases = six_cases(&seeds)?;
    figures::five(&folder.join("orpheus-cases.svg"), &cases)?;
    figures::six(&folder.join("orpheus-tactics.svg"), &cases)?;
    planners(&seeds)?;
    Ok(model_assignment(&seeds)?)
}

//! The manual's examples, as tests. They have a crate of their own, since a published one has only its own folder.

#[cfg(doctest)]
#[doc = include_str!("attention.md")]
#[doc = include_str!("imagination.md")]
#[doc = include_str!("perception.md")]
#[doc = include_str!("rust.md")]
struct Manual;

#[test]
fn every_step_of_the_tutorial_runs_and_its_creature_does_all_that_it_says() {
    use mindseye::{Backend, Device, Scenario, Simulation};

    let page = include_str!("tutorial.md");
    let blocks: Vec<&str> = page.split("```toml").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    let events_after = |steps: usize| {
        let scenario = Scenario::parse(&blocks[..steps].concat(), "tutorial.toml", &[]).unwrap();
        let ticks = (120.0 * scenario.ticks_per_second()) as u64;
        let mut simulation = Simulation::new(scenario, &Device::new(Backend::Cpu).unwrap(), 1).unwrap();
        (0..ticks).for_each(|_| simulation.tick().unwrap());
        let mut events: Vec<&str> =
            simulation.event_counts().filter(|(_, count)| *count > 0).map(|(name, _)| name).collect();
        events.sort_unstable();
        events.join(" ")
    };
    assert_eq!((1..=blocks.len()).map(events_after).collect::<Vec<_>>(), ["", "eat", "bury eat", "bolt bury eat"]);
}

/// The anchor that GitHub gives a heading.
#[cfg(test)]
fn anchor(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    heading.trim_start_matches('#').trim().to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let manual = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = [manual, &manual.join("..")].map(|folder| folder.read_dir().unwrap()).into_iter().flatten();
    let pages = files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "md"));
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            let leads_there =
                path.exists() && (heading.is_empty() || has_heading(std::fs::read_to_string(path).unwrap()));
            assert!(leads_there, "{}: {link}", page.display());
        }
    }
}

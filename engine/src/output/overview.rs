//! A picture of the world, beside what a few of its agents see and notice.

use super::Vantage;
use super::drawing::{BEST, FAINT, GAP, INK, LETTER, OTHER, Page, SHOWN_SIGHTINGS, TILE};
use crate::perception::{Eye, Look, Outputs, Perception};
use crate::{Agent, Error, Simulation};
use glam::Vec3;
use image::RgbImage;

const MOST_AGENTS: usize = 3;
const ROW: u32 = LETTER[1] + GAP / 2 + TILE + GAP;
/// The world's picture, and how many rays go to a side of each of its pixels.
const SIZE: [u32; 2] = [760, MOST_AGENTS as u32 * ROW - GAP];
const SUPERSAMPLING: u32 = 2;
const LIST_LETTERS: u32 = 26;
const LABELS: [&str; MOST_AGENTS] = ["A", "B", "C"];
/// In a larger world the picture shows only this far around its middle, so that agents can be told apart.
const WIDEST_RADIUS: f32 = 26.0;

pub fn draw(simulation: &Simulation) -> Result<RgbImage, Error> {
    let above = Vantage::over(simulation, WIDEST_RADIUS);
    let mut seeing: Vec<(Agent<'_>, Eye)> =
        simulation.agents().filter_map(|agent| Some((agent, agent.eye()?))).collect();
    // One from each side of the middle, so that the views differ.
    let spots = [Vec3::new(-0.4, 0.0, 0.3), Vec3::new(0.0, 0.0, -0.2), Vec3::new(0.4, 0.0, 0.3)]
        .map(|spot| above.centre + spot * above.distance / 2.2);
    let mut nearest_to = |spot: Vec3| {
        let gap = |index: &usize| Vec3::from(seeing[*index].0.position()).distance(spot);
        (0..seeing.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).map(|index| seeing.swap_remove(index))
    };
    let (agents, eyes): (Vec<Agent<'_>>, Vec<Eye>) = spots.into_iter().filter_map(&mut nearest_to).unzip();

    let mut perception = Perception::new(simulation.device());
    let request = simulation.sight().clone().outputs(Outputs::COLOR | Outputs::SALIENCY | Outputs::SIGHTINGS);
    let looks = perception.look(simulation.world(), &eyes, &request)?;
    let scene = above.render(&mut perception, simulation.world(), SIZE, SUPERSAMPLING)?;
    let scene = RgbImage::from_raw(SIZE[0], SIZE[1], scene.into_flattened()).expect("it has that size");

    let (top, left) = (LETTER[1] + 2 * GAP, SIZE[0] + 2 * GAP);
    let panel = if agents.is_empty() { 0 } else { 2 * (TILE + GAP) + LIST_LETTERS * LETTER[0] + GAP };
    let mut page = Page::new(left + panel, top + SIZE[1] + GAP);
    page.text([GAP, GAP], INK, &title(simulation));
    image::imageops::replace(&mut page.0, &scene, GAP.into(), top.into());
    for (index, (agent, look)) in agents.iter().zip(looks.iter()).enumerate() {
        let place = above.project(eyes[index].position, SIZE.map(|side| side as f32));
        if let Some([x, y]) = place.filter(|at| (0..2).all(|axis| (0.0..SIZE[axis] as f32).contains(&at[axis]))) {
            let [x, y] = [x as u32, y as u32];
            page.badge([GAP + x, (top + y).saturating_sub(16)], BEST, LABELS[index]);
        }
        draw_agent(&mut page, [left, top + index as u32 * ROW], LABELS[index], simulation, agent, &look);
    }
    Ok(page.0)
}

fn title(simulation: &Simulation) -> String {
    let events: String = simulation.event_counts().map(|(name, count)| format!(", {count} × {name}")).collect();
    let name = simulation.scenario().name();
    let agents = simulation.agents().count();
    format!("{name} after {:.1} s: {agents} agent{}{events}", simulation.time(), if agents == 1 { "" } else { "s" })
}

fn draw_agent(
    page: &mut Page,
    [left, top]: [u32; 2],
    label: &str,
    simulation: &Simulation,
    agent: &Agent<'_>,
    look: &Look<'_>,
) {
    let [view, saliency, list] = [0, 1, 2].map(|column| [left + column * (TILE + GAP), top + LETTER[1] + GAP / 2]);
    page.badge([left + 9, top + 7], BEST, label);
    page.text([left + 24, top + 1], INK, &format!("{:.14} {} sees", agent.kind(), agent.id()));
    page.text([saliency[0], top + 1], FAINT, "saliency");
    page.text([list[0], top + 1], FAINT, "sightings");
    page.view(view, look);
    page.saliency(saliency, look);
    let sightings = look.sightings().iter().enumerate().take(SHOWN_SIGHTINGS).map(|(rank, sighting)| {
        let kind = simulation.kind_of(sighting.id).unwrap_or_default();
        (
            if rank == 0 { BEST } else { OTHER },
            format!("{} {kind:10.10} {:.2} {:5.1} m", rank + 1, sighting.salience, sighting.distance),
        )
    });
    let mut lines: Vec<([u8; 3], String)> = sightings.collect();
    lines.resize(SHOWN_SIGHTINGS + 1, (FAINT, String::new()));
    lines.extend(agent.motive().map(|motive| (INK, format!("motive: {motive:.18}"))));
    lines.push((INK, format!("objects remembered: {}", agent.memories().count())));
    for (line, (color, text)) in (0..).zip(lines) {
        page.text([list[0], list[1] + line * (LETTER[1] + 3)], color, &text);
    }
}

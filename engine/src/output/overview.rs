//! A picture of the world, beside what a few of its agents see and notice.

use super::drawing::{BEST, FAINT, GAP, INK, LETTER, OTHER, Page, SHOWN_SIGHTINGS, TILE};
use crate::perception::{Camera, Eye, Look, Outputs, Perception, Request};
use crate::{Agent, Error, Simulation};
use glam::{Quat, Vec3};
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
    let (middle, radius) = focus(simulation);
    let mut seeing: Vec<(Agent<'_>, Eye)> =
        simulation.agents().filter_map(|agent| Some((agent, agent.eye()?))).collect();
    // One from each side of the middle, so that the views differ.
    let spots = [Vec3::new(-0.4, 0.0, 0.3), Vec3::new(0.0, 0.0, -0.2), Vec3::new(0.4, 0.0, 0.3)]
        .map(|spot| middle + spot * radius);
    let mut nearest_to = |spot: Vec3| {
        let gap = |index: &usize| Vec3::from(seeing[*index].0.position()).distance(spot);
        (0..seeing.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).map(|index| seeing.swap_remove(index))
    };
    let (agents, eyes): (Vec<Agent<'_>>, Vec<Eye>) = spots.into_iter().filter_map(&mut nearest_to).unzip();

    let mut perception = Perception::new(simulation.device());
    let request = simulation.sight().clone().outputs(Outputs::COLOR | Outputs::SALIENCY | Outputs::SIGHTINGS);
    let looks = perception.look(simulation.world(), &eyes, &request)?;
    let above = eye_above(middle, radius);
    let scene = perception.look(simulation.world(), &[above], &Request::new(Outputs::COLOR))?;
    let scene = RgbImage::from_raw(above.camera.width, above.camera.height, scene.eye(0).color().as_flattened().into());

    let (top, left) = (LETTER[1] + 2 * GAP, SIZE[0] + 2 * GAP);
    let panel = if agents.is_empty() { 0 } else { 2 * (TILE + GAP) + LIST_LETTERS * LETTER[0] + GAP };
    let mut page = Page::new(left + panel, top + SIZE[1] + GAP);
    page.text([GAP, GAP], INK, &title(simulation));
    let scene = image::imageops::thumbnail(&scene.expect("it has the camera's size"), SIZE[0], SIZE[1]);
    image::imageops::replace(&mut page.0, &scene, GAP.into(), top.into());
    for (index, (agent, look)) in agents.iter().zip(looks.iter()).enumerate() {
        if let Some([x, y]) = project(&above, eyes[index].position.into()) {
            page.badge([GAP + x, (top + y).saturating_sub(16)], BEST, LABELS[index]);
        }
        draw_agent(&mut page, [left, top + index as u32 * ROW], LABELS[index], simulation, agent, &look);
    }
    Ok(page.0)
}

fn title(simulation: &Simulation) -> String {
    let events: String = simulation.event_counts().map(|(name, count)| format!(", {count} × {name}")).collect();
    let name = simulation.scenario().path.file_stem().unwrap_or_default().to_string_lossy();
    let agents = simulation.agents().count();
    format!("{name} after {:.1} s: {agents} agent{}{events}", simulation.time(), if agents == 1 { "" } else { "s" })
}

/// The middle of all things, and how far around it to show.
fn focus(simulation: &Simulation) -> (Vec3, f32) {
    let places = simulation.world().positions().iter().copied().map(Vec3::from);
    let (least, most) = places.fold((Vec3::MAX, Vec3::MIN), |(least, most), at| (least.min(at), most.max(at)));
    if least.x > most.x {
        (Vec3::ZERO, WIDEST_RADIUS)
    } else {
        (least.midpoint(most), (least.distance(most) / 2.0 + 3.0).min(WIDEST_RADIUS))
    }
}

fn eye_above(middle: Vec3, radius: f32) -> Eye {
    let (rotation, distance) = (Quat::from_rotation_x(-0.75), 2.2 * radius);
    let camera = Camera::pinhole(SIZE[0] * SUPERSAMPLING, SIZE[1] * SUPERSAMPLING, 38.0).range(0.1, 4.0 * distance);
    Eye::new(0, camera).at((middle + rotation * Vec3::Z * distance).into()).turned(rotation.into())
}

/// Where a point falls in the world's picture, if it does.
fn project(eye: &Eye, point: Vec3) -> Option<[u32; 2]> {
    let local = Quat::from_array(eye.rotation).conjugate() * (point - Vec3::from(eye.position));
    let scale = 1.0 / (-local.z * eye.camera.pixel_size()[0] * SUPERSAMPLING as f32);
    let [x, y] = [SIZE[0] as f32 / 2.0 + local.x * scale, SIZE[1] as f32 / 2.0 - local.y * scale];
    (local.z < 0.0 && (0.0..SIZE[0] as f32).contains(&x) && (0.0..SIZE[1] as f32).contains(&y))
        .then_some([x as u32, y as u32])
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

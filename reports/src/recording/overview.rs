//! A picture of the world, beside what a few of its agents see and notice.

use super::moment::{Details, Moment, Onlooker, row_of};
use crate::drawing::{Canvas, FAINT, GAP, INK, LETTER_WIDTH, LINE_HEIGHT, SHOWN_SIGHTINGS, TILE, sighting_color};
use crate::error::Error;
use crate::ray_cast::ray_cast;
use glam::Vec3;
use image::RgbImage;
use mindseye_perception::{Eye, Look, Outputs, Perception};
use mindseye_render::Viewpoint;

/// The agents shown are those nearest to these spots, on different sides of the middle so that their views differ.
const SPOTS: [Vec3; 3] = [Vec3::new(-0.4, 0.0, 0.3), Vec3::new(0.0, 0.0, -0.2), Vec3::new(0.4, 0.0, 0.3)];
const LABELS: [&str; SPOTS.len()] = ["A", "B", "C"];
/// In a larger world the picture shows only this far around its middle, so that agents can be told apart.
const MAX_RADIUS: f32 = 26.0;

const TITLE_HEIGHT: u32 = LINE_HEIGHT + 2 * GAP;
/// Each agent's panel has its view, its saliency map and 26 letters of text.
const PANEL_WIDTH: u32 = 2 * (TILE + GAP) + 26 * LETTER_WIDTH + GAP;
const PANEL_HEIGHT: u32 = LINE_HEIGHT + GAP / 2 + TILE + GAP;
const WORLD_WIDTH: u32 = 760;
const WORLD_HEIGHT: u32 = SPOTS.len() as u32 * PANEL_HEIGHT - GAP;

pub fn draw(moment: &Moment<'_>, details: &Details<'_>) -> Result<RgbImage, Error> {
    let viewpoint = Viewpoint::over(details.bounds).within(MAX_RADIUS);
    let onlookers = choose(moment, &details.onlookers, &viewpoint);
    let eyes: Vec<Eye> = onlookers.iter().map(|onlooker| onlooker.eye).collect();

    let mut perception = Perception::new(details.device);
    let request = details.sight.clone().outputs(Outputs::COLOR | Outputs::SALIENCY | Outputs::SIGHTINGS);
    let looks = perception.look(moment.world, &eyes, &request)?;
    let world = ray_cast(&mut perception, moment.world, &viewpoint, [WORLD_WIDTH, WORLD_HEIGHT], None)?;

    let panel_left = WORLD_WIDTH + 2 * GAP;
    let width = if onlookers.is_empty() { panel_left } else { panel_left + PANEL_WIDTH };
    let mut canvas = Canvas::new(width, TITLE_HEIGHT + WORLD_HEIGHT + GAP);
    canvas.text([GAP, GAP], INK, &title(moment, details));
    image::imageops::replace(&mut canvas.0, &world, GAP.into(), TITLE_HEIGHT.into());
    for (index, onlooker) in onlookers.iter().enumerate() {
        mark(&mut canvas, &viewpoint, &onlooker.eye, LABELS[index]);
        let panel = Panel { moment, onlooker, look: looks.eye(index), label: LABELS[index] };
        panel.draw(&mut canvas, [panel_left, TITLE_HEIGHT + index as u32 * PANEL_HEIGHT]);
    }
    Ok(canvas.0)
}

fn choose<'a>(moment: &Moment<'_>, all: &'a [Onlooker<'a>], viewpoint: &Viewpoint) -> Vec<&'a Onlooker<'a>> {
    let mut others: Vec<&Onlooker<'_>> = all.iter().collect();
    let mut chosen = Vec::new();
    for spot in SPOTS.map(|offset| viewpoint.spot(offset)) {
        let distance = |index: usize| moment.positions[row_of(others[index].id)].distance(spot);
        if let Some(nearest) = (0..others.len()).min_by(|a, b| distance(*a).total_cmp(&distance(*b))) {
            chosen.push(others.swap_remove(nearest));
        }
    }
    chosen
}

fn title(moment: &Moment<'_>, details: &Details<'_>) -> String {
    let agents = moment.agents().count();
    let noun = if agents == 1 { "agent" } else { "agents" };
    let events: String = details.event_counts.iter().map(|(name, count)| format!(", {count} × {name}")).collect();
    format!("{} after {:.1} s: {agents} {noun}{events}", moment.setup.name, moment.time())
}

/// Puts a label above an eye, if that is in the world's picture.
fn mark(canvas: &mut Canvas, viewpoint: &Viewpoint, eye: &Eye, label: &str) {
    let width = WORLD_WIDTH as f32;
    let height = WORLD_HEIGHT as f32;
    if let Some([x, y]) = viewpoint.project(eye.position, [width, height])
        && (0.0..width).contains(&x)
        && (0.0..height).contains(&y)
    {
        canvas.badge([GAP + x as u32, (TITLE_HEIGHT + y as u32).saturating_sub(16)], label);
    }
}

/// What one agent sees.
struct Panel<'a> {
    moment: &'a Moment<'a>,
    onlooker: &'a Onlooker<'a>,
    look: Look<'a>,
    label: &'a str,
}

impl Panel<'_> {
    fn draw(&self, canvas: &mut Canvas, [left, top]: [u32; 2]) {
        let id = self.onlooker.id;
        let column = |index: u32| left + index * (TILE + GAP);
        canvas.badge([left + 9, top + 7], self.label);
        canvas.text([left + 24, top + 1], INK, &format!("{:.14} {id} sees", self.moment.kind_name(id)));
        canvas.text([column(1), top + 1], FAINT, "saliency");
        canvas.text([column(2), top + 1], FAINT, "sightings");

        let top = top + LINE_HEIGHT + GAP / 2;
        canvas.view([column(0), top], &self.look);
        canvas.saliency([column(1), top], &self.look);
        self.draw_list(canvas, [column(2), top]);
    }

    fn draw_list(&self, canvas: &mut Canvas, [left, top]: [u32; 2]) {
        let line_at = |line: usize| [left, top + line as u32 * (LINE_HEIGHT + 3)];
        for (rank, sighting) in self.look.sightings().iter().enumerate().take(SHOWN_SIGHTINGS) {
            let kind = self.moment.kind_name(sighting.id);
            let text = format!("{} {kind:10.10} {:.2} {:5.1} m", rank + 1, sighting.salience, sighting.distance);
            canvas.text(line_at(rank), sighting_color(rank), &text);
        }
        let mut line = SHOWN_SIGHTINGS + 1;
        if let Some(motive) = self.onlooker.motive {
            canvas.text(line_at(line), INK, &format!("motive: {motive:.18}"));
            line += 1;
        }
        canvas.text(line_at(line), INK, &format!("objects remembered: {}", self.onlooker.memories));
    }
}

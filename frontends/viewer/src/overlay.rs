//! What is drawn over the picture of the world: the selected agent's mind, who notices the chosen thing, and the legend.

use crate::snapshot::{AgentSnapshot, Chosen, Marked, Pictures, Snapshot, Trail};
use crate::theme::{GOLD, GREEN, INK, PAPER, RED, VIOLET, sighting_color};
use eframe::egui::epaint::Vertex;
use eframe::egui::{self, Align2, Color32, FontId, Pos2, Rect, Shape, Stroke, TextureOptions, Ui, pos2, vec2};
use glam::{Quat, Vec3};
use mindseye::staging::Subject;
use mindseye_render::{DENSITIES, Shot};
use mindseye_reports::ramp;

const HELP: &str = "click anything  ·  drag to orbit  ·  right-drag to pan  ·  scroll to zoom";
/// The saliency map is laid over a ride in this many pieces each way, since an eye's lens may be curved.
const VEIL_PIECES: u32 = 32;

pub struct Overlay<'a> {
    pen: egui::Painter,
    /// Where the picture is, and what it shows.
    rect: Rect,
    shot: &'a Shot,
    snapshot: &'a Snapshot,
}

impl<'a> Overlay<'a> {
    pub fn new(ui: &Ui, rect: Rect, shot: &'a Shot, snapshot: &'a Snapshot) -> Self {
        Self { pen: ui.painter_at(rect), rect, shot, snapshot }
    }

    /// `subject` is the selected agent where it is shown.
    pub fn draw(&self, subject: Option<Subject>) {
        let is_riding = self.shot.rider.is_some();
        if let Some((agent, subject)) = self.snapshot.selected.as_ref().zip(subject) {
            if let Some(pictures) = agent.pictures.as_ref().filter(|_| is_riding) {
                self.draw_veil(pictures, agent.subject.gaze);
            }
            let centre = self.project(subject.position.into()).filter(|_| !is_riding);
            self.draw_futures(agent);
            self.draw_memories(agent, centre);
            self.draw_sightings(agent, centre);
            if let Some(centre) = centre {
                self.pen.circle_stroke(centre, 13.0, Stroke::new(2.5, GOLD));
                self.tag(centre - vec2(0.0, 19.0), &agent.name, GOLD);
            }
        }
        if let Some(chosen) = self.snapshot.chosen.as_ref().filter(|_| !is_riding) {
            self.draw_noticers(chosen);
        }
        self.draw_legend();
        if !is_riding {
            self.tag(self.rect.center_bottom() - vec2(0.0, 8.0), HELP, INK);
        }
    }

    /// Lays each part of the saliency map in the direction that the eye saw it in.
    fn draw_veil(&self, pictures: &Pictures, gaze: Quat) {
        // egui frees it after this frame.
        let texture = self.pen.ctx().load_texture("veil", pictures.veil.clone(), TextureOptions::LINEAR);
        let camera = &pictures.camera;
        let corner = |column: u32, row: u32| {
            let uv = pos2(column as f32, row as f32) / VEIL_PIECES as f32;
            let ray = gaze * Vec3::from(camera.ray(uv.x * camera.width as f32, uv.y * camera.height as f32));
            let point = self.shot.viewpoint.position() + ray.normalize_or_zero() * self.shot.viewpoint.distance;
            Some(Vertex { pos: self.project(point.into())?, uv, color: Color32::WHITE })
        };
        let mut mesh = egui::Mesh::with_texture(texture.id());
        for (column, row) in (0..VEIL_PIECES).flat_map(|row| (0..VEIL_PIECES).map(move |column| (column, row))) {
            let corners = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[right, down]| corner(column + right, row + down));
            if let [Some(a), Some(b), Some(c), Some(d)] = corners {
                mesh.indices.extend([0, 1, 2, 2, 1, 3].map(|index| index + mesh.vertices.len() as u32));
                mesh.vertices.extend([a, b, c, d]);
            }
        }
        self.pen.add(mesh);
    }

    fn draw_noticers(&self, chosen: &Chosen) {
        let Some(centre) = self.locate(&chosen.thing) else { return };
        // Many lines must not hide the thing that they lead to.
        let opacity = (10.0 / chosen.noticers.len() as f32).clamp(0.15, 0.6);
        for at in chosen.noticers.iter().filter_map(|noticer| self.locate(noticer)) {
            self.pen.line_segment([at, centre], Stroke::new(1.0, RED.gamma_multiply(opacity)));
            self.pen.circle_filled(at, 3.0, RED);
        }
        self.pen.circle_stroke(centre, 9.0, Stroke::new(2.0, RED));
    }

    fn draw_legend(&self) {
        let mut entries = self.snapshot.legend.clone();
        if self.shot.layers.density {
            let [least, most] = DENSITIES;
            let entry = |share: f32| (ramp(share), format!("{:.1} a square metre", least * (most / least).powf(share)));
            entries.extend([1.0, 0.75, 0.5, 0.25].map(entry));
        }
        for (line, ([red, green, blue], meaning)) in entries.into_iter().enumerate() {
            let text = self.pen.layout_no_wrap(meaning, FontId::proportional(12.0), INK);
            let plate = Rect::from_min_size(
                self.rect.min + vec2(10.0, 10.0 + 21.0 * line as f32),
                text.size() + vec2(28.0, 5.0),
            );
            self.pen.rect_filled(plate, 4.0, PAPER.gamma_multiply(0.85));
            self.pen.circle_filled(plate.left_center() + vec2(11.0, 0.0), 5.5, Color32::from_rgb(red, green, blue));
            self.pen.galley(plate.min + vec2(22.0, 2.5), text, INK);
        }
    }

    fn draw_futures(&self, agent: &AgentSnapshot) {
        for trail in &agent.foreseen {
            self.trail(trail, 1.2, Color32::WHITE.gamma_multiply(0.6));
        }
        let Some((chosen, others)) = agent.futures.split_first() else { return };
        for trail in others.iter().rev() {
            self.trail(trail, 1.5, VIOLET.gamma_multiply(0.7));
        }
        self.trail(chosen, 3.0, VIOLET);
    }

    fn draw_memories(&self, agent: &AgentSnapshot, centre: Option<Pos2>) {
        for memory in &agent.memories {
            let Some(at) = self.project(memory.position) else { continue };
            let diamond = [vec2(0.0, -6.0), vec2(6.0, 0.0), vec2(0.0, 6.0), vec2(-6.0, 0.0)].map(|corner| at + corner);
            self.pen.add(Shape::convex_polygon(diamond.into(), GREEN, Stroke::new(1.5, PAPER)));
            if memory.is_target {
                // A line that runs far off the screen would have no end of dashes.
                if let Some(centre) = centre.filter(|centre| centre.distance(at) < 4.0 * self.rect.width()) {
                    self.pen.extend(Shape::dashed_line(&[centre, at], Stroke::new(1.5, GREEN), 7.0, 5.0));
                }
                self.tag(at + vec2(0.0, 34.0), &format!("{}, its target", memory.name), GREEN);
            }
        }
    }

    fn draw_sightings(&self, agent: &AgentSnapshot, centre: Option<Pos2>) {
        for (rank, (seen, _)) in agent.sightings.iter().enumerate().rev() {
            let Some(at) = self.locate(seen) else { continue };
            let color = sighting_color(rank);
            self.pen.line_segment([centre.unwrap_or(at), at], Stroke::new(1.0, color.gamma_multiply(0.6)));
            self.pen.circle_stroke(at, 7.0, Stroke::new(1.5, color));
        }
    }

    /// Where a point of the world is on screen, unless it is behind the camera.
    fn project(&self, point: [f32; 3]) -> Option<Pos2> {
        self.shot.viewpoint.project(point, self.rect.size().into()).map(|offset| self.rect.min + offset.into())
    }

    /// Where a thing is on screen, which is a little behind where the snapshot has it.
    fn locate(&self, thing: &Marked) -> Option<Pos2> {
        self.project((thing.position - thing.velocity * (self.snapshot.time - self.shot.time) as f32).into())
    }

    /// Text on a dark plate, above a point.
    fn tag(&self, at: Pos2, text: &str, color: Color32) {
        let padding = vec2(5.0, 2.0);
        let text = self.pen.layout_no_wrap(text.into(), FontId::proportional(12.0), color);
        let plate = Align2::CENTER_BOTTOM.anchor_size(at, text.size() + 2.0 * padding);
        self.pen.rect_filled(plate, 4.0, PAPER.gamma_multiply(0.85));
        self.pen.galley(plate.min + padding, text, color);
    }

    /// A line with a dot at its end.
    fn trail(&self, trail: &Trail, width: f32, color: Color32) {
        let points: Vec<Pos2> = trail.iter().map_while(|point| self.project(*point)).collect();
        if let Some(end) = points.last() {
            self.pen.circle_filled(*end, width + 1.5, color);
        }
        self.pen.line(points, Stroke::new(width, color));
    }
}

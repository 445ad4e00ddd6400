//! The selected agent's mind, drawn over the picture of the world.

use crate::painter::Shot;
use crate::snapshot::{AgentSnapshot, Trail};
use crate::theme::{GOLD, GREEN, INK, PAPER, VIOLET, sighting_color};
use eframe::egui::{self, Align2, Color32, FontId, Pos2, Rect, Shape, Stroke, Ui, vec2};

/// A click picks the nearest agent within this many points.
const CLICK_RADIUS: f32 = 24.0;
const HELP: &str = "click an agent  ·  drag to orbit  ·  right-drag to pan  ·  scroll to zoom";

pub struct Overlay<'a> {
    pen: egui::Painter,
    /// Where the picture is, and what it shows.
    rect: Rect,
    shot: &'a Shot,
}

impl<'a> Overlay<'a> {
    pub fn new(ui: &Ui, rect: Rect, shot: &'a Shot) -> Self {
        Self { pen: ui.painter_at(rect), rect, shot }
    }

    pub fn agent_at(&self, pointer: Pos2) -> Option<u32> {
        let agents = self.shot.snapshot.agents.iter();
        let distances = agents.filter_map(|&id| Some((id, self.locate(id)?.distance(pointer))));
        let near = distances.filter(|(_, distance)| *distance < CLICK_RADIUS);
        near.min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(id, _)| id)
    }

    pub fn draw(&self) {
        if let Some(agent) = &self.shot.snapshot.selected
            && let Some(centre) = self.locate(agent.id)
        {
            self.draw_futures(agent);
            self.draw_memories(agent, centre);
            self.draw_sightings(agent, centre);
            self.pen.circle_stroke(centre, 13.0, Stroke::new(2.5, GOLD));
            self.tag(centre - vec2(0.0, 19.0), &agent.name, GOLD);
        }
        self.tag(self.rect.center_bottom() - vec2(0.0, 8.0), HELP, INK);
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

    fn draw_memories(&self, agent: &AgentSnapshot, centre: Pos2) {
        for memory in &agent.memories {
            let Some(at) = self.project(memory.position) else { continue };
            let diamond = [vec2(0.0, -6.0), vec2(6.0, 0.0), vec2(0.0, 6.0), vec2(-6.0, 0.0)].map(|corner| at + corner);
            self.pen.add(Shape::convex_polygon(diamond.into(), GREEN, Stroke::new(1.5, PAPER)));
            if memory.is_target {
                self.pen.extend(Shape::dashed_line(&[centre, at], Stroke::new(1.5, GREEN), 7.0, 5.0));
                self.tag(at + vec2(0.0, 34.0), &format!("{}, its target", memory.name), GREEN);
            }
        }
    }

    fn draw_sightings(&self, agent: &AgentSnapshot, centre: Pos2) {
        for (rank, (_, sighting)) in agent.sightings.iter().enumerate().rev() {
            let Some(at) = self.locate(sighting.id) else { continue };
            let color = sighting_color(rank);
            self.pen.line_segment([centre, at], Stroke::new(1.0, color.gamma_multiply(0.6)));
            self.pen.circle_stroke(at, 7.0, Stroke::new(1.5, color));
        }
    }

    /// Where a point of the world is on screen, unless it is behind the camera.
    fn project(&self, point: [f32; 3]) -> Option<Pos2> {
        self.shot.viewpoint.project(point, self.rect.size().into()).map(|offset| self.rect.min + offset.into())
    }

    fn locate(&self, id: u32) -> Option<Pos2> {
        self.project(self.shot.position(id)?.into())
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

//! The middle of the window: the world, the camera's controls, and the selected agent's mind drawn into it.

use crate::latest::Latest;
use crate::painter::Commission;
use crate::snapshot::{Portrait, Snapshot};
use crate::theme::{BLUE, GOLD, GREEN, INK, PAPER, VIOLET};
use eframe::egui::{
    self, Align2, Color32, ColorImage, FontId, PointerButton, Pos2, Rect, Stroke, TextureHandle, Ui, pos2, vec2,
};
use glam::{Quat, Vec3};
use mindseye::Error;
use mindseye::output::Vantage;
use std::sync::Arc;
use std::sync::mpsc::Sender;

/// A click picks the nearest agent within this many points.
const REACH: f32 = 24.0;
/// A large world starts from this far away, or a seventh of the way out, so that agents can be told apart.
const START_DISTANCE: f32 = 45.0;

pub struct Stage {
    pub follows: bool,
    vantage: Option<Vantage>,
    commissions: Sender<Commission>,
    paintings: Latest<Result<(Commission, ColorImage), Error>>,
    is_painting: bool,
    shown: Option<(Commission, TextureHandle)>,
}

impl Stage {
    pub fn new(commissions: Sender<Commission>, paintings: Latest<Result<(Commission, ColorImage), Error>>) -> Self {
        Self { follows: true, vantage: None, commissions, paintings, is_painting: false, shown: None }
    }

    /// Starts again from the default point of view.
    pub fn reset(&mut self) {
        (self.vantage, self.follows) = (None, true);
    }

    pub fn show_all(&mut self, snapshot: &Snapshot) {
        (self.vantage, self.follows) = (Some(snapshot.run.vantage), false);
    }

    /// Gives the agent that was clicked on, if any.
    pub fn show(&mut self, ui: &mut Ui, snapshot: &Arc<Snapshot>) -> Result<Option<u32>, Error> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::click_and_drag());
        if let Some(painting) = self.paintings.take() {
            self.is_painting = false;
            let (commission, picture) = painting?;
            match &mut self.shown {
                Some((old, texture)) => {
                    texture.set(picture, egui::TextureOptions::LINEAR);
                    *old = commission;
                }
                None => {
                    self.shown =
                        Some((commission, ui.ctx().load_texture("world", picture, egui::TextureOptions::LINEAR)))
                }
            }
        }
        self.commission(ui, &response, snapshot);
        let Some((shown, texture)) = &self.shown else { return Ok(None) };
        let canvas = Canvas { painter: ui.painter_at(rect), rect, shown };
        canvas.painter.image(texture.id(), rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        shown.snapshot.portrait.iter().for_each(|portrait| canvas.draw_mind(portrait));
        let help = "click an agent  ·  drag to orbit  ·  right-drag to pan  ·  scroll to zoom";
        canvas.tag(rect.center_bottom() - vec2(0.0, 8.0), help, INK);
        Ok(response.interact_pointer_pos().filter(|_| response.clicked()).and_then(|pointer| canvas.agent_at(pointer)))
    }

    fn commission(&mut self, ui: &Ui, response: &egui::Response, snapshot: &Arc<Snapshot>) {
        let whole = snapshot.run.vantage;
        let distance = if snapshot.agents.len() > 100 {
            whole.distance.min(START_DISTANCE.max(whole.distance / 7.0))
        } else {
            whole.distance
        };
        if self.vantage.is_none() {
            self.follows = distance < whole.distance;
        }
        let vantage = self.vantage.get_or_insert(Vantage { distance, ..whole });
        let drag = response.drag_delta();
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            vantage.yaw -= drag.x / 200.0;
            vantage.pitch = (vantage.pitch + drag.y / 200.0).clamp(0.03, std::f32::consts::FRAC_PI_2);
        } else if drag != egui::Vec2::ZERO {
            let along_the_ground = Vec3::new(drag.x, 0.0, drag.y / vantage.pitch.sin().max(0.3));
            vantage.centre -=
                Quat::from_rotation_y(vantage.yaw) * along_the_ground * vantage.span() / response.rect.height();
            self.follows = false;
        }
        if response.hovered() {
            let zoom = ui.input(|input| (input.smooth_scroll_delta().y / 300.0).exp() * input.zoom_delta());
            vantage.distance = (vantage.distance / zoom).clamp(1.0, 1e5);
        }

        let to_come =
            snapshot.pace.map_or(0.0, |(since, seconds)| (1.0 - since.elapsed().as_secs_f32() / seconds).max(0.0));
        let size = (response.rect.size() * ui.pixels_per_point()).max(egui::Vec2::splat(1.0)).into();
        let rewind = to_come * snapshot.run.tick_seconds;
        let mut wanted = Commission { snapshot: snapshot.clone(), vantage: *vantage, size, rewind, is_still: false };
        if let Some(position) =
            snapshot.portrait.as_ref().filter(|_| self.follows).and_then(|it| wanted.position(it.id))
        {
            (vantage.centre, wanted.vantage.centre) = (position, position);
        }
        let same = self.shown.as_ref().map(|(shown, _)| shown).filter(|shown| shown.shows_the_same(&wanted));
        wanted.is_still = same.is_some();
        let is_needed = same.is_none_or(|shown| !shown.is_still && snapshot.pace.is_none() && !response.dragged());
        if is_needed && !self.is_painting {
            self.is_painting = self.commissions.send(wanted).is_ok();
        }
    }
}

struct Canvas<'a> {
    painter: egui::Painter,
    rect: Rect,
    shown: &'a Commission,
}

impl Canvas<'_> {
    fn at(&self, point: impl Into<[f32; 3]>) -> Option<Pos2> {
        self.shown.vantage.project(point.into(), self.rect.size().into()).map(|at| self.rect.min + at.into())
    }

    fn agent_at(&self, pointer: Pos2) -> Option<u32> {
        let gaps = self
            .shown
            .snapshot
            .agents
            .iter()
            .filter_map(|id| Some((self.at(self.shown.position(*id)?)?.distance(pointer), *id)));
        gaps.filter(|(gap, _)| *gap < REACH).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
    }

    /// Text on a dark plate, above a point.
    fn tag(&self, at: Pos2, text: &str, color: Color32) {
        let text = self.painter.layout_no_wrap(text.into(), FontId::proportional(12.0), color);
        let plate = Align2::CENTER_BOTTOM.anchor_size(at, text.size() + vec2(10.0, 4.0));
        self.painter.rect_filled(plate, 4.0, PAPER.gamma_multiply(0.85));
        self.painter.galley(plate.min + vec2(5.0, 2.0), text, color);
    }

    fn trail(&self, path: &[[f32; 3]], width: f32, color: Color32) {
        let points: Vec<Pos2> = path.iter().map_while(|point| self.at(*point)).collect();
        points.last().into_iter().for_each(|end| _ = self.painter.circle_filled(*end, width + 1.5, color));
        self.painter.line(points, Stroke::new(width, color));
    }

    fn draw_mind(&self, portrait: &Portrait) {
        let Some(own) = self.shown.position(portrait.id).and_then(|position| self.at(position)) else { return };
        portrait.foreseen.iter().for_each(|path| self.trail(path, 1.2, Color32::WHITE.gamma_multiply(0.6)));
        for (rank, path) in portrait.futures.iter().enumerate().rev() {
            self.trail(
                path,
                if rank == 0 { 3.0 } else { 1.5 },
                VIOLET.gamma_multiply(if rank == 0 { 1.0 } else { 0.7 }),
            );
        }
        for (name, position, is_target) in &portrait.memories {
            let Some(at) = self.at(*position) else { continue };
            let corners = [vec2(0.0, -6.0), vec2(6.0, 0.0), vec2(0.0, 6.0), vec2(-6.0, 0.0)].map(|corner| at + corner);
            self.painter.add(egui::Shape::convex_polygon(corners.into(), GREEN, Stroke::new(1.5, PAPER)));
            if *is_target {
                self.painter.extend(egui::Shape::dashed_line(&[own, at], Stroke::new(1.5, GREEN), 7.0, 5.0));
                self.tag(at + vec2(0.0, 34.0), &format!("{name}, its target"), GREEN);
            }
        }
        for (rank, (_, sighting)) in portrait.sightings.iter().enumerate().rev() {
            let Some(at) = self.shown.position(sighting.id).and_then(|position| self.at(position)) else { continue };
            let color = if rank == 0 { GOLD } else { BLUE };
            self.painter.line_segment([own, at], Stroke::new(1.0, color.gamma_multiply(0.6)));
            self.painter.circle_stroke(at, 7.0, Stroke::new(1.5, color));
        }
        self.painter.circle_stroke(own, 13.0, Stroke::new(2.5, GOLD));
        self.tag(own - vec2(0.0, 19.0), &portrait.title, GOLD);
    }
}

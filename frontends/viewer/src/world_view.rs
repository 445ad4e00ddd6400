//! The middle of the window: the world, and the camera that the pointer steers.

use crate::overlay::Overlay;
use crate::painter::{Painter, Painting, Shot};
use crate::snapshot::Snapshot;
use eframe::egui::{self, Color32, PointerButton, Pos2, Rect, Response, TextureHandle, TextureOptions, Ui, pos2};
use glam::{Quat, Vec3};
use mindseye::Error;
use mindseye_reports::Viewpoint;
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

/// A world with more agents than this starts from closer by, so that they can be told apart:
/// from this many metres, or a seventh of the way out if that is more.
const CROWD: usize = 100;
const CROWD_DISTANCE: f32 = 45.0;
/// The points to drag for a turn of one radian, and to scroll for a zoom by e.
const POINTS_PER_RADIAN: f32 = 200.0;
const POINTS_PER_ZOOM: f32 = 300.0;

pub struct WorldView {
    /// Whether the camera stays on the selected agent.
    pub follows: bool,
    /// `None` until a run's first snapshot is shown.
    viewpoint: Option<Viewpoint>,
    painter: Painter,
    shown: Option<(Shot, TextureHandle)>,
}

impl WorldView {
    pub fn new(painter: Painter) -> Self {
        Self { follows: true, viewpoint: None, painter, shown: None }
    }

    /// Starts again from the default point of view.
    pub fn reset(&mut self) {
        self.viewpoint = None;
        self.follows = true;
    }

    pub fn show_all(&mut self, snapshot: &Snapshot) {
        self.viewpoint = Some(snapshot.run.overview);
        self.follows = false;
    }

    /// Gives the agent that was clicked on, if any.
    pub fn show(&mut self, ui: &mut Ui, snapshot: &Arc<Snapshot>) -> Result<Option<u32>, Error> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::click_and_drag());
        if let Some(painting) = self.painter.take() {
            self.put_up(ui, painting?);
        }
        let shot = self.next_shot(ui, &response, snapshot);
        self.paint_if_needed(shot, response.dragged());

        let Some((shot, texture)) = &self.shown else { return Ok(None) };
        let whole_texture = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        ui.painter_at(rect).image(texture.id(), rect, whole_texture, Color32::WHITE);
        let overlay = Overlay::new(ui, rect, shot);
        overlay.draw();
        let click = response.interact_pointer_pos().filter(|_| response.clicked());
        Ok(click.and_then(|pointer| overlay.agent_at(pointer)))
    }

    fn put_up(&mut self, ui: &Ui, Painting { shot, picture }: Painting) {
        if let Some((old_shot, texture)) = &mut self.shown {
            texture.set(picture, TextureOptions::LINEAR);
            *old_shot = shot;
        } else {
            self.shown = Some((shot, ui.ctx().load_texture("world", picture, TextureOptions::LINEAR)));
        }
    }

    /// Moves the camera, and gives what should now be on screen.
    fn next_shot(&mut self, ui: &Ui, response: &Response, snapshot: &Arc<Snapshot>) -> Shot {
        let viewpoint = self.viewpoint.unwrap_or_else(|| self.start_on(snapshot));
        let mut shot = Shot {
            snapshot: snapshot.clone(),
            viewpoint: self.steer(viewpoint, ui, response),
            size: (response.rect.size() * ui.pixels_per_point()).max(egui::Vec2::splat(1.0)).into(),
            rewind: snapshot.pace.map_or(0.0, |pace| pace.remaining() * snapshot.run.tick_seconds),
            is_still: false,
        };
        if self.follows
            && let Some(agent) = &snapshot.selected
            && let Some(position) = shot.position(agent.id)
        {
            shot.viewpoint.centre = position;
        }
        self.viewpoint = Some(shot.viewpoint);
        shot
    }

    /// A run's first viewpoint. It follows the selected agent unless it shows the whole world.
    fn start_on(&mut self, snapshot: &Snapshot) -> Viewpoint {
        let mut viewpoint = snapshot.run.overview;
        let closer = CROWD_DISTANCE.max(viewpoint.distance / 7.0);
        self.follows = snapshot.agents.len() > CROWD && closer < viewpoint.distance;
        if self.follows {
            viewpoint.distance = closer;
        }
        viewpoint
    }

    /// Orbits, pans and zooms as the pointer says.
    fn steer(&mut self, mut viewpoint: Viewpoint, ui: &Ui, response: &Response) -> Viewpoint {
        let drag = response.drag_delta();
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            viewpoint.yaw -= drag.x / POINTS_PER_RADIAN;
            viewpoint.pitch = (viewpoint.pitch + drag.y / POINTS_PER_RADIAN).clamp(0.03, FRAC_PI_2);
        } else if drag != egui::Vec2::ZERO {
            let along_the_ground = Vec3::new(drag.x, 0.0, drag.y / viewpoint.pitch.sin().max(0.3));
            let metres_per_point = viewpoint.span() / response.rect.height();
            viewpoint.centre -= Quat::from_rotation_y(viewpoint.yaw) * along_the_ground * metres_per_point;
            self.follows = false;
        }
        if response.hovered() {
            let zoom = ui.input(|input| (input.smooth_scroll_delta().y / POINTS_PER_ZOOM).exp() * input.zoom_delta());
            viewpoint.distance = (viewpoint.distance / zoom).clamp(1.0, 1e5);
        }
        viewpoint
    }

    /// A shot that differs from the one on screen is painted quickly. Once all has come to rest, it is painted well.
    fn paint_if_needed(&mut self, shot: Shot, is_dragging: bool) {
        match &self.shown {
            Some((shown, _)) if shown.shows_the_same(&shot) => {
                let is_at_rest = shot.snapshot.pace.is_none() && !is_dragging;
                if is_at_rest && !shown.is_still {
                    self.painter.offer(Shot { is_still: true, ..shot });
                }
            }
            _ => self.painter.offer(shot),
        }
    }
}

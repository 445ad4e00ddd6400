//! The middle of the window: the world, and the camera that the pointer steers.

use crate::display::Display;
use crate::overlay::Overlay;
use crate::snapshot::Snapshot;
use eframe::egui::{self, Color32, PointerButton, Pos2, Rect, Response, Ui, pos2};
use glam::{Quat, Vec3};
use mindseye::Error;
use mindseye::staging::Subject;
use mindseye_render::{Layers, Renderer, Shot, Viewpoint};
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

/// A click picks what is nearest within this many points.
const CLICK_RADIUS: f32 = 16.0;
/// A jump to an event ends at most this many metres from it.
const JUMP_DISTANCE: f32 = 25.0;
/// The points to drag for a turn of one radian, and to scroll for a zoom by e.
const POINTS_PER_RADIAN: f32 = 200.0;
const POINTS_PER_ZOOM: f32 = 300.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Camera {
    Free,
    /// It stays on the selected agent.
    Following,
    /// It is in that agent's eyes.
    Riding,
}

pub struct WorldView {
    pub camera: Camera,
    pub layers: Layers,
    pub display: Display,
    /// Where the camera stands when it does not ride.
    viewpoint: Viewpoint,
    /// The simulated time on screen. It runs from that of the tick before the last snapshot's to that snapshot's own.
    time: f64,
    earlier_time: f64,
    /// The selected agent at the earlier time.
    earlier: Option<Subject>,
}

impl WorldView {
    pub fn new(display: Display) -> Self {
        let viewpoint = Viewpoint::over(None);
        Self {
            camera: Camera::Free,
            layers: Layers::default(),
            display,
            viewpoint,
            time: 0.0,
            earlier_time: 0.0,
            earlier: None,
        }
    }

    /// Goes on from the `last` snapshot to a new one.
    pub fn take_in(&mut self, snapshot: &Snapshot, last: Option<&Snapshot>) -> Result<(), Error> {
        // Someone who edits a file or a parameter keeps their point of view.
        if last.is_none_or(|last| last.run.name != snapshot.run.name) {
            self.viewpoint = snapshot.run.opening.viewpoint;
            self.camera = if snapshot.run.opening.follows { Camera::Following } else { Camera::Free };
        }
        let last = last.filter(|last| Arc::ptr_eq(&last.run, &snapshot.run));
        if last.is_none_or(|last| last.time != snapshot.time) {
            self.earlier_time = last.unwrap_or(snapshot).time;
            self.earlier = last.and_then(|last| last.selected.as_ref()).map(|agent| agent.subject);
        }
        self.display.take_in(snapshot)
    }

    pub fn show_all(&mut self, snapshot: &Snapshot) {
        self.viewpoint = Viewpoint { yaw: self.viewpoint.yaw, ..snapshot.run.opening.overview };
        self.camera = Camera::Free;
    }

    /// Goes to a place, and follows whoever is selected from then on.
    pub fn jump_to(&mut self, place: Vec3) {
        self.viewpoint =
            Viewpoint { centre: place, distance: self.viewpoint.distance.min(JUMP_DISTANCE), ..self.viewpoint };
        self.camera = Camera::Following;
    }

    /// Gives the rows under a click, if there was one.
    pub fn show(&mut self, ui: &mut Ui, snapshot: &Snapshot) -> Result<Option<Vec<usize>>, Error> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::click_and_drag());
        self.run_clock(ui, snapshot);
        let subject = snapshot.selected.as_ref().map(|agent| agent.subject.at(self.time, self.earlier));
        let scale = ui.pixels_per_point().min(Renderer::LONGEST_SIDE as f32 / rect.size().max_elem());
        let mut shot = Shot {
            viewpoint: self.viewpoint,
            size: [rect.width(), rect.height()].map(|side| ((side * scale) as u32).max(1)),
            time: self.time,
            rider: None,
            layers: self.layers,
        };
        if let Some(subject) = subject.filter(|_| self.camera == Camera::Riding) {
            shot.viewpoint = Viewpoint::from_eye(subject.eye, subject.gaze).fitted(shot.size);
            shot.rider = Some(subject.row());
        } else {
            self.viewpoint = self.steer(self.viewpoint, ui, &response);
            if let Some(subject) = subject.filter(|_| self.camera == Camera::Following) {
                self.viewpoint.centre = subject.position;
            }
            shot.viewpoint = self.viewpoint.fitted(shot.size);
        }

        let whole_texture = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        ui.painter_at(rect).image(self.display.draw(shot)?, rect, whole_texture, Color32::WHITE);
        Overlay::new(ui, rect, &shot, snapshot).draw(subject);
        let click = response.interact_pointer_pos().filter(|_| response.clicked());
        click.map(|at| self.display.pick(((at - rect.min) * scale).into(), (CLICK_RADIUS * scale) as u32)).transpose()
    }

    /// The time on screen goes at the simulation's pace, and waits where a tick is late.
    fn run_clock(&mut self, ui: &Ui, snapshot: &Snapshot) {
        let passed = snapshot.pace.map_or(f32::MAX, |pace| pace * ui.input(|input| input.stable_dt));
        self.time = (self.time + f64::from(passed)).clamp(self.earlier_time, snapshot.time);
        if self.time < snapshot.time {
            ui.ctx().request_repaint();
        }
    }

    /// Orbits, pans and zooms as the pointer says.
    fn steer(&mut self, mut viewpoint: Viewpoint, ui: &Ui, response: &Response) -> Viewpoint {
        let drag = response.drag_delta();
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            viewpoint.yaw -= drag.x / POINTS_PER_RADIAN;
            viewpoint.pitch = (viewpoint.pitch + drag.y / POINTS_PER_RADIAN).clamp(lowest_pitch(&viewpoint), FRAC_PI_2);
        } else if drag != egui::Vec2::ZERO {
            let along_the_ground = Vec3::new(drag.x, 0.0, drag.y / viewpoint.pitch.sin().max(0.3));
            let size = [response.rect.width(), response.rect.height()].map(|side| side as u32);
            let metres_per_point = viewpoint.fitted(size).span() / response.rect.height();
            viewpoint.centre -= Quat::from_rotation_y(viewpoint.yaw) * along_the_ground * metres_per_point;
            self.camera = Camera::Free;
        }
        if response.hovered() {
            let zoom = ui.input(|input| (input.smooth_scroll_delta().y / POINTS_PER_ZOOM).exp() * input.zoom_delta());
            viewpoint.distance = (viewpoint.distance / zoom).clamp(1.0, 1e5);
        }
        viewpoint
    }
}

/// The camera may look up at a flock, but not from under the ground.
fn lowest_pitch(viewpoint: &Viewpoint) -> f32 {
    0.03 - (viewpoint.centre.y / viewpoint.distance).clamp(0.0, 0.9).asin()
}

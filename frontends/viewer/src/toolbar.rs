//! The top panel: the buttons of the clock, of the camera and of the layers, with their keys.

use crate::coloring::Coloring;
use crate::snapshot::Snapshot;
use crate::theme::{grouped, note};
use crate::world_view::{Camera, WorldView};
use eframe::egui::{Button, ComboBox, Key, Slider, Ui};

/// A run that is slower than this share of the chosen speed says so.
const LAGGING: f32 = 0.85;

/// What the user wants of the simulation.
pub enum Input {
    Restart,
    /// Simulated seconds per second; `None` pauses.
    Speed(Option<f32>),
    Step,
    Select(u32),
    Color(Coloring),
    Screenshot,
}

pub struct Toolbar {
    is_paused: bool,
    speed: f32,
    pub coloring: Coloring,
}

/// Keys that are typed into a field are no shortcuts.
fn is_pressed(ui: &Ui, key: Key) -> bool {
    !ui.ctx().egui_wants_keyboard_input() && ui.input(|input| input.key_pressed(key))
}

/// A button that stays lit while `is_on`. Gives whether it or its key was pressed.
fn switch(ui: &mut Ui, is_on: bool, text: &str, key: Key) -> bool {
    ui.add(Button::new(text).selected(is_on)).on_hover_text(key.name()).clicked() || is_pressed(ui, key)
}

fn show_camera(ui: &mut Ui, snapshot: &Snapshot, world_view: &mut WorldView) -> Option<Input> {
    for (camera, text, key) in [(Camera::Following, "Follow", Key::F), (Camera::Riding, "Ride", Key::E)] {
        let is_on = world_view.camera == camera;
        if switch(ui, is_on, text, key) {
            world_view.camera = if is_on { Camera::Free } else { camera };
        }
    }
    if switch(ui, false, "Show all", Key::A) {
        world_view.show_all(snapshot);
    }
    let wants_event =
        ui.add_enabled_ui(snapshot.latest_event.is_some(), |ui| switch(ui, false, "Latest event", Key::J));
    let event = snapshot.latest_event.as_ref().filter(|_| wants_event.inner)?;
    world_view.jump_to(event.position);
    Some(Input::Select(event.agent))
}

impl Toolbar {
    pub fn new() -> Self {
        Self { is_paused: false, speed: 1.0, coloring: Coloring::Own }
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn show(&mut self, ui: &mut Ui, snapshot: Option<&Snapshot>, world_view: &mut WorldView) -> Vec<Input> {
        let mut inputs = Vec::new();
        ui.horizontal(|ui| {
            inputs = self.show_clock(ui);
            note(ui, snapshot.map(|snapshot| self.status(snapshot)).unwrap_or_default());
        });
        let Some(snapshot) = snapshot else { return inputs };
        ui.horizontal_wrapped(|ui| {
            inputs.extend(show_camera(ui, snapshot, world_view));
            ui.separator();
            inputs.extend(self.show_colorings(ui, snapshot));
            let layers = &mut world_view.layers;
            layers.density ^= switch(ui, layers.density, "Density", Key::D);
            layers.trails ^= switch(ui, layers.trails, "Trails", Key::T);
            ui.separator();
            inputs.extend(switch(ui, false, "Screenshot", Key::P).then_some(Input::Screenshot));
        });
        inputs
    }

    fn show_colorings(&mut self, ui: &mut Ui, snapshot: &Snapshot) -> Option<Input> {
        let mut all = vec![Coloring::Own, Coloring::Motive, Coloring::Speed, Coloring::Noticed];
        all.extend(snapshot.run.levels.iter().cloned().map(Coloring::Level));
        // Another scenario may lack the need that was chosen.
        let mut index = all.iter().position(|known| *known == self.coloring).unwrap_or(0);
        ComboBox::from_id_salt("coloring")
            .show_index(ui, &mut index, all.len(), |at| all[at].to_string())
            .on_hover_text("C");
        let chosen = &all[(index + usize::from(is_pressed(ui, Key::C))) % all.len()];
        (std::mem::replace(&mut self.coloring, chosen.clone()) != *chosen).then(|| Input::Color(chosen.clone()))
    }

    fn running_speed(&self) -> Option<f32> {
        (!self.is_paused).then_some(self.speed)
    }

    fn show_clock(&mut self, ui: &mut Ui) -> Vec<Input> {
        let mut inputs = Vec::new();
        let speed_before = self.running_speed();
        let pause = Button::new(if self.is_paused { "Play" } else { "Pause" }).min_size([60.0, 0.0].into());
        if ui.add(pause).on_hover_text("Space").clicked() || is_pressed(ui, Key::Space) {
            self.is_paused = !self.is_paused;
        }
        let wants_step = ui.button("Step").on_hover_text("Full stop").clicked() || is_pressed(ui, Key::Period);
        if wants_step {
            self.is_paused = true;
        }
        if ui.button("Restart").clicked() {
            inputs.push(Input::Restart);
        }
        ui.add(Slider::new(&mut self.speed, 0.1..=30.0).logarithmic(true).max_decimals(1).suffix("×"));
        if self.running_speed() != speed_before {
            inputs.push(Input::Speed(self.running_speed()));
        }
        if wants_step {
            inputs.push(Input::Step);
        }
        inputs
    }

    fn status(&self, snapshot: &Snapshot) -> String {
        let noun = if snapshot.agents == 1 { "agent" } else { "agents" };
        let mut status = format!("{:.1} s, {} {noun}", snapshot.time, grouped(snapshot.agents as u64));
        if let Some(pace) = snapshot.pace.filter(|pace| *pace < LAGGING * self.speed) {
            status += &format!(", running at {pace:.2}×");
        }
        if let Some(event) = &snapshot.latest_event {
            status += &format!("  ·  {} at {:.1} s", event.name, event.time);
        }
        status
    }
}

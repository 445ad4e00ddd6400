//! The top panel: the clock's and the camera's buttons, with their keys.

use crate::snapshot::Snapshot;
use crate::theme::{grouped, note};
use crate::world_view::WorldView;
use eframe::egui::{Button, Key, Slider, Ui};

/// A run that is slower than this share of the chosen speed says so.
const LAGGING: f32 = 0.85;

/// What the user wants of the simulation.
pub enum Input {
    Restart,
    /// Simulated seconds per second; `None` pauses.
    Speed(Option<f32>),
    Step,
}

pub struct Toolbar {
    is_paused: bool,
    speed: f32,
}

/// Keys that are typed into a field are no shortcuts.
fn is_pressed(ui: &Ui, key: Key) -> bool {
    !ui.ctx().egui_wants_keyboard_input() && ui.input(|input| input.key_pressed(key))
}

impl Toolbar {
    pub fn new() -> Self {
        Self { is_paused: false, speed: 1.0 }
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn show(&mut self, ui: &mut Ui, snapshot: Option<&Snapshot>, world_view: &mut WorldView) -> Vec<Input> {
        let inputs = self.show_clock(ui);
        if is_pressed(ui, Key::F) {
            world_view.follows = !world_view.follows;
        }
        ui.toggle_value(&mut world_view.follows, "Follow").on_hover_text("F");
        if let Some(snapshot) = snapshot {
            if ui.button("Show all").clicked() {
                world_view.show_all(snapshot);
            }
            note(ui, self.status(snapshot));
        }
        inputs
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
        let agents = snapshot.agents.len() as u64;
        let noun = if agents == 1 { "agent" } else { "agents" };
        let mut status = format!("{:.1} s, {} {noun}", snapshot.time, grouped(agents));
        if let Some(pace) = snapshot.pace {
            let achieved = snapshot.run.tick_seconds / pace.wall_seconds;
            if achieved < LAGGING * self.speed {
                status += &format!(", running at {achieved:.2}×");
            }
        }
        status
    }
}

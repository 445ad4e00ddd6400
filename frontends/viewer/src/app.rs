//! The window: its panels, and what passes between them and the simulation.

use crate::coloring::Coloring;
use crate::display::Display;
use crate::inspector::Inspector;
use crate::runner::{Command, Runner};
use crate::sidebar::Sidebar;
use crate::snapshot::Snapshot;
use crate::source::{FileVersion, Source};
use crate::theme::{self, RED, note};
use crate::toolbar::{Input, Toolbar};
use crate::world_view::{Camera, WorldView};
use eframe::egui::{self, CentralPanel, Panel, ScrollArea, Ui};
use mindseye::perception::Perception;
use mindseye::{Backend, Device, DeviceOptions, Error, Faculty};
use std::sync::Arc;
use std::time::Duration;

/// How often the scenario's file is checked for a change.
const WATCH_INTERVAL: Duration = Duration::from_millis(300);

pub struct App {
    runner: Runner,
    /// What the agents of every scenario lack.
    without: Vec<Faculty>,
    /// What was last asked for, and the version that its file then had.
    source: Source,
    file_version: Option<FileVersion>,
    is_loading: bool,
    /// The newest. It stays when a load or a tick fails.
    snapshot: Option<Arc<Snapshot>>,
    error: Option<String>,
    /// Where the last screenshot went.
    saved: Option<String>,
    device_name: String,
    title: String,

    sidebar: Sidebar,
    toolbar: Toolbar,
    world_view: WorldView,
    inspector: Inspector,
}

/// One agent's view is rendered sooner than a GPU could answer.
fn separate_perception() -> Result<Perception, Error> {
    let mut options = DeviceOptions::default();
    options.backend = Backend::Cpu;
    options.threads = Some(1);
    Ok(Perception::new(&Device::open(&options)?))
}

impl App {
    pub fn new(
        creation: &eframe::CreationContext<'_>,
        source: Source,
        without: &[Faculty],
        device: Device,
    ) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let window = &creation.egui_ctx;
        theme::apply(window);
        let device_name = device.to_string();
        let display = Display::new(creation.wgpu_render_state.as_ref().ok_or("it has no device")?)?;
        let mut app = Self {
            runner: Runner::spawn(device, separate_perception()?, window.clone())?,
            source: source.clone(),
            without: without.into(),
            file_version: None,
            is_loading: false,
            snapshot: None,
            error: None,
            saved: None,
            device_name,
            title: String::new(),
            sidebar: Sidebar::new(&source),
            toolbar: Toolbar::new(),
            world_view: WorldView::new(display),
            inspector: Inspector::default(),
        };
        app.load(source);
        Ok(app)
    }

    fn send(&mut self, command: Command) {
        if self.runner.send(command).is_err() {
            self.error = Some("the simulation's thread has stopped".into());
            self.is_loading = false;
        }
    }

    fn load(&mut self, source: Source) {
        self.file_version = source.file_version();
        self.is_loading = true;
        self.saved = None;
        self.source = source.clone();
        self.send(Command::Load(source, self.without.clone()));
    }

    fn reload(&mut self) {
        self.load(self.source.clone());
    }

    fn receive(&mut self) {
        if let Some(status) = self.runner.take_status() {
            self.error = status.err();
            self.is_loading = false;
        }
        let Some(snapshot) = self.runner.take_snapshot() else { return };
        let old_run = self.snapshot.as_ref().map(|old| &old.run);
        if old_run.is_none_or(|old| !Arc::ptr_eq(old, &snapshot.run)) {
            self.sidebar.reset(&snapshot.run);
        }
        if let Err(error) = self.world_view.take_in(&snapshot, self.snapshot.as_deref()) {
            self.error = Some(error.to_string());
        }
        self.snapshot = Some(snapshot);
    }

    fn reload_if_edited(&mut self) {
        let version = self.source.file_version();
        if version.is_some() && version != self.file_version {
            self.reload();
        }
    }

    fn show_sidebar(&mut self, ui: &mut Ui) {
        if let Some(source) = self.sidebar.show(ui, &self.source, &mut self.without, self.snapshot.as_deref()) {
            self.load(source);
        }
        note(ui, &self.device_name);
    }

    fn show_inspector(&mut self, ui: &mut Ui) {
        let Some(snapshot) = &self.snapshot else { return };
        self.inspector.show(ui, snapshot.selected.as_ref(), snapshot.chosen.as_ref());
    }

    fn show_toolbar(&mut self, ui: &mut Ui) {
        for input in self.toolbar.show(ui, self.snapshot.as_deref(), &mut self.world_view) {
            match input {
                Input::Restart => self.reload(),
                Input::Speed(speed) => self.send(Command::Speed(speed)),
                Input::Step => self.send(Command::Step),
                Input::Select(agent) => self.send(Command::Select(agent)),
                Input::Color(coloring) => self.send(Command::Color(coloring)),
                Input::Screenshot => self.save_screenshot(),
            }
        }
        if self.is_loading {
            ui.spinner();
        } else if let Some(saved) = &self.saved {
            note(ui, saved);
        }
    }

    fn save_screenshot(&mut self) {
        let Some(snapshot) = &self.snapshot else { return };
        match self.world_view.display.save(&snapshot.run.name) {
            Ok(path) => self.saved = Some(format!("saved {}", path.display())),
            Err(error) => self.error = Some(error.to_string()),
        }
    }

    fn show_world(&mut self, ui: &mut Ui) {
        let Some(snapshot) = &self.snapshot else { return };
        match self.world_view.show(ui, snapshot) {
            Ok(Some(rows)) => self.send(Command::Choose(rows)),
            Ok(None) => {}
            Err(error) => self.error = Some(error.to_string()),
        }
    }

    fn update_title(&mut self, window: &egui::Context) {
        let Some(snapshot) = &self.snapshot else { return };
        let selected = snapshot.selected.as_ref().map_or("nobody", |agent| &agent.name);
        let has_stopped = self.toolbar.is_paused() && snapshot.pace.is_none();
        let WorldView { camera, layers, .. } = &self.world_view;
        let parts = [
            (true, snapshot.run.title.clone()),
            (true, selected.into()),
            (*camera == Camera::Following, "following".into()),
            (*camera == Camera::Riding, "riding".into()),
            (self.toolbar.coloring != Coloring::Own, format!("by {}", self.toolbar.coloring)),
            (layers.density, "density".into()),
            (layers.trails, "trails".into()),
            (has_stopped, format!("paused at {:.2} s", snapshot.time)),
            (true, "Mindseye".into()),
        ];
        let title = parts.into_iter().filter_map(|(holds, part)| holds.then_some(part)).collect::<Vec<_>>().join(" · ");
        if title != self.title {
            window.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.receive();
        self.reload_if_edited();
        Panel::left("sidebar").resizable(false).exact_size(230.0).show(ui, |ui| {
            ScrollArea::vertical().show(ui, |ui| self.show_sidebar(ui));
        });
        Panel::right("inspector").resizable(false).exact_size(360.0).show(ui, |ui| {
            ScrollArea::vertical().show(ui, |ui| self.show_inspector(ui));
        });
        Panel::top("toolbar").show(ui, |ui| {
            ui.add_space(4.0);
            self.show_toolbar(ui);
            ui.add_space(2.0);
        });
        if let Some(error) = &self.error {
            Panel::top("error").show(ui, |ui| ui.colored_label(RED, error));
        }
        CentralPanel::no_frame().show(ui, |ui| self.show_world(ui));
        self.update_title(ui.ctx());
        if self.file_version.is_some() {
            ui.ctx().request_repaint_after(WATCH_INTERVAL);
        }
    }
}

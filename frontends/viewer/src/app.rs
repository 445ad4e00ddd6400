//! The window: its panels, and what passes between them and the simulation.

use crate::inspector::Inspector;
use crate::painter::Painter;
use crate::runner::{Command, Runner};
use crate::sidebar::Sidebar;
use crate::snapshot::Snapshot;
use crate::source::{FileVersion, Source};
use crate::theme::{self, RED, note};
use crate::toolbar::{Input, Toolbar};
use crate::world_view::WorldView;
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
    device_name: String,
    title: String,

    sidebar: Sidebar,
    toolbar: Toolbar,
    world_view: WorldView,
    inspector: Inspector,
}

/// Pictures are rendered on a thread of their own, so that they never wait behind a tick.
fn separate_perception() -> Result<Perception, Error> {
    let mut options = DeviceOptions::default();
    options.backend = Backend::Cpu;
    options.threads = Some(1);
    Ok(Perception::new(&Device::open(&options)?))
}

impl App {
    pub fn new(
        window: &egui::Context,
        source: Source,
        without: &[Faculty],
        device: Device,
    ) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        theme::apply(window);
        let device_name = device.to_string();
        let painter = Painter::spawn(separate_perception()?, window.clone())?;
        let mut app = Self {
            runner: Runner::spawn(device, separate_perception()?, window.clone())?,
            source: source.clone(),
            without: without.into(),
            file_version: None,
            is_loading: false,
            snapshot: None,
            error: None,
            device_name,
            title: String::new(),
            sidebar: Sidebar::new(&source),
            toolbar: Toolbar::new(),
            world_view: WorldView::new(painter),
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
        // Someone who edits a file keeps their point of view.
        if old_run.is_none_or(|old| old.name != snapshot.run.name) {
            self.world_view.reset();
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
        if let Some(source) = self.sidebar.show(ui, &self.source, self.snapshot.as_deref()) {
            self.load(source);
        }
        note(ui, &self.device_name);
    }

    fn show_inspector(&mut self, ui: &mut Ui) {
        self.inspector.show(ui, self.snapshot.as_ref().and_then(|snapshot| snapshot.selected.as_ref()));
    }

    fn show_toolbar(&mut self, ui: &mut Ui) {
        for input in self.toolbar.show(ui, self.snapshot.as_deref(), &mut self.world_view) {
            match input {
                Input::Restart => self.reload(),
                Input::Speed(speed) => self.send(Command::Speed(speed)),
                Input::Step => self.send(Command::Step),
            }
        }
        if self.is_loading {
            ui.spinner();
        }
    }

    fn show_world(&mut self, ui: &mut Ui) {
        let Some(snapshot) = &self.snapshot else { return };
        match self.world_view.show(ui, snapshot) {
            Ok(Some(agent)) => self.send(Command::Select(agent)),
            Ok(None) => {}
            Err(error) => self.error = Some(error.to_string()),
        }
    }

    fn update_title(&mut self, window: &egui::Context) {
        let Some(snapshot) = &self.snapshot else { return };
        let selected = snapshot.selected.as_ref().map_or("nobody", |agent| &agent.name);
        let has_stopped = self.toolbar.is_paused() && snapshot.pace.is_none();
        let pause = if has_stopped { format!(" · paused at {:.2} s", snapshot.time) } else { String::new() };
        let title = format!("{} · {selected}{pause} · Mindseye", snapshot.run.name);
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
        Panel::top("toolbar").exact_size(38.0).show(ui, |ui| ui.horizontal_centered(|ui| self.show_toolbar(ui)));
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

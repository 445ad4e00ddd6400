//! The window.

use crate::inspector::Inspector;
use crate::latest::Latest;
use crate::painter::Painter;
use crate::runner::{Order, Runner, Source};
use crate::sidebar::Sidebar;
use crate::snapshot::Snapshot;
use crate::stage::Stage;
use crate::theme::{self, RED, grouped, note};
use eframe::egui::{self, Key, Panel, ScrollArea, Ui};
use mindseye::perception::Perception;
use mindseye::{Backend, Device, DeviceOptions};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

/// How often the scenario's file is checked for a change.
const WATCH_INTERVAL: Duration = Duration::from_millis(300);

/// Waits for a thread when it is dropped: one that is inside a GPU's driver must not outlive the process's shutdown.
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        _ = self.0.take().map(JoinHandle::join);
    }
}

pub struct App {
    orders: Sender<Order>,
    snapshots: Latest<Arc<Snapshot>>,
    results: Latest<Result<(), String>>,
    /// After `orders`, whose end tells it to stop.
    _runner: Joined,
    source: Source,
    modified: Option<(SystemTime, u64)>,
    backend: String,
    snapshot: Option<Arc<Snapshot>>,
    is_loading: bool,
    error: Option<String>,
    is_paused: bool,
    speed: f32,
    title: String,
    sidebar: Sidebar,
    stage: Stage,
    inspector: Inspector,
}

/// With the length, since an editor can empty a file and fill it within one step of the clock.
fn modified(source: &Source) -> Option<(SystemTime, u64)> {
    let file = source.scenario.metadata().ok().filter(std::fs::Metadata::is_file)?;
    Some((file.modified().ok()?, file.len()))
}

impl App {
    pub fn new(
        window: &egui::Context,
        source: Source,
        device: Device,
    ) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        theme::apply(window);
        // Pictures have threads of their own, so that they never wait behind a tick.
        let mut options = DeviceOptions::default();
        (options.backend, options.threads) = (Backend::Cpu, Some(1));
        let perception = || Device::open(&options).map(|device| Perception::new(&device));
        let ([snapshots, shown], [results, told], [paintings, painted]) =
            (Latest::pair(), Latest::pair(), Latest::pair());
        let ((orders, inbox), (commissions, easel), backend) = (channel(), channel(), device.to_string());
        let runner = Runner { device, perception: perception()?, snapshots, results, window: window.clone() };
        let painter = Painter { perception: perception()?, paintings, window: window.clone() };
        std::thread::Builder::new().name("mindseye-painter".into()).spawn(move || painter.run(&easel))?;
        let runner = std::thread::Builder::new().name("mindseye-runner".into()).spawn(move || runner.run(&inbox))?;
        let mut app = Self {
            orders,
            snapshots: shown,
            results: told,
            _runner: Joined(Some(runner)),
            source: source.clone(),
            modified: None,
            backend,
            snapshot: None,
            is_loading: false,
            error: None,
            is_paused: false,
            speed: 1.0,
            title: String::new(),
            sidebar: Sidebar::default(),
            stage: Stage::new(commissions, painted),
            inspector: Inspector::default(),
        };
        app.sidebar.file = source.scenario.is_file().then(|| source.scenario.clone());
        app.load(source);
        Ok(app)
    }

    fn order(&mut self, order: Order) {
        if self.orders.send(order).is_err() {
            (self.error, self.is_loading) = (Some("the simulation's thread has stopped".into()), false);
        }
    }

    fn load(&mut self, source: Source) {
        (self.modified, self.is_loading, self.source) = (modified(&source), true, source.clone());
        self.order(Order::Load(source));
    }

    fn receive(&mut self) {
        if let Some(result) = self.results.take() {
            (self.error, self.is_loading) = (result.err(), false);
        }
        if let Some(new) = self.snapshots.take() {
            let old = self.snapshot.as_ref().map(|old| &old.run);
            if old.is_none_or(|old| !Arc::ptr_eq(old, &new.run)) {
                self.sidebar.reset(&new.run);
                // Someone who edits a file keeps their point of view.
                if old.is_none_or(|old| old.name != new.run.name) {
                    self.stage.reset();
                }
            }
            self.snapshot = Some(new);
        }
        if modified(&self.source).is_some_and(|now| Some(now) != self.modified) {
            self.load(self.source.clone());
        }
    }

    fn controls(&mut self, ui: &mut Ui) {
        let is_pressed =
            |ui: &Ui, key| !ui.ctx().egui_wants_keyboard_input() && ui.input(|input| input.key_pressed(key));
        let before = (self.is_paused, self.speed);
        let pause = egui::Button::new(if self.is_paused { "Play" } else { "Pause" }).min_size([60.0, 0.0].into());
        self.is_paused ^= ui.add(pause).on_hover_text("Space").clicked() || is_pressed(ui, Key::Space);
        let steps = ui.button("Step").on_hover_text("Full stop").clicked() || is_pressed(ui, Key::Period);
        self.is_paused |= steps;
        if ui.button("Restart").clicked() {
            self.load(self.source.clone());
        }
        ui.add(egui::Slider::new(&mut self.speed, 0.1..=30.0).logarithmic(true).max_decimals(1).suffix("×"));
        if (self.is_paused, self.speed) != before {
            self.order(Order::Speed((!self.is_paused).then_some(self.speed)));
        }
        if steps {
            self.order(Order::Step);
        }
        self.stage.follows ^= is_pressed(ui, Key::F);
        ui.toggle_value(&mut self.stage.follows, "Follow").on_hover_text("F");
        if let Some(snapshot) = &self.snapshot {
            if ui.button("Show all").clicked() {
                self.stage.show_all(snapshot);
            }
            let achieved = snapshot.pace.map(|(_, seconds)| snapshot.run.tick_seconds / seconds);
            let lag = achieved
                .filter(|it| *it < 0.85 * self.speed)
                .map(|it| format!(", running at {it:.2}×"))
                .unwrap_or_default();
            let agents = snapshot.agents.len() as u64;
            let noun = if agents == 1 { "agent" } else { "agents" };
            note(ui, format!("{:.1} s, {} {noun}{lag}", snapshot.time, grouped(agents)));
        }
        if self.is_loading {
            ui.spinner();
        }
    }

    fn retitle(&mut self, window: &egui::Context) {
        let Some(snapshot) = &self.snapshot else { return };
        let who = snapshot.portrait.as_ref().map_or("nobody", |portrait| &portrait.title);
        let state = if snapshot.pace.is_none() && self.is_paused {
            format!(" · paused at {:.2} s", snapshot.time)
        } else {
            String::new()
        };
        let title = format!("{} · {who}{state} · Mindseye", snapshot.run.name);
        if title != self.title {
            window.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.receive();
        let snapshot = self.snapshot.clone();
        Panel::left("sidebar").resizable(false).exact_size(230.0).show(ui, |ui| {
            ScrollArea::vertical().show(ui, |ui| {
                self.sidebar
                    .show(ui, &self.source, snapshot.as_deref())
                    .into_iter()
                    .for_each(|source| self.load(source));
                note(ui, &self.backend);
            });
        });
        Panel::right("inspector").resizable(false).exact_size(360.0).show(ui, |ui| {
            ScrollArea::vertical()
                .show(ui, |ui| self.inspector.show(ui, snapshot.as_ref().and_then(|it| it.portrait.as_ref())));
        });
        Panel::top("controls").exact_size(38.0).show(ui, |ui| ui.horizontal_centered(|ui| self.controls(ui)));
        if let Some(error) = &self.error {
            Panel::top("error").show(ui, |ui| ui.colored_label(RED, error));
        }
        egui::CentralPanel::no_frame().show(ui, |ui| match snapshot.map(|snapshot| self.stage.show(ui, &snapshot)) {
            Some(Ok(Some(id))) => self.order(Order::Select(id)),
            Some(Err(error)) => self.error = Some(error.to_string()),
            _ => {}
        });
        self.retitle(ui.ctx());
        if self.modified.is_some() {
            ui.ctx().request_repaint_after(WATCH_INTERVAL);
        }
    }
}

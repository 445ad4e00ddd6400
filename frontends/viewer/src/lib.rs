//! A window on a running scenario.
//!
//! It stays responsive however slow a tick is. One thread simulates, and the window's own draws, on a device of its own: in
//! one queue with a large crowd's looks, each frame would wait for those.

mod app;
mod coloring;
mod display;
mod inspector;
mod latest;
mod noticing;
mod overlay;
mod runner;
mod session;
mod sidebar;
mod snapshot;
mod source;
mod theme;
mod toolbar;
mod world_view;

pub use source::Source;

use eframe::egui::ViewportBuilder;
use mindseye::{Device, Error, Faculty};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Shows a scenario until the window is closed. It must be called on the main thread.
pub fn open(source: Source, device: Device) -> Result<(), Error> {
    open_without(source, &[], device)
}

/// As [`open`], with these faculties taken from the agents of every scenario that it shows.
pub fn open_without(source: Source, faculties: &[Faculty], device: Device) -> Result<(), Error> {
    let instead = format!("`mindseye run {} --out DIR` writes a report to open in any browser", source.path.display());
    run_window(source, faculties, device).map_err(|cause| Error::Failed(format!("{cause}; {instead}")))
}

fn run_window(source: Source, without: &[Faculty], device: Device) -> Result<(), String> {
    if !has_display() {
        return Err("there is no display to open a window on".into());
    }
    let viewport = ViewportBuilder::default().with_inner_size([1440.0, 860.0]).with_min_inner_size([900.0, 500.0]);
    let options = eframe::NativeOptions { viewport, wgpu_options: display::wgpu_options(), ..Default::default() };
    let create: eframe::AppCreator<'_> =
        Box::new(|creation| Ok(Box::new(app::App::new(creation, source, without, device)?)));
    // winit panics where one of the system's libraries is missing.
    match catch_unwind(AssertUnwindSafe(|| eframe::run_native("Mindseye", options, create))) {
        Ok(result) => result.map_err(|error| format!("no window could be opened: {error}")),
        Err(_) => Err("the window failed".into()),
    }
}

fn has_display() -> bool {
    let needs_a_server = cfg!(all(unix, not(target_os = "macos")));
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !needs_a_server || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}

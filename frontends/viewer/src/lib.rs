//! A window on a running scenario.
//!
//! Three threads keep it responsive however slow a tick is: one simulates, one paints the world, and one runs the window.

mod app;
mod inspector;
mod latest;
mod painter;
mod runner;
mod sidebar;
mod snapshot;
mod stage;
mod theme;

use mindseye::{Device, Error};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

/// Shows a scenario file, or a demo by its name, until the window is closed. It must be called on the main thread.
pub fn open(scenario: PathBuf, settings: Vec<(String, String)>, seed: u64, device: Device) -> Result<(), Error> {
    let instead = format!("`mindseye run {} --out DIR` writes a report to open in any browser", scenario.display());
    let failed = |cause: &dyn std::fmt::Display| Error::Failed(format!("{cause}; {instead}"));
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        return Err(failed(&"there is no display to open a window on"));
    }
    let viewport =
        eframe::egui::ViewportBuilder::default().with_inner_size([1440.0, 860.0]).with_min_inner_size([900.0, 500.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let source = runner::Source { scenario, settings, seed };
    let create: eframe::AppCreator<'_> =
        Box::new(|creation| Ok(Box::new(app::App::new(&creation.egui_ctx, source, device)?)));
    // winit panics where one of the system's libraries is missing.
    match catch_unwind(AssertUnwindSafe(|| eframe::run_native("Mindseye", options, create))) {
        Ok(result) => result.map_err(|error| failed(&format_args!("no window could be opened: {error}"))),
        Err(_) => Err(failed(&"the window failed")),
    }
}

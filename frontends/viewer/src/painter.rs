//! The thread that paints the world, with the engine's own renderer.

use crate::latest::Latest;
use crate::snapshot::Snapshot;
use eframe::egui::{self, ColorImage};
use glam::Vec3;
use mindseye::Error;
use mindseye::perception::{Perception, World};
use mindseye_reports::Viewpoint;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

/// A moving picture gets as many rays as fit in this time.
const BUDGET_SECONDS: f32 = 0.02;
/// Detail is in rays per pixel, along a side.
const MIN_DETAIL: f32 = 0.75;
const MAX_DETAIL: f32 = 2.0;
const MAX_RAYS_ALONG: f32 = 4096.0;

/// A snapshot, and how it is to be shown.
#[derive(Clone)]
pub struct Shot {
    pub snapshot: Arc<Snapshot>,
    pub viewpoint: Viewpoint,
    /// In pixels.
    pub size: [f32; 2],
    /// The simulated seconds to wind things back by, which smooths the jumps between ticks.
    pub rewind: f32,
    /// Whether it will stay on screen, and so deserves the best quality.
    pub is_still: bool,
}

impl Shot {
    /// Where a thing is shown.
    pub fn position(&self, id: u32) -> Option<Vec3> {
        self.snapshot.world.row(0, id).map(|row| self.position_in_row(row))
    }

    fn position_in_row(&self, row: usize) -> Vec3 {
        let world = &self.snapshot.world;
        Vec3::from(world.positions()[row]) - Vec3::from(world.velocities()[row]) * self.rewind
    }

    pub fn shows_the_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.snapshot, &other.snapshot)
            && self.viewpoint == other.viewpoint
            && self.size == other.size
            && self.rewind == other.rewind
    }
}

pub struct Painting {
    pub shot: Shot,
    pub picture: ColorImage,
}

/// The window's end of the thread, which paints one shot at a time, and stops when this is dropped.
pub struct Painter {
    shots: Sender<Shot>,
    paintings: Latest<Result<Painting, Error>>,
    is_busy: bool,
}

impl Painter {
    pub fn spawn(perception: Perception, window: egui::Context) -> std::io::Result<Self> {
        let (shots, inbox) = channel();
        let paintings = Latest::new();
        let worker = Worker {
            perception,
            window,
            paintings: paintings.clone(),
            world: World::new(),
            snapshot: None,
            detail: 1.0,
        };
        std::thread::Builder::new().name("mindseye-painter".into()).spawn(move || worker.run(&inbox))?;
        Ok(Self { shots, paintings, is_busy: false })
    }

    /// Passes the shot over while an earlier painting has not been taken.
    pub fn offer(&mut self, shot: Shot) {
        if !self.is_busy {
            self.is_busy = self.shots.send(shot).is_ok();
        }
    }

    pub fn take(&mut self) -> Option<Result<Painting, Error>> {
        let painting = self.paintings.take()?;
        self.is_busy = false;
        Some(painting)
    }
}

struct Worker {
    perception: Perception,
    window: egui::Context,
    paintings: Latest<Result<Painting, Error>>,
    /// A copy of the world of `snapshot`, in which things can be wound back.
    world: World,
    snapshot: Option<Arc<Snapshot>>,
    /// For moving pictures.
    detail: f32,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Shot>) {
        for shot in inbox {
            let start = Instant::now();
            let picture = self.paint(&shot);
            if !shot.is_still {
                // A small power, so that one slow picture changes little.
                let factor = (BUDGET_SECONDS / start.elapsed().as_secs_f32()).powf(0.1);
                self.detail = (self.detail * factor).clamp(MIN_DETAIL, MAX_DETAIL);
            }
            self.paintings.put(picture.map(|picture| Painting { shot, picture }));
            self.window.request_repaint();
        }
    }

    fn paint(&mut self, shot: &Shot) -> Result<ColorImage, Error> {
        if self.snapshot.as_ref().is_none_or(|copied| !Arc::ptr_eq(copied, &shot.snapshot)) {
            self.world = shot.snapshot.world.clone();
            self.snapshot = Some(shot.snapshot.clone());
        }
        let positions: Vec<[f32; 3]> = (0..self.world.len()).map(|row| shot.position_in_row(row).into()).collect();
        self.world.set_poses(0, &positions, shot.snapshot.world.rotations())?;

        let wanted = if shot.is_still { MAX_DETAIL } else { self.detail };
        // In quarters, so that the picture's size seldom changes.
        let detail = ((wanted * 4.0).round() / 4.0).min(MAX_RAYS_ALONG / shot.size[0].max(shot.size[1]));
        let samples = if detail == MAX_DETAIL { 2 } else { 1 };
        let size = shot.size.map(|side| ((side * detail) as u32 / samples).max(1));
        let picture = shot.viewpoint.render(&mut self.perception, &self.world, size, samples)?;
        Ok(ColorImage::from_rgb(size.map(|side| side as usize), &picture))
    }
}

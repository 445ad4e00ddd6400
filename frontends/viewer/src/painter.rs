//! The thread that paints the world, with the engine's own renderer.

use crate::latest::Latest;
use crate::snapshot::Snapshot;
use eframe::egui::{self, ColorImage};
use glam::Vec3;
use mindseye::Error;
use mindseye::output::Vantage;
use mindseye::perception::{Perception, World};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Instant;

/// A moving picture gets as many rays as fit in this time.
const BUDGET_SECONDS: f32 = 0.02;
/// The most rays along a side.
const LONGEST_SIDE: f32 = 4096.0;

#[derive(Clone)]
pub struct Commission {
    pub snapshot: Arc<Snapshot>,
    pub vantage: Vantage,
    /// In pixels.
    pub size: [f32; 2],
    /// The simulated seconds to wind things back by, which smooths the jumps between ticks.
    pub rewind: f32,
    /// Whether it will stay on screen, and so deserves the best quality.
    pub is_still: bool,
}

impl Commission {
    /// Where a thing is shown.
    pub fn position(&self, id: u32) -> Option<Vec3> {
        let world = &self.snapshot.world;
        world.row(0, id).map(|row| self.at_row(row))
    }

    fn at_row(&self, row: usize) -> Vec3 {
        let world = &self.snapshot.world;
        Vec3::from(world.positions()[row]) - Vec3::from(world.velocities()[row]) * self.rewind
    }

    pub fn shows_the_same(&self, other: &Self) -> bool {
        let settings = |it: &Self| (it.vantage, it.size, it.rewind);
        Arc::ptr_eq(&self.snapshot, &other.snapshot) && settings(self) == settings(other)
    }
}

pub struct Painter {
    pub perception: Perception,
    pub paintings: Latest<Result<(Commission, ColorImage), Error>>,
    pub window: egui::Context,
}

impl Painter {
    /// Ends when the window drops its end of `commissions`.
    pub fn run(mut self, commissions: &Receiver<Commission>) {
        let (mut world, mut source, mut detail) = (World::new(), None::<Arc<Snapshot>>, 1.0_f32);
        for commission in commissions {
            let start = Instant::now();
            if source.as_ref().is_none_or(|source| !Arc::ptr_eq(source, &commission.snapshot)) {
                (world, source) = (commission.snapshot.world.clone(), Some(commission.snapshot.clone()));
            }
            let painting = self.paint(&mut world, &commission, if commission.is_still { 2.0 } else { detail });
            if !commission.is_still {
                detail = (detail * (BUDGET_SECONDS / start.elapsed().as_secs_f32()).powf(0.1)).clamp(0.75, 2.0);
            }
            self.paintings.put(painting.map(|picture| (commission, picture)));
            self.window.request_repaint();
        }
    }

    /// `detail` is in rays per pixel, along a side.
    fn paint(&mut self, world: &mut World, commission: &Commission, detail: f32) -> Result<ColorImage, Error> {
        let positions: Vec<[f32; 3]> = (0..world.len()).map(|row| commission.at_row(row).into()).collect();
        world.set_poses(0, &positions, commission.snapshot.world.rotations())?;
        let detail = ((detail * 4.0).round() / 4.0).min(LONGEST_SIDE / commission.size[0].max(commission.size[1]));
        let samples = if detail == 2.0 { 2 } else { 1 };
        let size = commission.size.map(|side| ((side * detail) as u32 / samples).max(1));
        let pixels = commission.vantage.render(&mut self.perception, world, size, samples)?;
        Ok(ColorImage::from_rgb(size.map(|side| side as usize), pixels.as_flattened()))
    }
}
